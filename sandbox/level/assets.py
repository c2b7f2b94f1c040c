"""The images and models that a level names. Each is read again when it, or a file that it names, is saved."""

from __future__ import annotations

import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sandbox.level.art import Sprite
from sandbox.level.asset_budget import AssetBudget, OverBudgetError
from sandbox.level.document import Document, Place
from sandbox.level.file_stamp import FileStamp, stamp_of
from sandbox.level.layout import Layout
from sandbox.level.limits import ASSET_BYTES, PROBLEMS
from sandbox.level.loading import Level
from sandbox.level.models import Model, read_model
from sandbox.level.paths import suggest_file
from sandbox.level.pictures import Picture, image_size, placeholder, read_picture
from sandbox.level.problems import LevelError, Problem, shown, suggest
from sandbox.level.things import Thing

_Use = tuple[str, str]  # "image" or "model", and the path as it is written
_User = tuple[Place, object]  # what may name an image or a model, and where it is written


@dataclass(frozen=True)
class Assets:
    """By path as it is written. What could not be read is left out."""

    pictures: Mapping[str, Picture] = field(default_factory=dict)
    models: Mapping[str, Model] = field(default_factory=dict)
    problems: tuple[Problem, ...] = field(default=(), compare=False)

    def picture(self, name: str) -> Picture:
        return self.pictures.get(name) or placeholder()

    def model_of(self, thing: Thing) -> Model | None:
        model = self.models.get(thing.model or "")
        return model.nodes.get(thing.node) if model and thing.node else model


class AssetShelf:
    """Asking costs one look at each file's date, so ask every frame."""

    def __init__(self) -> None:
        self._readings: dict[tuple[str, Path], Reading] = {}
        self._stamps: dict[Path, FileStamp | None] = {}
        self._layout: Layout | None = None
        self._document: Document | None = None
        self._users: list[_User] = []
        self._assets = Assets()
        self._refusal: Problem | None = None

    @property
    def paths(self) -> list[Path]:
        """The files that the last level named, with those that its models name."""
        return list(self._stamps)

    def of(self, level: Level) -> Assets:
        """Raises LevelError if they are too large together."""
        unchanged = level.layout is self._layout and level.document is self._document
        if not (unchanged and _are_fresh(self._stamps)):
            self._users = self._users if level.layout is self._layout else _users_in(level.layout)
            self._layout, self._document, self._stamps, self._refusal = level.layout, level.document, {}, None
            try:
                self._assets = self._read(level)
            except LevelError as error:
                (self._refusal,) = error.problems
        if self._refusal:
            raise LevelError(self._refusal)
        return self._assets

    def invisible_sprites(self, level: Level) -> Iterator[Problem]:
        """A warning for each sprite whose `part` lies wholly outside its image."""
        bitmaps = self.of(level).pictures
        sprites = {user: place for place, user in self._users if isinstance(user, Sprite) and user.image in bitmaps}
        for sprite, place in islice(sprites.items(), PROBLEMS.most):
            height, width, _ = bitmaps[sprite.image].pixels.shape
            if sprite.part and (sprite.part[0] >= width or sprite.part[1] >= height):
                message = f"this part is outside {shown(sprite.image)}, which is {width}x{height}, so nothing is drawn"
                yield level.document.problem((*place, "part"), message)

    def _read(self, level: Level) -> Assets:
        uses, budget = _first_uses(self._users), AssetBudget()
        self._count_images(level, uses, budget)
        found: dict[str, Any] = {"image": {}, "model": {}}
        readings, problems = dict[tuple[str, Path], Reading](), list[Problem]()
        for (kind, name), place in uses.items():
            key = kind, beside(level.folder, name)
            if key not in readings:
                known = self._readings.get(key)
                readings[key] = known if known and _are_fresh(known.stamps) else Reading(*key)
                self._stamps |= readings[key].stamps
                if isinstance(model := readings[key].value, Model):
                    with _refusing(level, place, f"the model {shown(name)}"):
                        budget.add(pixels=model.pixel_count, triangles=model.triangle_count)
            reading = readings[key]
            if reading.value:
                found[kind][name] = reading.value
            verb = "is drawn incomplete" if reading.value else "is drawn as a placeholder"
            for cause in reading.flaws if len(problems) < PROBLEMS.most else ():
                problems.append(level.document.problem(place, f"the {kind} {shown(name)} {verb}: {cause}"))
        self._readings = readings
        return Assets(found["image"], found["model"], (*problems, *self._missing_nodes(level, found["model"])))

    def _count_images(self, level: Level, uses: dict[_Use, Place], budget: AssetBudget) -> None:
        """From their headers, so that a refusal comes before any is decoded."""
        paths = {name: beside(level.folder, name) for kind, name in uses if kind == "image"}
        variants: dict[Path, set[_Variant]] = {path: set() for path in paths.values()}
        for _, user in self._users:
            if path := paths.get(vars(user).get("image", "")):
                variants[path].add(_Variant(*map(vars(user).get, _Variant._fields)))
        for path, name in {path: name for name, path in paths.items()}.items():
            self._stamps[path], known = stamp_of(path), self._readings.get(("image", path))
            picture = known.value if known and _are_fresh(known.stamps) else None
            width, height = picture.pixels.shape[1::-1] if isinstance(picture, Picture) else image_size(path)
            with _refusing(level, uses["image", name], f"the image {shown(name)}"):
                budget.add(pixels=max(width * height, sum(each.area(width, height) for each in variants[path])))

    def _missing_nodes(self, level: Level, models: Mapping[str, Model]) -> Iterator[Problem]:
        wanted = {
            (user.model, user.node): place for place, user in self._users if isinstance(user, Thing) and user.node
        }
        for (file, node), place in wanted.items():
            if (model := models.get(file or "")) and node not in model.nodes:
                message = f"{shown(file)} has no node {shown(node)}{suggest(node, model.nodes)}"
                yield level.document.problem((*place, "node"), message)


class _Variant(NamedTuple):
    """One way of using an image, which takes a texture of its own."""

    part: tuple[int, int, int, int] | None
    flip: str | None
    clear: str | None
    atlas: tuple[int, int] | None

    def area(self, width: int, height: int) -> int:
        return min(self.part[2], width) * min(self.part[3], height) if self.part else width * height


@contextmanager
def _refusing(level: Level, place: Place, what: str) -> Iterator[None]:
    try:
        yield
    except OverBudgetError as error:
        raise LevelError(level.document.problem(place, f"{what} brings the level to {error}")) from None


def _are_fresh(stamps: Mapping[Path, FileStamp | None]) -> bool:
    return all(stamp_of(path) == stamp for path, stamp in stamps.items())


def _with_files(layout: Layout) -> list[tuple[Place, Thing]]:
    return [
        (layout.places[number], layout.objects[number])
        for number in np.flatnonzero(layout.facts["names_files"]).tolist()
    ]


def _users_in(layout: Layout) -> list[_User]:
    return [
        *_with_files(layout),
        *((("props", index), prop) for index, prop in enumerate(layout.props)),
        *(
            (("art", index, "pieces", number), piece)
            for index, layer in enumerate(layout.art)
            for number, piece in enumerate(layer.pieces)
        ),
        *(((*place, "sprite"), thing.sprite) for place, thing in _with_files(layout) if thing.sprite),
        *(layout.terrain.users() if layout.terrain else ()),
    ]


def _first_uses(users: list[_User]) -> dict[_Use, Place]:
    uses: dict[_Use, Place] = {}
    for place, user in users:
        for key, kind in (("image", "image"), ("billboard_image", "image"), ("model", "model")):
            if name := vars(user).get(key):  # a tile is known by its row, but the name is elsewhere in its layer
                uses.setdefault((kind, name), (*place[:-2], key) if place[0] == "tiles" else (*place, key))
    return uses


def beside(folder: Path, name: str) -> Path:
    return folder / name.replace("\\", "/")


class Reading:
    def __init__(self, kind: str, path: Path) -> None:
        self.stamps: dict[Path, FileStamp | None] = {}
        self.value: Picture | Model | None = None
        try:
            content = self._read(path)
            if kind == "image":
                self.value = read_picture(content)
            else:
                self.value = read_model(
                    content, path.suffix.lower(), lambda name: self._read(beside(path.parent, name))
                )
            self.flaws: tuple[str, ...] = getattr(self.value, "flaws", ())
        except ValueError as error:
            self.flaws = (str(error),)

    def _read(self, path: Path) -> bytes:
        self.stamps[path] = stamp_of(path)  # first, so that a save in mid-read is noticed
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise ValueError("it is not a file")
            if status.st_size > ASSET_BYTES.most:
                raise ValueError(ASSET_BYTES.passed(status.st_size))
            return path.read_bytes()
        except FileNotFoundError:
            raise ValueError(f"there is no such file{suggest_file(path)}") from None
        except OSError as error:
            raise ValueError(f"it cannot be read: {error.strerror}") from None
