"""Reads a node graph, and checks its wires: each leads to a node, of the right kind, and none goes in a circle."""

from __future__ import annotations

import re
from typing import Any

from sandbox.level.files import limits
from sandbox.level.files.errors import format_value, suggest
from sandbox.level.parsing.fields import DocumentReader, parse_color
from sandbox.level.parsing.json_document import JsonPath
from sandbox.level.terrain.nodes import (
    NODE_TYPES,
    DistortNode,
    GraphConsumer,
    InputSource,
    SocketType,
    TerrainNode,
    is_node_name,
)

NODES_PATH: JsonPath = ("terrain", "nodes")

_NAME = re.compile(r"(?!(nan|inf|infinity)$)[^\W\d][\w -]*")
_TYPE_NAMES = {"number": "a number", "color": "a colour"}


class GraphReader:
    def __init__(self, reader: DocumentReader, raw: Any) -> None:
        self._reader = reader
        self._raw_nodes = {} if raw is None else reader.read_dict(raw, NODES_PATH, '"nodes"') or {}
        reader.check_limit(NODES_PATH, limits.NODES, len(self._raw_nodes))
        read = {name: self._read_node(name, each) for name, each in self._raw_nodes.items()}
        self.nodes = {name: node for name, node in read.items() if node}
        self._output_types: dict[str, SocketType | None] = {}  # None where a mistake hides it
        for name in self.nodes:
            self._output_type(name, ())

    def check(self, wired: GraphConsumer, place: JsonPath) -> None:
        """The wires of something that uses the graph."""
        earlier = len(self._reader.problems)
        self._check_inputs(wired, place, ())
        for key, source in wired.sources().items() if len(self._reader.problems) == earlier else ():
            self._reader.check_limit((*place, key), limits.NODE_EVALUATIONS, self._count_evaluations(source))

    def _read_node(self, name: str, raw: Any) -> TerrainNode | None:
        reader, place = self._reader, (*NODES_PATH, name)
        if not _NAME.fullmatch(name):
            advice = "start it with a letter, and use only letters, digits, spaces, - and _"
            reader.report(place, f"a node cannot be called {format_value(name)}; {advice}", at_key=True)
        entries = reader.read_dict(raw, place, f"the node {format_value(name)}")
        if entries is None or ("op" not in entries and reader.report_misspelling("op", entries, place, "a node")):
            return None
        op = entries.pop("op", None)
        if model := NODE_TYPES.get(str(op).strip().lower()):
            return reader.read(model, entries, place, f"this {model.op} node")
        if op is None:
            reader.report(place, f'the node {format_value(name)} needs "op"; the choices are {", ".join(NODE_TYPES)}')
        else:
            reader.report((*place, "op"), f"there is no operator {format_value(op)}{suggest(op, NODE_TYPES)}")
        return None

    def _output_type(self, name: str, path: tuple[str, ...]) -> SocketType | None:
        if name not in self._output_types and (node := self.nodes.get(name)):
            kinds = self._check_inputs(node, (*NODES_PATH, name), (*path, name))
            self._output_types[name] = node.output_type or (
                None if None in kinds else "color" if "color" in kinds else "number"
            )
        return self._output_types.get(name)

    def _check_inputs(self, wired: GraphConsumer, place: JsonPath, path: tuple[str, ...]) -> list[SocketType | None]:
        kinds = []
        for key, source in wired.sources().items():
            kind, takes = self._source_type(source, (*place, key), path), wired.sockets()[key].accepts
            if kind and takes and kind != takes:
                cause = f"{format_value(source)} {'gives' if is_node_name(source) else 'is'} {_TYPE_NAMES[kind]}"
                advice = '; a "gradient" node turns numbers into colours' if takes == "color" else ""
                self._reader.report(
                    (*place, key), f"{format_value(key)} needs {_TYPE_NAMES[takes]}, but {cause}{advice}"
                )
            kinds.append(kind)
        return kinds

    def _source_type(self, source: InputSource, place: JsonPath, path: tuple[str, ...]) -> SocketType | None:
        if not isinstance(source, str) or not is_node_name(source):
            return "color" if isinstance(source, str) else "number"
        if source in path:
            circle = " -> ".join(reversed((*path[path.index(source) :], source)))
            self._reader.report(place, f"the nodes feed one another in a cycle: {circle}; take one wire out")
            self.nodes = {name: node for name, node in self.nodes.items() if name != path[-1]}
            return None
        if source not in self._raw_nodes:
            self._reader.report(place, f"there is no node {format_value(source)}{self._hint(source)}")
        return self._output_type(source, path)

    def _hint(self, name: str) -> str:
        try:
            return f'; for the colour, write "{parse_color(name)}"'
        except ValueError:
            return suggest(name, self._raw_nodes) or '; add it to "nodes"'

    def _count_evaluations(self, source: InputSource) -> int:
        """Each distort reads its input afresh, so a tower of them can double the work at every storey."""
        count, fresh = 0, [source]
        while fresh and count <= limits.NODE_EVALUATIONS.maximum:
            waiting, seen = [fresh.pop()], set()
            while waiting:
                if (name := waiting.pop()) not in seen and (node := self.nodes.get(str(name))):
                    seen.add(name)
                    for key, each in node.sources().items():
                        (fresh if isinstance(node, DistortNode) and key == "input" else waiting).append(each)
            count += len(seen)
        return count
