"""`run`: plays a level with no picture."""

from __future__ import annotations

import json
from dataclasses import replace

import click

from sandbox.cli.options import writing
from sandbox.level.loading import Level
from sandbox.level.paths import find_replay
from sandbox.level.replay import HASH_DIGITS, Replay, rehash
from sandbox.sim.simulation import Simulation


def run_level(level: Level, replay: Replay | None, ticks: int | None, *, trace: bool, rehashing: str | None) -> bool:
    """Returns whether the run matched the replay's hashes. `rehashing` names the replay whose hashes it replaces."""
    simulation, hashes, replay = Simulation(level), [], replay or Replay()
    ticks, replay = replay.ticks if ticks is None else ticks, replace(replay, hashes="") if rehashing else replay
    for snapshot in simulation.play(ticks, replay) if trace or rehashing else [simulation.run(ticks, replay)]:
        if trace:
            click.echo(json.dumps(snapshot.as_dict()))
        if rehashing:
            hashes.append(snapshot.hash[:HASH_DIGITS])
    if not trace:
        click.echo(json.dumps(simulation.snapshot.as_dict()))
    if rehashing:
        with writing(path := find_replay(rehashing)):
            rehash(path, "".join(hashes))
    return simulation.differs_at is None
