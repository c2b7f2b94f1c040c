"""The cameras that advance with the tick, so that replays and screenshots repeat. They never affect gameplay."""
