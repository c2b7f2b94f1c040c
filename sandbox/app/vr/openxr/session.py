"""One OpenXR session: its life cycle and its frame loop."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import xr

from sandbox.app.vr.openxr.controllers import XrControllers, locate, to_tracked_pose
from sandbox.app.vr.openxr.graphics import Swapchains, check_opengl_version
from sandbox.app.vr.openxr.handles import HandleStack
from sandbox.app.vr.tracking import TrackedEye, TrackingState
from sandbox.render.gl.resources import Size

_STEREO = xr.ViewConfigurationType.PRIMARY_STEREO
_POSE_VALID = xr.VIEW_STATE_POSITION_VALID_BIT | xr.VIEW_STATE_ORIENTATION_VALID_BIT


class XrSession:
    """Waits for, renders and submits the headset's frames. Every method may raise XrException."""

    def __init__(self, instance: Any, system: Any, binding: Any, handles: HandleStack) -> None:
        """Create the session. Raises MachineError if OpenGL is too old.

        Every OpenXR object goes into `handles`, even if a later step fails.
        """
        self.running = False
        self._swapchains: Swapchains | None = None
        self._display_time: int | None = None  # ns; set between the start and the end of a frame
        self._views: Any = ()
        self._view_config = xr.enumerate_view_configuration_views(instance, system, _STEREO)[0]
        self._blend_mode = xr.enumerate_environment_blend_modes(instance, system, _STEREO)[0]
        check_opengl_version(instance, system)  # OpenXR requires this query before creating a session
        chained = ctypes.cast(ctypes.pointer(binding), ctypes.c_void_p)
        self._handle = handles.push(
            xr.create_session(instance, xr.SessionCreateInfo(system_id=system, next=chained)), xr.destroy_session
        )
        self._local_space, self._view_space = (
            handles.push(xr.create_reference_space(self._handle, xr.ReferenceSpaceCreateInfo(kind)), xr.destroy_space)
            for kind in (xr.ReferenceSpaceType.LOCAL, xr.ReferenceSpaceType.VIEW)
        )
        self._controllers = XrControllers(instance, self._handle, self._local_space, handles)
        self._swapchain_handles: HandleStack = handles.push(HandleStack(), HandleStack.free)

    @property
    def size(self) -> Size:
        assert self._swapchains is not None
        return self._swapchains.size

    def on_state_changed(self, state: Any) -> None:
        if state == xr.SessionState.READY:
            xr.begin_session(self._handle, xr.SessionBeginInfo(_STEREO))
            self.running = True
        elif state == xr.SessionState.STOPPING:
            self.running = False
            xr.end_session(self._handle)

    def begin_frame(self, resolution: float) -> TrackingState:
        """Wait for the headset's next frame, and return its tracking."""
        self._resize(resolution)
        state = xr.wait_frame(self._handle)
        with suppress(xr.FrameDiscarded):  # pyopenxr raises this, though it is a success code
            xr.begin_frame(self._handle)
        time = self._display_time = state.predicted_display_time
        view_state, self._views = xr.locate_views(self._handle, xr.ViewLocateInfo(_STEREO, time, self._local_space))
        eyes = [
            TrackedEye(
                pose, *np.tan([(view.fov.angle_left, view.fov.angle_down), (view.fov.angle_right, view.fov.angle_up)])
            )
            for view in self._views
            if view_state.view_state_flags & _POSE_VALID == _POSE_VALID and (pose := to_tracked_pose(view.pose))
        ]
        head = locate(self._view_space, self._local_space, time) if len(eyes) == 2 else None
        return replace(
            self._controllers.read(time), head=head, eyes=tuple(eyes) if head and state.should_render else ()
        )

    def render_eye(self, eye: int, draw: Callable[[], None]) -> None:
        """Render one eye. The second eye submits the frame, so that it does not wait for the desktop's GUI."""
        assert self._swapchains is not None
        self._swapchains.render_eye(eye, draw)
        if eye == 1:
            views = [
                xr.CompositionLayerProjectionView(view.pose, view.fov, self._swapchains.sub_image(index))
                for index, view in enumerate(self._views)
            ]
            self.end_frame(xr.CompositionLayerProjection(space=self._local_space, views=views))

    def end_frame(self, *layers: Any) -> None:
        if self._display_time is not None:
            time, self._display_time = self._display_time, None
            xr.end_frame(
                self._handle, xr.FrameEndInfo(time, self._blend_mode, layers=[ctypes.byref(each) for each in layers])
            )

    def _resize(self, resolution: float) -> None:
        limits = self._view_config
        size = (
            min(max(round(limits.recommended_image_rect_width * resolution), 16), limits.max_image_rect_width),
            min(max(round(limits.recommended_image_rect_height * resolution), 16), limits.max_image_rect_height),
        )
        if self._swapchains is None or self._swapchains.size != size:
            self._swapchain_handles.free()
            self._swapchains = Swapchains(self._handle, size, self._swapchain_handles)
