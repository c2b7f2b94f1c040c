"""Chooses a draft's start and movement so that it can be played through, and warns where it cannot be."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sandbox.level.importing.builders.level_draft import LevelDraft, entry_box, format_point
from sandbox.level.importing.builders.playability.rooms import remove_earlier_goals
from sandbox.level.importing.reachability.movement_choice import JUMP_HEIGHTS, MovementChoice, Targets, choose_movement
from sandbox.level.importing.reachability.raster import CELL, Box, TooComplexError
from sandbox.level.importing.reachability.search import Movement, Reach, open_region
from sandbox.level.importing.reachability.space import Space
from sandbox.level.importing.roles import is_enabled
from sandbox.level.params.builtin import PlayerParams

_MOVEMENT_PARAMS = ("jump_height", "jump_time", "run_speed")
_UNMODELLED_PARAMS = ("player.air_jumps", "player.wall_jump", "player.reverse_gravity")
_SHAFT_FILL = 0.92  # the width of a player who must fit shafts of one tile, as a fraction of the tile
_MIN_WIDTH = 0.3  # m
_MAX_TARGETS = 500  # of each kind
_SHUT_IN_SHARE = 0.25  # of all the ground; a start with less than this in its open region is shut in
_LOW_SHARE = 0.4  # of the ground in the start's open region; reaching less is warned of
_MIN_MISSED_GROUND = 12.0  # m; less than this is not worth a warning


class PlayThrough:
    """Completes a draft on construction. `params` are the user's, which win over anything chosen here.

    Scripted objects, and the other levels of a map that `is_one_room` of a world, may lead where this cannot see.
    """

    def __init__(
        self,
        draft: LevelDraft,
        params: Mapping[str, Any],
        rooms: list[Box],
        *,
        tile_size: float,
        has_scripts: bool,
        is_one_room: bool,
    ) -> None:
        self._draft, self._has_scripts, self._is_one_room = draft, has_scripts, is_one_room
        self._narrow_width: float | None = None
        self._player = replace(PlayerParams(), **_numbers(params, ("width", "height")))  # type: ignore[arg-type]
        self._fixed = _numbers(params, _MOVEMENT_PARAMS)
        self._choice: MovementChoice | None = None
        self.movement = Movement()
        self.is_blocked = False  # walls keep the player from the goal, or from most of the map
        space = self._space()
        self._spawn = draft.choose_spawn(space)
        self._remove_goals_at_start()
        remove_earlier_goals(draft, rooms, self._spawn)
        if draft.has_added_floor or any(is_enabled(params.get(name)) for name in _UNMODELLED_PARAMS):
            return
        try:
            if space is None:
                raise TooComplexError
            self._analyse(space if "player.width" in params else self._narrow_to_fit(space, tile_size))
        except TooComplexError:
            if self._choice is None:
                draft.notes.append("The map is too large to work out which jump it needs.")

    def level_params(self) -> dict[str, Any]:
        """Return the parameters of the chosen movement."""
        params = {"player.jump_height": self.movement.jump_height, "player.jump_time": self.movement.jump_time}
        is_faster = self.movement.run_speed != Movement().run_speed
        params |= {"player.width": self._narrow_width} if self._narrow_width else {}
        return params | ({"player.run_speed": self.movement.run_speed} if is_faster else {})

    def opens_up_when_shrunk(self, factor: float) -> bool:
        """Return whether a player smaller by `factor` would fit through to the goal, or to much more of the ground."""
        player = replace(self._player, width=self._player.width * factor, height=self._player.height * factor)
        try:
            space = Space(self._draft.colliders(), player)
            return not self._is_blocked(space, open_region(space, self._spawn))
        except TooComplexError:
            return False

    def _space(self) -> Space | None:
        try:
            return Space(self._draft.colliders(), self._player)
        except TooComplexError:
            return None

    def _narrow_to_fit(self, space: Space, tile_size: float) -> Space:
        """Make the player narrower than a tile, if the map has ladders or a way on in shafts of one tile."""
        width = round(_SHAFT_FILL * tile_size, 2)
        if width >= self._player.width or width < _MIN_WIDTH:
            return space
        # The search needs a whole column of its grid to spare, where the real player slides in.
        narrow = Space(self._draft.colliders(), player := replace(self._player, width=tile_size - 1.1 * CELL))
        before, after = open_region(space, self._spawn), open_region(narrow, self._spawn)
        ladder_rows = [sum(map(bool, each.climbable)) for each in (space, narrow)]
        if (
            ladder_rows[1] > ladder_rows[0] + 0.5 / CELL
            or after.ground_length > 1.25 * before.ground_length
            or self._is_blocked(space, before) > self._is_blocked(narrow, after)
        ):
            self._player, self._narrow_width = player, width
            self._draft.notes.append(f"The player is {width:g} m wide, to fit the map's shafts.")
            return narrow
        return space

    def _remove_goals_at_start(self) -> None:
        """Leave out a goal that the player starts in, which is the way in from another level."""
        (x, y), draft = self._spawn, self._draft
        for entry in draft.entries("goal") if draft.spawn_markers else ():
            left, bottom, right, top = entry_box(entry)
            if (
                left - self._player.width / 2 < x < right + self._player.width / 2
                and bottom - self._player.height < y < top
            ):
                draft.objects.remove(entry)
                draft.notes.append("The goal that the player starts in is left out, since it would win at once.")

    def _analyse(self, space: Space) -> None:
        targets = Targets(self._draft.boxes("goal")[:_MAX_TARGETS], self._draft.boxes("coin")[:_MAX_TARGETS])
        self._choice = choice = choose_movement(space, self._spawn, targets, self._fixed)
        self.movement = choice.movement
        for spring in self._draft.entries("spring") if self.movement.spring_height != Movement().spring_height else ():
            spring["launch_height"] = self.movement.spring_height
        self._draft.notes.append(self._describe(choice, targets, any(space.springs)))
        if not (targets.goals or self._has_scripts):
            self._draft.notes.append("Nothing has the role goal, so there is no way to win.")
        if not choice.reaches_goal:
            region = open_region(space, self._spawn)
            self.is_blocked = self._is_blocked(space, region)
            if not self._has_scripts and (warning := self._warning(space, region, choice.reach)):
                self._draft.warnings.append(warning)

    def _is_blocked(self, space: Space, region: Reach) -> bool:
        goals = self._draft.boxes("goal")[:_MAX_TARGETS]
        return not any(map(region.touches, goals)) if goals else _is_shut_in(space, region)

    def _describe(self, choice: MovementChoice, targets: Targets, has_springs: bool) -> str:
        """Return the note that gives the movement, and the reason for it."""
        movement, default = choice.movement, Movement()
        text = f"The jump is {movement.jump_height:g} m"
        if "jump_height" in self._fixed:
            return f"{text}, as you said."
        text += f", at a run of {movement.run_speed:g} m/s" * (movement.run_speed != default.run_speed)
        has_high_springs = has_springs and movement.spring_height != default.spring_height
        text += f", with springs of {movement.spring_height:g} m" * has_high_springs
        if choice.reach is choice.default_reach:
            return f"{text}, {'which reaches the goal' if choice.reaches_goal else 'since a higher one gains little'}."
        if choice.reaches_goal:
            return f"{text}, the least that reaches the goal with a margin."
        gains = [f"{choice.reach.ground_length:.0f} m of ground"], [f"{choice.default_reach.ground_length:.0f} m"]
        if targets.pickups:
            now, before = (sum(map(each.touches, targets.pickups)) for each in (choice.reach, choice.default_reach))
            gains[0].append(f"{now} pickup{'s' * (now != 1)}")
            gains[1].append(str(before))
        return f"{text}, which reaches {' and '.join(gains[0])}; the default reaches {' and '.join(gains[1])}."

    def _warning(self, space: Space, region: Reach, reach: Reach) -> str:
        """Return what keeps the map from being played through, with a remedy, or an empty string."""
        goals, start = self._draft.entries("goal"), format_point(self._spawn)
        unblock = (
            'give what is in the way the role "scenery" or "one_way", or set a smaller "scale" if gaps are too narrow'
        )
        is_set = "jump_height" in self._fixed
        jump = f"the jump of {self.movement.jump_height:g} m" if is_set else f"a jump of up to {JUMP_HEIGHTS[-1]:g} m"
        connect = (
            'raise "player.jump_height", or leave it out to have it chosen'
            if is_set
            else 'look for a ladder, platform or spring with the wrong role, or set "player.air_jumps" or '
            '"player.wall_jump" in "params"'
        )
        if self._is_one_room and not goals and region.ground_length > _MIN_MISSED_GROUND:
            return ""
        if self._is_one_room:
            unblock, connect = (f"join the other levels with --world, or {each}" for each in (unblock, connect))
        if self.is_blocked and _is_shut_in(space, region):
            remedy = (
                unblock if self._draft.spawn_markers else f'add an object called "Player" where it starts, or {unblock}'
            )
            share = region.ground_length / space.total_ground
            return f"the start at {start} is shut in, with {share:.0%} of the map's ground; {remedy}"
        if goals and self.is_blocked:
            return f"the goal at {format_point(goals[0]['at'])} is walled off from the start at {start}; {unblock}"
        if goals:
            return f"the goal at {format_point(goals[0]['at'])} cannot be reached from {start} with {jump}; {connect}"
        if _misses_most(reach.ground_length, region.ground_length, _LOW_SHARE):
            share = reach.ground_length / region.ground_length
            return f"only {share:.0%} of the ground can be reached from {start} with {jump}; {connect}"
        return ""


def _is_shut_in(space: Space, region: Reach) -> bool:
    return _misses_most(region.ground_length, space.total_ground, _SHUT_IN_SHARE)


def _misses_most(reached: float, whole: float, share: float) -> bool:
    return reached < share * whole and whole - reached > _MIN_MISSED_GROUND


def _numbers(params: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, float]:
    """Return those of the player's parameters that are set to a usable number. The level's loader reports the rest."""
    numbers = {}
    for name in names:
        try:
            value = float(params[f"player.{name}"])
        except (KeyError, TypeError, ValueError, OverflowError):
            continue
        if math.isfinite(value) and 0.01 <= value <= 500:
            numbers[name] = value
    return numbers
