"""Brings a level's files together. Each keeps its last good reading, so a broken one loses nothing."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sandbox.level.bends import NO_BEND, Bend, bend_files, read_bends
from sandbox.level.blending import blended, zone_values
from sandbox.level.declaring import Value
from sandbox.level.document import Document
from sandbox.level.folders import is_map
from sandbox.level.layers import (
    Declared,
    Layer,
    declare,
    given_layer,
    grouped_zone_problems,
    read_layer,
    resolve,
    zone_problems,
)
from sandbox.level.layout import Layout, read_layout
from sandbox.level.objects import Platform
from sandbox.level.overlaps import overlap_findings
from sandbox.level.params import Params
from sandbox.level.paths import PARAMS_NAME, PathLike, find_level
from sandbox.level.placing import Known
from sandbox.level.problems import BendboxWarning, LevelError, Problem, raise_any
from sandbox.level.space import Space
from sandbox.level.text import TextFile, read_text
from sandbox.level.tiling import misfit

if TYPE_CHECKING:
    from sandbox.level.importing.conversion import Conversion
    from sandbox.level.importing.files import MapFiles

# Played while a level that has never loaded is being mended.
_BARE_STAGE = Layout("Waiting for a level", 64, "loop", (0, 0), (Platform(at=(0, -1), size=(64, 2)),))


@dataclass(frozen=True)
class Level:
    """A level, ready to play and draw."""

    layout: Layout
    params: Params
    bends: Mapping[str, Bend]
    document: Document  # the file that `layout` was read from
    broken_bends: Mapping[str, tuple[Problem, ...]] = field(default_factory=dict)  # the mistakes in each, by name

    @property
    def name(self) -> str:
        return self.layout.name

    @property
    def bend(self) -> Bend:
        return self.bends.get(self.params.bend.kind, NO_BEND)

    @cached_property
    def space(self) -> Space | None:
        """Fully bent; None unless the bend declares a curvature."""
        radius = float(self.params.values.get(f"{self.bend.name}.radius", 0)) or self.layout.width / math.tau
        return Space(self.bend.curvature_sign, radius) if self.bend.curvature_sign else None

    @property
    def explored(self) -> bool:
        return self.params.explorer.mode != "off" and self.space is not None

    def tiling_problems(self) -> list[Problem]:
        message = misfit(self.params.tiling, self.space.sign) if self.space else ""
        if not message:
            return []
        own = read_layer(self.declared, self.document, ("params",)).values
        written = {name: own.get(name, self.declared[name].default) for name in ("tiling.p", "tiling.q")}
        if all(self.params[name] == value for name, value in written.items()):
            return [self.document.problem(("params", "tiling"), message)]
        return [Problem("parameters", message)]  # from a slider, --set or params.json

    @property
    def folder(self) -> Path:
        """Which the paths of images and models start from."""
        return self.document.file.path.parent

    @cached_property
    def declared(self) -> Declared:
        return declare(self.bends)

    @cached_property
    def zone_values(self) -> dict[int, dict[str, Value]]:
        """What each zone sets, by its number among the objects."""
        return {number: zone_values(self.declared, zone) for number, zone in self.layout.zones.items()}

    @property
    def bending_zones(self) -> list[int]:
        """Of the zones that choose a bend, the first to choose each."""
        kinds = {
            values["bend.kind"]: number
            for number, values in reversed(self.zone_values.items())
            if "bend.kind" in values
        }
        return list(kinds.values())

    @property
    def bends_in_use(self) -> set[str]:
        """Its own, and those that its zones choose."""
        return {self.params.bend.kind, *(str(self.zone_values[number]["bend.kind"]) for number in self.bending_zones)}

    def bend_errors(self) -> list[Problem]:
        """The mistakes in the files of the bends in use."""
        return [each for name, found in self.broken_bends.items() if name in self.bends_in_use for each in found]

    def bend_warnings(self) -> list[Problem]:
        """The mistakes in the files of the other bends."""
        return [
            replace(each, message=f"{each.message} (this bend is not in use)")
            for name, found in self.broken_bends.items()
            if name not in self.bends_in_use
            for each in found
        ]

    def layout_warnings(self) -> list[Problem]:
        """The few lints that are worth their time whenever a level is opened."""
        overlaps = [self.document.problem(*finding) for finding in overlap_findings(self.layout)]
        return overlaps + (grouped_zone_problems(self.declared, self.document) if self.layout.zones else [])

    def warnings(self) -> list[Problem]:
        """What to tell whoever opens it."""
        return [each.as_warning() for each in (*self.bend_warnings(), *self.layout_warnings())]

    def in_zones(self, shares: Iterable[tuple[int, float]]) -> Level:
        """The level as it is while each of these zones has eased in so far."""
        values = self.params.values
        for number, share in shares:
            values = blended(self.declared, values, self.zone_values[number], share)
        return self if values is self.params.values else replace(self, params=Params.of(values))

    def line_of(self, number: int) -> int:
        """Where an object is written."""
        return self.document.problem(self.layout.places[number], "").line if self.layout.places else 1

    def with_values(self, values: Mapping[str, Value]) -> Level:
        """The same level with some parameters changed, to values that are already checked."""
        return replace(self, params=Params.of({**self.params.values, **values}))

    def with_params(self, params: Mapping[str, Any]) -> Level:
        """The same level with some parameters changed, nested or dotted."""
        level = self.with_values(given_layer(self.declared, "params", params).values)
        raise_any(level.bend_errors())
        return level


class LevelFiles:
    """A level's file, `params.json` beside it, and the bends that it can use. Call `read` first."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.params_path = path.parent / PARAMS_NAME
        self.problems: list[Problem] = []
        self.bends: dict[str, Bend] = {}
        self.broken_bends: dict[str, tuple[Problem, ...]] = {}  # not in `problems`: only one in use is an error
        self.declared: Declared = {}
        self.shared, self.own = Layer(PARAMS_NAME), Layer(path.name)
        self.in_use = ""  # a bend whose file going missing is a mistake, like any other in it
        self.own_path = path  # where the level's own parameters are saved
        self.conversion: Conversion | None = None  # of another editor's map
        self._map_files: MapFiles | None = None
        self.known: Known = {}
        self._layout = _BARE_STAGE
        self._document = Document(TextFile(path, "{}"))

    def read(self) -> None:
        """Read everything again. What is at fault is listed in `problems` or `broken_bends`, and stays as it was."""
        self.problems = []
        self._read_bends()
        with self._noting_problems():
            exists = self.params_path.exists()
            self.shared = read_layer(self.declared, Document.read(self.params_path)) if exists else Layer(PARAMS_NAME)
        with self._noting_problems():
            self._read_level()

    def move_to(self, path: Path) -> None:
        """Go on with a copy of the level, and with the parameters and bends beside that."""
        self.path, self.own_path, self.params_path = path, path, path.parent / PARAMS_NAME
        self.read()

    @staticmethod
    def paths_of(level: Path) -> list[Path]:
        included = (level.parent / "bends").glob("[!.]*")  # a bend may #include any file beside it
        return [level, level.parent / PARAMS_NAME, *bend_files(level.parent).values(), *included]

    @property
    def map_paths(self) -> list[Path]:
        """The tilesets and the like, of another editor's map."""
        return list(self._map_files.stamps) if self._map_files else []

    @property
    def has_level(self) -> bool:
        """Whether the level's file has ever been read without fault."""
        return self._layout is not _BARE_STAGE

    def level(self, *later: Layer, first: Layer | None = None) -> Level:
        params = resolve(self.declared, [first or Layer(""), self.shared, self.own, *later])
        return Level(self._layout, params, self.bends, self._document, self.broken_bends)

    def _read_bends(self) -> None:
        kept = {
            name: bend.file.path for name, bend in self.bends.items() if name == self.in_use and bend is not NO_BEND
        }
        found = bend_files(self.path.parent)
        self.bends, self.broken_bends = read_bends(
            found | {name: kept[name] for name in kept.keys() - found}, self.bends
        )
        self.declared = declare(self.bends)

    def _read_level(self) -> None:
        file = self._converted() if is_map(self.path) else read_text(self.path)
        unchanged = file == self._document.file and self.has_level
        document = self._document if unchanged else Document(file)
        earlier = len(self.problems)
        with self._noting_problems():
            own = read_layer(self.declared, document, ("params",))
        if not unchanged or self._layout.zones:
            self.problems += zone_problems(self.declared, document)
        layout = self._layout if unchanged else read_layout(document, self.known)
        if len(self.problems) == earlier:
            self.own, self._document = replace(own, label=self.own_path.name), document
            # An edit of the parameters alone keeps the very same layout, so nothing is rebuilt.
            if layout != self._layout or _written_at(layout) != _written_at(self._layout):
                self._layout = layout

    def _converted(self) -> TextFile:
        # Only here, since they take a while to import.
        from sandbox.level.importing.conversion import convert
        from sandbox.level.importing.files import MapFiles
        from sandbox.level.importing.overrides import path_beside

        self.own_path = path_beside(self.path)
        if self.own_path.exists():  # so that a mistake is told at its own line
            read_layer(self.declared, Document.read(self.own_path), ("params",))
        if not (self.conversion and self._map_files and self._map_files.is_fresh()):
            self.conversion, self._map_files = None, MapFiles(self.path)
            self.conversion = convert(self._map_files, self.path.parent)
        return TextFile(self.path, self.conversion.text, converted=True)

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except LevelError as error:
            self.problems += error.problems


def _written_at(layout: Layout) -> object:
    return layout.places, layout.spawn_place, layout.rows


def check_params_file(path: Path) -> None:
    """Raise LevelError for any mistake in a params.json, or in the bends beside it."""
    bends, broken = read_bends(bend_files(path.parent), {})
    problems = list(chain.from_iterable(broken.values()))
    try:
        read_layer(declare(bends), Document.read(path))
    except LevelError as error:
        problems += error.problems
    raise_any(problems)


@lru_cache(maxsize=4)
def _files_of(path: Path, _relative_to: Path) -> LevelFiles:
    """Tests open one level again and again. Its text is read each time, but validated only when it has changed."""
    return LevelFiles(path)


def conversion_of(name: PathLike) -> Conversion | None:
    """Of a map that has just been opened."""
    return _files_of(find_level(name), Path.cwd()).conversion


def open_level(name: PathLike, given: Mapping[str, Any], label: str) -> Level:
    """Load a level with parameters on top, which messages call `label`. The caller shows its `warnings`."""
    files = _files_of(find_level(name), Path.cwd())
    files.read()
    problems = list(files.problems)
    try:
        level = files.level(given_layer(files.declared, label, given))
        if not problems and not level.bend_errors():
            return level
    except LevelError as error:
        problems += error.problems
    # Which bends a broken level uses is not known, so it is refused with the mistakes of all.
    raise LevelError(*problems, *chain.from_iterable(files.broken_bends.values()))


def load_level(level: PathLike, params: Mapping[str, Any] | None = None) -> Level:
    """Read a level by path or bundled name, with `params` on top of its own. Raises LevelError.

    What is doubtful but does not stop it, such as a mistake in a bend that is not in use, is a BendboxWarning.

    >>> load_level("meadow", {"player.jump_height": 3}).params["player.jump_height"]
    3.0
    """
    loaded = open_level(level, params or {}, "params")
    for problem in loaded.warnings():
        warnings.warn(str(problem), BendboxWarning, stacklevel=2)
    return loaded
