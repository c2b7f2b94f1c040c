"""Tools that examine a level or a run: lints, the rewind timeline, prediction, and the route solver."""
