"""The plugin, in pytest runs of its own."""

import json

import pytest
from PIL import Image

from tests.helpers import needs_mesa, replace_in

TESTS = """
import pytest

@pytest.mark.parametrize("label", ["<b>&/a", "<B>&/a"])
def test_it(assert_screenshot, label):
    assert_screenshot("level.json", replay="jump.json", tick=50, size=(320, 180))

def test_two(assert_screenshot):
    assert_screenshot("meadow", size=(64, 36))
    assert_screenshot("meadow", size=(64, 36), view="scene")
"""


@pytest.fixture
def project(pytester, bendbox):
    assert bendbox("new", pytester.path).exit_code == 0
    return pytester


def test_a_new_project_fails_with_no_baseline_and_passes_after_one_update(project):
    first = project.runpytest_subprocess()
    first.assert_outcomes(failed=1)
    assert "There is no baseline" in first.stdout.str()
    assert not (project.path / "screenshots").exists()
    assert (
        "Wrote screenshots/test_level.test_first_jump.png"
        in project.runpytest_subprocess("--update-screenshots").stdout.str()
    )
    project.runpytest_subprocess().assert_outcomes(passed=1)
    assert not (project.path / "failed-screenshots").exists()


@pytest.mark.long
def test_failures_on_several_workers_leave_their_images_and_one_escaped_report(project):
    (project.path / "test_level.py").unlink()
    (project.mkdir("tests") / "test_more.py").write_text(TESTS)
    project.runpytest_subprocess("-n", "2", "--update-screenshots").assert_outcomes(passed=3)
    baselines = {path: path.read_bytes() for path in (project.path / "tests/screenshots").iterdir()}
    assert len({path.name.lower() for path in baselines}) == 4
    replace_in(project.path / "level.json", '"at": [-3, 0.5]', '"at": [-2, 0.5]')
    result = project.runpytest_subprocess("-n", "2")
    result.assert_outcomes(passed=1, failed=2)
    folder = project.path / "failed-screenshots"
    assert sorted(path.name.split(".")[-2] for path in folder.glob("*.png")) == sorted(
        ["expected", "actual", "difference"] * 2
    )
    assert (230, 0, 140) in [color for _, color in Image.open(next(folder.glob("*difference.png"))).getcolors()]
    page = (folder / "report.html").read_text()
    assert (page.count('type="range"'), "&lt;b&gt;&amp;/a" in page, "<b>" in page.lower()) == (2, True, False)
    assert (folder / "report.html").as_uri() in result.stdout.str()
    assert baselines == {path: path.read_bytes() for path in baselines}


@needs_mesa
@pytest.mark.parametrize("flags", [[], ["--update-screenshots"]], ids=str)
def test_no_opengl_is_a_failure_not_a_skip(project, monkeypatch, flags):
    monkeypatch.setenv("MESA_GL_VERSION_OVERRIDE", "2.1")
    result = project.runpytest_subprocess(*flags)
    result.assert_outcomes(failed=1)
    assert "needs OpenGL 3.3" in result.stdout.str()


def test_an_unrelated_run_imports_nothing_heavy(pytester):
    heavy = ["numpy", "PIL", "pygame", "OpenGL", "pymunk", "pydantic", "shapely", "click", "rich", "imgui_bundle"]
    loaded = f"set(sys.modules) & set({json.dumps([*heavy, 'sandbox.testing.plugin'])})"
    pytester.makepyfile(f"import sys\ndef test():\n    assert {loaded} == {{'sandbox.testing.plugin'}}")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


@pytest.mark.long
def test_images_that_cannot_be_written_fail_the_test_with_the_cause(project):
    for name in ("screenshots", "failed-screenshots"):
        (project.path / name).write_text("a file where the folder should be")
    for flags in ([], ["--update-screenshots"]):
        result = project.runpytest_subprocess(*flags)
        result.assert_outcomes(failed=1)
        assert ("cannot write here" in result.stdout.str(), "Error" in result.stdout.str()) == (True, False)
