"""How things look. All art is made here, from outlines and turned profiles."""
