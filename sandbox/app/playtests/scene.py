"""Adds the loaded playtests to the View that the window draws."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sandbox.app.playtests.opened_run import OpenedRun, RunMoment
from sandbox.app.playtests.runs.events import OUTCOME_COLORS, offsets_from
from sandbox.app.playtests.runs.shown_runs import ShownRuns
from sandbox.app.playtests.viewer import PlaytestViewer
from sandbox.app.ui_state import PANEL_COLOR
from sandbox.level.params.parameter import ParamValue
from sandbox.level.playtests.run import PlayerPath, Playtest
from sandbox.render.crowd.data import Crowd
from sandbox.render.crowd.paths import PATH_LIFT
from sandbox.render.view import LineSet, View
from sandbox.state import TICK_RATE
from sandbox.util.maths import wrap_point

_OVERVIEW_OVERRIDES: dict[str, ParamValue] = {"look.hud": False, "explorer.mode": "off"}
_HIGHLIGHT_SPAN = 2 * TICK_RATE  # ticks of a path that are emphasised, before and after the moment
_MAX_LOOK_AHEAD = 6.0  # m by which the camera moves from the player towards the event that a run was opened at
_MIN_SEPARATION = 0.2  # m between the replayed player and the stored path, at which its ghost appears


def with_playtests(view: View, viewer: PlaytestViewer) -> View:
    if viewer.collection is None:
        return view
    if viewer.opened:
        return _with_opened_run(view, viewer, viewer.opened)
    crowd, lines = _paths_and_pins(viewer, viewer.shown), _highlight_lines(view, viewer)
    if not viewer.in_overview:
        return replace(view, crowd=crowd, lines=(*lines, *view.lines))
    ghosts = viewer.overview.ghosts if "ghosts" in viewer.filter.layers else None
    return replace(
        view,
        level=view.level.with_values(_OVERVIEW_OVERRIDES),
        snapshot=viewer.overview.snapshot(view.level),
        crowd=crowd._replace(ghosts=ghosts, replaces_player=True),
        lines=lines,
        marker=view.marker if view.level.params.camera.mode == "side" else None,
        flying=True,
        trails=(),
        reach_mask=None,
    )


def _paths_and_pins(viewer: PlaytestViewer, shown: ShownRuns) -> Crowd:
    layers = viewer.filter.layers
    pins = tuple(each for kind, each in shown.pins.items() if kind in layers and len(each.counts))
    return Crowd(paths=shown.paths if "paths" in layers else None, pins=pins)


def _with_opened_run(view: View, viewer: PlaytestViewer, opened: OpenedRun) -> View:
    """Add the run's stored path, and its ghost wherever the player is not on it."""
    crowd = _paths_and_pins(viewer, opened.shown)._replace(paths=opened.shown.paths)
    if view.editing:
        return replace(view, crowd=crowd)
    snapshot, layout = view.snapshot, view.level.layout
    tick = snapshot.tick - snapshot.lag
    x, y = opened.run.path.position(tick)
    if math.hypot(*offsets_from(np.array((x, y)), np.array(snapshot.player.at), layout.periods)) > _MIN_SEPARATION:
        crowd = crowd._replace(ghosts=opened.shown.tracks.ghosts_at(tick))
    view = replace(view, crowd=crowd, reach_mask=None)
    if not opened.has_parted_by(snapshot.tick):
        return _looking_towards_event(view, opened.moment, tick)
    view = replace(view, lines=(*_path_lines(view, opened.run, tick), *view.lines))
    if not opened.follows_stored_path:
        return view
    return replace(view, snapshot=replace(snapshot, focus=(x, max(y, opened.shown.lowest))), flying=True)


def _looking_towards_event(view: View, moment: RunMoment, tick: float) -> View:
    """Frame both the player and the event's place where the run opens, and ease back to the player by the event."""
    event, periods = moment.event, view.level.layout.periods
    if event is None or abs(tick - moment.tick) >= (lead := event.tick - moment.tick):
        return view
    half = offsets_from(np.array(moment.run.path.position(moment.tick)), np.array(event.at, float), periods) / 2
    weight = (1 - abs(tick - moment.tick) / lead) / max(math.hypot(*half) / _MAX_LOOK_AHEAD, 1)
    focus = wrap_point((weight * half + view.snapshot.focus).tolist(), periods)
    return replace(view, snapshot=replace(view.snapshot, focus=focus))


def _highlight_lines(view: View, viewer: PlaytestViewer) -> tuple[LineSet, ...]:
    """Emphasise the part of a run that the cursor points to, or else the followed ghost's path."""
    if moment := viewer.highlighted:
        return _path_lines(view, moment.run, moment.event.tick if moment.event else viewer.overview.tick)
    camera = viewer.overview.camera
    follows = viewer.in_overview and camera.mode == "ghost"
    return _path_lines(view, camera.run, viewer.overview.tick) if follows and camera.run else ()


def _path_lines(view: View, run: Playtest, tick: float) -> tuple[LineSet, ...]:
    path = run.path
    part = slice(*path.ticks.searchsorted([tick - _HIGHLIGHT_SPAN, tick + _HIGHLIGHT_SPAN]))
    segments = PlayerPath(path.ticks[part], path.points[part], path.breaks[part]).segments()
    rise, offset = (0, PATH_LIFT) if view.level.layout.on_floor else (PATH_LIFT, 0)
    strokes = (PANEL_COLOR, 7), ("#ffffff", 5.5), (OUTCOME_COLORS[run.outcome], 3)
    return tuple(LineSet(segments + (0, rise), color, width, offset, single_lap=True) for color, width in strokes)
