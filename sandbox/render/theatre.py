"""Keeps what is derived from the level and the bend, and makes it again only when its sources change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from sandbox.level.layout import Layout
from sandbox.level.loading import Level
from sandbox.level.problems import Problem
from sandbox.render.bending import MOST_LAPS, Bending, bend_uniforms
from sandbox.render.camera import Camera, place_camera, side_frame
from sandbox.render.cast import Cast, Group, MeshStore, chunked
from sandbox.render.faces import Faces
from sandbox.render.fineness import measure_fineness, within_budget
from sandbox.render.lattice import Lattice, Visibility
from sandbox.render.looks import backdrop
from sandbox.render.looks.character import figure
from sandbox.render.looks.particles import particles
from sandbox.render.probe import Probe
from sandbox.render.shaders import Shaders
from sandbox.render.slicing import CHUNK, Fineness
from sandbox.render.staging import Staged, stage
from sandbox.state import Floats, Snapshot

Made = TypeVar("Made")

_MARGIN = 6.0  # m round the level's objects, for the player and whatever is thrown
_BACKDROP_SLACK = 20  # times the tolerance; it is far away, and round already
_NEAREST_SEA = 24.0  # m in front of the play plane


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
        self._shaders, self._probe = shaders, Probe()
        self._stores: defaultdict[str, MeshStore] = defaultdict(MeshStore)
        self.problems: list[Problem] = []
        self._made: dict[str, tuple[Any, Any]] = {}

    def bending(self, level: Level) -> Bending:
        params, bend = level.params, self._shaders.bend
        amount = 0.0 if params.camera.mode == "side" else params.bend.amount
        sources = self._shaders["probe"], bend, bend_uniforms(bend, level.layout, params), amount
        reach = params.render.draw_distance
        return self.keep("bending", (sources, reach), lambda: Bending(self._probe, *sources, reach))

    def frame(self, level: Level, snapshot: Snapshot, aspect: float, flying: bool) -> Frame:
        bending = self.bending(level)
        followed = (snapshot.focus if flying else snapshot.player.at)[0]
        anchor, window = bending.anchor(followed), bending.window
        if level.params.camera.mode == "side":
            anchor, _, half_width, _ = side_frame(level, aspect)
            half_width = min(half_width, MOST_LAPS * level.layout.width) if level.layout.period else half_width
            window = -half_width, half_width
        camera = place_camera(level, snapshot, bending, anchor, aspect)
        lattice = self._lattice(level.layout, bending, window) if level.params.render.culling else None
        sea = backdrop.sea_level(level.layout)
        return Frame(
            level,
            snapshot,
            bending,
            followed,
            anchor,
            window,
            camera,
            self.keep("sea height", (bending, sea), lambda: float(bending.ask([(0, sea, 0)]).bent[0, 1])),
            self._actors(level, snapshot, bending, anchor, window),
            *self._surroundings(level, bending, anchor, window),
            lattice,
            lattice.seen_by(camera.view_projection) if lattice else None,
        )

    def level_fineness(self, level: Level, bending: Bending) -> Fineness:
        """As the tolerance asks; or coarser, with a problem, if that would make too many triangles."""
        wanted = self._fineness("fineness", bending, *self._content_box(level.layout), level.params.render.tolerance)
        fineness, self.problems = self.keep("budget", (level.layout, wanted), lambda: within_budget(level, wanted))
        return fineness

    def free(self) -> None:
        self._probe.free()
        for store in self._stores.values():
            store.keep_only([])

    def keep(self, name: str, sources: Any, make: Callable[[], Made]) -> Made:
        """What `make` last gave under this name, unless its sources have changed."""
        if name not in self._made or self._made[name][0] != sources:
            self._made[name] = sources, make()
        self._made[name] = sources, self._made[name][1]  # the newest objects, which compare fastest next time
        made: Made = self._made[name][1]
        return made

    def _content_box(self, layout: Layout) -> tuple[Floats, Floats]:
        """The heights and depths that the level's objects span."""

        def measure() -> tuple[Floats, Floats]:
            depths = [thing.z + side * thing.thickness / 2 for thing in layout.objects for side in (-1, 1)]
            heights = [*layout.boxes[:, 1::2].ravel(), layout.spawn[1]]
            return np.array([0, min(heights), min([*depths, -1])]), np.array([0, max(heights) + 1, max([*depths, 1])])

        return self.keep("content box", (layout,), measure)

    def _lattice(self, layout: Layout, bending: Bending, window: tuple[float, float]) -> Lattice:
        def make() -> Lattice:
            (_, bottom, front), (_, top, back) = self._content_box(layout)
            sea = backdrop.sea_level(layout)
            xs = np.linspace(window[0] - CHUNK, window[1] + CHUNK, 65)
            ys = _lines(bottom, top, 4, sea - _MARGIN, sea + backdrop.HIGHEST)
            zs = _lines(front, back, 3, -_NEAREST_SEA - 1, backdrop.DEEPEST + 1)
            return Lattice(bending, xs, ys, zs)

        return self.keep("lattice", (layout, bending, window), make)

    def _fineness(self, name: str, bending: Bending, low: Floats, high: Floats, tolerance: float) -> Fineness:
        """The same for every amount, so that the wrap toggle never rebuilds a mesh."""

        def make() -> Fineness:
            along = np.array([bending.bent_reach, 0, 0])
            return measure_fineness(bending, low - along, high + along, tolerance)

        sources = bending.program, bending.uniforms, bending.draw_distance, (*low, *high), tolerance
        return self.keep(name, sources, make)

    def _actors(
        self, level: Level, snapshot: Snapshot, bending: Bending, anchor: float, window: tuple[float, float]
    ) -> list[Staged]:
        layout, params, plain = level.layout, level.params, level.params.look.plain

        def make_cast() -> Cast:
            cast = Cast(self._stores["level"], layout, plain)
            self._own("level", cast.group)
            return cast

        cast = self.keep("cast", (layout, plain), make_cast)
        passing = figure(snapshot, params.player, plain) + ([] if plain else particles(snapshot))
        size = max(params.player.width, params.player.height)
        extras = Group.of(
            [(self._stores["figure"].model(faces, (size, size, size), False), rows) for faces, rows in passing]
        )
        fineness = self.level_fineness(level, bending)
        return [
            stage(group, rows, anchor, window, layout.period, closed=bending.closed, fineness=fineness)
            for group, rows in ((extras, extras.instances), (cast.group, cast.posed(snapshot)))
        ]

    def _surroundings(
        self, level: Level, bending: Bending, anchor: float, window: tuple[float, float]
    ) -> tuple[list[Staged], list[Staged]]:
        """The backdrop and the sea."""
        look = level.params.look
        if look.plain or level.params.camera.mode == "side":
            return [], []
        period, height = backdrop.backdrop_period(level.layout), backdrop.sea_level(level.layout)
        box = np.array([0, height, 0]), np.array([0, height + backdrop.HIGHEST, backdrop.DEEPEST])
        fineness = self._fineness("far fineness", bending, *box, level.params.render.tolerance * _BACKDROP_SLACK)
        nearest = self.keep("nearest", (bending.program, bending.uniforms), lambda: bending.shown_until((0, 0, -1), 1))

        def staged(name: str, faces: Faces) -> list[Staged]:
            group = self.keep(
                name, (faces, height), lambda: self._own(name, Group.of(chunked(self._stores[name], faces, height)))
            )
            place, closed = (anchor, window, period), bending.closed and bool(bending.period)
            return self.keep(
                f"staged {name}",
                (faces, height, place, closed, fineness),
                lambda: [stage(group, group.instances, *place, closed=closed, fineness=fineness)],
            )

        water = backdrop.sea(period, min(nearest * 0.999, _NEAREST_SEA), look.water)
        return staged("backdrop", backdrop.distance(period)) if look.backdrop else [], staged(
            "sea", water
        ) if look.sea else []

    def _own(self, name: str, group: Group) -> Group:
        """Free the meshes of the group that this one replaces."""
        self._stores[name].keep_only(group.meshes)
        return group


def _lines(low: float, high: float, cells: int, least: float, most: float) -> Floats:
    """Fine cells over the level's own objects, and two coarse ones on either side for all else."""
    low, high = low - 0.25, high + 0.25
    before, after = (np.linspace(min(least, low - _MARGIN), low, 3), np.linspace(high, max(most, high + _MARGIN), 3))
    return np.concatenate([before[:-1], np.linspace(low, high, cells + 1), after[1:]])
