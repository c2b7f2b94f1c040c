"""A piece of endless terrain that can stand alone, for export."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sandbox.render.bending import Window
from sandbox.render.faces import NORMAL, PAINT, PATTERN, POSITION, Faces, together
from sandbox.render.groups import Drawn, Group, MeshStore
from sandbox.render.instances import AT, COLUMNS, unmoved
from sandbox.render.looks.buildings import PAVEMENT_WIDTH, WINDOWS, buildings
from sandbox.render.looks.land import earth_under
from sandbox.render.slicing import clipped
from sandbox.render.styles import Style
from sandbox.state import Flags, Floats
from sandbox.terrain import plots
from sandbox.terrain.land import Land

_FADED = 0.5  # of a pattern


def cropped(terrain: Group, land: Land, store: MeshStore, anchor: Floats, window: Window) -> Group:
    """The ground is cut off at the window's sides. What stands on it is kept whole, or left out."""
    low, high = anchor[::2] + window[::2], anchor[::2] + window[1::2]
    drawn: Drawn = []
    solids = list(_buildings(land, low, high))
    for number, mesh in enumerate(terrain.meshes):
        rows = terrain.instances[terrain.mesh_of == number]
        lows, highs = low - rows[:, AT][:, ::2], high - rows[:, AT][:, ::2]
        if len(rows) > 1 or (rows[:, :COLUMNS] != unmoved(rows[0, AT])).any():
            drawn.append((mesh, rows[((lows <= 0) & (highs >= 0)).all(1)]))
        elif mesh.style.material != WINDOWS:
            faces = clipped(clipped(mesh.faces, 0, lows[0, 0], highs[0, 0]), 2, lows[0, 1], highs[0, 1])
            solids += [(*each, rows[0, AT]) for each in _by_pattern(faces, mesh.style)]
            if not land.on_floor:
                same_chunk = terrain.mesh_of[(terrain.instances[:, AT] == rows[0, AT]).all(1)]
                foot = terrain.boxes[same_chunk, 0, 1].min()
                walls = [_end_wall(faces, x, side, foot) for x, side in ((lows[0, 0], -1), (highs[0, 0], 1))]
                solids.append((together(walls), Style(), rows[0, AT]))
    drawn += [(store.chunk(faces, style), unmoved(at)) for faces, style, at in solids if len(faces.counts)]
    return Group.of(drawn)


def _buildings(land: Land, low: Floats, high: Floats) -> Iterator[tuple[Faces, Style, Floats]]:
    if (city := land.terrain.city) is None:
        return
    for chunk in map(land.chunk, land.cells(low, high)):
        corners = plots.corners(own := chunk.own_buildings, PAVEMENT_WIDTH) + chunk.corner
        if len(within := own[((corners >= low) & (corners <= high)).all((1, 2))]):
            yield buildings(within, city.colors), Style(WINDOWS), np.array([chunk.corner[0], 0, chunk.corner[1]])


def _by_pattern(faces: Faces, style: Style) -> list[tuple[Faces, Style]]:
    """A glTF texture cannot fade, so it ends where the pattern is half gone."""
    if not (style.atlas or style.material):
        return [(faces, style)]
    bare = clipped(faces.take(faces.ranges(PATTERN)[1] > _FADED), PATTERN, _FADED, np.inf)
    vertices = bare.vertices.copy()
    if style.picture:
        vertices[:, PAINT.start : PAINT.start + 3] *= style.picture.pixels[..., :3].mean((0, 1)) / 255
    return [(clipped(faces, PATTERN, -np.inf, _FADED), style), (replace(bare, vertices=vertices), Style())]


def _end_wall(faces: Faces, x: float, side: int, foot: float) -> Faces:
    """Under each edge of the ground's top that lies along the cut."""
    edges = np.stack([faces.vertices, faces.vertices[faces.following]], 1)
    along = np.isclose(edges[..., 0], x, 0, 1e-6).all(1) & (edges[:, 0, NORMAL.start + 1] > 0)
    along &= np.ptp(edges[..., 2], axis=1) > 1e-6
    along[along] = ~_buried(edges[along][..., POSITION])
    return earth_under(edges[along][..., POSITION], foot, side, np.repeat(faces.grain, faces.counts, 0)[along])


def _buried(edges: Floats) -> Flags:
    """Whether the middle of each is under another, as where the far ground is tucked under the near."""
    middles, starts, spans = edges.mean(1)[:, None], edges[:, 0], edges[:, 1] - edges[:, 0]
    shares = (middles[..., 2] - starts[:, 2]) / spans[:, 2]
    above = starts[:, 1] + shares * spans[:, 1] > middles[..., 1] + 1e-6
    return np.asarray((above & (shares > 0) & (shares < 1)).any(1))
