"""A second copy of the game, for looking ahead without disturbing the one in play."""

from __future__ import annotations

from sandbox.level.loading import Level
from sandbox.level.params.builtin import Params, affects_gameplay
from sandbox.sim.game import Game
from sandbox.sim.save_state import SaveState
from sandbox.sim.zone_tracker import ZoneTracker
from sandbox.state import Command, Snapshot

ZoneWeights = tuple[tuple[int, float], ...]


class PreviewWorld:
    """A game and its zones that can be restored to any save state at once, but only approximately."""

    def __init__(self, level: Level) -> None:
        self.game = Game(level.layout, level.params)
        self._zones = ZoneTracker(level.layout, self.game.player.mover)
        self._params = level.params
        self.set_level(level)

    @property
    def zone_weights(self) -> ZoneWeights:
        """The weights of the active zones that affect gameplay."""
        return tuple(each for each in self._zones.weights if each[0] in self._gameplay_zones)

    def set_level(self, level: Level) -> None:
        """Switch to a level with other parameters. It must have the same layout."""
        self._level, self._params_cache = level, dict[ZoneWeights, Params]()
        self._gameplay_zones = {
            index for index, values in level.zone_values.items() if any(map(affects_gameplay, values))
        }
        self._apply_zones()

    def restore(self, level: Level, snapshot: Snapshot, save_state: SaveState) -> None:
        self.set_level(level)
        self.restore_zones(snapshot.zones)
        self.game.restore(snapshot, save_state, self._params)

    def step(self, command: Command) -> None:
        self.game.step(command)
        self.update_zones()

    def update_zones(self) -> None:
        if self._gameplay_zones:
            self._zones.step(self.game.player.mover)
            self._apply_zones()

    def restore_zones(self, weights: ZoneWeights) -> None:
        self._zones.restore(weights)
        self._apply_zones()

    def _apply_zones(self) -> None:
        if (weights := self.zone_weights) not in self._params_cache:
            self._params_cache[weights] = self._level.in_zones(weights).params
        before, self._params = self._params, self._params_cache[weights]
        if before is not self._params:
            self.game.set_params(self._params, before)
