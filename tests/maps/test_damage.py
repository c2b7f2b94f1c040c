"""Maps with values changed at random either open or get a message. None gives a traceback."""

import json
import os
import random
import re
from contextlib import suppress

import pytest

from sandbox import LevelError, Simulation, load_level
from tests.maps.test_ldtk_and_gltf import NAMES, VALUES, entity
from tests.maps.test_tiled import ROWS, XML_DATA, layer
from tests.maps.writing import cells, ldtk_layer, ldtk_level, objects, properties, write_ldtk, write_tiled, write_tmx

ROUNDS = int(os.environ.get("BENDBOX_DAMAGE_ROUNDS", "60"))
ODD = [
    0,
    -1,
    1,
    0.5,
    1e-9,
    99999,
    -1e7,
    2**31,
    1e30,
    None,
    True,
    "",
    "x",
    "coin",
    "moving",
    "solid",
    "..",
    "\0",
    "\ud800",
    [],
    [0],
    [{}],
    {},
    {"x": 1},
]
CORNERS = [{"x": 0, "y": 0}, {"x": 20, "y": 0}, {"x": 9, "y": -9}]
BOX = {"x": 9, "y": 30, "width": 16, "height": 16}
XML_OBJECTS = (
    '<objectgroup name="Solid" offsetx="1" opacity="1"><object id="1" x="3" y="4" rotation="5">'
    '<polygon points="0,0 9,0 9,9"/></object>'
    '<object gid="2" type="coin" x="3" y="40" width="9" height="9">'
    '<properties><property name="a" type="class"/></properties></object>'
    '</objectgroup><imagelayer repeatx="1"><image source="tiles.png" trans="ff00ff"/></imagelayer>'
)


def tiled(folder):
    shapes = [BOX | {"name": name, "polygon": CORNERS} for name in ("wall", "spikes")]
    shapes += [BOX | {"name": name, "polyline": CORNERS} for name in ("lift", "ground", "lava")]
    shapes += [
        BOX | {"name": name, "gid": 2, "properties": properties(boundary_left=0, boundary_right=50)}
        for name in ("player", "moving", "exit", "mob")
    ]
    tiles = [{"id": 1, "objectgroup": objects("", BOX | {"ellipse": True})}]
    return write_tiled(
        folder, cells("Ground", ROWS, offsetx=0), objects("Things", *shapes), tiles=tiles, infinite=False
    )


def ldtk(folder):
    entities = ldtk_layer(
        "Entities", "Entities", entityInstances=[entity("Player", 56, 40), entity("Mob", 9, 64, to={"cx": 1, "cy": 1})]
    )
    dressed = VALUES | {"autoLayerTiles": [{"px": [0, 64], "src": [0, 0], "f": 1, "a": 1}]}
    return write_ldtk(folder, NAMES, levels=[ldtk_level("One", entities, dressed)])


def places_in(value):
    for key, inner in (
        value.items() if isinstance(value, dict) else enumerate(value[:9]) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places_in(inner)


def damaged(text, chance):
    if text.startswith("<"):
        found = chance.choice(list(re.finditer(r'(?<==")[^"]*|(?<=<)\w+(?=[^<>]*/>)', text)))
        return (
            text[: found.start()]
            + chance.choice([*map(ascii, ODD[:9]), "", "x", "data", "image", "properties", "tile"])
            + text[found.end() :]
        )
    data = json.loads(text)
    for parent, key in chance.sample(list(places_in(data)), chance.choice([1, 1, 2])):
        parent[key] = json.loads(json.dumps(chance.choice(ODD[: chance.choice([9, 9, 99])])))
    return json.dumps(data)


@pytest.mark.parametrize(
    "write",
    [tiled, ldtk, lambda folder: write_tmx(folder, layer(XML_DATA["csv"]) + XML_OBJECTS)],
    ids=["json", "ldtk", "xml"],
)
def test_damage(tmp_path, write):
    path, opened = write(tmp_path), 0
    text = path.read_text()
    for seed in range(ROUNDS):
        path.write_text(damaged(text, random.Random(seed)))
        with suppress(LevelError):
            opened += Simulation(load_level(path)).run(2).tick == 2
    assert ROUNDS / 10 < opened < ROUNDS
