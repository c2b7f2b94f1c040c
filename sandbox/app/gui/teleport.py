"""The panel's way to go far out on an open level."""

from __future__ import annotations

import math

from imgui_bundle import imgui

from sandbox.app.desk import Desk
from sandbox.app.gui.style import DIM, words
from sandbox.app.workbench import Workbench
from sandbox.level.fields import FARTHEST
from sandbox.state import Point

_STOPS = {"Spawn": 0.0, "10 km": 1e4, "1,000 km": 1e6, "10,000 km": 1e7, "1e9 m": 1e9}


class Teleport:
    def __init__(self, bench: Workbench, desk: Desk) -> None:
        self._bench, self._desk = bench, desk
        self._typed = [0.0, 0.0]

    def build(self) -> None:
        layout = self._bench.level.layout
        if layout.edges != "open":
            words('The origin floats, and the panel teleports, where "edges" is "open".', DIM, 0)
            return
        words("Teleport along x, or to a place:", DIM)
        for label, distance in _STOPS.items():
            if distance:
                imgui.same_line()
            if imgui.button(label):
                self.go((layout.spawn[0] + distance, layout.spawn[1]))
        for index, axis in enumerate("xz" if layout.on_floor else "xy"):
            imgui.align_text_to_frame_padding()
            words(axis)
            imgui.same_line()
            imgui.set_next_item_width(120)
            self._typed[index] = imgui.input_double(f"##{axis}", self._typed[index], format="%.12g")[1]
            imgui.same_line()
        if imgui.button("Go"):
            self.go((self._typed[0], self._typed[1]))

    def go(self, at: Point) -> None:
        bench, desk = self._bench, self._desk
        if not all(math.isfinite(value) and abs(value) <= FARTHEST for value in at):
            desk.say(f"Teleport: a place must be within {FARTHEST:,.0f} m of 0.", warning=True)
            return
        bench.rewinder.play_on(take_over=True, then=lambda: bench.simulation.place(at))
        layout = bench.level.layout
        if not (layout.terrain or layout.on_floor or layout.bounds[0] <= at[0] <= layout.bounds[2]):
            desk.say("Teleport: this level has no terrain, so there is nothing to stand on here.", warning=True)
