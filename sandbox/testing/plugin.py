"""The pytest plugin. Every pytest run loads it, so it imports nothing heavy until a screenshot is taken."""

from __future__ import annotations

import hashlib
import os
import re
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from PIL.Image import Image

    from sandbox.render.view import PaneLayout
    from sandbox.testing.html_report import ScreenshotFailure

_FAILURE_FOLDER = "failed-screenshots"  # a folder under pytest's root
_OUTCOMES = pytest.StashKey[list[dict[str, Any]]]()
_ARTIFACT_NAME = re.compile(r".*\.(expected|actual|difference)\.png|report\.html")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("bendbox").addoption(
        "--update-screenshots", action="store_true", help="Write the baselines that are missing or no longer match."
    )


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):  # under pytest-xdist, only the controller reports
        config.pluginmanager.register(_Reporter(config.rootpath / _FAILURE_FOLDER))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Any:
    report = yield
    # On the report, plain data reaches the controller from any worker.
    report.screenshots, item.stash[_OUTCOMES] = item.stash.get(_OUTCOMES, []), []
    return report


@pytest.fixture
def assert_screenshot(request: pytest.FixtureRequest) -> ScreenshotAssertion:
    """Call it with a level; it fails unless the picture matches the baseline in screenshots/."""
    return ScreenshotAssertion(request.node)


class ScreenshotAssertion:
    def __init__(self, test: pytest.Item) -> None:
        self._test = test
        self._labels: list[str] = []

    def __call__(
        self,
        level: Any,
        *,
        replay: Any = None,
        tick: int | None = None,
        params: Mapping[str, Any] | None = None,
        size: tuple[int, int] = (640, 360),
        view: PaneLayout = "split",
        name: str | None = None,
        color_tolerance: int = 4,
        area_tolerance: int = 4,
    ) -> None:
        __tracebackhide__ = True
        from sandbox.level.files.errors import ReplayWarning
        from sandbox.testing.baselines import Baseline

        with warnings.catch_warnings(record=True, action="always") as caught:
            actual = self._render(level, replay, tick=tick, params=params, size=size, view=view)
        for each in caught:
            warnings.warn(each.message, stacklevel=2)
        if not 0 <= color_tolerance < 255 or not 0 <= area_tolerance < size[0] * size[1]:
            pytest.fail("color_tolerance should be from 0 to 254, and area_tolerance less than the picture's area.")
        path = self._test.path.parent / "screenshots" / f"{self._baseline_name(name)}.png"
        baseline = Baseline(path, color_tolerance, area_tolerance)
        found = baseline.find_mismatch(actual)
        if found and self._test.config.getoption("update_screenshots"):
            if cause := _try_write(lambda: baseline.update(actual)):
                pytest.fail(f"{path}: {cause}")
            self._record({"written": self._display_path(path)})
        elif found:
            parted = [str(each.message) for each in caught if each.category is ReplayWarning]
            pytest.fail(self._save_artifacts(path, "\n".join([found[0], *parted]), found[1]))
        else:
            self._record({})

    def _render(self, level: Any, replay: Any, **options: Any) -> Image:
        __tracebackhide__ = True
        from sandbox.level.files.errors import LevelError
        from sandbox.testing.screenshot import screenshot
        from sandbox.util.machine_error import MachineError

        try:
            return screenshot(self._resolve_path(level), replay=self._resolve_path(replay), **options)
        except (LevelError, MachineError, ValueError) as error:
            message = str(error)
        pytest.fail(message)

    def _resolve_path(self, file: Any) -> Any:
        """A relative path is looked for beside the test and in the folders above it, up to pytest's root."""
        if isinstance(file, str | os.PathLike):
            for folder in self._test.path.parents:
                path = folder / os.fspath(file).replace("\\", "/")
                if path.is_file():
                    return path
                if folder == self._test.config.rootpath:
                    break
        return file

    def _baseline_name(self, given: str | None) -> str:
        """A file name that is safe everywhere, and differs for each test, parameter and call."""
        __tracebackhide__ = True
        label = given or (str(len(self._labels) + 1) if self._labels else "")
        if label in self._labels:
            pytest.fail(f"This test has two screenshots named {label!r}.")
        self._labels.append(label)
        # Shells and image tools read brackets as patterns.
        test = re.sub(r"\[(.*)\]$", r"-\1", self._test.nodeid.partition("::")[2])
        whole = ".".join(filter(None, (self._test.path.stem, test.replace("::", "."), label)))
        safe = re.sub(r"[^a-z0-9_.=,+-]", "_", whole.lower())[:120]
        return safe if safe == whole else f"{safe}-{_digest(whole)}"

    def _save_artifacts(self, baseline: Path, message: str, pictures: dict[str, Image]) -> str:
        from sandbox.render.export.png import save_png

        folder = self._test.config.rootpath / _FAILURE_FOLDER
        stem = f"{baseline.stem}-{_digest(str(baseline))}"  # tests in two folders may share a name
        paths = {kind: str(folder / f"{stem}.{kind}.png") for kind in pictures}
        for kind, picture in pictures.items():
            if cause := _try_write(partial(save_png, picture, Path(paths[kind]))):
                self._record({})
                return f"{message}\nbaseline: {baseline}\n{paths[kind]}: {cause}"
        failure = {
            "test": self._test.nodeid,
            "message": message,
            "baseline": self._display_path(baseline),
            "pictures": paths,
        }
        self._record({"failure": failure})
        return "\n".join([message, f"baseline: {baseline}", *(f"{kind}: {path}" for kind, path in paths.items())])

    def _record(self, outcome: dict[str, Any]) -> None:
        self._test.stash.setdefault(_OUTCOMES, []).append(outcome)

    def _display_path(self, path: Path) -> str:
        root = self._test.config.rootpath
        return str(path.relative_to(root) if path.is_relative_to(root) else path)


class _Reporter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._outcomes: list[dict[str, Any]] = []
        self._write_error = ""  # why the folder could not be brought up to date

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._outcomes += getattr(report, "screenshots", [])

    def pytest_sessionfinish(self) -> None:
        if self._outcomes:
            self._write_error = _try_write(self._update_folder)

    def _update_folder(self) -> None:
        failures = self._failures()
        current = {Path(path) for failure in failures for path in failure["pictures"].values()}
        for path in list(self._folder.glob("*")):
            if _ARTIFACT_NAME.fullmatch(path.name) and path not in current:  # from an earlier run
                path.unlink()
        if failures:
            from sandbox.testing.html_report import write_report

            write_report(self._folder / "report.html", failures)
        elif self._folder.is_dir() and not any(self._folder.iterdir()):
            self._folder.rmdir()

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for outcome in self._outcomes:
            if "written" in outcome:
                terminalreporter.write_line(f"Wrote {outcome['written']}")
        if self._write_error:
            terminalreporter.write_line(f"{self._folder}: {self._write_error}")
        elif self._failures():
            terminalreporter.write_line(f"Compare the failed screenshots: {(self._folder / 'report.html').as_uri()}")

    def _failures(self) -> list[ScreenshotFailure]:
        return [outcome["failure"] for outcome in self._outcomes if "failure" in outcome]


def _try_write(write: Callable[[], object]) -> str:
    """Why it could not write, or "" if it could."""
    try:
        write()
    except OSError as error:
        return f"cannot write here: {error.strerror or error}"
    return ""


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=3).hexdigest()
