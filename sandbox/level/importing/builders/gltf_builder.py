"""Builds a level from a glTF scene, whose nodes give their roles in custom properties or in their names."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from sandbox.level.assets.cache import AssetFile
from sandbox.level.assets.model_checks import gltf_header
from sandbox.level.assets.models import Model
from sandbox.level.files.errors import format_value
from sandbox.level.geometry.polygons import polygon_parts, weld
from sandbox.level.geometry.quaternions import quaternion_to_matrix
from sandbox.level.importing.builders.level_draft import LevelDraft
from sandbox.level.importing.builders.level_json import relative_path, shape_keys
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.roles import (
    GROUND_ROLES,
    highest_priority_role,
    invalid_role_message,
    role_from_name,
    role_hints,
)
from sandbox.level.importing.source_map import MapLabels
from sandbox.util.types import FloatArray

_MARGIN = 1.0  # m between the scene and the level's ends
_SECTION_OFFSET = 1.3e-4  # m from the plane of play, so that the section passes through no vertex
_SIMPLIFY_TOLERANCE = 0.005  # m


class GltfBuilder:
    """Converts each node of a glTF scene to a level object, with colliders derived from its mesh."""

    def __init__(self, files: MapFiles, overrides: Mapping[str, str], folder: Path) -> None:
        files.track(files.path)
        asset = AssetFile("model", files.path)
        files.stamps |= asset.stamps
        if not isinstance(asset.value, Model):
            files.fail(f"this scene cannot be read: {asset.flaws[0]}")
        self._model, self._model_path = asset.value, relative_path(folder, files.path)
        self._nodes = gltf_header(files.path.read_bytes(), binary=files.path.suffix.lower() == ".glb").get("nodes", [])
        for node in self._nodes:
            if isinstance(extras := node.get("extras"), dict) and (
                message := invalid_role_message(MapLabels((), extras))
            ):
                files.warn(f"in {format_value(node.get('name', 'a node'))}, {message}")
        self._parents = {child: index for index, node in enumerate(self._nodes) for child in node.get("children", ())}
        self._overrides = {name.strip().lower(): role for name, role in overrides.items()}
        (left, bottom, _), (right, top, _) = (corner.tolist() for corner in self._model.bounds)
        self._offset, half_width = np.array([-(left + right) / 2, 0, 0]), (right - left) / 2 + _MARGIN
        self._draft = LevelDraft(files.path.stem, (-half_width, bottom, half_width, top + 20))
        self.notes, self.roles = self._draft.notes, dict[str, str]()

    def build(self) -> dict[str, Any]:
        """Return the level's JSON data, and fill in `roles` and `notes`."""
        names = [str(node.get("name", index)) for index, node in enumerate(self._nodes)]
        node_roles = {name: self._role(index) for index, name in enumerate(names)}
        if not any(role in GROUND_ROLES for role in node_roles.values()):
            self.notes.append("Nothing is marked as solid, so every mesh that crosses the plane of play is.")
            node_roles = {
                name: role or ("solid" if name in self._model.nodes and self._crosses_play_plane(name) else None)
                for name, role in node_roles.items()
            }
        for index, name in enumerate(names):
            if name not in self._model.nodes and node_roles[name] == "spawn" and not self._nodes[index].get("children"):
                self.roles[name] = "spawn"
                x, y, _ = (self._position(index) + self._offset).tolist()
                self._draft.spawn_markers.append((x, y))
        extras = {name: node.get("extras") for name, node in zip(names, self._nodes, strict=True)}
        for name, model in self._model.nodes.items():
            self.roles[name] = node_roles.get(name) or "scenery"
            self._add_node(
                name, model, self.roles[name], properties if isinstance(properties := extras.get(name), dict) else {}
            )
        return self._draft.finish({}, {})

    def _role(self, index: int) -> str | None:
        """Return a node's role: from its own or an ancestor's override or custom properties, or else from its name."""
        chain = [self._nodes[ancestor] for ancestor in self._ancestry(index)]
        for node in chain:
            labels = MapLabels((), extras if isinstance(extras := node.get("extras"), dict) else {})
            words = [word for word, enabled in role_hints(labels) if enabled]
            overrides = (self._overrides.get(word.strip().lower()) for word in (str(node.get("name")), *words))
            ignored = "ignore" if "ignore" in map(str.lower, words) else None
            denied = (
                "scenery"
                if any(not enabled and role_from_name(word) == "solid" for word, enabled in role_hints(labels))
                else None
            )
            if (
                role := next(filter(None, overrides), None)
                or ignored
                or highest_priority_role(set(map(role_from_name, words)))
                or denied
            ):
                break
        else:
            role = role_from_name(str(chain[0].get("name", "")))
        return "solid" if role == "platform" else role

    def _ancestry(self, index: int) -> list[int]:
        """Return the node's index followed by its ancestors', stopping at a cycle."""
        chain = [index]
        while chain[-1] in self._parents and self._parents[chain[-1]] not in chain:
            chain.append(self._parents[chain[-1]])
        return chain

    def _position(self, index: int) -> FloatArray:
        """Return the node's origin in the scene's coordinates."""
        position = np.zeros(3)
        for node in (self._nodes[ancestor] for ancestor in self._ancestry(index)):
            if "matrix" in node:
                position = (np.append(position, 1) @ np.reshape(node["matrix"], (4, 4)))[:3]
            else:
                position = quaternion_to_matrix(node.get("rotation", (0, 0, 0, 1))) @ (
                    position * node.get("scale", 1)
                ) + node.get("translation", 0)
        return position

    def _crosses_play_plane(self, name: str) -> bool:
        low, high = self._model.nodes[name].bounds
        return bool(low[2] <= 0 <= high[2])

    def _add_node(self, name: str, model: Model, role: str, extras: dict[str, Any]) -> None:
        low, high = model.bounds + self._offset
        (x, y, z), (width, height, depth) = ((low + high) / 2).tolist(), np.maximum(high - low, 0.001).tolist()
        look = {"z": z, "depth": depth, "model": self._model_path, "node": name, "fit": "stretch"}
        box, objects = {"at": (x, y), "size": (width, height)}, self._draft.objects
        triangles = np.concatenate([part.corners for part in model.parts]) + self._offset
        if role in (*GROUND_ROLES, "scenery"):
            objects.append({"type": "scenery", "id": name, **box, **look})
            if role != "scenery":
                self._draft.add_ground(role, _cross_section(triangles) or _silhouette(triangles), hidden=True)
        elif role == "moving":
            outline = _silhouette(triangles)
            shape = shapely.Polygon(outline.geoms[0].exterior) if len(outline.geoms) == 1 else outline.convex_hull
            keys = [*shape_keys(shape), box][0]
            objects.append(
                {"type": "platform", "id": name, **keys, **self._path_keys(name, extras, keys["at"]), **look}
            )
        elif role == "spawn":
            self._draft.spawn_markers.append((x, y - height / 2))
        elif role == "coin":
            objects.append(
                {"type": role, "id": name, "at": (x, y), "radius": max(width, height) / 2, **look, "fit": "inside"}
            )
        elif role != "ignore":
            objects.append({"type": role, "id": name, **box, **look})
            self._draft.shapes["hazard"] += [shapely.box(*low[:2], *high[:2])] * (role == "hazard")

    def _path_keys(self, name: str, extras: dict[str, Any], start: FloatArray) -> dict[str, Any]:
        """Return a moving platform's `path` and `speed`, from its `move` and `speed` properties."""
        move, speed = extras.get("move"), extras.get("speed")
        if not (isinstance(move, list) and len(move) in (2, 3) and all(type(value) in (int, float) for value in move)):
            self.notes.append(
                f'{format_value(name)} has no "move" of two or three numbers, so it goes 3 m to the right.'
            )
            move = [3, 0]
        # With three numbers, the last is Blender's up axis.
        return {"path": [(start[0] + move[0], start[1] + move[-1])]} | (
            {"speed": speed} if type(speed) in (int, float) else {}
        )


def _cross_section(triangles: FloatArray) -> Any:
    """Return the cross-section of a closed mesh in the plane of play, or None if it has none."""
    starts, ends = triangles - (0, 0, _SECTION_OFFSET), np.roll(triangles, 1, axis=1) - (0, 0, _SECTION_OFFSET)
    crosses = (starts[..., 2] < 0) != (ends[..., 2] < 0)
    starts, ends = starts[crosses], ends[crosses]
    points = (
        (starts + (ends - starts) * starts[:, 2:] / (starts[:, 2:] - ends[:, 2:]))[:, :2].round(4).reshape(-1, 2, 2)
    )
    shape = shapely.build_area(shapely.union_all(shapely.linestrings(points), grid_size=1e-4)) if len(points) else None
    return shape.simplify(_SIMPLIFY_TOLERANCE) if shape and shape.area > 1e-4 else None


def _silhouette(triangles: FloatArray) -> Any:
    """Return the mesh's projection onto the plane of play. One with no area, such as a flat floor, is thickened."""
    shape = weld(polygon_parts(shapely.polygons(triangles[..., :2]))).simplify(_SIMPLIFY_TOLERANCE)
    if shape.area > 1e-4:
        return weld([shape])
    thickened = shapely.convex_hull(
        shapely.multipoints(np.concatenate([triangles[..., :2], triangles[..., :2] - (0, 0.1)], axis=1))
    )
    return weld(thickened)
