"""Editing a level with the mouse, in any view. Every change is a change of the level's text."""
