"""The implementations of the commands, a module each. `cli.entry_point` declares their arguments."""
