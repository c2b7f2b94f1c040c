"""The route solver: searches for input that wins a level. Start reading at `solver.py`."""
