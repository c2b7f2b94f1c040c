"""The colours that the diagram's pages share."""

from sandbox.render.overlay.canvas import rgba

BACKGROUND = rgba("#fbf9f4")
DARK, MUTED, FAINT = rgba("#27324a"), rgba("#66708a"), rgba("#c3c8d4")
PLAYER, CAMERA, SEAM = rgba("#ee5540"), rgba("#3d86d6"), rgba("#8a5cc7")
# In the order of the kinds in `ring_geometry`.
BAND_COLORS = {
    "ground": rgba("#bfe0a2"),
    "raised": rgba("#4f9a48"),
    "moving": rgba("#f2a541"),
    "hazard": rgba("#c0392f"),
}
# In the order of the kinds in `shapes`.
SHAPE_COLORS = {
    "ground": rgba("#6db358"),
    "scenery": rgba("#b9dba4"),
    "moving": BAND_COLORS["moving"],
    "hazard": BAND_COLORS["hazard"],
}
CULLED = rgba("#dcdde0")
