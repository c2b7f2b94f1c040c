"""Arranges a graph's boxes from left to right, each close to what it feeds."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cache

from sandbox.level.parsing.json_document import JsonPath
from sandbox.level.terrain.graph_reader import NODES_PATH
from sandbox.level.terrain.nodes import GraphConsumer, TerrainNode, is_node_name
from sandbox.util.types import Point

_COLUMN_SPACING, _ROW_SPACING = 172, 122  # points from one box to the next
_LANE_HEIGHT = 76  # points


def arrange_nodes(boxes: Mapping[JsonPath, GraphConsumer], placed: Collection[JsonPath]) -> dict[JsonPath, Point]:
    """Where to put those that are not `placed`. Among some that are, they go in a row above."""
    if old := boxes.keys() & placed:
        new = [place for place in boxes if place not in old]
        return {
            place: (-(1 + (len(placed) + index) % 4) * _COLUMN_SPACING, -_ROW_SPACING)
            for index, place in enumerate(new)
        }
    takers: dict[JsonPath, list[JsonPath]] = {place: [] for place in boxes}
    for place, wired in boxes.items():
        for source in filter(is_node_name, wired.sources().values()):
            takers[(*NODES_PATH, str(source))].append(place)

    @cache
    def column(place: JsonPath) -> int:
        return min(map(column, takers[place]), default=0) - 1 if isinstance(boxes[place], TerrainNode) else 0

    tops: dict[JsonPath, float] = {}
    for number in range(0, min(map(column, boxes)) - 1, -1):
        wanted = {
            place: sum(tops[each] for each in takers[place]) / len(takers[place]) if takers[place] else 0
            for place in boxes
            if column(place) == number
        }
        # A wire that passes this column on its way needs a lane, or it would seem to come from the box in front of it.
        lanes = {
            tops[taker]
            for place in boxes
            if column(place) < number
            for taker in takers[place]
            if column(taker) > number
        }
        free = 0.0
        for top, _, box in sorted(
            [*((top, 0, ()) for top in lanes), *((top, 1, place) for place, top in wanted.items())],
            key=lambda each: each[:2],
        ):
            if box:
                tops[box] = max(free, top - _ROW_SPACING / 4)
                free = tops[box] + (
                    _ROW_SPACING if number else 38 + 20 * sum(map(boxes[box].uses, boxes[box].sockets()))
                )
            else:
                free = max(free, top + _LANE_HEIGHT)
    return {place: (column(place) * _COLUMN_SPACING, top) for place, top in tops.items()}
