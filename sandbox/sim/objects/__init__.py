"""The behaviour of each built-in object type. Importing this package registers them all in `BEHAVIOURS`."""

from sandbox.sim.objects import buckets, dynamic_bodies, moving_platforms_and_enemies, switches, triggers

__all__ = ["buckets", "dynamic_bodies", "moving_platforms_and_enemies", "switches", "triggers"]
