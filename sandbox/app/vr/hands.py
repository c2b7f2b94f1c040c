"""A tracked hand that takes, carries and throws, in the bent world."""

from __future__ import annotations

import math

import numpy as np

from sandbox.app.input.throwing import GrabInput, HeldObject, position_of
from sandbox.app.play.session import Session
from sandbox.app.vr.tracking import FLIP_Z, ControllerState, PlaySpace, TrackedPose
from sandbox.level.geometry.quaternions import quaternion_to_matrix, rotation_vectors_between
from sandbox.render.cameras.vr_pose import Pose, VrHand
from sandbox.render.frame import Frame
from sandbox.render.geometry.vectors import cross, normalize
from sandbox.render.inverse_bend import PlayPlane
from sandbox.util.types import FloatArray

_TOUCH_DISTANCE = 0.1  # real metres from a thing at which the hand takes it directly
_AIM_CONE = math.radians(5)  # beside a thing, at which pointing still takes it
_TRACKING_TIMEOUT = 0.1  # s; a hand that has not been seen for longer drops what it holds, and does not throw it


class TrackedHand:
    def __init__(self, bench: Session, thrower: GrabInput, room: PlaySpace, side: int) -> None:
        """`side` is -1 for the left, and 1 for the right."""
        self._session, self._grab_input = bench, thrower
        self._play_space, self._side = room, side
        self._controller = ControllerState()
        self._held: HeldObject | None = None
        self._target: FloatArray | None = None  # in the room: what it would take
        self._gain = 1.0
        self._carry_position = np.zeros(3)  # in the room: where it wants the thing, which may be off the plane of play

    @property
    def holding(self) -> bool:
        return self._held is not None and self._held is self._grab_input.held

    def hand_state(self) -> VrHand | None:
        grip, aim, closed = self._controller
        if grip is None:
            return None
        return VrHand(
            Pose(self._play_space.pose(grip).position, self._play_space.pose(aim or grip).axes), closed, self._target
        )

    def drop(self) -> None:
        if self.holding:
            self._grab_input.drop()
        self._held = self._target = None

    def update(
        self, controller: ControllerState, time: float, frame: Frame, loose: tuple[list[int], FloatArray]
    ) -> None:
        """`frame` is the last one drawn, and `loose` what may be taken in it."""
        closing, self._controller = controller.grabbing and not self._controller.grabbing, controller
        if not self.holding:
            self._held = self._target = None
            if controller.grip and not self._grab_input.held and (closing or not controller.grabbing):
                self._find_target(frame, loose, take=closing)
        if hold := self._held:
            if controller.grip:
                self._carry(hold, controller.grip, time, frame)
            if not controller.grabbing and time - hold.samples[-1][0] <= _TRACKING_TIMEOUT:
                self._throw(hold, frame)
            elif not controller.grabbing:
                self.drop()

    def _find_target(self, frame: Frame, loose: tuple[list[int], FloatArray], *, take: bool) -> None:
        (numbers, bent), bench, hand = loose, self._session, self.hand_state()
        if not numbers or hand is None:
            return
        scale, places = frame.level.params.vr.scale, _to_play_space(frame, bent)
        radii = np.array([max(frame.level.layout.objects[number].extent) / 2 for number in numbers]) / scale
        distances = np.linalg.norm(places - hand.pose.position, axis=1).clip(1e-6)
        angles = np.arccos(((places - hand.pose.position) @ hand.pose.axes[:, 2] / distances).clip(-1, 1))
        gaps, misses = np.nan_to_num([distances - radii, angles - np.arctan2(radii, distances)], nan=np.inf)
        touching = gaps.min() < _TOUCH_DISTANCE
        if not touching and misses.min() > _AIM_CONE:
            return
        best = int((gaps if touching else misses).argmin())
        self._target = self._carry_position = places[best]
        if take and not bench.clock.paused:
            self._held = self._grab_input.grab(bench.level, bench.simulation.snapshot, numbers[best])
            self._gain = 1 if touching else max(bench.level.params.throw.far_gain / scale, 1)
            bench.replay = None

    def _carry(self, hold: HeldObject, grip: TrackedPose, time: float, frame: Frame) -> None:
        feel, plane = frame.level.params.throw, PlayPlane(frame, hold.offset)
        centre = grip.position + quaternion_to_matrix(grip.orientation) @ (
            self._side * feel.centre_right,
            feel.centre_up,
            -feel.centre_ahead,
        )
        if hold.samples and not self._session.clock.paused:
            _, before, turned = hold.samples[-1]
            self._carry_position = self._carry_position + self._gain * FLIP_Z @ (centre - before)
            hold.target = plane.invert(_to_world(frame, self._carry_position), hold.target)
            axis = _spin_axis(_tangents(frame, plane, hold))
            hold.twist += math.degrees(rotation_vectors_between(np.array([turned, grip.orientation]))[0] @ axis)
        hold.add_sample(time, centre, grip.orientation)
        snapshot = self._session.simulation.snapshot
        at = None if snapshot.held is None else position_of(snapshot, snapshot.held)
        self._target = _to_play_space(frame, plane.bend_points([hold.target if at is None else at]))[0]

    def _throw(self, hold: HeldObject, frame: Frame) -> None:
        tangents, layout = _tangents(frame, PlayPlane(frame, hold.offset), hold), frame.level.layout
        # Where the anchor goes with the player's figure, so does the room.
        drift = np.multiply(
            layout.to_2d(frame.bend_state.anchor_for(np.ones(3)) * (1, 0, 1)), frame.snapshot.player.velocity
        )
        self._grab_input.throw(self._session.level, self._gain * np.linalg.pinv(tangents), _spin_axis(tangents), drift)
        self._held = self._target = None


def _to_play_space(frame: Frame, bent: FloatArray) -> FloatArray:
    assert frame.vr_origin is not None
    return np.asarray((bent - frame.vr_origin.eye) @ frame.vr_origin.axes / frame.level.params.vr.scale)


def _to_world(frame: Frame, at: FloatArray) -> FloatArray:
    assert frame.vr_origin is not None
    return np.asarray(frame.vr_origin.eye + frame.vr_origin.axes @ at * frame.level.params.vr.scale)


def _tangents(frame: Frame, plane: PlayPlane, hold: HeldObject) -> FloatArray:
    """A metre along each axis of play, as it lies in OpenXR's space."""
    assert frame.vr_origin is not None
    return np.asarray(FLIP_Z @ frame.vr_origin.axes.T @ plane.tangents(hold.target) / frame.level.params.vr.scale)


def _spin_axis(tangents: FloatArray) -> FloatArray:
    return normalize(cross(tangents[:, 0], tangents[:, 1]), (0, 0, 1))
