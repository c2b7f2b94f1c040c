"""Signal handlers that last only for a `with` block, so that the host program's are left as they were."""

from __future__ import annotations

import ctypes
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

TERMINATING_SIGNALS = tuple(getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name))

# The `signal` module neither sees a handler that C code has installed, nor works outside the main thread.
_get_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
_set_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(("PyOS_setsig", ctypes.pythonapi))


@contextmanager
def handling_signals(numbers: Iterable[int], handler: Callable[[int, Any], None]) -> Iterator[None]:
    """SIGHUP stays ignored under `nohup`."""
    with ExitStack() as stack:
        for number in numbers if threading.current_thread() is threading.main_thread() else ():
            before = signal.getsignal(number)
            if before is not None and not (before == signal.SIG_IGN and number == getattr(signal, "SIGHUP", None)):
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def restoring_signals() -> Iterator[None]:
    """Undoes whatever a C library does to the process's signal handlers meanwhile."""
    before = {number: _get_handler(number) for number in signal.valid_signals()}
    try:
        yield
    finally:
        for number, handler in before.items():
            if _get_handler(number) != handler:
                _set_handler(number, handler)
