"""Describes each layer and class of a converted map for the window: its role, the reason, and where its items are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import shapely

from sandbox.level.geometry.polygons import polyline_edges
from sandbox.level.importing.builders.classify import RoleClassifier
from sandbox.level.importing.builders.evidence.tile_art import Pixels, thumbnail
from sandbox.level.importing.builders.scripted.matching import TypeMatcher
from sandbox.level.importing.builders.units import UnitConverter
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.roles import PASSIVE_ROLES
from sandbox.level.importing.source_map import ItemKind, MapItem, MapLayer
from sandbox.util.types import FloatArray, Point

_MARKER_RADIUS = 0.25  # m, round a point
_PICK_DISTANCE = 0.15  # m
_MAX_OUTLINED_ITEMS = 10_000  # merging this many takes a few tenths of a second
_MAX_HOVERED_ITEMS = 20_000
_GRID = 1e-4  # m; corners are snapped to this, so that neighbouring cells merge


class RowDoubt(NamedTuple):
    """Why a row's role may be wrong."""

    text: str  # the guess and the evidence against it, such as "is solid, but ..."
    role: str | None  # that the evidence suggests


@dataclass(frozen=True, eq=False)
class RoleRow:
    """A layer, a class of items in a layer, or a glTF node."""

    name: str
    key: str  # in the overrides' `roles`; it changes this row and nothing else
    count: int
    roles: tuple[str, ...]  # or the names of types; the commonest first
    reason: str  # "" if its classes differ
    make_shapes: Callable[[], Sequence[Any]]  # Shapely geometry for each item, in metres
    overrides: tuple[str, ...] = ()  # the user's keys that are set for this row, and not just for its layer
    doubt: RowDoubt | None = None  # of a layer, only if all its classes share it
    classes: tuple[RoleRow, ...] = ()  # of a layer that has more than one
    is_fixed: bool = False  # it can have no other role
    make_picture: Callable[[], Pixels | None] = lambda: None

    @cached_property
    def picture(self) -> Pixels | None:
        """A small copy of its commonest tile or sprite, if it is one class and has one."""
        return self.make_picture()

    @property
    def is_doubtful(self) -> bool:
        return any(each.doubt for each in (self, *self.classes))

    @cached_property
    def shapes(self) -> Any:
        return np.array(self.make_shapes(), object)

    @cached_property
    def tree(self) -> Any:
        """A spatial index of its shapes, which the cursor searches in every frame."""
        return shapely.STRtree(self.shapes)

    @cached_property
    def edges(self) -> FloatArray:
        """The outline of its items, as (n, 2, 2) starts and ends. Edges between neighbouring items are left out."""
        return _outline_edges(self.shapes)


def _outline_edges(shapes: Any) -> FloatArray:
    is_area = shapely.get_dimensions(shapes) == 2
    merged = shapely.simplify(shapely.union_all(shapes[is_area], grid_size=_GRID), _GRID)
    lines = [*shapely.get_rings(shapely.get_parts(merged)), *shapes[~is_area]]
    return np.concatenate([np.zeros((0, 2, 2)), *(polyline_edges(shapely.get_coordinates(each)) for each in lines)])


@dataclass
class MapReport:
    """What the window shows of a map, and what the user can choose."""

    rows: list[RoleRow] = field(default_factory=list)  # the doubtful first, and otherwise from back to front
    types: tuple[str, ...] = ()  # that can be chosen in place of a role
    scale: float | None = None  # pixels to a metre; None for glTF
    scale_is_set: bool = False  # by the user
    levels: tuple[str, ...] = ()  # of its project or world
    level: str = ""  # the one that was read
    doubt_messages: tuple[str, ...] = ()  # the warnings that say the same as the rows' doubts

    def all_rows(self) -> Iterator[RoleRow]:
        for row in self.rows:
            yield from (row, *row.classes)

    @cached_property
    def edges_by_role(self) -> dict[str, FloatArray]:
        """The outline of each role or type that acts, as in `RoleRow.edges`. A role with very many items has none."""
        by_role: dict[str, list[RoleRow]] = {}
        for row in (each for each in self.all_rows() if not each.classes and each.roles[0] not in PASSIVE_ROLES):
            by_role.setdefault(row.roles[0], []).append(row)
        return {
            role: _outline_edges(np.concatenate([row.shapes for row in rows]))
            for role, rows in by_role.items()
            if sum(row.count for row in rows) <= _MAX_OUTLINED_ITEMS
        }

    @cached_property
    def doubtful_edges(self) -> FloatArray:
        """The outline of what has no effect on play but perhaps should, since an ignored item is not drawn."""
        rows = [each for each in self.all_rows() if each.doubt and not each.classes and each.roles[0] in PASSIVE_ROLES]
        return np.concatenate([np.zeros((0, 2, 2)), *(row.edges for row in rows if row.count <= _MAX_OUTLINED_ITEMS)])

    @property
    def is_quick_to_search(self) -> bool:
        """Whether the first call of `rows_at`, which builds every item's shape, is quick enough to do unasked."""
        return sum(row.count for row in self.rows) <= _MAX_HOVERED_ITEMS

    def find(self, key: str) -> RoleRow | None:
        return next((row for row in self.all_rows() if row.key == key), None)

    def rows_at(self, position: Point) -> list[RoleRow]:
        """Return the classes that have an item at a position: those that affect play first, then the smallest."""
        found, point = list[tuple[bool, float, int, RoleRow]](), shapely.Point(position)
        for row in (each for each in self.all_rows() if not each.classes and each.count):
            if len(near := row.shapes[row.tree.query(point, "dwithin", _PICK_DISTANCE)]):
                found.append((set(row.roles) <= set(PASSIVE_ROLES), float(shapely.area(near).min()), len(found), row))
        return [each[-1] for each in sorted(found)]


def doubts_first(rows: Sequence[RoleRow]) -> list[RoleRow]:
    return sorted(rows, key=lambda row: not row.is_doubtful)


def node_row(name: str, role: str, reason: str, boxes: Sequence[Sequence[float]], override: str | None) -> RoleRow:
    """Return the row of the glTF nodes that have one name. Each box is left, bottom, right and top, in metres."""

    def make_shapes() -> list[Any]:
        return [
            shapely.box(*box)
            if box[2] > box[0] and box[3] > box[1]
            else _marker(shapely.multipoints(np.reshape(box, (2, 2))))
            for box in boxes
        ]

    return RoleRow(name, name, max(len(boxes), 1), (role,), reason, make_shapes, (override,) if override else ())


class LayerRows:
    """Makes the rows of a Tiled or LDtk map. The rooms of a world share their layers' rows."""

    def __init__(self, classifier: RoleClassifier, types: TypeMatcher, units: UnitConverter, files: MapFiles) -> None:
        self._classifier, self._types, self._units, self._files = classifier, types, units, files

    def rows(self) -> list[RoleRow]:
        by_key: dict[str, list[MapLayer]] = {}
        for layer in (each for each in self._classifier.roles if each.items or each.decals):
            by_key.setdefault(self._classifier.override_key(layer), []).append(layer)
        return doubts_first([self._layer_row(key, layers) for key, layers in by_key.items()])

    def _layer_row(self, key: str, layers: list[MapLayer]) -> RoleRow:
        by_name: dict[str, list[tuple[MapLayer, MapItem]]] = {}
        for layer in layers:
            names = {kind: self._classifier.class_name(layer, kind) for kind in self._classifier.roles[layer]}
            for item in layer.items:
                by_name.setdefault(names[item.kind], []).append((layer, item))
        classes, title = (
            [self._class_row(*each) for each in by_name.items()],
            key.removesuffix(": *") or "unnamed layer",
        )
        if not classes:
            shapes = partial(_item_shapes, [item for layer in layers for item in layer.decals], self._units)
            count, reason = sum(layer.count for layer in layers), "its tiles are drawn by rules, and take no other role"
            return RoleRow(title, key, count, ("scenery",), reason, shapes, is_fixed=True)
        own = [match[1] for layer in layers if (match := self._types.user_roles.for_layer(layer))]
        counts: Counter[str] = Counter()
        for each in classes:
            counts.update(dict.fromkeys(each.roles, each.count))
        only = classes[0] if len(classes) == 1 else None
        return RoleRow(
            title,
            only.key if only and only.overrides else key,  # a class's override would hide its layer's
            sum(each.count for each in classes),
            tuple(role for role, _ in counts.most_common()),
            classes[0].reason if len({(each.roles, each.reason) for each in classes}) == 1 else "",
            lambda: [shape for each in classes for shape in each.shapes],
            tuple(dict.fromkeys([*own, *(only.overrides if only else ())])),
            classes[0].doubt if len({each.doubt for each in classes}) == 1 else None,
            () if only else tuple(doubts_first(classes)),
            make_picture=lambda: only.picture if only else None,
        )

    def _class_row(self, name: str, items: list[tuple[MapLayer, MapItem]]) -> RoleRow:
        classifier, kinds = self._classifier, Counter((layer, item.kind) for layer, item in items)
        commonest = [each for each, _ in kinds.most_common()]
        doubted = [each for each in commonest if each in classifier.doubted]
        layer, kind = (doubted or commonest)[0]
        return RoleRow(
            name,
            classifier.override_key(layer, kind),
            len(items),
            tuple(dict.fromkeys(self._role(*each) for each in commonest)),
            classifier.reasons[layer][kind],
            partial(_item_shapes, [item for _, item in items], self._units),
            tuple(dict.fromkeys(match[1] for each in kinds if (match := self._types.user_roles.for_kind(*each)))),
            RowDoubt(*classifier.doubted[layer, kind]) if doubted else None,
            make_picture=lambda: thumbnail(bitmap) if (bitmap := self._files.sprite(kind.region)) else None,
        )

    def _role(self, layer: MapLayer, kind: ItemKind) -> str:
        model = self._types.type_of(layer, kind)
        return model.kind if model else self._classifier.roles[layer][kind]


def _item_shapes(items: list[MapItem], units: UnitConverter) -> list[Any]:
    is_few = len(items) <= _MAX_OUTLINED_ITEMS  # there can be a million cells, so plain boxes are converted together
    others = [item for item in items if not item.cell or (is_few and units.outlines(item))]
    cells = [item for item in items if item.cell and not (is_few and units.outlines(item))]
    centres = np.reshape([units.position(item.centre) for item in cells], (-1, 2))
    halves = np.reshape([item.size for item in cells], (-1, 2)) / units.scale / 2
    boxes = shapely.box(*(centres - halves).T, *(centres + halves).T)
    return [*boxes, *(item_shape(item, units) for item in others)]


def item_shape(item: MapItem, units: UnitConverter) -> Any:
    if item.kind.geometry == "line" and item.polyline[1:]:
        return shapely.LineString([units.position(each) for each in item.polyline])
    shape = units.shape(item) if min(item.size) > 0 else None
    is_area = shape is not None and shape.geom_type in ("Polygon", "MultiPolygon")
    return shape if is_area else _marker(shapely.Point(units.position(item.centre)))


def _marker(points: Any) -> Any:
    return shapely.buffer(shapely.convex_hull(points), _MARKER_RADIUS, quad_segs=3)
