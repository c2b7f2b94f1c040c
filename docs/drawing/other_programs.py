"""Pictures that a command, a browser or Godot draws."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from docs.drawing.sources import DOCS, FOLDER, meadow
from docs.drawing.tools import row
from sandbox import load_level, load_replay
from sandbox.analysis.playtests.report.open_command import OpenCommand
from sandbox.analysis.playtests.report.page import report_html
from sandbox.analysis.playtests.summary import summarise
from sandbox.level.files.paths import LEVELS
from sandbox.level.playtests.collection import load_playtests
from tests.engines.godot import play
from tests.playtests import write_runs
from tools.xvfb import virtual_display


def sweep():
    with tempfile.TemporaryDirectory() as folder:
        arguments = "sweep", "meadow", "player.jump_height=0.3:2.4", "--steps", "4", "-o", f"{folder}/sweep.png"
        subprocess.run([sys.executable, DOCS.parent / "main.py", *arguments, "--time-limit", "120"], check=True)
        return Image.open(f"{folder}/sweep.png").copy()


def playtest_report():
    """The top of the report on some bots' runs of `spire`, as Chromium shows it."""
    if (browser := shutil.which("chromium") or shutil.which("google-chrome")) is None:
        print("There is no chromium, so playtest-report.png stays as it is.", file=sys.stderr)
        return Image.open(FOLDER / "playtest-report.png").copy()
    game, numbers = LEVELS / "games/spire", (1, 2, 3)
    levels = [load_level(game / f"{each}.json") for each in numbers]
    routes = [load_replay(game / f"replays/{each}.json") for each in numbers]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_runs(folder / "runs", levels, 9, 35, routes)
        page = report_html(summarise(load_playtests(game, folder / "runs")), OpenCommand(".", "runs"))
        (folder / "report.html").write_bytes(page.encode())
        quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
        flags = ["--headless", "--no-first-run", "--hide-scrollbars", *(f"--disable-{each}" for each in quiet)]
        flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []  # it refuses root otherwise
        flags += [f"--user-data-dir={folder / 'user'}", "--window-size=1280,1800", f"--screenshot={folder / 'a.png'}"]
        subprocess.run([browser, *flags, (folder / "report.html").as_uri()], check=True, capture_output=True)
        return Image.open(folder / "a.png").convert("RGB").crop((0, 0, 1280, 1632))


def godot_pair():
    """One moment of meadow's replay, in Bendbox and in the exported project."""
    replay, tick = load_replay(LEVELS / "replays/meadow.json"), 150
    commands = [(each.x, each.y, float(each.jump)) for each in map(replay.command, range(tick))]
    with tempfile.TemporaryDirectory() as folder, virtual_display() as display:
        project, picture = Path(folder) / "meadow", Path(folder) / "godot.png"
        export = "export", "meadow", "-o", project, "--to", "godot"
        subprocess.run([sys.executable, DOCS.parent / "main.py", *export], check=True)
        play(project, {"commands": commands, "picture": picture}, display=display)
        pair = {"Bendbox": meadow(tick + 2, (1280, 720)), "Godot": Image.open(picture).convert("RGB")}
    return row({name: image.resize((800, 450), Image.Resampling.LANCZOS) for name, image in pair.items()})
