"""Buckets, and the timed game of throwing balls into them."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import pymunk

from sandbox.level.objects import builtin
from sandbox.level.params.builtin import BucketParams
from sandbox.sim.game_state import GameState
from sandbox.sim.objects.behaviour import Behaviour, behaviour_for
from sandbox.sim.objects.dynamic_bodies import BallBody, DynamicBody
from sandbox.sim.physics.world import ColliderKind
from sandbox.state import TICK_RATE, BucketRound
from sandbox.util.maths import wrap_point
from sandbox.util.types import Point

_RESTART_DELAY = TICK_RATE  # ticks after a round in which a late grab does not start the next
_FOUL_NOTICE_TICKS = 2 * TICK_RATE  # ticks for which a foul is shown
_MAX_SINK_SPEED = 6.0  # m/s; on a floor level a faster ball rolls over the hole


@behaviour_for(builtin.Bucket)
class BucketBehaviour(Behaviour):
    """A bucket with solid walls; on a floor level, a hole."""

    def build(self) -> None:
        world = self.world
        for shift in () if world.layout.on_floor else world.layout.seam_shifts:
            walls = (self.obj.rotate(self.obj.walls) + np.add(self.start_position, shift)).tolist()
            shapes: list[pymunk.Shape] = [pymunk.Poly(world.space.static_body, each) for each in walls]
            world.add(shapes, ColliderKind.SOLID, self)
            for shape in shapes:
                shape.elasticity = 0.35

    def offset_to(self, at: Point) -> Point:
        return wrap_point((at[0] - self.start_position[0], at[1] - self.start_position[1]), self.world.layout.periods)

    def throw_distance(self, at: Point) -> float:
        """Return the metres from `at` along the ground, so that dropping a ball from high above is no throw."""
        x, y = self.offset_to(at)
        return math.hypot(x, y * self.world.layout.on_floor)

    def contains(self, ball: BallBody) -> bool:
        x, y = self.obj.rotate(np.array(self.offset_to(ball.body.position)), -1) / self.obj.size
        if self.world.layout.on_floor:
            return bool(math.hypot(x, y) < 0.45 and ball.body.velocity.length < _MAX_SINK_SPEED)
        return bool(
            abs(x) < builtin.BUCKET_BASE / 2 and -0.5 < y < max(0.1, ball.inner_radius / self.obj.size[1] - 0.3)
        )


class _Throw(NamedTuple):
    """When and where a ball was released."""

    tick: int
    start: Point


class BucketGame:
    """Keeps the score and the time.

    A round is ready until a ball is grabbed, playing until time runs out, then finished.
    """

    def __init__(self, buckets: list[BucketBehaviour], game_state: GameState, params: BucketParams) -> None:
        self._buckets, self._game_state, self.params = buckets, game_state, params
        self._throws: dict[BallBody, _Throw] = {}
        self._held: object = None
        self._finished_at = self._fouled_at = -_FOUL_NOTICE_TICKS
        self._round = BucketRound(params.start, 0, 0, 0 if params.start == "finished" else self._round_ticks)  # type: ignore[arg-type]

    @property
    def round(self) -> BucketRound:
        ticks_left = self._round_ticks if self._round.state == "ready" else self._round.ticks_left
        return self._round._replace(best=max(self._round.best, self.params.best), ticks_left=ticks_left)

    @property
    def too_close(self) -> bool:
        """Whether to show that a ball has just gone into a bucket from too near to score."""
        return self._game_state.tick < self._fouled_at + _FOUL_NOTICE_TICKS

    def hashed_state(self) -> tuple[float, ...]:
        """Return the hidden state that affects later ticks, for `Snapshot.memory`."""
        return (
            ("ready", "playing", "finished").index(self._round.state),
            *self._round[1:],
            *(each.tick for each in self._throws.values()),
        )

    def inherit_state(self, old: BucketGame, balls: dict[object, object]) -> None:
        """Continue the round from before a reload.

        `balls` maps each unedited ball to its counterpart in the new level.
        """
        self._round, self._finished_at, self._held = old._round, old._finished_at, balls.get(old._held)
        self._throws = {
            new: throw for ball, throw in old._throws.items() if isinstance(new := balls.get(ball), BallBody)
        }

    def step(self, held: DynamicBody | None, released: DynamicBody | None) -> None:
        """Advance one tick, given the body in the hand and the one that it released in this tick."""
        tick, just_grabbed, self._held = self._game_state.tick, held is not self._held, held
        if isinstance(held, BallBody):
            self._throws.pop(held, None)
            if just_grabbed and self._round.state != "playing" and tick >= self._finished_at + _RESTART_DELAY:
                self._round = BucketRound("playing", 0, self._round.best, self._round_ticks)
        if isinstance(released, BallBody):
            self._throws[released] = _Throw(tick, released.body.position)
        for ball, throw in list(self._throws.items()):
            self._resolve_throw(ball, throw)
        if self._round.state == "playing":
            self._count_down()

    @property
    def _round_ticks(self) -> int:
        return round(self.params.time * TICK_RATE)

    def _resolve_throw(self, ball: BallBody, throw: _Throw) -> None:
        """Score and respawn a ball that has landed in a bucket, or respawn one whose time is up."""
        bucket = next((each for each in self._buckets if each.contains(ball)), None)
        if bucket is None and self._game_state.tick < throw.tick + self.params.return_time * TICK_RATE:
            return
        fair = bucket and bucket.throw_distance(throw.start) >= self.params.min_distance
        if bucket and fair and self._round.state == "playing":
            score = self._round.score + bucket.obj.score
            self._round = self._round._replace(score=score, best=max(score, self._round.best))
            self._game_state.set_touched(bucket.index)
            self._game_state.add_burst("confetti", bucket.start_position)
        else:
            self._fouled_at = self._game_state.tick if bucket and not fair else self._fouled_at
            self._game_state.add_burst("poof", ball.body.position)
        del self._throws[ball]
        ball.respawn()

    def _count_down(self) -> None:
        ticks_left = min(self._round.ticks_left, self._round_ticks) - 1
        self._round = self._round._replace(ticks_left=ticks_left, state="playing" if ticks_left > 0 else "finished")
        self._finished_at = self._finished_at if ticks_left > 0 else self._game_state.tick
