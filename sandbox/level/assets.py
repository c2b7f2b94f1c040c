"""The images and models that a level names. Each is read again when it, or a file that it names, is saved."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.level.document import Place
from sandbox.level.layout import Layout
from sandbox.level.limits import ASSET_BYTES, PROBLEMS
from sandbox.level.loading import Level
from sandbox.level.models import Model, read_model
from sandbox.level.paths import suggest_file
from sandbox.level.pictures import Picture, placeholder, read_picture
from sandbox.level.problems import Problem, shown, suggest
from sandbox.level.things import Thing

_Use = tuple[str, str]  # "image" or "model", and the path as it is written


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
        self._layout: Layout | None = None
        self._uses: dict[_Use, Place] = {}
        self._nodes: dict[tuple[str | None, str], Place] = {}

    def of(self, level: Level) -> Assets:
        if level.layout is not self._layout:
            self._layout, self._uses = level.layout, _first_uses(level.layout)
            things = _with_files(level.layout)
            self._nodes = {(thing.model, thing.node): (*place, "node") for place, thing in things if thing.node}
        if not self._uses and not self._readings:
            return Assets()
        found: dict[str, Any] = {"image": {}, "model": {}}
        readings, problems = dict[tuple[str, Path], Reading](), list[Problem]()
        for (kind, name), place in self._uses.items():
            key = kind, beside(level.folder, name)
            known = readings.get(key) or self._readings.get(key)
            reading = readings[key] = known if known and known.is_fresh() else Reading(*key)
            if reading.value:
                found[kind][name] = reading.value
            verb = "is drawn incomplete" if reading.value else "is drawn as a placeholder"
            for cause in reading.flaws if len(problems) < PROBLEMS.most else ():
                problems.append(level.document.problem(place, f"the {kind} {shown(name)} {verb}: {cause}"))
        self._readings = readings
        for (file, node), place in self._nodes.items():
            if (model := found["model"].get(file)) and node not in model.nodes:
                problems.append(
                    level.document.problem(
                        place, f"{shown(file)} has no node {shown(node)}{suggest(node, model.nodes)}"
                    )
                )
        return Assets(found["image"], found["model"], tuple(problems))


def _with_files(layout: Layout) -> list[tuple[Place, Thing]]:
    return [
        (layout.places[number], layout.objects[number])
        for number in np.flatnonzero(layout.facts["names_files"]).tolist()
    ]


def _first_uses(layout: Layout) -> dict[_Use, Place]:
    users: list[tuple[Place, object]] = [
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
        self.stamps: dict[Path, object] = {}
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

    def is_fresh(self) -> bool:
        return all(stamp_of(path) == stamp for path, stamp in self.stamps.items())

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


def stamp_of(path: Path) -> object:
    try:
        status = os.stat(path)  # noqa: PTH116 - a third of the time, for each file in each frame
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
