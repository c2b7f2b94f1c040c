"""The bucket game: ready until a ball is picked up, playing until time runs out, and then finished."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import pymunk

from sandbox.level import objects
from sandbox.level.params import BucketParams
from sandbox.sim.behaviour import Behaviour, behaviour_of
from sandbox.sim.grip import Grip
from sandbox.sim.loose import Ball
from sandbox.sim.progress import Progress
from sandbox.sim.world import Role
from sandbox.state import TICK_RATE, Point, Round, wrapped_point

_PAUSE = TICK_RATE  # ticks after the end in which a last grab does not start the next round
_SAID = 2 * TICK_RATE  # ticks for which a foul is shown
_SUNK = 6.0  # m/s; on a floor level a faster ball rolls over the hole


@behaviour_of(objects.Bucket)
class Bucket(Behaviour):
    def build(self) -> None:
        world = self.world
        for shift in () if world.layout.on_floor else world.layout.copies:
            walls = (self.thing.turned(self.thing.walls) + np.add(self.start, shift)).tolist()
            shapes: list[pymunk.Shape] = [pymunk.Poly(world.space.static_body, each) for each in walls]
            world.add(shapes, Role.SOLID, self)
            for shape in shapes:
                shape.elasticity = 0.35

    def away(self, at: Point) -> Point:
        return wrapped_point((at[0] - self.start[0], at[1] - self.start[1]), self.world.layout.periods)

    def distance(self, at: Point) -> float:
        """Along the ground, so that dropping a ball from high above is no throw."""
        x, y = self.away(at)
        return math.hypot(x, y * self.world.layout.on_floor)

    def holds(self, ball: Ball) -> bool:
        x, y = self.thing.turned(np.array(self.away(ball.body.position)), -1) / self.thing.size
        if self.world.layout.on_floor:
            return bool(math.hypot(x, y) < 0.45 and ball.body.velocity.length < _SUNK)
        return bool(abs(x) < objects.BUCKET_FOOT / 2 and -0.5 < y < max(0.1, ball.inner / self.thing.size[1] - 0.3))


class _Flight(NamedTuple):
    tick: int
    start: Point


class BucketGame:
    def __init__(self, buckets: list[Bucket], progress: Progress, rules: BucketParams) -> None:
        self._buckets, self._progress, self.rules = buckets, progress, rules
        self._flights: dict[Ball, _Flight] = {}
        self._held: object = None
        self._finished_at = self._fouled_at = -_SAID
        self._round = Round(rules.start, 0, 0, 0 if rules.start == "finished" else self._length)  # type: ignore[arg-type]

    @property
    def round(self) -> Round:
        left = self._length if self._round.state == "ready" else self._round.ticks_left
        return self._round._replace(best=max(self._round.best, self.rules.best), ticks_left=left)

    @property
    def too_close(self) -> bool:
        return self._progress.tick < self._fouled_at + _SAID

    def memory(self) -> tuple[float, ...]:
        return (
            ("ready", "playing", "finished").index(self._round.state),
            *self._round[1:],
            *(each.tick for each in self._flights.values()),
        )

    def adopt(self, old: BucketGame, balls: dict[object, object]) -> None:
        """`balls` gives each unedited one of the old level in the new."""
        self._round, self._finished_at, self._held = old._round, old._finished_at, balls.get(old._held)
        self._flights = {
            new: flight for ball, flight in old._flights.items() if isinstance(new := balls.get(ball), Ball)
        }

    def step(self, grip: Grip) -> None:
        tick, taken, self._held = self._progress.tick, grip.held is not self._held, grip.held
        if isinstance(grip.held, Ball):
            self._flights.pop(grip.held, None)
            if taken and self._round.state != "playing" and tick >= self._finished_at + _PAUSE:
                self._round = Round("playing", 0, self._round.best, self._length)
        if isinstance(grip.let_go, Ball):
            self._flights[grip.let_go] = _Flight(tick, grip.let_go.body.position)
        for ball, flight in list(self._flights.items()):
            self._follow(ball, flight)
        if self._round.state == "playing":
            self._count_down()

    @property
    def _length(self) -> int:
        return round(self.rules.time * TICK_RATE)

    def _follow(self, ball: Ball, flight: _Flight) -> None:
        bucket = next((each for each in self._buckets if each.holds(ball)), None)
        if bucket is None and self._progress.tick < flight.tick + self.rules.return_time * TICK_RATE:
            return
        fair = bucket and bucket.distance(flight.start) >= self.rules.min_distance
        if bucket and fair and self._round.state == "playing":
            score = self._round.score + bucket.thing.score
            self._round = self._round._replace(score=score, best=max(score, self._round.best))
            self._progress.mark(bucket.index)
            self._progress.burst("confetti", bucket.start)
        else:
            self._fouled_at = self._progress.tick if bucket and not fair else self._fouled_at
            self._progress.burst("poof", ball.body.position)
        del self._flights[ball]
        ball.respawn()

    def _count_down(self) -> None:
        left = min(self._round.ticks_left, self._length) - 1
        self._round = self._round._replace(ticks_left=left, state="playing" if left > 0 else "finished")
        self._finished_at = self._finished_at if left > 0 else self._progress.tick
