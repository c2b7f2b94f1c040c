"""Taking over after a rewind in a long run, which restores a keyframe in place of resimulating."""

import random

import pytest

from sandbox import Command, Simulation, load_level, load_replay
from sandbox.app.play import rewind
from sandbox.app.play.session import Session
from sandbox.level.files.paths import LEVELS, SHADERS
from sandbox.level.params.sources import ParamSource
from sandbox.level.replay import Replay

NAMES = [
    "meadow",
    "playground",
    "keep",
    "globe",
    "hills",
    "buckets",
    "games/orbit/1",
    "games/spire/1",
    "games/tinker/1",
]


@pytest.fixture(autouse=True)
def _every_run_is_long(monkeypatch):
    monkeypatch.setattr(rewind, "_MAX_RESIMULATED_TICKS", 0)


def open_session(name):
    return Session(LEVELS / f"{name}.json", {}, ParamSource("test"), SHADERS, None, recovers_work=False)


def play(session, rng, ticks):
    buttons, end = sorted(session.level.layout.buttons), session.simulation.tick + ticks
    while session.simulation.tick < end:
        held = frozenset(each for each in buttons if rng.random() < 0.3)
        command = Command(right=rng.random() < 0.6, up=rng.random() < 0.4, jump=rng.random() < 0.4, buttons=held)
        session.advance(0.1, lambda command=command: command)


def resume_at(session, tick, *, take_over):
    session.rewinder.seek(tick)
    session.rewinder.resume(take_over=take_over)
    while session.rewinder.rewound:
        session.advance(0, Command)


@pytest.mark.parametrize("name", NAMES)
def test_the_past_is_kept_nothing_is_resimulated_and_the_saved_run_replays_exactly(name, tmp_path, monkeypatch):
    session, rng = open_session(name), random.Random(name)
    monkeypatch.setattr(rewind.Resimulator, "run_to", None)
    for back in (50, 120, 1):
        play(session, rng, 150)
        tick = session.simulation.tick - back
        timeline = session.rewinder.timeline
        past, shown = timeline.replay_of(session.simulation).until(tick).hashes, timeline.sample(tick)[1]
        resume_at(session, tick, take_over=True)
        now = session.simulation.snapshot
        assert (now.tick, now.coins, now.deaths) == (tick, shown.coins, shown.deaths)
        assert now.player.at == pytest.approx(shown.player.at, abs=1e-9)
        assert now.motion[:, 1:3] == pytest.approx(shown.motion[:, 1:3], abs=1e-9)
        assert timeline.replay_of(session.simulation).hashes == past
    play(session, rng, 200)
    timeline.replay_of(session.simulation).save(tmp_path / "run.json")
    again = Simulation(load_level(session.path))
    assert again.run(replay=load_replay(tmp_path / "run.json")).hash == session.simulation.snapshot.hash
    assert again.differs_at is None


def test_tuning_before_and_during_the_rewind_is_recorded_and_the_same_tick_can_be_taken_over_twice():
    session, rng = open_session("meadow"), random.Random(1)
    for height in (3.0, 1.5, 2.0):
        play(session, rng, 120)
        session.overrides.tune("player.jump_height", height)
        session.apply()
        play(session, rng, 60)
        resume_at(session, 150, take_over=True)
        assert session.simulation.level.params.player.jump_height == height
    play(session, rng, 120)
    recording = session.rewinder.timeline.replay_of(session.simulation)
    assert Simulation(load_level("meadow")).run(replay=recording).hash == session.simulation.snapshot.hash


def watched_playground(ticks):
    session = open_session("playground")
    session.watch_replay(Replay(load_replay("playground").inputs, ticks=600), ticks)
    return session


def test_following_an_unchanged_future_plays_it_back_and_goes_on_exactly(monkeypatch):
    expected = list(Simulation(load_level("playground")).play(600, load_replay("playground")))
    session, shown = watched_playground(500), []
    monkeypatch.setattr(rewind.Resimulator, "run_to", None)
    session.rewinder.seek(300)
    session.rewinder.resume(take_over=False)
    while session.rewinder.tick < 588:
        session.advance(1 / 30, Command)
        shown.append(session.rewinder.snapshot or session.simulation.snapshot)
        assert session.rewinder.resume_progress is None
    assert [each.tick for each in shown[:49]] == list(range(304, 500, 4))
    assert [each.hash for each in shown] == [expected[each.tick - 1].hash for each in shown]
    assert not session.simulation.recording().events


def test_playing_back_stops_at_a_pause_and_is_taken_over_by_input():
    session = watched_playground(500)
    session.rewinder.seek(300)
    session.rewinder.resume(take_over=False)
    session.advance(0.05, Command)
    session.rewinder.seek(session.rewinder.tick)
    session.advance(0.05, Command)
    assert (session.rewinder.tick, session.rewinder.will_resume) == (306, False)
    session.rewinder.resume(take_over=False)
    session.advance(0.05, Command)
    session.take_over()
    session.advance(0, Command)
    assert (session.rewinder.rewound, session.simulation.tick, session.replay) == (None, 312, None)


@pytest.mark.parametrize("is_playing_back", [False, True])
def test_following_with_another_tuning_restores_and_the_saved_run_replays_exactly(monkeypatch, is_playing_back):
    session = watched_playground(500)
    recorded = session.simulation.snapshot.player.at
    monkeypatch.setattr(rewind.Resimulator, "run_to", None)
    session.rewinder.seek(300)
    session.rewinder.resume(take_over=False)
    if is_playing_back:
        session.advance(0.05, Command)
    session.overrides.tune("player.run_speed", 3.0)
    session.apply()
    session.advance(0, Command)
    assert (session.rewinder.rewound, session.simulation.tick) == (None, 300 + 6 * is_playing_back)
    while session.simulation.tick < 500:
        session.step_replay()
    assert session.simulation.snapshot.player.at != pytest.approx(recorded, abs=0.5)
    recording = session.rewinder.timeline.replay_of(session.simulation)
    assert Simulation(load_level("playground")).run(replay=recording).hash == session.simulation.snapshot.hash
