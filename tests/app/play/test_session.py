"""Reloading, tuning and time, with no window."""

import json
import math
import os

import pytest
from pytest import approx

from sandbox import LevelError, Simulation, load_level, load_replay
from sandbox.app.platform.file_watcher import FileWatcher
from sandbox.app.play.session import Session
from sandbox.level.files.paths import find_level
from sandbox.level.params.sources import ParamSource
from tests.helpers import IDLE, RIGHT, replace_in, thing


def bench_for(path, **settings):
    return Session(path, settings, ParamSource("machine"))


@pytest.mark.parametrize(
    "frames", [[1 / 30], [1 / 60], [1 / 144], [1 / 60] * 50 + [2]], ids=["30", "60", "144", "stall"]
)
def test_the_frame_rate_does_not_change_the_game(frames):
    replay = load_replay("playground")
    expected = {each.tick: each.hash for each in Simulation(load_level("playground")).play(620, replay)}
    bench, count = bench_for(find_level("playground")), 0
    bench.watch_replay(replay, 0)
    while (before := bench.simulation.tick) < 600:
        bench.advance(seconds := frames[count % len(frames)], lambda: IDLE)
        count += 1
        assert bench.simulation.tick - before <= min(math.ceil(120 * seconds), 12)  # in the frames after a stall too
        assert bench.simulation.tick == 0 or bench.simulation.snapshot.hash == expected[bench.simulation.tick]
    assert count == approx(5 / frames[0], abs=1) or len(frames) > 1


def test_every_kind_of_save_ends_with_the_newest_level(write_level):
    path = write_level(name="first")
    bench = bench_for(path)

    def text(name):
        return json.dumps({"name": name, "width": 64, "spawn": [0, 0]})

    def look():
        bench.reload()
        return bench.level.name, len(bench.files.problems)

    path.unlink()
    assert look() == ("first", 0)
    path.write_text(text("second")[:25])
    assert look() == ("first", 1)
    path.write_text(text("second"))
    assert look() == ("second", 0)
    path.with_suffix(".new").write_text(text("rename"))
    path.with_suffix(".new").replace(path)
    assert look() == ("rename", 0)
    stamp = path.stat()
    path.write_text(text("double"))  # the same size, and then the same time
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert look() == ("double", 0)
    assert bench.reload() is None


def test_a_file_that_stays_deleted_is_noticed(tmp_path):
    path, now = tmp_path / "file", [0.0]
    path.write_text("x")
    watcher = FileWatcher(lambda: [path], lambda: now[0])
    path.unlink()
    assert not watcher.changed()
    now[0] = 1
    assert watcher.changed()
    assert not watcher.changed()


@pytest.mark.skipif(os.name == "nt", reason="Windows reports no change time.")
def test_a_copy_that_keeps_the_size_and_the_date_is_noticed_long_after_the_last_save(tmp_path):
    path, now = tmp_path / "file", [0.0]
    path.write_text("old")
    stamp, watcher = path.stat(), FileWatcher(lambda: [path], lambda: now[0])
    now[0] = 60
    while path.stat().st_ctime_ns == stamp.st_ctime_ns:  # until the file system's clock has moved on
        path.write_text("new")
        os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert watcher.changed() == {path}


def test_a_change_at_the_end_of_a_large_image_is_noticed(tmp_path):
    (path := tmp_path / "tiles.bmp").write_bytes(bytes(17_000_000))
    watcher = FileWatcher(lambda: [path])
    path.write_bytes(bytes(17_000_000) + b"x")
    assert (watcher.changed(), watcher.changed()) == ({path}, set())


def test_one_broken_file_does_not_hold_back_another(write_level, tmp_path):
    path, params = write_level(name="first"), tmp_path / "params.json"
    params.write_text('{"player.mass": 7}')
    bench = bench_for(path)
    params.write_text('{"player.mass": }')
    write_level(name="second")
    bench.reload()
    assert (bench.level.name, bench.level.params.player.mass) == ("second", 7)
    assert [str(each).split("/")[-1] for each in bench.files.problems] == [
        "params.json:1:17: expected a value, but found }"
    ]


def test_a_level_broken_at_the_start_begins_at_its_spawn_once_mended(write_level):
    path = write_level(thing("oops", 0, 0))
    bench = bench_for(path)
    bench.advance(0.1, lambda: RIGHT)
    assert bench.files.problems
    assert bench.simulation.snapshot.player.grounded
    write_level(spawn=[9, 0])
    bench.reload()
    assert (bench.files.problems, bench.simulation.snapshot.player.at) == ([], (9, 0))


def test_a_chosen_bend_that_is_broken_at_the_start_is_the_only_problem(write_level, tmp_path):
    (tmp_path / "bends").mkdir()
    (tmp_path / "bends/mine.glsl").write_text("uniform float height;\nvec3 bend(vec3 p) { return p; }")
    bench = bench_for(write_level(name="playable"), **{"bend.kind": "mine"})
    assert [each.source.endswith("mine.glsl") for each in bench.problems] == [True]
    replace_in(tmp_path / "bends/mine.glsl", "height;", "height; // 1 [0, 2] metres")
    bench.reload()
    assert (bench.level.name, bench.level.bend.name, bench.problems) == ("playable", "mine", [])


def test_an_edit_beats_an_earlier_slider_and_only_that_one(write_level, tmp_path):
    (tmp_path / "params.json").write_text('{"player": {"mass": 5, "run_speed": 5}}')
    bench = bench_for(write_level())
    bench.overrides.tune("player.mass", 9)
    bench.overrides.tune("player.run_speed", 9)
    replace_in(tmp_path / "params.json", '"mass": 5', '"mass": 6')
    assert bench.reload() == []
    assert (bench.level.params.player.mass, bench.level.params.player.run_speed) == (6, 9)
    assert [bench.overrides.source(f"player.{key}") for key in ("mass", "run_speed", "width")] == [
        "params.json",
        "panel",
        "default",
    ]


def test_an_edit_that_a_later_layer_hides_says_so(write_level, tmp_path):
    bench = bench_for(write_level(params={"player.mass": 2}), **{"player.width": "0.5"})
    (tmp_path / "params.json").write_text('{"player": {"mass": 5, "width": 1}}')
    assert bench.reload() == [
        "Your edit of player.mass in params.json is hidden: level.json sets it to 2.",
        "Your edit of player.width in params.json is hidden: --set sets it to 0.5.",
    ]


def test_saving_writes_each_value_where_it_came_from(write_level, tmp_path):
    path = write_level(params={"player": {"mass": 2}})
    before = path.read_text()
    bench = bench_for(path, **{"ring.radius": "5"})
    bench.set_temporary({"bend.amount": 0.3})
    for name, value in {"player.mass": 3.5, "ring.radius": 8.0}.items():
        bench.overrides.tune(name, value)
    bench.overrides.save()
    assert path.read_text() == before.replace('"mass": 2', '"mass": 3.5')
    assert json.loads((tmp_path / "params.json").read_text()) == {"ring": {"radius": 8}}
    assert bench.reload() == []
    assert (bench.overrides.tuned, bench.level.params["ring.radius"], bench.level.params.bend.amount) == ({}, 8, 0.3)


def test_saving_over_a_broken_file_loses_neither_it_nor_the_tuning(write_level, tmp_path):
    bench = bench_for(write_level())
    bench.overrides.tune("player.mass", 3)
    (tmp_path / "params.json").write_text('{"half": ')
    with pytest.raises(LevelError):
        bench.overrides.save()
    assert ((tmp_path / "params.json").read_text(), bench.overrides.tuned) == ('{"half": ', {"player.mass": 3})


def test_an_edit_made_just_before_saving_is_kept_and_takes_effect(write_level, tmp_path):
    bench = bench_for(write_level())
    bench.overrides.tune("player.mass", 3)
    (tmp_path / "params.json").write_text('{"player.run_speed": 4}')
    bench.overrides.save()
    bench.reload()
    assert (bench.level.params.player.mass, bench.level.params.player.run_speed) == (3, 4)


def test_the_wrap_toggle_eases_both_ways_while_play_goes_on(write_level):
    bench, amounts = bench_for(write_level(params={"bend.amount": 0.8})), []
    for _ in range(2):
        bench.toggle_wrap()
        for _ in range(80):
            bench.advance(1 / 60, lambda: RIGHT)
            amounts.append(bench.level.params.bend.amount)
    assert (amounts[79], amounts[-1], bench.overrides.temporary) == (0, 0.8, {})
    assert max(abs(a - b) for a, b in zip([0.8, *amounts], amounts, strict=False)) < 0.025
    assert bench.simulation.snapshot.player.at[0] > 20
