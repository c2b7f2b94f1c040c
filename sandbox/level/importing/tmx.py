"""Tiled's XML, turned into the shape of its JSON so that one reader serves both."""

from __future__ import annotations

from typing import Any
from xml.parsers import expat

from sandbox.level.document import Place
from sandbox.level.importing.files import Parsed
from sandbox.level.limits import NESTING, XML_ENTITIES
from sandbox.level.paths import display_path
from sandbox.level.problems import LevelError, Problem
from sandbox.level.text import TextFile

Node = dict[str, Any]

_WHERE = "@"  # the key of a node's line and column, which no attribute can have
_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_LISTS = {"tileset": "tilesets", "tile": "tiles", "object": "objects", "chunk": "chunks", "property": "properties"}


def parse_xml(file: TextFile) -> Parsed:
    source, parser = display_path(file.path), expat.ParserCreate("utf-8")
    stack: list[tuple[Node, list[str]]] = [({}, [])]

    def refuse(message: str) -> None:
        raise LevelError(Problem(source, message, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1))

    def start(_tag: str, attributes: Node) -> None:
        if len(stack) > NESTING.most:
            refuse(NESTING.passed())
        stack.append((attributes | {_WHERE: (parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)}, []))

    def end(tag: str) -> None:
        node, text = stack.pop()
        try:
            _attach(stack[-1][0], tag, node, "".join(text), top=len(stack) == 1)
        except (AttributeError, TypeError):
            refuse(f"<{tag}> does not belong here")

    parser.buffer_text, parser.StartElementHandler, parser.EndElementHandler = True, start, end
    parser.CharacterDataHandler = lambda text: stack[-1][1].append(text)
    parser.EntityDeclHandler = lambda *_: refuse(f"{XML_ENTITIES.passed()}, since they can grow without end")
    try:
        parser.Parse(file.text.lstrip().encode(errors="replace"), True)
    except expat.ExpatError as error:
        raise LevelError(
            Problem(source, f"the XML is damaged: {expat.ErrorString(error.code)}", error.lineno, error.offset + 1)
        ) from None
    root = stack[0][0]
    return Parsed(file.path, root, lambda place, message: Problem(source, message, *_where(root, place)))


def _attach(parent: Node, tag: str, node: Node, text: str, *, top: bool) -> None:
    if top:
        parent.update(node)
    elif tag in _LAYERS:
        parent.setdefault("layers", []).append(node | {"type": _LAYERS[tag]})
    elif tag in _LISTS:
        key = {"chunk": "data", "property": "" if "properties" in node else "value"}.get(tag)  # that its text is
        parent.setdefault(_LISTS[tag], []).append(({key: text} if key else {}) | node)
    elif tag in ("properties", "data"):
        parent.update(
            {"data": text} if tag == "data" else {}, **{key: value for key, value in node.items() if key != _WHERE}
        )
    elif tag == "image":
        names = {"source": "image", "width": "imagewidth", "height": "imageheight", "trans": "transparentcolor"}
        parent.update({names[key]: value for key, value in node.items() if key in names})
    elif tag in ("polygon", "polyline"):
        parent[tag] = [dict(zip("xy", pair.split(","), strict=False)) for pair in node.get("points", "").split()]
    elif tag in ("ellipse", "capsule", "point", "text", "tileoffset", "animation"):
        parent[tag] = node


def _where(node: Any, place: Place) -> tuple[int, int]:
    found: tuple[int, int] = node.get(_WHERE, (1, 1))
    for key in place:
        try:
            node = node[key]
        except (LookupError, TypeError):
            break
        found = node.get(_WHERE, found) if isinstance(node, dict) else found
    return found
