"""The panel's page on the last throw: its samples and their fits, each estimator's arc, and the spread of late."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from imgui_bundle import ImVec2, imgui, implot

from sandbox.app.actions.files import FileActions
from sandbox.app.gui.widgets import DIM, TEXT, draw_text, gui_color
from sandbox.app.input.throwing import ESTIMATOR_COLORS, GrabInput, ThrowRecord
from sandbox.app.play.session import Session
from sandbox.render.geometry.vectors import normalize
from sandbox.sim.throwing.gaussian_process import fit_trajectory
from sandbox.sim.throwing.velocity_estimators import ESTIMATORS, fit_polynomial
from sandbox.util.types import FloatArray

_PLOT_HEIGHT = 158  # points
_PLOT_FLAGS = implot.Flags_.canvas_only | implot.Flags_.no_inputs | implot.Flags_.no_frame
_HEADINGS = {
    "Estimator": "Click one to throw with it.",
    "m/s": "The speed of the last throw.",
    "Angle": "Its direction, anticlockwise from x.",
    "Reach": "How far it would go with nothing in the way.",
    "Spread": "The mean and the standard deviation of the reach, over the recent throws.",
}


def draw_toolbar(thrower: GrabInput, files: FileActions) -> None:
    imgui.begin_disabled(not thrower.throws)
    if imgui.button("Throw to CSV  (F8)"):
        files.save_throw()
    imgui.same_line()
    if imgui.button("Forget throws"):
        thrower.throws.clear()
    imgui.end_disabled()


def draw_page(thrower: GrabInput, bench: Session) -> None:
    throws = list(thrower.throws)
    if not throws:
        draw_text("Drag a ball or a crate, and let go while it moves.", DIM, 0)
        return
    draw_text("The hand's last ms: its place in metres, and its speed in m/s", DIM)
    _plot_fits(throws[-1])
    draw_text("The flight, in metres; rings mark where earlier ones ended", DIM)
    _plot_arcs(throws)
    _draw_table(bench, throws)


@lru_cache(maxsize=1)
def fitted_curves(throw: ThrowRecord) -> dict[str, tuple[FloatArray, FloatArray]]:
    """Seconds and metres from the release: of the samples, and of each estimator that fits a curve to them."""
    samples, feel = throw.samples, throw.params
    times, last = samples.times - samples.times[-1], samples.positions[-1]
    swing = fit_trajectory(samples.times, samples.positions, feel.window)
    shown = times >= min(-feel.window, times[-feel.samples :][0])
    way = normalize(swing.velocity, (1, 0, 0))
    fits = {
        "samples": (times[shown], (samples.positions[shown] - last) @ way),
        "default": (swing.times, (swing.positions - last) @ way),
    }
    span = np.linspace(times[-feel.samples :][0], 0, 24)
    for degree, name in enumerate(("linear", "quadratic"), 1):
        fits[name] = span, np.vander(span, 3, increasing=True) @ fit_polynomial(samples, feel.samples, degree) @ way
    return fits


def _plot_fits(throw: ThrowRecord) -> None:
    fits = {name: np.column_stack([1000 * times, places]) for name, (times, places) in fitted_curves(throw).items()}
    width = imgui.get_content_region_avail().x / 2 - 4
    for number, curves in enumerate((fits, {name: _speeds(curve) for name, curve in fits.items()})):
        if number:
            imgui.same_line()
        if _begin_plot(f"##fits{number}", np.vstack([*curves.values(), (0, 0)]), width):
            for name in ("default", "linear", "quadratic"):
                _plot_line(name, curves[name], throw)
            _plot_dots(curves["samples"], "#eef1f7", filled=True)
            implot.end_plot()


def _speeds(curve: FloatArray) -> FloatArray:
    """From milliseconds and metres: the speed over each step, at its middle."""
    steps = np.diff(curve, axis=0)
    starts, steps = curve[:-1][steps[:, 0] > 0], steps[steps[:, 0] > 0]
    return np.column_stack([starts[:, 0] + steps[:, 0] / 2, 1000 * steps[:, 1] / steps[:, 0]])


def _plot_arcs(throws: Sequence[ThrowRecord]) -> None:
    last = throws[-1]
    earlier = {name: np.reshape([each.arcs[name][-1] for each in throws[:-1]], (-1, 2)) for name in ESTIMATORS}
    arcs = np.vstack(list(last.arcs.values()))
    farthest = 2 * np.abs(arcs).max()  # or one wild throw would leave the rest a sliver
    if _begin_plot("##arcs", np.vstack([arcs, earlier[last.params.estimator].clip(-farthest, farthest)])):
        for name in sorted(ESTIMATORS, key=lambda name: name == last.params.estimator):
            _plot_line(name, last.arcs[name], last)
        _plot_dots(earlier[last.params.estimator], ESTIMATOR_COLORS[last.params.estimator], filled=False)
        implot.end_plot()


def _begin_plot(name: str, points: FloatArray, width: float = -1) -> bool:
    """Returns False if it is scrolled out of sight."""
    margin = 0.06 * np.ptp(points, axis=0) + 0.01
    (left, bottom), (right, top) = points.min(0) - margin, points.max(0) + margin
    if begun := implot.begin_plot(name, ImVec2(width, _PLOT_HEIGHT), _PLOT_FLAGS):
        implot.setup_axes_limits(left, right, bottom, top, implot.Cond_.always)
        if width > 0:  # too narrow for the ticks that it would choose
            ticks = np.arange(0, left, -100.0 * max(round(-left / 300), 1))[::-1]
            implot.setup_axis_ticks(implot.ImAxis_.x1, ticks.tolist())
        implot.setup_finish()
    return begun


def _plot_line(name: str, points: FloatArray, throw: ThrowRecord) -> None:
    ends: list[Any] = [implot.plot_to_pixels(*point) for point in points.tolist()]
    implot.get_plot_draw_list().add_polyline(
        ends,
        imgui.get_color_u32(gui_color(ESTIMATOR_COLORS[name])),
        flags=0,
        thickness=3 if name == throw.params.estimator else 1.5,
    )


def _plot_dots(points: FloatArray, color: str, *, filled: bool) -> None:
    drawn, ink = implot.get_plot_draw_list(), imgui.get_color_u32(gui_color(color))
    for point in points.tolist():
        (drawn.add_circle_filled if filled else drawn.add_circle)(
            implot.plot_to_pixels(*point), 2.5 if filled else 3.5, ink
        )


def _draw_table(bench: Session, throws: Sequence[ThrowRecord]) -> None:
    if not imgui.begin_table("estimators", len(_HEADINGS), imgui.TableFlags_.sizing_stretch_prop):
        return
    for heading, meaning in _HEADINGS.items():
        imgui.table_next_column()
        draw_text(f"Last {len(throws)}" if heading == "Spread" else heading, DIM)
        imgui.set_item_tooltip(meaning)
    for name, (x, y) in throws[-1].velocities.items():
        imgui.table_next_column()
        imgui.push_style_color(imgui.Col_.text, gui_color(ESTIMATOR_COLORS[name]))
        chosen = name == bench.level.params.throw.estimator
        if imgui.selectable(name, chosen, imgui.SelectableFlags_.span_all_columns)[0]:
            bench.overrides.tune("throw.estimator", name)
            bench.apply()
        imgui.pop_style_color()
        reaches = [each.distance(name) for each in throws]
        spread = f"{np.mean(reaches):.1f} ± {np.std(reaches, ddof=1):.1f} m" if reaches[1:] else ""
        for cell in (f"{np.hypot(x, y):.1f}", f"{np.degrees(np.arctan2(y, x)):.0f}°", f"{reaches[-1]:.1f} m", spread):
            imgui.table_next_column()
            draw_text(cell, TEXT)
    imgui.end_table()
