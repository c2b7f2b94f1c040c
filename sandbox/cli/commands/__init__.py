"""The implementations of the longer commands, a module each. `cli.entry_point` declares their arguments."""
