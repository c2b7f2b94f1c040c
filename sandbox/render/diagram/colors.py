"""The few colours that all the diagrams share."""

from sandbox.render.canvas import ink

INK, SOFT, FAINT = ink("#27324a"), ink("#66708a"), ink("#c3c8d4")
PLAYER, SIGHT, SEAM = ink("#ee5540"), ink("#3d86d6"), ink("#8a5cc7")
# In the order of the plan's kinds.
BAND_COLORS = {"ground": ink("#bfe0a2"), "raised": ink("#4f9a48"), "moving": ink("#f2a541"), "hazard": ink("#c0392f")}
CULLED = ink("#dcdde0")
