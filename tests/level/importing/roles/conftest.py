import pytest

from tests.level.importing.map_writers import write_tiled
from tests.level.importing.roles.layouts import HEIGHT, WIDTH, Guess, tile_sheet


@pytest.fixture
def guess(tmp_path):
    def classify(*layers, clear=(0, 0, 0, 0), marked=(), overrides=None):
        tileset = tile_sheet(tmp_path, clear) | {"tiles": list(marked)}
        return Guess(write_tiled(tmp_path, *layers, size=(WIDTH, HEIGHT), tileset=tileset), overrides)

    return classify
