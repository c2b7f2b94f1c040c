"""What a designer writes: levels, parameters, bends and replays, read and saved."""
