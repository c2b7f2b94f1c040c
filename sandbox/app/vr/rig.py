"""Turns tracking into the Presence that is drawn, the Command that is played, and changes of the view."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sandbox.app.controls import stepped_tilt
from sandbox.app.desk import Desk
from sandbox.app.thrower import Thrower
from sandbox.app.viewport import Viewport
from sandbox.app.vr.hands import TrackedHand
from sandbox.app.vr.room import Room, yaw_of
from sandbox.app.vr.tracking import Tracked, Tracking
from sandbox.app.workbench import Workbench
from sandbox.level.turns import UNTURNED
from sandbox.render.presence import Eye, Presence, facing
from sandbox.render.unbending import loose_in
from sandbox.render.view import View
from sandbox.state import Command, Point

SCALES = (1.0, 2.0, 4.0, 8.0, 16.0)

_FLICK, _REST = 0.7, 0.3  # of the stick's travel
_FULL_LEAN = 0.5  # the sine of how far a controller with no stick is tipped


class Rig:
    def __init__(self, bench: Workbench, desk: Desk, viewport: Viewport, thrower: Thrower) -> None:
        self._bench, self._desk, self._viewport, self._thrower = bench, desk, viewport, thrower
        self._room = Room()
        self._hands = [TrackedHand(bench, thrower, self._room, side) for side in (-1, 1)]
        self._tracking, self._head = Tracking(0.0), Tracked(np.zeros(3), np.array(UNTURNED))
        self._recentring, self.recentrings = True, 0
        self._flicked = self._jumped = False
        self._level_hand = np.eye(3)  # as it was when leaning began

    def take(self, tracking: Tracking) -> None:
        """Once a frame, before its ticks."""
        pressed, self._tracking = tracking.pressed - self._tracking.pressed, tracking
        self._head, self._jumped = tracking.head or self._head, self._jumped or "jump" in pressed
        if "recentre" in pressed:
            self.recentre()
        if "unroll" in pressed:
            self._bench.toggle_wrap()
        if "lean" in pressed and (aim := tracking.hands[0].aim):
            self._level_hand = self._room.pose(aim).axes
        if "jump" in pressed or any(self._stick()):
            self._bench.take_over()
        self._flick(*tracking.adjust)
        frame = self._viewport.renderer.frame
        if frame and frame.stand and frame.level.layout is self._bench.level.layout:
            in_use = not frame.outing and any(each.grip for each in tracking.hands)
            loose = loose_in(frame) if in_use else ([], np.zeros((0, 3)))
            for hand, controller in zip(self._hands, tracking.hands, strict=True):
                hand.follow(controller, tracking.time, frame, loose)

    def recentre(self) -> None:
        """As soon as the head is tracked: to the middle, at the height of the player's figure, and facing it."""
        self._recentring = True
        self.let_go()

    def snap(self, way: int) -> None:
        self._room.snap(self._head, way * math.radians(self._bench.level.params.vr.snap_turn))

    def rescale(self, way: int) -> None:
        """To the next smaller world, or with -1 the next larger."""
        bench, now = self._bench, self._bench.level.params.vr.scale
        scale = next((each for each in SCALES[::way] if way * (each - now) > 0), now)
        bench.set_for_now({"vr.scale": scale})
        self._desk.say("Scale: life size" if scale == 1 else f"Scale: 1 to {scale:g}")
        self.let_go()

    def let_go(self) -> None:
        for hand in self._hands:
            hand.drop()

    def command(self, base: Command) -> Command:
        """The keyboard goes on working beside the controllers."""
        jump, self._jumped = self._jumped or "jump" in self._tracking.pressed, False
        (x, y), head = self._stick(), self._room.pose(self._head).axes
        if self._viewport.exploring:  # towards where the head looks
            walking = self._bench.level.params.explorer.mode == "walk"
            if not (x or y or jump or any(base.move)):
                return base
            move = (
                facing(self._room.turn) @ (facing(yaw_of(head)) if walking else head) @ np.add((x, jump, y), base.move)
            )
            right, up, forward = move.clip(-1, 1).round(2).tolist()
            return replace(base, move=(right, up, forward))
        if self._bench.level.layout.on_floor and (x or y) and (frame := self._viewport.renderer.frame) and frame.stand:
            subject = frame.stand.subject  # up the stick is away from the viewer
            way = facing(self._room.turn + yaw_of(head)) @ (x, 0, y)
            x, y = (round(float(way @ axis), 2) for axis in (subject.right, subject.forward))
        stick = (max(-1.0, min(1.0, x)), max(-1.0, min(1.0, y))) if x or y else base.stick
        return replace(base, jump=base.jump or jump, stick=stick)

    def present(self, view: View, message: str) -> View:
        room, renderer = self._room, self._viewport.renderer
        if (recentring := self._recentring and self._tracking.head is not None) and not view.level.layout.on_floor:
            room.floor = view.snapshot.focus[1]
        elif recentring:
            room.floor = None
        closed, bearing = renderer.survey(
            replace(view, presence=Presence(room.pose(self._head), room.turn, room.floor))
        )
        room.keep_bearing(closed, bearing)
        if recentring:
            room.recentre(self._head, bearing)
            self._recentring, self.recentrings = False, self.recentrings + 1
        eyes = tuple(Eye(room.pose(pose), low, high) for pose, low, high in self._tracking.eyes)
        hands = tuple(shown for hand in self._hands if (shown := hand.shown()))
        return replace(view, presence=Presence(room.pose(self._head), room.turn, room.floor, eyes, hands, message))

    def _stick(self) -> Point:
        """A controller with no stick is one itself, while its button is held: tip it right, or forward."""
        (x, y), aim = self._tracking.move, self._tracking.hands[0].aim
        if "lean" in self._tracking.pressed and aim:
            x, _, y = self._room.pose(aim).axes[:, 1] @ self._level_hand / _FULL_LEAN
        return stepped_tilt(x), stepped_tilt(y)

    def _flick(self, x: float, y: float) -> None:
        tilt = max(abs(x), abs(y))
        if tilt > _FLICK and not self._flicked:
            if abs(x) >= abs(y):
                self.snap(1 if x > 0 else -1)
            else:
                self.rescale(-1 if y > 0 else 1)
        self._flicked = tilt > (_REST if self._flicked else _FLICK)
