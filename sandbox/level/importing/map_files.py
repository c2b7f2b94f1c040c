"""Reads and validates the files that make up one map, within size limits, and tracks them for hot reloading."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple, NoReturn, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sandbox.level.assets.cache import AssetBudget, AssetFile, OverBudgetError
from sandbox.level.assets.images import Bitmap, crop_sprite, image_size
from sandbox.level.files.errors import LevelError, Problem, closest_match, format_value
from sandbox.level.files.file_stamp import FileStamp, read_stamp
from sandbox.level.files.limits import MAP_FILES, Limit
from sandbox.level.files.paths import display_path
from sandbox.level.files.text_file import TextFile, read_text
from sandbox.level.importing.embedded_images import save_embedded_image
from sandbox.level.importing.source_map import SpriteRegion
from sandbox.level.parsing.json_document import JsonDocument, JsonPath
from sandbox.level.parsing.validation import fields_by_key, innermost_key, is_missing_key, wrong_value_message

Pixels = Annotated[float, Field(ge=-1e8, le=1e8)]
Count = Annotated[int, Field(ge=0, le=10**8)]

_FOLDERS_ABOVE = 3
_RECENT_WARNINGS = 200  # a warning is not repeated within this many, as each room of a world may give it


class ExternalModel(BaseModel):
    """Base model for part of another editor's file format. Unknown keys are ignored."""

    model_config = ConfigDict(extra="ignore", defer_build=True, allow_inf_nan=False)


ModelT = TypeVar("ModelT", bound=ExternalModel)


class ParsedFile(NamedTuple):
    """The data of a JSON or XML file, and a function that locates a problem at a JSON path in it."""

    path: Path
    data: Any
    problem_at: Callable[[JsonPath, str], Problem]

    @classmethod
    def from_json(cls, file: TextFile) -> ParsedFile:
        document = JsonDocument(file)
        return cls(file.path, document.data, document.problem)

    def validate(self, model: type[ModelT], raw: Any = None, json_path: JsonPath = ()) -> ModelT:
        """Validate `raw`, by default the whole file, as `model`. Raises LevelError for the first invalid value."""
        try:
            return model.model_validate(self.data if raw is None else raw)
        except ValidationError as failure:
            error = failure.errors(include_url=False)[0]
            owner, location = innermost_key(model, error)
            subject, error_path = format_value(location[-1]) if location else "the file", (*json_path, *error["loc"])
            if not is_missing_key(error):
                self.fail(error_path, wrong_value_message(subject, error))
            if misspelt := closest_match(
                location[-1], (key for key in error["input"] if key not in fields_by_key(owner))
            ):
                self.fail(
                    (*error_path[:-1], misspelt),
                    f"{subject} is missing; is {format_value(misspelt)} a misspelling of it?",
                )
            self.fail(error_path, f"{subject} is missing")

    def fail(self, json_path: JsonPath, message: str) -> NoReturn:
        raise LevelError(self.problem_at(json_path, message)) from None


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Return the files in a folder that have one of the suffixes, by name; or none if it cannot be listed."""
    try:
        names = [name for name in os.listdir(folder) if name.lower().endswith(suffixes)]  # noqa: PTH208 - faster
    except (OSError, ValueError):
        return []
    return [folder / name for name in sorted(names)]


def files_above(path: Path, suffix: str) -> Iterator[Path]:
    """Yield the files with a suffix that are beside a file or a few folders above it, nearest first."""
    for folder in Path(os.path.normpath(path.absolute())).parents[: _FOLDERS_ABOVE + 1]:
        yield from files_in(folder, (suffix,))


class MapFiles:
    """Loads a map's text files and images, collects warnings, and records each file's stamp."""

    def __init__(self, path: Path, image_folder: Path | None = None) -> None:
        """Images that are embedded in the map are saved in `image_folder`; by default, in the user's cache."""
        self.path, self._image_folder = path, image_folder
        self._listings: dict[tuple[Path, tuple[str, ...]], list[Path]] = {}
        self.stamps: dict[Path, FileStamp | None] = {}  # every file requested; None if it is missing
        self._has_recent_save = False
        self.warnings: list[Problem] = []
        self._bitmaps: dict[Path, Bitmap | None] = {}
        self._embedded: dict[str, Path | None] = {}
        self._budget = AssetBudget()
        self._totals = Counter[Limit]()

    def is_up_to_date(self) -> bool:
        """Return whether no tracked file has changed.

        Two saves within the file system's timestamp resolution can look alike, so a file that was that recent when it
        was read counts as changed.
        """
        return (
            all(read_stamp(path) == stamp for path, stamp in self.stamps.items())
            and all(files_in(*key) == listing for key, listing in self._listings.items())
            and not self._has_recent_save
        )

    @property
    def watched_paths(self) -> list[Path]:
        """The files that were read, and the folders in which a new file would change the map."""
        return [*self.stamps, *dict.fromkeys(folder for folder, _ in self._listings)]

    def track(self, path: Path) -> None:
        """Record the file's stamp. Raises LevelError if the map has too many files."""
        stamp = self.stamps.setdefault(path, read_stamp(path))
        self._has_recent_save |= stamp is not None and stamp.is_recent
        if len(self.stamps) > MAP_FILES.maximum:
            self.fail(MAP_FILES.message())

    def list_folder(self, folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
        """Return the folder's files that have one of the suffixes. Adding or removing one counts as a change."""
        if (folder, suffixes) not in self._listings:
            self._listings[folder, suffixes] = files_in(folder, suffixes)
        return self._listings[folder, suffixes]

    def embedded_image(self, encoded: str) -> Path | None:
        """Return a file that holds an image given in base64. If there can be none, warn and return None."""
        if encoded not in self._embedded:
            self._embedded[encoded] = None
            try:
                self._embedded[encoded] = save_embedded_image(encoded, self._image_folder)
            except ValueError as error:
                self.warn(f"an embedded image is left out, so its tiles are plain blocks: {error}")
        return self._embedded[encoded]

    def count(self, limit: Limit, amount: int) -> str | None:
        """Add to a total that is kept over all the rooms of a world. Return the message if it exceeds its limit."""
        self._totals[limit] += amount
        return limit.message(self._totals[limit]) if self._totals[limit] > limit.maximum else None

    def read_text(self, path: Path) -> TextFile:
        self.track(path)
        if self.stamps[path] and not path.is_file():  # reading a pipe would never end
            raise LevelError(Problem(display_path(path), "this is not a file", 1))
        return read_text(path)

    def bitmap(self, path: Path) -> Bitmap | None:
        """Decode an image, once. If it cannot be read, warn and return None."""
        if path not in self._bitmaps:
            self.track(path)
            try:
                self._budget.add(pixels=math.prod(image_size(path)))
            except OverBudgetError as error:
                self.fail(f"the image {format_value(path.name)} brings the map to {error}")
            asset = AssetFile("image", path)
            self._bitmaps[path] = asset.value if isinstance(asset.value, Bitmap) else None
            for cause in asset.flaws:
                self.warn(f"the image {format_value(path.name)} is left out, so its tiles are plain blocks: {cause}")
        return self._bitmaps[path]

    def sprite(self, region: SpriteRegion | None) -> Bitmap | None:
        """Return the region's pixels, or None if there is no region or its image cannot be read."""
        bitmap = self.bitmap(region.path) if region else None
        return crop_sprite(bitmap, *region[1:]) if bitmap and region else None

    def fail(self, message: str) -> NoReturn:
        raise LevelError(self.problem(message))

    def warn(self, message: str) -> None:
        if (problem := self.problem(message)) not in self.warnings[-_RECENT_WARNINGS:]:
            self.warnings.append(problem)

    def problem(self, message: str) -> Problem:
        return Problem(display_path(self.path), message, 1)
