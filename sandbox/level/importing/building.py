"""Makes a level of a map whose roles have been guessed."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import shapely

from sandbox.level.importing.actors import actor, areas
from sandbox.level.importing.artwork import BACK, FRONT, Artwork
from sandbox.level.importing.drafting import Drafting
from sandbox.level.importing.files import MapFiles
from sandbox.level.importing.guessing import Roles
from sandbox.level.importing.measuring import Ruler
from sandbox.level.importing.roles import GROUNDS
from sandbox.level.importing.source import Item, Layer, Source
from sandbox.level.limits import TILES
from sandbox.level.shapes import weld
from sandbox.state import Cell

_PLAYER_HEIGHT = 0.9  # m
_SMALLEST_TILE = 12  # pixels; with smaller tiles a player is two of them tall
_SIGNS = {"solid": "#", "one_way": "-", "ladder": "H"}
_MEANINGS: dict[str, dict[str, Any]] = {
    "#": {"type": "platform"},
    "-": {"type": "platform", "one_way": True},
    "H": {"type": "ladder"},
}
_LIVELY = ("coin", "enemy", "crate", "moving")  # these take their pictures with them
_BY_A_FOREGROUND = ("foreground", "fg", "front", "above", "overlay")
_LINE = 0.1  # m, the thickness of ground that is drawn as a line
_PARAMS = {"player.jump_height": 3.3, "player.jump_time": 0.42, "camera.pitch": 12}


class Builder:
    def __init__(
        self, source: Source, roles: dict[Layer, Roles], files: MapFiles, folder: Path, scale: float | None
    ) -> None:
        """`folder` is where the level will be, which the paths of its images start from."""
        self._source, self._roles, self._files, self._folder = source, roles, files, folder
        natural, cause = self._scale()
        self._ruler, self._art = Ruler(source, files, scale or natural), Artwork(folder)
        self._draft = Drafting(source.name, self._ruler.bounds)
        self._draft.notes.append(f"A metre is {self._ruler.scale:.4g} pixels, {'as you said' if scale else cause}.")
        self._tiles: list[dict[str, Any]] = []
        self._pictured = any(
            self._shown(layer, item) and self._role(layer, item) not in (*_LIVELY, "spawn")
            for layer in source.layers
            if layer.form != "image"
            for item in (*layer.items, *layer.decals)
        )
        self.notes = self._draft.notes

    def level(self) -> dict[str, Any]:
        for layer in self._source.layers:
            self._add_layer(layer)
        self._stand_enemies()
        self._paint()
        look: dict[str, Any] = {"look.backdrop": False, "look.sea": False, "look.haze": 0} if self._art else {}
        if self._art and (color := self._source.background):
            look |= {"look.sky": color, "look.horizon": color}
        more = {"tiles": self._tiles, "art": self._art.written()}
        return self._draft.finished({key: value for key, value in more.items() if value}, _PARAMS | look)

    def _scale(self) -> tuple[float, str]:
        tile = min(self._source.tile)
        heights = [
            item.size[1] for layer, roles in self._roles.items() for item in layer.items if roles[item.kind] == "spawn"
        ]
        height = heights[0] if heights else self._source.player_height
        if 1.25 * tile < height < 8 * tile:
            return float(round(height / _PLAYER_HEIGHT)), "which makes the player as tall as the map's"
        return (tile, "one tile") if tile >= _SMALLEST_TILE else (2 * tile, "two tiles, since they are small")

    def _role(self, layer: Layer, item: Item) -> str:
        return self._roles[layer].get(item.kind, "scenery")

    def _shown(self, layer: Layer, item: Item) -> bool:
        return layer.visible and self._files.sprite(item.kind.cutting) is not None

    def _add_layer(self, layer: Layer) -> None:
        signs: dict[bool, dict[Cell, str]] = {True: {}, False: {}}
        pieces: dict[tuple[str, bool], list[Any]] = {}
        for item in layer.items:
            role, shown = self._role(layer, item), self._shown(layer, item)
            # What has a picture that is missing is a plain block. What never had one is unseen, if the map has art.
            unseen = shown or (
                self._pictured and (layer.meant_to_collide or not layer.visible or not (item.cell or item.kind.cutting))
            )
            if role in _SIGNS and item.cell and self._fills_cell(layer, item, role):
                signs[unseen][item.cell] = _SIGNS[role]
            elif role in GROUNDS:
                pieces.setdefault((role, unseen), []).append(self._ground(item, role))
            elif role not in ("scenery", "ignore"):
                self._add_thing(layer, item, role, unseen=unseen)
        for unseen, cells in signs.items():
            self._add_tiles(layer, cells, unseen=unseen)
        for (role, unseen), shapes in pieces.items():
            for shape in [weld(shapes)] if role == "solid" else shapes:
                self._draft.add_ground(role, shape, **({"hidden": True} if unseen else {}))

    def _fills_cell(self, layer: Layer, item: Item, role: str) -> bool:
        if layer.cell[0] != layer.cell[1] or (item.size != layer.cell and role != "ladder"):
            return False
        if role == "one_way":
            return (
                not item.kind.shapes
                and self._ruler.trimmed(item).at[1] - self._ruler.trimmed(item).size[1] / 2
                < item.at[1] - 0.45 * item.size[1]
            )
        return (
            role == "ladder"
            or not item.kind.shapes
            or any(len(each) == 4 and shapely.Polygon(each).area > 0.97 for each in item.kind.shapes)
        )

    def _ground(self, item: Item, role: str) -> Any:
        if item.kind.form == "line" and item.line[1:]:
            return shapely.LineString([self._ruler.place(each) for each in item.line]).buffer(
                _LINE / 2, cap_style="flat", join_style="mitre"
            )
        whole = item.kind.shapes or (item.cell and role == "solid")
        return self._ruler.shape(item if whole else self._ruler.trimmed(item))

    def _add_thing(self, layer: Layer, item: Item, role: str, *, unseen: bool) -> None:
        draft, shown, ruler = self._draft, self._shown(layer, item), self._ruler
        if role == "spawn":
            x, y = ruler.place(item.at)
            draft.markers.append((x, y - ruler.size(item)[1] / 2))
        elif role in _LIVELY:
            draft.objects.append(actor(role, ruler.trimmed(item), ruler, self._folder if shown else None))
        else:
            boxes = areas(
                role, item if item.kind.shapes or role == "ladder" else ruler.trimmed(item), ruler, under_art=unseen
            )
            draft.objects += boxes
            for box in boxes if role == "hazard" else ():
                at, half = np.array(box["at"]), np.array(box.get("size", (1, 0.5))) / 2
                draft.shapes["hazard"].append(shapely.box(*(at - half), *(at + half)))

    def _add_tiles(self, layer: Layer, cells: dict[Cell, str], *, unseen: bool) -> None:
        if not cells:
            return
        (left, top), (right, bottom) = np.min(list(cells), axis=0).tolist(), np.max(list(cells), axis=0).tolist()
        if (area := (right - left + 1) * (bottom - top + 1)) > TILES.most:
            self._files.refuse(TILES.passed(area))
        rows = [
            "".join(cells.get((column, row), ".") for column in range(left, right + 1))
            for row in range(top, bottom + 1)
        ]
        size = layer.cell[0] / self._ruler.scale
        x, y = self._ruler.place(
            (layer.origin[0] + left * layer.cell[0], layer.origin[1] + (bottom + 1) * layer.cell[1])
        )
        legend = {
            sign: meaning | {"hidden": True} for sign, meaning in _MEANINGS.items() if unseen and sign in cells.values()
        }
        self._tiles.append(
            {"notes": layer.name, "at": (x, y), "size": size, **({"legend": legend} if legend else {}), "rows": rows}
        )
        for role in GROUNDS:
            marked = np.array([list(row) for row in reversed(rows)]) == _SIGNS[role]
            row, column = np.nonzero(np.diff(marked, axis=1, prepend=False, append=False))
            self._draft.shapes[role] += list(
                shapely.box(
                    x + column[::2] * size, y + row[::2] * size, x + column[1::2] * size, y + (row[::2] + 1) * size
                )
            )

    def _stand_enemies(self) -> None:
        """One that is marked by a point in the air would hover there."""
        walkers = [
            each
            for each in self._draft.objects
            if each["type"] == "enemy" and "size" not in each and "path" not in each
        ]
        footing = self._draft.footing() if walkers else None
        for each in walkers:
            if footing and (ground := footing.under(*each["at"])) is not None:
                each["at"] = each["at"][0], ground + 0.35

    def _paint(self) -> None:
        """What is ground, or is drawn over ground, goes in front; the rest is behind the player."""
        solid, passed = weld(self._draft.shapes["solid"]), False
        shapely.prepare(solid)
        for layer in self._source.layers:
            grounds = {item.cell for item in layer.items if self._role(layer, item) in GROUNDS}
            passed |= bool(grounds) and layer.visible
            in_front = any(word in layer.name.lower().replace("_", " ").split() for word in _BY_A_FOREGROUND)
            for item in (*layer.items, *layer.decals):
                role, at = self._role(layer, item), self._ruler.place(item.at)
                if item.kind.cutting and role not in (*_LIVELY, "spawn", "ignore") and self._shown(layer, item):
                    ground = role in GROUNDS or (bool(layer.decals) and item.cell in grounds)
                    z = FRONT if ground or in_front or (passed and shapely.contains_xy(solid, *at)) else BACK
                    piece = item.kind.cutting, self._ruler.size(item), -item.angle % 360, item.kind.opacity
                    self._art.stamp(layer, z, ground, piece, at)
