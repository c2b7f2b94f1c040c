"""Cameras for the screen and for VR, and the head and hand poses that drive the VR one."""
