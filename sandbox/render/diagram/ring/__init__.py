"""The diagram's page for a ring, seen from above."""
