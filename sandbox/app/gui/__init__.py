"""The panel and the overlays, in Dear ImGui. None of this is in a screenshot."""
