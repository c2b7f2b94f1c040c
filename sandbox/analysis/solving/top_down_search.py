"""The moves of a floor level: eight ways, each held until it reaches somewhere new."""

from __future__ import annotations

import math
from itertools import product

from sandbox.analysis.solving.search import FINE, MoveTier, RouteSearch, SearchNode, StateKey
from sandbox.analysis.solving.search_world import SearchState
from sandbox.state import Command
from sandbox.util.maths import wrap_point

FLOOR_CELL = 1.0  # m, of `Findings.cells`

_MAX_MOVE_TICKS = 130  # ticks; long enough for a boat to turn round
_DIRECTIONS = {
    (x, y): Command(left=x < 0, right=x > 0, up=y > 0, down=y < 0) for x in (0, 1, -1) for y in (0, 1, -1) if x or y
}


class TopDownSearch(RouteSearch):
    @property
    def _cell_size(self) -> float:
        """Metres, of a square of the search."""
        return 2 * self.resolution.cell_size * max(self.world.player.params.width, 1)

    def expand(self, node: SearchNode, tier: MoveTier) -> None:
        spot, side = node.state, self._cell_size
        for (x, y), command in _DIRECTIONS.items():
            ahead = spot._replace(x=spot.x + x * side, y=spot.y + y * side)
            if self.resolution is FINE or self.is_new(self._key(ahead)):
                self._move(node, command)
        if self.phases(spot):
            self._move(node, Command())

    def _move(self, node: SearchNode, command: Command) -> None:
        rehearsal, last, inputs = self.world, node.state, ((node.state.tick, command),)
        rehearsal.restore(last)
        patience = _MAX_MOVE_TICKS if self.resolution is not FINE or command == Command() else _MAX_MOVE_TICKS // 4
        for _ in range(patience // 3):
            if not all(self.step(node, inputs) for _ in range(3)):
                return
            spot = rehearsal.save()
            stuck = math.dist((spot.x, spot.y), (last.x, last.y)) < 1e-4 and command != Command()
            if self.visit(SearchNode(spot, node, inputs, node.penalty), self._key(spot)):
                self._record_cells(spot)
                return
            if stuck:
                return
            last = spot

    def _record_cells(self, spot: SearchState) -> None:
        """All that its square of the search covers."""
        x, y = (each // self._cell_size * self._cell_size for each in wrap_point((spot.x, spot.y), self.layout.periods))
        across, along = (
            range(math.floor(each / FLOOR_CELL), math.ceil((each + self._cell_size) / FLOOR_CELL)) for each in (x, y)
        )
        self.results.cells.update(product(across, along))

    def _key(self, spot: SearchState) -> StateKey:
        (x, y), side = wrap_point((spot.x, spot.y), self.layout.periods), self._cell_size
        step = max(self.world.player.params.run_speed, 1e-6)
        speeds = (
            (round(spot.movement.speed_x / step), round(spot.movement.speed_y / step))
            if self.resolution is FINE
            else ()
        )
        return (x // side, y // side, self.switch_states(spot)), (speeds, self.phases(spot))
