"""The few colours that all the diagrams share."""

from sandbox.render.overlay.canvas import rgba

DARK, MUTED, FAINT = rgba("#27324a"), rgba("#66708a"), rgba("#c3c8d4")
PLAYER, CAMERA, SEAM = rgba("#ee5540"), rgba("#3d86d6"), rgba("#8a5cc7")
# In the order of the plan's kinds.
BAND_COLORS = {
    "ground": rgba("#bfe0a2"),
    "raised": rgba("#4f9a48"),
    "moving": rgba("#f2a541"),
    "hazard": rgba("#c0392f"),
}
CULLED = rgba("#dcdde0")
