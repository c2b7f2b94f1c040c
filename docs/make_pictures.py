"""Draws the pictures in the README and the manual: `make pictures`."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from sandbox import screenshot
from sandbox.render.font import font_path

FOLDER = Path(__file__).parent / "pictures"


def meadow(tick, size, view="scene", **params):
    return screenshot("meadow", replay="meadow", tick=tick, size=size, view=view, params=params)


def row(pictures, gap=6):
    """Side by side, each under its name."""
    width, height = next(iter(pictures.values())).size
    sheet = Image.new("RGB", (len(pictures) * (width + gap) - gap, height + 30), "white")
    for index, (name, picture) in enumerate(pictures.items()):
        sheet.paste(picture, (index * (width + gap), 30))
        ImageDraw.Draw(sheet).text((index * (width + gap) + 4, 4), name, "#27324a", ImageFont.truetype(font_path(), 18))
    return sheet


def main():
    bare, panel = {"hud": False}, (424, 300)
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
                name: screenshot(name, size=panel, view="scene", params={"look": bare})
                for name in ("meadow", "playground", "ruins")
            }
        ),
        "diagram": meadow(300, (1100, 680), "diagram"),
        "side": screenshot("ruins", size=(1280, 360), view="scene", params={"camera.mode": "side"}),
    }
    FOLDER.mkdir(exist_ok=True)
    for name, picture in pictures.items():
        picture.save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
