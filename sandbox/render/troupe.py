"""All that acts in a picture: the player, the level's objects and its props, with the meshes that they need."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sandbox.level.assets import Assets
from sandbox.level.loading import Level
from sandbox.level.pictures import Picture
from sandbox.level.quality import GRASS_SHARES
from sandbox.level.space import Space
from sandbox.render.bending import Bending, Window
from sandbox.render.cast import Cast
from sandbox.render.curved import EVERYWHERE, Outing
from sandbox.render.frame import OpenWorld
from sandbox.render.gallery import Gallery
from sandbox.render.groups import Group, MeshStore
from sandbox.render.landscape import LAND_REACHES, Landscape
from sandbox.render.looks.character import figure, walker
from sandbox.render.looks.ground import Setting
from sandbox.render.looks.particles import particles
from sandbox.render.memo import Memo
from sandbox.render.patchwork import LARGE, Patchwork
from sandbox.render.props import prop_group
from sandbox.render.slicing import Fineness
from sandbox.render.staging import Staged, stage
from sandbox.render.styles import PLAIN, Style
from sandbox.render.sward import Sward
from sandbox.state import Floats, Point, Snapshot, Trail
from sandbox.terrain.land import Land, land_of

_FAINT_GHOST = "#e8ecf5"


class Placing(NamedTuple):
    anchor: Floats
    window: Window
    periods: Point
    fineness: Fineness
    origin: Floats | None = None  # the floating one, on an open level
    live: bool = False  # these two are as in a view
    editing: bool = False

    def staged(self, bending: Bending, group: Group, instances: Floats | None = None) -> Staged:
        """At rest, unless it is given its instances."""
        instances = group.instances if instances is None else instances
        return stage(
            group,
            instances,
            self.anchor,
            self.window,
            self.periods,
            closed=bending.closed,
            fineness=self.fineness,
            origin=self.origin,
        )


class Troupe:
    def __init__(self) -> None:
        self.assets = Assets()
        self._level_meshes, self._figure_meshes, self._prop_meshes = MeshStore(), MeshStore(), MeshStore()
        self._cast, self._props, self._land = Memo[Cast](), Memo[Group](), Memo[Land | None]()
        self._landscape, self._sward, self._gallery = Landscape(), Sward(), Gallery()
        self._patchwork, self._ghosts = Patchwork(), Memo[list[tuple[Group, bool]]]()

    def cast(self, level: Level) -> Cast:
        def make() -> Cast:
            cast = Cast(self._level_meshes, level.layout, setting_of(level), self.assets)
            self._level_meshes.keep_only(cast.group.meshes)
            return cast

        return self._cast.get((level.layout, setting_of(level), self.assets), make)

    def _cast_for(self, level: Level, placing: Placing) -> Cast | Patchwork:
        if placing.editing and len(level.layout.objects) > LARGE:
            return self._patchwork.show(level.layout, setting_of(level), self.assets, placing.anchor, placing.window)
        return self.cast(level)

    def props(self, level: Level) -> Group:
        space = level.space or Space(1, level.layout.width / math.tau)

        def make() -> Group:
            group = prop_group(self._prop_meshes, level.layout.props, space, self.assets)
            self._prop_meshes.keep_only(group.meshes)
            return group

        return self._props.get((level.layout.props, space, self.assets), make)

    def pictures(self, level: Level, placing: Placing) -> frozenset[Picture]:
        meshes = [*(self.props(level).meshes if level.layout.props else ()), *self._sward.meshes.values()]
        pictures = {mesh.style.picture for mesh in meshes if mesh.style.picture}
        return (
            self._cast_for(level, placing).pictures
            | self._landscape.pictures
            | pictures
            | self._gallery.of(level.layout, self.assets).pictures
        )

    def land(self, level: Level) -> Land | None:
        return self._land.get((level.layout.terrain, level.layout.on_floor), lambda: land_of(level.layout))

    def terrain(self, level: Level, snapshot: Snapshot | None, placing: Placing) -> tuple[Group, Floats] | None:
        """What is in the window, and its instances; with no snapshot, at rest."""
        if (land := self.land(level)) is None:
            self._landscape.free()
            return None
        most = LAND_REACHES[land.on_floor]
        window = Window(*np.clip(placing.window, -most, most).tolist())
        self._landscape.stream(
            land, setting_of(level), self.assets, placing.anchor, window, placing.fineness, patient=not placing.live
        )
        return self._landscape.posed(snapshot)

    def open_world(self, level: Level, placing: Placing) -> OpenWorld | None:
        """Call after `actors`."""
        land, params = self.land(level), level.params
        if land is None or placing.origin is None:
            self._sward.free()
            return None if placing.origin is None else OpenWorld(placing.origin)
        shown = not params.look.plain and params.camera.mode != "side"
        share = params.look.grass * GRASS_SHARES[params.render.quality] * shown
        self._sward.stream(
            land,
            self.assets,
            placing.anchor,
            placing.origin,
            params.look.grass_distance,
            share,
            patient=not placing.live,
        )
        chunks = [patch.chunk for patch in self._landscape.patches if patch.chunk]
        return OpenWorld(placing.origin, land, chunks, self._landscape.streamer.ready.keys(), [self._sward])

    def work_ahead(self, deadline: float) -> None:
        """Make terrain that will soon be in view, until `time.perf_counter` passes the deadline."""
        self._sward.work_ahead(deadline)
        self._landscape.work_ahead(deadline)

    def actors(self, level: Level, snapshot: Snapshot, bending: Bending, placing: Placing) -> list[Staged]:
        layout, anchor, cast = level.layout, placing.anchor, self._cast_for(level, placing)
        placed = partial(placing.staged, bending)
        extras, feet = self._figure(level, snapshot), bending.from_anchor(layout.in_space(snapshot.player.at), anchor)
        actors = [
            placed(extras).standing_at(feet),
            placed(cast.group, cast.posed(snapshot)).with_rigid_bounds(cast.group, bending),
        ]
        if layout.props:  # each once, and whole
            group, lap = self.props(level), placing.periods[0] * (not level.explored)
            span = Window(-lap / 2, lap / 2) if lap else EVERYWHERE
            staged = stage(group, group.instances, anchor, span, (lap, 0), closed=True, fineness=placing.fineness)
            actors.append(staged.with_rigid_bounds(group, bending))
        if layout.art and not level.params.look.plain:
            actors.append(placed(self._gallery.of(layout, self.assets).rims))
        if terrain := self.terrain(level, snapshot, placing):
            actors.append(placed(*terrain).with_rigid_bounds(terrain[0], bending))
        return actors

    def art(self, level: Level, bending: Bending, placing: Placing) -> list[Staged]:
        planes = [] if level.params.look.plain else self._gallery.of(level.layout, self.assets).planes
        return [placing.staged(bending, each) for each in planes]

    def art_groups(self, level: Level) -> list[Group]:
        """The art layers' solid rims, then their planes from the furthest."""
        if level.params.look.plain or not level.layout.art:
            return []
        meshes = self._gallery.of(level.layout, self.assets)
        return [meshes.rims, *meshes.planes]

    def ghosts(
        self, level: Level, snapshot: Snapshot, trails: tuple[Trail, ...], bending: Bending, placing: Placing
    ) -> list[tuple[Staged, bool]]:
        """For each trail that has any, with whether it is faint."""
        groups = self._ghosts.get(
            (trails, level.params.player, setting_of(level), level.layout.on_floor),
            lambda: [(self._ghosts_of(level, snapshot, each), each.faint) for each in trails if each.ghosts],
        )
        return [(placing.staged(bending, group), faint) for group, faint in groups]

    def walker(self, level: Level, snapshot: Snapshot, outing: Outing, fineness: Fineness) -> Staged:
        """The explorer, as seen from outside."""
        rise, style = outing.viewpoint.height - level.params.explorer.eye_height, Style(foot=0.0)
        parts = walker(outing.viewpoint, snapshot, level.params.player)
        group = Group.of([(self._figure_meshes.model(faces, (1, 1, 1), style=style), rows) for faces, rows in parts])
        staged = stage(group, group.instances, np.zeros(3), EVERYWHERE, fineness=fineness).standing_at(np.zeros(3))
        return replace(staged, uniforms=staged.uniforms | {"motion": outing.framing @ outing.space.shift((0, rise, 0))})

    def free(self) -> None:
        self._landscape.free()
        self._sward.free()
        self._gallery.free()
        self._patchwork.free()
        for store in (self._level_meshes, self._figure_meshes, self._prop_meshes):
            store.keep_only([])

    def _ghosts_of(self, level: Level, snapshot: Snapshot, trail: Trail) -> Group:
        feel = replace(level.params.player, color=_FAINT_GHOST) if trail.faint else level.params.player
        moments = (replace(snapshot, tick=tick, lag=0, player=player) for tick, player in trail.ghosts)
        parts = [part for each in moments for part in figure(each, feel, level.layout, setting_of(level))]
        size = (max(feel.width, feel.height),) * 3
        return Group.of([(self._figure_meshes.model(faces, size, style=PLAIN), rows) for faces, rows in parts])

    def _figure(self, level: Level, snapshot: Snapshot) -> Group:
        """The player, and the particles."""
        layout, feel, setting = level.layout, level.params.player, setting_of(level)
        size, style = max(feel.width, feel.height), Style(foot=0.0 if feel.rigid else None)
        parts = [(faces, rows, style) for faces, rows in figure(snapshot, feel, layout, setting)]
        parts += [(faces, rows, PLAIN) for faces, rows in particles(snapshot, layout, setting.wet) if not setting.plain]
        return Group.of(
            [(self._figure_meshes.model(faces, (size,) * 3, style=each), rows) for faces, rows, each in parts]
        )


def setting_of(level: Level) -> Setting:
    look = level.params.look
    return Setting(look.plain, look.water if level.layout.on_floor and look.sea and not look.plain else "")
