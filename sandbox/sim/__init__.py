"""The flat game, in pymunk. Deterministic: no clock, no randomness, no window."""
