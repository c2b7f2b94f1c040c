"""Reads an LDtk project, and chooses which of its levels to convert."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from sandbox.level.assets.cache import resolve_asset_path
from sandbox.level.files.errors import LevelError
from sandbox.level.files.limits import ROOMS
from sandbox.level.importing.ldtk.entities import entity_size
from sandbox.level.importing.ldtk.format import LdtkLevel, LdtkProject
from sandbox.level.importing.ldtk.layers import LayerReader
from sandbox.level.importing.ldtk.layout import level_positions
from sandbox.level.importing.map_files import MapFiles, ParsedFile
from sandbox.level.importing.roles import role_from_name
from sandbox.level.importing.source_map import MapLayer, SourceMap, parse_color
from sandbox.level.importing.worlds import JOIN_HINT, PlacedRoom, find_level, join_rooms, list_names


class LdtkReader:
    """Parses an LDtk project file, and converts one of its levels or a whole world."""

    def __init__(self, files: MapFiles) -> None:
        self._files, self._file = files, ParsedFile.from_json(files.read_text(files.path))
        project = self._file.validate(LdtkProject)
        self._layers = LayerReader(files, project.definitions)
        self._worlds = [
            (world.layout, {f"{prefix}{level.name}": level for level in world.levels})
            for prefix, world in (("", project), *((f"{world.name}/", world) for world in project.worlds))
        ]
        self._levels = {name: level for _, levels in self._worlds for name, level in levels.items()}
        if not self._levels:
            self._file.fail(("levels",), "this project has no levels")
        self._loaded: dict[str, LdtkLevel] = {}
        # The first level with a player is the default, and that player sets the scale of them all.
        self._player_level, self._player_height = next(self._players(), (next(iter(self._levels)), 0))

    def read(self, level_name: str | None) -> SourceMap:
        """Convert the named level; by default, the first that contains a player."""
        name = self._choose_level(level_name)
        source = self._convert(name)
        if others := [other for other in self._levels if other != name]:
            source.notes.append(f"This is the level {name}. The others are {list_names(others)}.")
        if len(self._world_of(name)[1]) > 1:
            source.notes.append(JOIN_HINT)
        return source

    def read_world(self, level_name: str | None) -> SourceMap:
        """Join the levels of the world that holds the named level, which is where the player starts."""
        start = self._choose_level(level_name)
        layout, levels = self._world_of(start)
        if len(levels) > ROOMS.maximum:
            self._file.fail(("levels",), ROOMS.message(len(levels)))
        positions, notes = level_positions(layout, {name: self._load(name) for name in levels}, start)
        rooms = [PlacedRoom(name, self._convert(name), position) for name, position in positions.items()]
        source = join_rooms(self._files.path.stem, rooms, start)
        source.levels = list(self._levels)
        source.notes += notes
        if others := [name for name in self._levels if name not in levels]:
            source.notes.append(f"Other worlds hold {list_names(others)}; name one with --level to join its world.")
        return source

    def _world_of(self, name: str) -> tuple[str | None, dict[str, LdtkLevel]]:
        """Return the layout and the levels of a level's world."""
        return next(world for world in reversed(self._worlds) if name in world[1])

    def _choose_level(self, level_name: str | None) -> str:
        """Return the level's full name. `level_name` may differ in case, and may omit the world."""
        if level_name is None:
            return self._player_level
        return find_level(self._file, "levels", level_name, list(self._levels))

    def _load(self, name: str) -> LdtkLevel:
        """Return a level with its layers, reading its own file if it has one."""
        if name not in self._loaded:
            level = self._levels[name]
            if level.layers is None and level.file:
                file = self._files.read_text(resolve_asset_path(self._files.path.parent, level.file))
                level = ParsedFile.from_json(file).validate(LdtkLevel)
            self._loaded[name] = level
        return self._loaded[name]

    def _players(self) -> Iterator[tuple[str, int]]:
        """Yield each player's level and height. A level's own file is read only once the search gets to it."""
        for name in self._levels:
            with suppress(LevelError):  # it is reported if that level is converted
                for layer in self._load(name).layers or ():
                    for player in (each for each in layer.entities if role_from_name(each.name) == "spawn"):
                        yield name, entity_size(player, self._layers.definition_of(player))[1]

    def _convert(self, name: str) -> SourceMap:
        level = self._load(name)
        layers = self._layers.layers(level)
        grid_size = _tile_size(level, layers)
        return SourceMap(
            level.name,
            (grid_size, grid_size),
            (0, 0, level.width, level.height),
            layers,
            parse_color(level.color)[0],
            player_height=self._player_height,
            parallax_origin=(level.width / 2, level.height / 2),
            levels=list(self._levels),
            level=name,
        )


def _tile_size(level: LdtkLevel, layers: list[MapLayer]) -> float:
    """Return the cell size in pixels of the front IntGrid layer that may be ground, or else of the coarsest layer."""
    grids = [layer for layer in reversed(layers) if layer.solid_by_default]
    ground = [layer for layer in grids if layer.items and role_from_name(layer.name) not in ("scenery", "ignore")]
    sizes = (layer.cell_size[0] for layer in ground or grids)
    return next(sizes, float(max((layer.grid_size for layer in level.layers or ()), default=16)))
