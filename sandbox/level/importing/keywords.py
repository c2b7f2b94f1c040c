"""The words that suggest each role, and the forms that they take in a map's names."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

COLLISION = (
    "solid collision collide collider collidable blocking blocked blocker obstacle impassable static hitbox"
    " colision colisao colisoes colisor kollision collisione solido obstaculo"
)
DOORWAYS = "door doorway portal gate warp teleport teleporter puerta porta porte tuer"
PASSABLE = (
    f"{DOORWAYS} empty air bush plant flora foliage flower sign npc trigger sensor light torch lamp text hint"
    " waypoint particle sound audio"
    " agua eau wasser acqua"
)
PLAYER = "player hero playerstart jugador jogador joueur spieler giocatore"
BEGINNING = "start begin beginning entrance entry inicio debut depart anfang"

# First match wins: "Player death zone" is a hazard, "Enemy spawn" an enemy, and "Background walls" scenery.
_ENGLISH = {
    "ignore": "camera cam ignore",
    "scenery": "background bg backdrop foreground fg decor deco decoration decorative detail scenery sky cloud parallax"
    " shadow shading overlay nocollide nocollision noclip nonsolid back behind above cosmetic",
    "hazard": "hazard spike spikeball lava acid death deadly dead lethal kill killer killzone deathzone danger"
    " dangerous"
    " damage hurt harm harmful trap bomb saw sawblade thorn poison toxic goo magma fire donttouch",
    "enemy": "enemy mob monster creature foe baddie slime blob zombie goomba bat skeleton spider ghost snake"
    " goblin crab",
    "checkpoint": "checkpoint savepoint respawn",
    "ladder": "ladder climb climbable vine rope",
    "one_way": "oneway jumpthrough jumpthru passthrough dropthrough semisolid ledge",
    "moving": "moving mover lift elevator",
    "spring": "spring trampoline bouncer jumppad bouncepad",
    "crate": "crate pushable dynamic",
    "coin": "coin gem diamond jewel collectible collectable pickup item treasure fruit cherry chest key heart star",
    "goal": "goal exit finish win victory celebration levelend endpoint end flag transition nextlevel destination",
    "spawn": f"spawn spawnpoint {PLAYER} {BEGINNING}",
    "solid": f"{COLLISION} wall ground floor terrain dirt stone rock brick land bound boundary block",
    "platform": "platform bridge",  # resolved later to solid or one-way, depending on the rest of the map
}
# Spanish, Portuguese, French, German and Italian, without accents. Words that are also English are left out.
_TRANSLATED = {
    "scenery": "fondo fundo fond hintergrund vordergrund sfondo decoracion decoracao deko cielo ciel",
    "hazard": "pincho espina espinho pique stachel stacheln muerte morte mort trampa armadilha piege peligro perigo",
    "enemy": "enemigo inimigo ennemi gegner feind feinde nemico nemici",
    "ladder": "escalera escada echelle leiter leitern",
    "coin": "moneda moeda munze munzen moneta monete",
    "goal": "salida saida sortie ausgang uscita fim arrivee",
    "solid": "suelo chao piso pared parede muro mur boden terreno",
    "platform": "plataforma plateforme plattform plattformen piattaforma",
}
KEYWORDS = {role: frozenset(f"{words} {_TRANSLATED.get(role, '')}".split()) for role, words in _ENGLISH.items()}

# These have other meanings too, as in "mine shaft" or "text box". So they count only at the end of an object's name,
# and only if nothing else explains the object.
WEAK_KEYWORDS = {
    role: frozenset(words.split())
    for role, words in {
        "hazard": "mine laser blade stalactite icicle flame",
        "enemy": "pig bee wasp snail rat worm mushroom chicken turtle koopa opossum eagle wolf boar scorpion orc troll"
        " fish demon guard soldier drone turret boss walker crawler flyer",
        "coin": "crystal orb powerup ability upgrade bonus apple banana candy potion health ammo gold money collection",
        "crate": "box cube boulder",
    }.items()
}

# These say nothing about a role, and are often run together with a word that does: "lvlend", "groundlayer".
FILLERS = frozenset(
    "layer level lvl tile tilemap map object obj point pos position zone area rect marker main game the".split()  # noqa: SIM905
)
_KNOWN = frozenset(PASSABLE.split()).union(*KEYWORDS.values())
_ABBREVIATED = ("background", "foreground", "collision", "platform", "decoration")
_MIN_ABBREVIATION = 4  # letters
_MISSPELT = ("background", "foreground", "collision", "collider", "platform", "checkpoint", "decoration", "obstacle")


def split_words(name: str) -> list[str]:
    """Return the words of a name in any style, in lower case and without accents."""
    plain = re.sub("['\u0300-\u036f]", "", unicodedata.normalize("NFKD", name[:200]))
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain).lower())
    return [part for word in words for part in _normalize(word)]


def word_forms(words: list[str]) -> set[str]:
    """Return the words, each pair of neighbours joined, and the singulars of all those."""
    joined = (first + second for first, second in pairwise(words))
    return {form for word in (*words, *joined) for form in singulars(word)}


def singulars(word: str) -> set[str]:
    return {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}


@lru_cache(maxsize=4096)
def _normalize(word: str) -> tuple[str, ...]:
    """Return the keywords that an unknown word abbreviates, misspells or runs together; or else the word."""
    forms = singulars(word)
    if forms & _KNOWN or len(word) < _MIN_ABBREVIATION:
        return (word,)
    for first, second in ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2)):
        kinds = [(bool(singulars(part) & _KNOWN), bool(singulars(part) & FILLERS)) for part in (first, second)]
        if all(map(any, kinds)) and any(is_keyword for is_keyword, _ in kinds):
            return first, second
    meant = [each for each in _ABBREVIATED if each.startswith(word)]
    meant += [each for each in _MISSPELT if any(_is_one_slip_from(form, each) for form in forms)]
    return (next(iter(meant), word),)


def _is_one_slip_from(word: str, keyword: str) -> bool:
    """Return whether a letter is missing, extra or wrong, or two are swapped."""
    return abs(len(word) - len(keyword)) <= 1 and not set(_deletions(word)).isdisjoint(_deletions(keyword))


def _deletions(word: str) -> Iterator[str]:
    yield word
    yield from (word[:index] + word[index + 1 :] for index in range(len(word)))
