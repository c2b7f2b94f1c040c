"""A stopwatch."""

import time


def timed(act):
    """Milliseconds."""
    start = time.perf_counter()
    act()
    return 1000 * (time.perf_counter() - start)
