"""Draws a Level and a Snapshot with OpenGL 3.3 core. Never imports the simulation.

`Renderer.draw` takes a `View`. `FrameBuilder` turns that into a `Frame` (camera, draw lists and culler), which
`passes/` draws; `overlay/` and `diagram/` then add the 2D layers.

Each part imports only from those after it: renderer, inverse_bend, export, passes, diagram, overlay, frame_builder,
view, frame, scene, environment, looks, draw_list, cameras, bend, geometry, gl.
"""
