"""The two lines of pytest that guard the frame on the screen."""

from __future__ import annotations

import json
import re
from pathlib import Path

from sandbox.app.play.session import Session
from sandbox.level.files.paths import LEVELS, display_path
from sandbox.level.params.builtin import is_recorded
from sandbox.level.params.parameter import ParamValue
from sandbox.level.replay import Replay
from sandbox.render.view import PaneLayout

_MAX_NAMES = 4


def screenshot_test_source(bench: Session, panes: PaneLayout, replay: Path) -> str:
    """The replay carries what changes play; `params` has whatever else differs from the files."""
    filed, shown = bench.files.build_level().params.values, bench.portable_level.params.values
    params = {
        name: value
        for name, value in shown.items()
        if value != filed.get(name) and not is_recorded(name) and not name.startswith(("solve.", "timeline."))
    }
    bundled = bench.path.parent == LEVELS and not Path(bench.path.stem).exists()
    arguments = [
        _literal(bench.path.stem if bundled else Path(display_path(bench.path)).as_posix()),
        f"replay={_literal(replay.as_posix())}",
        f"tick={bench.rewinder.tick}",
    ]
    arguments += [
        f"params={{{', '.join(f'{_literal(name)}: {_literal(each)}' for name, each in params.items())}}}"
    ] * bool(params)
    arguments += [f"view={_literal(panes)}"] * (panes != "split")
    name = re.sub(r"[^a-z0-9]+", "_", replay.stem.lower()).strip("_")
    return f"def test_{name}(assert_screenshot):\n    assert_screenshot({', '.join(arguments)})"


def _literal(value: ParamValue) -> str:
    plain = isinstance(value, str) and value.isprintable()
    return json.dumps(value, ensure_ascii=False) if plain else repr(value)


def embedded_data_warning(replay: Replay) -> str:
    """A warning, if the test will be blind to some later changes of the files."""
    names = list({name: None for each in replay.events for name in each.params})
    fixed = [*names[:_MAX_NAMES], *[f"{len(names) - _MAX_NAMES} more"] * (len(names) > _MAX_NAMES)]
    fixed += ["the level's objects"] * any(each.revision for each in replay.events)
    advice = "so the test may miss later edits there. To guard those too: save, restart, and play it again."
    return f"The replay has its own copy of {', '.join(fixed)}, {advice}" if fixed else ""
