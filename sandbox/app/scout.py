"""The window's end of the search that runs in another process. Nothing here ever waits for that."""

from __future__ import annotations

import queue
import threading
from collections.abc import Mapping
from contextlib import suppress
from ctypes import c_bool
from multiprocessing.connection import Connection

from sandbox.analysis.solving.lookout import Report, Request, serve
from sandbox.analysis.solving.outcome import Outcome
from sandbox.analysis.solving.processes import SPAWN, starting_workers
from sandbox.app.workbench import Workbench
from sandbox.level.objects import Goal
from sandbox.level.params import changes_play
from sandbox.render.reach import Reach

_CALM = 0.25  # s without a change before a search starts


class Scout:
    def __init__(self) -> None:
        self.allowed = False  # to start the process
        self.trouble = ""
        self.own: Outcome | None = None  # None while it is being found
        self.neighbours: Mapping[str, Outcome | None] = {}
        self.reach: Reach | None = None  # the last known, until there is another
        self._link: _Link | None = None
        self._subject: object = None
        self._path: object = None
        self._serial = 0
        self._due: float | None = None  # s on the desk's clock

    @property
    def on(self) -> bool:
        return self._subject is not None

    def tints(self, bench: Workbench) -> bool:
        """Whether the ground that the search reached is to be tinted just now."""
        tint, studying = (
            bench.level.params.solve.tint,
            bench.editing or (bench.clock.paused and not bench.rewinder.resumes),
        )
        lost = self.own is not None and self.own.result == "no route"
        return tint == "on" or (tint == "auto" and (lost or (studying and bench.level.layout.counts[Goal] > 0)))

    def update(self, bench: Workbench, now: float, *, in_play: bool) -> None:
        level, tuning = bench.level, bench.tuning
        if not (self.allowed and level.params.solve.live and bench.files.has_level):
            self.stop()
            return
        shared = {name: value for name, value in tuning.shared_tuning.items() if changes_play(name)}
        subject = level.document.file, level.params.in_play, level.params.solve.time_limit, shared
        if subject != self._subject:
            self._subject, self._serial, self._due = subject, self._serial + 1, now + _CALM
            same = bench.path == self._path
            self.own, self.neighbours = None, dict.fromkeys(self.neighbours if same else ())
            self.reach, self._path = self.reach if same else None, bench.path
        if self._due is not None and now >= self._due:
            self._due, self._link, self.trouble = None, self._link or _Link(), ""
            self._link.send(
                Request(self._serial, level.document.file, level.bends, level.params.values, shared, tuning.given)
            )
        if self._link:
            self._link.in_play.value = in_play
        self._listen(bench)

    def stop(self) -> None:
        if self._link:
            self._link.close()
        self._link = self._subject = self.own = self.reach = None
        self.neighbours = {}

    def _listen(self, bench: Workbench) -> None:
        while self._link and not self._link.reports.empty():
            report = self._link.reports.get()
            if report is None:
                self._link.close()
                self._link, self.trouble = None, "The search stopped. The next change starts it again."
            elif report.serial == self._serial:
                if report.own and report.own.explored and not (self.own and self.own.explored):
                    self.reach = Reach.of(report.own.reached, bench.level.layout)
                self.own, self.neighbours = report.own, report.neighbours


class _Link:
    """A thread for each direction, since a pipe blocks while its other end is busy."""

    def __init__(self) -> None:
        near, far = SPAWN.Pipe()
        self.reports, self._requests = queue.SimpleQueue[Report | None](), queue.SimpleQueue[Request | None]()
        self.in_play = SPAWN.RawValue(c_bool)
        self.process = SPAWN.Process(target=serve, args=(far, self.in_play), daemon=True)
        with starting_workers():
            self.process.start()
        far.close()
        for work in (self._write, self._read):
            threading.Thread(target=work, args=(near,), daemon=True).start()

    def send(self, request: Request) -> None:
        self._requests.put(request)

    def close(self) -> None:
        self._requests.put(None)
        self.process.kill()
        self.process.join(1)

    def _write(self, connection: Connection) -> None:
        with suppress(OSError):
            while request := self._requests.get():
                connection.send(request)

    def _read(self, connection: Connection) -> None:
        with suppress(EOFError, OSError):
            while True:
                self.reports.put(connection.recv())
        self.reports.put(None)
