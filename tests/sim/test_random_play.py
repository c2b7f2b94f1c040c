"""Random levels under random input, with the geometry checked by Shapely, apart from the physics."""

import random

import numpy as np
import pytest
import shapely

from sandbox import Command
from tests.helpers import block, thing


def clutter(rng):
    def position(top=7):
        return rng.uniform(-12, 12), rng.uniform(0.5, top)

    def size(max_size):
        return [rng.uniform(0.1, max_size), rng.uniform(0.1, max_size / 2)]

    walls = [
        thing("platform", *position(), size=size(5), angle=rng.choice([0, 0, rng.uniform(0, 180)])) for _ in range(10)
    ]
    others = [
        thing("platform", *position(), size=[3, 0.2], one_way=True),
        thing("ladder", *position()),
        thing("spring", *position(1)),
    ]
    others += [
        thing("platform", *position(), size=size(4), path=[position()], speed=rng.uniform(1, 15)) for _ in range(2)
    ]
    others += [
        thing("crate", *position(), size=[rng.uniform(0.3, 1.5)] * 2, mass=rng.choice([0.5, 2, 40])) for _ in range(4)
    ]
    others += [thing("ball", *position(), velocity=[rng.uniform(-60, 60), 0]) for _ in range(2)]
    return [block(-12, -1, 12, 0), *walls], others


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.long
def test_nothing_ever_gets_into_a_wall(simulate, seed):
    rng = random.Random(seed)
    walls, others = clutter(rng)
    player_params = {
        "run_speed": rng.choice([8, 30]),
        "jump_height": rng.choice([2.4, 7]),
        "air_jumps": 2,
        "wall_jump": True,
    }
    simulation = simulate(*walls, *others, floor=False, width=24, spawn=[0, 12], params={"player": player_params})
    layout = simulation.level.layout
    solid, run = layout.union_of(layout.objects[: len(walls)]), []
    for _ in range(60):
        command = Command(*(rng.random() < probability for probability in (0.3, 0.5, 0.2, 0.15, 0.5)))
        run += [simulation.step(command) for _ in range(rng.randrange(1, 40))]
    cores = shapely.linestrings(np.array([each.player.at for each in run])[:, None] + [(0, 0.35), (0, 0.55)])
    assert shapely.distance(solid, cores).min() > 0.345
    bodies = np.array([each.motion[:6, 1:3] for each in run])
    assert np.isfinite(bodies).all()
    assert not shapely.contains_xy(solid, bodies[..., 0], bodies[..., 1]).any()
    assert bodies[..., 1].min() > 0
