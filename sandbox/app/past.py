"""A visit to an earlier moment of the run, and the way back into play from there."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from sandbox.level.loading import Level
from sandbox.level.replay import Replay
from sandbox.sim.simulation import Simulation


@dataclass
class RewindState:
    tick: int
    history: Replay  # the whole run, as it was played
    input_track: (
        Replay  # what to follow from any moment: the same input, and the rest of a replay that was being watched
    )
    on_resume: Callable[[], None] | None = None  # while play is about to go on from here: what to do first


def build_input_track(history: Replay, watched: Replay | None) -> Replay:
    """Sliders and files are not rewound, so their events are left out; but a watched replay keeps its own."""
    now, moves = history.ticks, [replace(each, params={}, revision=None) for each in history.events if each.position]
    if watched is None:
        return Replay(history.inputs, tuple(moves), now)
    inputs = (*history.inputs, (now, watched.command(now)), *(each for each in watched.inputs if each[0] > now))
    theirs = [replace(each, position=None) if each.tick < now else each for each in watched.events]
    return Replay(inputs, tuple(sorted([*theirs, *moves], key=lambda each: each.tick)), max(watched.ticks, now))


class Resimulator:
    """Plays the run again from its start, since no copy of pymunk's world goes on exactly like the original."""

    def __init__(self) -> None:
        self.simulation: Simulation | None = None

    def progress_to(self, tick: int) -> float:
        """How much of the way to that tick it has come."""
        return self.simulation.tick / max(tick, 1) if self.simulation and self.simulation.tick <= tick else 0.0

    def run_to(self, first: Level, history: Replay, tick: int, seconds: float) -> Simulation | None:
        """Returns the simulation, once it is at that tick."""
        deadline = time.perf_counter() + seconds
        if self.simulation is None or self.simulation.tick > tick:
            self.simulation = Simulation(first)
        for _ in self.simulation.play(tick - self.simulation.tick, history):
            if time.perf_counter() > deadline:
                break
        return self.simulation if self.simulation.tick == tick else None
