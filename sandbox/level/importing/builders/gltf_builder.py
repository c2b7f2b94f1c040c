"""Makes a level of a glTF scene, whose nodes have their roles in custom properties."""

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
_SECTION_OFFSET = 1.3e-4  # m; so that the cut meets no corner
_SIMPLIFY_TOLERANCE = 0.005  # m that an outline may be simplified by


class GltfBuilder:
    def __init__(self, files: MapFiles, given: Mapping[str, str], folder: Path) -> None:
        files.track(files.path)
        reading = AssetFile("model", files.path)
        files.stamps |= reading.stamps
        if not isinstance(reading.value, Model):
            files.fail(f"this scene cannot be read: {reading.flaws[0]}")
        self._model, self._model_path = reading.value, relative_path(folder, files.path)
        self._nodes = gltf_header(files.path.read_bytes(), binary=files.path.suffix.lower() == ".glb").get("nodes", [])
        for node in self._nodes:
            if isinstance(extras := node.get("extras"), dict) and (
                mistake := invalid_role_message(MapLabels((), extras))
            ):
                files.warn(f"in {format_value(node.get('name', 'a node'))}, {mistake}")
        self._parents = {child: number for number, node in enumerate(self._nodes) for child in node.get("children", ())}
        self._overrides = {name.strip().lower(): role for name, role in given.items()}
        (left, bottom, _), (right, top, _) = (each.tolist() for each in self._model.bounds)
        self._offset, half = np.array([-(left + right) / 2, 0, 0]), (right - left) / 2 + _MARGIN
        self._draft = LevelDraft(files.path.stem, (-half, bottom, half, top + 20))
        self.notes, self.roles = self._draft.notes, dict[str, str]()

    def build(self) -> dict[str, Any]:
        names = [str(node.get("name", number)) for number, node in enumerate(self._nodes)]
        said = {name: self._role(number) for number, name in enumerate(names)}
        if not any(role in GROUND_ROLES for role in said.values()):
            self.notes.append("Nothing is marked as solid, so every mesh that crosses the plane of play is.")
            said = {
                name: role or ("solid" if name in self._model.nodes and self._crosses_play_plane(name) else None)
                for name, role in said.items()
            }
        for number, name in enumerate(names):
            if name not in self._model.nodes and said[name] == "spawn" and not self._nodes[number].get("children"):
                self.roles[name] = "spawn"
                x, y, _ = (self._position(number) + self._offset).tolist()
                self._draft.spawn_markers.append((x, y))
        extras = {name: node.get("extras") for name, node in zip(names, self._nodes, strict=True)}
        for name, model in self._model.nodes.items():
            self.roles[name] = said.get(name) or "scenery"
            self._add_node(name, model, self.roles[name], own if isinstance(own := extras.get(name), dict) else {})
        return self._draft.finish({}, {})

    def _role(self, number: int) -> str | None:
        """Its custom properties, or else a parent's; and failing those, its name."""
        chain = [self._nodes[each] for each in self._ancestry(number)]
        for node in chain:
            labels = MapLabels((), extras if isinstance(extras := node.get("extras"), dict) else {})
            words = [word for word, on in role_hints(labels) if on]
            told = (self._overrides.get(word.strip().lower()) for word in (str(node.get("name")), *words))
            ignored = "ignore" if "ignore" in map(str.lower, words) else None
            denied = (
                "scenery"
                if any(not on and role_from_name(word) == "solid" for word, on in role_hints(labels))
                else None
            )
            if (
                role := next(filter(None, told), None)
                or ignored
                or highest_priority_role(set(map(role_from_name, words)))
                or denied
            ):
                break
        else:
            role = role_from_name(str(chain[0].get("name", "")))
        return "solid" if role == "platform" else role

    def _ancestry(self, number: int) -> list[int]:
        found = [number]
        while found[-1] in self._parents and self._parents[found[-1]] not in found:
            found.append(self._parents[found[-1]])
        return found

    def _position(self, number: int) -> FloatArray:
        at = np.zeros(3)
        for node in (self._nodes[each] for each in self._ancestry(number)):
            if "matrix" in node:
                at = (np.append(at, 1) @ np.reshape(node["matrix"], (4, 4)))[:3]
            else:
                at = quaternion_to_matrix(node.get("rotation", (0, 0, 0, 1))) @ (at * node.get("scale", 1)) + node.get(
                    "translation", 0
                )
        return at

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
            whole = shapely.Polygon(outline.geoms[0].exterior) if len(outline.geoms) == 1 else outline.convex_hull
            keys = [*shape_keys(whole), box][0]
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

    def _path_keys(self, name: str, extras: dict[str, Any], at: FloatArray) -> dict[str, Any]:
        move, speed = extras.get("move"), extras.get("speed")
        if not (isinstance(move, list) and len(move) in (2, 3) and all(type(each) in (int, float) for each in move)):
            self.notes.append(
                f'{format_value(name)} has no "move" of two or three numbers, so it goes 3 m to the right.'
            )
            move = [3, 0]
        # Of three numbers the last is Blender's up.
        return {"path": [(at[0] + move[0], at[1] + move[-1])]} | (
            {"speed": speed} if type(speed) in (int, float) else {}
        )


def _cross_section(triangles: FloatArray) -> Any:
    """Where a closed mesh is cut by the plane of play; None if it is not."""
    starts, ends = triangles - (0, 0, _SECTION_OFFSET), np.roll(triangles, 1, axis=1) - (0, 0, _SECTION_OFFSET)
    cut = (starts[..., 2] < 0) != (ends[..., 2] < 0)
    starts, ends = starts[cut], ends[cut]
    points = (
        (starts + (ends - starts) * starts[:, 2:] / (starts[:, 2:] - ends[:, 2:]))[:, :2].round(4).reshape(-1, 2, 2)
    )
    shape = shapely.build_area(shapely.union_all(shapely.linestrings(points), grid_size=1e-4)) if len(points) else None
    return shape.simplify(_SIMPLIFY_TOLERANCE) if shape and shape.area > 1e-4 else None


def _silhouette(triangles: FloatArray) -> Any:
    """A flat mesh, such as a floor with no thickness, is given a little."""
    shape = weld(polygon_parts(shapely.polygons(triangles[..., :2]))).simplify(_SIMPLIFY_TOLERANCE)
    if shape.area > 1e-4:
        return weld([shape])
    sheets = shapely.convex_hull(
        shapely.multipoints(np.concatenate([triangles[..., :2], triangles[..., :2] - (0, 0.1)], axis=1))
    )
    return weld(sheets)
