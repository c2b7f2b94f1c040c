"""Chooses the mesh parts of each object and mechanic: from its script's look, its keys, or the plain look."""

from __future__ import annotations

from typing import NamedTuple

from sandbox.api.looks.data import ScreenText
from sandbox.level.assets.cache import Assets
from sandbox.level.assets.script_assets import ScriptAssetCache
from sandbox.level.loading import Level
from sandbox.level.objects.base import BoxDef, ObjectDef
from sandbox.level.objects.joints import is_joint
from sandbox.level.scripts.models import first_animation
from sandbox.level.scripts.views import Look, LookCache, ScriptErrorLog
from sandbox.level.scripts.views.calls import is_project_function
from sandbox.level.scripts.views.class_defaults import without_overridden_defaults
from sandbox.level.scripts.views.reader import is_script_object
from sandbox.render.geometry.mesh_batch import MeshCache
from sandbox.render.looks.appearance import object_parts
from sandbox.render.looks.parts.convert import mesh_parts
from sandbox.render.looks.parts.solids import Owner
from sandbox.render.looks.registry import MeshPart, plain_look
from sandbox.render.looks.world.ground import MeshOptions
from sandbox.render.scene.instance_table import PlacedPart, place_part
from sandbox.state import Snapshot


class LookSources(NamedTuple):
    """What meshes are built from, besides a level and a snapshot."""

    options: MeshOptions
    assets: Assets
    script_assets: ScriptAssetCache
    errors: ScriptErrorLog


class ObjectLooks:
    """The mesh parts of everything in one layout, as of the last snapshot given."""

    def __init__(self, level: Level, snapshot: Snapshot, sources: LookSources) -> None:
        self.layout, self.sources, self._player = level.layout, sources, level.params.player
        self.cache = LookCache(level, snapshot, sources.errors)
        self._has_scripts = level.layout.registry.has_scripts
        self.is_started = snapshot.scripted

    def advance(self, level: Level, snapshot: Snapshot) -> set[int]:
        """Move to another snapshot. Returns the keys whose parts may have changed."""
        changed, player = self.cache.advance(level, snapshot), level.params.player
        if self._has_scripts and player != self._player:  # mechanics take the player's size and colour
            changed.update(range(-len(self.layout.mechanics), 0))
        self._player = player
        return changed

    def can_change(self, index: int) -> bool:
        """Return whether a script could move, hide or redraw one of the level's objects. Call `parts` first."""
        return (self._has_scripts and is_script_object(self.layout.objects[index])) or not self.cache.is_constant(index)

    def parts(self, key: int) -> tuple[ObjectDef | None, list[MeshPart]]:
        """Return the definition that a key is drawn from, and its parts."""
        objects = self.layout.objects
        if 0 <= key < len(objects) and not is_script_object(objects[key]):
            return objects[key], self._object_parts(key, objects[key], None)
        if (look := self.cache.look(key)) is None:
            return None, []
        if look.obj is None:
            return self._mechanic_parts(key, look)
        obj = without_overridden_defaults(look.obj)
        obj = obj.model_copy(update={"color": color}) if (color := self.cache.engine(key).color) else obj
        return obj, self._object_parts(key, obj, look)

    def placed(self, mesh_cache: MeshCache, key: int) -> list[PlacedPart]:
        (obj, parts), engine = self.parts(key), self.cache.engine(key)
        return [place_part(mesh_cache, self.layout, key, obj, part, engine) for part in parts] if obj else []

    def _object_parts(self, key: int, obj: ObjectDef, look: Look | None) -> list[MeshPart]:
        options, assets, script_assets, _ = self.sources
        if obj.hidden and not options.plain:
            return []
        parts = look.parts if look else None
        if look and self._has_scripts:
            assets = script_assets.with_files(assets, key, look)
            if not self.is_started and all(type(part.shape) is ScreenText for part in parts or ()):
                parts = None  # the editor shows an invisible object, so that it can be found and picked
        if not options.plain:
            return object_parts(obj, assets, parts, look.animation if look else None)
        if look and parts is not None and _shows_parts_when_plain(look, obj) and not (obj.sprite or obj.model):
            return mesh_parts(parts, Owner(obj.size_3d, obj.on_floor), assets, look.animation or first_animation(obj))
        return plain_look(obj)

    def _mechanic_parts(self, key: int, look: Look) -> tuple[ObjectDef | None, list[MeshPart]]:
        """Treat a mechanic as an object with the player's size and colour, whose centre is at the player's feet."""
        if all(type(part.shape) is ScreenText for part in look.parts or ()):
            return None, []
        player, on_floor = self._player, self.layout.on_floor
        # On a floor, a part that is placed in the play plane would be half buried.
        owner = Owner((player.width, player.height, player.width), on_floor, on_floor * player.height / 2)
        assets = self.sources.script_assets.with_files(self.sources.assets, key, look)
        return BoxDef.model_construct(at=(0, 0), color=player.color), mesh_parts(look.parts or (), owner, assets)


def _shows_parts_when_plain(look: Look, obj: ObjectDef) -> bool:
    """A built-in object is its plain shape, unless that would hide where it is: ropes and joints leave their boxes."""
    return is_project_function(look.script.look) or obj.role == "rope" or is_joint(type(obj))
