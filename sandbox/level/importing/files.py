"""The files that make up one map: reading each within limits, and remembering them for reloading."""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple, NoReturn, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sandbox.level.asset_budget import AssetBudget, OverBudgetError
from sandbox.level.assets import Reading
from sandbox.level.document import Document, Place
from sandbox.level.file_stamp import FileStamp, stamp_of
from sandbox.level.importing.source import Cutting
from sandbox.level.limits import MAP_FILES
from sandbox.level.paths import display_path
from sandbox.level.pictures import Picture, cut_out, image_size
from sandbox.level.problems import LevelError, Problem, nearest, shown
from sandbox.level.text import TextFile, read_text
from sandbox.level.validation import fields_by_key, innermost_key, is_missing_key, wrong_value

Pixels = Annotated[float, Field(ge=-1e8, le=1e8)]
Count = Annotated[int, Field(ge=0, le=10**8)]


class Foreign(BaseModel):
    """Part of another editor's file. Keys that are of no use here are passed over."""

    model_config = ConfigDict(extra="ignore", defer_build=True, allow_inf_nan=False)


Shape = TypeVar("Shape", bound=Foreign)


class Parsed(NamedTuple):
    path: Path
    data: Any
    problem: Callable[[Place, str], Problem]

    @classmethod
    def of_json(cls, file: TextFile) -> Parsed:
        document = Document(file)
        return cls(file.path, document.data, document.problem)

    def read(self, model: type[Shape], raw: Any = None, place: Place = ()) -> Shape:
        try:
            return model.model_validate(self.data if raw is None else raw)
        except ValidationError as failure:
            error = failure.errors(include_url=False)[0]
            owner, location = innermost_key(model, error)
            subject, here = shown(location[-1]) if location else "the file", (*place, *error["loc"])
            if not is_missing_key(error):
                self.refuse(here, wrong_value(subject, error))
            if typed := nearest(location[-1], (key for key in error["input"] if key not in fields_by_key(owner))):
                self.refuse((*here[:-1], typed), f"{subject} is missing; is {shown(typed)} a misspelling of it?")
            self.refuse(here, f"{subject} is missing")

    def refuse(self, place: Place, message: str) -> NoReturn:
        raise LevelError(self.problem(place, message)) from None


class MapFiles:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.stamps: dict[Path, FileStamp | None] = {}  # of every file that was asked for, there or not
        self._just_saved = False
        self.warnings: list[Problem] = []
        self._pictures: dict[Path, Picture | None] = {}
        self._budget = AssetBudget()

    def is_fresh(self) -> bool:
        """Two saves closer than the file clock's step can look alike, so files that were that new are not trusted."""
        return all(stamp_of(path) == stamp for path, stamp in self.stamps.items()) and not self._just_saved

    def note(self, path: Path) -> None:
        stamp = self.stamps.setdefault(path, stamp_of(path))
        self._just_saved |= stamp is not None and stamp.is_recent
        if len(self.stamps) > MAP_FILES.most:
            self.refuse(MAP_FILES.passed())

    def text(self, path: Path) -> TextFile:
        self.note(path)
        if self.stamps[path] and not path.is_file():  # a pipe would never end
            raise LevelError(Problem(display_path(path), "this is not a file", 1))
        return read_text(path)

    def picture(self, path: Path) -> Picture | None:
        if path not in self._pictures:
            self.note(path)
            try:
                self._budget.add(pixels=math.prod(image_size(path)))
            except OverBudgetError as error:
                self.refuse(f"the image {shown(path.name)} brings the map to {error}")
            reading = Reading("image", path)
            self._pictures[path] = reading.value if isinstance(reading.value, Picture) else None
            for flaw in reading.flaws:
                self.warn(f"the image {shown(path.name)} is left out, for plain blocks: {flaw}")
        return self._pictures[path]

    def sprite(self, cutting: Cutting | None) -> Picture | None:
        whole = self.picture(cutting.path) if cutting else None
        return cut_out(whole, *cutting[1:]) if whole and cutting else None

    def refuse(self, message: str) -> NoReturn:
        raise LevelError(self.problem(message))

    def warn(self, message: str) -> None:
        self.warnings.append(self.problem(message))

    def problem(self, message: str) -> Problem:
        return Problem(display_path(self.path), message, 1)
