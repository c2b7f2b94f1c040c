"""Automatic layout of the terrain graph: left to right, with each node close to the nodes that it feeds."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cache

from sandbox.level.parsing.json_document import JsonPath
from sandbox.level.terrain.graph_reader import NODES_PATH
from sandbox.level.terrain.nodes import GraphConsumer, TerrainNode, is_node_name
from sandbox.util.types import Point

_COLUMN_SPACING, _ROW_SPACING = 172, 122  # points from one node to the next
_LANE_HEIGHT = 76  # points


def arrange_nodes(graph: Mapping[JsonPath, GraphConsumer], placed: Collection[JsonPath]) -> dict[JsonPath, Point]:
    """Return positions for the nodes that are not in `placed`. If some are placed, new ones go in a row above."""
    if old := graph.keys() & placed:
        new = [json_path for json_path in graph if json_path not in old]
        return {
            json_path: (-(1 + (len(placed) + index) % 4) * _COLUMN_SPACING, -_ROW_SPACING)
            for index, json_path in enumerate(new)
        }
    consumers: dict[JsonPath, list[JsonPath]] = {json_path: [] for json_path in graph}
    for json_path, node in graph.items():
        for source in filter(is_node_name, node.sources().values()):
            consumers[(*NODES_PATH, str(source))].append(json_path)

    @cache
    def column(json_path: JsonPath) -> int:
        return min(map(column, consumers[json_path]), default=0) - 1 if isinstance(graph[json_path], TerrainNode) else 0

    tops: dict[JsonPath, float] = {}
    for current_column in range(0, min(map(column, graph)) - 1, -1):
        # A node prefers the mean top of the nodes that it feeds.
        preferred_tops = {
            json_path: sum(tops[each] for each in consumers[json_path]) / len(consumers[json_path])
            if consumers[json_path]
            else 0
            for json_path in graph
            if column(json_path) == current_column
        }
        # A link that crosses this column needs a clear lane, or it would seem to start at the node in its way.
        lanes = {
            tops[consumer]
            for json_path in graph
            if column(json_path) < current_column
            for consumer in consumers[json_path]
            if column(consumer) > current_column
        }
        next_free_y = 0.0
        for top, _, item in sorted(
            [*((top, 0, ()) for top in lanes), *((top, 1, json_path) for json_path, top in preferred_tops.items())],
            key=lambda each: each[:2],
        ):
            if item:
                tops[item] = max(next_free_y, top - _ROW_SPACING / 4)
                next_free_y = tops[item] + (
                    _ROW_SPACING if current_column else 38 + 20 * sum(map(graph[item].uses, graph[item].sockets()))
                )
            else:
                next_free_y = max(next_free_y, top + _LANE_HEIGHT)
    return {json_path: (column(json_path) * _COLUMN_SPACING, top) for json_path, top in tops.items()}
