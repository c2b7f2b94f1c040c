"""The live program: window, input, reloading and the panel."""
