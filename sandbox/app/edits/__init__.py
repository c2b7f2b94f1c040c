"""Edits to a level's JSON text, with undo and three-way merging. Nothing here depends on the window or the GUI."""
