"""Gives each cell and object of a map its role."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from sandbox.level.importing.roles import GROUNDS, clues, first_of, misspelt_role, role_in
from sandbox.level.importing.source import Kind, Labels, Layer, Source
from sandbox.level.problems import shown, suggest

Roles = dict[Kind, str]

_MOSTLY = 0.7  # of a layer's cells with collision shapes, past which those with none are taken to have none on purpose
_BACKDROP = 0.85  # of the map that a layer fills, past which it cannot be the ground
_NOT_GROUND = ("water", "empty", "bush", "plant")  # in an IntGrid


class Guesser:
    def __init__(self, source: Source, given: Mapping[str, str]) -> None:
        self._source, self._given = source, {name.strip().lower(): role for name, role in given.items()}
        self._typed = {name.strip().lower(): name for name in given}
        self._used: set[str] = set()
        self.notes: list[str] = []
        self.roles = {layer: self._layer(layer) for layer in source.layers}
        if not self._any("solid"):
            self._choose_ground()
        self._settle_platforms()

    def unused(self) -> dict[str, str]:
        """A message for each override that names nothing."""
        names = list(dict.fromkeys(word for each in self._all_labels() for word, _ in clues(each)))
        return {
            name: f"nothing in the map is called {shown(typed)}{suggest(name, map(str.lower, names))}"
            for name, typed in self._typed.items()
            if name not in self._used
        }

    def mistakes(self) -> list[str]:
        return list(filter(None, dict.fromkeys(map(misspelt_role, self._all_labels()))))

    def _all_labels(self) -> list[Labels]:
        return [
            each for layer, roles in self.roles.items() for each in (layer.labels, *(kind.labels for kind in roles))
        ]

    def _told(self, labels: Labels, *more: str) -> str | None:
        names = [
            name for name in (*more, *(word for word, on in clues(labels) if on)) if name.strip().lower() in self._given
        ]
        self._used.update(name.strip().lower() for name in names)
        return self._given[names[0].strip().lower()] if names else None

    def _layer(self, layer: Layer) -> Roles:
        counts, told = Counter(item.kind for item in layer.items), self._told(layer.labels, layer.name)
        said = {kind: _said(kind.labels) for kind in counts}
        own = _said(layer.labels, nearest=True)
        if layer.form == "image" or any(not on and role_in(word) == "solid" for word, on in clues(layer.labels)):
            own = "scenery"
        if own == "spawn" and (layer.count > 2 if layer.form == "cells" else "spawn" in said.values()):
            own = None  # it is named for where it lies, or it has enemies' places too
        # Where some are marked solid, the rest are not.
        marked = any(role in (*GROUNDS, "platform") for role in said.values()) and not layer.meant_to_collide
        shaped = sum(count for kind, count in counts.items() if kind.shapes and kind.cutting)
        shaped_only = layer.form == "cells" and shaped > _MOSTLY * counts.total()
        return {
            kind: self._told(kind.labels)
            or told
            or _guess(layer, own, kind, said[kind], passive=marked or (shaped_only and not kind.shapes))
            for kind in counts
        }

    def _any(self, *wanted: str) -> bool:
        return any(role in wanted for roles in self.roles.values() for role in roles.values())

    def _settle_platforms(self) -> None:
        """Beside other ground, platforms are what is jumped through. With none, they are the ground."""
        counts = Counter(
            self.roles[layer][item.kind] for layer in self.roles if layer.form == "cells" for item in layer.items
        )
        meant = "one_way" if counts["solid"] > counts["platform"] else "solid"
        for roles in self.roles.values():
            roles.update({kind: meant for kind, role in roles.items() if role == "platform"})

    def _choose_ground(self) -> None:
        left, top, right, bottom = self._source.bounds
        cells = (right - left) * (bottom - top) / self._source.tile[0] / self._source.tile[1]
        candidates = [
            layer
            for layer in self.roles
            if layer.form == "cells" and layer.items and not self._told(layer.labels, layer.name)
        ]
        ledges = sum(
            self.roles[layer][item.kind] in ("platform", "one_way") for layer in self.roles for item in layer.items
        )
        if ledges:  # these may be all the ground that there is
            candidates = [
                each for each in candidates if _said(each.labels) is None and ledges < each.count < _BACKDROP * cells
            ]
        if candidates:
            # One that is named as scenery only if there is no other; and one that fills the map is the sky.
            best = max(
                candidates,
                key=lambda layer: (
                    layer.count < _BACKDROP * cells,
                    _said(layer.labels, nearest=True) is None,
                    layer.count,
                ),
            )
            self.roles[best].update(
                {
                    kind: "solid"
                    for kind, role in self.roles[best].items()
                    if role in ("scenery", "ignore") and not self._told(kind.labels)
                }
            )
            self.notes.append(f"Nothing is marked as solid, so the layer {shown(best.name)} is taken for the ground.")


def _said(labels: Labels, *, nearest: bool = False) -> str | None:
    """With `nearest`, a layer's own name counts before its group's."""
    roles = [role_in(word) for word, on in clues(labels) if on]
    return next(filter(None, roles), None) if nearest else first_of(set(roles))


def _guess(layer: Layer, layers_role: str | None, kind: Kind, said: str | None, *, passive: bool) -> str:
    nothing = "scenery" if kind.cutting or layer.decals else "ignore"
    if kind.form == "text":
        return "ignore"
    if layers_role == "ignore" and layer.form == "objects":
        return said if said == "spawn" else nothing
    if layers_role == "scenery":  # its tiles may be from the ground's tileset, and say that they collide
        return said if layer.form == "objects" and said in ("spawn", "goal", "coin", "enemy") else nothing
    role = _combined(layers_role, said)
    if said is None and role in (*GROUNDS, "platform", None):
        denied = any(not on and role_in(word) == "solid" for word, on in clues(kind.labels))
        if (
            passive
            or denied
            or any(word in name.lower() for name in kind.labels.names for word in _NOT_GROUND if layer.meant_to_collide)
        ):
            return nothing
        if role is None and kind.cutting:
            role = _by_picture(layer, kind)
        role = role or ("solid" if layer.meant_to_collide else None)
    if role in (*GROUNDS, "platform", "ladder", "moving") and kind.form == "point":
        return "ignore"
    if layers_role == "moving" and role == "hazard" and not kind.cutting:  # it marks a way, and hazards stand still
        return "ignore"
    return role or nothing


def _combined(layers_role: str | None, said: str | None) -> str | None:
    """A thing's own word beats its layer's, unless it only says that it collides, where the layer says how."""
    if layers_role == "moving":
        return "moving" if said in (None, "platform", *GROUNDS) else said
    if said in ("solid", "platform") and layers_role in ("one_way", "ladder", "platform", "coin", "enemy", "crate"):
        return layers_role
    return said or layers_role


def _by_picture(layer: Layer, kind: Kind) -> str | None:
    """The last resorts: its collision shapes, and the name of its own image."""
    assert kind.cutting is not None
    if layer.form == "cells":
        return "solid" if kind.shapes else None
    role = role_in(kind.cutting.path.stem)
    return role if role in ("coin", "hazard", "crate", "spring", "ladder") else None
