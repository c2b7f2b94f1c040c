"""How a command behaves as a process: standard streams that fail, and signals that end it."""

from __future__ import annotations

import atexit
import errno
import io
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO, cast

from sandbox.level.files.atomic_write import remove_temporaries
from sandbox.util.signals import TERMINATING_SIGNALS, handling_signals

_RESEND_DELAY = 0.01  # s
_GRACE = 3.0  # s that a command has to clean up after a signal


class _GuardedStream:
    """A standard stream that raises an OSError which names it; or, if it has no name, drops what cannot be written."""

    def __init__(self, stream: TextIO | None, name: str | None) -> None:
        self._stream, self._name = stream or io.StringIO(), name
        self._error = None if stream else OSError(errno.EBADF, "it is closed")
        if isinstance(stream, io.TextIOWrapper):  # a name in any script must print in any terminal
            stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            self._error = error
            self._redirect_to_null()
        if self._error and self._name and text:
            raise OSError(self._error.errno, self._error.strerror, self._name)
        return len(text)

    def _redirect_to_null(self) -> None:
        """Or Python would fail once more on what is left in the buffer, as it exits."""
        with suppress(OSError), Path(os.devnull).open("wb") as null:
            os.dup2(null.fileno(), self._stream.fileno())


@contextmanager
def guarded_streams() -> Iterator[None]:
    """A result that cannot be printed is an error. A message that cannot be printed is no reason to stop."""
    with (
        redirect_stdout(cast(TextIO, _GuardedStream(sys.stdout, "standard output"))),
        redirect_stderr(cast(TextIO, _GuardedStream(sys.stderr, None))),
    ):
        yield


class _Terminated(BaseException):
    """Unwinds the stack after a signal, so that temporary files and worker processes are cleaned up."""


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP end the process as they usually do, but only after every `finally` has run."""
    with ExitStack() as stack:
        stack.callback(setattr, sys, "unraisablehook", usual_hook := sys.unraisablehook)
        sys.unraisablehook = lambda unraisable: None if _resend(unraisable.exc_value) else usual_hook(unraisable)
        try:
            with handling_signals(TERMINATING_SIGNALS, _terminate), _watchdog():
                yield
        except _Terminated as terminated:
            sys.exit(128 + terminated.args[0])


@contextmanager
def _watchdog() -> Iterator[None]:
    """Ends the process if it outlives a signal. Python's handlers wait for C code, such as one huge physics step."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    (reader, writer), received = socket.socketpair(), list[int]()
    writer.setblocking(False)
    thread = threading.Thread(target=_exit_if_stuck, args=(reader, received), daemon=True)
    # Freeing a large physics world as Python shuts down is slow too. Registered first, this runs after all other hooks.
    skip_shutdown = atexit.register(lambda: os._exit(1 if received[0] == signal.SIGINT else 128 + received[0]))
    before = signal.set_wakeup_fd(writer.fileno())
    thread.start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        writer.close()
        thread.join()
        if not received:
            atexit.unregister(skip_shutdown)


def _exit_if_stuck(reader: socket.socket, received: list[int]) -> None:
    """`reader` gives the number of each signal, and ends when the command does. The window has its own handlers."""
    with reader:
        try:
            while number := reader.recv(1):
                if signal.getsignal(number[0]) in (_terminate, signal.SIG_IGN, signal.default_int_handler):
                    received.append(number[0])
                    reader.settimeout(_GRACE)
        except TimeoutError:
            remove_temporaries()
            os._exit(128 + received[0])


def _terminate(number: int, _frame: object) -> None:
    for each in TERMINATING_SIGNALS:  # `timeout` signals both the process and its group
        signal.signal(each, signal.SIG_IGN)
    raise _Terminated(number)


def _resend(error: BaseException | None) -> bool:
    """A callback from pymunk's C code cannot pass an exception on, so its signal is sent again a moment later."""
    if not isinstance(error, KeyboardInterrupt | _Terminated):
        return False
    number = error.args[0] if isinstance(error, _Terminated) else signal.SIGINT
    if number != signal.SIGINT:
        signal.signal(number, _terminate)
    threading.Timer(_RESEND_DELAY, signal.raise_signal, (number,)).start()
    return True
