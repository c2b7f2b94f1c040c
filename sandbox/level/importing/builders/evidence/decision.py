"""A role together with the reason for it."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from sandbox.level.importing.source_map import ItemKind, MapLayer


class Basis(Enum):
    """What a decision rests on, which says how much evidence it takes to change it."""

    DEFAULT = auto()  # nothing speaks for it
    LAYER = auto()  # its layer's name, or the marks of other items there
    MARK = auto()  # its own name, class, properties or collision shape
    EVIDENCE = auto()  # the map's geometry or art
    FINAL = auto()  # the user, a script, or a property that says that it is not solid


class Decision(NamedTuple):
    """The role of one kind of item, and why."""

    role: str
    reason: str  # a clause about the item, such as 'it is marked "spike"'
    basis: Basis


class Part(NamedTuple):
    """All the items of one kind in one layer: what a role is given to."""

    layer: MapLayer
    kind: ItemKind


def has_picture(layer: MapLayer, kind: ItemKind) -> bool:
    """Return whether it is drawn in the map's editor. A tile is, even if its image is missing here."""
    return bool(kind.region) or (layer.content == "cells" and not layer.solid_by_default)


def inert_role(layer: MapLayer, kind: ItemKind) -> str:
    """Return the role of an item that has no effect on play. Its art, if it has any, is never left out."""
    return "scenery" if has_picture(layer, kind) or layer.decals else "ignore"


class Doubt(NamedTuple):
    """Evidence against the role that some items have been given. It lapses if a later rule changes that role."""

    parts: list[Part]
    evidence: str  # a clause, such as "the start stands on it"
    likely_role: str | None
