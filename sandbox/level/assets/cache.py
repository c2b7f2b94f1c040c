"""Limits on a level's images and models taken together, each of which may be within its own limit.

The images and models that a level names. Each is read again when it, or a file that it names, is saved.
"""

from __future__ import annotations

import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sandbox.level.assets.images import Bitmap, decode_bitmap, image_size, placeholder_bitmap
from sandbox.level.assets.models import Model, read_model
from sandbox.level.files.errors import LevelError, Problem, format_value, suggest
from sandbox.level.files.file_stamp import FileStamp, read_stamp
from sandbox.level.files.limits import ASSET_BYTES, PROBLEMS, TOTAL_IMAGE_PIXELS, TOTAL_MODEL_TRIANGLES
from sandbox.level.files.paths import suggest_file
from sandbox.level.level_data import LevelData
from sandbox.level.loading import Level
from sandbox.level.objects.art import Sprite
from sandbox.level.objects.base import ObjectDef
from sandbox.level.parsing.json_document import JsonDocument, JsonPath


class OverBudgetError(Exception):
    """Its text is the amount and the limit."""


class AssetBudget:
    """Running totals of pixels and triangles."""

    def __init__(self) -> None:
        self._pixels = self._triangles = 0

    def add(self, *, pixels: int = 0, triangles: int = 0) -> None:
        self._pixels, self._triangles = self._pixels + pixels, self._triangles + triangles
        for limit, total in ((TOTAL_IMAGE_PIXELS, self._pixels), (TOTAL_MODEL_TRIANGLES, self._triangles)):
            if total > limit.maximum:
                raise OverBudgetError(limit.message(total))


_AssetKey = tuple[str, str]  # "image" or "model", and the path as it is written
_Referrer = tuple[JsonPath, object]  # what may name an image or a model, and where it is written


@dataclass(frozen=True)
class Assets:
    """By path as it is written. What could not be read is left out."""

    bitmaps: Mapping[str, Bitmap] = field(default_factory=dict)
    models: Mapping[str, Model] = field(default_factory=dict)
    problems: tuple[Problem, ...] = field(default=(), compare=False)

    def bitmap(self, name: str) -> Bitmap:
        return self.bitmaps.get(name) or placeholder_bitmap()

    def model_for(self, thing: ObjectDef) -> Model | None:
        model = self.models.get(thing.model or "")
        return model.nodes.get(thing.node) if model and thing.node else model


class AssetCache:
    """Asking costs one look at each file's date, so ask every frame."""

    def __init__(self) -> None:
        self._files: dict[tuple[str, Path], AssetFile] = {}
        self._stamps: dict[Path, FileStamp | None] = {}
        self._layout: LevelData | None = None
        self._document: JsonDocument | None = None
        self._referrers: list[_Referrer] = []
        self._assets = Assets()
        self._budget_problem: Problem | None = None

    @property
    def paths(self) -> list[Path]:
        """The files that the last level named, with those that its models name."""
        return list(self._stamps)

    def load(self, level: Level) -> Assets:
        """Raises LevelError if they are too large together."""
        unchanged = level.layout is self._layout and level.document is self._document
        if not (unchanged and _are_unchanged(self._stamps)):
            self._referrers = self._referrers if level.layout is self._layout else _find_referrers(level.layout)
            self._layout, self._document, self._stamps, self._budget_problem = level.layout, level.document, {}, None
            try:
                self._assets = self._load_all(level)
            except LevelError as error:
                (self._budget_problem,) = error.problems
        if self._budget_problem:
            raise LevelError(self._budget_problem)
        return self._assets

    def invisible_sprites(self, level: Level) -> Iterator[Problem]:
        """A warning for each sprite whose `part` lies wholly outside its image."""
        bitmaps = self.load(level).bitmaps
        sprites = {user: place for place, user in self._referrers if isinstance(user, Sprite) and user.image in bitmaps}
        for sprite, place in islice(sprites.items(), PROBLEMS.maximum):
            height, width, _ = bitmaps[sprite.image].pixels.shape
            if sprite.part and (sprite.part[0] >= width or sprite.part[1] >= height):
                message = (
                    f"this part is outside {format_value(sprite.image)}, which is {width}x{height}, so nothing is drawn"
                )
                yield level.document.problem((*place, "part"), message)

    def _load_all(self, level: Level) -> Assets:
        uses, budget = _first_references(self._referrers), AssetBudget()
        self._budget_images(level, uses, budget)
        found: dict[str, Any] = {"image": {}, "model": {}}
        readings, problems = dict[tuple[str, Path], AssetFile](), list[Problem]()
        for (kind, name), place in uses.items():
            key = kind, resolve_asset_path(level.folder, name)
            if key not in readings:
                known = self._files.get(key)
                readings[key] = known if known and _are_unchanged(known.stamps) else AssetFile(*key)
                self._stamps |= readings[key].stamps
                if isinstance(model := readings[key].value, Model):
                    with _report_over_budget(level, place, f"the model {format_value(name)}"):
                        budget.add(pixels=model.pixel_count, triangles=model.triangle_count)
            reading = readings[key]
            if reading.value:
                found[kind][name] = reading.value
            verb = "is drawn incomplete" if reading.value else "is drawn as a placeholder"
            for cause in reading.flaws if len(problems) < PROBLEMS.maximum else ():
                problems.append(level.document.problem(place, f"the {kind} {format_value(name)} {verb}: {cause}"))
        self._files = readings
        return Assets(found["image"], found["model"], (*problems, *self._missing_nodes(level, found["model"])))

    def _budget_images(self, level: Level, uses: dict[_AssetKey, JsonPath], budget: AssetBudget) -> None:
        """From their headers, so that a refusal comes before any is decoded."""
        paths = {name: resolve_asset_path(level.folder, name) for kind, name in uses if kind == "image"}
        variants: dict[Path, set[_ImageVariant]] = {path: set() for path in paths.values()}
        for _, user in self._referrers:
            if path := paths.get(vars(user).get("image", "")):
                variants[path].add(_ImageVariant(*map(vars(user).get, _ImageVariant._fields)))
        for path, name in {path: name for name, path in paths.items()}.items():
            self._stamps[path], known = read_stamp(path), self._files.get(("image", path))
            picture = known.value if known and _are_unchanged(known.stamps) else None
            width, height = picture.pixels.shape[1::-1] if isinstance(picture, Bitmap) else image_size(path)
            with _report_over_budget(level, uses["image", name], f"the image {format_value(name)}"):
                budget.add(pixels=max(width * height, sum(each.area(width, height) for each in variants[path])))

    def _missing_nodes(self, level: Level, models: Mapping[str, Model]) -> Iterator[Problem]:
        wanted = {
            (user.model, user.node): place
            for place, user in self._referrers
            if isinstance(user, ObjectDef) and user.node
        }
        for (file, node), place in wanted.items():
            if (model := models.get(file or "")) and node not in model.nodes:
                message = f"{format_value(file)} has no node {format_value(node)}{suggest(node, model.nodes)}"
                yield level.document.problem((*place, "node"), message)


class _ImageVariant(NamedTuple):
    """One way of using an image, which takes a texture of its own."""

    part: tuple[int, int, int, int] | None
    flip: str | None
    clear: str | None
    atlas: tuple[int, int] | None

    def area(self, width: int, height: int) -> int:
        return min(self.part[2], width) * min(self.part[3], height) if self.part else width * height


@contextmanager
def _report_over_budget(level: Level, place: JsonPath, what: str) -> Iterator[None]:
    try:
        yield
    except OverBudgetError as error:
        raise LevelError(level.document.problem(place, f"{what} brings the level to {error}")) from None


def _are_unchanged(stamps: Mapping[Path, FileStamp | None]) -> bool:
    return all(read_stamp(path) == stamp for path, stamp in stamps.items())


def _objects_with_assets(layout: LevelData) -> list[tuple[JsonPath, ObjectDef]]:
    return [
        (layout.json_paths[number], layout.objects[number])
        for number in np.flatnonzero(layout.object_table["names_files"]).tolist()
    ]


def _find_referrers(layout: LevelData) -> list[_Referrer]:
    return [
        *_objects_with_assets(layout),
        *((("props", index), prop) for index, prop in enumerate(layout.props)),
        *(
            (("art", index, "pieces", number), piece)
            for index, layer in enumerate(layout.art)
            for number, piece in enumerate(layer.pieces)
        ),
        *(((*place, "sprite"), thing.sprite) for place, thing in _objects_with_assets(layout) if thing.sprite),
        *(layout.terrain.consumers() if layout.terrain else ()),
    ]


def _first_references(users: list[_Referrer]) -> dict[_AssetKey, JsonPath]:
    uses: dict[_AssetKey, JsonPath] = {}
    for place, user in users:
        for key, kind in (("image", "image"), ("billboard_image", "image"), ("model", "model")):
            if name := vars(user).get(key):  # a tile is known by its row, but the name is elsewhere in its layer
                uses.setdefault((kind, name), (*place[:-2], key) if place[0] == "tiles" else (*place, key))
    return uses


def resolve_asset_path(folder: Path, name: str) -> Path:
    return folder / name.replace("\\", "/")


class AssetFile:
    def __init__(self, kind: str, path: Path) -> None:
        self.stamps: dict[Path, FileStamp | None] = {}
        self.value: Bitmap | Model | None = None
        try:
            content = self._read_bytes(path)
            if kind == "image":
                self.value = decode_bitmap(content)
            else:
                self.value = read_model(
                    content, path.suffix.lower(), lambda name: self._read_bytes(resolve_asset_path(path.parent, name))
                )
            self.flaws: tuple[str, ...] = getattr(self.value, "flaws", ())
        except ValueError as error:
            self.flaws = (str(error),)

    def _read_bytes(self, path: Path) -> bytes:
        self.stamps[path] = read_stamp(path)  # first, so that a save in mid-read is noticed
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise ValueError("it is not a file")
            if status.st_size > ASSET_BYTES.maximum:
                raise ValueError(ASSET_BYTES.message(status.st_size))
            return path.read_bytes()
        except FileNotFoundError:
            raise ValueError(f"there is no such file{suggest_file(path)}") from None
        except OSError as error:
            raise ValueError(f"it cannot be read: {error.strerror}") from None
