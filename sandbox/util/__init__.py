"""Small general-purpose helpers that depend on nothing else in Bendbox."""
