"""The bundled levels and the manual's examples, as the other modules draw them."""

import re
import shutil
import tempfile
import warnings
from contextlib import contextmanager
from pathlib import Path

from sandbox import screenshot
from sandbox.level.files.paths import LEVELS

DOCS = Path(__file__).parents[1]

FOLDER = DOCS / "pictures"

PANEL = (424, 300)


def played(level, tick, size=PANEL, view="scene", **params):
    return screenshot(level, replay=level, tick=tick, size=size, view=view, params={"look.hud": False} | params)


def meadow(tick, size, view="scene", **params):
    return screenshot("meadow", replay="meadow", tick=tick, size=size, view=view, params=params)


@contextmanager
def example_file(page, index):
    """A level on a page of the manual, as a file beside its images."""
    text = re.findall(r"```json\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)[index]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        shutil.copytree(LEVELS / "art", Path(folder, "art"))
        Path(folder, "level.json").write_text(text, encoding="utf-8")
        yield Path(folder, "level.json")


def example(page, index=0, size=(1280, 520), **options):
    with example_file(page, index) as path:
        return screenshot(path, size=size, view="scene", **options)


def write_guide_project(folder):
    """The project on the scripting page."""
    page = (DOCS / "scripting.md").read_text(encoding="utf-8")
    files = dict(zip(("bendbox.json", "level.json"), re.findall(r"```json\n(.*?)```", page, re.DOTALL), strict=True))
    files |= re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.DOTALL)
    (folder / "scripts").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
