"""What is drawn and listed for the loaded runs: their events, paths and ghosts, and the filter that chooses them."""
