"""Loads a level with its parameters and bends. On a reload, a broken file keeps its last valid contents."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sandbox.level.bends import NO_BEND, Bend, find_bend_files, read_bends
from sandbox.level.carried_state import CarriedState
from sandbox.level.discovery import is_map
from sandbox.level.files.errors import BendboxWarning, LevelError, Problem, raise_if_any
from sandbox.level.files.paths import PARAMS_NAME, PRESETS_NAME, PathLike
from sandbox.level.files.text_file import TextFile, read_text
from sandbox.level.geometry.curved_space import CurvedSpace
from sandbox.level.geometry.tiling import tiling_error
from sandbox.level.level_data import LevelData
from sandbox.level.level_reader import read_level_data
from sandbox.level.objects.builtin import Platform
from sandbox.level.objects.groups import ObjectCache
from sandbox.level.overlaps import find_overlaps
from sandbox.level.params.blending import blend_driven, blend_params, read_zone_values
from sandbox.level.params.builtin import Params
from sandbox.level.params.parameter import ParamValue
from sandbox.level.params.sources import (
    ParamSource,
    ParamSpecs,
    collect_param_specs,
    grouped_zone_problems,
    parse_param_source,
    read_param_source,
    resolve_params,
    zone_problems,
)
from sandbox.level.parsing.json_document import JsonDocument
from sandbox.level.project import Project, ProjectFiles, find_level, find_project_file, nearest_project_file
from sandbox.level.scripts.lint import uncalled_hooks
from sandbox.level.scripts.registry import Registry
from sandbox.state import DrivenParam

if TYPE_CHECKING:
    from sandbox.level.importing.convert import Conversion
    from sandbox.level.importing.map_files import MapFiles

# Played while a level that has never loaded is being fixed.
_PLACEHOLDER_LEVEL = LevelData("Waiting for a level", 64, "loop", (0, 0), (Platform(at=(0, -1), size=(64, 2)),))


@dataclass(frozen=True)
class Level:
    """A level, ready to play and draw."""

    layout: LevelData
    params: Params
    bends: Mapping[str, Bend]
    document: JsonDocument  # the file that `layout` was read from
    broken_bends: Mapping[str, tuple[Problem, ...]] = field(default_factory=dict)  # each one's errors, by name
    project: Project | None = None
    carried: CarriedState = field(default_factory=dict)  # what its mechanics start with, from the level before
    world: bool = False  # it is a map's whole world, and not one of its levels

    @property
    def name(self) -> str:
        return self.layout.name

    @property
    def bend(self) -> Bend:
        return self.bends.get(self.params.bend.kind, NO_BEND)

    @cached_property
    def space(self) -> CurvedSpace | None:
        """The curved space at full bend amount, or None unless the bend declares a curvature."""
        radius = float(self.params.values.get(f"{self.bend.name}.radius", 0)) or self.layout.width / math.tau
        return CurvedSpace(self.bend.curvature_sign, radius) if self.bend.curvature_sign else None

    @property
    def explored(self) -> bool:
        """Whether the explorer is active, in place of the player."""
        return self.params.explorer.mode != "off" and self.space is not None

    def tiling_problems(self) -> list[Problem]:
        """Return a problem if `tiling.p` and `tiling.q` do not tile the bend's space."""
        message = tiling_error(self.params.tiling, self.space.sign) if self.space else ""
        if not message:
            return []
        level_values = read_param_source(self.declared, self.document, ("params",)).values
        from_file = {name: level_values.get(name, self.declared[name].default) for name in ("tiling.p", "tiling.q")}
        if all(self.params[name] == value for name, value in from_file.items()):
            return [self.document.problem(("params", "tiling"), message)]
        return [Problem("parameters", message)]  # from a slider, --set or params.json

    @property
    def folder(self) -> Path:
        """The folder that the paths of images and models are relative to."""
        return self.document.file.path.parent

    @cached_property
    def declared(self) -> ParamSpecs:
        """The declaration of every parameter, by dotted name."""
        return collect_param_specs(self.bends, self.layout.registry.params)

    @cached_property
    def zone_values(self) -> dict[int, dict[str, ParamValue]]:
        """The parameter values that each zone sets, by the zone's object index."""
        return {index: read_zone_values(self.declared, zone) for index, zone in self.layout.zones.items()}

    @property
    def bending_zones(self) -> list[int]:
        """For each bend that zones choose, the object index of the first zone that chooses it."""
        kinds = {
            values["bend.kind"]: index for index, values in reversed(self.zone_values.items()) if "bend.kind" in values
        }
        return list(kinds.values())

    @property
    def bends_in_use(self) -> set[str]:
        """The names of the level's own bend and of those that its zones choose."""
        return {self.params.bend.kind, *(str(self.zone_values[index]["bend.kind"]) for index in self.bending_zones)}

    def bend_errors(self) -> list[Problem]:
        """Return the errors in the files of the bends that are in use."""
        return [each for name, problems in self.broken_bends.items() if name in self.bends_in_use for each in problems]

    def bend_warnings(self) -> list[Problem]:
        """Return the errors in the files of the bends that are not in use."""
        return [
            replace(each, message=f"{each.message} (this bend is not in use)")
            for name, problems in self.broken_bends.items()
            if name not in self.bends_in_use
            for each in problems
        ]

    def layout_warnings(self) -> list[Problem]:
        """Run the few lints that are worth their cost every time a level is opened."""
        overlaps = [self.document.problem(*finding) for finding in find_overlaps(self.layout)]
        overlaps += [
            self.document.problem(self.layout.json_paths[index], text)
            for index, text in self.layout.joints.unattached()
        ]
        zones = grouped_zone_problems(self.declared, self.document) if self.layout.zones else []
        return overlaps + zones + uncalled_hooks(self.layout.registry)

    def warnings(self) -> list[Problem]:
        """Return every warning to show when the level is opened."""
        return [each.as_warning() for each in (*self.bend_warnings(), *self.layout_warnings())]

    def in_zones(self, shares: Iterable[tuple[int, float]], driven: Iterable[DrivenParam] = ()) -> Level:
        """Return the level with zones blended in, and then the parameters that scripts drive.

        `shares` gives each zone's object index and weight, from 0 to 1.
        """
        values = self.params.values
        for index, weight in shares:
            values = blend_params(self.declared, values, self.zone_values[index], weight)
        for each in driven:
            values = blend_driven(self.declared, values, each)
        return self if values is self.params.values else self.with_values(values)

    def line_of(self, number: int) -> int:
        """Return the line on which the object with this index is written."""
        return self.document.problem(self.layout.json_paths[number], "").line if self.layout.json_paths else 1

    def place_of(self, number: int) -> str:
        """Say where an object is written: "on line 7"; or "at [3, 1.5]" in another editor's map, which has no lines."""
        if not self.document.file.converted:
            return f"on line {self.line_of(number)}"
        return "at [{:g}, {:g}]".format(*(round(each, 2) + 0 for each in self.layout.objects[number].at))

    def with_values(self, values: Mapping[str, ParamValue]) -> Level:
        """Return a copy with some parameters changed. The values must already be valid."""
        return replace(self, params=self.params.updated(values))

    def with_layout(self, layout: LevelData, document: JsonDocument) -> Level:
        """Return a copy with other contents. Settings that only their scripts declare take their defaults."""
        params, declared = self.params, layout.registry.params
        if layout.registry is not self.layout.registry:
            kept = {name: value for name, value in params.values.items() if name not in params.mechanic_names}
            settings = {name: params.values.get(name, each.default) for name, each in declared.items()}
            params = Params.from_values(kept | settings, declared)
        return replace(self, layout=layout, document=document, params=params)

    def with_params(self, params: Mapping[str, Any]) -> Level:
        """Return a copy with some parameters changed, nested or dotted. Raises LevelError if any is invalid."""
        level = self.with_values(parse_param_source(self.declared, "params", params).values)
        raise_if_any(level.bend_errors())
        return level


class LevelFiles:
    """Reads and reloads a level's file, the `params.json` next to it, its bends and its project. Call `read` first."""

    def __init__(self, path: Path, new_text: str | None = None, *, world: bool = False) -> None:
        """With `new_text` the level is a new one, and that stands for its file until the file exists.

        With `world`, a map is read as its whole world, whatever its overrides file says.
        """
        self.world = world
        self.path, self._new_text = path, new_text
        self.params_path = path.parent / PARAMS_NAME
        self.project = ProjectFiles()
        if new_text is not None:
            self.project.adopt(nearest_project_file(path))
        self.carried: CarriedState = {}  # given to each level that is built
        self.problems: list[Problem] = []
        self.bends: dict[str, Bend] = {}
        self.broken_bends: dict[str, tuple[Problem, ...]] = {}  # not in `problems`: errors only if the bend is in use
        self.param_specs: ParamSpecs = {}
        self.shared_params, self.level_params = ParamSource(PARAMS_NAME), ParamSource(path.name)
        self.active_bend = ""  # if this bend's file goes missing, that is reported as an error in it
        self.level_params_path = path  # where the level's own parameters are saved
        self.conversion: Conversion | None = None  # set if the file is another editor's map
        self._map_files: MapFiles | None = None
        self._conversion_inputs: object = None  # what `conversion` depends on, besides files
        self.object_cache: ObjectCache = {}
        self.has_level = False  # the level's file has been read without errors at some time
        self._layout = _PLACEHOLDER_LEVEL
        self._document = JsonDocument(TextFile(path, "{}"))

    @property
    def is_new(self) -> bool:
        """Whether the level's file had never existed, as of the last read."""
        return self._new_text is not None

    @property
    def is_map(self) -> bool:
        """Whether the file is another editor's map, even one that cannot be converted."""
        return self.level_params_path != self.path

    def read(self) -> None:
        """Reload every file. An invalid one keeps its old contents, and is listed in `problems` or `broken_bends`."""
        self.problems = []
        if self.is_new and os.path.lexists(self.path):
            self._new_text = None
        self._read_bends()
        with self._collect_problems():
            self.project.read(self.path, self.bends, is_new=self.is_new)
        self.param_specs = collect_param_specs(self.bends, self.project.registry.params)
        if self.project.has_loaded:  # or every use of its types and parameters would be reported too
            self._read_params_and_level()
        if not self.has_level:
            self._layout = replace(_PLACEHOLDER_LEVEL, registry=self.project.registry.without_mechanics())
        # If the level does not fit the new scripts, the old ones stay with it.
        self.param_specs = collect_param_specs(self.bends, self.registry.params)

    def _read_params_and_level(self) -> None:
        with self._collect_problems():
            exists = self.params_path.exists()
            self.shared_params = (
                read_param_source(self.param_specs, JsonDocument.read(self.params_path))
                if exists
                else ParamSource(PARAMS_NAME)
            )
        with self._collect_problems():
            self._read_level()

    def move_to(self, path: Path, project_file: Path | None = None) -> None:
        """Switch to a copy of the level at `path`, and to the parameters and bends next to it.

        `project_file` is its project's, if that may not list a level in its folder yet.
        """
        self.path, self.level_params_path, self.params_path = path, path, path.parent / PARAMS_NAME
        self.conversion = self._map_files = None
        self.project.adopt(project_file)
        self.read()

    @staticmethod
    def watched_paths(level: Path) -> list[Path]:
        """Return the files whose changes should reload the level."""
        included = (level.parent / "bends").glob("[!.]*")  # a bend may #include any file beside it
        return [level, level.parent / PARAMS_NAME, *find_bend_files(level.parent).values(), *included]

    @property
    def map_paths(self) -> list[Path]:
        """The files that an imported map depends on, such as its tilesets."""
        return self._map_files.watched_paths if self._map_files else []

    @property
    def registry(self) -> Registry:
        """The types and mechanics of the level that `build_level` returns."""
        return self._layout.registry

    def build_level(
        self, *later: ParamSource, first: ParamSource | None = None, own: ParamSource | None = None
    ) -> Level:
        """Build the level. Parameters apply in this order: `first`, params.json, the level's own, and `later`.

        `own` replaces those in the level's file.
        """
        params = resolve_params(
            self.param_specs, [first or ParamSource(""), self.shared_params, own or self.level_params, *later]
        )
        project, world = self.project.project, self.conversion is not None and self.conversion.is_world
        return Level(self._layout, params, self.bends, self._document, self.broken_bends, project, self.carried, world)

    def _read_bends(self) -> None:
        kept = {
            name: bend.file.path
            for name, bend in self.bends.items()
            if name == self.active_bend and not bend.is_fallback
        }
        found = find_bend_files(self.path.parent)
        self.bends, self.broken_bends = read_bends(
            found | {name: kept[name] for name in kept.keys() - found}, self.bends
        )

    def _read_level(self) -> None:
        if self._new_text is not None:
            file = TextFile(self.path, self._new_text)
        else:
            file = self._convert_map() if is_map(self.path) else read_text(self.path)
        same_text, registry = file == self._document.file and self.has_level, self.project.registry
        unchanged = same_text and registry is self.registry
        document = self._document if same_text else JsonDocument(file)
        problem_count = len(self.problems)
        with self._collect_problems():
            level_params = read_param_source(self.param_specs, document, ("params",))
        if not unchanged or self._layout.zones:
            self.problems += zone_problems(self.param_specs, document)
        layout = self._layout if unchanged else read_level_data(document, self.object_cache, registry, self._layout)
        if len(self.problems) == problem_count:
            self.level_params, self._document = replace(level_params, label=self.level_params_path.name), document
            # If only parameters changed, keep the same LevelData instance, so that nothing is rebuilt.
            if layout != self._layout or _uncompared(layout) != _uncompared(self._layout):
                self._layout = layout
            self.has_level = True

    def _convert_map(self) -> TextFile:
        # Imported here because these modules are slow to import.
        from sandbox.level.importing.convert import convert_map
        from sandbox.level.importing.map_files import MapFiles
        from sandbox.level.importing.overrides import MapOverrides, overrides_path

        self.level_params_path = overrides_path(self.path)
        if self.level_params_path.exists():  # read it first, so that an error is reported at its own line
            read_param_source(self.param_specs, JsonDocument.read(self.level_params_path), ("params",))
        inputs = self.world, self.project.registry
        if not (
            self.conversion
            and self._conversion_inputs == inputs
            and self._map_files
            and self._map_files.is_up_to_date()
        ):
            self.conversion, self._map_files, self._conversion_inputs = None, MapFiles(self.path), inputs
            flags = MapOverrides(world=self.world)
            self.conversion = convert_map(self._map_files, self.path.parent, flags, self.project.registry)
        return TextFile(self.path, self.conversion.text, converted=True)

    @contextmanager
    def _collect_problems(self) -> Iterator[None]:
        try:
            yield
        except LevelError as error:
            self.problems += error.problems


def _uncompared(layout: LevelData) -> object:
    return layout.json_paths, layout.spawn_json_path, layout.repeat_rows, layout.music


def _levels_folder(file: Path) -> Path:
    """Return the folder of the levels that a file belongs with: its own, or for a preset the one above."""
    return file.absolute().parents[1] if file.absolute().parent.name == PRESETS_NAME else file.parent


def read_declarations(file: Path) -> tuple[ParamSpecs, Registry]:
    """Return what the bends beside a file and its project's scripts declare. Raises LevelError if the project does."""
    bends, project = read_bends(find_bend_files(_levels_folder(file)), {})[0], ProjectFiles()
    project.read(_levels_folder(file) / file.name, bends)
    return collect_param_specs(bends, project.registry.params), project.registry


def check_params_file(path: Path) -> None:
    """Raise LevelError for any error in a params.json, or in the bends next to it."""
    problems = list(chain.from_iterable(read_bends(find_bend_files(_levels_folder(path)), {})[1].values()))
    try:
        read_param_source(read_declarations(path)[0], JsonDocument.read(path))
    except LevelError as error:
        problems += error.problems
    raise_if_any(problems)


@lru_cache(maxsize=4)
def _cached_level_files(path: Path, _relative_to: Path) -> LevelFiles:
    """Reuse a level's LevelFiles, since tests open one level many times. It is validated again only if it changed."""
    return LevelFiles(path)


def conversion_of(name: PathLike) -> Conversion | None:
    """Return the conversion of a map that has just been opened, or None for an ordinary level."""
    return _cached_level_files(find_level(name), Path.cwd()).conversion


def open_level(
    name: PathLike, overrides: Mapping[str, Any], label: str, params_file: Path | None = None, *, world: bool = False
) -> Level:
    """Load a level with `params_file` and then `overrides` on top of its parameters. The caller shows warnings.

    Messages call the overrides `label`. With `world`, a map is read as its whole world.
    """
    files = _cached_level_files(find_level(name), Path.cwd())
    if find_project_file(files.path) is None:  # unlike the window, this does not wait for a deleted one to return
        files.project.forget()
    files.world = world
    files.read()
    problems = list(files.problems)
    if files.project.error:
        raise files.project.error
    try:
        from_file = [read_param_source(files.param_specs, JsonDocument.read(params_file))] if params_file else []
        level = files.build_level(*from_file, parse_param_source(files.param_specs, label, overrides))
        if not problems and not level.bend_errors():
            return level
    except LevelError as error:
        problems += error.problems
    # An invalid level's bends are unknown, so report the errors of every bend.
    raise LevelError(*problems, *chain.from_iterable(files.broken_bends.values()))


def load_level(level: PathLike, params: Mapping[str, Any] | None = None, *, world: bool = False) -> Level:
    """Read a level by path or bundled name, with `params` on top of its own. Raises LevelError.

    A problem that does not stop it loading, such as an error in an unused bend, is issued as a BendboxWarning. With
    `world`, an LDtk project's levels, or the maps of a Tiled world, are joined into one level.

    >>> load_level("meadow", {"player.jump_height": 3}).params["player.jump_height"]
    3.0
    """
    loaded = open_level(level, params or {}, "params", world=world)
    for problem in loaded.warnings():
        warnings.warn(str(problem), BendboxWarning, stacklevel=2)
    return loaded
