"""Questions about a whole level, such as what in it is probably a slip."""
