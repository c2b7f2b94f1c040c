"""The files beside this are never edited. If one stops opening as it did, the reader needs a migration."""

import hashlib
from dataclasses import replace
from pathlib import Path

from pytest import approx

from sandbox import Command, Simulation, load_level, load_replay

FOLDER = Path(__file__).parent / "1"


def test_they_have_not_been_edited():
    texts = "".join(path.read_text() for path in sorted(FOLDER.glob("*.json")))
    assert hashlib.sha256(texts.encode()).hexdigest()[:16] == "98452d0a53ceeb60"


def test_the_level_and_its_parameters_open_whole():
    level = load_level(FOLDER / "level.json")
    counts = {kind.kind: count for kind, count in level.layout.type_counts.items()}
    ones = dict.fromkeys(
        ["plate", "door", "checkpoint", "goal", "switch", "ball", "spring", "enemy", "bucket", "zone", "scenery"], 1
    )
    assert counts == ones | {"platform": 6, "coin": 4, "hazard": 2, "crate": 2, "ladder": 2}
    wanted = {"player.jump_height": 3, "player.run_speed": 6, "player.wall_jump": True, "physics.gravity": 20}
    wanted |= {"ring.radius": 9, "bend.amount": 0.75, "look.shadows": False, "player.color": "#3366ff"}
    assert {name: level.params[name] for name in wanted} == wanted


def test_the_replay_opens_whole_and_still_wins():
    replay = load_replay(FOLDER / "replay.json")
    assert (replay.command(45), replay.hashes) == (Command(stick=(1, 0), throw=(0, 1, 0)), "0123abcd")
    states = list(Simulation(load_level(FOLDER / "level.json")).play(replay.ticks, replace(replay, hashes="")))
    assert (states[-1].won, states[-1].coins, states[-1].deaths, states[-1].player.at) == (True, 3, 0, (9, 0))
    assert max(each.player.at[1] for each in states) == approx(2, abs=0.01)
    assert states[35].as_dict()["held"] == "box"
