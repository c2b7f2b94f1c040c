"""pymunk alone, at its own defaults, with one collider for the ground. Arguments: tiles, crates, frames."""

import statistics
import sys
import time

import pymunk

tiles, crates, frames = map(int, sys.argv[1:])
width, stacks, space = tiles // 10, crates // 4, pymunk.Space()
space.gravity = 0, -25
ground = pymunk.Poly(space.static_body, [(0, -10), (width, -10), (width, 0), (0, 0)])
ground.friction = 1
space.add(ground)
for index in range(crates):
    body = pymunk.Body(2, pymunk.moment_for_box(2, (1, 1)))
    body.position = (index // 4 + 0.5) * width / stacks, index % 4 + 0.5
    shape = pymunk.Poly.create_box(body, (1, 1))
    shape.friction = 0.7
    space.add(body, shape)

times = []
for frame in range(frames):
    start = time.perf_counter()
    space.step(1 / 120)
    space.step(1 / 120)
    times.append(time.perf_counter() - start)
    if not frame:
        print("drawn", flush=True)
print(1000 * statistics.median(times))
