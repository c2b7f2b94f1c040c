import json
import re

import pytest

from tests.helpers import block, thing


@pytest.fixture
def warnings(bendbox, write_level):
    """Each warning, with the text of the file at its location."""

    def check(*objects, **keys):
        path = write_level(*objects, **keys)
        (verdict,) = json.loads(bendbox("check", path, "--json").stdout)["files"]
        assert verdict["errors"] == []
        lines = path.read_text().splitlines()
        return [(each["message"], " ".join(lines[each["line"] - 1 : each["line"] + 1])) for each in verdict["warnings"]]

    return check


@pytest.mark.parametrize(
    ("objects", "keys", "message", "location"),
    [
        ([block(-1, 0, 1, 2)], {}, r"spawn is inside the platform on line \d+, whose top is at y = 2", "spawn"),
        ([block(30, 0, 34, 2)], {"spawn": [-31, 0]}, "spawn is inside", "spawn"),
        ([block(2, -1, 9, 0)], {"floor": False}, "nothing under the spawn", "spawn"),
        ([], {"spawn": [0, -9]}, "nothing under the spawn", "spawn"),
        ([], {"spawn": None, "floor": False, "tiles": {"rows": ["P.", ".#"]}}, "nothing under", '"P."'),
        ([], {"spawn": [40, 0], "edges": "walls"}, "spawn is outside the level", "spawn"),
        ([thing("hazard", 0, 0.25)], {}, "spawn is in the hazard", "spawn"),
        ([thing("coin", 40, 1)], {}, "coin at x = 40 is outside the level.*puts it at x = -24", "coin"),
        ([thing("coin", 5, -0.5)], {}, "coin is wholly inside solid ground", "coin"),
        ([block(5, 3, 6, 4, speed=2)], {}, 'a "speed" but no "path"', "speed"),
        ([block(5, 3, 6, 4, path=[[300, 3]])], {"edges": "walls"}, "path goes to x = 300, outside", "300"),
        ([thing("coin", 0, -30)], {}, r"coin is below kill_y \(-21\)", "coin"),
        ([thing("scenery", 5, 1, z=-11)], {}, r"reaches z = -11.5, behind the ring's centre \(z = -10.2\)", "scenery"),
        (
            [block(20, 0, 32, 0.5)],
            {},
            "step of 0.5 m at the seam: the ground is at y = 0.5 at x = 32, but y = 0",
            "platform",
        ),
        ([], {"params": {"ring": {"radius": 5}}}, "square 0.49 times as wide.*ring.radius = 5", "ring"),
        ([], {"params": {"ring": {"radius": 30}}}, "square 2.95 times as wide", "ring"),
    ],
    ids=range(16),
)
def test_each_lint_names_the_cause_and_the_location(warnings, objects, keys, message, location):
    ((found, text),) = warnings(*objects, **keys)
    assert re.search(message, found)
    assert location in text


@pytest.mark.parametrize(
    ("objects", "keys"),
    [
        ([], {"spawn": [0, 7]}),
        ([{"type": "platform", "points": [[-4, 0], [4, 0], [4, 4]]}], {"spawn": [0, 2]}),
        ([block(-1, 0.5, 1, 0.8, one_way=True)], {}),
        ([block(30, 0, 34, 2), thing("coin", 32, 3)], {}),
        ([block(28, 4, 32, 5)], {}),
        ([block(-32, -1, 20, 0)], {"floor": False}),
        ([block(20, 0, 32, 1)], {"edges": "walls"}),
        ([thing("coin", 400, 1)], {"edges": "open"}),
        ([thing("scenery", 5, 1, z=-11)], {"params": {"bend.kind": "flat"}}),
        ([], {"params": {"ring": {"radius": 5, "keep_shape": True}}}),
        ([], {"params": {"ring.turn": 20}}),
    ],
    ids=range(11),
)
def test_a_sound_level_draws_no_warning(warnings, objects, keys):
    assert warnings(*objects, **keys) == []


def test_strict_turns_a_warning_into_a_failure(bendbox, write_level):
    path = write_level(thing("coin", 40, 1))
    results = [bendbox("check", path, *flags) for flags in ([], ["--strict"])]
    assert [each.exit_code for each in results] == [0, 1]
    assert all(re.search(r"level.json:\d+:\d+: warning: this coin", each.stderr) for each in results)


def test_a_folder_is_checked_to_any_depth_and_each_file_as_what_it_is(bendbox, write_level, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("world 2", ".venv", "empty"):
        (tmp_path / folder).mkdir()
    for file in ("a.json", "b.json", "world 2/c.json"):
        write_level(file=file)
    for file, text in {
        "params.json": '{"mas": 1}',
        "run.json": '{"inputs": []}',
        "package.json": '{"name": 1}',
        ".venv/x.json": "{",
    }.items():
        (tmp_path / file).write_text(text)
    report = json.loads(bendbox("check", ".", "--json").stdout)
    assert [(each["path"], each["kind"], each["ok"]) for each in report["files"]] == [
        ("a.json", "level", False),
        ("b.json", "level", False),
        ("params.json", "params", False),
        ("run.json", "replay", True),
        ("world 2/c.json", "level", True),
    ]
    result = bendbox("check", ".")
    assert (result.exit_code, report["ok"], result.stderr.count("params.json:1:2")) == (1, False, 1)
    assert "package.json: skipped" in result.stderr
    (tmp_path / "world 2/typo.json").write_text('{"input": []}')
    assert 'did you mean "inputs"' in bendbox("check", "world 2").stderr
    assert bendbox("check", "empty").exit_code == 1
