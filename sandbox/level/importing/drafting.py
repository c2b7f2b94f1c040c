"""Gathers a level's objects, and finishes it with a place to start, its ends and its parameters."""

from __future__ import annotations

import math
from typing import Any

import shapely

from sandbox.level.importing.standing import SpawnFinder
from sandbox.level.importing.written import shape_keys
from sandbox.level.objects import Enemy
from sandbox.state import Point

_RING_TURN = 64  # m; the ring keeps this size, whatever the map's


class LevelDraft:
    """Lengths are metres, with y up."""

    def __init__(self, name: str, bounds: tuple[float, float, float, float]) -> None:
        self.name, self.bounds = name, bounds
        self.objects: list[dict[str, Any]] = []
        self.shapes: dict[str, list[Any]] = {"solid": [], "one_way": [], "hazard": []}
        self.spawn_markers: list[Point] = []  # of the player's feet
        self.notes: list[str] = []

    def add_ground(self, role: str, shape: Any, **keys: Any) -> None:
        self.shapes[role].append(shape)
        keys |= {"one_way": True} if role == "one_way" else {}
        self.objects += [{"type": "platform", **each, **keys} for each in shape_keys(shape)]

    def finish(self, more: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
        left, bottom, right, _ = self.bounds
        spawn = self._choose_spawn()
        level = {"version": 1, "name": self.name, "width": max(right - left, 2), "edges": "walls", "spawn": spawn}
        ring = {"ring.turn": _RING_TURN} if not math.isclose(right - left, _RING_TURN) else {}
        return level | {"kill_y": min(bottom, spawn[1]) - 3, "params": ring | params, "objects": self.objects} | more

    def spawn_finder(self) -> SpawnFinder:
        return SpawnFinder(self.shapes["solid"], self.shapes["one_way"], self.shapes["hazard"], self.bounds)

    def _choose_spawn(self) -> Point:
        footing = self.spawn_finder()
        self.notes += [f"Of {len(self.spawn_markers)} places to start, the first is used."] * (
            len(self.spawn_markers) > 1
        )
        if spawn := next(filter(None, map(footing.spawn_near, self.spawn_markers)), None):
            return spawn
        cause = "There is no safe ground under the start" if self.spawn_markers else "No start is marked"
        if spawn := footing.safe_position([_patrol_area(each) for each in self.objects if each["type"] == "enemy"]):
            self.notes.append(f"{cause}, so the player is put on safe ground.")
            return spawn
        left, bottom, right, _ = self.bounds
        self.notes.append(f"{cause}, and there is no safe ground, so a floor is put under the map.")
        self.add_ground("solid", shapely.box(min(left, -1), bottom - 1, max(right, 1), bottom))
        return self.spawn_finder().safe_position() or (0, bottom)


def _patrol_area(enemy: dict[str, Any]) -> Any:
    """Where it may walk, with room for it and the player."""
    (x, y), reach = enemy["at"], Enemy.model_fields["range"].default
    stops = enemy.get("path") or [(x - reach, y), (x + reach, y)]
    return shapely.LineString([(x, y), *stops]).buffer(max(enemy.get("size", (1, 1))) / 2 + 1)
