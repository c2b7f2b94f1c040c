"""Bendbox. Arguments: a level and frames; with 0 frames, the whole program up to its first."""

import statistics
import sys
import time

from sandbox.app.platform.window import Window

SIZE = 320, 180


def whole_program(name):
    """By its own command line, up to the first picture that the window shows."""
    from sandbox.cli import main

    def show(window, _title):
        window.handle.flip()
        print("drawn\n0", flush=True)
        sys.exit()

    Window.swap_buffers = show
    main([name, "--size", "{}x{}".format(*SIZE)])


def scene_alone(window, name, frames):
    from OpenGL import GL

    from sandbox import Simulation, load_level
    from sandbox.render.gl.resources import Framebuffer
    from sandbox.render.renderer import Renderer
    from sandbox.render.view import View

    simulation, renderer, times = Simulation(load_level(name)), Renderer(), []
    for frame in range(frames):
        start = time.perf_counter()
        renderer.draw(View(simulation.level, simulation.run(2), SIZE, "scene"), Framebuffer(window.framebuffer, SIZE))
        GL.glFinish()
        times.append(time.perf_counter() - start)
        if not frame:
            print("drawn", flush=True)
    print(1000 * statistics.median(times))


if __name__ == "__main__":
    if frames := int(sys.argv[2]):
        scene_alone(Window(SIZE), sys.argv[1], frames)
    else:
        whole_program(sys.argv[1])
