"""2D drawing over the scene: the canvas, text, the HUD, trails and debug read-outs."""
