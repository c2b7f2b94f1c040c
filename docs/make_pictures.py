"""Draws the pictures in the README and the manual: `make pictures`."""

import re
import shutil
import tempfile
import warnings
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from sandbox import screenshot
from sandbox.level.paths import LEVELS, SHADERS
from sandbox.render.font import font_path

DOCS = Path(__file__).parent
FOLDER = DOCS / "pictures"
PANEL = (424, 300)

# The level, the tick and the parameters that show a bend best. One that is not here is shown on the meadow.
GALLERY = {
    "ring": ("meadow", 20, {}),
    "log": ("islands", 130, {}),
    "planet": ("globe", 110, {}),
    "tower": ("keep", 150, {}),
    "runner": ("road", 90, {}),
    "spiral": ("meadow", 20, {"camera": {"distance": 19, "pitch": 12}}),
    "twist": ("meadow", 20, {"twist.rate": 8, "camera.distance": 17, "look.backdrop": False}),
}


def played(level, tick, size=PANEL, view="scene", **params):
    return screenshot(level, replay=level, tick=tick, size=size, view=view, params={"look.hud": False} | params)


def meadow(tick, size, view="scene", **params):
    return screenshot("meadow", replay="meadow", tick=tick, size=size, view=view, params=params)


def row(pictures, columns=None, gap=6):
    """Side by side, each under its name."""
    (width, height), columns = next(iter(pictures.values())).size, columns or len(pictures)
    sheet = Image.new("RGB", (columns * (width + gap) - gap, -(-len(pictures) // columns) * (height + 30)), "white")
    for index, (name, picture) in enumerate(pictures.items()):
        left, top = index % columns * (width + gap), index // columns * (height + 30)
        sheet.paste(picture, (left, top + 30))
        ImageDraw.Draw(sheet).text((left + 4, top + 6), name, "#27324a", ImageFont.truetype(font_path(), 18))
    return sheet


def gallery():
    pictures = {}
    for name in dict.fromkeys([*GALLERY, *sorted(path.stem for path in SHADERS.glob("bends/*.glsl"))]):
        level, tick, params = GALLERY.get(name, ("meadow", 20, {}))
        pictures[name] = played(level, tick, (360, 270), **params, bend={"kind": name})
    return row(pictures, columns=4)


def example(page):
    """The first level on a page of the manual."""
    text = re.search(r"```json\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)[1]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        shutil.copytree(LEVELS / "art", Path(folder, "art"))
        Path(folder, "level.json").write_text(text, encoding="utf-8")
        return screenshot(Path(folder, "level.json"), size=(1280, 520), view="scene")


def main():
    bare, panel = {"hud": False}, PANEL
    pictures = {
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
                for name in ("meadow", "playground", "ruins", "keep", "islands", "globe", "road")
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
        "materials": example("look.md"),
        "diagram": meadow(300, (1100, 680), "diagram"),
        "side": screenshot("ruins", size=(1280, 360), view="scene", params={"camera.mode": "side"}),
    }
    FOLDER.mkdir(exist_ok=True)
    for name, picture in pictures.items():
        picture.save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
