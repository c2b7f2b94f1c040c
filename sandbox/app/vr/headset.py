"""The link to an OpenXR runtime. Whatever becomes of that or of the headset, the program goes on, with a message."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import xr

from sandbox.app.vr.graphics import check_opengl_version, graphics_binding
from sandbox.app.vr.handles import Handles, forget_errors
from sandbox.app.vr.session import Session
from sandbox.app.vr.tracking import Tracking
from sandbox.machine import MachineError
from sandbox.render.gpu import Size

_LOOK_AGAIN = 2.0  # s between looks for a headset
_WITHOUT = "Without a headset, leave out --vr and press F5."
_AGAIN = "Your work is kept. F5 connects again."
_WAITING = "No headset is connected. Plug it in and wake it; your work is kept meanwhile."
_CAUSES = {
    xr.RuntimeUnavailableError: "No OpenXR runtime is set up. Install your headset's, and make it the active one.",
    xr.RuntimeFailureError: "The OpenXR runtime is not running. Start it.",
    xr.InstanceLostError: "The OpenXR runtime has stopped. Start it.",
    xr.ExtensionNotPresentError: "This OpenXR runtime takes no OpenGL. On Wayland, try SDL_VIDEODRIVER=x11.",
    xr.GraphicsDeviceInvalidError: (
        "The OpenXR runtime refuses this OpenGL. Update the driver. With two graphics cards, use the headset's."
    ),
    xr.SwapchainFormatUnsupportedError: "This OpenXR runtime takes no 8-bit sRGB pictures.",
}


class Headset:
    def __init__(self) -> None:
        """Needs the window's context. Raises MachineError if there is no runtime, or it needs a newer OpenGL."""
        self.trouble = ""  # why there is no picture in it
        self._instance: Any = None
        self._session: Session | None = None
        self._handles = Handles()  # the session's
        self._wait = 0.0  # s
        self._moved_at: int | None = None  # ns, at which the runtime's own recentring takes effect
        self._binding, self._extensions = graphics_binding()
        try:
            self._open()
        except xr.XrException as error:
            raise MachineError(f"{_cause(error)}\n{_WITHOUT}") from None
        try:
            with suppress(xr.XrException):  # with no headset yet, the session checks when there is one
                check_opengl_version(self._instance, self._system())
        except MachineError:
            self.free()
            raise
        finally:
            forget_errors()

    @property
    def size(self) -> Size:
        return self._session.size if self._session else (1, 1)

    def connect(self) -> None:
        """Only when asked: some runtimes start when they are called, which whoever closed one does not want."""
        self.free()
        with self._guarded():
            self._open()

    def begin_frame(self, seconds: float, resolution: float) -> Tracking | None:
        """None while there is no session. With one, it waits for the headset's beat."""
        with self._guarded():
            self._look_for_headset(seconds)
            self._poll()
            if self._session and self._session.running:
                tracking = self._session.begin_frame(resolution)
                self.trouble = (
                    "" if tracking.head else "The headset has lost tracking. Check the light, and its view of the room."
                )
                if self._moved_at is not None and tracking.time >= self._moved_at / 1e9:
                    self._moved_at, tracking = None, replace(tracking, pressed=tracking.pressed | {"recentre"})
                return tracking
            if self._session:
                self.trouble = "The headset is asleep. Put it on."
        return None

    def fill(self, eye: int, paint: Callable[[], None]) -> None:
        with self._guarded():
            if self._session:
                self._session.fill(eye, paint)

    def end_frame(self) -> None:
        """With nothing to show, unless both eyes were filled."""
        with self._guarded():
            if self._session:
                self._session.end_frame()

    def free(self) -> None:
        self._close_session()
        if self._instance:
            with suppress(xr.XrException):
                xr.destroy_instance(self._instance)
        self._instance = None

    def _open(self) -> None:
        wanted = xr.InstanceCreateInfo(
            application_info=xr.ApplicationInfo("Bendbox"), enabled_extension_names=self._extensions
        )
        self._instance, self._wait = xr.create_instance(wanted), 0.0

    def _close_session(self) -> None:
        self._handles.free()
        self._session = None

    def _look_for_headset(self, seconds: float) -> None:
        self._wait -= seconds
        if self._instance and not self._session and self._wait <= 0:
            self._wait = _LOOK_AGAIN
            self._session, self._moved_at = Session(self._instance, self._system(), self._binding, self._handles), 0

    def _system(self) -> Any:
        return xr.get_system(self._instance, xr.SystemGetInfo(xr.FormFactor.HEAD_MOUNTED_DISPLAY))

    def _poll(self) -> None:
        while self._instance:
            try:
                event = xr.poll_event(self._instance)
            except xr.EventUnavailable:
                return
            if event.type == xr.StructureType.EVENT_DATA_INSTANCE_LOSS_PENDING:
                raise xr.InstanceLostError
            if event.type == xr.StructureType.EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING:
                self._moved_at = _read_as(xr.EventDataReferenceSpaceChangePending, event).change_time
            elif event.type == xr.StructureType.EVENT_DATA_SESSION_STATE_CHANGED and self._session:
                state = _read_as(xr.EventDataSessionStateChanged, event).state
                if state == xr.SessionState.LOSS_PENDING:
                    raise xr.SessionLostError
                if state == xr.SessionState.EXITING:
                    self.free()
                    self.trouble = f"VR was closed from the headset. {_AGAIN}"
                else:
                    self._session.enter(state)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (xr.FormFactorUnavailableError, xr.SessionLostError, xr.SessionLossPending):
            self._close_session()
            self.trouble, self._wait = _WAITING, _LOOK_AGAIN
        except xr.XrException as error:
            self.free()
            self.trouble = f"{_cause(error)} {_AGAIN}"
        except MachineError as error:
            self.free()
            self.trouble = str(error)
        finally:
            forget_errors()


def _cause(error: Exception) -> str:
    return _CAUSES.get(type(error), f"OpenXR failed: {str(error).rstrip('.')}.")


def _read_as(kind: Any, event: Any) -> Any:
    return ctypes.cast(ctypes.byref(event), ctypes.POINTER(kind)).contents
