"""The render passes: shadows, colour, picking, post-processing, and compositing for stereo and VR."""
