"""The manual says what the code does."""

import json
import re
import shutil
from pathlib import Path

import pytest

from docs.make_reference import generated
from sandbox import Simulation, load_level, load_replay, screenshot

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
                r"(?<=\w) ", "-", (page.parent / file).read_text(encoding="utf-8").lower()
            )


def test_the_example_levels_replay_and_bend_work(tmp_path):
    *levels, replay = examples("levels.md", "json")
    (tmp_path / "replay.json").write_text(replay)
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
    pages = {"floor-levels.md": [], "curved-space.md": [], "endless-worlds.md": [], "look.md": ["missing.glb"]}
    for text, said in ((text, said) for page, said in pages.items() for text in examples(page, "json")):
        (tmp_path / "level.json").write_text(text)
        (file,) = json.loads(bendbox("check", tmp_path / "level.json", "--json").stdout)["files"]
        assert [re.search(r"\w+\.glb|$", each["message"])[0] for each in file["errors"] + file["warnings"]] == said


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(examples("commands.md", "python")[0], {})
    assert (tmp_path / "ferry.png").exists()
