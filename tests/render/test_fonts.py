"""Chinese, Japanese and Korean, from the system's fonts."""

import os

import numpy as np
import pytest
import shapely
from pytest import approx

from sandbox.level.objects.art import ArtText
from sandbox.render.geometry import glyphs
from sandbox.render.looks.art.text import text_bitmap
from sandbox.render.overlay.font import Font
from sandbox.util.word_wrap import wrap_text


@pytest.fixture
def _system_font():
    if not glyphs.fallback_font_paths():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This needs a font with Chinese, Japanese and Korean.")


@pytest.mark.usefixtures("_system_font")
@pytest.mark.parametrize(("character", "strokes"), [("三", 3), ("川", 3), ("ニ", 2), ("느", 2)])
def test_a_glyph_has_as_many_separate_strokes_as_its_character(character, strokes):
    assert len(shapely.get_parts(glyphs.glyph_outline(character)[0])) == strokes


@pytest.mark.usefixtures("_system_font", "renderer")
def test_the_canvas_and_art_layers_give_an_ideograph_a_whole_em():
    font = Font()
    assert font.layout_text("A三三", 20, False).width - font.layout_text("A", 20, False).width == approx(40)
    font.atlas.free()
    ink = text_bitmap(ArtText(size=(8, 4), font_size=1, text="三"))[0].pixels[..., 3] > 127
    assert np.count_nonzero(np.diff(ink[:, ink.shape[1] // 2].astype(int)) == 1) == 3


def test_roboto_keeps_the_characters_that_it_has_and_those_that_no_font_has():
    assert glyphs.text_runs("θ, é, ж, \U000e0fff", 12, True) == [("θ, é, ж, \U000e0fff", glyphs.font_face(12, True))]


@pytest.mark.parametrize(
    ("text", "breaks_after", "lines"),
    [
        ("", "", [""]),
        ("one two three ", "", ["one two", "three "]),
        ("ひらがなとカタカナと漢字", "", ["ひらがなとカタ", "カナと漢字"]),
        ("a/long/path\\name", "/\\", ["a/long/", "path\\", "name"]),
    ],
)
def test_text_wraps_between_words_or_else_anywhere(text, breaks_after, lines):
    assert wrap_text(text, 7, len, breaks_after) == lines
