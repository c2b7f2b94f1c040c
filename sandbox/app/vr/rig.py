"""Turns tracking into the Presence that is drawn, the Command that is played, and changes of the view."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sandbox.app.input.movement import quantise_axis
from sandbox.app.input.throwing import GrabInput
from sandbox.app.play.session import Session
from sandbox.app.ui_state import UiState
from sandbox.app.viewport import Viewport
from sandbox.app.vr.hands import TrackedHand
from sandbox.app.vr.tracking import PlaySpace, TrackedPose, TrackingState, yaw_of
from sandbox.level.geometry.quaternions import IDENTITY_QUATERNION
from sandbox.render.cameras.vr_pose import VrEye, VrPose, axes_from_angles
from sandbox.render.inverse_bend import dynamic_object_positions
from sandbox.render.view import View
from sandbox.state import Command
from sandbox.util.types import Point

SCALES = (1.0, 2.0, 4.0, 8.0, 16.0)

_FLICK_THRESHOLD, _FLICK_RESET = 0.7, 0.3  # of the stick's travel
_FULL_LEAN = 0.5  # the sine of how far a controller with no stick is tipped


class VrRig:
    def __init__(self, bench: Session, desk: UiState, viewport: Viewport, thrower: GrabInput) -> None:
        self._session, self._ui, self._viewport, self._grab_input = bench, desk, viewport, thrower
        self._play_space = PlaySpace()
        self._hands = [TrackedHand(bench, thrower, self._play_space, side) for side in (-1, 1)]
        self._tracking, self._head = TrackingState(0.0), TrackedPose(np.zeros(3), np.array(IDENTITY_QUATERNION))
        self._recentre_pending, self.recentre_count = True, 0
        self._flicked = self._jump_pressed = False
        self._neutral_hand_axes = np.eye(3)  # as it was when leaning began

    def update(self, tracking: TrackingState) -> None:
        """Once a frame, before its ticks."""
        pressed, self._tracking = tracking.pressed - self._tracking.pressed, tracking
        self._head, self._jump_pressed = tracking.head or self._head, self._jump_pressed or "jump" in pressed
        if "recentre" in pressed:
            self.recentre()
        if "unroll" in pressed:
            self._session.toggle_wrap()
        if "lean" in pressed and (aim := tracking.hands[0].aim):
            self._neutral_hand_axes = self._play_space.pose(aim).axes
        if "jump" in pressed or any(self._move_stick()):
            self._session.take_over()
        self._handle_flick(*tracking.adjust)
        frame = self._viewport.renderer.frame
        if frame and frame.vr_origin and frame.level.layout is self._session.level.layout:
            in_use = not frame.explorer_view and any(each.grip for each in tracking.hands)
            loose = dynamic_object_positions(frame) if in_use else ([], np.zeros((0, 3)))
            for hand, controller in zip(self._hands, tracking.hands, strict=True):
                hand.update(controller, tracking.time, frame, loose)

    def recentre(self) -> None:
        """As soon as the head is tracked: to the middle, at the height of the player's figure, and facing it."""
        self._recentre_pending = True
        self.drop_held()

    def snap_turn(self, way: int) -> None:
        self._play_space.snap_turn(self._head, way * math.radians(self._session.level.params.vr.snap_turn))

    def rescale(self, way: int) -> None:
        """To the next smaller world, or with -1 the next larger."""
        bench, now = self._session, self._session.level.params.vr.scale
        scale = next((each for each in SCALES[::way] if way * (each - now) > 0), now)
        bench.set_temporary({"vr.scale": scale})
        self._ui.notify("Scale: life size" if scale == 1 else f"Scale: 1 to {scale:g}")
        self.drop_held()

    def drop_held(self) -> None:
        for hand in self._hands:
            hand.drop()

    def command(self, base: Command) -> Command:
        """The keyboard goes on working beside the controllers."""
        jump, self._jump_pressed = self._jump_pressed or "jump" in self._tracking.pressed, False
        (x, y), head = self._move_stick(), self._play_space.pose(self._head).axes
        if self._viewport.exploring:  # towards where the head looks
            walking = self._session.level.params.explorer.mode == "walk"
            if not (x or y or jump or any(base.move)):
                return base
            move = (
                axes_from_angles(self._play_space.yaw)
                @ (axes_from_angles(yaw_of(head)) if walking else head)
                @ np.add((x, jump, y), base.move)
            )
            right, up, forward = move.clip(-1, 1).round(2).tolist()
            return replace(base, move=(right, up, forward))
        if (
            self._session.level.layout.on_floor
            and (x or y)
            and (frame := self._viewport.renderer.frame)
            and frame.vr_origin
        ):
            subject = frame.vr_origin.subject  # up the stick is away from the viewer
            way = axes_from_angles(self._play_space.yaw + yaw_of(head)) @ (x, 0, y)
            x, y = (round(float(way @ axis), 2) for axis in (subject.right, subject.forward))
        stick = (max(-1.0, min(1.0, x)), max(-1.0, min(1.0, y))) if x or y else base.stick
        return replace(base, jump=base.jump or jump, stick=stick)

    def apply_to_view(self, view: View, message: str) -> View:
        room, renderer = self._play_space, self._viewport.renderer
        if (
            recentring := self._recentre_pending and self._tracking.head is not None
        ) and not view.level.layout.on_floor:
            room.floor = view.snapshot.focus[1]
        elif recentring:
            room.floor = None
        closed, bearing = renderer.measure_vr_alignment(
            replace(view, vr_pose=VrPose(room.pose(self._head), room.yaw, room.floor))
        )
        room.keep_bearing(closed, bearing)
        if recentring:
            room.recentre(self._head, bearing)
            self._recentre_pending, self.recentre_count = False, self.recentre_count + 1
        eyes = tuple(VrEye(room.pose(pose), low, high) for pose, low, high in self._tracking.eyes)
        hands = tuple(shown for hand in self._hands if (shown := hand.hand_state()))
        return replace(view, vr_pose=VrPose(room.pose(self._head), room.yaw, room.floor, eyes, hands, message))

    def _move_stick(self) -> Point:
        """A controller with no stick is one itself, while its button is held: tip it right, or forward."""
        (x, y), aim = self._tracking.move, self._tracking.hands[0].aim
        if "lean" in self._tracking.pressed and aim:
            x, _, y = self._play_space.pose(aim).axes[:, 1] @ self._neutral_hand_axes / _FULL_LEAN
        return quantise_axis(x), quantise_axis(y)

    def _handle_flick(self, x: float, y: float) -> None:
        tilt = max(abs(x), abs(y))
        if tilt > _FLICK_THRESHOLD and not self._flicked:
            if abs(x) >= abs(y):
                self.snap_turn(1 if x > 0 else -1)
            else:
                self.rescale(-1 if y > 0 else 1)
        self._flicked = tilt > (_FLICK_RESET if self._flicked else _FLICK_THRESHOLD)
