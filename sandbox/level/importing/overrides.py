"""What the user says about a map, by flag or in a file beside it, in place of the guesses."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from sandbox.level.document import Document
from sandbox.level.fields import AnyCase, Model, Notes, Number, Reader
from sandbox.level.importing.roles import ROLES
from sandbox.level.problems import nearest, raise_any, shown
from sandbox.level.validation import ValueWithHintError

SUFFIX = ".bendbox.json"


def _a_role(role: str) -> str:
    if role not in ROLES:
        hint = f"; did you mean {shown(meant)}?" if (meant := nearest(role, ROLES)) else ""
        raise ValueWithHintError(f"should each be one of {', '.join(ROLES)}", hint)
    return role


class Overrides(Model):
    """`NAME.bendbox.json`, beside a map called NAME."""

    roles: dict[str, Annotated[str, AnyCase, AfterValidator(_a_role)]] = Field(default_factory=dict)
    """A role for each name: of a layer, a class, an object, a property, an IntGrid value or a node."""
    scale: Annotated[Number, Field(ge=0.01, le=1e5)] | None = None
    """Pixels to a metre; the player is 0.9 m tall."""
    level: str | None = None
    """Which level of an LDtk project."""
    params: Any = None
    """Parameters, as in a level. Those that you tune and save may be written here."""
    notes: Notes = None
    """Anything you like."""


def path_beside(path: Path) -> Path:
    return path.with_name(path.stem + SUFFIX)


def read_overrides(path: Path) -> Overrides:
    """Of the map at `path`. Raises LevelError."""
    if not path_beside(path).exists():
        return Overrides()
    reader = Reader(Document.read(path_beside(path)))
    found = reader.read(Overrides, reader.document.data, (), "this file")
    raise_any(reader.problems)
    assert found is not None
    return found
