"""The files that make up one map: reading each within limits, and remembering them for reloading."""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple, NoReturn, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sandbox.level.assets.cache import AssetBudget, AssetFile, OverBudgetError
from sandbox.level.assets.images import Bitmap, crop_sprite, image_size
from sandbox.level.files.errors import LevelError, Problem, closest_match, format_value
from sandbox.level.files.file_stamp import FileStamp, read_stamp
from sandbox.level.files.limits import MAP_FILES
from sandbox.level.files.paths import display_path
from sandbox.level.files.text_file import TextFile, read_text
from sandbox.level.importing.source_map import SpriteRegion
from sandbox.level.parsing.json_document import JsonDocument, JsonPath
from sandbox.level.parsing.validation import fields_by_key, innermost_key, is_missing_key, wrong_value_message

Pixels = Annotated[float, Field(ge=-1e8, le=1e8)]
Count = Annotated[int, Field(ge=0, le=10**8)]


class ExternalModel(BaseModel):
    """Part of another editor's file. Keys that are of no use here are passed over."""

    model_config = ConfigDict(extra="ignore", defer_build=True, allow_inf_nan=False)


ModelT = TypeVar("ModelT", bound=ExternalModel)


class ParsedFile(NamedTuple):
    path: Path
    data: Any
    problem_at: Callable[[JsonPath, str], Problem]

    @classmethod
    def from_json(cls, file: TextFile) -> ParsedFile:
        document = JsonDocument(file)
        return cls(file.path, document.data, document.problem)

    def validate(self, model: type[ModelT], raw: Any = None, place: JsonPath = ()) -> ModelT:
        try:
            return model.model_validate(self.data if raw is None else raw)
        except ValidationError as failure:
            error = failure.errors(include_url=False)[0]
            owner, location = innermost_key(model, error)
            subject, here = format_value(location[-1]) if location else "the file", (*place, *error["loc"])
            if not is_missing_key(error):
                self.fail(here, wrong_value_message(subject, error))
            if typed := closest_match(location[-1], (key for key in error["input"] if key not in fields_by_key(owner))):
                self.fail((*here[:-1], typed), f"{subject} is missing; is {format_value(typed)} a misspelling of it?")
            self.fail(here, f"{subject} is missing")

    def fail(self, place: JsonPath, message: str) -> NoReturn:
        raise LevelError(self.problem_at(place, message)) from None


class MapFiles:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.stamps: dict[Path, FileStamp | None] = {}  # of every file that was asked for, there or not
        self._has_recent_save = False
        self.warnings: list[Problem] = []
        self._bitmaps: dict[Path, Bitmap | None] = {}
        self._budget = AssetBudget()

    def is_up_to_date(self) -> bool:
        """Two saves closer than the file clock's step can look alike, so files that were that new are not trusted."""
        return all(read_stamp(path) == stamp for path, stamp in self.stamps.items()) and not self._has_recent_save

    def track(self, path: Path) -> None:
        stamp = self.stamps.setdefault(path, read_stamp(path))
        self._has_recent_save |= stamp is not None and stamp.is_recent
        if len(self.stamps) > MAP_FILES.maximum:
            self.fail(MAP_FILES.message())

    def read_text(self, path: Path) -> TextFile:
        self.track(path)
        if self.stamps[path] and not path.is_file():  # a pipe would never end
            raise LevelError(Problem(display_path(path), "this is not a file", 1))
        return read_text(path)

    def bitmap(self, path: Path) -> Bitmap | None:
        if path not in self._bitmaps:
            self.track(path)
            try:
                self._budget.add(pixels=math.prod(image_size(path)))
            except OverBudgetError as error:
                self.fail(f"the image {format_value(path.name)} brings the map to {error}")
            reading = AssetFile("image", path)
            self._bitmaps[path] = reading.value if isinstance(reading.value, Bitmap) else None
            for flaw in reading.flaws:
                self.warn(f"the image {format_value(path.name)} is left out, for plain blocks: {flaw}")
        return self._bitmaps[path]

    def sprite(self, cutting: SpriteRegion | None) -> Bitmap | None:
        whole = self.bitmap(cutting.path) if cutting else None
        return crop_sprite(whole, *cutting[1:]) if whole and cutting else None

    def fail(self, message: str) -> NoReturn:
        raise LevelError(self.problem(message))

    def warn(self, message: str) -> None:
        self.warnings.append(self.problem(message))

    def problem(self, message: str) -> Problem:
        return Problem(display_path(self.path), message, 1)
