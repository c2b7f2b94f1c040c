"""Puts the level's scene together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.export.godot.assets import BLEND_SHADERS, Assets
from sandbox.export.godot.axes import FLIP_Z, Pose
from sandbox.export.godot.files.text_resources import External, Node
from sandbox.export.godot.files.values import numbers, vector
from sandbox.export.godot.scene.ground import ground_bodies, is_plain_ground
from sandbox.export.godot.scene.looks import chunk_nodes, script
from sandbox.export.godot.scene.objects import ObjectNodes
from sandbox.export.godot.scene.surroundings import surroundings
from sandbox.export.godot.scene.tuning import BEND, CAMERA
from sandbox.export.godot.scene.type_scripts import has_second_look
from sandbox.export.level_start import StartingObject
from sandbox.level.level_data import LevelData
from sandbox.level.loading import Level
from sandbox.render.export.flat_meshes import FlatMeshes, FlatPart
from sandbox.render.frame import Frame
from sandbox.render.geometry.faces import FIRST_OBJECT_ID, GROUND_ID
from sandbox.state import TICK_RATE, Snapshot

PLAYER_SCENE = "player/player.tscn"

_FAR = 1e5  # m; where a level has no limit
_SETTLED = 10 * TICK_RATE  # ticks after which a triggered object's animation is over


def level_scene(frame: Frame, objects: Sequence[StartingObject], meshes: FlatMeshes, assets: Assets) -> Node:
    level, layout = frame.level, frame.level.layout
    player = Node("Player", External("PackedScene", PLAYER_SCENE))
    player.properties |= Pose.in_plane(layout, frame.snapshot.player.at).properties()
    camera = Node("CameraFocus", "Node3D", script(CAMERA) | {"player": player})
    camera.add(Node("Camera", "Camera3D", {"current": True, "near": 0.2}))
    bend = Node("Bend", "Node3D", script(BEND) | {"target": player, "focus": camera, "period": vector(layout.periods)})
    root = Node(
        "Level", "Node3D", script("level/level.gd") | {"player": player, "camera": camera, "bend": bend}, ("level",)
    )
    root.properties |= _rules(level)
    hud = Node("Hud", External("PackedScene", "level/hud.tscn"), {"visible": level.params.look.hud})
    hud.properties["total"] = sum(each.obj.role == "coin" and each.obj.consumable for each in objects)
    root.children = [bend, player, camera, hud, *surroundings(frame, meshes, assets)]
    root.children += _contents(level, frame.snapshot, objects, meshes, assets)
    return root


def _rules(level: Level) -> dict[str, Any]:
    layout = level.layout
    high = layout.to_3d(np.minimum(layout.kill_bounds, _FAR), _FAR)
    low = -high
    if not layout.on_floor:
        low[1], high[1] = layout.kill_y, layout.kill_top
    return {
        "on_floor": layout.on_floor,
        "period": vector(np.abs(layout.to_3d(layout.periods) * FLIP_Z)),
        "kill_box": numbers("AABB", [low, high - low]),
        "gravity": float(level.params.physics.gravity),
    }


def _contents(
    level: Level, snapshot: Snapshot, objects: Sequence[StartingObject], meshes: FlatMeshes, assets: Assets
) -> list[Node]:
    looks, scenery = (
        _by_key(meshes.objects(snapshot)),
        meshes.scenery(with_coins=False, blend_modes=tuple(BLEND_SHADERS)),
    )
    two_looks = {each.key for each in objects if has_second_look(each.obj)}
    looks |= _by_key(meshes.animated_objects(snapshot, two_looks))
    second_looks = _by_key(meshes.animated_objects(_all_triggered(level.layout, snapshot), two_looks))
    assets.order_art(scenery)
    nodes = ObjectNodes(level, assets, looks, second_looks).build(each for each in objects if not is_plain_ground(each))
    named = {each.key for each in objects}
    scenery += [part for key, parts in looks.items() if key not in named for part in parts]
    ground = [part for part in scenery if part.object_id == GROUND_ID]
    others = [part for part in scenery if part.object_id != GROUND_ID]
    bodies = ground_bodies(level, [each for each in objects if is_plain_ground(each)])
    return [
        Node("Ground", "Node3D", children=[*bodies, *chunk_nodes(assets, "ground", ground)]),
        Node("Scenery", "Node3D", children=chunk_nodes(assets, "scenery", others)),
        Node("Objects", "Node3D", children=nodes),
    ]


def _by_key(parts: list[FlatPart]) -> dict[int, list[FlatPart]]:
    by_key = defaultdict[int, list[FlatPart]](list)
    for part in parts:
        by_key[part.object_id - FIRST_OBJECT_ID].append(part)
    return dict(by_key)


def _all_triggered(layout: LevelData, start: Snapshot) -> Snapshot:
    """Return a snapshot in which everything was triggered long ago, and no goal lacks coins."""
    return replace(start, tick=start.tick + _SETTLED, touched=np.zeros(len(layout.objects), np.int64), coins=2**31)
