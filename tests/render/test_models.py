import json

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from sandbox import screenshot
from sandbox.level.files.errors import PlaceholderWarning
from tests.formulas import bent
from tests.gltf import write_gltf
from tests.helpers import draw, floor_level, thing

# 2 m wide, 1 m high, facing the viewer of a right-handed file, with one corner pulled towards them.
PANEL = [[(0, 0, 0), (2, 0, 0), (2, 1, 0.5)], [(0, 0, 0), (2, 1, 0.5), (0, 1, 0)]]
PANEL_OBJ = "v 0 0 0\nv 2 0 0\nv 2 1 0.5\nv 0 1 0\nf 1 2 3\nf 1 3 4\n"
FLAT = {"bend.kind": "flat"}


@pytest.fixture
def baked(renderer, make_level):
    def bake(model, params=FLAT, level=None, **keys):
        objects = thing("scenery", 0, 0, model=model, **keys)
        parts = renderer.bake(make_level(objects, **(level or {"floor": False}), params=params))
        assert not renderer.warnings
        return parts[0]

    return bake


@pytest.mark.parametrize("name", ["panel.glb", "panel.gltf", "panel.obj"])
def test_a_model_keeps_its_size_and_its_handedness(baked, tmp_path, name):
    if name.endswith("obj"):
        (tmp_path / name).write_text(PANEL_OBJ)
    else:
        write_gltf(tmp_path / name, PANEL)
    part = baked(name)
    assert {tuple(corner) for corner in part.flat.tolist()} == {
        (-1, -0.5, 0.25),
        (1, -0.5, 0.25),
        (1, 0.5, -0.25),
        (-1, 0.5, 0.25),
    }
    assert (part.normals[:, 2] < -0.8).all()


def test_a_nodes_transform_and_a_materials_linear_colour_are_followed(baked, tmp_path):
    write_gltf(
        tmp_path / "a.glb",
        PANEL,
        color=(0.2158, 1, 0, 1),
        node={"scale": [3, 1, 1], "rotation": [0, 0, 0.5**0.5, 0.5**0.5]},
    )
    part = baked("a.glb", color="#ff8080")
    assert np.ptp(part.flat, axis=0) == approx((1, 6, 0.5), abs=1e-5)
    assert part.colors[0] * 255 == approx((128, 128, 0), abs=1)


@pytest.mark.parametrize(
    ("keys", "level", "size", "bottom"),
    [
        ({"size": [6, 6]}, None, (6, 3, 1.5), -3),
        ({"size": [6, 6], "depth": 1}, None, (4, 2, 1), -3),
        ({"size": [6, 6], "depth": 1, "fit": "stretch"}, None, (6, 6, 1), -3),
        ({}, floor_level(), (2, 1, 0.5), 0),
        ({"height": 4}, floor_level(), (8, 4, 2), 0),
    ],
)
def test_a_model_fits_the_sizes_that_are_given(baked, tmp_path, keys, level, size, bottom):
    (tmp_path / "a.obj").write_text(PANEL_OBJ)
    flat = baked("a.obj", level=level, **keys).flat
    assert (np.ptp(flat, axis=0), flat[:, 1].min()) == (approx(size, abs=1e-4), approx(bottom, abs=1e-4))


@pytest.mark.parametrize("unit", [0.001, 1, 1000])
def test_a_model_is_subdivided_as_the_bend_needs_whatever_its_unit(baked, tmp_path, unit):
    write_gltf(tmp_path / "a.glb", np.multiply(PANEL, unit))
    part = baked("a.glb", {"bend.kind": "planet"}, size=[30, 15])
    flat, drawn = part.flat[part.triangles], part.bent[part.triangles]
    assert 100 < len(flat) < 5000
    assert np.abs(bent("planet", flat.mean(1)) - drawn.mean(1)).max() <= 0.02


@pytest.mark.parametrize("name", ["a.gltf", "a.obj"])
def test_a_models_texture_is_upright_and_reloads_when_it_is_saved(renderer, make_level, tmp_path, name):
    def paint(top):
        Image.fromarray(np.array([[top], [(0, 0, 255)]], np.uint8)).save(tmp_path / "my skin.png")

    write_gltf(tmp_path / "a.gltf", PANEL, uv=[(0, 1), (1, 1), (1, 0), (0, 1), (1, 0), (0, 0)], image="my%20skin.png")
    corners = "v 0 0 0\nv 2 0 0\nv 2 1 0.5\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{corners}usemtl skin\nf 1/1 2/2 3/3 4/4\n")
    (tmp_path / "a.mtl").write_text("newmtl skin\nmap_Kd my skin.png\n")
    level = make_level(
        thing("scenery", 0, 4, size=[8, 4], model=name), params=FLAT | {"camera": {"pitch": 0, "aim_height": 4}}
    )
    for top in ((255, 0, 0), (0, 255, 0)):
        paint(top)
        pixels = np.asarray(draw(renderer, level))
        assert (pixels[[78, 102], 160] > 100).tolist() == (np.array([top, (0, 0, 255)]) > 0).tolist()


BROKEN = [
    ("image", "gone.png", None, "there is no such file"),
    ("image", "a.png", b"not a picture", "it is not an image"),
    ("image", "a.png", b"", "it is not an image"),
    ("image", ".", None, "it is not a file"),
    ("model", "a.fbx", b"x", "should end in .glb, .gltf, .obj"),
    ("model", "a.glb", b"glTF\2\0\0\0\xff\0\0\0\x10\0\0\0JSON{", "cut short, at 21 of 255 bytes"),
    ("model", "a.gltf", b'{"asset": ', "its JSON cannot be read"),
    ("model", "a.gltf", b"[]", "not that of a glTF file"),
    ("model", "a.gltf", json.dumps({"accessors": [{"count": 3e9}]}).encode(), "the limit is 500,000"),
    ("model", "a.gltf", json.dumps({"extensionsRequired": ["KHR_draco_mesh_compression"]}).encode(), "compression off"),
    (
        "model",
        "a.gltf",
        json.dumps({"asset": {"version": "2.0"}, "buffers": [{"uri": "a.bin"}]}).encode(),
        'needs "a.bin"',
    ),
    ("model", "a.obj", b"v 0 0 0\n", "it has no triangles"),
    ("model", "a.obj", b"v 0 0 0\nv 1 0 nan\n", "line 2 should have 3 finite numbers"),
    ("model", "a.obj", b"v 0 0 0\nv 1 0 0\nf 1 2 3\n", "line 3 uses index 3 of a list that has 2"),
]


@pytest.mark.parametrize(("key", "name", "content", "cause"), BROKEN)
def test_a_broken_file_shows_a_placeholder_and_a_message(write_level, bendbox, tmp_path, key, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    path = write_level(thing("scenery", 0, 2, size=[3, 3], **{key: name}))
    line = next(line_number for line_number, text in enumerate(path.read_text().splitlines(), 1) if f'"{key}"' in text)
    with pytest.warns(
        PlaceholderWarning, match=rf"level.json:{line}:\d+: warning: the {key} .* placeholder: .*{cause}"
    ):
        red, green, blue = np.asarray(screenshot(path, size=(320, 180), view="scene")).T
    assert ((red > 150) & (green < 40) & (blue > 150)).sum() > 200
    shot, check = bendbox("shot", path, "-o", tmp_path / "out.png", "--size", "64x36"), bendbox("check", path)
    assert (shot.exit_code, check.exit_code) == (0, 1)
    assert cause in shot.stderr
    assert cause in check.stderr


def test_a_model_whose_colours_are_missing_is_drawn_and_says_so(renderer, make_level, tmp_path):
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl red\n" + PANEL_OBJ)
    level = make_level(thing("scenery", 0, 0, model="a.obj"), floor=False, params=FLAT)
    renderer.check(level)
    assert 'is drawn incomplete: it needs "a.mtl", but there is no such file' in renderer.warnings[0].message
    (tmp_path / "a.mtl").write_text("")
    renderer.check(level)
    assert 'its .mtl file has no material "red"' in renderer.warnings[0].message
    (tmp_path / "a.mtl").write_text("newmtl red\nKd 1 0 0\n")
    assert renderer.bake(level)[0].colors[0].tolist() == [1, 0, 0]
    assert not renderer.warnings


def test_an_obj_may_count_back_from_the_end_so_far(baked, tmp_path):
    (tmp_path / "a.obj").write_text(
        "v 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf -3 -2 -1\r\n\tv 3 0 0 # more\r\nv 4 0 0\r\nv 4 1 0\r\nf -3 -2 -1"
    )
    part = baked("a.obj")
    assert sorted(part.flat[part.triangles, 0].sum(1).tolist()) == [-5, 5]


@pytest.mark.parametrize("face", ["1 2 3 4 5 6", "6 5 4 3 2 1"])
def test_a_notch_in_an_objs_face_stays_open(baked, tmp_path, face):
    (tmp_path / "a.obj").write_text(f"v 2 0 0\nv 2 .5 0\nv .5 .5 0\nv .5 2 0\nv 0 2 0\nv 0 0 0\nf {face}\n")
    part = baked("a.obj")
    a, b, c = part.flat[part.triangles].swapaxes(0, 1)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == approx(1.75)
    assert (part.normals[:, 2] == (-1 if face[0] == "1" else 1)).all()
