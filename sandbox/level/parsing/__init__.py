"""JSON with comments: parsing with positions, validation, and edits and merges that preserve formatting."""
