"""The gameplay roles that a map's items can have, and what its names and properties say of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from sandbox.level.files.errors import format_value, suggest
from sandbox.level.importing.keywords import (
    BEGINNING,
    COLLISION,
    DOORWAYS,
    FILLERS,
    KEYWORDS,
    PASSABLE,
    PLAYER,
    WEAK_KEYWORDS,
    singulars,
    split_words,
    word_forms,
)
from sandbox.level.importing.source_map import MapLabels

ROLES = tuple(role for role in KEYWORDS if role != "platform")
SCRIPT_ROLE = "script"  # of an object whose class is one of the project's scripted types
GROUND_ROLES = ("solid", "one_way")
PASSIVE_ROLES = ("scenery", "ignore")  # these have no effect on play

_COLLISION_WORDS, _PASSABLE_WORDS = set(COLLISION.split()), set(PASSABLE.split())
_DOORWAY_WORDS, _PLAYER_START_WORDS = set(DOORWAYS.split()), set(f"{PLAYER} {BEGINNING}".split())
_TYPE_PROPERTIES = {
    "type",
    "name",
    "entity",
    "class",
    "kind",
    "role",
    "tag",
    "bendbox",
    "bodytype",
    "body",
    "collision",
    "collisiontype",
    "variant",
}
_SUFFIXES = ("spawn", "spawns", "spawner", "entity", "entities")
_BARRIER_WORDS = ("wall", "blocker", "barrier", "bound", "collider", "collision")
_FALSE_WORDS = ("false", "no", "off", "none", "0", "0.0", "")


@lru_cache(maxsize=4096)
def role_from_name(name: str) -> str | None:
    """Guess a role from a name in any style: `OneWay`, `one_way_2`, `isSpike`, `Don't Touch`."""
    words = split_words(name)
    # "Enemy walls" are not enemies, and do not block the player.
    if words[1:] and words[-1].removesuffix("s") in _BARRIER_WORDS:
        owner = role_from_name(" ".join(words[:-1]))
        if owner in ("enemy", "spawn"):
            return "ignore" if owner == "enemy" else "solid"
    forms = word_forms(words + ["player"] * (name.strip().lower() == "p1"))
    return next((role for role, keywords in KEYWORDS.items() if forms & keywords), None)


def weak_role_from_name(name: str) -> str | None:
    """Guess a role from a name that is no more than a hint, such as `Pig` or `small_box`."""
    words = [word for word in split_words(name) if word not in _SUFFIXES and not singulars(word) & FILLERS]
    forms = word_forms(words[-2:]) - word_forms(words[-2:-1])
    return next((role for role, keywords in WEAK_KEYWORDS.items() if forms & keywords), None)


def names_collision(name: str) -> bool:
    """Return whether a name says that something collides, rather than what it is made of."""
    return bool(word_forms(split_words(name)) & _COLLISION_WORDS)


@lru_cache(maxsize=4096)
def names_passable_thing(name: str) -> bool:
    """Return whether a name is of something that has no role, and that the player moves through."""
    return "water" in name.lower() or bool(word_forms(split_words(name)) & _PASSABLE_WORDS)


def names_doorway(name: str) -> bool:
    return bool(word_forms(split_words(name)) & _DOORWAY_WORDS)


def names_other_spawn(name: str) -> bool:
    """Return whether a name such as "meteor spawns" says that something other than the player appears there."""
    words = split_words(name)
    forms, plain = word_forms(words), FILLERS | KEYWORDS["spawn"]
    is_qualified = any(len(word) > 1 and not singulars(word) & plain for word in words)
    return "spawn" in forms and is_qualified and forms.isdisjoint(_PLAYER_START_WORDS)


def type_names(labels: MapLabels) -> list[str]:
    """Return its class and its name, and then the values of properties such as `type`."""
    values = (
        value
        for key, value in labels.properties.items()
        if key.lower() in _TYPE_PROPERTIES and isinstance(value, str) and value.lower() not in (*_FALSE_WORDS, "true")
    )
    return [*labels.names, *values]


def is_enabled(value: Any) -> bool:
    """Return whether a property's value counts as true. Tilesets often set one on every tile, false on most."""
    return isinstance(value, dict) or (
        value is not None and str(value).strip().lower() not in _FALSE_WORDS and value != []
    )


def role_hints(labels: MapLabels) -> Iterator[tuple[str, bool]]:
    """Yield each word that may indicate a role, and whether it is set to true. Properties come before names."""
    yield from _property_hints(labels.properties)
    yield from ((name, True) for name in labels.names)


def _property_hints(properties: Any) -> Iterator[tuple[str, bool]]:
    for key, value in properties.items():
        names_a_type = re.sub("[^a-z]", "", key.lower()) in _TYPE_PROPERTIES
        if names_a_type and isinstance(value, str) and value.lower() not in (*_FALSE_WORDS, "true"):
            yield value, True
        elif isinstance(value, dict):
            yield key, True
            yield from _property_hints(value)
        elif (
            str(value).strip().lower() in (*_FALSE_WORDS, "true", "yes", "on", "1", "1.0")
            or role_from_name(key) == "hazard"
        ):
            yield key, is_enabled(value)  # not `boundary_left: 128`, nor `platform_speed: 3`


def highest_priority_role(roles: set[str | None]) -> str | None:
    """Return whichever role comes first in `KEYWORDS`: a spike that also collides is a hazard."""
    return next((role for role in KEYWORDS if role in roles), None)


def invalid_role_message(labels: MapLabels) -> str:
    """Return a warning if the `bendbox` property names no role, or else an empty string."""
    word = next((value for key, value in labels.properties.items() if key.strip().lower() == "bendbox"), None)
    if not isinstance(word, str) or not is_enabled(word) or role_from_name(word):
        return ""
    return f'the property "bendbox" is {format_value(word)}, which is no role{suggest(word.lower(), ROLES)}'
