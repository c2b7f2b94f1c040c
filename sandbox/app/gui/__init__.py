"""The side panel and the overlays, in Dear ImGui. Screenshots do not include them."""
