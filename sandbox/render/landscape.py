"""The terrain round the anchor: its ground, buildings, scenery and coins, made and dropped by the chunk."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sandbox.level.assets import Assets
from sandbox.level.pictures import Picture
from sandbox.level.terrain import CHUNK_SIDE
from sandbox.render.bending import Window
from sandbox.render.faces import NOTHING, UV, Faces, rgb, together
from sandbox.render.groups import Drawn, Group, MeshStore
from sandbox.render.instances import AT, AT_Y, COLOR, COLUMNS, OWNER, SCALE, TURN, unmoved
from sandbox.render.looks.buildings import WINDOWS, buildings
from sandbox.render.looks.dressing import dressed, ground_style
from sandbox.render.looks.ground import Finish, Setting
from sandbox.render.looks.land import floor_ground, wall_ground
from sandbox.render.looks.pieces import Animation, Moment, Piece, plain_look
from sandbox.render.memo import Memo
from sandbox.render.meshes import Mesh
from sandbox.render.slicing import UNCUT, Fineness
from sandbox.render.streamer import Job, Streamer
from sandbox.render.styles import PLAIN, Style
from sandbox.state import NEVER, TICK, Cell, Floats, Integers, Snapshot, Triple
from sandbox.terrain.land import Chunk, Land

LAND_REACHES = {True: 160.0, False: 800.0}  # m, the most that is drawn each way: on a floor level, and on a platformer

_AHEAD = 16.0  # m beyond what is drawn
_LEAD = 30  # frames; the chunks that the view is heading for in that time come first


@dataclass(eq=False)
class Patch:
    """One chunk, ready to draw."""

    chunk: Chunk | None = None
    own: list[Mesh] = field(default_factory=list)
    drawn: Drawn = field(default_factory=list)
    coins: list[tuple[Mesh, Floats, Integers, Animation]] = field(default_factory=list)

    def free(self) -> None:
        for mesh in self.own:
            mesh.free()


class _Recipe(NamedTuple):
    land: Land
    setting: Setting
    assets: Assets


class _Ensemble(NamedTuple):
    group: Group  # its last rows are the coins
    coin_names: list[int]
    animation: Animation | None


class Landscape:
    def __init__(self) -> None:
        self.patches: list[Patch] = []  # in the last picture
        self.pictures: frozenset[Picture] = frozenset()
        self.streamer = Streamer(self._patch, Patch, Patch.free)
        self._recipe: _Recipe | None = None
        self._models: set[Mesh] = set()  # that this recipe has used
        self._fineness, self._coming, self._here = UNCUT, list[Cell](), (0.0, 0.0)
        self._lead: Floats = np.zeros(2)
        self._store, self._ensemble, self._taken = MeshStore(), Memo[_Ensemble](), Memo[Integers]()

    def stream(
        self,
        land: Land,
        setting: Setting,
        assets: Assets,
        anchor: Floats,
        window: Window,
        fineness: Fineness,
        *,
        patient: bool,
    ) -> None:
        """Have all that reaches into the window."""
        if (recipe := _Recipe(land, setting, assets)) != self._recipe:
            self._recipe, self._models = recipe, set()
            self.streamer.outdate()
        low, high, here = anchor[::2] + window[::2], anchor[::2] + window[1::2], anchor[::2] / CHUNK_SIDE - 0.5
        needed, self._coming, kept = (
            land.cells(low - margin, high + margin) for margin in np.add(land.overhang, (0, _AHEAD, 2 * _AHEAD))
        )
        self._lead = np.clip((here - self._here) * _LEAD, -2, 2)
        self._fineness, self._here = fineness, (float(here[0]), float(here[1]))
        needed.sort(key=self._distance)  # which also draws the nearest first, and so spares the software renderer
        self.patches = self.streamer.get(needed, set(kept), patient=patient)

    def work_ahead(self, deadline: float) -> None:
        missing = [cell for cell in self._coming if cell not in self.streamer.ready]
        soonest = np.abs(np.reshape(missing, (-1, 2)) - self._here - self._lead).max(1).argsort(kind="stable")
        self.streamer.work_ahead([missing[index] for index in soonest], deadline)

    def posed(self, snapshot: Snapshot | None) -> tuple[Group, Floats]:
        """All of it as one group, and that group's instances at this moment."""
        group, names, animation = ensemble = self._ensemble.get(frozenset(self.patches), self._gathered)
        if animation is None or snapshot is None:
            return group, group.instances
        taken = self._taken.get(
            (id(ensemble), names, snapshot.gathered),
            lambda: np.array([snapshot.gathered.get(name, NEVER) for name in names]),
        )
        instances, now = group.instances.copy(), snapshot.tick - snapshot.lag
        ages = np.where(taken == NEVER, np.inf, np.maximum(now - taken, 0) * TICK)
        animation(instances[-len(names) :], Moment(now * TICK, ages, np.zeros(len(names))))
        return group, instances

    def free(self) -> None:
        self.streamer.free()
        self._store.keep_only([])
        self.patches, self.pictures, self._recipe, self._coming = [], frozenset(), None, []
        self._ensemble, self._taken = Memo(), Memo()

    def _model(self, piece: Piece, scale: Triple, turns: int, style: Style) -> Mesh:
        self._models.add(mesh := self._store.model(piece.faces, scale, turns, style))
        return mesh

    def _distance(self, cell: Cell) -> float:
        return math.dist(cell, self._here)

    def _gathered(self) -> _Ensemble:
        coins = [each for patch in self.patches for each in patch.coins]
        group = Group.of([each for patch in self.patches for each in patch.drawn] + [each[:2] for each in coins])
        self._store.keep_only([*self._models, *group.meshes])
        self.pictures = frozenset(mesh.style.picture for mesh in group.meshes if mesh.style.picture)
        names = [name for _, _, each, _ in coins for name in each.tolist()]
        return _Ensemble(group, names, coins[0][3] if coins else None)

    def _patch(self, cell: Cell, patch: Patch) -> Job[None]:
        assert self._recipe is not None
        land = self._recipe.land
        chunk = patch.chunk = land.chunk(cell)
        for district in chunk.districts:
            yield from land.packing(district)
        chunk.relief  # noqa: B018 - made here, as a step of its own
        yield
        for faces, style in _solids(self._recipe, chunk):
            yield
            if len(faces.counts):
                patch.own.append(mesh := Mesh(faces, style))
                patch.drawn.append((mesh, unmoved(np.array([chunk.corner[0], 0, chunk.corner[1]]))))
                mesh.upload(self._fineness)
                yield
        for number, layer in enumerate(land.terrain.scatter):
            if layer.type != "grass":
                self._strew(self._recipe, patch, chunk, number)
                yield

    def _strew(self, recipe: _Recipe, patch: Patch, chunk: Chunk, number: int) -> None:
        layer, spots = recipe.land.terrain.scatter[number], chunk.spots(number)
        thing, count = layer.as_object(recipe.land.on_floor), len(spots.names)
        pieces: list[Piece] = plain_look(thing) if recipe.setting.plain else dressed(thing, recipe.assets)
        for piece in pieces if count else ():
            rows, height = np.zeros((count, COLUMNS)), thing.bulk[1]
            rows[:, AT] = spots.places + (chunk.corner[0], 0, chunk.corner[1])
            rows[:, SCALE], rows[:, OWNER] = np.outer(spots.sizes, piece.scale), NOTHING
            rows[:, AT_Y] += spots.sizes * height * (0.5 if layer.type == "coin" else 0.46)  # a little sunk, for slopes
            rows[:, COLOR] = rgb(thing.paint) if spots.colors is None else spots.colors
            if piece.animation and layer.type == "coin":
                patch.coins.append(
                    (self._model(piece, piece.scale, 0, piece.style), rows, spots.names, piece.animation)
                )
                continue
            rows[:, TURN] = math.tau * spots.luck
            rows[:, COLOR] *= 1 if recipe.setting.plain else 0.92 + 0.14 * (spots.luck[:, None] * 53 % 1)
            style = piece.style._replace(foot=round(-height / 2 / piece.scale[1], 6) if layer.rigid else None)
            x, y, z = np.multiply(piece.scale, 1 + layer.vary).tolist()
            patch.drawn.append((self._model(piece, (x, y, z), 2, style), rows))


def _solids(recipe: _Recipe, chunk: Chunk) -> list[tuple[Faces, Style]]:
    (land, setting, assets), corner = recipe, np.array([chunk.corner[0], 0, chunk.corner[1]])
    style, city = ground_style(Finish.of(land.terrain.ground), assets, (0, 0)), land.terrain.city
    if land.on_floor:
        top, rest = floor_ground(chunk.relief, setting.water, patterned=style.patterned)
        style = style._replace(casts=bool(chunk.relief.heights.max() > 0))
    else:
        top, rest = wall_ground(chunk.relief, patterned=style.patterned)
    if style.patterned:
        top.vertices[:, UV] = (top.vertices[:, :3] * style.units + style.shift_at(corner))[:, ::2]
    solids = [(top, style), (rest, PLAIN)] if style.patterned else [(together([top, rest]), style)]
    if city and len(own := chunk.own_buildings):
        solids.append((buildings(own, city.colors), Style(WINDOWS)))
    return solids
