"""Assigns a gameplay role to each cell and object of a map, from the user's overrides or the map's evidence."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from sandbox.level.files.errors import format_value
from sandbox.level.importing.builders.evidence.decision import Basis, Decision, Doubt, Part
from sandbox.level.importing.builders.evidence.labels import LayerLabels
from sandbox.level.importing.builders.evidence.rules.colliders import defer_to_colliders, find_colliders
from sandbox.level.importing.builders.evidence.rules.doubts import doubt_weak_guesses
from sandbox.level.importing.builders.evidence.rules.enclosures import release_areas, release_backdrops
from sandbox.level.importing.builders.evidence.rules.endpoints import (
    demote_flags_on_the_way,
    doubt_scattered_goals,
    find_goal,
    release_goal_decorations,
    release_other_spawns,
)
from sandbox.level.importing.builders.evidence.rules.ground import (
    discount_layer_names,
    doubt_candidates,
    find_ground,
    resolve_platforms,
)
from sandbox.level.importing.builders.evidence.rules.liquids import find_liquids
from sandbox.level.importing.builders.evidence.rules.objects import (
    find_actors,
    read_marks_in_scenery,
    release_covered_hazards,
)
from sandbox.level.importing.builders.evidence.rules.routes import weigh_routes
from sandbox.level.importing.builders.evidence.rules.tiles import read_int_grid_tiles, read_tile_art
from sandbox.level.importing.builders.evidence.survey import Survey
from sandbox.level.importing.builders.evidence.user_roles import UserRoles, kind_name
from sandbox.level.importing.map_files import MapFiles
from sandbox.level.importing.overrides import SUFFIX
from sandbox.level.importing.roles import PASSIVE_ROLES, SCRIPT_ROLE, invalid_role_message
from sandbox.level.importing.source_map import ItemKind, MapLayer, SourceMap

KindRoles = dict[ItemKind, str]

_MAX_DOUBTS = 5


class RoleClassifier:
    """Classifies a map on construction.

    `roles` and `reasons` then hold the role of each kind of item in each layer, and why. `doubts` are warnings about
    guesses that rest on little, and `doubted` has the doubt in words and the likely role for each kind in them.
    """

    def __init__(
        self,
        source: SourceMap,
        overrides: Mapping[str, str],
        scripted: Mapping[ItemKind, str] | None = None,
        files: MapFiles | None = None,
    ) -> None:
        """The kinds in `scripted` take the role "script", for the reason given there. `files` supplies the images."""
        self._user, self._scripted = UserRoles(source, overrides), scripted or {}
        self._overrides_name = (files.path.stem if files else "NAME") + SUFFIX
        self.roles: dict[MapLayer, KindRoles] = {layer: {} for layer in source.layers}
        self.reasons: dict[MapLayer, dict[ItemKind, str]] = {layer: {} for layer in source.layers}
        decisions = {part: decision for layer in source.layers for part, decision in self._read_labels(layer).items()}
        survey = Survey(source, decisions, files)
        _weigh_evidence(survey)
        for (layer, kind), decision in survey.decisions.items():
            self.roles[layer][kind], self.reasons[layer][kind] = decision.role, decision.reason
        doubts = survey.open_doubts()
        self.notes = [*survey.notes, *map(self._remedy_note, doubts[:1])]
        self.doubts = self._doubt_messages(doubts)
        self.doubted: dict[tuple[MapLayer, ItemKind], tuple[str, str | None]] = {
            part: (self._describe(doubt), doubt.likely_role) for doubt in reversed(doubts) for part in doubt.parts
        }

    def override_key(self, layer: MapLayer, kind: ItemKind | None = None) -> str:
        """Return the key in `roles` that changes this layer, or this class in it, and nothing else."""
        return self._user.key(layer, kind)

    @staticmethod
    def class_name(layer: MapLayer, kind: ItemKind) -> str:
        """Return the name to show for a kind of item. Kinds with the same name in a layer share an override key."""
        return kind_name(layer, kind)

    def unused_overrides(self) -> dict[str, str]:
        """Return a warning for each override that matches nothing in the map, by its lower-case name."""
        return self._user.unused()

    def invalid_role_messages(self) -> list[str]:
        """Return a warning for each distinct `bendbox` property that names no role."""
        labels = (
            each for layer, roles in self.roles.items() for each in (layer.labels, *(kind.labels for kind in roles))
        )
        return list(filter(None, dict.fromkeys(map(invalid_role_message, labels))))

    def _read_labels(self, layer: MapLayer) -> dict[Part, Decision]:
        """Return the first guesses for a layer: the user's roles, then scripted types, then the author's labels."""
        decisions, layer_override = LayerLabels(layer).decisions(), self._user.for_layer(layer)
        for kind in decisions:
            if override := self._user.for_kind(layer, kind) or layer_override:
                decisions[kind] = Decision(override[0], f"you set {format_value(override[1])}", Basis.FINAL)
            elif reason := self._scripted.get(kind):
                decisions[kind] = Decision(SCRIPT_ROLE, reason, Basis.FINAL)
        return {Part(layer, kind): decision for kind, decision in decisions.items()}

    def _describe(self, doubt: Doubt) -> str:
        layer, kind = doubt.parts[0]
        role = self.roles[layer][kind]
        return f"{'has no effect on play' if role in PASSIVE_ROLES else f'has the role {role}'}, but {doubt.evidence}"

    def _doubt_messages(self, doubts: Sequence[Doubt]) -> list[str]:
        """Return a warning for each layer or class that is doubted, with the remedy. Past a few, they are counted."""
        messages: dict[str, str] = {}
        for doubt in doubts:
            (layer, kind), key = doubt.parts[0], json.dumps(self._doubt_key(doubt.parts), ensure_ascii=False)
            guess = self.roles[layer][kind]
            remedy = f'"{doubt.likely_role}", or "{guess}"' if doubt.likely_role else f'a role, or "{guess}"'
            messages.setdefault(key, f"{key} {self._describe(doubt)}; give it {remedy} if the guess is right")
        if len(messages) <= _MAX_DOUBTS:
            return list(messages.values())
        shown = list(messages.values())[: _MAX_DOUBTS - 1]
        return [*shown, f"{len(messages) - len(shown)} more guesses are doubtful; the window's Map tab lists them all"]

    def _remedy_note(self, doubt: Doubt) -> str:
        example = json.dumps(
            {"roles": {self._doubt_key(doubt.parts): doubt.likely_role or "ignore"}}, ensure_ascii=False
        )
        return f"To give a role, use the window's Map tab, or write {self._overrides_name} like this: {example}"

    def _doubt_key(self, parts: Sequence[Part]) -> str:
        """Return the narrowest override key that covers the parts, which are in one layer."""
        layer, kind = parts[0]
        if len(parts) == len(self.roles[layer]):
            return self.override_key(layer)
        keys = {self.override_key(*part) for part in parts}
        return keys.pop() if len(keys) == 1 else self._user.group_key(layer, kind)


def _weigh_evidence(survey: Survey) -> None:
    """Correct the labels' guesses. What is wrongly solid goes first, so that it is not mistaken for the floor."""
    discount_layer_names(survey)
    release_other_spawns(survey)
    release_goal_decorations(survey)
    read_int_grid_tiles(survey)
    release_areas(survey)
    release_backdrops(survey)
    find_colliders(survey)
    read_tile_art(survey)
    defer_to_colliders(survey)
    undecided = find_ground(survey)
    find_liquids(survey)
    resolve_platforms(survey)
    find_actors(survey)
    read_marks_in_scenery(survey)
    release_covered_hazards(survey)
    find_goal(survey)
    demote_flags_on_the_way(survey)
    weigh_routes(survey, undecided)
    doubt_candidates(survey, undecided)
    doubt_scattered_goals(survey)
    doubt_weak_guesses(survey)
