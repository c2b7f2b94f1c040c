"""The level editor's viewport tools: selection, hit testing, drags and gizmos. They work through any bend."""
