"""The text under each field of a model, which is its help. pydantic can read these too, but at every start."""

from __future__ import annotations

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise


def helps_of(model: type) -> dict[str, str]:
    """By the fields' names, with those that it inherits."""
    owners = (each for each in reversed(model.__mro__) if each.__module__.startswith("sandbox."))
    return {name: text for each in owners for name, text in _read(each.__module__).get(each.__name__, {}).items()}


@cache
def _read(module: str) -> dict[str, dict[str, str]]:
    classes = (
        each for each in ast.parse(inspect.getsource(sys.modules[module])).body if isinstance(each, ast.ClassDef)
    )
    return {each.name: _texts_in(each) for each in classes}


def _texts_in(definition: ast.ClassDef) -> dict[str, str]:
    found = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found
