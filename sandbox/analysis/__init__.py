"""What can be found out about a level: lints, the timeline of a run, its future, and routes."""
