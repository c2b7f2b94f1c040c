"""What curved space adds to a frame: the explorer's transforms and camera, the tiling, and the cube lattice."""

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

# By the sign of the curvature, in radii: how far below the explorer the camera aims, and the view's half size.
_OUTSIDE_FRAMING = {1: (2.0, 3.1), -1: (0.2, 2.15)}
_OUTSIDE_FIELD_OF_VIEW = 55.0  # degrees
_OUTSIDE_PITCH = math.radians(60)
_PATTERN_SIZES = {"grass": 2.0, "water": 4.0}  # m
_FLOOR_TO_WALL = plane_rotation(2, 1, math.pi / 2)  # rotates up to face the viewer


@dataclass(frozen=True)
class TilingPlacement:
    """A tiling, and where it is drawn."""

    tiling: Tiling
    isometry: FloatArray  # from the central tile to the drawn space
    odd_tile: bool  # the central tile has odd parity, so the two colours are swapped
    opacity: float = 1.0  # a backdrop fades out as the space flattens


@dataclass(frozen=True)
class ExplorerView:
    """The transforms and camera of the explorer in curved space.

    The conformal map is centred on the explorer's foot, the point of the ground below them, except that a sphere seen
    from outside is drawn as a globe.
    """

    viewpoint: ExplorerState
    space: CurvedSpace
    inside: bool

    @property
    def foot_to_map(self) -> FloatArray:
        """The isometry from coordinates about the foot to those of the map."""
        return self.space.translation(
            (0, math.pi / 2 * self.space.radius * (self.space.sign > 0 and not self.inside), 0)
        )

    @property
    def to_foot(self) -> FloatArray:
        """The isometry to coordinates about the foot."""
        return self.space.inverse(self.viewpoint.ground_transform)

    @property
    def anchor(self) -> FloatArray:
        """The anchor, which follows the explorer to keep coordinates small for float32.

        It moves only along x, where moving the anchor is an isometry.
        """
        origin = self.viewpoint.origin_transform
        x = (
            0
            if origin is None
            else self.space.to_flat(self.space.inverse(origin) @ self.viewpoint.ground_transform[:, 3])[0]
        )
        return np.asarray(np.add((x, 0.0, 0.0), self.viewpoint.flat_origin))

    @property
    def level_to_foot(self) -> FloatArray:
        """The isometry from anchor-relative level coordinates to coordinates about the foot."""
        origin = self.viewpoint.origin_transform
        return (
            np.eye(4)
            if origin is None
            else self.to_foot @ origin @ self.space.translation(self.anchor - self.viewpoint.flat_origin)
        )

    def camera(self, level: Level, full_radius: float, aspect: float) -> Camera:
        space, state = self.space, self.viewpoint
        half_size = frustum_half_size(level.params.camera.field_of_view, aspect)
        scale = np.full(3, 2 / (1 + self.foot_to_map[3, 3]))
        right, up, forward = np.eye(3)
        subject = LocalAxes(space.to_conformal(self.foot_to_map[:, 3]), right, up, forward, scale)
        if self.inside:
            eye = space.translation((0, state.height, 0))
            eye[:, :3], (right, up, forward) = eye[:, :3] @ state.orientation, state.orientation.T
            return Camera(
                space.to_conformal(eye[:, 3]),
                right,
                up,
                forward,
                half_size,
                subject,
                space=space,
                curved_view=space.inverse(eye),
            )
        half_size = frustum_half_size(_OUTSIDE_FIELD_OF_VIEW, aspect)
        below, away = np.multiply(_OUTSIDE_FRAMING[space.sign], full_radius)
        pitch = np.clip(_OUTSIDE_PITCH - math.asin(np.clip(state.orientation[1, 2], -1, 1)) / 2, 0.1, 1.55)
        forward = direction_from_angles(subject, state.heading, -pitch)
        right = direction_from_angles(subject, state.heading + math.pi / 2, 0)
        distance = away / min(half_size) / level.params.camera.zoom
        eye = subject.origin - (0, below / level.params.camera.zoom, 0) - forward * distance
        return Camera(eye, right, cross(forward, right), forward, half_size, subject)

    def horizon(self) -> Horizon:
        """Return the horizon. From inside hyperbolic space it dips below eye level, as on a planet."""
        space, height = self.space, max(abs(self.viewpoint.height), 0.1)
        dip = float(space.sin(height)) / space.radius if self.inside and space.sign < 0 else 0.0
        eye = max(float(space.to_conformal(space.translation((0, self.viewpoint.height, 0))[:, 3])[1]), 0.1)
        return Horizon(0.0, drop=np.full(2, dip**2 / (4 * eye)), opacity=0.0)

    def ground_tiling(self, level: Level) -> TilingPlacement:
        tiling = Tiling.from_params(level.params.tiling, self.space.sign)
        return TilingPlacement(tiling, self.foot_to_map @ self.to_foot, self.viewpoint.odd_tile)


def backdrop_tiling(level: Level, space: CurvedSpace, full_radius: float, anchor: FloatArray) -> TilingPlacement:
    """Place the tiling behind a platformer, where it scrolls as the player runs.

    On a loop its speed is adjusted so that it repeats with each lap.
    """
    tiling = Tiling.from_params(level.params.tiling, space.sign)
    period = FAR_PERIOD if level.layout.edges == "open" else level.layout.period
    amount = level.params.bend.amount
    x, y = anchor[:2] / full_radius
    repeat = math.tau if space.sign > 0 else tiling.period
    if period:
        x = wrap(anchor[0], period) / period * repeat * max(round(period / full_radius / repeat), 1)
    isometry, odd = tiling.space.isometry_at(((x + repeat / 2) % repeat - repeat / 2, 0, np.clip(y, -8, 8))), False
    while space.sign < 0 and (edge := tiling.edge_crossed(isometry[:, 3])) is not None:
        isometry, odd = tiling.space.inverse(tiling.neighbour_isometries[edge]) @ isometry, not odd
    to_map = space.scale_from_unit(_FLOOR_TO_WALL @ tiling.space.inverse(isometry))
    return TilingPlacement(tiling, to_map, odd, float(smoothstep(0.05, 0.4, amount)))


class TilingMeshes:
    """Owns the meshes of the tiling and the cube lattice, and builds their draw lists."""

    def __init__(self) -> None:
        self._cache = MeshCache()

    def draw_lists(
        self, level: Level, space: CurvedSpace, placement: TilingPlacement, depth: float
    ) -> tuple[list[DrawList], list[DrawList]]:
        """Return the draw lists of the tiles, `depth` radii below their plane, and of the cube lattice."""
        params, tiles = level.params, []
        if params.tiling.show:
            colors = params.tiling.light, params.tiling.dark
            swapped = placement.odd_tile and placement.tiling.q % 2 == 0
            difference = (rgb(colors[0]) - rgb(colors[1])) / (-2 if swapped else 2)
            tiles.append(self._draw_list(tiling_faces(placement.tiling, colors, depth), space, placement, difference))
        elif level.explored:
            on_water = level.layout.on_floor and params.look.sea
            material_name, color = ("water", params.look.water) if on_water else ("grass", params.look.ground)
            uniforms = {"u_uv_scale": space.radius / _PATTERN_SIZES[material_name]}
            tiles.append(
                self._draw_list(
                    tiling_faces(placement.tiling, None, depth), space, placement, rgb(color), material_name, uniforms
                )
            )
        cubes = (
            [self._draw_list(cube_lattice_faces(placement.tiling), space, placement, np.zeros(3))]
            if params.space.lattice
            else []
        )
        self._cache.keep_only([mesh for draw_list in tiles + cubes for mesh in draw_list.meshes])
        return tiles, cubes

    def free(self) -> None:
        self._cache.keep_only([])

    def _draw_list(
        self,
        faces: Faces,
        space: CurvedSpace,
        placement: TilingPlacement,
        color: FloatArray,
        material_name: str = "",
        uniforms: dict[str, Any] | None = None,
    ) -> DrawList:
        instance = instance_at(np.zeros(3))
        instance[0, SCALE], instance[0, COLOR] = space.radius, color
        batch = MeshBatch.from_meshes(
            [(self._cache.instanced_mesh(faces, (1, 1, 1), material=Material(material_name, foot_y=0.0)), instance)]
        )
        draw_list = build_draw_list(
            batch,
            batch.instances,
            np.zeros(3),
            DrawRange(-np.inf, np.inf, -np.inf, np.inf),
            tessellation=NO_TESSELLATION,
        )
        return replace(draw_list, uniforms={"motion": placement.isometry} | (uniforms or {}))
