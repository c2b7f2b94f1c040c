"""Plans the subviews for output that needs several cameras: a stereo pair, a headset, or a panorama's cube faces."""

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
_STEREO_BASE_RATIO = 1 / 30  # of the distance to the subject: the rule of stereo photography
_MAX_FACE_SIZE = 4096  # pixels
_DIVIDER_WIDTH = 1  # pixels taken from each side-by-side view, for a line between them
_FACE_OVERLAP = 1.02  # each cube face is this much too wide, so that filtering never reaches its edge
_CUBE_FACES = [
    *(axes_from_angles(quarters * math.pi / 2) for quarters in range(4)),
    *(axes_from_angles(0, sign * math.pi / 2) for sign in (-1, 1)),
]
# The red eye sees grey: a red or cyan object would otherwise be black to one eye and bright to the other.
_RED, _CYAN = np.outer((1, 0, 0), (0.299, 0.587, 0.114)), np.diag([0.0, 1, 1])

COPY_UNIFORMS: dict[str, Any] = {"u_color_matrix": np.eye(3), "u_crop": (0, 0, 1, 1)}


class Pane(NamedTuple):
    """A column of the output that corresponds to a single camera, so that picking and overlays work in it."""

    left: int  # pixels
    width: int
    camera: Camera

    def project(self, bent: FloatArray, height: int) -> FloatArray:
        """Project bent points to pixels of the whole output, which is `height` pixels high."""
        return self.camera.project(bent, (self.width, height)) + (self.left, 0)


class SubView(NamedTuple):
    """One camera's view, and how composite.frag adds it to the output."""

    camera: Camera
    size: Size
    span: tuple[int, int] | None  # the left and width that it fills, in pixels; None if only the headset shows it
    uniforms: dict[str, Any] = COPY_UNIFORMS
    defines: tuple[str, ...] = ()


class ViewPlan(NamedTuple):
    """The subviews to render for a frame, and the panes that they form."""

    subviews: list[SubView]  # empty if the frame's own camera draws straight into the output
    panes: list[Pane]


def plan_for_screen(frame: Frame, size: Size) -> ViewPlan:
    """Plan the subviews that `stereo.mode` needs, for a scene pane of `size` pixels."""
    camera, (width, height) = frame.camera, size
    mode = "off" if camera.orthographic or width < 2 else frame.level.params.stereo.mode
    if mode == "side_by_side":
        half = max(width // 2 - _DIVIDER_WIDTH, 1)
        half_size = camera.half_size[0] * half / width, camera.half_size[1]
        panes = [
            Pane(left, half, eye) for left, eye in zip((0, width - half), _eye_cameras(frame, half_size), strict=True)
        ]
        return ViewPlan([SubView(pane.camera, (half, height), (pane.left, half)) for pane in panes], panes)
    single_pane = [Pane(0, width, camera)] if width else []
    if mode == "anaglyph":
        eyes = zip(_eye_cameras(frame, camera.half_size), (_RED, _CYAN), strict=True)
        return ViewPlan(
            [SubView(eye, size, (0, width), COPY_UNIFORMS | {"u_color_matrix": colors}) for eye, colors in eyes],
            single_pane,
        )
    return _plan_panorama(camera, size) if mode == "panorama" else ViewPlan([], single_pane)


def _plan_panorama(camera: Camera, size: Size) -> ViewPlan:
    """Plan six cube faces for an equirectangular panorama. It is 2:1, and is centred in any other shape of output."""
    width = min(size[0], 2 * size[1])  # pixels
    face_size, fractions = min(math.ceil(width / math.pi), _MAX_FACE_SIZE), np.divide(size, (width, width / 2))
    face_camera, subviews = replace(camera, half_size=(_FACE_OVERLAP, _FACE_OVERLAP)), []
    for axes in _CUBE_FACES:
        uniforms = COPY_UNIFORMS | {
            "u_to_face": axes.T,
            "u_face_half_size": _FACE_OVERLAP,
            "u_crop": (*(1 - fractions) / 2, *fractions),
        }
        subviews.append(
            SubView(face_camera.moved(np.zeros(3), axes), (face_size, face_size), (0, size[0]), uniforms, ("PANORAMA",))
        )
    return ViewPlan(subviews, [])


def plan_for_headset(frame: Frame, eyes: tuple[VrEye, ...], eye_size: Size, size: Size) -> ViewPlan:
    """Plan a subview for each eye. The window mirrors the first, cropped to fill it."""
    assert frame.vr_origin is not None
    subviews = []
    for pose, low, high in eyes:
        camera = camera_at_pose(frame.level, frame.vr_origin, pose)
        camera = replace(camera, half_size=tuple((high - low) / 2), lens_shift=tuple((high + low) / 2))
        subviews.append(SubView(camera, eye_size, None))
    if not size[0]:
        return ViewPlan(subviews, [])
    first = subviews[0].camera
    half_size = np.multiply(size, np.divide(first.half_size, size).min())
    fraction = half_size / first.half_size
    subviews[0] = subviews[0]._replace(
        span=(0, size[0]), uniforms=COPY_UNIFORMS | {"u_crop": (*(1 - fraction) / 2, *fraction)}
    )
    return ViewPlan(subviews, [Pane(0, size[0], replace(first, half_size=tuple(half_size)))])


def _eye_cameras(frame: Frame, half_size: tuple[float, float]) -> list[Camera]:
    """Return parallel off-axis cameras that converge at the player. Toeing them in would misalign the corners."""
    camera, params = frame.camera, frame.level.params
    distance = max(camera.distance, 4 if frame.explorer_view else 0.5)
    default_separation = _EYE_SEPARATION * params.vr.scale if frame.vr_origin else _STEREO_BASE_RATIO * distance
    half = (params.stereo.separation or default_separation) / 2
    return [replace(camera.moved((x, 0, 0)), half_size=half_size, lens_shift=(-x / distance, 0)) for x in (-half, half)]
