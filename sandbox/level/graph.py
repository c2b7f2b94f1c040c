"""Reads a node graph, and checks its wires: each leads to a node, of the right kind, and none goes in a circle."""

from __future__ import annotations

import re
from typing import Any

from sandbox.level import limits
from sandbox.level.document import Place
from sandbox.level.fields import Reader, read_color
from sandbox.level.nodes import OPERATORS, Distort, Kind, Node, Source, Wired, is_name
from sandbox.level.problems import shown, suggest

NODES: Place = ("terrain", "nodes")

_NAME = re.compile(r"(?!(nan|inf|infinity)$)[^\W\d][\w -]*")
_IN_WORDS = {"number": "a number", "color": "a colour"}


class GraphReader:
    def __init__(self, reader: Reader, raw: Any) -> None:
        self._reader = reader
        self._written = {} if raw is None else reader.entries(raw, NODES, '"nodes"') or {}
        reader.refuse(NODES, limits.NODES, len(self._written))
        read = {name: self._node(name, each) for name, each in self._written.items()}
        self.nodes = {name: node for name, node in read.items() if node}
        self._kinds: dict[str, Kind | None] = {}  # None where a mistake hides it
        for name in self.nodes:
            self._kind_of(name, ())

    def check(self, wired: Wired, place: Place) -> None:
        """The wires of something that uses the graph."""
        earlier = len(self._reader.problems)
        self._inputs(wired, place, ())
        for key, source in wired.sources().items() if len(self._reader.problems) == earlier else ():
            self._reader.refuse((*place, key), limits.NODE_VISITS, self._visits(source))

    def _node(self, name: str, raw: Any) -> Node | None:
        reader, place = self._reader, (*NODES, name)
        if not _NAME.fullmatch(name):
            advice = "start it with a letter, and use only letters, digits, spaces, - and _"
            reader.report(place, f"a node cannot be called {shown(name)}; {advice}", at_key=True)
        entries = reader.entries(raw, place, f"the node {shown(name)}")
        if entries is None or ("op" not in entries and reader.report_misspelling("op", entries, place, "a node")):
            return None
        op = entries.pop("op", None)
        if model := OPERATORS.get(str(op).strip().lower()):
            return reader.read(model, entries, place, f"this {model.op} node")
        if op is None:
            reader.report(place, f'the node {shown(name)} needs "op"; the choices are {", ".join(OPERATORS)}')
        else:
            reader.report((*place, "op"), f"there is no operator {shown(op)}{suggest(op, OPERATORS)}")
        return None

    def _kind_of(self, name: str, path: tuple[str, ...]) -> Kind | None:
        if name not in self._kinds and (node := self.nodes.get(name)):
            kinds = self._inputs(node, (*NODES, name), (*path, name))
            self._kinds[name] = node.gives or (None if None in kinds else "color" if "color" in kinds else "number")
        return self._kinds.get(name)

    def _inputs(self, wired: Wired, place: Place, path: tuple[str, ...]) -> list[Kind | None]:
        kinds = []
        for key, source in wired.sources().items():
            kind, takes = self._followed(source, (*place, key), path), wired.sockets()[key].takes
            if kind and takes and kind != takes:
                cause = f"{shown(source)} {'gives' if is_name(source) else 'is'} {_IN_WORDS[kind]}"
                advice = '; a "gradient" node turns numbers into colours' if takes == "color" else ""
                self._reader.report((*place, key), f"{shown(key)} needs {_IN_WORDS[takes]}, but {cause}{advice}")
            kinds.append(kind)
        return kinds

    def _followed(self, source: Source, place: Place, path: tuple[str, ...]) -> Kind | None:
        if not isinstance(source, str) or not is_name(source):
            return "color" if isinstance(source, str) else "number"
        if source in path:
            circle = " -> ".join(reversed((*path[path.index(source) :], source)))
            self._reader.report(place, f"the nodes feed one another in a cycle: {circle}; take one wire out")
            self.nodes = {name: node for name, node in self.nodes.items() if name != path[-1]}
            return None
        if source not in self._written:
            self._reader.report(place, f"there is no node {shown(source)}{self._hint(source)}")
        return self._kind_of(source, path)

    def _hint(self, name: str) -> str:
        try:
            return f'; for the colour, write "{read_color(name)}"'
        except ValueError:
            return suggest(name, self._written) or '; add it to "nodes"'

    def _visits(self, source: Source) -> int:
        """Each distort reads its input afresh, so a tower of them can double the work at every storey."""
        count, fresh = 0, [source]
        while fresh and count <= limits.NODE_VISITS.most:
            waiting, seen = [fresh.pop()], set()
            while waiting:
                if (name := waiting.pop()) not in seen and (node := self.nodes.get(str(name))):
                    seen.add(name)
                    for key, each in node.sources().items():
                        (fresh if isinstance(node, Distort) and key == "input" else waiting).append(each)
            count += len(seen)
        return count
