"""The runtime's pictures for the two eyes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import xr
from OpenGL import GL

from sandbox.app.vr.handles import HandleStack, clear_gl_errors
from sandbox.render.gpu import RenderTarget, Size, attach_texture

# Our colours are sRGB already. Written unconverted into an sRGB picture, they leave the compositor as they went in.
_SWAPCHAIN_FORMAT = GL.GL_SRGB8_ALPHA8


class Swapchains:
    def __init__(self, session: Any, size: Size, handles: HandleStack) -> None:
        """Raises XrException."""
        self.size = size
        wanted = xr.SwapchainCreateInfo(
            usage_flags=xr.SwapchainUsageFlags.COLOR_ATTACHMENT_BIT | xr.SwapchainUsageFlags.SAMPLED_BIT,
            format=_SWAPCHAIN_FORMAT,
            sample_count=1,
            width=size[0],
            height=size[1],
            face_count=1,
            array_size=1,
            mip_count=1,
        )
        self._chains = [handles.push(xr.create_swapchain(session, wanted), xr.destroy_swapchain) for _ in range(2)]
        self._images = [xr.enumerate_swapchain_images(each, xr.SwapchainImageOpenGLKHR) for each in self._chains]
        clear_gl_errors()
        self._target = handles.push(RenderTarget(size, []), RenderTarget.free)

    def fill(self, eye: int, paint: Callable[[], None]) -> None:
        """Raises XrException. A runtime may leave other things bound than were."""
        chain, texture = self._chains[eye], GL.glGetIntegerv(GL.GL_TEXTURE_BINDING_2D)
        index = xr.acquire_swapchain_image(chain, xr.SwapchainImageAcquireInfo())
        xr.wait_swapchain_image(chain, xr.SwapchainImageWaitInfo(xr.INFINITE_DURATION))
        clear_gl_errors()
        GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
        self._target.bind()
        attach_texture(GL.GL_COLOR_ATTACHMENT0, self._images[eye][index].image)
        paint()
        attach_texture(GL.GL_COLOR_ATTACHMENT0, 0)
        xr.release_swapchain_image(chain, xr.SwapchainImageReleaseInfo())
        clear_gl_errors()
        GL.glBindTexture(GL.GL_TEXTURE_2D, texture)

    def sub_image(self, eye: int) -> Any:
        return xr.SwapchainSubImage(self._chains[eye], xr.Rect2Di(xr.Offset2Di(0, 0), xr.Extent2Di(*self.size)))
