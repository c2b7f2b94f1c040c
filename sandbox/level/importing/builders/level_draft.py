"""Collects a converted level's objects, and completes it with a safe spawn, its bounds and its parameters.

Lengths are in metres, with y up.
"""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any

import shapely

from sandbox.level.importing.builders.level_json import shape_keys
from sandbox.level.importing.builders.spawn import SpawnFinder, SpawnRanking
from sandbox.level.importing.reachability.raster import Box, TooComplexError
from sandbox.level.importing.reachability.space import Colliders, Space
from sandbox.level.scripts.registry import BUILTIN_REGISTRY
from sandbox.util.types import Point

_RING_TURN = 64  # m; the ring has this circumference whatever the map's width
_GOAL_MARGIN = 3.0  # m that a guessed start keeps from a goal
_TOWER_RATIO = 1.5  # of a map's height to its width, above which it is climbed from the bottom
_NEAR_MARKER = 4.0  # m; a start that is moved further than this is warned of
# The fraction of the best start's reach that will do for an earlier marker, and for a place further left.
_MARKER_TOLERANCE, _GUESS_TOLERANCE = 0.4, 0.65


class LevelDraft:
    """A level under construction: its objects' JSON entries, and the shapes needed to choose a spawn."""

    def __init__(self, name: str, bounds: Box) -> None:
        self.name, self.bounds = name, bounds
        self.objects: list[dict[str, Any]] = []
        self.shapes: dict[str, list[Any]] = {"solid": [], "one_way": [], "hazard": [], "ladder": []}
        self.spawn_markers: list[Point] = []  # positions of the player's feet
        self.rooms: list[Box] = []  # of a joined world, those that adjoin the start's, directly or not; that one first
        self.spawn: Point | None = None
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self.has_added_floor = False

    def add_ground(self, role: str, shape: Any, **keys: Any) -> None:
        """Add a Shapely shape to `shapes`, and platforms that cover it."""
        self.shapes[role].append(shape)
        self.add_platforms(role, shape, **keys)

    def add_platforms(self, role: str, shape: Any, **keys: Any) -> None:
        """Add platforms that cover a Shapely shape. `keys` are added to each one's entry."""
        keys |= {"one_way": True} if role == "one_way" else {}
        self.objects += [{"type": "platform", **geometry, **keys} for geometry in shape_keys(shape)]

    def finish(self, extra_keys: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
        """Return the level's JSON data. The spawn is chosen now, if it has not been."""
        left, bottom, right, _ = self.bounds
        spawn = self.spawn or self.choose_spawn()
        level = {"version": 1, "name": self.name, "width": max(right - left, 2), "edges": "walls", "spawn": spawn}
        ring = {"ring.turn": _RING_TURN} if not math.isclose(right - left, _RING_TURN) else {}
        return (
            level | {"kill_y": min(bottom, spawn[1]) - 3, "params": ring | params, "objects": self.objects} | extra_keys
        )

    def entries(self, object_type: str) -> list[dict[str, Any]]:
        return [entry for entry in self.objects if entry["type"] == object_type]

    def boxes(self, object_type: str) -> list[Box]:
        return [entry_box(entry) for entry in self.entries(object_type)]

    def colliders(self) -> Colliders:
        """Return what the player's reach depends on. A crate can be stood on, and is pushed if it is in the way."""
        crates, springs = ([shapely.box(*box) for box in self.boxes(name)] for name in ("crate", "spring"))
        moving = [(_size(each), [each["at"], *each["path"]]) for each in self.entries("platform") if "path" in each]
        solids, one_ways, hazards, ladders = (self.shapes[role] for role in ("solid", "one_way", "hazard", "ladder"))
        return Colliders(self.bounds, solids, one_ways + crates, hazards, ladders, springs, self.rooms, moving)

    def spawn_finder(self) -> SpawnFinder:
        return SpawnFinder(self.shapes["solid"], self.shapes["one_way"], self.shapes["hazard"], self.bounds)

    def choose_spawn(self, space: Space | None = None) -> Point:
        """Set `spawn` to a safe marker; or else to safe ground; or else add a floor under the map.

        With a `space`, the candidates are compared by how much can be reached from them.
        """
        finder, ranking = self.spawn_finder(), SpawnRanking(space, self.boxes("goal")) if space else None
        room = next(iter(self.rooms), None)
        self.spawn = (
            self._spawn_at_marker(finder, None if room else ranking)  # the first marker is in the room to start in
            or self._spawn_beside_marker(finder.within(room) if room else finder)
            or self._spawn_unmarked(finder, ranking, room)
            or self._spawn_on_new_floor()
        )
        return self.spawn

    @property
    def _cause_of_guess(self) -> str:
        return "There is no safe ground under the start" if self.spawn_markers else "No start is marked"

    def _spawn_at_marker(self, finder: SpawnFinder, ranking: SpawnRanking | None) -> Point | None:
        places = [finder.spawn_near(marker) for marker in self.spawn_markers]
        safe = list(filter(None, places))
        spawn = safe[0] if safe else None
        if ranking and len(safe) > 1:
            with suppress(TooComplexError):
                spawn = ranking.best(safe, _MARKER_TOLERANCE)
        if spawn and len(places) > 1:
            other = f"the one at {format_point(spawn)} is used, since more can be reached from it"
            self.notes.append(
                f"Of {len(places)} places to start, {other if places.index(spawn) else 'the first is used'}."
            )
        return spawn

    def _spawn_beside_marker(self, finder: SpawnFinder) -> Point | None:
        marker = next(iter(self.spawn_markers), None)
        if not (marker and (spawn := next(finder.safe_positions(near=marker), None))):
            return None
        self.notes.append(f"{self._cause_of_guess}, so the player is put on safe ground.")
        if (distance := math.dist(marker, spawn)) > _NEAR_MARKER:
            self.warnings.append(
                f"there is no safe ground under the start at {format_point(marker)}, so the player is put "
                f'{distance:.0f} m away; give what it stands on the role "solid", or move the start'
            )
        return spawn

    def _spawn_unmarked(self, finder: SpawnFinder, ranking: SpawnRanking | None, room: Box | None) -> Point | None:
        avoided = [_patrol_area(entry) for entry in self.entries("enemy")]
        avoided += [shapely.box(*box).buffer(_GOAL_MARGIN) for box in self.boxes("goal")]
        spawn, preferred = None, finder.within(room) if room else finder
        left, bottom, right, top = room or self.bounds
        if top - bottom > _TOWER_RATIO * (right - left):  # from the top, all of a tower can be reached by falling
            spawn = next(preferred.safe_positions(avoided, near=((left + right) / 2, bottom)), None)
        elif ranking:
            with suppress(TooComplexError):
                spawn = ranking.best(preferred.safe_positions(avoided, is_skipped=ranking.is_reached), _GUESS_TOLERANCE)
        if spawn := spawn or preferred.safe_position(avoided) or finder.safe_position(avoided):
            self.notes.append(f"{self._cause_of_guess}, so the player is put on safe ground.")
        return spawn

    def _spawn_on_new_floor(self) -> Point:
        left, bottom, right, _ = self.bounds
        self.notes.append(f"{self._cause_of_guess}, and there is no safe ground, so a floor is put under the map.")
        self.warnings.append(
            "the map has no ground that the player can stand on, so a floor is put under it; "
            'give the layer that is the ground the role "solid"'
        )
        self.has_added_floor = True
        self.add_ground("solid", shapely.box(min(left, -1), bottom - 1, max(right, 1), bottom))
        return self.spawn_finder().safe_position() or (0, bottom)


def format_point(point: Point) -> str:
    return f"[{round(point[0], 1) + 0:g}, {round(point[1], 1) + 0:g}]"


def entry_box(entry: dict[str, Any]) -> Box:
    """Return the bounds of a built-in object's entry, ignoring its angle."""
    (x, y), (width, height) = entry["at"], _size(entry)
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def _size(entry: dict[str, Any]) -> Point:
    if entry["type"] == "coin":
        return (2 * entry.get("radius", BUILTIN_REGISTRY.default_of("coin", "radius")),) * 2
    width, height = entry.get("size") or BUILTIN_REGISTRY.default_of(entry["type"], "size") or (1, 1)
    return width, height


def _patrol_area(enemy: dict[str, Any]) -> Any:
    """Return the area that an enemy may walk through, with a margin for its body and the player's."""
    (x, y), reach = enemy["at"], BUILTIN_REGISTRY.default_of(enemy["type"], "range")
    waypoints = enemy.get("path") or [(x - reach, y), (x + reach, y)]
    return shapely.LineString([(x, y), *waypoints]).buffer(max(enemy.get("size", (1, 1))) / 2 + 1)
