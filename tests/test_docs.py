"""The manual says what the code does."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.drawing.sources import write_guide_project
from docs.make_reference import generated
from sandbox import Command, Simulation, load_level, load_replay, screenshot
from tests.analysis.solving.helpers import AMPLE_TIME
from tests.helpers import replace_in

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_reference_and_the_schemas_are_not_stale():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\(([^)#:]+)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
        assert (page.parent / file).exists(), file
        if heading:
            assert f"# {heading}\n" in re.sub(
                r"(?<=\w) ", "-", (page.parent / file).read_text(encoding="utf-8").lower().replace("'", "")
            )


def test_the_example_levels_replay_and_bend_work(tmp_path):
    *levels, replay = examples("levels.md", "json")
    (tmp_path / "replay.json").write_text(replay)
    shutil.copytree(ROOT / "levels/art", tmp_path / "art")
    (tmp_path / "bends").mkdir()
    (tmp_path / "bends/waves.glsl").write_text(examples("bends.md", "glsl")[0])
    for text in levels:
        path = tmp_path / "level.json"
        path.write_text(text)
        assert len(load_level(path).layout.objects) >= len(json.loads(text).get("objects", "x"))
        assert Simulation(load_level(path)).run(200, load_replay(tmp_path / "replay.json")).player.grounded
        flat, wavy = (screenshot(path, params={"bend.kind": kind}, size=(64, 36)) for kind in ("flat", "waves"))
        assert flat.tobytes() != wavy.tobytes()


def test_the_other_example_levels_have_only_the_mistake_that_they_show(bendbox, tmp_path):
    shutil.copytree(ROOT / "levels/art", tmp_path / "art")
    levels = [
        (text, [])
        for page in ("floor-levels.md", "curved-space.md", "endless-worlds.md", "joints.md")
        for text in examples(page, "json")
    ]
    materials, art = examples("look.md", "json")
    for text, said in [*levels, (materials, ["missing.glb"]), (art, [])]:
        (tmp_path / "level.json").write_text(text)
        (file,) = json.loads(bendbox("check", tmp_path / "level.json", "--json").stdout)["files"]
        assert [re.search(r"\w+\.glb|$", each["message"])[0] for each in file["errors"] + file["warnings"]] == said


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(examples("commands.md", "python")[0], {})
    assert (tmp_path / "ferry.png").exists()


@pytest.fixture
def guide(tmp_path, monkeypatch):
    write_guide_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    return Simulation(load_level("level.json"))


def test_the_scripting_guides_project_is_clean_and_its_test_passes(guide, bendbox):
    result = bendbox("check", ".", "--strict")
    assert (result.exit_code, result.stderr) == (0, "")
    exec(examples("scripting.md", "python")[-1], {})


def test_the_scripting_guides_examples_do_as_they_say(guide):
    def visit(at, ticks, command=None):
        guide.place(at)
        return [guide.step(command) for _ in range(ticks)][-1]

    for health in (2, 1):
        x, y = guide.snapshot.as_dict()["bodies"]["brute#6"]["at"]
        last = visit((x, y + 0.8), 30)
        assert (last.as_dict()["state"]["brute#6"], last.deaths) == ({"health": health}, 0)
    visit((0, 0), 2, Command(left=True))
    guide.step(Command(buttons={"fire"}))
    assert guide.run(60).names == ("gate",)
    assert visit((8, 0.75), 45).player.at[1] == 0.75 > guide.run(20).player.at[1]
    assert visit((3.5, 1), 240).as_dict()["bodies"]["gate"]["at"][1] < -3
    assert visit((8, 0.75), 10).player.at[1] == 0.75
    assert [(each.coins, each.won) for each in (visit((-2, 1.5), 1), visit((17, 0.5), 1))] == [(5, False), (15, True)]
    late = Simulation(load_level("level.json", {"race.time": 5})).run(601)
    assert (late.deaths, guide.level.in_zones((), late.driven).params["bend.amount"]) == (1, 0)


@pytest.mark.long
def test_the_scripting_guides_level_can_be_won(guide, bendbox):
    assert "won in" in bendbox("check", "level.json", "--solve", *AMPLE_TIME).stdout


def test_the_tutorial_goes_as_it_says(bendbox, tmp_path):
    bendbox("new", tmp_path)
    level, bend = tmp_path / "level.json", tmp_path / "bends/waves.glsl"
    replace_in(level, '"objects": [', '"objects": [' + examples("tutorial.md", "json")[0])
    bend.write_text(bend.read_text().partition("vec3 bend")[0] + examples("tutorial.md", "glsl")[0])
    settings = "--set", "bend.kind=waves", "--set", "player.jump_height=3"
    result = bendbox("check", level, "--solve", "--strict", *settings, *AMPLE_TIME)
    assert (result.exit_code, result.stderr) == (0, "")


EXTENDED = """
import sandbox
from sandbox.terrain.graph import GraphSampler
level = sandbox.load_level("level.json")
sandbox.screenshot(level, size=(64, 36))
steps = GraphSampler(level.layout.terrain, 0, 0).scalar("steps")[0]
print(steps)
"""


def test_the_example_of_adding_a_node_works_where_it_says_to_put_it(tmp_path):
    shutil.copytree(ROOT / "sandbox", tmp_path / "sandbox")
    shutil.copytree(ROOT / "shaders", tmp_path / "shaders")
    for file, code in re.findall(
        r"# (\S+\.py)\n([\s\S]*?)(?=^# |\Z)", "".join(examples("architecture.md", "python")), re.MULTILINE
    ):
        (path := tmp_path / file).write_text(f"{path.read_text(encoding='utf-8')}\n{code}", encoding="utf-8")
    terrain = {"nodes": {"steps": {"op": "terraces", "input": -3, "step": 2}}, "height": "steps"}
    level = {"width": 64, "edges": "open", "spawn": [0, 0], "terrain": terrain}
    (tmp_path / "level.json").write_text(json.dumps(level))
    result = subprocess.run([sys.executable, "-c", EXTENDED], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "-4.0\n", result.stderr
