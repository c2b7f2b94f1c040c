"""Reads a terrain's node graph, and checks it for missing nodes, type mismatches and cycles."""

from __future__ import annotations

import re
from typing import Any

from sandbox.level.files import limits
from sandbox.level.files.errors import format_value, suggest
from sandbox.level.parsing.fields import parse_color
from sandbox.level.parsing.json_document import JsonPath
from sandbox.level.parsing.validation import DocumentReader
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
    """Reads the nodes when it is created, and then checks each consumer of the graph against them."""

    def __init__(self, reader: DocumentReader, raw: Any) -> None:
        self._reader = reader
        self._raw_nodes = {} if raw is None else reader.read_dict(raw, NODES_PATH, '"nodes"') or {}
        reader.check_limit(NODES_PATH, limits.NODES, len(self._raw_nodes))
        parsed = {name: self._read_node(name, each) for name, each in self._raw_nodes.items()}
        self.nodes = {name: node for name, node in parsed.items() if node}
        self._output_types: dict[str, SocketType | None] = {}  # None where an error leaves it unknown
        for name in self.nodes:
            self._output_type(name, ())

    def check(self, consumer: GraphConsumer, json_path: JsonPath) -> None:
        """Check a consumer's inputs, and that evaluating each stays within the limit."""
        problem_count = len(self._reader.problems)
        self._check_inputs(consumer, json_path, ())
        for key, source in consumer.sources().items() if len(self._reader.problems) == problem_count else ():
            self._reader.check_limit((*json_path, key), limits.NODE_EVALUATIONS, self._count_evaluations(source))

    def _read_node(self, name: str, raw: Any) -> TerrainNode | None:
        reader, json_path = self._reader, (*NODES_PATH, name)
        if not _NAME.fullmatch(name):
            advice = "start it with a letter, and use only letters, digits, spaces, - and _"
            reader.report(json_path, f"a node cannot be called {format_value(name)}; {advice}", at_key=True)
        entries = reader.read_dict(raw, json_path, f"the node {format_value(name)}")
        if entries is None or ("op" not in entries and reader.report_misspelling("op", entries, json_path, "a node")):
            return None
        op = entries.pop("op", None)
        if model := NODE_TYPES.get(str(op).strip().lower()):
            return reader.read(model, entries, json_path, f"this {model.op} node")
        if op is None:
            reader.report(
                json_path, f'the node {format_value(name)} needs "op"; the choices are {", ".join(NODE_TYPES)}'
            )
        else:
            reader.report((*json_path, "op"), f"there is no operator {format_value(op)}{suggest(op, NODE_TYPES)}")
        return None

    def _output_type(self, name: str, stack: tuple[str, ...]) -> SocketType | None:
        """Check a node's inputs and return its type. `stack` holds the nodes being visited, to detect cycles."""
        if name not in self._output_types and (node := self.nodes.get(name)):
            input_types = self._check_inputs(node, (*NODES_PATH, name), (*stack, name))
            self._output_types[name] = node.output_type or (
                None if None in input_types else "color" if "color" in input_types else "number"
            )
        return self._output_types.get(name)

    def _check_inputs(
        self, consumer: GraphConsumer, json_path: JsonPath, stack: tuple[str, ...]
    ) -> list[SocketType | None]:
        input_types = []
        for key, source in consumer.sources().items():
            source_type, accepted = self._source_type(source, (*json_path, key), stack), consumer.sockets()[key].accepts
            if source_type and accepted and source_type != accepted:
                cause = f"{format_value(source)} {'gives' if is_node_name(source) else 'is'} {_TYPE_NAMES[source_type]}"
                advice = '; a "gradient" node turns numbers into colours' if accepted == "color" else ""
                self._reader.report(
                    (*json_path, key), f"{format_value(key)} needs {_TYPE_NAMES[accepted]}, but {cause}{advice}"
                )
            input_types.append(source_type)
        return input_types

    def _source_type(self, source: InputSource, json_path: JsonPath, stack: tuple[str, ...]) -> SocketType | None:
        if not isinstance(source, str) or not is_node_name(source):
            return "color" if isinstance(source, str) else "number"
        if source in stack:
            cycle = " -> ".join(reversed((*stack[stack.index(source) :], source)))
            self._reader.report(json_path, f"the nodes feed one another in a cycle: {cycle}; take one wire out")
            self.nodes = {name: node for name, node in self.nodes.items() if name != stack[-1]}
            return None
        if source not in self._raw_nodes:
            self._reader.report(json_path, f"there is no node {format_value(source)}{self._hint(source)}")
        return self._output_type(source, stack)

    def _hint(self, name: str) -> str:
        try:
            return f'; for the colour, write "{parse_color(name)}"'
        except ValueError:
            return suggest(name, self._raw_nodes) or '; add it to "nodes"'

    def _count_evaluations(self, source: InputSource) -> int:
        """Count the node evaluations for one value, which can double with each nested distort node."""
        count, roots = 0, [source]
        while roots and count <= limits.NODE_EVALUATIONS.maximum:
            pending, seen = [roots.pop()], set()
            while pending:
                if (name := pending.pop()) not in seen and (node := self.nodes.get(str(name))):
                    seen.add(name)
                    for key, each in node.sources().items():
                        (roots if isinstance(node, DistortNode) and key == "input" else pending).append(each)
            count += len(seen)
        return count
