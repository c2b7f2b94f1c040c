"""Draws the pictures in the README and the manual: `make pictures`."""

from docs.drawing.other_programs import godot_pair, playtest_report, sweep
from docs.drawing.overview import overview
from docs.drawing.scenes import (
    FILMS,
    autotile_layouts,
    curved_pictures,
    endless_pictures,
    gallery,
    hero,
    scripted_level,
    vr_pictures,
    write_film,
)
from docs.drawing.sources import DOCS, FOLDER, PANEL, example, meadow, played
from docs.drawing.tools import row
from docs.drawing.windows import map_page, object_editor, playtest_viewer, presets, tile_editor, trail_frames
from sandbox import screenshot
from sandbox.testing.video_encoding import write_gif


def main():
    bare, panel = {"hud": False}, PANEL
    pictures = {
        "overview": overview(),
        "meadow": meadow(1092, (1280, 720), "split"),
        "unrolling": row(
            {f"bend.amount = {each}": meadow(20, panel, bend={"amount": each}, look=bare) for each in (1, 0.5, 0)}
        ),
        "cameras": row(
            {mode: meadow(20, panel, camera={"mode": mode}, look=bare) for mode in ("follow", "centre", "orbit")}
        ),
        "levels": row(
            {
                name: played(name, 0, (360, 270))
                for name in ("meadow", "playground", "ruins", "keep", "islands", "globe", "road", "garden")
            },
            4,
        ),
        "bends": gallery(),
        "floors": row(
            {
                "islands": played("islands", 130),
                "in the bridge's zone": played("islands", 320),
                "globe": played("globe", 110),
            }
        ),
        "stretch": row({name: played(name, 20, (640, 400), debug={"stretch": True}) for name in ("meadow", "globe")}),
        "grids": row(
            {
                kind: played(level, 130, (1180, 640), "split", bend={"kind": kind}).crop((755, 0, 1180, 640))
                for kind, level in (("log", "islands"), ("tower", "meadow"), ("twist", "meadow"))
            }
        ),
        "editor": tile_editor(),
        "editor-objects": object_editor(),
        "map": map_page(),
        "playtest-viewer": playtest_viewer(),
        "scripts": scripted_level(),
        "sprites": hero(),
        "tutorial": screenshot(DOCS.parent / "sandbox/cli/template/level.json", size=(1100, 620)),
        "presets": presets(),
        "playtest-report": playtest_report(),
        "sweep": sweep(),
        "godot": godot_pair(),
        "doors": example("levels.md", 1, (1280, 460)),
        "tileset": example("levels.md", 3, (1280, 600)),
        "autotiles": autotile_layouts(),
        "joints": example("joints.md", tick=100, params={"camera.distance": 16, "bend.amount": 0.45}),
        "materials": example("look.md"),
        "art": example("look.md", 1, (1280, 600)),
        "diagram": meadow(300, (1100, 680), "diagram"),
        "side": screenshot("ruins", size=(1280, 360), view="scene", params={"camera.mode": "side"}),
    }
    FOLDER.mkdir(exist_ok=True)
    for name, picture in (pictures | curved_pictures() | endless_pictures() | vr_pictures()).items():
        picture.save(FOLDER / f"{name}.png", optimize=True)
    write_gif(FOLDER / "trail.gif", trail_frames(), 10)
    for name in FILMS:
        write_film(name)


if __name__ == "__main__":
    main()
