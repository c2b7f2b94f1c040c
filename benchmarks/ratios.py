"""Speeds with no window, as ratios within one run: `python -m benchmarks.ratios`."""

import json
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.timing import timed
from sandbox import Simulation, load_level, load_replay, screenshot
from sandbox.state import TICK
from sandbox.testing.profiling import profile_level


def simulation_against_real_time():
    level, replay = load_level("meadow"), load_replay("meadow")
    best = min(timed(partial(Simulation(level).run, None, replay)) for _ in range(9)) / 1000
    print(f"Simulation of meadow's replay: {replay.ticks * TICK / best:.0f}× real time")
    best = min(timed(partial(list, Simulation(level).play(replay.ticks, replay))) for _ in range(9)) / 1000
    print(f"The same, with a snapshot of every tick: {replay.ticks * TICK / best:.0f}×")


def culling_against_none():
    levels = [load_level("meadow", {"render": {"culling": on, "antialias": False}}) for on in (True, False)]
    rounds = [[profile_level(level, None, 10, (1280, 720), "scene") for level in levels] for _ in range(9)]
    time_share, triangle_share = (
        median(culled[key] / whole[key] for culled, whole in rounds) for key in ("frame_ms", "triangles")
    )
    print(f"Culling: {time_share:.2f}× the frame time, {triangle_share:.2f}× the triangles")


def ring_against_flat():
    """Flat is a bend that does nothing. All is in view in both, and the picture is small, so triangles are the cost."""
    objects = [{"type": "ball", "at": [x / 30, 0.2 + x % 12 * 0.3], "radius": 0.1} for x in range(-120, 120)]
    params = {"render.culling": False, "render.antialias": False, "look.sea": False, "look.backdrop": False}
    params |= {"ring.turn": 64, "physics.gravity": 0, "render.tolerance": 1}
    level = {"width": 10, "edges": "respawn", "spawn": [0, 0], "params": params, "objects": objects}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "level.json")).write_text(json.dumps(level))
        Path(folder, "bends").mkdir()
        Path(folder, "bends/still.glsl").write_text("// No bend.\nvec3 bend(vec3 p) { return p; }\n")
        levels = [load_level(path, {"bend.kind": kind}) for kind in ("ring", "still")]
    rounds = [[profile_level(level, None, 10, (320, 180), "scene") for level in levels] for _ in range(15)]
    share, (ring, flat) = median(ring["frame_ms"] / flat["frame_ms"] for ring, flat in rounds), rounds[0]
    print(f"Ring against flat: {share:.2f}× the frame time, at {ring['triangles']} and {flat['triangles']} triangles")


def screenshots_a_second():
    def take_all(ticks):
        for tick in ticks:
            screenshot("meadow", replay="meadow", tick=tick, size=(480, 270))

    for name, ticks in (("at the start", [0] * 40), ("after up to 1 s of play", range(0, 120, 3))):
        rate = 1000 * len(ticks) / median(timed(partial(take_all, ticks)) for _ in range(3))
        print(f"Screenshots at 480×270, {name}: {rate:.1f} a second")


if __name__ == "__main__":
    simulation_against_real_time()
    ring_against_flat()
    culling_against_none()
    screenshots_a_second()
