"""Bends that are hard on culling and tessellation, or invalid."""

import json

import numpy as np
import pytest
from pytest import approx

from sandbox import LevelError, screenshot
from tests.helpers import block, draw, floor_level, pixels_of, thing, write_bend


def bend_of(expression, more=""):
    return f"// Mine.\n\nvec3 bend(vec3 p) {{\n    return {expression};\n}}\n{more}"


@pytest.mark.parametrize(
    "expression",
    [
        "p + vec3(0, sqrt(5.0 - p.x), 0)",
        "p + vec3(0, 1.0 / p.x, 0)",
        "p * exp(p.x * p.x)",
        "p / (amount - 1.0)",
        "p * 1e30",
    ],
)
@pytest.mark.parametrize("keys", [{}, floor_level()], ids=["wall", "floor"])
def test_nan_and_infinity_get_a_message_and_the_rest_is_still_drawn(renderer, make_level, tmp_path, expression, keys):
    write_bend(tmp_path, "mine", bend_of(expression))
    level = make_level(thing("crate", 2, 1), thing("scenery", 7, 1, rigid=True), **keys, params={"bend.kind": "mine"})
    with pytest.raises(LevelError, match=r"mine.glsl:3:1: bend returns NaN or infinity at p = \(.*shown"):
        screenshot(level, size=(64, 36))
    for mode in ("follow", "centre", "orbit"):
        assert draw(renderer, level.with_params({"camera.mode": mode}), size=(900, 620), panes="split").size == (
            900,
            620,
        )
        assert len(renderer.problems) == 1
        assert renderer.stats.triangles < 2_000_000


def test_nan_where_the_bend_says_that_it_is_not_valid_is_not_an_error(make_level, tmp_path):
    write_bend(
        tmp_path,
        "mine",
        bend_of("p + vec3(0, amount * (sqrt(5.0 - p.x) - 2.0), 0)", "bool shown(vec3 p) { return p.x < 4.5; }"),
    )
    objects = thing("crate", 3, 1, color="#0000ff"), thing("crate", 6, 1, color="#00ffff")
    image = screenshot(make_level(*objects, params={"bend.kind": "mine", "look.plain": True}), size=(320, 180))
    assert len(pixels_of(image, "#0000ff")) > 20
    assert len(pixels_of(image, "#00ffff")) == 0


def test_map_prints_null_for_nan_and_says_so(bendbox, write_level, tmp_path):
    write_bend(tmp_path, "mine", bend_of("p + vec3(0, sqrt(4.0 - p.x), 0)"))
    (tmp_path / "points.json").write_text("[[0, 0, 0], [9, 0, 0]]")
    result = bendbox("map", write_level(params={"bend.kind": "mine"}), tmp_path / "points.json")
    assert json.loads(result.stdout) == [[0, 2, 0], [None, None, None]]
    assert "mine.glsl:3:1: warning: bend returns NaN or infinity for 1 of the points" in result.stderr


def test_a_ripple_that_falls_between_the_culling_grids_points_is_not_culled(renderer, make_level, tmp_path):
    """The culling grid has 64 cells over 176 m, and this is 0 at every corner of them."""
    write_bend(tmp_path, "mine", bend_of("p - vec3(0, 9.0 * amount * pow(sin(p.x * 3.14159265 / 2.75), 2.0), 0)"))
    params = {"bend.kind": "mine", "look.plain": True, "camera": {"field_of_view": 40, "pitch": 0}}
    level = make_level(thing("ball", 1.375, 11, color="#0000ff"), params=params)
    assert len(pixels_of(draw(renderer, level), "#0000ff")) > 20


def test_a_bend_that_a_zone_chooses_is_checked_too(bendbox, write_level, tmp_path):
    write_bend(tmp_path, "mine", bend_of("p * oops"))
    result = bendbox("check", write_level(thing("zone", 20, 1, params={"bend.kind": "mine"})))
    assert result.exit_code == 1
    assert "mine.glsl:4:" in result.stderr


def test_check_warns_of_a_bend_that_never_comes_flat(bendbox, write_level, tmp_path):
    write_bend(tmp_path, "mine", bend_of("p + vec3(0, sin(p.x * 0.1), 0)"))
    assert (
        "mine.glsl:3:1: warning: bend does not return p"
        in bendbox("check", write_level(params={"bend.kind": "mine"})).stderr
    )


def test_an_error_in_an_included_file_points_there(make_level, tmp_path):
    write_bend(tmp_path, "mine", '#include "lift.inc"\n' + bend_of("lift(p)"))
    (tmp_path / "bends/lift.inc").write_text("vec3 lift(vec3 p) {\n    return oops;\n}\n")
    with pytest.raises(LevelError, match=r"lift.inc:2:"):
        screenshot(make_level(params={"bend.kind": "mine"}), size=(64, 36))


@pytest.mark.parametrize(("factor", "color"), [(2, "#d62f20"), (1, "#f1efe8"), (0.5, "#1f66d0")])
def test_the_heat_map_and_its_read_out_give_the_stretch(renderer, make_level, tmp_path, factor, color):
    from sandbox.render.overlay.stretch_gauge import measure_stretch

    write_bend(tmp_path, "mine", bend_of(f"p * vec3(mix(1.0, {factor}, amount), 1, 1)"))
    params = {"bend.kind": "mine", "debug.stretch": True, "look.shadows": False}
    level = make_level(
        block(-9, 2, 9, 8, z=1, color="green"), thing("scenery", 0, 1.5, z=-2, size=[2, 2], rigid=True), params=params
    )
    pixels = np.asarray(draw(renderer, level), float)
    key = list(bytes.fromhex(color[1:]))
    wall, rigid = pixels[25:40, 150:170].mean((0, 1)), pixels[98:104, 156:164].mean((0, 1))
    assert wall / wall.sum() == approx(np.divide(key, sum(key)), abs=0.03)
    assert rigid / rigid.sum() == approx([1 / 3] * 3, abs=0.03)
    assert measure_stretch(renderer.frame, None).stretch == approx((factor, 1, 1), abs=1e-3)


def test_a_mirror_is_not_drawn_inside_out(renderer, make_level, tmp_path):
    """The camera keeps right to the right, so it goes round behind; there it must see the far sides of objects."""
    write_bend(tmp_path, "mine", bend_of("p * vec3(1.0 - 2.0 * amount, 1, 1)"))
    objects = (
        thing("scenery", 3, 2, size=[2, 2], color="red"),
        thing("scenery", -3, 2, size=[2, 2], color="red", rigid=True),
    )
    level = make_level(*objects, floor=False, params={"bend.kind": "mine", "camera.pitch": 0, "look.plain": True})
    x, y = pixels_of(draw(renderer, level), "#ff0000").T
    assert [renderer.pick((x[side].mean(), y.mean())).position[2] for side in (x < 160, x > 160)] == approx(
        [0.5, 0.5], abs=1e-3
    )
    for part in renderer.bake(level):
        a, b, c = part.bent[part.triangles].swapaxes(0, 1)
        assert (np.cross(a, b) * c).sum() / 6 == approx(4, abs=1e-3)


def test_a_true_ball_has_sky_round_it(renderer, make_level, tmp_path):
    ball = "mix(p, (12.0 + p.y) * normalize(vec3(p.x, 12.0 - dot(p.xz, p.xz) / 48.0, p.z)) - vec3(0, 12, 0), amount)"
    write_bend(tmp_path, "mine", bend_of(ball))
    look = {"water": "#0000ff", "sky": "#ff0000", "horizon": "#ff0000"}
    level = make_level(
        **floor_level(), params={"bend.kind": "mine", "look": look, "camera": {"distance": 40, "pitch": 60}}
    )
    pixels = np.asarray(draw(renderer, level))
    assert pixels[-1, 0].tolist() == [255, 0, 0]
    assert pixels[110, 160, 2] > 150


def test_a_rigid_player_is_not_stretched(renderer, make_level, tmp_path):
    write_bend(tmp_path, "mine", bend_of("p * vec3(1.0 + amount, 1, 1)"))
    level = make_level(
        params={"bend.kind": "mine", "look.plain": True, "camera": {"pitch": 0, "distance": 4, "aim_height": 0.5}}
    )
    sizes = [
        np.ptp(pixels_of(draw(renderer, level.with_params({"player.rigid": on})), "#ff6b57"), axis=0)
        for on in (False, True)
    ]
    assert [width / height for width, height in sizes] == approx([1.4 / 0.9, 0.7 / 0.9], rel=0.08)
