"""Collision and rigid-body physics on top of pymunk. It knows nothing of particular objects or of game rules."""
