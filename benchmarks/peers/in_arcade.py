"""Arcade, with a collider for each tile, as its physics engine makes them. Arguments: tiles, crates, frames."""

import statistics
import sys
import time

import arcade

tiles, crates, frames = map(int, sys.argv[1:])
SIDE, width, stacks = 10, tiles // 10, crates // 4  # pixels to a metre; metres

window = arcade.Window(320, 180, antialiasing=False, vsync=False)
ground, boxes = arcade.SpriteList(), arcade.SpriteList()
for index in range(tiles):
    ground.append(
        arcade.SpriteSolidColor(SIDE, SIDE, (index // 10 + 0.5) * SIDE, -(index % 10 + 0.5) * SIDE, (106, 176, 76))
    )
for index in range(crates):
    x = (index // 4 + 0.5) * width / stacks
    boxes.append(arcade.SpriteSolidColor(SIDE, SIDE, x * SIDE, (index % 4 + 0.5) * SIDE, (217, 160, 91)))
engine = arcade.PymunkPhysicsEngine(gravity=(0, -25 * SIDE))
engine.add_sprite_list(ground, body_type=arcade.PymunkPhysicsEngine.STATIC, friction=1)
engine.add_sprite_list(boxes, mass=2, friction=0.7)
camera = arcade.Camera2D(position=(width * SIDE / 2, 0))

times = []
for frame in range(frames):
    start = time.perf_counter()
    engine.step(1 / 120, resync_sprites=False)
    engine.step(1 / 120)
    window.clear()
    camera.use()
    ground.draw()
    boxes.draw()
    window.ctx.finish()
    times.append(time.perf_counter() - start)
    if not frame:
        print("drawn", flush=True)
print(1000 * statistics.median(times))
