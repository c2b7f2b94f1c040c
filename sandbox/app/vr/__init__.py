"""VR mode: head and hand tracking, from an OpenXR headset or from a mouse-driven emulator."""
