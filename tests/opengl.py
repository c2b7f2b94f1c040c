"""Asks the driver what exists, so that a leak cannot hide behind our own books."""

from OpenGL import GL


def live_objects():
    """Programs, buffers, vertex arrays and textures."""
    total = sum(bool(GL.glIsProgram(name)) for name in range(1, 20_000))
    for make, is_one, delete in (
        (GL.glGenBuffers, GL.glIsBuffer, GL.glDeleteBuffers),
        (GL.glGenVertexArrays, GL.glIsVertexArray, GL.glDeleteVertexArrays),
        (GL.glGenTextures, GL.glIsTexture, GL.glDeleteTextures),
    ):
        spare = make(4096)  # these fill any gaps among the names, and go past the highest
        delete(*((spare,) if delete is GL.glDeleteTextures else (len(spare), spare)))
        total += sum(bool(is_one(name)) for name in range(1, int(spare.max())))
    return total
