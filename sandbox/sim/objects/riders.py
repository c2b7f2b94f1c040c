"""What a moving solid does to the dynamic bodies that touch it: it carries them, or crushes them."""

from __future__ import annotations

from collections.abc import Sequence

import pymunk

from sandbox.sim.objects.dynamic_bodies import DynamicBody
from sandbox.sim.physics.world import PhysicsWorld


def accelerate_riders(
    world: PhysicsWorld, carriers: Sequence[pymunk.Body], near: Sequence[DynamicBody], change: pymunk.Vec2d
) -> None:
    """Add `change`, in m/s, to those of the `near` bodies that rest on a carrier, and to all that is stacked on them.

    Friction cannot follow an instant reversal: crates would slide off the end, or be thrown at the top.
    """
    riders = [each for each in near if any(map(each.rests_on, carriers))]
    found = set(riders)
    for lower in riders:  # the list grows up each stack
        for each in DynamicBody.near(world, lower.shape.bb):
            if each not in found and each.rests_on(lower.body):
                found.add(each)
                riders.append(each)
    for rider in riders:
        rider.body.velocity += change


def check_crushing(world: PhysicsWorld, solids: Sequence[pymunk.Body]) -> None:
    """Have each dynamic body that touches one of the solids check whether it is crushed."""
    for body in solids:
        body.each_arbiter(_check_crushed_by, world)


def _check_crushed_by(arbiter: pymunk.Arbiter, world: PhysicsWorld) -> None:
    collider = world.colliders.get(arbiter.shapes[1])
    if collider and isinstance(collider.owner, DynamicBody):
        collider.owner.check_crushed()
