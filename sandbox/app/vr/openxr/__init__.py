"""The OpenXR backend. It needs pyopenxr, so import it only when --vr is given."""
