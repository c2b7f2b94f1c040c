"""The player's controllers, which turn a `Command` into movement: one for side-on levels and one for floor levels."""
