"""What a curved space adds to a frame: the explorer's motion and camera, the tiling, and the lattice."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sandbox.level.loading import Level
from sandbox.level.space import Space, rotation
from sandbox.level.tiling import Tiling
from sandbox.render.bending import ENDLESS, Axes, Window
from sandbox.render.camera import Camera, direction, spread_of
from sandbox.render.faces import Faces, rgb
from sandbox.render.groups import Group, MeshStore
from sandbox.render.horizon import Horizon
from sandbox.render.instances import COLOR, SCALE, unmoved
from sandbox.render.looks.tiling import cubes_over, tiled
from sandbox.render.slicing import UNCUT
from sandbox.render.staging import Staged, stage
from sandbox.render.styles import Style
from sandbox.render.vectors import cross, smoothstep
from sandbox.state import FAR_PERIOD, Floats, Viewpoint, wrapped

EVERYWHERE = Window(-ENDLESS, ENDLESS)

# By sign, in radii: how far below the walker it aims, and how much it takes in.
_FROM_OUTSIDE = {1: (2.0, 3.1), -1: (0.2, 2.15)}
_OUTSIDE_LENS = 55.0  # degrees
_OUTSIDE_PITCH = math.radians(60)
_PATTERN_SIZES = {"grass": 2.0, "water": 4.0}  # m
_ONTO_WALL = rotation(2, 1, math.pi / 2)  # what was up faces the viewer


@dataclass(frozen=True)
class Tiled:
    """Where a tiling is in the picture."""

    tiling: Tiling
    motion: Floats  # from its central tile
    odd_tile: bool
    strength: float = 1.0  # a backdrop fades as the space comes flat


@dataclass(frozen=True)
class Outing:
    """The explorer's view. The map is about their foot; but the outside of a sphere is seen as a globe."""

    viewpoint: Viewpoint
    space: Space
    inside: bool

    @property
    def framing(self) -> Floats:
        """The motion from the foot to the map."""
        return self.space.shift((0, math.pi / 2 * self.space.radius * (self.space.sign > 0 and not self.inside), 0))

    @property
    def to_foot(self) -> Floats:
        return self.space.inverse(self.viewpoint.foot)

    @property
    def anchor(self) -> Floats:
        """Along x, where moving the anchor is a true motion; it keeps the numbers small for float32."""
        home = self.viewpoint.home
        x = 0 if home is None else self.space.flat(self.space.inverse(home) @ self.viewpoint.foot[:, 3])[0]
        return np.asarray(np.add((x, 0.0, 0.0), self.viewpoint.base))

    @property
    def level_to_foot(self) -> Floats:
        """From the anchor."""
        home = self.viewpoint.home
        return np.eye(4) if home is None else self.to_foot @ home @ self.space.shift(self.anchor - self.viewpoint.base)

    def camera(self, level: Level, full_radius: float, aspect: float) -> Camera:
        space, viewpoint, spread = self.space, self.viewpoint, spread_of(level.params.camera.field_of_view, aspect)
        scale = np.full(3, 2 / (1 + self.framing[3, 3]))
        right, up, forward = np.eye(3)
        subject = Axes(space.mapped(self.framing[:, 3]), right, up, forward, scale)
        if self.inside:
            eye = space.shift((0, viewpoint.height, 0))
            eye[:, :3], (right, up, forward) = eye[:, :3] @ viewpoint.facing, viewpoint.facing.T
            return Camera(
                space.mapped(eye[:, 3]), right, up, forward, spread, subject, space=space, into_eye=space.inverse(eye)
            )
        spread = spread_of(_OUTSIDE_LENS, aspect)
        below, away = np.multiply(_FROM_OUTSIDE[space.sign], full_radius)
        pitch = np.clip(_OUTSIDE_PITCH - math.asin(np.clip(viewpoint.facing[1, 2], -1, 1)) / 2, 0.1, 1.55)
        forward = direction(subject, viewpoint.heading, -pitch)
        right = direction(subject, viewpoint.heading + math.pi / 2, 0)
        distance = away / min(spread) / level.params.camera.zoom
        eye = subject.origin - (0, below / level.params.camera.zoom, 0) - forward * distance
        return Camera(eye, right, cross(forward, right), forward, spread, subject)

    def horizon(self) -> Horizon:
        """From inside hyperbolic space the ground's rim is below eye level, as a planet's would be."""
        space, height = self.space, max(abs(self.viewpoint.height), 0.1)
        dip = float(space.sin(height)) / space.radius if self.inside and space.sign < 0 else 0.0
        eye = max(float(space.mapped(space.shift((0, self.viewpoint.height, 0))[:, 3])[1]), 0.1)
        return Horizon(0.0, drop=np.full(2, dip**2 / (4 * eye)), strength=0.0)

    def ground(self, level: Level) -> Tiled:
        tiling = Tiling.chosen(level.params.tiling, self.space.sign)
        return Tiled(tiling, self.framing @ self.to_foot, self.viewpoint.odd_tile)


def backdrop(level: Level, space: Space, full_radius: float, anchor: Floats) -> Tiled:
    """It slides by as the player runs: on a loop a little faster or slower, so that a lap ends as it began."""
    tiling = Tiling.chosen(level.params.tiling, space.sign)
    period = FAR_PERIOD if level.layout.edges == "open" else level.layout.period
    amount = level.params.bend.amount
    x, y = anchor[:2] / full_radius
    repeat = math.tau if space.sign > 0 else tiling.period
    if period:
        x = wrapped(anchor[0], period) / period * repeat * max(round(period / full_radius / repeat), 1)
    place, odd = tiling.space.frame(((x + repeat / 2) % repeat - repeat / 2, 0, np.clip(y, -8, 8))), False
    while space.sign < 0 and (edge := tiling.edge_passed(place[:, 3])) is not None:
        place, odd = tiling.space.inverse(tiling.crossings[edge]) @ place, not odd
    motion = space.in_metres(_ONTO_WALL @ tiling.space.inverse(place))
    return Tiled(tiling, motion, odd, float(smoothstep(0.05, 0.4, amount)))


class Decor:
    """Owns the meshes of the tiling and the lattice."""

    def __init__(self) -> None:
        self._store = MeshStore()

    def staged(self, level: Level, space: Space, where: Tiled, depth: float) -> tuple[list[Staged], list[Staged]]:
        """The tiles, `depth` radii under their plane; and the lattice."""
        params, tiles = level.params, []
        if params.tiling.show:
            colors = params.tiling.light, params.tiling.dark
            swapped = where.odd_tile and where.tiling.q % 2 == 0
            difference = (rgb(colors[0]) - rgb(colors[1])) / (-2 if swapped else 2)
            tiles.append(self._prop(tiled(where.tiling, colors, depth), space, where, difference))
        elif level.explored:
            wet = level.layout.on_floor and params.look.sea
            material, color = ("water", params.look.water) if wet else ("grass", params.look.ground)
            uniforms = {"u_uv_scale": space.radius / _PATTERN_SIZES[material]}
            tiles.append(self._prop(tiled(where.tiling, None, depth), space, where, rgb(color), material, uniforms))
        cubes = [self._prop(cubes_over(where.tiling), space, where, np.zeros(3))] if params.space.lattice else []
        self._store.keep_only([mesh for staged in tiles + cubes for mesh in staged.meshes])
        return tiles, cubes

    def free(self) -> None:
        self._store.keep_only([])

    def _prop(
        self,
        faces: Faces,
        space: Space,
        where: Tiled,
        color: Floats,
        material: str = "",
        uniforms: dict[str, Any] | None = None,
    ) -> Staged:
        instance = unmoved(np.zeros(3))
        instance[0, SCALE], instance[0, COLOR] = space.radius, color
        group = Group.of([(self._store.model(faces, (1, 1, 1), style=Style(material, foot=0.0)), instance)])
        staged = stage(group, group.instances, np.zeros(3), Window(-np.inf, np.inf, -np.inf, np.inf), fineness=UNCUT)
        return replace(staged, uniforms={"motion": where.motion} | (uniforms or {}))
