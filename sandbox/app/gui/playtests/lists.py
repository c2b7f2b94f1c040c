"""The Playtests page's lists: marks, deaths, runs, and the files that were left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from imgui_bundle import ImVec2, ImVec4, imgui
from imgui_bundle import icons_fontawesome_4 as icons

from sandbox.analysis.playtests.formatting import count_text, place_text, tick_text
from sandbox.analysis.playtests.places import Incident, Landmarks
from sandbox.app.gui.editor.section import EditorSection, SectionParts
from sandbox.app.gui.playtests.labels import DOT_ICON, EVENT_ICONS, outcome_color, run_name, run_summary
from sandbox.app.gui.tabs import draw_tabs
from sandbox.app.gui.widgets import ACCENT, DIM, TEXT, clip_text, draw_text, gui_color, text_tooltip
from sandbox.app.playtests.opened_run import RunMoment
from sandbox.app.playtests.runs.events import Cluster, RunEvent
from sandbox.app.playtests.runs.shown_runs import ShownRuns
from sandbox.level.playtests.collection import SkippedFile
from sandbox.level.playtests.run import Playtest
from sandbox.util.caching import Memo

ItemT = TypeVar("ItemT")

_ROW_HEIGHT, _ROW_GAP, _TEXT_LEFT, _BUTTON_SIZE = 40, 3, 28, 26  # points
_ROW_BG, _SELECTED_BG = gui_color("#283149"), gui_color("#3a5688")
_MAX_LINE = 160  # characters; more would be clipped anyway


class RunLists(EditorSection):
    """Draws one of the lists. A click on a row opens its run, and its button moves the camera."""

    def __init__(self, parts: SectionParts) -> None:
        super().__init__(parts)
        self._viewer, self.tab = parts.actions.playtests, "Marks"
        self._shown: ShownRuns | None = None  # in the last frame
        self._landmarks = Memo[Landmarks]()

    def draw(self) -> None:
        shown, collection = self._viewer.shown, self._viewer.collection
        left_out = self._viewer.filter.left_out(collection) if collection else []
        marks = tuple(shown.events["mark"])
        counts = {"Marks": len(marks), "Deaths": len(shown.events["death"]), "Runs": len(shown.runs)}
        counts |= {"Left out": len(left_out)} if left_out else {}
        if self.tab not in counts or (shown is not self._shown and not counts[self.tab]):
            self.tab = next((name for name, count in counts.items() if count), "Runs")
        self._shown = shown
        self.tab = draw_tabs({name: f"{name} {count}" for name, count in counts.items()}, self.tab, self.centres)
        imgui.begin_child(f"list of {self.tab}")
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(_ROW_GAP, _ROW_GAP))
        if not counts[self.tab]:
            draw_text(f"No {self.tab.lower()} to show in this level.", DIM, 0)
        elif self.tab == "Marks":
            for index, mark in _visible_rows(marks):
                self._draw_mark(index, mark, marks)
        elif self.tab == "Deaths":
            for index, cluster in _visible_rows(shown.clusters["death"]):
                self._draw_deaths(index, cluster)
        elif self.tab == "Runs":
            for index, run in _visible_rows(shown.runs):
                self._draw_run(index, run)
        else:
            for index, file in _visible_rows(left_out):
                self._draw_left_out(index, file)
        imgui.pop_style_var()
        imgui.end_child()

    def _draw_mark(self, index: int, mark: RunEvent, marks: tuple[RunEvent, ...]) -> None:
        lines = mark.note or "No note", f"{tick_text(mark.tick)}, {run_name(mark.run)}"
        moment = RunMoment.before(mark, marks)
        self._draw_moment(f"mark {index}", moment, EVENT_ICONS["mark"], lines, self._opened_event() is mark)
        self._draw_look_button(f"mark {index}", mark.at)

    def _draw_deaths(self, index: int, cluster: Cluster) -> None:
        events, opened = cluster.events, self._opened_event()
        players = count_text(len({each.run.session for each in events}), "player")
        cause = self._cause_of_death(events[0])
        lines = (
            f"{count_text(len(events), 'death')}{': ' * bool(cause)}{cause}",
            f"{players}, at {place_text(cluster.place)}",
        )
        moment = RunMoment.before(events[0], events)
        self._draw_moment(
            f"deaths {index}", moment, EVENT_ICONS["death"], lines, any(each is opened for each in events)
        )
        self._draw_look_button(f"deaths {index}", cluster.at)

    def _cause_of_death(self, event: RunEvent) -> str:
        runs = self._viewer.level_runs
        assert runs is not None
        landmarks = self._landmarks.get(runs, lambda: Landmarks(runs.level.layout))
        return landmarks.cause_of_death(Incident(event.run, event.tick, event.place))

    def _draw_run(self, index: int, run: Playtest) -> None:
        viewer, camera = self._viewer, self._viewer.overview.camera
        lines, icon = (run_summary(run), f"{run_name(run)}, on {run.system}"), (DOT_ICON, outcome_color(run.outcome))
        self._draw_moment(f"run {index}", RunMoment(run), icon, lines, bool(viewer.opened and viewer.opened.run is run))
        followed = camera.mode == "ghost" and camera.run is run
        if self._draw_button(f"follow run {index}", icons.ICON_FA_VIDEO, "Follow its ghost", active=followed):
            viewer.follow(run)

    def _draw_left_out(self, index: int, file: SkippedFile) -> None:
        icon = icons.ICON_FA_EXCLAMATION_TRIANGLE, ACCENT if file.kind == "damaged" else DIM
        self._draw_row(f"left out {index}", icon, (file.source, file.reason), selected=False, margin=0)

    def _opened_event(self) -> RunEvent | None:
        return self._viewer.opened.moment.event if self._viewer.opened else None

    def _draw_moment(
        self, name: str, moment: RunMoment, icon: tuple[str, ImVec4], lines: tuple[str, str], selected: bool
    ) -> None:
        if self._draw_row(name, icon, lines, selected=selected, margin=_BUTTON_SIZE + _ROW_GAP):
            self._viewer.open(moment)
        if imgui.is_item_hovered():
            self._viewer.highlighted = moment

    def _draw_look_button(self, name: str, at: tuple[float, float]) -> None:
        if not self._draw_button(f"look at {name}", icons.ICON_FA_CROSSHAIRS, "Look at this place"):
            return
        if self.session.editing:
            self.editor_input.camera.look_at(at)
        else:
            self._viewer.look_at(at)

    def _draw_button(self, name: str, icon: str, tooltip: str, *, active: bool = False) -> bool:
        imgui.same_line()
        imgui.push_style_color(imgui.Col_.button, _SELECTED_BG if active else _ROW_BG)
        imgui.push_style_color(imgui.Col_.text, TEXT if active else DIM)
        clicked = imgui.button(f"{icon}##{name}", ImVec2(_BUTTON_SIZE, _ROW_HEIGHT))
        imgui.pop_style_color(2)
        self.centres.note(name)
        text_tooltip(tooltip)
        return clicked

    def _draw_row(
        self, name: str, icon: tuple[str, ImVec4], lines: tuple[str, str], *, selected: bool, margin: float
    ) -> bool:
        """Draw a button with two lines of text. They never pass through a label or a format string."""
        width = max(imgui.get_content_region_avail().x - margin, 1)
        imgui.push_style_color(imgui.Col_.button, _SELECTED_BG if selected else _ROW_BG)
        clicked = imgui.button(f"##{name}", ImVec2(width, _ROW_HEIGHT))
        imgui.pop_style_color()
        self.centres.note(name)
        corner, draw_list = imgui.get_item_rect_min(), imgui.get_window_draw_list()
        draw_list.add_text(ImVec2(corner.x + 8, corner.y + 4), imgui.get_color_u32(icon[1]), icon[0])
        clipped = tuple(clip_text(each[:_MAX_LINE], width - _TEXT_LEFT - 4) for each in lines)
        for text, color, y in zip(clipped, (TEXT, DIM), (4, 21), strict=True):
            draw_list.add_text(ImVec2(corner.x + _TEXT_LEFT, corner.y + y), imgui.get_color_u32(color), text)
        if clipped != lines:
            text_tooltip("\n".join(lines))
        return clicked


def _visible_rows(items: Sequence[ItemT]) -> Iterator[tuple[int, ItemT]]:
    """Yield only the items that are scrolled into view, with their indices."""
    clipper = imgui.ListClipper()
    clipper.begin(len(items), _ROW_HEIGHT + _ROW_GAP)
    while clipper.step():
        yield from ((index, items[index]) for index in range(clipper.display_start, clipper.display_end))
