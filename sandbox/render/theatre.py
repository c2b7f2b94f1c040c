"""Keeps what is derived from the level and the bend, and makes it again only when its sources change."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from sandbox.level.assets import Assets, AssetShelf
from sandbox.level.layout import Layout
from sandbox.level.loading import Level
from sandbox.level.pictures import Picture
from sandbox.level.problems import Problem
from sandbox.render.bending import MOST_FLOOR_LAPS, MOST_LAPS, Bending, Window, bend_uniforms
from sandbox.render.camera import Camera, place_camera, side_frame
from sandbox.render.cast import Cast
from sandbox.render.fineness import FinenessMemo, within_budget
from sandbox.render.groups import Group, MeshStore
from sandbox.render.lattice import Lattice, Visibility
from sandbox.render.looks.backdrop import DEEPEST, HIGHEST, sea_level
from sandbox.render.looks.character import figure
from sandbox.render.looks.dressing import fitted_bulk
from sandbox.render.looks.ground import Setting
from sandbox.render.looks.particles import particles
from sandbox.render.memo import Memo
from sandbox.render.probe import Probe
from sandbox.render.sampling import samples
from sandbox.render.shaders import Shaders
from sandbox.render.slicing import CHUNK, Fineness
from sandbox.render.staging import Staged, stage
from sandbox.render.styles import PLAIN, Style
from sandbox.render.surroundings import NEAREST_SEA, Box, Surround, Surroundings
from sandbox.state import Flags, Floats, Snapshot

_MARGIN = 6.0  # m round the level's objects, for the player and whatever is thrown


@dataclass(frozen=True)
class Frame:
    """One moment, ready to draw."""

    level: Level
    snapshot: Snapshot
    bending: Bending
    followed: Floats  # the flat point that a travelling anchor goes with
    anchor: Floats  # a flat point
    window: Window
    camera: Camera
    content: Box  # the heights and depths of the level's objects
    actors: list[Staged]  # the player's, then the level's; these cast shadows, and can be picked
    pictures: frozenset[Picture]
    surround: Surround
    lattice: Lattice | None  # None when culling is off
    visibility: Visibility | None


class Theatre:
    def __init__(self, shaders: Shaders) -> None:
        self.problems: list[Problem] = []
        self.assets, self.probe = Assets(), Probe()
        self._shaders, self._surroundings, self._shelf = shaders, Surroundings(), AssetShelf()
        self._level_meshes, self._figure_meshes = MeshStore(), MeshStore()
        self._bending, self._unbent, self._cast = Memo[Bending](), Memo[Bending](), Memo[Cast]()
        self._fineness, self._budget = FinenessMemo(), Memo[tuple[Fineness, list[Problem]]]()
        self._box, self._lattice, self._faults = Memo[Box](), Memo[Lattice](), Memo[list[Problem]]()

    def bending(self, level: Level) -> Bending:
        return self._bent(level, 0.0 if level.params.camera.mode == "side" else level.params.bend.amount, self._bending)

    def prepare(self, level: Level) -> tuple[Bending, Fineness]:
        """Take in the level's files, and note any problem. Too fine a tolerance is one, and is not followed."""
        bending, self.assets = self.bending(level), self._shelf.of(level)
        content, look = self._content(level.layout), level.params.look
        wanted = self._fineness.get(bending, *content, level.params.render.tolerance)
        fineness, excess = self._budget.get(
            (level.document, level.layout, wanted), lambda: within_budget(level, wanted)
        )
        surrounded = (look.sea or look.backdrop) and not look.plain and not bending.bend.flat_surroundings
        self.problems = excess + self._faults.get(
            (bending, level.layout, surrounded),
            lambda: _faults(bending, *(_with_surroundings(level.layout, content) if surrounded else content)),
        )
        return bending, fineness

    def frame(self, level: Level, snapshot: Snapshot, aspect: float, flying: bool) -> Frame:
        (bending, fineness), layout = self.prepare(level), level.layout
        followed = layout.in_space(snapshot.focus if flying else snapshot.player.at)
        anchor, window, content = bending.anchor(followed), bending.window, self._content(layout)
        if level.params.camera.mode == "side":
            anchor, window = _side_window(level, aspect)
        camera = place_camera(level, snapshot, bending, anchor, aspect)
        flat = self._bent(level, 0.0, self._unbent) if bending.bend.flat_surroundings else bending
        surround = self._surroundings.around(level, bending, flat, anchor, content)
        lattice = visibility = None
        if level.params.render.culling:
            lattice = self._lattice.get(
                (layout, self.assets, bending, window), lambda: _lattice(layout, content, bending, window)
            )
            visibility = lattice.seen_by(camera.view_projection, _hidden_by_sea(surround, camera, window))
        cast = self.cast(level)
        placing = partial(
            stage, anchor=anchor, window=window, periods=layout.periods, closed=bending.closed, fineness=fineness
        )
        extras, feet = self._figure(level, snapshot), bending.from_anchor(layout.in_space(snapshot.player.at), anchor)
        actors = [
            placing(extras, extras.instances).standing_at(feet),
            placing(cast.group, cast.posed(snapshot)).with_rigid_bounds(cast.group, bending),
        ]
        return Frame(
            level,
            snapshot,
            bending,
            followed,
            anchor,
            window,
            camera,
            content,
            actors,
            cast.pictures,
            surround,
            lattice,
            visibility,
        )

    def cast(self, level: Level) -> Cast:
        def make() -> Cast:
            cast = Cast(self._level_meshes, level.layout, _setting(level), self.assets)
            self._level_meshes.keep_only(cast.group.meshes)
            return cast

        return self._cast.get((level.layout, _setting(level), self.assets), make)

    def free(self) -> None:
        self.probe.free()
        self._surroundings.free()
        for store in (self._level_meshes, self._figure_meshes):
            store.keep_only([])

    def _bent(self, level: Level, amount: float, memo: Memo[Bending]) -> Bending:
        bend, layout = self._shaders.bend, level.layout
        uniforms = bend_uniforms(bend, layout, level.params)
        sources = self._shaders["probe"], bend, uniforms, amount, level.params.render.draw_distance, layout.periods
        return memo.get(sources, lambda: Bending(self.probe, *sources))

    def _content(self, layout: Layout) -> Box:
        return self._box.get((layout, self.assets), lambda: _heights_and_depths(layout, self.assets))

    def _figure(self, level: Level, snapshot: Snapshot) -> Group:
        """The player, and the particles."""
        layout, feel, setting = level.layout, level.params.player, _setting(level)
        size, style = max(feel.width, feel.height), Style(foot=0.0 if feel.rigid else None)
        parts = [(faces, rows, style) for faces, rows in figure(snapshot, feel, layout, setting)]
        parts += [(faces, rows, PLAIN) for faces, rows in particles(snapshot, layout, setting.wet) if not setting.plain]
        return Group.of(
            [(self._figure_meshes.model(faces, (size,) * 3, style=each), rows) for faces, rows, each in parts]
        )


def _setting(level: Level) -> Setting:
    look = level.params.look
    return Setting(look.plain, look.water if level.layout.on_floor and look.sea and not look.plain else "")


def _side_window(level: Level, aspect: float) -> tuple[Floats, Window]:
    layout, (x, y, *halves) = level.layout, side_frame(level, aspect)
    laps = MOST_FLOOR_LAPS if layout.periods[1] else MOST_LAPS
    across, along = (min(half, laps * period or half) for half, period in zip(halves, layout.periods, strict=True))
    if layout.on_floor:
        return np.array([x, 0, y]), Window(-across, across, -along, along)
    return np.array([x, 0, 0]), Window(-across, across)


def _hidden_by_sea(surround: Surround, camera: Camera, window: Window) -> Callable[[Floats], Flags] | None:
    sea, (x, y, z) = surround.occluder, camera.eye
    over_sea = window.left < x < window.right and window.near < z < window.far
    if sea and surround.horizon and over_sea and y > surround.horizon.height_at(camera.eye) + 1:
        return partial(sea.hides, camera.eye)
    return None


def _heights_and_depths(layout: Layout, assets: Assets) -> Box:
    """The low and high corners of what the level's objects span. Along the axes that the anchor travels, 0."""
    drawn = np.array([number not in layout.zones for number in range(len(layout.objects))], bool)
    middles = layout.in_space((layout.boxes[:, :2] + layout.boxes[:, 2:]) / 2, [each.offset for each in layout.objects])
    sizes = layout.in_space(layout.boxes[:, 2:] - layout.boxes[:, :2], layout.sizes[:, layout.axes[2]])
    lows, highs = middles - sizes / 2, middles + sizes / 2
    for number, thing in enumerate(layout.objects if assets.models else ()):
        if model := assets.models.get(thing.model or ""):
            bulk, sunk = fitted_bulk(thing, model)
            middle = middles[number] - (0, sunk, 0)
            lows[number], highs[number] = (
                np.minimum(lows[number], middle - bulk / 2),
                np.maximum(highs[number], middle + bulk / 2),
            )
    start, kept = layout.in_space(layout.spawn), np.array([0, 1, not layout.on_floor])
    low, high = np.vstack([lows[drawn], start - (0, 0, 1)]).min(0), np.vstack([highs[drawn], start + (0, 0, 1)]).max(0)
    return low * kept, (high + (0, 1, 0)) * kept


def _with_surroundings(layout: Layout, content: Box) -> Box:
    if layout.on_floor:
        return content
    sea = sea_level(layout)
    return np.minimum(content[0], (0, sea, -NEAREST_SEA)), np.maximum(content[1], (0, sea + HIGHEST, DEEPEST))


def _faults(bending: Bending, low: Floats, high: Floats) -> list[Problem]:
    points = samples(*bending.window.round(low, high), 2000)
    broken = points[bending.ask(points).broken]
    if not len(broken):
        return []
    x, y, z = broken[np.linalg.norm(broken, axis=1).argmin()].round(2) + 0.0
    where = f"at p = ({x:g}, {y:g}, {z:g}) with amount = {bending.amount:.2g}"
    advice = "keep it finite, or leave such places out with bool shown(vec3 p)"
    return [bending.bend.problem(f"bend returns NaN or infinity {where}; {advice}")]


def _lattice(layout: Layout, content: Box, bending: Bending, window: Window) -> Lattice:
    (_, bottom, front), (_, top, back) = content
    across, along = ((low - CHUNK, high + CHUNK) for low, high in (window.along(0), window.along(2)))
    if layout.on_floor:
        ys = np.array([bottom - 1, (3 * bottom + top) / 4 + 0.5, top + 0.5, top + _MARGIN])
        return Lattice(bending, np.linspace(*across, 33), ys, np.linspace(*along, 33))
    ys = _lines(bottom, top, 4, sea_level(layout) - _MARGIN, sea_level(layout) + HIGHEST)
    return Lattice(bending, np.linspace(*across, 65), ys, _lines(front, back, 3, -NEAREST_SEA - 1, DEEPEST + 1))


def _lines(low: float, high: float, cells: int, least: float, most: float) -> Floats:
    """Fine cells over the level's own objects, and two coarse ones on either side for all else."""
    low, high = low - 0.25, high + 0.25
    before, after = (np.linspace(min(least, low - _MARGIN), low, 3), np.linspace(high, max(most, high + _MARGIN), 3))
    return np.concatenate([before[:-1], np.linspace(low, high, cells + 1), after[1:]])
