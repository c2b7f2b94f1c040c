"""Maps drawn as rows of signs, and the roles that are guessed for them."""

import numpy as np
from PIL import Image, ImageDraw

from sandbox import Simulation, load_level
from sandbox.level.importing.builders.classify import RoleClassifier
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.reading import read_source
from tests.helpers import RIGHT, hold
from tests.level.importing.map_writers import cells, objects

# Soil, brick, pipe, item block, back wall, (none), sky, bush, spikes, ladder, coin, ledge, hill and its inside; then
# the surface of lava and a block of its colour, and the same for water.
SIGNS = "#BP?w s*^Ho-/hlL~W"
SKY = (90, 150, 250, 255)
WIDTH, HEIGHT = 16, 8
FLOOR = "#" * WIDTH


def tile_sheet(folder, clear=(0, 0, 0, 0)):
    noise = np.random.default_rng(2).integers(20, 200, (16, 16 * len(SIGNS), 3), np.uint8)
    tiles = {sign: Image.new("RGBA", (16, 16), clear) for sign in SIGNS}
    for index, sign in enumerate(SIGNS):
        if sign in "#BP?wh":
            tiles[sign].paste(Image.fromarray(noise[:, 16 * index : 16 * index + 16]))
    draw = {sign: ImageDraw.Draw(tile) for sign, tile in tiles.items()}
    draw["s"].rectangle((0, 0, 15, 15), SKY)
    draw["*"].ellipse((2, 7, 13, 20), "green")
    for left in (0, 8):
        draw["^"].polygon([(left, 15), (left + 3, 6), (left + 4, 6), (left + 7, 15)], "silver")
    for box in ((2, 0, 3, 15), (12, 0, 13, 15), (2, 3, 13, 4), (2, 11, 13, 12)):
        draw["H"].rectangle(box, "brown")
    draw["o"].ellipse((3, 3, 12, 12), "gold")
    draw["-"].rectangle((0, 0, 15, 4), "brown")
    draw["/"].polygon([(0, 15), (8, 2), (15, 15)], "green")
    for surface, block, color in (("l", "L", "orangered"), ("~", "W", "deepskyblue")):
        draw[surface].rectangle((0, 3, 15, 15), color)
        draw[block].rectangle((0, 0, 15, 15), color)
    Image.fromarray(np.hstack([np.asarray(tile) for tile in tiles.values()])).save(folder / "sheet.png")
    size = {"imagewidth": 16 * len(SIGNS), "imageheight": 16, "tilewidth": 16, "tileheight": 16}
    return {"name": "sheet", "image": "sheet.png", "columns": len(SIGNS), "tilecount": len(SIGNS)} | size


def tiles(name, *rows, fill=".", **keys):
    """A layer whose last row is the map's last."""
    rows = [row.ljust(WIDTH, ".").replace(".", fill) for row in ("",) * (HEIGHT - len(rows)) + rows]
    return cells(name, [[SIGNS.find(sign) + 1 for sign in row] for row in rows], **keys)


def box(column, row, width=1, height=1, **keys):
    return {"x": 16 * column, "y": 16 * row, "width": 16 * width, "height": 16 * height} | keys


def marks(**by_sign):
    return [{"id": SIGNS.index(sign)} | keys for sign, keys in by_sign.items()]


START = objects("Dinge", box(1, 6, name="Player"))
GOAL = objects("Ziel", box(14, 6, name="Exit"))


class Guess:
    def __init__(self, path, overrides=None):
        self.path, files = path, MapFiles(path)
        self.classifier = RoleClassifier(read_source(files), overrides or {}, files=files)
        self.doubts = self.classifier.doubts

    def __getitem__(self, name):
        """Return the roles in a layer of objects as a list, or those in a layer of tiles by their signs."""
        ((layer, roles),) = [each for each in self.classifier.roles.items() if each[0].name == name]
        if layer.content == "objects" or layer.solid_by_default:
            return sorted(roles.values())
        return {SIGNS[kind.region.rect[0] // 16]: role for kind, role in roles.items()}


def run_right(path):
    last = hold(Simulation(load_level(path)), RIGHT, 240)[-1]
    return (*last.player.at, last.deaths)
