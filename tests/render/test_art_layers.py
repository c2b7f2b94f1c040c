"""Art layers that animate, scroll, repeat, blend or hold text, and the join between art and its rim."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from sandbox import load_level
from sandbox.level.assets.images import Bitmap
from sandbox.level.files.errors import LevelError
from sandbox.level.objects.art import ArtText
from sandbox.render.looks.art.text import text_bitmap
from sandbox.render.looks.sprites import opaque_outline
from sandbox.state import static_snapshot
from tests.gltf import read_glb
from tests.helpers import draw, thing

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
BARE = {"look.sky": "#000000", "look.horizon": "#000000", "look.sea": False, "look.backdrop": False, "look.haze": 0}
HEAD_ON = BARE | {"bend.kind": "flat", "camera.pitch": 0, "camera.aim_height": 0, "render.antialias": False}
BENDS = ("ring", "tower", "planet", "twist", "spiral", "sphere", "hyperbolic", "log", "runner")


@pytest.fixture
def picture(renderer, write_level, tmp_path):
    """Draws art with no player, the camera being aimed at `at`. `colors.png` is a red, a green and a blue pixel."""
    Image.fromarray(np.uint8([[RED, GREEN, BLUE]])).save(tmp_path / "colors.png")

    def render(*art, at=(0, 0), tick=0, params=HEAD_ON, objects=(), size=(320, 180), **keys):
        path = write_level(*objects, floor=False, art=list(art), **({"edges": "walls"} | keys))
        level = load_level(path, params)
        snapshot = replace(static_snapshot(len(objects), (at[0], -999), at), tick=tick)
        pixels = np.asarray(draw(renderer, level, snapshot, size), int)
        assert not renderer.problems
        assert not renderer.warnings
        return pixels

    return render


def patch(color, size=(1, 1), at=(0, 0), **keys):
    return {"pieces": [{"background": "#" + bytes(color).hex(), "size": size}], "stamps": [[0, *at]]} | keys


def centre_of(pixels, color):
    rows, columns = np.nonzero((pixels == color).all(2))
    return np.array([columns.mean(), rows.mean()])


SEQUENCE = [{"part": [1, 0, 1, 1], "seconds": 0.25}, {"part": [2, 0, 1, 1], "seconds": 0.05}, {"image": "white.png"}]
TIMES = {0: GREEN, 29: GREEN, 30: BLUE, 35: BLUE, 36: WHITE, 47: WHITE, 48: GREEN, 48 * 10**5 + 30: BLUE}  # by tick


@pytest.mark.parametrize("as_object", [False, True])
def test_each_frame_of_a_sequence_lasts_its_own_time(picture, tmp_path, as_object):
    Image.new("RGB", (5, 3), WHITE).save(tmp_path / "white.png")
    sprite = {"image": "colors.png", "part": [0, 0, 1, 1], "sequence": SEQUENCE}
    other = sprite | {"sequence": SEQUENCE[::-1]}
    art = [] if as_object else [{"pieces": [other, sprite], "stamps": [[0, 2, 0], [1, 0, 0]]}]
    objects = [thing("scenery", 0, 0, size=[1, 1], sprite=sprite)] * as_object
    assert {tick: tuple(picture(*art, tick=tick, objects=objects)[90, 160]) for tick in TIMES} == TIMES


@pytest.mark.parametrize("at", [(0, 0), (3, 1), (24, -2)])
def test_parallax_follows_tileds_formula(picture, at):
    factor, origin, place = np.array([0.25, 1.5]), np.array([4, -1]), np.array([3, 0.5])
    scrolled = picture(patch(RED, at=place.tolist(), parallax=factor.tolist(), parallax_origin=origin.tolist()), at=at)
    by_hand = picture(patch(RED, at=(place + (1 - factor) * (at - origin)).tolist()), at=at)
    assert centre_of(scrolled, RED) == approx(centre_of(by_hand, RED), abs=0.1)


def test_nothing_scrolls_in_the_side_view(picture):
    side = HEAD_ON | {"camera.mode": "side"}
    layer = patch(RED, (4, 4), (3, 2))
    assert (
        picture(layer | {"parallax": [0.2, 0.2]}, at=(9, 5), params=side) == picture(layer, at=(9, 5), params=side)
    ).all()


@pytest.mark.parametrize("at", [(0, 0), (-29.3, 40), (17.77, -300)])
def test_a_repeating_layer_fills_the_view(picture, at):
    layer = patch(RED, (0.7, 3.1), repeat=[0.7, 3.1], parallax=[0.3, 0.6])
    assert (picture(layer, at=at) == RED).all()


@pytest.mark.long
@pytest.mark.parametrize("bend", BENDS)
def test_under_a_bend_a_repeating_layer_looks_like_one_long_picture_with_or_without_culling(picture, bend):
    params = BARE | {"bend.kind": bend, "render.antialias": False}
    repeated = patch(RED, (3, 4), repeat=[3, 0], parallax=[0.3, 1])
    culled = picture(repeated, at=(21.5, 0), params=params)
    assert (culled == picture(repeated, at=(21.5, 0), params=params | {"render.culling": False})).all()
    whole = picture(patch(RED, (1000, 4)), at=(21.5, 0), params=params)
    assert (culled == RED).all(2).sum() > 500
    assert (culled != whole).any(2).mean() < 0.003


def test_on_a_loop_scrolling_art_does_not_jump_at_the_seam(picture):
    layers = patch(RED, (2, 2), repeat=[7, 0], parallax=[0.3, 1]), patch(GREEN, (1, 1), (31, 2), parallax=[0.5, 1])
    before, after = (picture(*layers, at=(x, 0), edges="loop") for x in (31.9999, -32))
    assert (before == RED).all(2).any()
    assert (before == GREEN).all(2).any()
    assert (before != after).any(2).mean() < 0.001


def hard_light(backdrop, source):
    return backdrop * 2 * source if source <= 0.5 else backdrop + (2 * source - 1) - backdrop * (2 * source - 1)


def soft_light(backdrop, source):
    lifted = ((16 * backdrop - 12) * backdrop + 4) * backdrop if backdrop <= 0.25 else backdrop**0.5
    if source <= 0.5:
        return backdrop - (1 - 2 * source) * backdrop * (1 - backdrop)
    return backdrop + (2 * source - 1) * (lifted - backdrop)


# From the W3C's "Compositing and Blending Level 1".
W3C = {
    "normal": lambda backdrop, source: source,
    "multiply": lambda backdrop, source: backdrop * source,
    "screen": lambda backdrop, source: backdrop + source - backdrop * source,
    "overlay": lambda backdrop, source: hard_light(source, backdrop),
    "darken": min,
    "lighten": max,
    "color_dodge": lambda backdrop, source: (
        0 if backdrop == 0 else 1 if source == 1 else min(1, backdrop / (1 - source))
    ),
    "color_burn": lambda backdrop, source: (
        1 if backdrop == 1 else 0 if source == 0 else 1 - min(1, (1 - backdrop) / source)
    ),
    "hard_light": hard_light,
    "soft_light": soft_light,
    "difference": lambda backdrop, source: abs(backdrop - source),
    "exclusion": lambda backdrop, source: backdrop + source - 2 * backdrop * source,
    "add": lambda backdrop, source: backdrop + source,  # its "plus-lighter", which is clamped after the opacity
}
PAIRS = [((40, 150, 230), (200, 60, 140)), ((0, 255, 100), (255, 0, 90)), ((200, 30, 255), (0, 255, 255))]


@pytest.mark.parametrize(
    "mode", [pytest.param(each, marks=[pytest.mark.long] * (each not in ("multiply", "overlay"))) for each in W3C]
)
def test_a_blend_mode_follows_its_formula(picture, mode):
    for (backdrop, source), opacity, antialias in zip(PAIRS, (0.6, 1, 0.3), (True, False, False), strict=True):
        layers = patch(backdrop, (4, 4)), patch(source, blend=mode, opacity=opacity)
        pixels = picture(*layers, params=HEAD_ON | {"render.antialias": antialias})
        blended = np.array([W3C[mode](below / 255, above / 255) for below, above in zip(backdrop, source, strict=True)])
        assert pixels[90, 160] == approx(
            (255 * opacity * blended + (1 - opacity) * np.array(backdrop)).clip(0, 255), abs=2
        )
        assert tuple(pixels[90, 180]) == backdrop


def ink_of(**keys):
    """The left, bottom, right and top of a text's letters, in metres from the centre of its 8 m by 4 m box."""
    bitmap, corners = text_bitmap(ArtText(size=(8, 4), **({"font_size": 1} | keys)))
    (left, bottom), (right, top) = corners[[0, 2]] * (8, 4)
    (rows, columns), (height, width) = np.nonzero(bitmap.pixels[..., 3] > 127), bitmap.pixels.shape[:2]
    xs, ys = left + (right - left) * columns / width, top - (top - bottom) * rows / height
    return np.array([xs.min(), ys.min(), xs.max(), ys.max()])


def test_text_has_its_size_and_alignment():
    left, bottom, _, top = ink_of(text="HH", align=(0, 0))
    assert (top - bottom, left) == approx((0.711, -3.92), abs=0.04)  # Roboto's capital height, and the bearing of H
    assert 1.6 < top < 2
    _, bottom, right, _ = ink_of(text="HH", align=(1, 1))
    assert -2 < bottom < -1.6
    assert right == approx(3.92, abs=0.04)
    assert ink_of(text="HH")[::2].sum() == approx(0, abs=0.04)


@pytest.mark.parametrize("text", ["many short words " * 3, "W" * 30])
def test_text_wraps_only_if_asked(text):
    (left, bottom, right, top), unwrapped = ink_of(text=text, wrap=True), ink_of(text=text)
    assert -4 <= left < right <= 4 < unwrapped[2]
    assert top - bottom > 2 * (unwrapped[3] - unwrapped[1])


@pytest.mark.long
def test_text_of_any_size_takes_little_memory():
    for text, font_size in (("\n" * 5000 + "a", 1), ("<b>%s##", 0.001), ("", 1), ("a" * 20_000, 1e5)):
        for background in (None, "red"):
            bitmap, _ = text_bitmap(ArtText(text=text, font_size=font_size, size=(1e5, 1e5), background=background))
            assert max(bitmap.pixels.shape) <= 2049


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"parallax": [0.5, 1], "depth": 1}, 'takes no "depth"'),
        ({"repeat": [1e-9, 0]}, "at least 0.01"),
        ({"blend": "multipy"}, "multiply"),
        ({"pieces": [{"text": "a" * 20_001}]}, "the limit is 20,000"),
        ({"pieces": [{"image": "a.png", "sequence": [{"seconds": 0}]}]}, "seconds"),
    ],
)
def test_bad_keys_are_refused(write_level, keys, message):
    with pytest.raises(LevelError, match=message):
        load_level(write_level(art=[patch(RED) | keys]))


@pytest.mark.parametrize("bend", [pytest.param(each, marks=[pytest.mark.long] * (each != "ring")) for each in BENDS])
@pytest.mark.parametrize("rows", [16, 9], ids=["whole tiles", "half tiles"])
def test_no_sky_shows_between_art_and_its_rim(picture, tmp_path, bend, rows):
    tile = np.zeros((16, 16, 4), np.uint8)
    tile[-rows:] = (*GREEN, 255)
    Image.fromarray(tile).save(tmp_path / "tile.png")
    stamps = [[0, x + 0.5, -0.5] for x in range(-8, 8)]
    params = BARE | {"bend.kind": bend, "camera.pitch": 20, "look.sky": "#0000ff", "look.horizon": "#0000ff"}
    pixels = picture({"z": -0.5, "depth": 1, "pieces": ["tile.png"], "stamps": stamps}, params=params, size=(960, 540))
    ground = pixels[..., 2] < 8
    columns = np.flatnonzero(ground.any(0))
    ground = ground[:, columns[0] + 8 : columns[-1] - 8]  # at its ends, the art's own outline is filtered
    enclosed = ground[:-6] & ground[1:-5] & ground[5:-1] & ground[6:]
    assert enclosed.sum() > 2000  # the ground is in view
    assert (enclosed & ~ground[3:-3]).sum() == 0


def test_export_has_the_art_with_its_texture_tint_and_opacity(bendbox, write_level, tmp_path):
    Image.fromarray(np.uint8([[(*RED, 255), (*GREEN, 100)]])).save(tmp_path / "two.png")
    frames = [{"part": [1, 0, 1, 1]}, {"part": [0, 0, 1, 1]}]
    art = [
        {
            "z": 1,
            "pieces": [{"image": "two.png", "part": [0, 0, 1, 1], "size": [4, 1]}],
            "stamps": [[0, 0, 5]],
            "repeat": [4, 0],
        },
        {
            "z": 1,
            "color": "#808080",
            "opacity": 0.5,
            "pieces": [{"image": "two.png", "sequence": frames}],
            "stamps": [[0, 2, 3]],
        },
    ]
    path = write_level(art=art, params={"bend.kind": "flat"})
    assert bendbox("export", path, "-o", tmp_path / "a.glb").exit_code == 0
    file, meshes = read_glb(tmp_path / "a.glb")
    (mesh,) = (each for each in meshes.values() if each["material"].name == "art")
    assert (mesh["material"].alphaMode, mesh["material"].doubleSided) == ("BLEND", True)
    view = file.bufferViews[file.images[0].bufferView]
    (tmp_path / "atlas.png").write_bytes(file.binary_blob()[view.byteOffset : view.byteOffset + view.byteLength])
    atlas, (x, y, z) = Image.open(tmp_path / "atlas.png"), mesh["POSITION"].T
    back, front = y > 4, y < 4
    assert (np.ptp(x[back]), y.max()) == approx((64, 5.5))
    assert z[front].min() > z[back].max()
    assert atlas.getpixel(tuple(mesh["TEXCOORD_0"][back].mean(0) * atlas.size)) == (*RED, 255)
    assert atlas.getpixel(tuple(mesh["TEXCOORD_0"][front].mean(0) * atlas.size)) == (*GREEN, 100)
    assert mesh["COLOR_0"][front][0] == approx((55, 55, 55, 128), abs=1)  # sRGB's 128 is 55 when linear


def test_a_dithered_tile_has_the_outline_of_its_area_and_not_of_each_pixel():
    pixels = np.zeros((16, 16, 4), np.uint8)
    pixels[:, :8] = 255 * (np.indices((16, 8)).sum(axis=0) % 2)[..., None]
    edges, _ = opaque_outline(Bitmap(pixels))
    assert 4 <= len(edges) <= 12
    assert np.ptp(edges.reshape(-1, 2), axis=0) == pytest.approx((0.5, 1), abs=1 / 16)


@pytest.mark.parametrize(("mode", "limit"), [("multiply", 0.01), ("screen", 0.01), ("add", 0.15), ("overlay", 0.15)])
def test_gltf_approximates_a_blend_mode_with_alpha(bendbox, write_level, tmp_path, mode, limit):
    art = [patch((200, 200, 200), blend=mode, opacity=0.8) | {"color": "#999999"}]
    assert f"these: {mode}" in bendbox("export", write_level(art=art), "-o", tmp_path / "a.glb", "--flat").stderr
    file, meshes = read_glb(tmp_path / "a.glb")
    (mesh,) = (each for each in meshes.values() if each["material"].name == "art")
    view = file.bufferViews[file.images[0].bufferView]
    atlas = Image.open(BytesIO(file.binary_blob()[view.byteOffset : view.byteOffset + view.byteLength]))
    value, *_, alpha = (
        np.multiply(atlas.getpixel(tuple(mesh["TEXCOORD_0"].mean(0) * atlas.size)), mesh["COLOR_0"][0]) / 255**2
    )
    for backdrop in (0.2, 0.5, 0.8):
        wanted = 0.8 * min(W3C[mode](backdrop, 200 / 255 * 0.6), 1) + 0.2 * backdrop
        assert alpha * value + (1 - alpha) * backdrop == approx(wanted, abs=limit)
