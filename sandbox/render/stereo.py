"""Pictures that are put together from several views: two eyes, or six round a point."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sandbox.render.camera import Camera
from sandbox.render.frame import Frame
from sandbox.render.gpu import Size
from sandbox.render.presence import Eye, facing
from sandbox.render.stand import seen_from
from sandbox.state import Floats

_BETWEEN_EYES = 0.064  # m
_COMFORTABLE = 1 / 30  # of the way to the subject; stereo photographers' rule
_LARGEST_FACE = 4096  # pixels
_PARTING = 1  # pixels that each of a pair gives up, for a line between them
_OVERLAP = 1.02  # of a cube's faces, so that no filtering reaches an edge
_FACES = [facing(quarters * math.pi / 2) for quarters in range(4)] + [facing(0, way * math.pi / 2) for way in (-1, 1)]
# Grey for the red eye: a red or a cyan thing would otherwise be black to one eye and bright to the other.
_RED, _CYAN = np.outer((1, 0, 0), (0.299, 0.587, 0.114)), np.diag([0.0, 1, 1])

WHOLE: dict[str, Any] = {"u_colors": np.eye(3), "u_crop": (0, 0, 1, 1)}


class Pane(NamedTuple):
    """A part of the picture that looks as if one camera took it, so that it can be pointed at and drawn over."""

    left: int  # pixels
    width: int
    camera: Camera

    def pixels_of(self, bent: Floats, height: int) -> Floats:
        """Where bent points are in the whole picture, which is `height` pixels high."""
        return self.camera.project(bent, (self.width, height)) + (self.left, 0)


class Shot(NamedTuple):
    """One view, and how compose.frag adds it to the picture."""

    camera: Camera
    size: Size
    span: tuple[int, int] | None  # the left and the width that it fills; None if the picture leaves it out
    uniforms: dict[str, Any] = WHOLE
    switches: tuple[str, ...] = ()


class Plan(NamedTuple):
    shots: list[Shot]  # none, if the frame's own camera is drawn straight into the picture
    panes: list[Pane]


def plan_for_screen(frame: Frame, size: Size) -> Plan:
    camera, (width, height) = frame.camera, size
    mode = "off" if camera.parallel or width < 2 else frame.level.params.stereo.mode
    if mode == "side_by_side":
        half = max(width // 2 - _PARTING, 1)
        spread = camera.spread[0] * half / width, camera.spread[1]
        panes = [Pane(left, half, eye) for left, eye in zip((0, width - half), _eyes(frame, spread), strict=True)]
        return Plan([Shot(pane.camera, (half, height), (pane.left, half)) for pane in panes], panes)
    whole = [Pane(0, width, camera)] if width else []
    if mode == "anaglyph":
        eyes = zip(_eyes(frame, camera.spread), (_RED, _CYAN), strict=True)
        return Plan([Shot(eye, size, (0, width), WHOLE | {"u_colors": colors}) for eye, colors in eyes], whole)
    return _panorama(camera, size) if mode == "panorama" else Plan([], whole)


def _panorama(camera: Camera, size: Size) -> Plan:
    """Twice as wide as it is high, and in the middle of a picture of any other shape."""
    across = min(size[0], 2 * size[1])  # pixels
    side, shares = min(math.ceil(across / math.pi), _LARGEST_FACE), np.divide(size, (across, across / 2))
    square, shots = replace(camera, spread=(_OVERLAP, _OVERLAP)), []
    for axes in _FACES:
        uniforms = WHOLE | {"u_into_face": axes.T, "u_spread": _OVERLAP, "u_crop": (*(1 - shares) / 2, *shares)}
        shots.append(Shot(square.stepped(np.zeros(3), axes), (side, side), (0, size[0]), uniforms, ("PANORAMA",)))
    return Plan(shots, [])


def plan_for_headset(frame: Frame, eyes: tuple[Eye, ...], eye_size: Size, size: Size) -> Plan:
    """The window mirrors as much of the first eye as fills it."""
    assert frame.stand is not None
    shots = []
    for pose, low, high in eyes:
        camera = seen_from(frame.level, frame.stand, pose)
        shots.append(
            Shot(replace(camera, spread=tuple((high - low) / 2), shift=tuple((high + low) / 2)), eye_size, None)
        )
    if not size[0]:
        return Plan(shots, [])
    first = shots[0].camera
    spread = np.multiply(size, np.divide(first.spread, size).min())
    share = spread / first.spread
    shots[0] = shots[0]._replace(span=(0, size[0]), uniforms=WHOLE | {"u_crop": (*(1 - share) / 2, *share)})
    return Plan(shots, [Pane(0, size[0], replace(first, spread=tuple(spread)))])


def _eyes(frame: Frame, spread: tuple[float, float]) -> list[Camera]:
    """Parallel, with their views slid so that they agree at the player. Turning them in would misalign the corners."""
    camera, params = frame.camera, frame.level.params
    distance = max(camera.distance, 4 if frame.outing else 0.5)
    usual = _BETWEEN_EYES * params.vr.scale if frame.stand else _COMFORTABLE * distance
    half = (params.stereo.separation or usual) / 2
    return [replace(camera.stepped((x, 0, 0)), spread=spread, shift=(-x / distance, 0)) for x in (-half, half)]
