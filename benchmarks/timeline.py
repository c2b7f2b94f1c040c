"""Rewinding, the trail and the route search: `python -m benchmarks.timeline`."""

import json
import time
from statistics import median

from benchmarks.display import real_window
from benchmarks.timing import timed
from sandbox import Command, load_level, load_replay
from sandbox.analysis.solving.solver import solve
from sandbox.level.discovery import list_levels
from sandbox.level.files.paths import LEVELS
from sandbox.level.replay import Replay
from tests.app.driver import Driver

TEN_MINUTES = 72_000  # ticks


def until_trail_is_whole(driver):
    driver.frames()
    while driver.app.ghost_trail.computing:
        driver.frames()


def trail(driver):
    bench = driver.app.session
    bench.restart()
    bench.watch_replay(load_replay("meadow"), 600)
    bench.rewinder.seek(10)
    driver.frames(20)
    sliders, saves, path = [], [], bench.path
    for step in range(9):
        bench.overrides.tune("player.jump_height", 2.5 + step / 10)
        sliders.append(timed(lambda: (bench.apply(), until_trail_is_whole(driver))))
    for step in range(9):
        level, layout = json.loads(path.read_text()), bench.level.layout
        level["objects"][6]["at"][1] = 0.55 + step / 100
        path.write_text(json.dumps(level))
        while bench.level.layout is layout:
            spent = timed(lambda: until_trail_is_whole(driver))
        saves.append(spent)
    print(f"{median(sliders):7.0f} ms from a slider to the whole trail on the screen")
    print(f"{median(saves):7.0f} ms from noticing a saved level to the same")


def long_run(driver):
    bench, rewinder = driver.app.session, driver.app.session.rewinder
    hops = tuple((tick, Command(right=tick % 3000 < 2000, jump=tick % 100 == 0)) for tick in range(0, TEN_MINUTES, 50))
    bench.restart()
    bench.watch_replay(Replay(hops, ticks=TEN_MINUTES), TEN_MINUTES)
    print(f"{len(rewinder.timeline.snapshots_between(0, TEN_MINUTES)):7} moments kept of ten minutes")
    print(f"{median(timed(driver.frames) for _ in range(19)):7.0f} ms for a paused frame")
    left, right, y = driver.app.gui.timeline.tracks["whole"]
    driver.point(right, y)
    driver.button((right, y), True)
    scrubs = [timed(lambda x=x: driver.point(x, y)) / 2 for x in range(int(right), int(left), -37)]
    driver.button((left, y), False)
    driver.frames(2)
    print(f"{median(scrubs):7.0f} ms for a frame of scrubbing through them; {max(scrubs):.0f} at worst")
    rewinder.seek(TEN_MINUTES - 600)
    rewinder.resume(take_over=False)
    start = time.perf_counter()
    while rewinder.tick == TEN_MINUTES - 600:
        driver.frames()
    print(f"{time.perf_counter() - start:7.2f} s to follow the recorded input from near the end")
    rewinder.seek(TEN_MINUTES - 600)
    rewinder.resume(take_over=True)
    start = time.perf_counter()
    while rewinder.rewound:
        driver.frames()
    print(f"{time.perf_counter() - start:7.2f} s to play on from near the end")


def beside_a_search(driver):
    """By turns, since the machine's speed wanders."""
    bench, times = driver.app.session, {False: [], True: []}
    bench.overrides.tune("player.jump_height", 0.5)
    bench.set_temporary({"solve.tint": "off"})
    for searching in (False, True) * 3:
        driver.app.solver.enabled = searching
        bench.restart()
        bench.watch_replay(
            Replay(tuple((tick, Command(jump=tick % 20 == 0)) for tick in range(0, 400, 10)), ticks=400), 0
        )
        driver.frames(40)
        times[searching] += [timed(driver.frames) for _ in range(120)]
    driver.app.solver.stop()
    print(f"{sum(times[True]) / sum(times[False]):7.2f} × the mean frame time in play, while the search runs")


def main():
    for path in list_levels(LEVELS):
        if (level := load_level(path)).layout.has_goal:
            print(f"{timed(lambda level=level: solve(level, {}, 60, coins=False)) / 1000:7.1f} s to solve {path.stem}")
    with real_window() as (window, folder):
        from sandbox.app.application import Application

        driver = Driver(Application(window, folder / "meadow.json", {}))
        driver.app.freeze_heap()
        for measure in (trail, long_run, beside_a_search):
            measure(driver)


if __name__ == "__main__":
    main()
