"""Plays real maps with no configuration: `python -m benchmarks.maps FOLDER [PICTURE_FOLDER]`.

Each subfolder has one map and an `intent.json` that says what its game does, in the map's pixels:
`{"map": "level.tmx", "start": {"px": [x, y]}, "end": {"px": [x, y]}}`. The route search plays to the game's end, from
the importer's start if that is near the game's, or else from the game's. A win does not show that every role is right,
so each map is also drawn with its roles in colour. An optional `"roles"`, with keys as the Map tab writes them, gives
the game's roles where a guess has been wrong. Each that still is wrong is listed, with whether it is warned of.
"""

import json
import math
import sys
import tempfile
from collections import Counter
from pathlib import Path

import shapely
from PIL import Image, ImageDraw

from sandbox import Simulation, load_level
from sandbox.analysis.solving.solver import solve
from sandbox.level.files.errors import LevelError
from sandbox.level.importing.builders.classify import RoleClassifier
from sandbox.level.importing.builders.level_draft import entry_box
from sandbox.level.importing.builders.units import UnitConverter
from sandbox.level.importing.convert import convert_map
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.reading import read_source
from sandbox.level.importing.report import item_shape

SEARCH_SECONDS = 30
SAME_PLACE = 4.0  # m between the importer's start or goal and the game's
END_SIZE = (2.0, 2.0)  # m, of the goal that is added to a map that has none there
PICTURE_SIZE = (1500, 600)  # pixels, at most
COLORS = {
    "scenery": "#e6e6e6",
    "solid": "#555555",
    "one_way": "#4d9de0",
    "ladder": "#b07d2b",
    "hazard": "#e01e1e",
    "coin": "#f2c500",
    "enemy": "#9b30d9",
    "moving": "#00b7b7",
    "spawn": "#00a000",
    "goal": "#ff4fc3",
}


def distance_to(entry, point):
    return shapely.box(*entry_box(entry)).distance(shapely.Point(point))


def play(level_json, end, folder):
    """Return the search's result for a level whose only goal is at `end`, and the player's path."""
    goals = [each for each in level_json["objects"] if each["type"] == "goal"]
    kept = [each for each in goals if distance_to(each, end) <= SAME_PLACE]
    objects = [each for each in level_json["objects"] if each not in goals]
    objects += kept or [{"type": "goal", "at": end, "size": END_SIZE}]
    (folder / "level.json").write_text(json.dumps(level_json | {"objects": objects}), encoding="utf-8")
    level = load_level(folder / "level.json")
    result = solve(level, {}, SEARCH_SECONDS, coins=False)
    played = Simulation(level, output=None).play(result.route.ticks, result.route) if result.route else ()
    return result, [each.player.at for each in played], f"{len(kept)} of {len(goals)}"


def draw(roles, units, path, marks):
    """Return a picture of the roles, with the path in orange and a ring of its colour round each of `marks`."""
    left, bottom, right, top = units.bounds
    zoom = min(PICTURE_SIZE[0] / (right - left), PICTURE_SIZE[1] / (top - bottom))
    image = Image.new("RGB", (round(zoom * (right - left)), round(zoom * (top - bottom))), "white")
    pen = ImageDraw.Draw(image)

    def pixels(points):
        return [((x - left) * zoom, (top - y) * zoom) for x, y in points]

    items = [(each[item.kind], item) for layer, each in roles.items() for item in layer.items]
    for role, item in sorted(items, key=lambda each: (each[0] != "scenery", each[0] != "solid")):
        color = None if role == "ignore" else COLORS.get(role, "#7ac74f")
        for shape in shapely.get_parts(shapely.buffer(item_shape(item, units), 0.02, quad_segs=1)):
            pen.polygon(pixels(shape.exterior.coords), color, None if color else "black")
    pen.line(pixels(path), "#ff7f00", 2)
    for color, point in marks.items():
        pen.circle(pixels([point])[0], 10, outline=color, width=3)
    return image


def score_roles(report, true_roles):
    """Return whether each wrong row is doubted, by key, and the number of doubted rows that are right."""
    passive = {"scenery": "ignore"}
    wrong = {}
    for key, role in true_roles.items():
        if (row := report.find(key)) is None:
            raise SystemExit(f"the map has no row {key!r}")
        if passive.get(row.roles[0], row.roles[0]) != passive.get(role, role):
            wrong[row] = row.is_doubtful
    excused = {each for row in wrong for each in (row, *row.classes)}
    leaves = [[layer] if layer.doubt else layer.classes for layer in report.rows if layer not in excused]
    needless = sum(bool(row.doubt) and excused.isdisjoint([row, *row.classes]) for rows in leaves for row in rows)
    return {row.key: is_doubted for row, is_doubted in wrong.items()}, needless


def measure(map_folder, work_folder, pictures):
    intent = json.loads((map_folder / "intent.json").read_text(encoding="utf-8"))
    files = MapFiles(map_folder / intent["map"])
    conversion = convert_map(files, work_folder)
    level_json, source = json.loads(conversion.text), read_source(files)
    units = UnitConverter(source, files, conversion.report.scale)
    start, end = (units.position(intent[key]["px"]) for key in ("start", "end"))
    start_error = math.dist(start, level_json["spawn"])
    result, path, goals = play(level_json | ({"spawn": start} if start_error > SAME_PLACE else {}), end, work_folder)
    print(f"{result.summary}; start {start_error:.0f} m off; goals at the end: {goals}")
    warnings = (f"warning: {each.message}" for each in conversion.warnings)
    print(*(f"    {line}" for line in (*conversion.summary_lines(), *warnings)), sep="\n")
    wrong, needless = score_roles(conversion.report, intent.get("roles", {}))
    for key, is_doubted in wrong.items():
        print(f"    wrong, {'with a warning' if is_doubted else 'silently'}: {key}")
    if pictures:
        marks = {COLORS["spawn"]: start, COLORS["goal"]: end}
        draw(RoleClassifier(source, {}, files=files).roles, units, path, marks).save(
            pictures / f"{map_folder.name}.png"
        )
    return {
        "were played to their end": result.status == "won",
        "have every role right": not wrong,
        "have wrong roles, all warned of": bool(wrong) and all(wrong.values()),
        "have wrong roles, some warned of": len(set(wrong.values())) == 2,
        "have wrong roles, none warned of": bool(wrong) and not any(wrong.values()),
        "warn of a role that is right": needless > 0,
    }


def main(folder, pictures=None):
    if pictures:
        pictures.mkdir(parents=True, exist_ok=True)
    folders, totals = [each.parent for each in sorted(folder.glob("*/intent.json"))], Counter()
    for map_folder in folders:
        print(f"{map_folder.name}: ", end="", flush=True)
        with tempfile.TemporaryDirectory() as work_folder:
            try:
                totals.update(
                    {name: int(each) for name, each in measure(map_folder, Path(work_folder), pictures).items()}
                )
            except LevelError as error:
                print(error)
    for name, count in totals.items():
        print(f"{count} of {len(folders)} maps {name}.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
