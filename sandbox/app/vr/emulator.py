"""A head and a right hand on the mouse, which report just as a headset does."""

from __future__ import annotations

import math

import numpy as np
import pygame

from sandbox.app.cursor import Cursor
from sandbox.app.desk import Desk
from sandbox.app.thrower import Thrower
from sandbox.app.viewport import Viewport
from sandbox.app.vr.rig import Rig
from sandbox.app.vr.room import FLIP
from sandbox.app.vr.tracking import Controller, Tracked, Tracking
from sandbox.app.workbench import Workbench
from sandbox.level.turns import matrix_of, product, quaternion_about
from sandbox.render.camera import Camera
from sandbox.render.stand import elevation
from sandbox.state import Floats

_TURN, _LEAN = math.radians(0.25), 0.003  # radians and real metres, for each point dragged
_ARM = (0.3, 0.9)  # real metres
_ASIDE = np.array([0.11, -0.11, 0])  # real metres from the line of sight, so that the hand does not hide its target


class Emulator:
    def __init__(self, bench: Workbench, desk: Desk, viewport: Viewport, cursor: Cursor, thrower: Thrower) -> None:
        self._bench, self._desk, self._viewport, self._cursor, self._thrower = bench, desk, viewport, cursor, thrower
        self._place, self._angles = np.zeros(3), np.zeros(2)
        self._faced: object = None
        self._reach, self._closed, self._dragging = 0.55, False, 0
        self._hand, self._aimed_at = Controller(), 0.0

    def handle(self, event: pygame.Event, over_gui: bool) -> None:
        if event.type == pygame.MOUSEBUTTONDOWN and not over_gui:
            if event.button == pygame.BUTTON_LEFT:
                self._closed = True
            elif event.button in (pygame.BUTTON_MIDDLE, pygame.BUTTON_RIGHT):
                self._dragging = event.button
        elif event.type == pygame.MOUSEBUTTONUP:
            self._closed &= event.button != pygame.BUTTON_LEFT
            self._dragging *= event.button != self._dragging
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._closed, self._dragging = False, 0
        elif event.type == pygame.MOUSEWHEEL and not over_gui:
            self._reach = min(max(self._reach + 0.04 * event.y, _ARM[0]), _ARM[1])
        elif event.type == pygame.MOUSEMOTION and self._dragging:
            right, up = event.rel[0], -event.rel[1]
            if self._dragging == pygame.BUTTON_MIDDLE or pygame.key.get_mods() & pygame.KMOD_SHIFT:
                self._place = self._place + matrix_of(_turn(*self._angles)) @ (right * _LEAN, up * _LEAN, 0)
            else:
                self._angles = (self._angles + np.multiply((right, up), _TURN)).clip((-np.inf, -1.55), (np.inf, 1.55))

    def track(self, rig: Rig | None) -> Tracking:
        frame = self._viewport.renderer.frame
        if frame and frame.stand and rig and self._faced != (faced := (frame.level.params.vr.scale, rig.recentrings)):
            self._faced, self._angles[1] = faced, elevation(frame.stand)  # as a person would, it looks to the player
        head = Tracked(self._place, _turn(*self._angles))
        if pose := self._pointed(head):
            self._hand = Controller(pose, pose)
        hand = self._hand._replace(closed=self._closed and not self._desk.inspector)
        return Tracking(self._desk.time, head, hands=(Controller(), hand))

    def _pointed(self, head: Tracked) -> Tracked | None:
        """At arm's length, and aimed at whatever is under the pointer."""
        pixel = self._cursor.pixel
        if pixel is None or not self._viewport.renderer.panes or (self._dragging and not self._closed):
            return None
        left, width, camera = self._viewport.renderer.pane_at(pixel) or self._viewport.renderer.panes[-1]
        across = (
            np.subtract(pixel, (left, 0)) / (width, self._viewport.shown.size[1]) * (2, -2) + (-1, 1)
        ) * camera.spread
        ray, axes = np.append(across, 1) / math.hypot(*across, 1), matrix_of(head.turn) @ FLIP
        scale = 1 if camera.space else self._bench.level.params.vr.scale
        at, far = ray * min(self._reach, 0.75 * camera.distance / scale) + _ASIDE, self._depth(camera) / scale
        x, y, z = axes @ (ray * max(far, at[2] + 0.1) - at)
        return Tracked(head.place + axes @ at, _turn(math.atan2(x, -z), math.atan2(y, math.hypot(x, z))))

    def _depth(self, camera: Camera) -> float:
        """Metres to what is under the pointer. It is kept while the hand is full, or that would jerk about."""
        frame, pick = self._viewport.renderer.frame, None if self._thrower.hold else self._cursor.pick()
        if frame and pick and (answer := frame.bending.ask(frame.bending.from_anchor(pick.at, frame.anchor))).shown:
            self._aimed_at = math.dist(answer.bent, camera.eye)
        return self._aimed_at or camera.distance


def _turn(yaw: float, pitch: float) -> Floats:
    """Radians to the right, and up."""
    return product(quaternion_about((0, 1, 0), -yaw), quaternion_about((1, 0, 0), pitch))
