"""The lines of links between objects, and of the routes that objects travel."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from sandbox.app.editor.objects.gizmos.outlines import outline_offset
from sandbox.app.editor.visibility import Mask
from sandbox.app.edits.scope import Scope
from sandbox.app.edits.settings import key_kinds, linked_ids, route_points
from sandbox.level.geometry.polygons import polygon_edges, polyline_edges
from sandbox.level.level_data import LevelData
from sandbox.level.objects.base import ObjectDef
from sandbox.level.objects.groups import target_ids
from sandbox.level.objects.joints import JointError, is_joint
from sandbox.render.view import LineSet
from sandbox.util.caching import weak_cache
from sandbox.util.maths import wrap
from sandbox.util.types import FloatArray, Point

PATH_COLOR, LINK_COLOR = "#8fd0ff", "#ff6fb0"

_FAINT_PATH_COLOR, _FAINT_LINK_COLOR = "#2f7fe0", "#f0358c"  # with no halo, so darker, to show on a pale sky too
_FAINT_OPACITY = 0.65
_ARROWHEAD = 0.32  # m
MAX_STRONG = 40  # objects; the routes and links of a larger selection stay faint
_MAX_ROUTES = 2000
_POSITION_KINDS = "waypoints", "position", "offset"
_OFFSET_STEP = 0.5  # m; faint routes share a few planes, since each plane is projected separately


def link_pairs(layout: LevelData) -> NDArray[np.int64]:
    """Return the index of the source and of the target of each link, including a pivot's unnamed bodies."""
    kinds = {kind for kind in layout.type_counts if kind.id_keys}
    by_id, pairs = defaultdict[str, list[int]](list), list[tuple[int, int]]()
    for index, obj in enumerate(layout.objects if kinds else ()):
        for name in target_ids(obj) if obj.id else ():
            by_id[name].append(index)
    for index, obj in enumerate(layout.objects if kinds else ()):
        if type(obj) not in kinds:
            continue
        targets = [each for key in obj.id_keys for name in linked_ids(obj, key) for each in by_id[name]]
        with suppress(JointError):
            targets += layout.joints.bodies_of(obj) if is_joint(type(obj)) else ()
        pairs += [(index, target) for target in dict.fromkeys(targets)]
    return np.array(pairs, np.int64).reshape(-1, 2)


@weak_cache(1)
def level_links(scope: Scope) -> NDArray[np.int64]:
    return link_pairs(scope.level)


def link_edges(layout: LevelData, pairs: NDArray[np.int64]) -> FloatArray:
    """Return a segment from each link's source to its target, the short way round a loop."""
    starts, ends = layout.object_table["at"][pairs.T]
    spans = np.column_stack([wrap((ends - starts)[:, axis], layout.periods[axis]) for axis in range(2)])
    return np.stack([starts, starts + spans], axis=1)


def with_arrowheads(edges: FloatArray, at: float = 1.0) -> FloatArray:
    """Add an arrowhead to each segment that has room for one, at a fraction of its length."""
    spans = edges[:, 1] - edges[:, 0]
    lengths = np.hypot(*spans.T)
    long = lengths > 1.5 * _ARROWHEAD
    tips, back = edges[long, 0] + at * spans[long], -spans[long] / lengths[long, None] * _ARROWHEAD
    sideways = back[:, ::-1] * (0.5, -0.5)
    return np.concatenate([edges, *(np.stack([tips, tips + back + side * sideways], axis=1) for side in (-1, 1))])


def strong_lines(layout: LevelData, pairs: NDArray[np.int64], indices: Sequence[int]) -> Iterator[LineSet]:
    """Yield some objects' routes, each with the object's outline at its end, and their links in both directions."""
    for obj in (layout.objects[index] for index in indices):
        for path in _paths(obj):
            yield LineSet(with_arrowheads(polyline_edges(path), 0.75), PATH_COLOR, 2, outline_offset(obj))
            yield LineSet(polygon_edges(obj.outline() + path[-1]), PATH_COLOR, 1.2, outline_offset(obj))
    if len(own := pairs[np.isin(pairs, indices).any(1)]):
        yield LineSet(with_arrowheads(link_edges(layout, own)), LINK_COLOR, 2.2)


class Overview:
    """Draws every link and route of a level faintly. A route is computed only when its object has changed."""

    def __init__(self) -> None:
        self._routes: dict[int, tuple[ObjectDef, float, list[FloatArray]]] = {}  # by `id`; the object keeps it unique

    def lines(self, layout: LevelData, pairs: NDArray[np.int64], shown: Mask, strong: Mask) -> Iterator[LineSet]:
        """Yield the lines between the objects that are `shown`, except for those that are drawn `strong`."""
        known, self._routes, by_offset = self._routes, {}, defaultdict[float, list[FloatArray]](list)
        moving = (
            layout.objects[each] for each in np.flatnonzero(layout.object_table["moves"] & shown & ~strong).tolist()
        )
        for obj in islice((each for each in moving if _may_have_paths(type(each))), _MAX_ROUTES):
            _, offset, edges = self._routes[id(obj)] = known.get(id(obj)) or _faint_route(obj)
            by_offset[offset] += edges
        for offset, edges in by_offset.items():
            if edges:
                yield LineSet(np.concatenate(edges), _FAINT_PATH_COLOR, 1.5, offset, opacity=_FAINT_OPACITY)
        if len(faint := pairs[shown[pairs].all(1) & ~strong[pairs].any(1)]):
            yield LineSet(link_edges(layout, faint), _FAINT_LINK_COLOR, 1.5, opacity=_FAINT_OPACITY)


@weak_cache(1)
def _may_have_paths(model: type[ObjectDef]) -> bool:
    """Return whether a type has a route or a key that holds positions. Most things that move are plain crates."""
    return bool(getattr(model, "has_route", False) or set(key_kinds(model).values()) & set(_POSITION_KINDS))


def _faint_route(obj: ObjectDef) -> tuple[ObjectDef, float, list[FloatArray]]:
    """Return the object, the plane of its routes, and their edges with a small diamond at each end."""
    diamond = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]) * _ARROWHEAD / 2
    edges = [each for path in _paths(obj) for each in (polyline_edges(path), polygon_edges(diamond + path[-1]))]
    return obj, round(outline_offset(obj) / _OFFSET_STEP) * _OFFSET_STEP, edges


def _paths(obj: ObjectDef) -> list[FloatArray]:
    """Return an object's route, and a path to the positions that each of its keys holds."""
    lists: list[tuple[Point, ...]] = [tuple(route_points(obj))]
    for key, kind in key_kinds(type(obj)).items():
        if (value := getattr(obj, key)) and kind in _POSITION_KINDS:
            x, y = obj.at if kind == "offset" else (0, 0)
            lists.append(tuple(value) if kind == "waypoints" else ((value[0] + x, value[1] + y),))
    return [np.array([obj.at, *points]) for points in dict.fromkeys(lists) if points]
