"""The start, the goal and the other objects, from names that are in no list or say too little."""

import json

import numpy as np
import pytest
from PIL import Image

from sandbox import Simulation, load_level
from sandbox.level.importing.roles import role_from_name, weak_role_from_name
from tests.helpers import RIGHT, hold
from tests.level.importing.map_writers import (
    cells,
    ldtk_layer,
    ldtk_level,
    objects,
    properties,
    write_ldtk,
    write_tiled,
)
from tests.level.importing.roles.layouts import FLOOR, SIGNS, START, Guess, box, marks, tiles

GROUND = tiles("Ground", FLOOR)


@pytest.mark.parametrize(
    ("role", "names"),
    {
        "goal": ["lvlend", "exitzone", "NextLevel", "Salida"],
        "spawn": ["playerspawn", "startpos", "begin", "Início"],
        "solid": ["groundlayer", "Colisões", "collisons", "coll", "Chão"],
        "scenery": ["backg", "backround", "BGTiles", "Hintergrund"],
        "enemy": ["ennemis", "Gegner", "enemyspawns"],
        "crate": ["Dynamic Items"],
        "platform": ["platfrom", "plat", "Plataformas"],
        None: ["level", "weekend", "collect", "plate", "endless", "mine shaft", "Meta"],
    }.items(),
)
def test_names_that_are_run_together_shortened_misspelt_or_translated(role, names):
    assert [role_from_name(name) for name in names] == [role] * len(names)


def test_a_weak_word_counts_only_at_the_end_of_a_name():
    names = "Mines", "small_box", "PigSpawner", "power_up", "mine shaft", "pig sty"
    assert [weak_role_from_name(name) for name in names] == ["hazard", "crate", "enemy", "coin", None, None]


def test_a_weak_word_gives_way_to_the_layer_and_to_size(guess):
    found = guess(
        objects("Collision", box(0, 7, 16, name="box")),
        objects("Dinge", box(1, 6, name="Player"), box(4, 6, name="Box")),
        objects("Orte", box(8, 1, 6, 5, name="Old mine"), box(3, 1, 6, 5, name="Old mine")),
    )
    assert (found["Collision"], found["Dinge"], found["Orte"]) == (["solid"], ["crate", "spawn"], ["ignore"] * 2)


@pytest.mark.parametrize("count", [1, 3])
def test_the_player_does_not_start_where_something_else_spawns(guess, count):
    meteors = objects("meteor-spawns", *(box(8 + index, 0, 0, 0) for index in range(count)))
    found = guess(GROUND, meteors, objects("begin", box(2, 6)))
    assert load_level(found.path).layout.spawn == (-5.5, 1)


def test_a_lone_spawn_with_any_name_is_the_players(guess):
    assert guess(GROUND, objects("Dinge", box(5, 6, name="MarioSpawn")))["Dinge"] == ["spawn"]


@pytest.mark.parametrize(
    ("marker", "role"),
    [
        (box(14, 6, name="Sofa"), "goal"),
        (box(7, 6, name="Sofa"), "ignore"),
        (box(14, 6, name="Sign"), "ignore"),
        (box(14, 6, name="Sofa", properties=properties(says="Well done")), "ignore"),
    ],
)
@pytest.mark.parametrize("start", [[START], []])
def test_a_lone_marker_at_the_far_end_is_the_goal(guess, marker, role, start):
    assert guess(GROUND, *start, objects("Orte", marker))["Orte"] == [role]


def test_a_door_of_several_cells_is_one_goal(guess):
    door = tiles("Door", *["..............BB"] * 2, "")
    assert guess(GROUND, START, door)["Door"] == {"B": "goal"}


def test_other_tiles_in_the_goals_layer_do_not_end_the_level_early(guess):
    found = guess(GROUND, START, tiles("Flag", ".....P........B", ""))
    assert found["Flag"] == {"P": "scenery", "B": "goal"}


def test_many_objects_of_a_class_are_enemies_on_the_ground_and_pickups_in_the_air(guess):
    hens, eggs = ([box(column, row, name=name) for column in range(4, 14, 2)] for name, row in (("Huhn", 6), ("Ei", 2)))
    found = guess(GROUND, START, objects("Unten", *hens), objects("Oben", *eggs))
    assert (set(found["Unten"]), set(found["Oben"]), found.doubts) == ({"enemy"}, {"coin"}, [])


def test_markers_at_the_ends_of_floors_are_not_enemies(guess):
    turns = objects("Wende", *(box(column, 6) for column in (3, 5, 8, 10, 15)))
    assert set(guess(tiles("Ground", "####.####.######"), START, turns)["Wende"]) == {"ignore"}
    sliver = box(8, 5, 0.1, 2, properties=properties(enemy=True))
    assert guess(START, objects("Collision", box(0, 7, 16), sliver))["Collision"] == ["ignore", "solid"]


def test_a_flat_shape_between_walls_is_a_ledge(guess):
    walls = tiles("Ground", *["....#..#"] * 5, FLOOR)
    shelves = objects("Bretter", box(5, 3, 2, name="Brett"), box(9, 3, 2, name="Lose"))
    assert guess(walls, START, shelves)["Bretter"] == ["ignore", "one_way"]


def test_a_tiles_properties_outweigh_its_class(guess):
    marked = marks(
        B={"type": "Terrain", "properties": properties(collision=0)},
        P={"properties": properties(collidable=True, platform=True)},
        o={"properties": properties(collidable=True, name="coin")},
        w={"properties": properties(collision="platform")},
    )
    found = guess(tiles("Ebene", "...BPow", "", FLOOR), START, marked=[*marked, {"id": 0, "type": "Terrain"}])
    assert found["Ebene"] == {"B": "scenery", "P": "one_way", "o": "coin", "w": "one_way", "#": "solid"}


def test_marks_count_in_a_layer_that_is_ground_despite_its_name(guess):
    marked = [{"id": 0, "properties": properties(collider=True)}]
    found = guess(tiles("Background", "......B", FLOOR), START, marked=marked)
    assert found["Background"] == {"B": "scenery", "#": "solid"}


def test_a_few_tiles_of_a_hazard_layer_that_only_cover_ground_are_its_picture(guess):
    acid = tiles("Acid", ".........B", "", "", "....PPPPP")
    found = guess(tiles("Ground", ".........#", "", "", "####.....#######"), START, acid)
    assert found["Acid"] == {"B": "scenery", "P": "hazard"}


def test_an_intgrid_value_called_foreground_is_the_ground(tmp_path):
    layer = ldtk_layer("Karte", "IntGrid", intGridCsv=[0] * 32 + [1] * 8)
    assert Guess(write_ldtk(tmp_path, ("fg",), levels=[ldtk_level("One", layer)]))["Karte"] == ["solid"]


def test_a_tower_with_no_start_is_climbed_from_its_foot(tmp_path):
    rows = [
        [int(row % 4 == 3 and (row == 19 or (column < 4) == (row % 8 == 3))) for column in range(8)]
        for row in range(20)
    ]
    level = load_level(write_tiled(tmp_path, cells("Ground", rows), size=(8, 20)))
    assert (level.layout.spawn[1], level.params.player.jump_height) == (1, 4.3)


@pytest.mark.parametrize("names", [("SlopeLeft", "SlopeRight"), ("ramp_right", "ramp_left")])
def test_intgrid_slopes_are_walked_up_whichever_way_they_are_named(tmp_path, names):
    layer = ldtk_layer("Karte", "IntGrid", intGridCsv=[0] * 24 + [0, 0, 0, 2, 1, 3, 0, 0] + [1] * 8)
    hero = ldtk_layer("Dinge", "Entities", entityInstances=[{"__identifier": "Player", "px": [16, 48]}])
    path = write_ldtk(tmp_path, ("Dirt", *names), levels=[ldtk_level("One", hero, layer)])
    route = [each.player.at for each in hold(Simulation(load_level(path)), RIGHT, 240)]
    assert (max(y for _, y in route), *route[-1]) == pytest.approx((2, 3.65, 1), abs=0.1)


def test_a_coarse_background_grid_does_not_set_the_scale(tmp_path):
    sky = ldtk_layer("Background", "IntGrid", intGridCsv=[1, 1]) | {"__gridSize": 64, "__cWid": 2}
    ground = ldtk_layer("Blocks", "IntGrid", intGridCsv=[0] * 32 + [1] * 8)
    assert load_level(write_ldtk(tmp_path, levels=[ldtk_level("One", sky, ground)])).layout.width == 8


def test_a_platform_with_a_point_field_moves(tmp_path):
    target = {"__identifier": "Target", "__type": "Point", "__value": {"cx": 5, "cy": 1}}
    lift = {"__identifier": "Platform", "px": [16, 16], "width": 32, "height": 8, "fieldInstances": [target]}
    layers = (
        ldtk_layer("Dinge", "Entities", entityInstances=[lift]),
        ldtk_layer("Karte", "IntGrid", intGridCsv=[0] * 32 + [1] * 8),
    )
    assert Guess(write_ldtk(tmp_path, levels=[ldtk_level("One", *layers)]))["Dinge"] == ["moving"]


def test_a_tile_keeps_its_key_when_its_image_or_its_tileset_is_missing(guess, tmp_path):
    path = guess(tiles("Ground", "...BP", "", FLOOR), START).path

    def roles(key):
        (found,) = (
            each for layer, each in Guess(path, {key: "hazard"}).classifier.roles.items() if layer.name == "Ground"
        )
        return list(found.values())

    assert roles("Ground: sheet 32,0") == ["solid", "hazard", "solid"]
    (tmp_path / "sheet.png").unlink()
    assert roles("Ground: sheet 32,0") == ["solid", "hazard", "solid"]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"tilesets": [{"firstgid": 1, "source": "gone.tsx"}]}))
    assert roles("Ground: gone #2") == ["solid", "hazard", "solid"]


def test_colliding_tiles_in_scenery_are_doubted_unless_they_are_the_grounds(guess):
    marked = [{"id": SIGNS.index(sign), "properties": properties(collides=True)} for sign in "#B"]
    doubts = [guess(GROUND, START, tiles("Decor", f"....{sign}", ""), marked=marked).doubts for sign in "#B"]
    assert (doubts[0], len(doubts[1]), "marked as colliding" in doubts[1][0]) == ([], 1, True)


def test_a_picture_of_an_exit_at_the_far_end_is_the_goal_of_a_map_that_has_none(tmp_path):
    names = "grass", "signExit", "signRight"
    for name in names:
        Image.new("RGBA", (16, 16), "brown").save(tmp_path / f"{name}.png")
    images = [{"id": n, "image": f"{name}.png", "imagewidth": 16, "imageheight": 16} for n, name in enumerate(names)]
    tileset = {"name": "pack", "tilewidth": 16, "tileheight": 16, "columns": 0, "tilecount": 3, "tiles": images}
    layers = cells("Ground", [[0] * 16, [1] * 16]), cells("Foreground", [[0, 3, *[0] * 12, 2, 0], [0] * 16])
    level = load_level(write_tiled(tmp_path, *layers, size=(16, 2), tileset=tileset))
    assert [each.at[0] for each in level.layout.objects if each.kind == "goal"] == [6.5]


def test_one_of_a_family_of_unknown_names_is_not_the_goal(guess):
    assert guess(GROUND, START, objects("A", box(14, 6, name="crusherY")))["A"] == ["goal"]
    assert (
        guess(GROUND, START, objects("A", box(5, 6, name="crusherX"), box(14, 6, name="crusherY")))["A"]
        == ["ignore"] * 2
    )


def test_a_tile_is_listed_under_the_mark_that_gives_its_role(guess):
    marked = marks(
        **{"#": {"properties": properties(collides=True)}, "L": {"properties": properties(collides=True, lethal=True)}}
    )
    found = guess(tiles("Karte", "####LL##########"), START, marked=marked).classifier
    listed = {
        found.class_name(layer, kind): role for layer, roles in found.roles.items() for kind, role in roles.items()
    }
    assert listed == {"collides": "solid", "lethal": "hazard", "Player": "spawn"}


def test_a_long_thin_shape_is_a_platforms_track_and_a_made_up_path_stays_in_the_map(guess):
    lifts = objects("Moving", box(5, 0, 0.35, 6), box(13, 3, 2, 0.5))
    moving = [
        each for each in load_level(guess(GROUND, START, lifts).path).layout.objects if getattr(each, "path", None)
    ]
    assert [np.subtract(each.path[-1], each.at).tolist() for each in moving] == [[0, 6], [-3, 0]]
