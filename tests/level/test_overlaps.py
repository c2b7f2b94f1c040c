"""Objects that start inside one another get a warning, and the level still opens."""

import json
import random
import re
import warnings

import pytest
import shapely

from sandbox import load_level
from sandbox.level.discovery import list_levels
from sandbox.level.files.errors import BendboxWarning
from sandbox.level.files.paths import LEVELS
from sandbox.level.loading import open_level
from tests.helpers import floor_level, thing


def row(kind, count, step, **keys):
    return thing(kind, 5, 3, repeat={"count": count, "step": step}, **keys)


@pytest.fixture
def warnings_for(write_level):
    """Return a function that gives each warning, with the line that it points at."""

    def collect(*objects, **keys):
        lines = (path := write_level(*objects, **keys)).read_text().splitlines()
        return [(each.message, lines[each.line - 1].strip()) for each in open_level(path, {}, "").layout_warnings()]

    return collect


PAIR = {"groups": {"g": [thing("crate", 0, 0), thing("crate", 1, 0)]}}


@pytest.mark.parametrize(
    ("objects", "keys", "message"),
    [
        ([row("crate", 1000, [0, 0])], {}, r"a step of \[0, 0\] puts all 1,000 copies at one place; .* stalls"),
        ([row("coin", 3, [0, 0])], {}, "puts all 3 copies at one place$"),
        ([row("crate", 9, [64, 0])], {}, "goes right round the loop, so it puts all 9 copies at one place"),
        ([row("ball", 9, [0, -40])], floor_level(length=40), "goes right round the loop"),
        ([row("coin", 9, [16, 0])], {}, "copy 5 comes round the loop onto the first"),
        ([row("crate", 9, [63.5, 0])], {}, "copy 2 comes round the loop"),
        ([row("crate", 9, [0.5, 0.9])], {}, "too small for a crate of 1 by 1 m, so its 9 copies overlap"),
        ([row("crate", 2, [0, 2], size=[3, 1], angle=90)], {}, "too small for a crate of 3 by 1 m"),
        ([row("platform", 9, [1, 0], size=[3, 1])], {}, "too small for a platform of 3 by 1 m"),
        ([row("platform", 9, [0.01, 0.01])], {}, "too small for a platform"),
        ([row("group", 9, [0, 0], name="g")], PAIR, "puts all 9 copies at one place"),
        ([row("group", 9, [0, 0.5], name="g")], PAIR, "too small for a crate"),
        ([thing("group", 0, 0, name="g")], {"groups": {"g": [row("coin", 4, [0, 0])]}}, "all 4 copies"),
    ],
)
def test_an_overlapping_row_gets_a_warning_at_its_step(warnings_for, objects, keys, message):
    ((found, line),) = warnings_for(*objects, **keys)
    assert re.search(message, found)
    assert line == '"step": ['


@pytest.mark.parametrize(
    ("objects", "keys", "message"),
    [
        ([thing("crate", 5, 3)] * 300, {}, "300 crates or balls start inside one another at [5, 3]"),
        ([thing("ball", 5 + 64 * turn, 3) for turn in range(4)], {}, "4 crates or balls start inside"),
        ([thing("group", 5, 3, name="g")] * 7, PAIR, "7 crates or balls start inside"),
        ([row("group", 9, [1, 0], name="g")], PAIR, "2 crates or balls start inside one another at [6, 3]"),
        ([], {"tiles": [{"rows": ["c"], "legend": {"c": "crate"}}] * 3}, "3 crates or balls start inside"),
    ],
)
def test_a_pile_is_one_warning(warnings_for, objects, keys, message):
    ((found, _),) = warnings_for(*objects, **keys)
    assert found.startswith(message)


@pytest.mark.parametrize(
    ("objects", "keys"),
    [
        ([row("crate", 64, [1, 0])], {}),
        ([row("crate", 1, [0, 0])], {}),
        ([row("crate", 9, [64, 0])], {"edges": "open"}),
        ([row("ball", 9, [0.45, 0.45])], {}),
        ([row("coin", 9, [0.1, 0])], {}),
        ([row("platform", 9, [0.5, 0.25], size=[4, 2])], {}),
        ([row("group", 9, [2, 0], name="g")], PAIR),
    ],
)
def test_an_object_that_only_touches_or_may_overlap_gets_no_warning(warnings_for, objects, keys):
    assert warnings_for(*objects, **keys) == []


def test_rows_of_crates_agree_with_polygon_intersection(write_level):
    rng, outcomes = random.Random(3), set()
    for _ in range(60):
        step, size = [rng.uniform(-2, 2), rng.uniform(-2, 2)], [rng.uniform(0.3, 3), rng.uniform(0.3, 3)]
        level = open_level(write_level(row("crate", 2, step, size=size, angle=rng.uniform(0, 360))), {}, "")
        first, second = (shapely.Polygon(0.98 * each.outline() + each.at) for each in level.layout.objects[1:])
        outcomes.add(overlap := first.intersects(second))
        assert bool(level.layout_warnings()) == overlap
    assert outcomes == {True, False}


def test_a_pile_at_the_object_limit_is_found_without_testing_its_pairs(warnings_for):
    groups = {"g": [row("crate", 40, [1, 0])]}
    assert warnings_for(*[thing("group", 0, 0, name="g")] * 2000, groups=groups)[0][0].startswith("2,000 crates")


def test_python_and_every_command_warn_and_go_on(write_level, bendbox):
    path = write_level(row("crate", 5, [0, 0]))
    with pytest.warns(BendboxWarning, match=r"level\.json:\d+:\d+: warning: a step of \[0, 0\]"):
        assert len(load_level(path).layout.objects) == 6
    for command, status in ((["run", "--ticks", 1], 0), (["check"], 0), (["check", "--strict"], 1)):
        result = bendbox(*command, path)
        assert (result.exit_code, result.stderr.count("warning: a step of [0, 0]")) == (status, 1)


def test_a_wrong_parameter_of_a_zone_in_a_group_is_a_warning(warnings_for):
    groups = {"My Room": [thing("zone", 0, 0, params={"camera.pich": 3})]}
    assert warnings_for(thing("group", 0, 0, name="My Room"), groups=groups) == [
        ('there is no parameter "camera.pich"; did you mean "camera.pitch"?', json.dumps("camera.pich") + ": 3")
    ]


@pytest.mark.parametrize("path", list_levels(LEVELS), ids=lambda path: path.stem)
def test_no_bundled_level_has_warnings(path):
    with warnings.catch_warnings(action="error", category=BendboxWarning):
        assert load_level(path).warnings() == []
