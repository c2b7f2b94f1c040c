"""The parts that things in a map can play, and the words that authors use for each."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

from sandbox.level.importing.source import Labels
from sandbox.level.problems import shown, suggest

# The first that fits wins: "Player death zone" is a hazard, "Enemy spawn" an enemy, and "Background walls" scenery.
_WORDS = {
    "ignore": "camera cam ignore",
    "scenery": "background bg backdrop foreground fg decor deco decoration decorative detail scenery sky cloud parallax"
    " shadow shading overlay nocollide nocollision noclip nonsolid back behind above",
    "hazard": "hazard spike lava acid death deadly dead lethal kill killer killzone deathzone danger dangerous"
    " damage hurt harm harmful trap bomb saw sawblade thorn poison fire donttouch",
    "enemy": "enemy mob monster foe baddie slime blob zombie goomba bat skeleton spider ghost snake goblin crab",
    "checkpoint": "checkpoint savepoint respawn",
    "ladder": "ladder climb climbable vine rope",
    "one_way": "oneway jumpthrough jumpthru passthrough dropthrough semisolid ledge",
    "moving": "moving mover lift elevator",
    "spring": "spring trampoline bouncer jumppad bouncepad",
    "coin": "coin gem diamond jewel collectible collectable pickup item treasure fruit cherry chest key heart star",
    "goal": "goal exit finish win victory celebration levelend endpoint end flag transition",
    "spawn": "spawn spawnpoint start player hero playerstart entrance",
    "crate": "crate pushable dynamic",
    "solid": "solid collision collide collider collidable colision blocking blocked blocker obstacle impassable"
    " wall ground floor terrain dirt stone rock brick land bound boundary static block",
    "platform": "platform bridge",  # solid, or one-way: that depends on what else the map has
}
ROLES = tuple(role for role in _WORDS if role != "platform")
GROUNDS = ("solid", "one_way")

_SETS = {role: set(words.split()) for role, words in _WORDS.items()}
_NAMING_KEYS = {
    "type",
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
_BARRIERS = ("wall", "blocker", "barrier", "bound", "collider", "collision")
_NO = ("false", "no", "off", "none", "0", "0.0", "")


@lru_cache(maxsize=4096)
def role_in(name: str) -> str | None:
    """From a name in any style: `OneWay`, `one_way_2`, `isSpike`, `Don't Touch`."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name[:200].replace("'", "")).lower())
    if words[1:] and words[-1].removesuffix("s") in _BARRIERS:  # "Enemy walls" are no enemy, and stop no player
        owner = role_in(" ".join(words[:-1]))
        if owner in ("enemy", "spawn"):
            return "ignore" if owner == "enemy" else "solid"
    words += ["player"] * (name.strip().lower() == "p1")
    words += [first + second for first, second in pairwise(words)]
    forms = {
        form
        for word in words
        for form in (word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
    }
    return next((role for role, known in _SETS.items() if forms & known), None)


def is_on(value: Any) -> bool:
    """A tileset often has a property on every tile, and false on most."""
    return isinstance(value, dict) or (value is not None and str(value).strip().lower() not in _NO and value != [])


def clues(labels: Labels) -> Iterator[tuple[str, bool]]:
    """Each word that may tell its role, and whether it is affirmed; properties first."""
    yield from _in_properties(labels.properties)
    yield from ((name, True) for name in labels.names)


def _in_properties(properties: Any) -> Iterator[tuple[str, bool]]:
    for key, value in properties.items():
        naming = re.sub("[^a-z]", "", key.lower()) in _NAMING_KEYS
        if naming and isinstance(value, str) and value.lower() not in (*_NO, "true"):
            yield value, True
        elif isinstance(value, dict):
            yield key, True
            yield from _in_properties(value)
        elif str(value).strip().lower() in (*_NO, "true", "yes", "on", "1", "1.0") or role_in(key) == "hazard":
            yield key, is_on(value)  # not `boundary_left: 128`, nor `platform_speed: 3`


def first_of(roles: set[str | None]) -> str | None:
    """A spike that also collides is a hazard."""
    return next((role for role in _WORDS if role in roles), None)


def misspelt_role(labels: Labels) -> str:
    """What is wrong, if the property that is meant for us alone names no role."""
    word = next((value for key, value in labels.properties.items() if key.strip().lower() == "bendbox"), None)
    if not isinstance(word, str) or not is_on(word) or role_in(word):
        return ""
    return f'the property "bendbox" is {shown(word)}, which is no role{suggest(word.lower(), ROLES)}'
