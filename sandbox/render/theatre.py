"""Keeps what is derived from the level and the bend, and makes it again only when its sources change."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from sandbox.level.assets import Assets, AssetShelf
from sandbox.level.layout import Layout
from sandbox.level.loading import Level
from sandbox.level.origin import origin_for
from sandbox.level.problems import LevelError, Problem
from sandbox.render.bending import MOST_FLOOR_LAPS, MOST_LAPS, Bending, Window, bend_uniforms
from sandbox.render.camera import Camera, place_camera, side_frame, subject_of
from sandbox.render.curved import Decor, Outing, backdrop
from sandbox.render.extents import faults, heights_and_depths, lattice_over, with_surroundings
from sandbox.render.fineness import FinenessMemo, within_budget
from sandbox.render.frame import Frame
from sandbox.render.lattice import Frustum, Lattice, Unlatticed, Visibility
from sandbox.render.memo import Memo
from sandbox.render.probe import Probe
from sandbox.render.shaders import Shaders
from sandbox.render.slicing import Fineness
from sandbox.render.stand import bearing, explorers_stand, floor_of, head_camera, place_stand, standpoint
from sandbox.render.surroundings import Box, Surround, Surroundings
from sandbox.render.troupe import Placing, Troupe
from sandbox.render.view import View
from sandbox.state import Flags, Floats, Snapshot


class Theatre:
    def __init__(self, shaders: Shaders) -> None:
        self.problems: list[Problem] = []
        self.probe, self.troupe = Probe(), Troupe()
        self._shaders, self._surroundings, self._shelf = shaders, Surroundings(), AssetShelf()
        self._decor, self._bending, self._unbent = Decor(), Memo[Bending](), Memo[Bending]()
        self._fineness, self._budget = FinenessMemo(), Memo[tuple[Fineness, list[Problem]]]()
        self._box, self._lattice, self._faults = Memo[Box](), Memo[Lattice](), Memo[list[Problem]]()

    @property
    def assets(self) -> Assets:
        return self.troupe.assets

    def bending(self, level: Level) -> Bending:
        return self._bent(level, 0.0 if level.params.camera.mode == "side" else level.params.bend.amount, self._bending)

    def prepare(self, level: Level) -> tuple[Bending, Fineness]:
        """Take in the level's files, and note any problem. Too fine a tolerance is one, and is not followed."""
        bending, refused = self.bending(level), self._read_assets(level)
        content, look = self._content(level.layout, bending), level.params.look
        wanted = self._fineness.get(bending, *content, level.params.render.tolerance)
        fineness, excess = self._budget.get(
            (level.document, level.layout, wanted), lambda: within_budget(level, wanted)
        )
        surrounded = (look.sea or look.backdrop) and not look.plain and not bending.bend.flat_surroundings
        self.problems = (
            refused
            + excess
            + level.tiling_problems()
            + self._faults.get(
                (bending, level.layout, surrounded),
                lambda: faults(bending, *(with_surroundings(level.layout, content) if surrounded else content)),
            )
        )
        return bending, fineness

    def frame(self, view: View, aspect: float) -> Frame:
        level, snapshot, layout = view.level, view.snapshot, view.level.layout
        bending, fineness = self.prepare(level)
        if level.explored and snapshot.explorer and bending.space:
            outing = Outing(snapshot.explorer, bending.space, level.params.explorer.view == "inside")
            return self._explored(view, bending, fineness, outing, aspect)
        followed, stand = _followed(view, bending), None
        anchor, window, content = bending.anchor(followed), bending.window, self._content(layout, bending)
        if level.params.camera.mode == "side":
            anchor, window = _side_window(level, snapshot, aspect)
        if view.presence:
            stand = place_stand(level, view.presence, bending, subject_of(level, snapshot, bending, anchor), aspect)
            camera = head_camera(level, stand, view.presence)
        else:
            camera = place_camera(level, snapshot, bending, anchor, aspect)
        surround = self._surround(level, bending, anchor, content)
        placing = Placing(anchor, window, layout.periods, fineness, _origin(view, anchor), view.live, view.editing)
        frame = replace(self._peopled(view, bending, placing, camera, surround), followed=followed, stand=stand)
        if not level.params.render.culling:
            return frame
        sources = layout, self.assets, bending, window
        lattice = self._lattice.get(sources, lambda: lattice_over(layout, content, bending, window))
        return through(replace(frame, lattice=lattice), camera)

    def survey(self, view: View) -> tuple[bool, float]:
        """Whether the level stands still round a VR player, and the bearing of the player's figure from there."""
        assert view.presence is not None
        level, bending = view.level, self.prepare(view.level)[0]
        if level.explored:
            return False, 0.0
        figure = bending.from_anchor(
            level.layout.in_space(view.snapshot.player.at), bending.anchor(_followed(view, bending))
        )
        eye = standpoint(level, bending, floor_of(level, view.presence))
        return bending.closed, bearing(eye, np.nan_to_num(bending.ask(figure).bent))

    def free(self) -> None:
        self.probe.free()
        self._surroundings.free()
        self._decor.free()
        self.troupe.free()

    def _read_assets(self, level: Level) -> list[Problem]:
        """If they are refused, the last good ones stay."""
        try:
            self.troupe.assets = self._shelf.of(level)
        except LevelError as error:
            return list(error.problems)
        return []

    def _bent(self, level: Level, amount: float, memo: Memo[Bending]) -> Bending:
        bend, layout = self._shaders.bend, level.layout
        uniforms = bend_uniforms(bend, layout, level.params)
        sources = self._shaders["probe"], bend, uniforms, amount, level.params.render.draw_distance, layout.periods
        space = level.space if bend.curvature_sign else None  # the bend in the shaders may be the last good one
        return memo.get((*sources, space), lambda: Bending(self.probe, *sources, space))

    def _content(self, layout: Layout, bending: Bending) -> Box:
        low, high = self._box.get((layout, self.assets), lambda: heights_and_depths(layout, self.assets))
        if bending.space and not layout.on_floor:  # the anchor may be at any height among them
            reach = high[1] - low[1] + 2
            return np.array([0, -reach, low[2]]), np.array([0, reach, high[2]])
        return low, high

    def _surround(self, level: Level, bending: Bending, anchor: Floats, content: Box) -> Surround:
        flat = self._bent(level, 0.0, self._unbent) if bending.bend.flat_surroundings else bending
        surround = self._surroundings.around(level, bending, flat, anchor, content)
        if not (bending.space and bending.full_space and surround.horizon):
            return surround
        where = backdrop(level, bending.space, bending.full_space.radius, anchor)
        if level.layout.on_floor or not where.strength:
            return surround
        depth = min((content[1][2] + 0.5) / bending.full_space.radius, 1.0)
        tiles, cubes = self._decor.staged(level, bending.space, where, round(depth, 3))
        tiles = [] if level.layout.terrain else tiles  # they would cut through the landscape
        return replace(surround, tiled=where, tiles=tiles, cubes=cubes)

    def _explored(self, view: View, still: Bending, fineness: Fineness, outing: Outing, aspect: float) -> Frame:
        level, params, space = view.level, view.level.params, outing.space
        bending = still.moved(outing.framing @ outing.level_to_foot, from_inside=outing.inside)
        camera, where = outing.camera(level, space.radius * bending.amount, aspect), outing.ground(level)
        stand = None
        if view.presence:
            stand = explorers_stand(level, view.presence, outing.viewpoint, camera)
            camera = head_camera(level, stand, view.presence)
        tiles, cubes = ([], []) if params.look.plain else self._decor.staged(level, space, where, 0.0)
        surround = Surround(bending, outing.horizon(), tiled=where, tiles=tiles, cubes=cubes)
        # A loop is repeated only as it goes round a sphere: elsewhere the level is a place, which can be left.
        periods, anchor = (level.layout.period * (space.sign > 0), 0), outing.anchor
        placing = Placing(anchor, bending.window, periods, fineness, _origin(view, anchor), view.live)
        frame = self._peopled(view, bending, placing, camera, surround)
        if outing.viewpoint.home is None:
            frame = replace(frame, actors=[], art=[], ghosts=(), open_world=None)
        walker = [] if outing.inside else [self.troupe.walker(level, view.snapshot, outing, fineness)]
        return through(replace(frame, actors=frame.actors + walker, outing=outing, stand=stand), camera)

    def _peopled(self, view: View, bending: Bending, placing: Placing, camera: Camera, surround: Surround) -> Frame:
        """With nothing culled."""
        actors = self.troupe.actors(view.level, view.snapshot, bending, placing)
        return Frame(
            level=view.level,
            snapshot=view.snapshot,
            bending=bending,
            followed=placing.anchor,
            anchor=placing.anchor,
            window=placing.window,
            camera=camera,
            content=self._content(view.level.layout, bending),
            actors=actors,
            art=self.troupe.art(view.level, bending, placing),
            open_world=self.troupe.open_world(view.level, placing),
            pictures=self.troupe.pictures(view.level, placing),
            surround=surround,
            visibility=None,
            trails=view.trails,
            ghosts=self.troupe.ghosts(view.level, view.snapshot, view.trails, bending, placing),
            reach=view.reach,
        )


def through(frame: Frame, camera: Camera) -> Frame:
    """The same moment through a camera, and culled for that one."""
    sight: Visibility | Unlatticed | None = None
    if frame.lattice:
        sight = frame.lattice.seen_by(camera.view_projection, _hidden_by_sea(frame.surround, camera, frame.window))
    elif frame.outing and frame.level.params.render.culling:
        inside = frame.outing.inside
        sight = Unlatticed(None, camera.sees_balls) if inside else Unlatticed(Frustum.of_matrix(camera.view_projection))
    return replace(frame, camera=camera, visibility=sight)


def _followed(view: View, bending: Bending) -> Floats:
    level, snapshot = view.level, view.snapshot
    followed = level.layout.in_space(snapshot.focus if view.flying else snapshot.player.at)
    if bending.space and not level.layout.on_floor:
        height = floor_of(level, view.presence) if view.presence else snapshot.focus[1]
        followed[1] = height + level.params.camera.aim_height
    return followed


def _origin(view: View, anchor: Floats) -> Floats | None:
    """The snapshot's, unless the view has gone far from the player."""
    layout, origin, world = view.level.layout, view.snapshot.origin, view.level.params.world
    if layout.edges != "open":
        return None
    if not world.floating_origin or np.abs(anchor[::2] - origin).max() > world.block:
        origin = origin_for(origin, layout.in_play(anchor), layout, world)
    return np.array([origin[0], 0, origin[1]])


def _side_window(level: Level, snapshot: Snapshot, aspect: float) -> tuple[Floats, Window]:
    layout, (x, y, *halves) = level.layout, side_frame(level, snapshot, aspect)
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
