"""Keeps what is derived from the level and the bend, and makes it again only when its sources change."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sandbox.level.layout import Layout
from sandbox.level.loading import Level
from sandbox.level.problems import Problem
from sandbox.render.bending import MOST_LAPS, Bending, bend_uniforms
from sandbox.render.camera import Camera, place_camera, side_frame
from sandbox.render.cast import Cast, Group, MeshStore
from sandbox.render.fineness import FinenessMemo, within_budget
from sandbox.render.lattice import Lattice, Visibility
from sandbox.render.looks.backdrop import DEEPEST, HIGHEST, sea_level
from sandbox.render.looks.character import figure
from sandbox.render.looks.particles import particles
from sandbox.render.memo import Memo
from sandbox.render.probe import Probe
from sandbox.render.shaders import Shaders
from sandbox.render.slicing import CHUNK, Fineness
from sandbox.render.staging import Staged, stage
from sandbox.render.surroundings import NEAREST_SEA, Surroundings
from sandbox.state import Floats, Snapshot

_MARGIN = 6.0  # m round the level's objects, for the player and whatever is thrown


@dataclass(frozen=True)
class Frame:
    """One moment, ready to draw."""

    level: Level
    snapshot: Snapshot
    bending: Bending
    followed: float  # m, the flat x that a travelling anchor goes with
    anchor: float  # m, flat x
    window: tuple[float, float]  # m from the anchor
    camera: Camera
    sea_height: float  # m, bent
    actors: list[Staged]  # these cast shadows, and can be picked
    backdrop: list[Staged]
    sea: list[Staged]
    lattice: Lattice | None  # None when culling is off
    visibility: Visibility | None


class Theatre:
    def __init__(self, shaders: Shaders) -> None:
        self.problems: list[Problem] = []
        self._shaders, self._probe, self._surroundings = shaders, Probe(), Surroundings()
        self._level_meshes, self._figure_meshes = MeshStore(), MeshStore()
        self._bending, self._cast, self._lattice = Memo[Bending](), Memo[Cast](), Memo[Lattice]()
        self._fineness, self._budget = FinenessMemo(), Memo[tuple[Fineness, list[Problem]]]()
        self._box, self._sea_height = Memo[tuple[Floats, Floats]](), Memo[float]()

    def bending(self, level: Level) -> Bending:
        params, bend = level.params, self._shaders.bend
        amount = 0.0 if params.camera.mode == "side" else params.bend.amount
        uniforms = bend_uniforms(bend, level.layout, params)
        sources = self._shaders["probe"], bend, uniforms, amount, params.render.draw_distance
        return self._bending.get(sources, lambda: Bending(self._probe, *sources))

    def frame(self, level: Level, snapshot: Snapshot, aspect: float, flying: bool) -> Frame:
        bending, layout = self.bending(level), level.layout
        followed = (snapshot.focus if flying else snapshot.player.at)[0]
        anchor, window = bending.anchor(followed), bending.window
        if level.params.camera.mode == "side":
            anchor, _, half_width, _ = side_frame(level, aspect)
            half_width = min(half_width, MOST_LAPS * layout.width) if layout.period else half_width
            window = -half_width, half_width
        camera, sea, lattice = place_camera(level, snapshot, bending, anchor, aspect), sea_level(layout), None
        if level.params.render.culling:
            lattice = self._lattice.get((layout, bending, window), lambda: self._make_lattice(layout, bending, window))
        return Frame(
            level,
            snapshot,
            bending,
            followed,
            anchor,
            window,
            camera,
            self._sea_height.get((bending, sea), lambda: float(bending.ask([(0, sea, 0)]).bent[0, 1])),
            self._actors(level, snapshot, bending, anchor, window),
            *self._surroundings.staged(level, bending, anchor, window),
            lattice,
            lattice.seen_by(camera.view_projection) if lattice else None,
        )

    def level_fineness(self, level: Level, bending: Bending) -> Fineness:
        """As the tolerance asks; or coarser, with a problem, if that would make too many triangles."""
        wanted = self._fineness.get(bending, *self._content_box(level.layout), level.params.render.tolerance)
        fineness, self.problems = self._budget.get(
            (level.document, level.layout, wanted), lambda: within_budget(level, wanted)
        )
        return fineness

    def free(self) -> None:
        self._probe.free()
        self._surroundings.free()
        for store in (self._level_meshes, self._figure_meshes):
            store.keep_only([])

    def _content_box(self, layout: Layout) -> tuple[Floats, Floats]:
        return self._box.get((layout,), lambda: _heights_and_depths(layout))

    def _make_lattice(self, layout: Layout, bending: Bending, window: tuple[float, float]) -> Lattice:
        (_, bottom, front), (_, top, back) = self._content_box(layout)
        xs = np.linspace(window[0] - CHUNK, window[1] + CHUNK, 65)
        ys = _lines(bottom, top, 4, sea_level(layout) - _MARGIN, sea_level(layout) + HIGHEST)
        return Lattice(bending, xs, ys, _lines(front, back, 3, -NEAREST_SEA - 1, DEEPEST + 1))

    def _make_cast(self, layout: Layout, plain: bool) -> Cast:
        cast = Cast(self._level_meshes, layout, plain)
        self._level_meshes.keep_only(cast.group.meshes)
        return cast

    def _actors(
        self, level: Level, snapshot: Snapshot, bending: Bending, anchor: float, window: tuple[float, float]
    ) -> list[Staged]:
        layout, feel, plain = level.layout, level.params.player, level.params.look.plain
        cast = self._cast.get((layout, plain), lambda: self._make_cast(layout, plain))
        passing, size = (
            figure(snapshot, feel, plain) + ([] if plain else particles(snapshot)),
            max(feel.width, feel.height),
        )
        extras = Group.of([(self._figure_meshes.model(faces, (size,) * 3, False), rows) for faces, rows in passing])
        fineness = self.level_fineness(level, bending)
        return [
            stage(group, rows, anchor, window, layout.period, closed=bending.closed, fineness=fineness)
            for group, rows in ((extras, extras.instances), (cast.group, cast.posed(snapshot)))
        ]


def _heights_and_depths(layout: Layout) -> tuple[Floats, Floats]:
    """The low and high corners of what the level's objects span; x is left at 0."""
    depths = [thing.z + side * thing.thickness / 2 for thing in layout.objects for side in (-1, 1)]
    heights = [*layout.boxes[:, 1::2].ravel(), layout.spawn[1]]
    return np.array([0, min(heights), min([*depths, -1])]), np.array([0, max(heights) + 1, max([*depths, 1])])


def _lines(low: float, high: float, cells: int, least: float, most: float) -> Floats:
    """Fine cells over the level's own objects, and two coarse ones on either side for all else."""
    low, high = low - 0.25, high + 0.25
    before, after = (np.linspace(min(least, low - _MARGIN), low, 3), np.linspace(high, max(most, high + _MARGIN), 3))
    return np.concatenate([before[:-1], np.linspace(low, high, cells + 1), after[1:]])
