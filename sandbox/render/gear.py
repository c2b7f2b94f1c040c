"""What a VR player brings along: hands, their beams, and a sign in place of the HUD. None of it is bent."""

from __future__ import annotations

import math
import textwrap

import numpy as np
from OpenGL import GL

from sandbox.render.canvas import Canvas, Rect, ink
from sandbox.render.faces import OWN, Faces, paint, rgb, together
from sandbox.render.frame import Frame
from sandbox.render.gpu import Program, Readable, blending
from sandbox.render.hud import coin_count, headline, score_line
from sandbox.render.instances import packed, unmoved
from sandbox.render.looks.turned import blob, lathe
from sandbox.render.meshes import Mesh
from sandbox.render.presence import Hand, Pose, Presence, facing
from sandbox.render.shaders import Shaders
from sandbox.render.slicing import UNCUT
from sandbox.render.staging import Tally
from sandbox.render.vectors import cross, unit
from sandbox.state import Floats

_GLOVE, _BEAM, _ON_TARGET = "#fbf6ec", "#ffffff", "#ffc21f"
_BEAM_LENGTH = 0.35  # real metres, with nothing to point at
_SIGN_RISE = math.radians(24)
_SIGN_DISTANCE = 3.0  # m, for the explorer; otherwise it is just before the player
_POINT = 0.0016  # radians that a point of the sign takes
_LINE, _MARGIN, _DENSITY = 34, 22, 2  # points, and pixels to each
_ONCE = packed(unmoved(np.zeros(3)))


class Gear:
    def __init__(self, shaders: Shaders) -> None:
        self._shaders = shaders
        square = np.array([[(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]]) / 2
        self._hands = Mesh(_mitten(closed=False)), Mesh(_mitten(closed=True))
        self._rod = Mesh(lathe([(1, 0), (1, 1)], 6).placed(angle=math.pi / 2, axis=0))
        self._board = Mesh(Faces.of(square, (0, 0, -1), OWN))
        self._lines: list[tuple[str, str]] = []
        self._lettering: Readable | None = None

    def letter(self, frame: Frame, presence: Presence, canvas: Canvas, tally: Tally) -> None:
        """Once for all the eyes, and before any."""
        lines = _sign_lines(frame, presence)
        if lines == self._lines:
            return
        self._lines, canvas.density = lines, _DENSITY
        if self._lettering:
            self._lettering.free()
            self._lettering = None
        if not lines:
            return
        width = math.ceil(max(canvas.text_width(text, 22, True) for text, _ in lines)) + 2 * _MARGIN
        board = Rect(0, 0, width, len(lines) * _LINE + _MARGIN // 2)
        self._lettering = Readable((width * _DENSITY, round(board.height) * _DENSITY))
        canvas.within(board)
        canvas.box(Rect(-2, -2, board.right + 2, board.bottom + 2), ink("#27324a"))
        for row, (text, color) in enumerate(lines):
            canvas.text((width / 2, _MARGIN / 4 + (row + 0.5) * _LINE), text, 22, ink(color), align=0.5, bold=True)
        canvas.flush(self._shaders["canvas"], self._lettering, tally)
        self._lettering.color.make_mipmaps()

    def draw(self, frame: Frame, presence: Presence, tally: Tally) -> None:
        """Into the scene, with its depth."""
        assert frame.camera.from_room is not None
        to_screen = frame.camera.projection @ frame.camera.from_room
        if self._lettering and (program := self._shaders.variant("gear", ("SIGN",))):
            self._draw_sign(program, frame, to_screen, self._lettering, tally)
        GL.glEnable(GL.GL_DEPTH_TEST)
        for hand in presence.hands if (program := self._shaders.variant("gear")) else ():
            assert program is not None
            program.use({"u_color": (*rgb(_GLOVE), 1)})
            _put(program, self._hands[hand.closed], to_screen, hand.pose, np.ones(3), tally)
            self._draw_beam(program, hand, to_screen, tally)
        GL.glDisable(GL.GL_DEPTH_TEST)

    def free(self) -> None:
        for each in (*self._hands, self._rod, self._board, self._lettering):
            if each:
                each.free()

    def _draw_beam(self, program: Program, hand: Hand, to_screen: Floats, tally: Tally) -> None:
        if hand.closed and hand.target is None:
            return
        ahead = hand.pose.axes[:, 2]
        way = ahead * _BEAM_LENGTH if hand.target is None else hand.target - hand.pose.at
        forward = unit(way, ahead)
        right = unit(cross(hand.pose.axes[:, 1], forward), hand.pose.axes[:, 0])
        pose, length = Pose(hand.pose.at, np.column_stack([right, cross(forward, right), forward])), math.hypot(*way)
        thickness = 0.0012 + 0.0003 * length
        program.use({"u_color": (*rgb(_BEAM if hand.target is None else _ON_TARGET), 0)})
        _put(program, self._rod, to_screen, pose, np.array([thickness, thickness, length]), tally)

    def _draw_sign(self, program: Program, frame: Frame, to_screen: Floats, lettering: Readable, tally: Tally) -> None:
        """Over the player's figure, and fixed in the world: one that went with the head would be hard to bear."""
        assert frame.stand is not None
        x, y, z = (
            (0, 0, _SIGN_DISTANCE)
            if frame.outing
            else (frame.stand.subject.origin - frame.stand.eye) @ frame.stand.axes
        )
        axes = facing(math.atan2(x, z), _SIGN_RISE + min(math.atan2(y, math.hypot(x, z)), 0))
        distance = max(0.8 * math.hypot(x, y, z) / frame.level.params.vr.scale, 0.3)
        points = np.divide(lettering.size, _DENSITY)
        lettering.color.bind()
        program.use({"u_size": points / _MARGIN})
        size = np.append(points * _POINT * distance, 1)
        with blending():
            _put(program, self._board, to_screen, Pose(axes[:, 2] * distance, axes), size, tally)


def _put(program: Program, mesh: Mesh, to_screen: Floats, pose: Pose, size: Floats, tally: Tally) -> None:
    into_room = np.vstack([np.column_stack([pose.axes * size, pose.at]), (0, 0, 0, 1)])
    program.use({"u_to_screen": to_screen @ into_room, "u_to_room": pose.axes})
    mesh.draw(_ONCE, UNCUT)
    tally.add_call(mesh.triangles)


def _sign_lines(frame: Frame, presence: Presence) -> list[tuple[str, str]]:
    params, snapshot = frame.level.params, frame.snapshot
    if params.stereo.mode == "panorama" and not presence.eyes:
        return []
    coins = coin_count(frame.level.layout, snapshot)
    told = ["    ".join(filter(None, (coins and f"Coins {coins}", score_line(snapshot)))), headline(snapshot)]
    lines = [(text, "#ffffff") for text in told if text and params.look.hud and not params.look.plain]
    return [(text, "#ffd479") for text in textwrap.wrap(presence.message, 52, max_lines=4)] + lines


def _mitten(*, closed: bool) -> Faces:
    """For either hand: the thumb is on top. Metres, about the grip."""
    ball, cuff = blob(14, 8), [(0, 0), (0.018, 0), (0.023, 0.005), (0.025, 0.016), (0.02, 0.02)]
    parts = [
        ball.placed((0, 0, -0.01), (0.062, 0.08, 0.085)),
        lathe(cuff, 14, paint("#4f8fe6")).placed((0, -0.003, -0.06), angle=math.pi / 2, axis=0),
        ball.placed((0, 0.036, 0.012 if closed else 0), (0.027, 0.027, 0.06), -0.15 if closed else -0.7, axis=0),
    ]
    for height, length in ((0.021, 0.085), (0, 0.075), (-0.021, 0.062)):
        size = (0.05, 0.024, 0.04) if closed else (0.025, 0.024, length)
        parts.append(ball.placed((0, height, 0.024 if closed else 0.01 + length / 2), size))
    return together(parts)
