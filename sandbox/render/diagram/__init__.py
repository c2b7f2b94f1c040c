"""The diagram pane beside the scene: a page for each kind of bend, whose points go through the scene's own bend.

A page holds one or more figures. Page coordinates are in points (pixels divided by the display's density), y down.
"""
