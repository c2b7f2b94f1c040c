"""The connection to an OpenXR runtime. If the runtime or the headset fails, the application carries on."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import xr

from sandbox.app.vr.openxr.graphics import check_opengl_version, graphics_binding
from sandbox.app.vr.openxr.handles import HandleStack, clear_gl_errors
from sandbox.app.vr.openxr.session import XrSession
from sandbox.app.vr.tracking import TrackingState
from sandbox.render.gl.resources import Size
from sandbox.util.machine_error import MachineError

_RETRY_INTERVAL = 2.0  # s between attempts to find a headset
_NO_HEADSET_HINT = "Without a headset, leave out --vr and press F5."
_RECONNECT_HINT = "Your work is kept. F5 connects again."
_DISCONNECTED_MESSAGE = "No headset is connected. Plug it in and wake it; your work is kept meanwhile."
_ERROR_MESSAGES = {
    xr.RuntimeUnavailableError: "No OpenXR runtime is set up. Install your headset's, and make it the active one.",
    xr.RuntimeFailureError: "The OpenXR runtime is not running. Start it.",
    xr.InstanceLostError: "The OpenXR runtime has stopped. Start it.",
    xr.ExtensionNotPresentError: "This OpenXR runtime does not support OpenGL. On Wayland, try SDL_VIDEODRIVER=x11.",
    xr.GraphicsDeviceInvalidError: (
        "The OpenXR runtime rejects this OpenGL context. Update the driver. With two graphics cards, use the headset's."
    ),
    xr.SwapchainFormatUnsupportedError: "This OpenXR runtime does not support 8-bit sRGB images.",
}


class Headset:
    """Owns the OpenXR instance and session, reconnects when it can, and reports failures through `error`."""

    def __init__(self) -> None:
        """Connect, using the current OpenGL context. Raises MachineError with no runtime or too old an OpenGL."""
        self.error = ""  # why the headset shows nothing
        self._instance: Any = None
        self._session: XrSession | None = None
        self._handles = HandleStack()  # the session's
        self._retry_timer = 0.0  # s
        self._recentre_time: int | None = None  # ns at which the runtime's own recentring takes effect
        self._binding, self._extensions = graphics_binding()
        try:
            self._create_instance()
        except xr.XrException as error:
            raise MachineError(f"{_error_message(error)}\n{_NO_HEADSET_HINT}") from None
        try:
            with suppress(xr.XrException):  # with no headset yet, the session checks when there is one
                check_opengl_version(self._instance, self._system())
        except MachineError:
            self.free()
            raise
        finally:
            clear_gl_errors()

    @property
    def size(self) -> Size:
        return self._session.size if self._session else (1, 1)

    def connect(self) -> None:
        """Reconnect to the runtime. Call this only on request, since it restarts some runtimes that the user closed."""
        self.free()
        with self._catching_errors():
            self._create_instance()

    def begin_frame(self, seconds: float, resolution: float) -> TrackingState | None:
        """Wait for the headset's next frame and return its tracking, or return None if no session is running."""
        with self._catching_errors():
            self._try_create_session(seconds)
            self._poll_events()
            if self._session and self._session.running:
                tracking = self._session.begin_frame(resolution)
                self.error = (
                    "" if tracking.head else "The headset has lost tracking. Check the light, and its view of the room."
                )
                if self._recentre_time is not None and tracking.time >= self._recentre_time / 1e9:
                    self._recentre_time, tracking = None, replace(tracking, pressed=tracking.pressed | {"recentre"})
                return tracking
            if self._session:
                self.error = "The headset is asleep. Put it on."
        return None

    def render_eye(self, eye: int, draw: Callable[[], None]) -> None:
        with self._catching_errors():
            if self._session:
                self._session.render_eye(eye, draw)

    def end_frame(self) -> None:
        """End the frame with no layers, unless rendering both eyes has already submitted it."""
        with self._catching_errors():
            if self._session:
                self._session.end_frame()

    def free(self) -> None:
        self._close_session()
        if self._instance:
            with suppress(xr.XrException):
                xr.destroy_instance(self._instance)
        self._instance = None

    def _create_instance(self) -> None:
        create_info = xr.InstanceCreateInfo(
            application_info=xr.ApplicationInfo("Bendbox"), enabled_extension_names=self._extensions
        )
        self._instance, self._retry_timer = xr.create_instance(create_info), 0.0

    def _close_session(self) -> None:
        self._handles.free()
        self._session = None

    def _try_create_session(self, seconds: float) -> None:
        self._retry_timer -= seconds
        if self._instance and not self._session and self._retry_timer <= 0:
            self._retry_timer = _RETRY_INTERVAL
            self._session = XrSession(self._instance, self._system(), self._binding, self._handles)
            self._recentre_time = 0

    def _system(self) -> Any:
        return xr.get_system(self._instance, xr.SystemGetInfo(xr.FormFactor.HEAD_MOUNTED_DISPLAY))

    def _poll_events(self) -> None:
        while self._instance:
            try:
                event = xr.poll_event(self._instance)
            except xr.EventUnavailable:
                return
            if event.type == xr.StructureType.EVENT_DATA_INSTANCE_LOSS_PENDING:
                raise xr.InstanceLostError
            if event.type == xr.StructureType.EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING:
                self._recentre_time = _cast_event(xr.EventDataReferenceSpaceChangePending, event).change_time
            elif event.type == xr.StructureType.EVENT_DATA_SESSION_STATE_CHANGED and self._session:
                state = _cast_event(xr.EventDataSessionStateChanged, event).state
                if state == xr.SessionState.LOSS_PENDING:
                    raise xr.SessionLostError
                if state == xr.SessionState.EXITING:
                    self.free()
                    self.error = f"VR was closed from the headset. {_RECONNECT_HINT}"
                else:
                    self._session.on_state_changed(state)

    @contextmanager
    def _catching_errors(self) -> Iterator[None]:
        try:
            yield
        except (xr.FormFactorUnavailableError, xr.SessionLostError, xr.SessionLossPending):
            self._close_session()
            self.error, self._retry_timer = _DISCONNECTED_MESSAGE, _RETRY_INTERVAL
        except xr.XrException as error:
            self.free()
            self.error = f"{_error_message(error)} {_RECONNECT_HINT}"
        except MachineError as error:
            self.free()
            self.error = str(error)
        finally:
            clear_gl_errors()


def _error_message(error: Exception) -> str:
    return _ERROR_MESSAGES.get(type(error), f"OpenXR failed: {str(error).rstrip('.')}.")


def _cast_event(kind: Any, event: Any) -> Any:
    return ctypes.cast(ctypes.byref(event), ctypes.POINTER(kind)).contents
