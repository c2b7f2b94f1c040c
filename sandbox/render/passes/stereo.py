"""Pictures that are put together from several views: two eyes, or six round a point."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sandbox.render.cameras.camera import Camera
from sandbox.render.cameras.vr_origin import camera_at_pose
from sandbox.render.cameras.vr_pose import VrEye, axes_from_angles
from sandbox.render.frame import Frame
from sandbox.render.gl.resources import Size
from sandbox.util.types import FloatArray

_EYE_SEPARATION = 0.064  # m
_STEREO_BASE_RATIO = 1 / 30  # of the way to the subject; stereo photographers' rule
_MAX_FACE_SIZE = 4096  # pixels
_DIVIDER_WIDTH = 1  # pixels that each of a pair gives up, for a line between them
_FACE_OVERLAP = 1.02  # of a cube's faces, so that no filtering reaches an edge
_CUBE_FACES = [axes_from_angles(quarters * math.pi / 2) for quarters in range(4)] + [
    axes_from_angles(0, way * math.pi / 2) for way in (-1, 1)
]
# Grey for the red eye: a red or a cyan thing would otherwise be black to one eye and bright to the other.
_RED, _CYAN = np.outer((1, 0, 0), (0.299, 0.587, 0.114)), np.diag([0.0, 1, 1])

COPY_UNIFORMS: dict[str, Any] = {"u_colors": np.eye(3), "u_crop": (0, 0, 1, 1)}


class Pane(NamedTuple):
    """A part of the picture that looks as if one camera took it, so that it can be pointed at and drawn over."""

    left: int  # pixels
    width: int
    camera: Camera

    def project(self, bent: FloatArray, height: int) -> FloatArray:
        """Where bent points are in the whole picture, which is `height` pixels high."""
        return self.camera.project(bent, (self.width, height)) + (self.left, 0)


class SubView(NamedTuple):
    """One view, and how composite.frag adds it to the picture."""

    camera: Camera
    size: Size
    span: tuple[int, int] | None  # the left and the width that it fills; None if the picture leaves it out
    uniforms: dict[str, Any] = COPY_UNIFORMS
    defines: tuple[str, ...] = ()


class ViewPlan(NamedTuple):
    subviews: list[SubView]  # none, if the frame's own camera is drawn straight into the picture
    panes: list[Pane]


def plan_for_screen(frame: Frame, size: Size) -> ViewPlan:
    camera, (width, height) = frame.camera, size
    mode = "off" if camera.orthographic or width < 2 else frame.level.params.stereo.mode
    if mode == "side_by_side":
        half = max(width // 2 - _DIVIDER_WIDTH, 1)
        spread = camera.half_size[0] * half / width, camera.half_size[1]
        panes = [
            Pane(left, half, eye) for left, eye in zip((0, width - half), _eye_cameras(frame, spread), strict=True)
        ]
        return ViewPlan([SubView(pane.camera, (half, height), (pane.left, half)) for pane in panes], panes)
    whole = [Pane(0, width, camera)] if width else []
    if mode == "anaglyph":
        eyes = zip(_eye_cameras(frame, camera.half_size), (_RED, _CYAN), strict=True)
        return ViewPlan(
            [SubView(eye, size, (0, width), COPY_UNIFORMS | {"u_colors": colors}) for eye, colors in eyes], whole
        )
    return _plan_panorama(camera, size) if mode == "panorama" else ViewPlan([], whole)


def _plan_panorama(camera: Camera, size: Size) -> ViewPlan:
    """Twice as wide as it is high, and in the middle of a picture of any other shape."""
    across = min(size[0], 2 * size[1])  # pixels
    side, shares = min(math.ceil(across / math.pi), _MAX_FACE_SIZE), np.divide(size, (across, across / 2))
    square, shots = replace(camera, half_size=(_FACE_OVERLAP, _FACE_OVERLAP)), []
    for axes in _CUBE_FACES:
        uniforms = COPY_UNIFORMS | {
            "u_into_face": axes.T,
            "u_spread": _FACE_OVERLAP,
            "u_crop": (*(1 - shares) / 2, *shares),
        }
        shots.append(SubView(square.moved(np.zeros(3), axes), (side, side), (0, size[0]), uniforms, ("PANORAMA",)))
    return ViewPlan(shots, [])


def plan_for_headset(frame: Frame, eyes: tuple[VrEye, ...], eye_size: Size, size: Size) -> ViewPlan:
    """The window mirrors as much of the first eye as fills it."""
    assert frame.vr_origin is not None
    shots = []
    for pose, low, high in eyes:
        camera = camera_at_pose(frame.level, frame.vr_origin, pose)
        shots.append(
            SubView(
                replace(camera, half_size=tuple((high - low) / 2), lens_shift=tuple((high + low) / 2)), eye_size, None
            )
        )
    if not size[0]:
        return ViewPlan(shots, [])
    first = shots[0].camera
    spread = np.multiply(size, np.divide(first.half_size, size).min())
    share = spread / first.half_size
    shots[0] = shots[0]._replace(span=(0, size[0]), uniforms=COPY_UNIFORMS | {"u_crop": (*(1 - share) / 2, *share)})
    return ViewPlan(shots, [Pane(0, size[0], replace(first, half_size=tuple(spread)))])


def _eye_cameras(frame: Frame, spread: tuple[float, float]) -> list[Camera]:
    """Parallel, with their views slid so that they agree at the player. Turning them in would misalign the corners."""
    camera, params = frame.camera, frame.level.params
    distance = max(camera.distance, 4 if frame.explorer_view else 0.5)
    usual = _EYE_SEPARATION * params.vr.scale if frame.vr_origin else _STEREO_BASE_RATIO * distance
    half = (params.stereo.separation or usual) / 2
    return [replace(camera.moved((x, 0, 0)), half_size=spread, lens_shift=(-x / distance, 0)) for x in (-half, half)]
