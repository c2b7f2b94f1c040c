"""The user's unsaved work and output files: parameter overrides, autosave, level copies and captures."""
