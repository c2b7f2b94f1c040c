"""The moves of a floor level: eight ways, each held until it reaches somewhere new."""

from __future__ import annotations

import math
from itertools import product

from sandbox.analysis.solving.search import FINE, Key, Node, Search, Tier
from sandbox.sim.rehearsal import Spot
from sandbox.state import Command, wrapped_point

FLOOR_CELL = 1.0  # m, of `Findings.cells`

_LONGEST_STEP = 130  # ticks; long enough for a boat to turn round
_WAYS = {
    (x, y): Command(left=x < 0, right=x > 0, up=y > 0, down=y < 0) for x in (0, 1, -1) for y in (0, 1, -1) if x or y
}


class FloorSearch(Search):
    @property
    def _side(self) -> float:
        """Metres, of a square of the search."""
        return 2 * self.grain.cell * max(self.rehearsal.player.feel.width, 1)

    def expand(self, node: Node, tier: Tier) -> None:
        spot, side = node.spot, self._side
        for (x, y), command in _WAYS.items():
            ahead = spot._replace(x=spot.x + x * side, y=spot.y + y * side)
            if self.grain is FINE or self.is_new(self._key(ahead)):
                self._move(node, command)
        if self.phases(spot):
            self._move(node, Command())

    def _move(self, node: Node, command: Command) -> None:
        rehearsal, last, inputs = self.rehearsal, node.spot, ((node.spot.tick, command),)
        rehearsal.restore(last)
        patience = _LONGEST_STEP if self.grain is not FINE or command == Command() else _LONGEST_STEP // 4
        for _ in range(patience // 3):
            if not all(self.step(node, inputs) for _ in range(3)):
                return
            spot = rehearsal.save()
            stuck = math.dist((spot.x, spot.y), (last.x, last.y)) < 1e-4 and command != Command()
            if self.offer(Node(spot, node, inputs, node.toll), self._key(spot)):
                self._note_cells(spot)
                return
            if stuck:
                return
            last = spot

    def _note_cells(self, spot: Spot) -> None:
        """All that its square of the search covers."""
        x, y = (each // self._side * self._side for each in wrapped_point((spot.x, spot.y), self.layout.periods))
        across, along = (
            range(math.floor(each / FLOOR_CELL), math.ceil((each + self._side) / FLOOR_CELL)) for each in (x, y)
        )
        self.findings.cells.update(product(across, along))

    def _key(self, spot: Spot) -> Key:
        (x, y), side = wrapped_point((spot.x, spot.y), self.layout.periods), self._side
        step = max(self.rehearsal.player.feel.run_speed, 1e-6)
        speeds = (round(spot.motion.run / step), round(spot.motion.rise / step)) if self.grain is FINE else ()
        return (x // side, y // side, self.wiring(spot)), (speeds, self.phases(spot))
