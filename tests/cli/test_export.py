import io

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from tests.formulas import bent
from tests.gltf import read_glb
from tests.helpers import block, edge_uses, floor_level, ring_formula, thing
from tests.level.importing.map_writers import cells, grid, objects, write_tiled

TILE_OBJECT = {"gid": 2, "type": "coin", "x": 32, "y": 48, "width": 16, "height": 16}
TO_GLTF = np.array([1, 1, -1])


@pytest.fixture
def export(bendbox, tmp_path):
    def run(level, *settings):
        result = bendbox("export", level, "-o", tmp_path / "out.glb", *settings)
        assert (result.exit_code, result.stdout) == (0, "")
        return *read_glb(tmp_path / "out.glb"), result.stderr

    return run


@pytest.mark.parametrize("kind", ["ring", "planet", "tower", "twist"])
def test_a_box_comes_out_bent_right_handed_and_facing_outward(export, write_level, kind):
    box = thing("scenery", 9, 3, id="wall", size=[12, 2], z=2, depth=1, color="#ff8000")
    mesh = export(write_level(box, params={"bend.kind": kind, "look.plain": True}))[1]["wall"]
    corners = bent(kind, [(x, y, z) for x in (3, 15) for y in (2, 4) for z in (1.5, 2.5)]) * TO_GLTF
    assert np.linalg.norm(mesh["POSITION"] - corners[:, None], axis=-1).min(1).max() < 1e-4
    a, b, c = mesh["POSITION"][mesh["triangles"]].astype(float).swapaxes(0, 1)
    # The bend's own volume, as the mean of its determinant over the box. Inside out would give less than 0.
    inside = np.random.default_rng(1).uniform((3, 2, 1.5), (15, 4, 2.5), (4000, 3))
    slopes = np.stack([(bent(kind, inside + way * 1e-5) - bent(kind, inside)) / 1e-5 for way in np.eye(3)], -1)
    assert (np.cross(a, b) * c).sum() / 6 == approx(24 * np.linalg.det(slopes).mean(), rel=0.01)
    assert ((np.cross(b - a, c - a) * mesh["NORMAL"][mesh["triangles"][:, 0]]).sum(1) > 0).all()
    assert np.linalg.norm(mesh["NORMAL"], axis=1) == approx(1, abs=1e-4)
    assert (mesh["COLOR_0"] == (255, 55, 0, 255)).all()  # 0x80 is 21.6% of the light
    assert mesh["material"].pbrMetallicRoughness.metallicFactor == 0


def test_the_ring_is_closed_and_round(export, write_level):
    mesh = export(write_level(spawn=[11, 0], params={"look.plain": True}))[1]["ground"]
    corners, centre = mesh["POSITION"][mesh["triangles"]], ring_formula([16, 0, 0])[0]
    assert edge_uses(corners) == {2}
    middles = (corners + np.roll(corners, 1, axis=1)) / 2
    radii = np.hypot(middles[..., 0], middles[..., 2] - centre)
    assert centre - 1 - 0.02 <= radii.min() < radii.max() <= centre + 1 + 1e-4


def test_all_of_a_long_level_is_there_unless_the_bend_leaves_some_out(export, write_level):
    level = write_level(
        block(-200, -1, 200, 0), floor=False, width=400, edges="open", spawn=[-190, 0], params={"look.plain": True}
    )
    _, meshes, stderr = export(level, "--set", "bend.kind=spiral")
    assert (np.ptp(meshes["ground"]["POSITION"][:, 1]), stderr) == (approx(400 / 48 * 9 + 1, abs=0.01), "")
    assert "are left out" in export(level, "--set", "ring.turn=64")[2]


def test_images_and_materials_go_in_as_textures(export, write_level, tmp_path):
    Image.new("RGB", (3, 5), "teal").save(tmp_path / "sign.png")
    objects = thing("crate", 2, 2, id="sign", image="sign.png"), thing("scenery", 6, 2, id="wall", material="brick")
    file, meshes, _ = export(write_level(*objects, **floor_level()))

    def base_color_image(name):
        texture = file.textures[meshes[name]["material"].pbrMetallicRoughness.baseColorTexture.index]
        view = file.bufferViews[file.images[texture.source].bufferView]
        return Image.open(io.BytesIO(file.binary_blob()[view.byteOffset : view.byteOffset + view.byteLength]))

    assert (base_color_image("sign").size, base_color_image("sign").getpixel((0, 0))[:3]) == ((3, 5), (0, 128, 128))
    assert np.ptp(meshes["sign"]["TEXCOORD_0"][:, 1]) == approx(1)
    assert np.asarray(base_color_image("wall"))[..., 0].std() > 10
    assert np.asarray(base_color_image("surroundings"))[..., 0].std() > 2


@pytest.mark.parametrize("name", ["meadow", "playground", "ruins", "keep", "islands", "globe", "road"])
@pytest.mark.long
def test_each_bundled_game_exports_whole(export, name):
    _, meshes, stderr = export(name)
    assert stderr == ""
    assert any(each.startswith("coin") for each in meshes)
    assert all(
        np.isfinite(mesh["POSITION"]).all() and mesh["triangles"].max() < len(mesh["POSITION"])
        for mesh in meshes.values()
    )


def test_props_are_exported_but_not_those_at_a_spheres_antipode(export):
    _, meshes, stderr = export("garden")
    assert sum(len(mesh["triangles"]) for mesh in meshes.values()) > 15_000
    assert "are left out" in stderr


def test_an_empty_level_writes_nothing(bendbox, write_level, tmp_path):
    result = bendbox("export", write_level(floor=False), "-o", tmp_path / "out.glb")
    assert (result.exit_code, (tmp_path / "out.glb").exists()) == (1, False)
    assert "there is nothing to export" in result.stderr


def test_a_sprite_comes_out_as_its_part_of_the_image_unlit_and_crisp(export, write_level, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (4, 8, 4), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    sprite = {"image": "a.png", "part": [4, 0, 4, 2], "flip": "x"}
    level = write_level(thing("crate", 3, 2, id="box", size=[2, 1], sprite=sprite), params={"bend.kind": "flat"})
    file, meshes, _ = export(level)
    mesh, material = meshes["box"], meshes["box"]["material"]
    texture = file.textures[material.pbrMetallicRoughness.baseColorTexture.index]
    view = file.bufferViews[file.images[texture.source].bufferView]
    image = Image.open(io.BytesIO(file.binary_blob()[view.byteOffset : view.byteOffset + view.byteLength]))
    assert (np.asarray(image) == pixels[:2, :3:-1]).all()
    assert mesh["TEXCOORD_0"] == approx((mesh["POSITION"][:, :2] - (2, 2.5)) / (2, -1), abs=1e-5)  # from the top left
    assert (mesh["COLOR_0"] == 255).all()
    assert (list(material.extensions), file.extensionsUsed) == (["KHR_materials_unlit"],) * 2
    assert (material.alphaMode, file.samplers[texture.sampler].magFilter) == ("MASK", 9728)


def test_a_maps_tiles_and_its_tile_object_are_exported(export, tmp_path):
    layers = cells("ground", grid(*["........"] * 4, "11111111"), opacity=0.5), objects("things", TILE_OBJECT)
    meshes = export(write_tiled(tmp_path, *layers), "--set", "bend.kind=flat")[1]
    by_material = {mesh["material"].name: mesh for mesh in meshes.values()}
    assert np.ptp(by_material["art"]["POSITION"], axis=0) == approx((8, 1, 0), abs=1e-4)
    assert (by_material["art"]["material"].alphaMode, set(by_material["art"]["COLOR_0"][:, 3])) == ("BLEND", {128})
    assert np.ptp(by_material["sprite"]["POSITION"], axis=0) == approx((1, 1, 0), abs=1e-4)
