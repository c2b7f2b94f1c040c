"""Lists what a level has that its Godot project does not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from sandbox.export.godot.assets import BLEND_SHADERS
from sandbox.export.godot.scene.tuning import zone_properties
from sandbox.export.godot.scene.type_scripts import builtin_script, needs_own_script
from sandbox.export.level_start import StartingObject
from sandbox.level.loading import Level
from sandbox.level.objects.art import FIXED
from sandbox.render.export.flat_meshes import terrain_reach

PRECISE_DISTANCE = 4000.0  # m from the origin, within which float32 resolves half a millimetre

_MAX_NAMES = 6


def omissions(level: Level, objects: Sequence[StartingObject]) -> list[str]:
    """Return a sentence for each thing that did not carry over. `level` is as the user gave it."""
    return [*_scripts(level, objects), *_zones(level), *_world(level), *_looks(level, objects)]


def _names(names: Iterable[str]) -> str:
    listed = list(dict.fromkeys(names))
    more = f" and {len(listed) - _MAX_NAMES:,} more" if len(listed) > _MAX_NAMES else ""
    return ", ".join(listed[:_MAX_NAMES]) + more


def _scripts(level: Level, objects: Sequence[StartingObject]) -> Iterator[str]:
    scripted = [each.obj for each in objects if needs_own_script(each.obj)]
    counts = Counter((obj.kind, builtin_script(obj)) for obj in scripted)
    if placeholders := [f"{kind} ({count:,})" for (kind, path), count in counts.items() if not path]:
        yield f"The behaviour of these types, which goes in their scripts in types/: {', '.join(placeholders)}."
    if derived := [f"{kind} ({Path(path).stem})" for kind, path in counts if path]:
        yield f"What these types add to the built-in type that each acts as: {', '.join(derived)}."
    if mechanics := _names(each.name for each in level.layout.mechanics):
        yield f"Mechanics, with their settings and buttons: {mechanics}."
    if held := _names(each.name for each in objects if each.behaviour and each.behaviour.jointed):
        yield f"Joints. The bodies that they hold are frozen: {held}."


def _zones(level: Level) -> Iterator[str]:
    for index, values in level.zone_values.items():
        if missing := zone_properties(level, values)[1]:
            yield f"The zone {level.layout.name_of(index)} does not change {_names(missing)}."


def _world(level: Level) -> Iterator[str]:
    layout, params = level.layout, level.params
    if layout.terrain:
        yield (
            f"Endless terrain more than {terrain_reach(level):g} m from the spawn, where invisible walls end the "
            "level. --set render.draw_distance=METRES changes that."
        )
    if level.space:
        started = ", in which this level starts" * level.explored
        yield f"The explorer in curved space{started}, and the space's tiling. The player and the bend are exported."
    if np.abs(layout.bounds).max() > PRECISE_DISTANCE:
        yield f"The floating origin. Movement will jitter where the level is over {PRECISE_DISTANCE:,g} m out."
    if params.camera.mode == "side":
        yield "The side view. The follow camera is exported."
    elif params.camera.mode != "follow":
        yield f"The {params.camera.mode} camera starts in its place, but then keeps its offset from the player."
    if params.stereo.mode != "off" or params.vr.emulate:
        yield "VR and stereo."
    if level.project and len(level.project.levels) > 1:
        yield "The project's other levels, and its title, pause and end screens."


def _looks(level: Level, objects: Sequence[StartingObject]) -> Iterator[str]:
    layout, look = level.layout, level.params.look
    if any(layer.scrolling != FIXED for layer in layout.art):
        yield "Parallax. Art layers stand still, and repeat only as far as the level's ends."
    if any(getattr(piece, "sequence", None) for layer in layout.art for piece in layer.pieces):
        yield "Animated art, which shows its first frame."
    if blended := _names(layer.blend for layer in layout.art if layer.blend not in ("normal", *BLEND_SHADERS)):
        yield f"Blend modes that Godot lacks, which are approximated with transparency: {blended}."
    grassy = layout.terrain and any(layer.type == "grass" for layer in layout.terrain.scatter)
    if grassy or any(each.obj.billboard_size for each in objects):
        yield "Grass and other billboards."
    if effects := _names(name for name in ("vignette", "depth_of_field") if getattr(look, name)):
        yield f"Post-processes: {effects}."
    yield "Sound, particles, text in the world, and grabbing with the mouse."
