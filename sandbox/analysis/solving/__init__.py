"""The search for a route to the goal."""
