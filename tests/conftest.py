import json

import pytest

from sandbox import Simulation, load_level
from tests.helpers import FLOOR


@pytest.fixture
def write_level(tmp_path):
    """Writes a level, 64 m wide with a floor unless told otherwise, and returns its path."""

    def write(*objects, floor=True, file="level.json", **keys):
        level = {"width": 64, "spawn": [0, 0], "objects": [FLOOR] * floor + list(objects)} | keys
        path = tmp_path / file
        path.write_text(
            json.dumps({key: value for key, value in level.items() if value is not None}, indent=1)
        )
        return path

    return write


@pytest.fixture
def make_level(write_level):
    return lambda *objects, **keys: load_level(write_level(*objects, **keys))


@pytest.fixture
def simulate(make_level):
    return lambda *objects, **keys: Simulation(make_level(*objects, **keys))
