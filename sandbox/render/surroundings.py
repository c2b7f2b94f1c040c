"""The backdrop and the sea, brought to the anchor."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from sandbox.level.loading import Level
from sandbox.render.bending import Bending, Window
from sandbox.render.curved import Tiled
from sandbox.render.faces import Faces
from sandbox.render.fineness import FinenessMemo
from sandbox.render.groups import Group, MeshStore, chunked
from sandbox.render.horizon import Horizon
from sandbox.render.instances import unmoved
from sandbox.render.looks import backdrop
from sandbox.render.looks.ground import floor_style
from sandbox.render.memo import Memo
from sandbox.render.sampling import samples
from sandbox.render.sea import Sheet
from sandbox.render.slicing import UNCUT
from sandbox.render.staging import Staged, stage
from sandbox.render.styles import PLAIN, Style
from sandbox.render.vectors import smoothstep
from sandbox.state import Floats

NEAREST_SEA = 24.0  # m in front of the play plane

_SLACK = 20  # times the tolerance; the backdrop is far away, and round already
_CLEAR_OF_SPACE = {-1: 2.6, 1: 12}  # radii, by sign: beyond the rim, or where a sphere is lost in haze
_SHORE = 4.0  # m either side of the play plane, where a platformer's sea must meet its ground

_NO_CHECKS = {"u_checks": np.zeros(3)}  # a floor's vertices use their strength to fade its pattern

Box = tuple[Floats, Floats]


@dataclass(frozen=True)
class Surround:
    bending: Bending  # the level's; or a flat one, if the bend leaves its surroundings alone
    horizon: Horizon | None = None  # None when there is no sky
    occluder: Horizon | None = None  # what is behind this is hidden by the sea
    backdrop: list[Staged] = field(default_factory=list)
    sea: list[Staged] = field(default_factory=list)
    tiled: Tiled | None = None  # these three are a curved space's
    tiles: list[Staged] = field(default_factory=list)
    cubes: list[Staged] = field(default_factory=list)


class Surroundings:
    def __init__(self) -> None:
        self._hill_meshes, self._sea_meshes = MeshStore(), MeshStore()
        self._hills, self._sea, self._staged = Memo[Group](), Memo[Group](), Memo[Staged]()
        self._far_fineness, self._near_fineness = FinenessMemo(), FinenessMemo()
        self._depths, self._clearance, self._horizon = Memo[list[float]](), Memo[Floats](), Memo[Horizon]()

    def around(self, level: Level, bending: Bending, flat: Bending, anchor: Floats, content: Box) -> Surround:
        look = level.params.look
        if look.plain or level.params.camera.mode == "side":
            return Surround(bending)
        if level.layout.on_floor:
            return self._floor(level, bending, anchor)
        place = np.array([0, backdrop.sea_level(level.layout), 0])
        if bending.full_space:
            clear = _CLEAR_OF_SPACE[bending.full_space.sign] * bending.full_space.radius * bending.amount
            place += (0, -clear - anchor[1], clear)
            anchor, bending = anchor * (1, 0, 1), flat
        elif bending.bend.flat_surroundings:
            place += self._clearance.get((bending, level.layout), lambda: _clearance(bending, content))
            bending = flat
        sheet = self._platformer_sheet(level, bending, place[1])
        window = bending.window._replace(near=sheet.window.near, far=sheet.window.far)
        horizon = self._horizon.get((bending, place[1]), lambda: Horizon.fitted(bending, place[1], window))
        if horizon.drop[1]:  # what is under the far sea would show through it, so the mesh goes as far as things do
            sheet = self._platformer_sheet(level, bending, place[1], bending.draw_distance)
        # The clouds must clear the land.
        rise = np.array([0, max(content[1][1], 0) if level.layout.terrain and not bending.space else 0, 0])
        hills = [self._backdrop(level, bending, anchor, place + rise)] if look.backdrop else []
        return Surround(bending, horizon, None, hills, [self._sheet(sheet, PLAIN, place)] if look.sea else [])

    def free(self) -> None:
        for store in (self._hill_meshes, self._sea_meshes):
            store.keep_only([])

    def _floor(self, level: Level, bending: Bending, anchor: Floats) -> Surround:
        look, origin = level.params.look, np.zeros(3)
        style = floor_style(look.sea, level.layout.periods)
        steps = self._near_fineness.get(bending, origin, origin, level.params.render.tolerance).square
        sheet = Sheet(bending.window, (steps[0], steps[2]), bending.whole, look.water if look.sea else look.ground)
        uniforms = {"u_uv_shift": style.shift_at(anchor)[::2]} | ({} if level.params.debug.stretch else _NO_CHECKS)
        sea = [replace(self._sheet(sheet, style, origin), uniforms=uniforms)]
        if level.layout.terrain and not look.sea:  # the terrain is the floor
            sea = []
        horizon = self._horizon.get((bending, 0), lambda: Horizon.fitted(bending, 0, bending.window))
        if bending.space and bending.space.sign < 0:  # all of the floor is within the rim
            horizon = replace(horizon, strength=1 - float(smoothstep(0, 0.3, bending.amount)))
        return Surround(bending, horizon, sheet.under(horizon) if horizon.exact else None, [], sea)

    def _platformer_sheet(self, level: Level, bending: Bending, height: float, reach: float = 0) -> Sheet:
        near, far = self._depths.get(
            (bending.program, bending.uniforms, bending.bend.flat_surroundings),
            lambda: [bending.shown_until((0, 0, side), float(not bending.bend.flat_surroundings)) for side in (-1, 1)],
        )
        near, far = -min(near * 0.999, max(NEAREST_SEA, reach)), min(far * 0.999, max(backdrop.DEEPEST, reach))
        steps = UNCUT.square
        if not bending.bend.flat_surroundings:
            shore = np.array([0, height, -_SHORE]), np.array([0, height, _SHORE])
            steps = self._near_fineness.get(bending, *shore, level.params.render.tolerance).square
        window = bending.window._replace(near=near, far=far)
        return Sheet(window, (steps[0], steps[2]), bending.whole, level.params.look.water)

    def _sheet(self, sheet: Sheet, style: Style, place: Floats) -> Staged:
        def make() -> Group:
            faces = sheet.floor(style.units) if style.units else sheet.under_platformer()
            group = Group.of([(self._sea_meshes.model(faces, (1, 1, 1), style=style), unmoved(np.zeros(3)))])
            self._sea_meshes.keep_only(group.meshes)
            return group

        group = self._sea.get((sheet, style), make)
        return stage(group, group.instances, -place, Window(*sheet.window[:2]), fineness=UNCUT)

    def _backdrop(self, level: Level, bending: Bending, anchor: Floats, place: Floats) -> Staged:
        period, fineness = backdrop.backdrop_period(level.layout), UNCUT
        if not bending.bend.flat_surroundings:
            corner = place + (0, backdrop.HIGHEST, backdrop.DEEPEST)
            fineness = self._far_fineness.get(bending, place, corner, level.params.render.tolerance * _SLACK)
        ringed = bending.bend.fixed_anchor and not bending.bend.flat_surroundings
        faces = backdrop.distance(period, not level.layout.terrain, ringed)
        window, closed = bending.window, bending.ends_meet
        group = self._hills.get((faces,), lambda: self._chunked(faces))
        return self._staged.get(
            (faces, (*(anchor - place),), window, closed, fineness),
            lambda: stage(
                group, group.instances, anchor - place, window, (period, 0), closed=closed, fineness=fineness
            ),
        )

    def _chunked(self, faces: Faces) -> Group:
        # Large chunks: a draw call costs the software renderer more than the triangles that culling would save.
        group = Group.of(chunked(self._hill_meshes, faces, span=2))
        self._hill_meshes.keep_only(group.meshes)
        return group


def _clearance(bending: Bending, content: Box) -> Floats:
    """How far unbent surroundings must move down and back, to stay clear of the bent level."""
    low, high = bending.window.round(*content)
    bent = bending.ask(samples(low, high, 512)).bent
    lowest, deepest = np.nanmin(bent[:, 1], initial=low[1]), np.nanmax(bent[:, 2], initial=high[2])
    return np.array([0, lowest - low[1], deepest - high[2]])
