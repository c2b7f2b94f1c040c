"""What a curved space adds to a frame: the explorer's motion and camera, the tiling, and the lattice."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sandbox.level.geometry.curved_space import CurvedSpace, plane_rotation
from sandbox.level.geometry.tiling import Tiling
from sandbox.level.loading import Level
from sandbox.render.bend.bend_state import UNBOUNDED, DrawRange, LocalAxes
from sandbox.render.cameras.camera import Camera, direction_from_angles, frustum_half_size
from sandbox.render.draw_list import DrawList, build_draw_list
from sandbox.render.environment.sea import Horizon
from sandbox.render.geometry.faces import Faces, rgb
from sandbox.render.geometry.instances import COLOR, SCALE, instance_at
from sandbox.render.geometry.materials import Material
from sandbox.render.geometry.mesh_batch import MeshBatch, MeshCache
from sandbox.render.geometry.tessellation import NO_TESSELLATION
from sandbox.render.geometry.vectors import cross
from sandbox.render.looks.world.tiling import cube_lattice_faces, tiling_faces
from sandbox.state import FAR_PERIOD, ExplorerState
from sandbox.util.maths import smoothstep, wrap
from sandbox.util.types import FloatArray

UNLIMITED_RANGE = DrawRange(-UNBOUNDED, UNBOUNDED)

# By sign, in radii: how far below the walker it aims, and how much it takes in.
_OUTSIDE_FRAMING = {1: (2.0, 3.1), -1: (0.2, 2.15)}
_OUTSIDE_FIELD_OF_VIEW = 55.0  # degrees
_OUTSIDE_PITCH = math.radians(60)
_PATTERN_SIZES = {"grass": 2.0, "water": 4.0}  # m
_FLOOR_TO_WALL = plane_rotation(2, 1, math.pi / 2)  # what was up faces the viewer


@dataclass(frozen=True)
class TilingPlacement:
    """Where a tiling is in the picture."""

    tiling: Tiling
    motion: FloatArray  # from its central tile
    odd_tile: bool
    opacity: float = 1.0  # a backdrop fades as the space comes flat


@dataclass(frozen=True)
class ExplorerView:
    """The explorer's view. The map is about their foot; but the outside of a sphere is seen as a globe."""

    viewpoint: ExplorerState
    space: CurvedSpace
    inside: bool

    @property
    def foot_to_map(self) -> FloatArray:
        """The motion from the foot to the map."""
        return self.space.translation(
            (0, math.pi / 2 * self.space.radius * (self.space.sign > 0 and not self.inside), 0)
        )

    @property
    def to_foot(self) -> FloatArray:
        return self.space.inverse(self.viewpoint.ground_transform)

    @property
    def anchor(self) -> FloatArray:
        """Along x, where moving the anchor is a true motion; it keeps the numbers small for float32."""
        home = self.viewpoint.origin_transform
        x = (
            0
            if home is None
            else self.space.to_flat(self.space.inverse(home) @ self.viewpoint.ground_transform[:, 3])[0]
        )
        return np.asarray(np.add((x, 0.0, 0.0), self.viewpoint.flat_origin))

    @property
    def level_to_foot(self) -> FloatArray:
        """From the anchor."""
        home = self.viewpoint.origin_transform
        return (
            np.eye(4)
            if home is None
            else self.to_foot @ home @ self.space.translation(self.anchor - self.viewpoint.flat_origin)
        )

    def camera(self, level: Level, full_radius: float, aspect: float) -> Camera:
        space, viewpoint, spread = (
            self.space,
            self.viewpoint,
            frustum_half_size(level.params.camera.field_of_view, aspect),
        )
        scale = np.full(3, 2 / (1 + self.foot_to_map[3, 3]))
        right, up, forward = np.eye(3)
        subject = LocalAxes(space.to_conformal(self.foot_to_map[:, 3]), right, up, forward, scale)
        if self.inside:
            eye = space.translation((0, viewpoint.height, 0))
            eye[:, :3], (right, up, forward) = eye[:, :3] @ viewpoint.orientation, viewpoint.orientation.T
            return Camera(
                space.to_conformal(eye[:, 3]),
                right,
                up,
                forward,
                spread,
                subject,
                space=space,
                curved_view=space.inverse(eye),
            )
        spread = frustum_half_size(_OUTSIDE_FIELD_OF_VIEW, aspect)
        below, away = np.multiply(_OUTSIDE_FRAMING[space.sign], full_radius)
        pitch = np.clip(_OUTSIDE_PITCH - math.asin(np.clip(viewpoint.orientation[1, 2], -1, 1)) / 2, 0.1, 1.55)
        forward = direction_from_angles(subject, viewpoint.heading, -pitch)
        right = direction_from_angles(subject, viewpoint.heading + math.pi / 2, 0)
        distance = away / min(spread) / level.params.camera.zoom
        eye = subject.origin - (0, below / level.params.camera.zoom, 0) - forward * distance
        return Camera(eye, right, cross(forward, right), forward, spread, subject)

    def horizon(self) -> Horizon:
        """From inside hyperbolic space the ground's rim is below eye level, as a planet's would be."""
        space, height = self.space, max(abs(self.viewpoint.height), 0.1)
        dip = float(space.sin(height)) / space.radius if self.inside and space.sign < 0 else 0.0
        eye = max(float(space.to_conformal(space.translation((0, self.viewpoint.height, 0))[:, 3])[1]), 0.1)
        return Horizon(0.0, drop=np.full(2, dip**2 / (4 * eye)), opacity=0.0)

    def ground_tiling(self, level: Level) -> TilingPlacement:
        tiling = Tiling.from_params(level.params.tiling, self.space.sign)
        return TilingPlacement(tiling, self.foot_to_map @ self.to_foot, self.viewpoint.odd_tile)


def backdrop_tiling(level: Level, space: CurvedSpace, full_radius: float, anchor: FloatArray) -> TilingPlacement:
    """It slides by as the player runs: on a loop a little faster or slower, so that a lap ends as it began."""
    tiling = Tiling.from_params(level.params.tiling, space.sign)
    period = FAR_PERIOD if level.layout.edges == "open" else level.layout.period
    amount = level.params.bend.amount
    x, y = anchor[:2] / full_radius
    repeat = math.tau if space.sign > 0 else tiling.period
    if period:
        x = wrap(anchor[0], period) / period * repeat * max(round(period / full_radius / repeat), 1)
    place, odd = tiling.space.isometry_at(((x + repeat / 2) % repeat - repeat / 2, 0, np.clip(y, -8, 8))), False
    while space.sign < 0 and (edge := tiling.edge_crossed(place[:, 3])) is not None:
        place, odd = tiling.space.inverse(tiling.neighbour_isometries[edge]) @ place, not odd
    motion = space.scale_from_unit(_FLOOR_TO_WALL @ tiling.space.inverse(place))
    return TilingPlacement(tiling, motion, odd, float(smoothstep(0.05, 0.4, amount)))


class TilingMeshes:
    """Owns the meshes of the tiling and the lattice."""

    def __init__(self) -> None:
        self._cache = MeshCache()

    def draw_lists(
        self, level: Level, space: CurvedSpace, where: TilingPlacement, depth: float
    ) -> tuple[list[DrawList], list[DrawList]]:
        """The tiles, `depth` radii under their plane; and the lattice."""
        params, tiles = level.params, []
        if params.tiling.show:
            colors = params.tiling.light, params.tiling.dark
            swapped = where.odd_tile and where.tiling.q % 2 == 0
            difference = (rgb(colors[0]) - rgb(colors[1])) / (-2 if swapped else 2)
            tiles.append(self._draw_list(tiling_faces(where.tiling, colors, depth), space, where, difference))
        elif level.explored:
            wet = level.layout.on_floor and params.look.sea
            material, color = ("water", params.look.water) if wet else ("grass", params.look.ground)
            uniforms = {"u_uv_scale": space.radius / _PATTERN_SIZES[material]}
            tiles.append(
                self._draw_list(tiling_faces(where.tiling, None, depth), space, where, rgb(color), material, uniforms)
            )
        cubes = (
            [self._draw_list(cube_lattice_faces(where.tiling), space, where, np.zeros(3))]
            if params.space.lattice
            else []
        )
        self._cache.keep_only([mesh for staged in tiles + cubes for mesh in staged.meshes])
        return tiles, cubes

    def free(self) -> None:
        self._cache.keep_only([])

    def _draw_list(
        self,
        faces: Faces,
        space: CurvedSpace,
        where: TilingPlacement,
        color: FloatArray,
        material: str = "",
        uniforms: dict[str, Any] | None = None,
    ) -> DrawList:
        instance = instance_at(np.zeros(3))
        instance[0, SCALE], instance[0, COLOR] = space.radius, color
        group = MeshBatch.from_meshes(
            [(self._cache.instanced_mesh(faces, (1, 1, 1), material=Material(material, foot_y=0.0)), instance)]
        )
        staged = build_draw_list(
            group,
            group.instances,
            np.zeros(3),
            DrawRange(-np.inf, np.inf, -np.inf, np.inf),
            tessellation=NO_TESSELLATION,
        )
        return replace(staged, uniforms={"motion": where.motion} | (uniforms or {}))
