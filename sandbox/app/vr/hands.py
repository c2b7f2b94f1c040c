"""A tracked hand that takes, carries and throws, in the bent world."""

from __future__ import annotations

import math

import numpy as np

from sandbox.app.thrower import Hold, Thrower, place_of
from sandbox.app.vr.room import FLIP, Room
from sandbox.app.vr.tracking import Controller, Tracked
from sandbox.app.workbench import Workbench
from sandbox.level.turns import matrix_of, steps_between
from sandbox.render.frame import Frame
from sandbox.render.presence import Hand, Pose
from sandbox.render.unbending import PlayPlane
from sandbox.render.vectors import cross, unit
from sandbox.state import Floats

_TOUCH = 0.1  # real metres from a thing at which the hand takes it directly
_CONE = math.radians(5)  # beside a thing, at which pointing still takes it
_STALE = 0.1  # s; a hand that has not been seen for longer drops what it holds, and does not throw it


class TrackedHand:
    def __init__(self, bench: Workbench, thrower: Thrower, room: Room, side: int) -> None:
        """`side` is -1 for the left, and 1 for the right."""
        self._bench, self._thrower = bench, thrower
        self._room, self._side = room, side
        self._controller = Controller()
        self._hold: Hold | None = None
        self._choice: Floats | None = None  # in the room: what it would take
        self._gain = 1.0
        self._carried = np.zeros(3)  # in the room: where it wants the thing, which may be off the plane of play

    @property
    def holding(self) -> bool:
        return self._hold is not None and self._hold is self._thrower.hold

    def shown(self) -> Hand | None:
        grip, aim, closed = self._controller
        if grip is None:
            return None
        return Hand(Pose(self._room.pose(grip).at, self._room.pose(aim or grip).axes), closed, self._choice)

    def drop(self) -> None:
        if self.holding:
            self._thrower.drop()
        self._hold = self._choice = None

    def follow(self, controller: Controller, time: float, frame: Frame, loose: tuple[list[int], Floats]) -> None:
        """`frame` is the last one drawn, and `loose` what may be taken in it."""
        closing, self._controller = controller.closed and not self._controller.closed, controller
        if not self.holding:
            self._hold = self._choice = None
            if controller.grip and not self._thrower.hold and (closing or not controller.closed):
                self._choose(frame, loose, take=closing)
        if hold := self._hold:
            if controller.grip:
                self._carry(hold, controller.grip, time, frame)
            if not controller.closed and time - hold.samples[-1][0] <= _STALE:
                self._throw(hold, frame)
            elif not controller.closed:
                self.drop()

    def _choose(self, frame: Frame, loose: tuple[list[int], Floats], *, take: bool) -> None:
        (numbers, bent), bench, hand = loose, self._bench, self.shown()
        if not numbers or hand is None:
            return
        scale, places = frame.level.params.vr.scale, _in_room(frame, bent)
        radii = np.array([max(frame.level.layout.objects[number].extent) / 2 for number in numbers]) / scale
        distances = np.linalg.norm(places - hand.pose.at, axis=1).clip(1e-6)
        angles = np.arccos(((places - hand.pose.at) @ hand.pose.axes[:, 2] / distances).clip(-1, 1))
        gaps, misses = np.nan_to_num([distances - radii, angles - np.arctan2(radii, distances)], nan=np.inf)
        touching = gaps.min() < _TOUCH
        if not touching and misses.min() > _CONE:
            return
        best = int((gaps if touching else misses).argmin())
        self._choice = self._carried = places[best]
        if take and not bench.clock.paused:
            self._hold = self._thrower.take(bench.level, bench.simulation.snapshot, numbers[best])
            self._gain = 1 if touching else max(bench.level.params.throw.far_gain / scale, 1)
            bench.replay = None

    def _carry(self, hold: Hold, grip: Tracked, time: float, frame: Frame) -> None:
        feel, plane = frame.level.params.throw, PlayPlane(frame, hold.offset)
        centre = grip.place + matrix_of(grip.turn) @ (
            self._side * feel.centre_right,
            feel.centre_up,
            -feel.centre_ahead,
        )
        if hold.samples and not self._bench.clock.paused:
            _, before, turned = hold.samples[-1]
            self._carried = self._carried + self._gain * FLIP @ (centre - before)
            hold.target = plane.nearest(_in_world(frame, self._carried), hold.target)
            axis = _axis(_tangents(frame, plane, hold))
            hold.twist += math.degrees(steps_between(np.array([turned, grip.turn]))[0] @ axis)
        hold.sample(time, centre, grip.turn)
        snapshot = self._bench.simulation.snapshot
        at = None if snapshot.held is None else place_of(snapshot, snapshot.held)
        self._choice = _in_room(frame, plane.bent([hold.target if at is None else at]))[0]

    def _throw(self, hold: Hold, frame: Frame) -> None:
        tangents, layout = _tangents(frame, PlayPlane(frame, hold.offset), hold), frame.level.layout
        # Where the anchor goes with the player's figure, so does the room.
        drift = np.multiply(
            layout.in_play(frame.bending.anchor(np.ones(3)) * (1, 0, 1)), frame.snapshot.player.velocity
        )
        self._thrower.throw(self._bench.level, self._gain * np.linalg.pinv(tangents), _axis(tangents), drift)
        self._hold = self._choice = None


def _in_room(frame: Frame, bent: Floats) -> Floats:
    assert frame.stand is not None
    return np.asarray((bent - frame.stand.eye) @ frame.stand.axes / frame.level.params.vr.scale)


def _in_world(frame: Frame, at: Floats) -> Floats:
    assert frame.stand is not None
    return np.asarray(frame.stand.eye + frame.stand.axes @ at * frame.level.params.vr.scale)


def _tangents(frame: Frame, plane: PlayPlane, hold: Hold) -> Floats:
    """A metre along each axis of play, as it lies in OpenXR's space."""
    assert frame.stand is not None
    return np.asarray(FLIP @ frame.stand.axes.T @ plane.tangents(hold.target) / frame.level.params.vr.scale)


def _axis(tangents: Floats) -> Floats:
    return unit(cross(tangents[:, 0], tangents[:, 1]), (0, 0, 1))
