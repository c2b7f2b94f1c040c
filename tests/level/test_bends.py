from pathlib import Path

import pytest

from sandbox import LevelError, load_level
from sandbox.level.bends import read_bend
from sandbox.level.files.text_file import TextFile

WAVES = """// Waves along the level.
uniform float height; // 1.5 [0, 5] metres from crest to rest
uniform int crests;   // 3 [1, 9] [1, 99] how many
uniform bool upright; // true keeps things upright
/* uniform float unused; */

vec3 bend(vec3 p) {
    return p + vec3(0.0, amount * height * sin(p.x * 0.3), 0.0);
}
"""


@pytest.fixture
def with_bend(write_level, tmp_path):
    def load(text, name="waves", **params):
        (tmp_path / "bends").mkdir(exist_ok=True)
        (tmp_path / "bends" / f"{name}.glsl").write_text(text)
        return load_level(write_level(), params)

    return load


def test_annotated_uniforms_become_parameters(with_bend):
    level = with_bend(WAVES, waves={"crests": 50}, bend={"kind": "waves"})
    assert {name: value for name, value in level.params.values.items() if name.startswith("waves")} == {
        "waves.height": 1.5,
        "waves.crests": 50,
        "waves.upright": True,
    }
    height = level.bend.uniforms["height"]
    assert (height.limits, height.unit, height.help) == ((0, 5), "m", "Metres from crest to rest.")


def test_a_value_outside_the_annotated_range_is_refused(with_bend):
    with pytest.raises(LevelError, match=r"waves\.height should be a number from 0 to 5 m, not 6"):
        with_bend(WAVES, waves={"height": 6})


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("1.5 [0, 5]", "7 [0, 5]", r"waves.glsl:2:26: height's default should be a number from 0 to 5"),
        ("1.5 [0, 5]", "1.5", r"waves.glsl:2:26: height should be followed by its default, range and help"),
        ("[0, 5]", "[5, 0]", r"waves.glsl:2:26: height's range should be two numbers from low to high"),
        ("float height", "vec2 height", r"waves.glsl:2:\d+: a bend's uniform should be one float, int or bool"),
        ("// Waves", "// @anchor fixd\n//", r'waves.glsl:1:5: .*did you mean "anchor fixed"'),
        ("vec3 bend", "vec3 bent", r"waves.glsl:1:1: a bend should define vec3 bend"),
    ],
)
def test_errors_in_a_bend(with_bend, old, new, expected):
    with pytest.raises(LevelError, match=expected):
        with_bend(WAVES.replace(old, new), bend={"kind": "waves"})


def test_a_bend_cannot_take_a_groups_name(with_bend):
    with pytest.raises(LevelError, match="rename the file"):
        with_bend(WAVES, "player", bend={"kind": "player"})


@pytest.mark.parametrize(
    ("comment", "unit"),
    [
        ("metres, the radius", "m"),
        ("degrees per metre along x", "°/m"),
        ("metres of drop per square metre", ""),
        ("how far", ""),
        ("", ""),
    ],
)
def test_a_sliders_unit_is_the_first_word_of_its_help(comment, unit):
    text = f"uniform float size; // 1 [0, 2] {comment}\nvec3 bend(vec3 p) {{ return p; }}"
    assert read_bend(TextFile(Path("own.glsl"), text)).uniforms["size"].unit == unit


@pytest.mark.parametrize(("comment", "automatic"), [("metres; 0 means the level's width", True), ("metres", False)])
def test_a_uniforms_comment_can_declare_that_zero_is_automatic(comment, automatic):
    text = f"uniform float size; // 1 [0, 2] {comment}\nvec3 bend(vec3 p) {{ return p; }}"
    size = read_bend(TextFile(Path("own.glsl"), text)).uniforms["size"]
    assert (size.is_automatic(0), size.is_automatic(1)) == (automatic, False)


def test_a_bundled_parameter_has_an_automatic_zero_exactly_if_its_help_says_so():
    param_specs = load_level("meadow").declared
    automatic = {name for name, each in param_specs.items() if each.is_automatic(0)}
    assert automatic == {name for name, each in param_specs.items() if "0 means" in each.help}
    assert automatic >= {"stereo.separation", "tiling.q", "ring.radius"}
