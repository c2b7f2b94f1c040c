"""Times the stages of a frame, headless."""

from __future__ import annotations

import time
from dataclasses import replace
from statistics import median
from typing import Any

from sandbox.level.loading import Level
from sandbox.level.replay import Replay
from sandbox.render.view import PaneLayout
from sandbox.sim.simulation import Simulation
from sandbox.testing.screenshot import renderer_for, view_of

_TICKS_PER_FRAME = 2


def profile_level(
    level: Level, replay: Replay | None, frames: int, size: tuple[int, int], panes: PaneLayout
) -> dict[str, Any]:
    """Simulate and draw `frames` frames. Return the median timings and draw statistics, as `profile --json` prints."""
    renderer, simulation = renderer_for(level), Simulation(level)
    renderer.draw(view_of(simulation, size, panes))  # warm-up: compiles shaders and uploads meshes
    samples, totals = [], []
    try:
        for _ in range(frames):
            start = time.perf_counter()
            simulation.run(_TICKS_PER_FRAME, replay)
            renderer.timings = {"simulation": time.perf_counter() - start}
            renderer.draw(replace(view_of(simulation, size, panes), live=True))
            totals.append(time.perf_counter() - start)
            samples.append(renderer.timings)
    finally:
        renderer.timings = None
    return {
        "frames": frames,
        "frame_ms": 1000 * median(totals),
        "stages_ms": {stage: 1000 * median(sample.get(stage, 0) for sample in samples) for stage in samples[-1]},
        "triangles": renderer.stats.triangles,
        "draw_calls": renderer.stats.draw_calls,
        "renderer": renderer.device,
    }
