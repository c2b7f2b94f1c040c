"""A broken bend stops only what uses it, and `check`."""

import json

import pytest

from sandbox import LevelError, load_level, screenshot
from sandbox.level.files.errors import BendboxWarning
from tests.helpers import thing, write_bend

GOOD = "uniform float height; // 1 [0, 5] metres\nvec3 bend(vec3 p) { return p; }"
CAUSE = "height should be followed by its default"
ZONE = thing("zone", 20, 2, params={"bend.kind": "draft"})


@pytest.fixture(autouse=True)
def broken_bend(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_bend(tmp_path, "draft", GOOD.replace("[0, 5]", ""))
    (tmp_path / "params.json").write_text('{"draft": {"height": 2}}')
    (tmp_path / "points.json").write_text("[[1, 2, 3]]")


@pytest.mark.parametrize(
    "command",
    [
        "run level.json --ticks 2 --set draft.height=3",
        "shot level.json -o a.png --size 64x36",
        "record level.json -o a.gif --size 64x36 --seconds 0.1",
        "export level.json -o a.glb",
        "map level.json points.json",
        "profile level.json --frames 1 --size 64x36",
        "sweep level.json level.json look.fog=0,1",
    ],
    ids=lambda command: command.split()[0],
)
def test_a_command_warns_once_and_goes_on(bendbox, write_level, command):
    write_level()
    result = bendbox(*command.split())
    assert (result.exit_code, result.stderr.count(f"draft.glsl:1:26: warning: {CAUSE}")) == (0, 1)


@pytest.mark.parametrize(
    ("command", "objects"),
    [
        ("run level.json --ticks 1 --set bend.kind=draft", []),
        ("run level.json --ticks 1", [ZONE]),
        ("run level.json --replay replay.json", []),
        ("sweep level.json bend.kind=ring,draft", []),
        ("sweep level.json draft.height=1:2", []),
        ("check level.json", []),
        ("check params.json", []),
    ],
    ids=str,
)
def test_using_or_checking_it_is_an_error(bendbox, write_level, tmp_path, command, objects):
    write_level(*objects)
    event = {"tick": 1, "level": {"width": 64, "spawn": [0, 0], "objects": [ZONE]}}
    (tmp_path / "replay.json").write_text(json.dumps({"inputs": [], "events": [event], "ticks": 3}))
    result = bendbox(*command.split())
    assert (result.exit_code, result.stderr.count(f"draft.glsl:1:26: {CAUSE}")) == (1, 1)


def test_check_still_lints_the_level(bendbox, write_level):
    (file_result,) = json.loads(bendbox("check", write_level(thing("coin", 5, -0.5)), "--json").stdout)["files"]
    assert (len(file_result["errors"]), len(file_result["warnings"])) == (1, 1)


def test_python_warns_until_it_is_chosen(write_level):
    with pytest.warns(BendboxWarning, match=f"warning: {CAUSE}.*not in use"):
        level = load_level(write_level())
    with pytest.raises(LevelError, match=CAUSE):
        level.with_params({"bend.kind": "draft"})
    with pytest.raises(LevelError, match=CAUSE):
        screenshot(level.with_values({"bend.kind": "draft"}), size=(64, 36))


@pytest.mark.parametrize(("name", "cause"), [("player", "rename"), ("ring.old", "rename"), ("folder", "cannot read")])
def test_a_badly_named_or_unreadable_file_leaves_other_parameters_alone(write_level, tmp_path, name, cause):
    write_bend(tmp_path, "draft", GOOD)
    path = tmp_path / f"bends/{name}.glsl"
    path.mkdir() if name == "folder" else path.write_text(GOOD)
    with pytest.warns(BendboxWarning, match=cause):
        level = load_level(write_level(params={"player.mass": 7, "ring.radius": 20}))
    assert (level.params["player.mass"], level.params["ring.radius"]) == (7, 20)
    with pytest.raises(LevelError, match=r'did you mean "player\.mass"'):
        load_level(write_level(params={"player.mas": 7}))


def test_the_fixture_passes_with_a_warning(pytester, write_level, monkeypatch, request):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
    pytester.makepyfile(f"def test_it(assert_screenshot): assert_screenshot({str(write_level())!r}, size=(64, 36))")
    result = pytester.runpytest_subprocess("--update-screenshots")
    result.assert_outcomes(passed=1)
    assert f"warning: {CAUSE}" in result.stdout.str()
