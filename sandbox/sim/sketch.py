"""A spare copy of the world, which can be put back to any moment at once, but only nearly."""

from __future__ import annotations

from sandbox.level.loading import Level
from sandbox.level.params import Params, changes_play
from sandbox.sim.bookmark import Bookmark
from sandbox.sim.game import Game
from sandbox.sim.zones import Zones
from sandbox.state import Command, Snapshot

Shares = tuple[tuple[int, float], ...]


class Sketch:
    def __init__(self, level: Level) -> None:
        self.game = Game(level.layout, level.params)
        self._zones = Zones(level.layout, self.game.player.capsule)
        self._params = level.params
        self.use(level)

    @property
    def shares(self) -> Shares:
        """Of the zones that change play."""
        return tuple(each for each in self._zones.shares if each[0] in self._in_play)

    def use(self, level: Level) -> None:
        """It may have other parameters than before, but not another layout."""
        self._level, self._blends = level, dict[Shares, Params]()
        self._in_play = {number for number, values in level.zone_values.items() if any(map(changes_play, values))}
        self._tune()

    def return_to(self, level: Level, snapshot: Snapshot, bookmark: Bookmark) -> None:
        self.use(level)
        self.enter_zones(snapshot.zones)
        self.game.return_to(snapshot, bookmark, self._params)

    def step(self, command: Command) -> None:
        self.game.step(command)
        self.follow_zones()

    def follow_zones(self) -> None:
        if self._in_play:
            self._zones.step(self.game.player.capsule)
            self._tune()

    def enter_zones(self, shares: Shares) -> None:
        self._zones.return_to(shares)
        self._tune()

    def _tune(self) -> None:
        if (shares := self.shares) not in self._blends:
            self._blends[shares] = self._level.in_zones(shares).params
        before, self._params = self._params, self._blends[shares]
        if before is not self._params:
            self.game.tune(self._params, before)
