"""Monado on a display of its own, and its remote driver, which scripts a head and two Index controllers."""

import os
import socket
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import ImageGrab

_PACKET = 376  # bytes
_HEAD, _HANDS = 104, (136, 256)  # where each starts
_TRIGGER, _STICK, _ACTIVE, _A, _B = 72, 84, 105, 108, 110  # within a hand


def until(condition, what):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline, f"{what} never happened"
        time.sleep(0.02)
    return found


class Monado:
    def __init__(self, display):
        self.display, self._process = display, None
        self._folder = Path(os.environ["XDG_RUNTIME_DIR"])

    def start(self):
        if self._process:
            return
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("MESA", "XR_"))}
        environment |= {"DISPLAY": self.display, "XRT_NO_STDIN": "1", "P_OVERRIDE_ACTIVE_CONFIG": "remote"}
        with (self._folder / "monado.log").open("ab") as log:
            # Or it takes real-time priority.
            command = ["setpriv", "--bounding-set", "-sys_nice", "monado-service"]
            self._process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        until((self._folder / "monado_comp_ipc").exists, "Monado's start")
        self._link = until(_connected, "the remote driver's start")
        self._rest = self._link.recv(2 * _PACKET, socket.MSG_WAITALL)[:_PACKET]
        self.reset()

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._link.close()
            (self._folder / "monado_comp_ipc").unlink()
        self._process = None

    def reset(self):
        self._packet = bytearray(self._rest)
        for side in (0, 1):
            self.hand(side, active=False)
        self.head((0, 1.6, 0))

    def head(self, position, orientation=(0, 0, 0, 1)):
        struct.pack_into("7f", self._packet, _HEAD, *orientation, *position)
        self._send()

    def hand(
        self,
        side,
        position=(0, 1, 0),
        orientation=(0, 0, 0, 1),
        *,
        trigger=0,
        stick=(0, 0),
        a=False,
        b=False,
        active=True,
    ):
        start = _HANDS[side]
        struct.pack_into("7f", self._packet, start, *orientation, *position)
        struct.pack_into("f", self._packet, start + _TRIGGER, trigger)
        struct.pack_into("2f", self._packet, start + _STICK, *stick)
        for offset, value in ((_ACTIVE, active), (_A, a), (_B, b)):
            self._packet[start + offset] = value
        self._send()

    def image(self):
        """What the compositor shows: the two eyes, side by side."""
        return np.asarray(ImageGrab.grab(xdisplay=self.display))

    def _send(self):
        self._link.sendall(self._packet)
        time.sleep(0.01)  # it answers nothing, and reads on a thread of its own


def _connected():
    try:
        link = socket.create_connection(("127.0.0.1", 4242))
    except ConnectionRefusedError:
        return None
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return link
