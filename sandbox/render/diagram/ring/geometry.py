"""The geometry of the ring diagram, as (x, z) in metres seen from above. It is independent of the page's layout."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from sandbox.level.level_data import LevelData
from sandbox.render.bend.probe import BendSamples
from sandbox.render.bend.sampling import grid_points
from sandbox.render.cameras.camera import build_camera
from sandbox.render.diagram.object_boxes import BoxTracker, solid_objects
from sandbox.render.diagram.ring.curves import (
    GUIDE_AMOUNTS,
    NORMAL_DEPTH,
    STRETCH_DEPTH,
    RingCurves,
    varies_with_height,
)
from sandbox.render.frame import Frame
from sandbox.render.geometry.faces import run_indices
from sandbox.state import Snapshot
from sandbox.util.caching import Memo
from sandbox.util.maths import smoothstep, wrap
from sandbox.util.types import BoolArray, FloatArray, IntArray, Triple

GROUND, RAISED, MOVING, HAZARD = range(4)

_SEGMENTS = 80  # along the line
_MARKS_PER_TURN = 8  # tick marks
_SWEEP_FRACTIONS = np.linspace(0, 1, 13)  # of the way to the player, for the arc of θ
_STRETCH_STEP = 0.125  # m
_GRID_DEPTHS = np.array([-STRETCH_DEPTH, STRETCH_DEPTH])


class LevelSpans:
    """The x ranges of a level's platforms, solids and hazards."""

    def __init__(self, layout: LevelData) -> None:
        table, self._height = layout.object_table, layout.spawn[1]
        ground = table["platform"] & ~table["moves"]
        hazard = table["hazard"] & (not layout.registry.has_scripts)  # a script can move or remove one
        self._fixed = self._still_spans(layout.boxes, ground, hazard)
        self._tracker = BoxTracker(layout, (solid_objects(layout) | table["hazard"]) & ~ground & ~hazard)

    def at(self, snapshot: Snapshot) -> FloatArray:
        """Return rows of left, right and kind."""
        found = self._tracker.at(snapshot)
        moving, still = found.boxes[found.solid & found.moving, ::2], found.solid & ~found.moving
        spans = [self._still_spans(found.boxes, still, found.hazard)] if (still | found.hazard).any() else []
        return np.vstack([self._fixed, *spans, np.column_stack([moving, np.full(len(moving), MOVING)])])

    def _still_spans(self, boxes: FloatArray, solid: BoolArray, hazard: BoolArray) -> FloatArray:
        raised = boxes[:, 3] > self._height + 0.01
        kinds = {GROUND: solid & (~raised | (boxes[:, 1] < self._height)), RAISED: solid & raised, HAZARD: hazard}
        spans = [(*span, kind) for kind, selected in kinds.items() for span in _merge_overlapping(boxes[selected, ::2])]
        return np.reshape(spans, (-1, 3))


def _merge_overlapping(spans: FloatArray) -> list[list[float]]:
    lefts, rights = spans[np.argsort(spans[:, 0])].T
    rights = np.maximum.accumulate(rights)
    gaps = np.flatnonzero(lefts[1:] > rights[:-1] + 1e-6)
    return list(np.column_stack([np.append(lefts[:1], lefts[gaps + 1]), np.append(rights[gaps], rights[-1:])]).tolist())


class FixedRingGeometry:
    """The points that move only with the diagram's anchor. `flat` and `bent` are as in `RingGeometry`."""

    def __init__(self, curves: RingCurves, half_length: float, anchor: float, seams: FloatArray) -> None:
        self.mark_xs = _mark_xs(anchor, half_length)
        line, marks = np.linspace(-half_length, half_length, _SEGMENTS + 1), self.mark_xs - anchor
        spokes = _mark_xs(anchor, half_length, 2) - anchor
        self.flat = {
            "line": _on_line(line),
            "depths": grid_points(_GRID_DEPTHS, line[::2])[..., ::-1],
            "spokes": grid_points(spokes, _GRID_DEPTHS),
            "marks": _normal_pairs(marks),
            "seams": _normal_pairs(seams),
        }
        self.bent = {
            "line": curves.bent(line),
            "closed": curves.closed(line),
            "paths": curves.paths(marks),
            "depths": np.array([curves.bent(line[::2], depth) for depth in _GRID_DEPTHS]),
            "spokes": np.stack([curves.bent(spokes, depth) for depth in _GRID_DEPTHS], 1),
            "marks": np.stack([curves.bent(marks, depth) for depth in (0, NORMAL_DEPTH)], 1),
            "seams": np.stack([curves.bent(seams, depth) for depth in (0, NORMAL_DEPTH)], 1),
        }
        self.mark_angles, self.total_angle = curves.angles(marks), float(np.ptp(curves.angles(line)))
        self.is_bent = bool(np.abs(self.bent["closed"] - self.flat["line"]).max() > 0.1 * half_length)


class RingCache:
    """What a `RingGeometry` keeps from one frame to the next."""

    def __init__(self) -> None:
        self.spans, self.varies_with_height = Memo[LevelSpans](), Memo[bool]()
        self.curves, self.fixed = Memo[RingCurves](), Memo[FixedRingGeometry]()


class RingGeometry:
    """The points of the ring diagram for one frame.

    The level is drawn as a line along x. `flat` and `bent` hold named point sets, before and after the bend; `bent`
    also has paths, which trace points as the level rolls up, and "closed", the fully bent line.
    """

    def __init__(self, frame: Frame, cache: RingCache, aspect: float, marker: Triple | None) -> None:
        self.frame, self.bend_state = frame, frame.bend_state
        bend_state, layout = frame.bend_state, frame.level.layout
        self.half_length = (
            bend_state.bent_half_width
            if bend_state.bend.fixed_anchor
            else min(bend_state.bent_half_width, layout.width / 2)
        )
        self.player_x = float(frame.follow_point[0])
        self.anchor = self._choose_anchor()
        self.camera = frame.camera
        if self.anchor != frame.anchor[0] and not frame.camera.orthographic:
            self.camera = build_camera(frame.level, frame.snapshot, bend_state, np.array([self.anchor, 0, 0]), aspect)
        player = wrap(self.player_x - self.anchor, bend_state.period)
        curves = self._curves(cache, player)
        self.fixed = cache.fixed.get(
            (curves, self.half_length, self.anchor, layout.edges, layout.width),
            lambda: FixedRingGeometry(curves, self.half_length, self.anchor, self._seams()),
        )
        rows = self._spans_on_line(cache.spans.get((layout,), lambda: LevelSpans(layout)))
        self.span_kinds = rows[:, 2].astype(np.int64)
        self.band_kinds, self._bands = self._subdivide_spans(rows)
        hover = np.reshape([(wrap(marker[0] - self.anchor, bend_state.period), marker[2])] if marker else [], (-1, 2))
        self.flat = self.fixed.flat | {
            "spans": _on_line(rows[:, :2]),
            "player": np.array([(player, 0)]),
            "hover": hover,
        }
        sweep, stretch_xs = player * _SWEEP_FRACTIONS, player + np.array([-_STRETCH_STEP, _STRETCH_STEP])
        self.bent = self.fixed.bent | {
            "bands": curves.bent(self._bands),
            "sweep": curves.bent(sweep),
            "player": curves.bent(sweep[-1:]),
            "player_path": curves.paths(sweep[-1:])[0],
            # Short segments along x at three depths. Their bent lengths give `stretches`.
            "stretch_segments": np.array([curves.bent(stretch_xs, z * STRETCH_DEPTH) for z in (-1, 0, 1)]),
            "hover": hover,
        }
        if marker:
            path = self._evaluate(np.repeat(hover, len(GUIDE_AMOUNTS), 0), GUIDE_AMOUNTS * bend_state.amount)
            self.bent |= {"hover": path.bent[-1:, ::2], "hover_path": path.bent[:, ::2]}
        self.player_angle = float(curves.angles(sweep)[-1])

    @property
    def stretches(self) -> list[float]:
        """Bent metres per flat metre along x: in front of the player, at the player, and behind."""
        stretch_segments = self.bent["stretch_segments"]
        return list(np.hypot(*(stretch_segments[:, 1] - stretch_segments[:, 0]).T) / (2 * _STRETCH_STEP))

    @cached_property
    def culled(self) -> BoolArray:
        """For each segment of the line, whether the scene culls the level there."""
        frame, xs = self.frame, self.flat["line"][:, 0] + self.anchor
        if frame.culler is None:
            return np.zeros(_SEGMENTS, bool)
        centres = wrap((xs[1:] + xs[:-1]) / 2 - frame.anchor[0], self.bend_state.period)
        half_segment = self.half_length / _SEGMENTS
        _, bottom, _, top = frame.level.layout.bounds_around(frame.snapshot.focus)
        lows, highs = np.zeros((2, _SEGMENTS, 3))
        lows[:, 0], lows[:, 1], highs[:, 0], highs[:, 1] = centres - half_segment, bottom, centres + half_segment, top
        return ~frame.culler.boxes_visible(lows, highs)

    @cached_property
    def bands_culled(self) -> BoolArray:
        segments = np.searchsorted(self.flat["line"][1:-1, 0], (self._bands[:, 0] + self._bands[:, 1]) / 2)
        return np.asarray(self.culled[segments])

    def flat_point_near(self, bent_point: FloatArray) -> tuple[float, float]:
        """Find the anchor-relative flat x that is drawn nearest to a point. Returns it, and the distance."""
        xs = np.linspace(-self.half_length, self.half_length, 257)
        for _ in range(2):
            errors = np.linalg.norm(self._evaluate(_on_line(xs)).bent[:, ::2] - bent_point, axis=1)
            best = int(np.nan_to_num(errors, nan=np.inf).argmin())
            x, xs = float(xs[best]), np.linspace(xs[max(best - 1, 0)], xs[min(best + 1, 256)], 257)
        return x, float(errors[best])

    def bend_points(self, points: FloatArray) -> FloatArray:
        return self._evaluate(points).bent[:, ::2]

    def unbend(self, bent_point: FloatArray) -> tuple[float, float]:
        """Invert the bend. Returns the anchor-relative flat x, and z."""
        x = self.flat_point_near(bent_point)[0]
        near, far = self._evaluate(np.array([(x, 0.0), (x, 1.0)])).bent[:, ::2]
        return x, float(np.nan_to_num((bent_point - near) @ (far - near) / max(((far - near) ** 2).sum(), 1e-9)))

    def _choose_anchor(self) -> float:
        """Return the flat x that the diagram bends about.

        A loop's anchor is the player while it is partly unrolled, and x = 0 once it is closed. That switch rotates the
        ring. The scene's camera rotates with it, but the diagram would jump, so here the anchor is eased to 0.
        """
        bend_state = self.bend_state
        if bend_state.draws_whole_level and bend_state.period:
            return float(self.frame.follow_point[0] * (1 - smoothstep(0.88, 1, bend_state.amount)))
        return float(bend_state.anchor_for(self.frame.follow_point)[0])

    def _curves(self, cache: RingCache, player: float) -> RingCurves:
        """Return curves that reach past the player, who may have left the line."""
        bend_state, half_length = self.bend_state, self.half_length
        reach = half_length * 1.25 ** max(math.ceil(math.log((abs(player) + 1) / half_length, 1.25)), 1)
        varies = cache.varies_with_height.get((bend_state, reach), lambda: varies_with_height(bend_state, reach))
        height = self.frame.snapshot.focus[1] * varies
        return cache.curves.get((bend_state, reach, height), lambda: RingCurves(bend_state, reach, height))

    def _seams(self) -> FloatArray:
        """Return the x of each seam or end that lies on the line, relative to the anchor."""
        layout, period = self.frame.level.layout, self.bend_state.period
        xs = np.array([] if layout.edges == "open" else [-layout.width / 2, layout.width / 2]) - self.anchor
        if period:
            laps = math.ceil(self.half_length / period) + 1
            xs = np.unique(np.round(xs[:, None] + np.arange(-laps, laps + 1) * period, 6))
        return np.asarray(xs[np.abs(xs) <= self.half_length + 1e-3])

    def _spans_on_line(self, spans: LevelSpans) -> FloatArray:
        snapshot, period = self.frame.snapshot, self.bend_state.period
        terrain = [(self.anchor - self.half_length, self.anchor + self.half_length, GROUND)] * bool(
            self.frame.level.layout.terrain
        )
        rows = np.vstack([*terrain, spans.at(snapshot)])
        rows[:, :2] -= self.anchor
        if period:
            rows[:, :2] += (wrap(rows[:, 0], period) - rows[:, 0])[:, None]
            laps = np.arange(-math.ceil(self.half_length / period) - 1, math.ceil(self.half_length / period) + 1)
            rows = (rows[:, None] + laps[:, None] * np.array([period, period, 0])).reshape(-1, 3)
        rows[:, :2] = rows[:, :2].clip(-self.half_length, self.half_length)
        return np.asarray(rows[rows[:, 1] > rows[:, 0]])

    def _subdivide_spans(self, rows: FloatArray) -> tuple[IntArray, FloatArray]:
        """Split the spans into bands short enough to bend. Returns their kinds, and the x of their ends."""
        counts = np.ceil((rows[:, 1] - rows[:, 0]) / self.half_length * _SEGMENTS / 2).astype(np.int64)
        lengths = np.repeat((rows[:, 1] - rows[:, 0]) / counts, counts)
        lefts = np.repeat(rows[:, 0], counts) + run_indices(counts) * lengths
        return np.repeat(rows[:, 2], counts).astype(np.int64), np.column_stack([lefts, lefts + lengths])

    def _evaluate(self, points: FloatArray, amounts: FloatArray | None = None) -> BendSamples:
        height = np.full(len(points), self.frame.snapshot.focus[1])
        return self.bend_state.evaluate(np.column_stack([points[:, 0], height, points[:, 1]]), amounts)


def _mark_xs(anchor: float, half_length: float, subdivisions: int = 1) -> FloatArray:
    step = float(f"{2 * half_length / _MARKS_PER_TURN:.5g}") / subdivisions
    first, last = (anchor - half_length) / step, (anchor + half_length) / step
    return np.asarray(np.arange(math.ceil(first - 1e-3), math.floor(last + 1e-3) + 1) * step)


def _on_line(xs: FloatArray) -> FloatArray:
    return np.asarray(xs[..., None] * np.array([1.0, 0.0]))


def _normal_pairs(xs: FloatArray) -> FloatArray:
    """For each x, return the point on the play plane and one just behind it. Bent, they give the outward normal."""
    return np.asarray(_on_line(xs)[:, None] + np.array([(0, 0), (0, NORMAL_DEPTH)]))
