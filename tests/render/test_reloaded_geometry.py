"""What the renderer keeps from one version of a level to the next."""

import numpy as np

from sandbox.level.loading import LevelFiles
from sandbox.render.renderer import Renderer
from sandbox.render.scene.object_meshes import ObjectMeshes
from tests.helpers import draw, thing


def draw_with_new_renderer(level):
    fresh = Renderer()
    try:
        return draw(fresh, level)
    finally:
        fresh.free()


def test_each_edit_draws_as_a_new_renderer_does(renderer, make_level):
    step, ladder = thing("platform", 2, 1, size=[2, 1]), thing("ladder", -2, 2)
    levels = [
        make_level(step, ladder),
        make_level(step, thing("ladder", -3, 2)),
        make_level(step | {"color": "#ff0000"}, ladder),
        make_level(step, ladder, edges="walls", width=10),
        make_level(step, ladder, edges="walls", width=12),
        make_level(step, ladder, thing("coin", 0, 9), edges="walls", width=12),
    ]
    images = [np.asarray(draw(renderer, level)) for level in levels]
    assert len({image.tobytes() for image in images}) == len(levels)
    for level, image in zip(levels, images, strict=True):
        assert np.array_equal(draw_with_new_renderer(level), image)


def test_a_reload_builds_only_the_edited_objects(renderer, write_level, monkeypatch):
    built, build = [], ObjectMeshes._build_object
    monkeypatch.setattr(ObjectMeshes, "_build_object", lambda *args: built.append(args[2]) or build(*args))
    crate, ladder, moved = thing("crate", 2, 0.5), thing("ladder", -2, 2), thing("ladder", -3, 2)
    files, counts = LevelFiles(write_level()), []
    for objects, keys in [
        ((crate, ladder), {}),
        ((crate, moved), {}),
        ((moved, crate), {}),
        ((moved, crate), {"params": {"look.plain": True}}),
    ]:
        write_level(*objects, **keys)
        files.read()
        built.clear()
        image = draw(renderer, level := files.build_level())
        counts.append(len(built))
        assert np.array_equal(draw_with_new_renderer(level), image)
    assert counts == [2, 1, 2, 2]
