"""Draws the pictures in the README and the manual: `make pictures`."""

from pathlib import Path

from PIL import Image

from sandbox import screenshot

FOLDER = Path(__file__).parent / "pictures"


def meadow(tick, size, view="scene", **params):
    return screenshot("meadow", replay="meadow", tick=tick, size=size, view=view, params=params)


def row(pictures, gap=6):
    width, height = pictures[0].size
    sheet = Image.new("RGB", (len(pictures) * (width + gap) - gap, height), "white")
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (index * (width + gap), 0))
    return sheet


def main():
    bare, panel = {"hud": False}, (424, 300)
    pictures = {
        "meadow": meadow(1092, (1280, 720), "split"),
        "unrolling": row([meadow(20, panel, bend={"amount": amount}, look=bare) for amount in (1, 0.5, 0)]),
        "cameras": row([meadow(20, panel, camera={"mode": mode}, look=bare) for mode in ("follow", "centre", "orbit")]),
        "levels": row(
            [
                screenshot(name, size=panel, view="scene", params={"look": bare})
                for name in ("meadow", "playground", "ruins")
            ]
        ),
        "diagram": meadow(300, (1100, 680), "diagram"),
        "side": screenshot("ruins", size=(1280, 360), view="scene", params={"camera.mode": "side"}),
    }
    FOLDER.mkdir(exist_ok=True)
    for name, picture in pictures.items():
        picture.save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
