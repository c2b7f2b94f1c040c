"""Turns keyboard, gamepad and mouse events into each tick's Command and into camera movement."""
