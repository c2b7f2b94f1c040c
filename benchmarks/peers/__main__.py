"""`python -m benchmarks.peers`: each in a process of its own, by turns, since the machine's speed wanders."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.display import some_display

HERE = Path(__file__).parent
ARCADE = HERE.parents[1] / ".venv-arcade"  # it pins an older pymunk
ROUNDS, FRAMES = 5, 150
SMALL, MEDIUM, LARGE, TENTH = (1_000, 20), (10_000, 1_000), (50_000, 1_000), (5_000, 1_000)


def write_level(folder, tiles, crates, spread=None):
    """The ground is ten tiles deep, and the crates stand in stacks of four, over `spread` metres of it.

    The solver makes ten passes, as it does in Arcade and in pymunk alone; Bendbox's own default is twenty.
    """
    width = tiles // 10
    step = (spread or width) / (crates // 4)
    objects = [
        {"type": "crate", "at": [(index // 4 + 0.5 - crates // 8) * step, index % 4 + 0.5]} for index in range(crates)
    ]
    params = {"look.plain": True, "physics.sleep": False, "physics.iterations": 10, "ring.turn": 64}
    level = {"width": width, "edges": "walls", "spawn": [0, 0], "params": params, "objects": objects}
    path = folder / f"{tiles}-{crates}-{spread}.json"
    path.write_text(json.dumps(level | {"tiles": {"at": [-width / 2, -10], "rows": ["#" * width] * 10}}))
    return path


def run(*command):
    """Seconds from the start of the process to its first frame, and the median milliseconds of a frame."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.startswith("drawn"))
        return time.perf_counter() - start, float(process.stdout.read())


def arcade_python():
    python = ARCADE / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not (ARCADE / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", ARCADE], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "arcade==3.3.3"], check=True)
        (ARCADE / "installed").touch()
    return python


def commands(folder):
    ours = sys.executable, "-m", "benchmarks.peers.in_bendbox"
    peers = {"Arcade": (arcade_python(), HERE / "in_arcade.py"), "pymunk": (sys.executable, HERE / "in_pymunk.py")}
    if shutil.which("love"):
        peers["LÖVE"] = "love", HERE / "in_love"
    else:
        print("LÖVE is not installed, and is left out. On Debian: apt-get install love")
    found = {("Bendbox", "default"): (*ours, "meadow", 0)}
    for scene in (SMALL, MEDIUM, LARGE):
        found["Bendbox", scene] = *ours, write_level(folder, *scene), FRAMES
        found |= {(name, scene): (*command, *scene, FRAMES) for name, command in peers.items()}
    for name, scene in (("short", TENTH), ("long", LARGE)):
        found["Bendbox", name] = *ours, write_level(folder, *scene, spread=500), FRAMES
    return found


def report(rounds):
    def ratio(column, one, other):
        return median(each[one][column] / each[other][column] for each in rounds)

    for scene in (SMALL, MEDIUM, LARGE):
        print(
            f"{scene[0]:,} tiles and {scene[1]:,} crates: ms a frame, s to the first, and Bendbox's speed against each"
        )
        for name, _ in (key for key in rounds[0] if key[1] == scene):
            first, frame = (median(each[name, scene][column] for each in rounds) for column in (0, 1))
            speeds = (ratio(column, (name, scene), ("Bendbox", scene)) for column in (1, 0))
            print(f"  {name:8}{frame:7.2f}{first:7.2f}" + "".join(f"{each:7.2f}×" for each in speeds))
    start = ratio(0, ("Bendbox", "default"), ("Arcade", SMALL))
    print(f"The whole program's first frame of the default level: {start:.2f}× the time of Arcade's small scene")
    print(
        f"Ten times the level, the same view: {ratio(1, ('Bendbox', 'long'), ('Bendbox', 'short')):.2f}× the frame time"
    )


def main(rounds=ROUNDS):
    """Every program has its bytecode and its shaders cached, by a first round that is not counted."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["ALSOFT_DRIVERS"] = "null"  # or LÖVE complains of the lack of a sound card
    with some_display(), tempfile.TemporaryDirectory() as folder:
        to_run = commands(Path(folder))
        report([{key: run(*command) for key, command in to_run.items()} for _ in range(int(rounds) + 1)][1:])


if __name__ == "__main__":
    main(*sys.argv[1:])
