"""OpenXR's OpenGL side: the version check, the graphics binding for each window system, and the swapchains."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from contextlib import suppress
from ctypes import byref, c_int, c_void_p
from typing import Any

import xr
from OpenGL import GL

from sandbox.app.vr.openxr.handles import HandleStack, clear_gl_errors
from sandbox.render.gl.resources import RenderTarget, Size, attach_texture
from sandbox.util.machine_error import MachineError

_GLX_FBCONFIG_ID, _GLX_VISUAL_ID, _GLX_SCREEN = 0x8013, 0x800B, 0x800C
_EGL_CONFIG_ID, _EGL_NONE = 0x3028, 0x3038

# Our colours are already sRGB. Written unconverted to an sRGB image, they pass through the compositor unchanged.
_SWAPCHAIN_FORMAT = GL.GL_SRGB8_ALPHA8


def check_opengl_version(instance: Any, system: Any) -> None:
    """Raise MachineError if the current context is older than the runtime's minimum.

    The runtime's maximum is only the newest version that it was tested with, so a newer context is accepted.
    """
    minimum = _requirements(instance, system).min_api_version_supported
    major, minor = _context_version()
    if (major, minor) < (minimum.major, minimum.minor):  # OpenXR says to ignore the patch number
        raise MachineError(
            f"The OpenXR runtime needs OpenGL {minimum.major}.{minimum.minor}, and this window has {major}.{minor}. "
            "Update the graphics driver, and start Bendbox again. With two graphics cards, use the headset's."
        )


def _requirements(instance: Any, system: Any) -> Any:
    """Query the runtime's OpenGL requirements. pyopenxr's own wrapper for this does not import on Linux."""
    address = xr.get_instance_proc_addr(instance, "xrGetOpenGLGraphicsRequirementsKHR")
    query = ctypes.cast(address, xr.PFN_xrGetOpenGLGraphicsRequirementsKHR)
    requirements = xr.GraphicsRequirementsOpenGLKHR()
    if (result := xr.check_result(xr.Result(query(instance, system, byref(requirements))))).is_exception():
        raise result
    return requirements


def _context_version() -> tuple[int, int]:
    clear_gl_errors()
    return int(GL.glGetIntegerv(GL.GL_MAJOR_VERSION)), int(GL.glGetIntegerv(GL.GL_MINOR_VERSION))


def graphics_binding() -> tuple[Any, list[str]]:
    """Return the graphics binding for the current context, and the OpenXR extensions that it needs."""
    extensions = [xr.KHR_OPENGL_ENABLE_EXTENSION_NAME]
    if sys.platform == "win32":
        library = ctypes.WinDLL("opengl32")
        handles = {"h_dc": _get_pointer(library.wglGetCurrentDC), "h_glrc": _get_pointer(library.wglGetCurrentContext)}
        return _set_pointers(xr.GraphicsBindingOpenGLWin32KHR(), handles), extensions
    with suppress(OSError):
        library = ctypes.CDLL("libGL.so.1")
        if _get_pointer(library.glXGetCurrentContext):
            return _glx_binding(library), extensions
    return _egl_binding(ctypes.CDLL("libEGL.so.1")), [*extensions, xr.MNDX_EGL_ENABLE_EXTENSION_NAME]


def _glx_binding(glx: ctypes.CDLL) -> Any:
    display, context = _get_pointer(glx.glXGetCurrentDisplay), _get_pointer(glx.glXGetCurrentContext)
    config_id, screen, count, visual = c_int(), c_int(), c_int(), c_int()
    glx.glXQueryContext(display, context, _GLX_FBCONFIG_ID, byref(config_id))
    glx.glXQueryContext(display, context, _GLX_SCREEN, byref(screen))
    glx.glXChooseFBConfig.restype = ctypes.POINTER(c_void_p)
    configs = glx.glXChooseFBConfig(display, screen, (c_int * 3)(_GLX_FBCONFIG_ID, config_id.value, 0), byref(count))
    config = c_void_p(configs[0] if count.value else None)
    if config:
        glx.glXGetFBConfigAttrib(display, config, _GLX_VISUAL_ID, byref(visual))
    binding = xr.GraphicsBindingOpenGLXlibKHR(
        visualid=visual.value, glx_drawable=_get_pointer(glx.glXGetCurrentDrawable).value
    )
    return _set_pointers(binding, {"x_display": display, "glx_fbconfig": config, "glx_context": context})


def _egl_binding(egl: ctypes.CDLL) -> Any:
    display, context = _get_pointer(egl.eglGetCurrentDisplay), _get_pointer(egl.eglGetCurrentContext)
    config_id, count, config = c_int(), c_int(), c_void_p()
    egl.eglQueryContext(display, context, _EGL_CONFIG_ID, byref(config_id))
    egl.eglChooseConfig(
        display, (c_int * 3)(_EGL_CONFIG_ID, config_id.value, _EGL_NONE), byref(config), 1, byref(count)
    )
    handles = {"get_proc_address": egl.eglGetProcAddress, "display": display, "config": config, "context": context}
    return _set_pointers(xr.GraphicsBindingEGLMNDX(), handles)


def _get_pointer(getter: Any) -> c_void_p:
    getter.restype = c_void_p
    return c_void_p(getter())


def _set_pointers(binding: Any, handles: dict[str, Any]) -> Any:
    for name, handle in handles.items():
        setattr(binding, name, ctypes.cast(handle, dict(binding._fields_)[name]))
    return binding


class Swapchains:
    """The runtime's swapchain for each eye. Every call into the runtime may raise XrException."""

    def __init__(self, session: Any, size: Size, handles: HandleStack) -> None:
        self.size = size
        create_info = xr.SwapchainCreateInfo(
            usage_flags=xr.SwapchainUsageFlags.COLOR_ATTACHMENT_BIT | xr.SwapchainUsageFlags.SAMPLED_BIT,
            format=_SWAPCHAIN_FORMAT,
            sample_count=1,
            width=size[0],
            height=size[1],
            face_count=1,
            array_size=1,
            mip_count=1,
        )
        self._chains = [handles.push(xr.create_swapchain(session, create_info), xr.destroy_swapchain) for _ in range(2)]
        self._images = [xr.enumerate_swapchain_images(each, xr.SwapchainImageOpenGLKHR) for each in self._chains]
        clear_gl_errors()
        self._target = handles.push(RenderTarget(size, []), RenderTarget.free)

    def render_eye(self, eye: int, draw: Callable[[], None]) -> None:
        """Call `draw` with an eye's next image bound. Our texture is rebound, since a runtime may change it."""
        chain, texture = self._chains[eye], GL.glGetIntegerv(GL.GL_TEXTURE_BINDING_2D)
        index = xr.acquire_swapchain_image(chain, xr.SwapchainImageAcquireInfo())
        xr.wait_swapchain_image(chain, xr.SwapchainImageWaitInfo(xr.INFINITE_DURATION))
        clear_gl_errors()
        GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
        self._target.bind()
        attach_texture(GL.GL_COLOR_ATTACHMENT0, self._images[eye][index].image)
        draw()
        attach_texture(GL.GL_COLOR_ATTACHMENT0, 0)
        xr.release_swapchain_image(chain, xr.SwapchainImageReleaseInfo())
        clear_gl_errors()
        GL.glBindTexture(GL.GL_TEXTURE_2D, texture)

    def sub_image(self, eye: int) -> Any:
        return xr.SwapchainSubImage(self._chains[eye], xr.Rect2Di(xr.Offset2Di(0, 0), xr.Extent2Di(*self.size)))
