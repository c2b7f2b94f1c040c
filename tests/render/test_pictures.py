"""Screenshot baselines of the built-in levels. Open any baseline that changes before committing it."""

import pytest

SCENES = {
    "start": {"tick": 0},
    "half_unrolled": {"tick": 130, "params": {"bend.amount": 0.5}},
    "flat_at_the_seam": {"tick": 760, "params": {"bend.amount": 0}},
    "centre": {"tick": 1190, "params": {"camera.mode": "centre"}},
    "orbit": {"tick": 600, "params": {"camera.mode": "orbit"}, "view": "scene"},
    "side": {"tick": 0, "params": {"camera.mode": "side"}, "view": "scene"},
    "debug": {"tick": 60, "params": {"debug": {"wireframe": True, "colliders": True}}, "view": "scene"},
    "diagram": {"tick": 330, "view": "diagram", "size": (960, 640)},
}


@pytest.mark.parametrize("scene", SCENES)
def test_meadow(assert_screenshot, scene):
    assert_screenshot("meadow", replay="meadow", **SCENES[scene])


@pytest.mark.parametrize(
    ("level", "tick"),
    [
        ("playground", 150),
        ("ruins", 600),
        ("islands", 130),
        ("islands", 330),
        ("globe", 150),
        ("keep", 200),
        ("road", 90),
        ("hills", 200),
        ("archipelago", 120),
        ("city", 200),
        ("buckets", 250),
    ],
)
def test_other_levels(assert_screenshot, level, tick):
    assert_screenshot(level, replay=level, tick=tick)


@pytest.mark.parametrize("kind", ["log", "planet", "tower", "runner", "spiral", "twist", "sphere", "hyperbolic"])
def test_bends(assert_screenshot, kind):
    assert_screenshot("meadow", replay="meadow", tick=20, params={"bend.kind": kind})


@pytest.mark.parametrize(
    "look",
    [{"debug.stretch": True}, {"camera.mode": "side"}, {"look.sea": False, "look.fog": 0.3}],
    ids=["heat", "map", "land"],
)
def test_floor_views(assert_screenshot, look):
    assert_screenshot("islands", replay="islands", tick=130, params=look, view="scene")


@pytest.mark.parametrize("view", ["inside", "outside"])
@pytest.mark.parametrize(("level", "tick"), [("garden", 700), ("court", 1200)])
def test_exploring(assert_screenshot, level, tick, view):
    assert_screenshot(level, replay=level, tick=tick, params={"explorer.view": view})
