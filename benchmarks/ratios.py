"""Speeds with no window, as ratios within one run: `python -m benchmarks.ratios`."""

import time
from statistics import median

from sandbox import Simulation, load_level, load_replay, screenshot
from sandbox.state import TICK
from sandbox.testing.profiling import profile_level


def simulation_against_real_time():
    level, replay = load_level("meadow"), load_replay("meadow")
    best = min(seconds(lambda: Simulation(level).run(replay=replay)) for _ in range(5))
    print(f"Simulation of meadow's replay: {replay.ticks * TICK / best:.0f}× real time")


def culling_against_none():
    levels = [load_level("meadow", {"render": {"culling": on, "antialias": False}}) for on in (True, False)]
    rounds = [[profile_level(level, None, 10, (1280, 720), "scene") for level in levels] for _ in range(9)]
    time_share, triangle_share = (
        median(culled[key] / whole[key] for culled, whole in rounds) for key in ("frame_ms", "triangles")
    )
    print(f"Culling: {time_share:.2f}× the frame time, {triangle_share:.2f}× the triangles")


def screenshots_a_second():
    def take_all(ticks):
        for tick in ticks:
            screenshot("meadow", replay="meadow", tick=tick, size=(480, 270))

    for name, ticks in (("at the start", [0] * 40), ("after up to 1 s of play", range(0, 120, 3))):
        rate = len(ticks) / median(seconds(take_all, ticks) for _ in range(3))
        print(f"Screenshots at 480×270, {name}: {rate:.1f} a second")


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


if __name__ == "__main__":
    simulation_against_real_time()
    culling_against_none()
    screenshots_a_second()
