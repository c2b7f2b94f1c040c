"""Roles that follow from a map's geometry and art. The maps copy common layouts, with names that are in no list."""

import json
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageDraw

from sandbox import load_level
from tests.level.importing.map_writers import (
    cells,
    ldtk_layer,
    ldtk_level,
    objects,
    properties,
    write_ldtk,
    write_tiled,
)
from tests.level.importing.roles.layouts import (
    FLOOR,
    GOAL,
    HEIGHT,
    SKY,
    START,
    WIDTH,
    Guess,
    box,
    marks,
    run_right,
    tiles,
)


def test_a_typed_shape_does_not_drop_the_untyped_floor_beside_it(guess):
    shapes = objects("Collisions", box(0, 7, 16), box(10, 4, 3, type="Platform"))
    found = guess(tiles("Background", "..........BBB", "", "", FLOOR), START, shapes)
    assert found["Collisions"] == ["one_way", "solid"]
    assert run_right(found.path) == pytest.approx((7.65, 1, 0), abs=0.02)


@pytest.mark.parametrize("mark", [{"type": "OneWay"}, {"type": "brick"}])
def test_a_few_marked_tiles_do_not_drop_the_rest_of_the_ground(guess, mark):
    for name in ("Ground", "Ebene"):
        assert guess(tiles(name, "...BB", "", FLOOR), START, marked=marks(B=mark))[name]["#"] == "solid"


@pytest.mark.parametrize("clear", [(0, 0, 0, 0), SKY])
def test_shapes_over_drawn_tiles_are_solid_and_those_in_the_air_are_not(guess, clear):
    art = tiles("graphics", "...B?B", "", "........PP", "..*.....PP", FLOOR, fill="s" if clear == SKY else ".")
    found = guess(
        art,
        objects("tierra", box(0, 7, 16)),
        objects("tubos", box(8, 5, 2, 2)),
        objects("ladrillos", box(3, 3), box(5, 3)),
        objects("coins", box(4, 3)),
        objects("goombas", box(6, 6)),
        objects("tortugas", box(12, 6)),
        objects("musica", box(11, 1, 4, 2)),
        clear=clear,
    )
    names = ("tierra", "tubos", "ladrillos", "coins", "tortugas", "musica")
    assert [set(found[name]) for name in names] == [{"solid"}] * 4 + [{"enemy"}, {"ignore"}]
    assert (set(found["graphics"].values()), found.doubts) == ({"scenery"}, [])
    reasons = {layer.name: set(each.values()) for layer, each in found.classifier.reasons.items()}
    assert reasons["tubos"] == {'its shapes lie exactly over the tiles of "graphics"'}


def test_a_trigger_over_its_picture_is_not_solid(guess):
    shop = objects("Orte", box(8, 5, 1, 2, name="Laden", properties=properties(text="Hallo")))
    assert guess(tiles("Ground", FLOOR), tiles("Bilder", "........P", "........P", ""), shop)["Orte"] == ["ignore"]


def test_shapes_over_the_features_of_a_painted_background(guess, tmp_path):
    picture = Image.new("RGB", (256, 128), "skyblue")
    for corners in ((0, 112, 255, 127), (96, 80, 127, 111)):
        ImageDraw.Draw(picture).rectangle(corners, "sienna")
    picture.save(tmp_path / "painting.png")
    found = guess(
        {"type": "imagelayer", "name": "Bild", "image": "painting.png"},
        objects("Formen", box(0, 7.1, 16), box(6, 4.9, 2, 2)),
        objects("Zonen", box(10, 2, 4, 2)),
    )
    assert (found["Formen"], found["Zonen"]) == (["solid"] * 2, ["ignore"])


def test_shapes_that_trace_a_tile_layer_are_the_ground_in_its_place(guess):
    shapes = objects("Collisions", box(0, 7, 16), box(4, 4, 3, 0.25, type="Platform"))
    found = guess(tiles("Terrain", "....BBB", "", "", FLOOR), shapes)
    assert (found["Terrain"], found["Collisions"]) == ({"#": "solid", "B": "scenery"}, ["one_way", "solid"])


def test_a_hidden_layer_that_traces_the_art_is_the_ground(guess):
    art = tiles("Bild", "..........ww", ".....BB...ww", FLOOR)
    found = guess(art, tiles("Meta", ".....??", "?" * WIDTH, visible=False))
    assert (found["Meta"], set(found["Bild"].values())) == ({"?": "solid"}, {"scenery"})


@pytest.mark.parametrize("name", ["Bounds", "Raum", "Kill"])
def test_a_rectangle_around_the_player_is_left_out(guess, name):
    found = guess(tiles("Ground", FLOOR), START, objects(name, box(0, 0, 16, 8)))
    assert (found[name], found.doubts) == (["ignore"], [])


@pytest.mark.parametrize("actors", [[START], []])
def test_a_back_wall_is_not_solid(guess, actors):
    found = guess(tiles("Walls", *["w" * 12] * 5), tiles("Floor", FLOOR), *actors)
    assert (found["Walls"], found["Floor"]) == ({"w": "scenery"}, {"#": "solid"})


@pytest.mark.parametrize("actors", [[START], []])
@pytest.mark.parametrize("name", ["Welt", "Ground"])
def test_one_opaque_layer_is_split_into_sky_scenery_and_ground(guess, name, actors):
    layer = tiles(name, "...B?B", "", "........./", "..*...../h/..PP", FLOOR, fill="s")
    roles = guess(layer, *actors, clear=SKY)[name]
    assert {sign for sign, role in roles.items() if role == "solid"} == set("#B?P")


def test_of_unnamed_layers_the_ground_is_the_one_that_is_opaque_and_exposed(guess):
    found = guess(
        tiles("Ebene 1", fill="s"),
        tiles("Ebene 2", *["w" * WIDTH] * 5),
        tiles("Ebene 3", "...BB", FLOOR),
        tiles("Ebene 4", *["*" * WIDTH] * 2, ""),
    )
    assert [set(found[f"Ebene {n}"].values()) for n in (1, 2, 3, 4)] == [{"scenery"}] * 2 + [{"solid"}, {"scenery"}]


@pytest.mark.parametrize("name", ["Foreground", "Ebene", "Items", "Fire cave"])
def test_the_floor_is_what_the_start_stands_on_whatever_it_is_called(guess, name):
    found = guess(tiles(name, FLOOR), tiles("Blocks", "........BB", "", "", ""), START)
    assert found[name] == {"#": "solid"}


def test_spikes_ladders_and_coins_are_known_by_their_outlines(guess):
    found = guess(tiles("Ebene", "...H..ooo", "...H", "...H.^^..*", FLOOR), START)
    assert found["Ebene"] == {"#": "solid", "H": "ladder", "o": "coin", "^": "hazard", "*": "scenery"}


@pytest.mark.parametrize(("name", "water"), [("Ground", "solid"), ("Ebene", "scenery")])
def test_lava_in_a_pit_kills_and_water_is_entered_unless_its_layer_is_named_as_ground(guess, name, water):
    found = guess(tiles(name, "####~~##lll#####", "####WW##LLL#####"), objects("Dinge", box(7, 5, name="Player")))
    assert found[name] == {"#": "solid", "l": "hazard", "L": "hazard", "~": water, "W": water}
    assert run_right(found.path)[2] > 0


def test_lava_in_a_layer_of_its_own_kills(guess):
    assert guess(tiles("Ebene", "........lll"), tiles("Ground", "########...#####"), START)["Ebene"] == {"l": "hazard"}


@pytest.mark.parametrize(
    "rows",
    [
        ("####WW##LLL#####",),  # ice and red brick, set in a floor
        ("....~~..lll", "", FLOOR),  # ledges in the air
        ("....~~..lll", FLOOR),  # steps, with open sides
    ],
)
def test_ground_of_a_liquids_colour_stays_ground(guess, rows):
    assert set(guess(tiles("Ground", *rows), START)["Ground"].values()) == {"solid"}


def test_a_shape_over_spikes_is_a_hazard(guess):
    found = guess(tiles("Ground", FLOOR), tiles("Decor", ".....^^", ""), objects("Zacken", box(5, 6, 2)))
    assert found["Zacken"] == ["hazard"]


def test_a_cave_and_tiles_with_misleading_names_stay_solid(guess):
    cave = tiles("Ground", *[FLOOR] * 5, "####B.......####", "####BBBBBBBB####", FLOOR)
    assert guess(cave, marked=marks(B={"type": "grassLight"}))["Ground"] == {"#": "solid", "B": "solid"}


def test_a_sensor_tile_is_not_solid_and_marked_spikes_hurt_in_the_foreground(guess):
    marked = marks(**{"w": {"properties": properties(sensor=True)}, "^": {"type": "spike"}})
    found = guess(tiles("Collision", "...w", FLOOR), tiles("Foreground", "......^", ""), marked=marked)
    assert (found["Collision"], found["Foreground"]) == ({"#": "solid", "w": "scenery"}, {"^": "hazard"})


def test_floating_ledges_are_one_way(guess):
    assert guess(tiles("Ground", FLOOR), tiles("Bretter", "....---", "", "", ""))["Bretter"] == {"-": "one_way"}


def test_a_layer_is_ground_if_the_goal_is_out_of_reach_without_it(guess):
    steps = tiles("Kisten", "..........PP", "..........PP", "..........PP", "")
    cliff = tiles("Ground", *[".............###"] * 6, FLOOR)
    high, low = objects("Ziel", box(14, 0, name="Exit")), objects("Ziel", box(6, 6, name="Exit"))
    high["objects"][0] |= {"height": 4}
    assert guess(cliff, steps, START, high)["Kisten"] == {"P": "one_way"}
    assert guess(cliff, steps, START, low)["Kisten"] == {"P": "scenery"}


def test_a_lesser_layer_that_seals_the_goal_off_is_opened(guess):
    cave = tiles("Ground", FLOOR, *[""] * 6, FLOOR)
    assert guess(cave, tiles("Rocks", *["........B"] * 6, ""), START, GOAL)["Rocks"] == {"B": "one_way"}
    assert guess(cave, tiles("Rocks", *["........B"] * 3, ""), START, GOAL)["Rocks"] == {"B": "solid"}


def test_a_lone_far_door_is_the_goal_and_flags_on_the_way_are_checkpoints(guess):
    ground = tiles("Ground", FLOOR)
    assert guess(ground, START, objects("Orte", box(1, 6, name="door"), box(14, 6, name="door")))["Orte"] == [
        "goal",
        "ignore",
    ]
    flags = objects("Orte", box(4, 6, name="FlagGreen"), box(15, 6, name="FlagRed"))
    assert guess(ground, START, flags)["Orte"] == ["checkpoint", "goal"]


def test_a_player_with_a_damage_property_is_still_the_player(guess):
    hero = objects("Dinge", box(1, 6, type="Player", properties=properties(damage=3, camera=True)))
    assert guess(tiles("Ground", FLOOR), hero)["Dinge"] == ["spawn"]


def test_a_tiles_tag_beats_the_default_of_its_intgrid_value(tmp_path):
    values = np.zeros((5, 8), int)
    values[:4, 4], values[4], values[3, 6] = 2, 1, 3
    drawn = [
        {"px": [16 * column, 16 * row], "src": [16 * int(value - 1), 0], "t": int(value - 1)}
        for (row, column), value in np.ndenumerate(values)
        if value
    ]
    layer = ldtk_layer("Karte", "IntGrid", intGridCsv=values.ravel().tolist(), autoLayerTiles=drawn)
    path = write_ldtk(tmp_path, ("Erde", "Saeule", "Zacken"), levels=[ldtk_level("One", layer)])
    project = json.loads(path.read_text())
    tags = [{"enumValueId": "Solid", "tileIds": [0]}, {"enumValueId": "Spikes", "tileIds": [2]}]
    project["defs"]["tilesets"][0]["enumTags"] = tags
    path.write_text(json.dumps(project))
    ((_, roles),) = Guess(path).classifier.roles.items()
    found = {kind.labels.names[0]: role for kind, role in roles.items()}
    assert found == {"Erde": "solid", "Saeule": "scenery", "Zacken": "hazard"}


def test_check_warns_of_a_doubt_until_its_remedy_is_followed(guess, bendbox):
    hens = objects("Tiere", *(box(column, 6, name="Huhn") for column in (5, 8, 11)), box(3, 2, name="Hint"))
    path = guess(tiles("Ground", FLOOR), START, hens).path
    printed = bendbox("check", path).stderr
    assert "warning" in printed
    assert '{"roles": {"Tiere: Huhn": "enemy"}}' in printed
    for role in ("enemy", "ignore"):
        path.with_name("map.bendbox.json").write_text(json.dumps({"roles": {"Tiere: Huhn": role}}))
        assert "warning" not in bendbox("check", path).stderr


def test_an_override_key_changes_its_layer_or_class_and_nothing_else(guess):
    layers = (
        tiles("Ground", "...B", FLOOR),
        tiles("Lava", "......?", ""),
        tiles("Lava", ".........?", ""),
        objects("Dinge", box(3, 1, name="Ground"), box(5, 1, name="Lava"), box(7, 1)),
        objects("Mehr", box(3, 3, name="Lava")),
    )

    def listed(classifier):
        return [
            (classifier.override_key(layer), classifier.override_key(layer, kind), reason.startswith("you set"))
            for layer, reasons in classifier.reasons.items()
            for kind, reason in reasons.items()
        ]

    rows = listed(guess(*layers, marked=marks(B={"type": "brick"})).classifier)
    assert (len({row[0] for row in rows}), len({row[1] for row in rows})) == (5, 8)
    for key in {key for row in rows for key in row[:2]}:
        classifier = guess(*layers, marked=marks(B={"type": "brick"}), overrides={key: "spring"}).classifier
        assert [row[2] for row in listed(classifier)] == [key in row[:2] for row in rows]
        assert not classifier.unused_overrides()


def test_one_unnamed_tile_takes_a_role_by_its_picture_over_its_groups(guess):
    overrides = {"Ground: sheet 32,0": "hazard", "Ground: unnamed tiles": "one_way"}
    found = guess(tiles("Ground", "...BP", "", FLOOR), START, overrides=overrides)
    assert (found["Ground"], found.classifier.unused_overrides()) == (
        {"#": "one_way", "B": "one_way", "P": "hazard"},
        {},
    )


def test_tiles_with_images_of_their_own_mark_the_start_and_an_enemy(tmp_path):
    names = "granite", "player_spawner", "enemy_spawner"
    for name in names:
        Image.new("RGBA", (16, 16), "grey").save(tmp_path / f"{name}.png")
    size = {"imagewidth": 16, "imageheight": 16}
    collection = [{"id": index, "image": f"{name}.png"} | size for index, name in enumerate(names)]
    tileset = {"name": "all", "columns": 0, "tilewidth": 16, "tileheight": 16, "tiles": collection}
    layers = tiles("Ground", FLOOR), tiles("Ebene", "...P.......B", "")
    level = load_level(write_tiled(tmp_path, *layers, size=(WIDTH, HEIGHT), tileset=tileset))
    assert (level.layout.spawn, level.layout.role_count("enemy")) == ((3.5, 1), 1)


@pytest.mark.parametrize("heights", [(0, 1), (0, 0.5, 1), (0, 0.5, 0.5, 1)])
def test_a_tile_that_shows_a_slope_is_walked_up(tmp_path, heights):
    ends = [(1, 1), *pairwise(heights)]
    sheet = Image.new("RGBA", (16 * len(ends), 16))
    for index, (left, right) in enumerate(ends):
        x = 16 * index
        ImageDraw.Draw(sheet).polygon([(x, 16), (x, 16 - 16 * left), (x + 15, 16 - 16 * right), (x + 15, 16)], "brown")
    sheet.save(tmp_path / "sheet.png")
    size = {"imagewidth": sheet.width, "imageheight": 16, "tilewidth": 16, "tileheight": 16}
    tileset = {"name": "sheet", "image": "sheet.png", "columns": len(ends), "tilecount": len(ends)} | size
    rise = [*[0] * 5, *range(2, len(ends) + 1), *[1] * 16][:16]
    ground = cells("Ground", [*[[0] * 16] * 6, rise, [1] * 16])
    assert run_right(write_tiled(tmp_path, ground, START, size=(16, 8), tileset=tileset)) == pytest.approx(
        (7.65, 2, 0), abs=0.02
    )
