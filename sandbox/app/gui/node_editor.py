"""The terrain's graph as boxes and wires, with the chosen box's values under it."""

from __future__ import annotations

from typing import Any

from imgui_bundle import ImVec2, ImVec4, imgui
from imgui_bundle import imgui_node_editor as nodes

from sandbox.app.actions.editing import EditorActions
from sandbox.app.desk import Desk
from sandbox.app.draft import Values
from sandbox.app.gui.node_layout import arranged
from sandbox.app.gui.node_values import controls, unwired
from sandbox.app.gui.previews import Preview, Previews
from sandbox.app.gui.style import ACCENT, DIM, GOOD, TEXT, tone, unmarked, words, zoomable_font
from sandbox.app.workbench import Workbench
from sandbox.level.document import Place
from sandbox.level.graph import NODES
from sandbox.level.nodes import OPERATORS, Node, Wired, is_name
from sandbox.level.problems import LevelError
from sandbox.level.terrain import Scatter, Terrain
from sandbox.state import Point

_PREVIEW, _SOCKETS = 56, 52  # points across
_VALUES = 178  # points of height
_NUMBER_WIRE, _COLOR_WIRE = tone("#8fbcf7"), tone("#f2a541")
_HINT = "Drag from dot to dot to wire. Right-drag pans, the wheel zooms. Click a box for its values."


class NodeEditor:
    def __init__(self, bench: Workbench, desk: Desk, history: EditorActions) -> None:
        self._bench, self._desk, self._history = bench, desk, history
        self._previews = Previews()
        self._context: Any = None
        self._font = zoomable_font()
        self._numbers: dict[Place, int] = {}  # of boxes, pins and wires, as the library wants them
        self._placed: set[Place] = set()
        self._fit_in = 0  # frames; boxes have no size until they have been drawn
        self._just_added: Place = ()
        self.chosen: Place | None = None
        self.on_screen: dict[Place, Point] = {}  # the middle of each box, and of each pin

    def build(self, terrain: Terrain) -> None:
        boxes = _boxes(terrain)
        nodes.set_current_editor(self._context or self._start())
        self._toolbar(terrain, boxes)
        imgui.push_font(self._font, 0)
        nodes.begin("graph", ImVec2(0, max(imgui.get_content_region_avail().y - _VALUES, 60)))
        self._lay_out(boxes)
        bench = self._bench
        previews = self._previews.of(bench.level.layout, bench.simulation.snapshot.player.at)
        for place, wired in boxes.items():
            self._box(place, wired, previews.get(str(place[-1])) if isinstance(wired, Node) else None)
        self._wires(boxes, previews)
        self._follow_the_mouse(boxes)
        nodes.end()
        imgui.pop_font()
        self._fit_in -= 1
        if self._fit_in == 0:
            nodes.navigate_to_content(0)
        self.on_screen = {place: (*nodes.canvas_to_screen(ImVec2(*at)),) for place, at in self.on_screen.items()}
        self._values(terrain, boxes)

    def reset(self) -> None:
        """For another level."""
        self._placed, self.chosen = set(), None

    def free(self) -> None:
        self._previews.free()
        if self._context:
            nodes.destroy_editor(self._context)

    def change(self, values: Values) -> None:
        bench = self._bench
        try:
            bench.tuning.draft.set_values(values)
        except LevelError as error:
            self._desk.say(f"Not changed: {error.problems[0].message}", warning=True)
        bench.apply()

    def add(self, terrain: Terrain, op: str) -> None:
        name = next(each for number in range(1, 999) if (each := f"{op}_{number}") not in terrain.nodes)
        required = [key for key, field in OPERATORS[op].model_fields.items() if field.is_required()]
        self.change({(*NODES, name): {"op": op} | dict.fromkeys(required, 0)})
        self._just_added = (*NODES, name)

    def delete_chosen(self, terrain: Terrain) -> None:
        if self.chosen and isinstance((boxes := _boxes(terrain)).get(self.chosen), Node):
            self.delete(boxes, self.chosen)

    def delete(self, boxes: dict[Place, Wired], place: Place) -> None:
        """What it fed gets a plain value instead."""
        cut = {
            (*user, key): unwired(wired.sockets()[key].takes == "color" or self._is_colored(place))
            for user, wired in boxes.items()
            for key, source in wired.sources().items()
            if source == place[-1]
        }
        self.change({place: None} | cut)

    def _is_colored(self, place: Place) -> bool:
        bench = self._bench
        return self._previews.of(bench.level.layout, bench.simulation.snapshot.player.at)[str(place[-1])].span is None

    def _start(self) -> Any:
        config = nodes.Config()
        config.settings_file = ""  # leave no file in the user's folder
        self._context = nodes.create_editor(config)
        nodes.set_current_editor(self._context)
        nodes.enable_shortcuts(False)  # the keys go on playing the game
        style = nodes.get_style()
        style.node_rounding, style.node_padding, style.link_strength = 7, ImVec4(7, 5, 7, 5), 60
        colors = {
            "bg": tone("#171d2c"),
            "grid": tone("#ffffff", 0.03),
            "node_bg": tone("#2b3650", 0.8),  # a wire that goes behind still shows
            "node_border": tone("#465577"),
            "sel_node_border": ACCENT,
        }
        for name, color in colors.items():
            style.set_color_(getattr(nodes.StyleColor, name), color)
        return self._context

    def _number(self, *key: str | int) -> int:
        return self._numbers.setdefault(key, len(self._numbers) + 1)

    def _toolbar(self, terrain: Terrain, boxes: dict[Place, Wired]) -> None:
        imgui.set_next_item_width(120)
        if imgui.begin_combo("##add", "Add a node", imgui.ComboFlags_.height_largest):
            for op, model in OPERATORS.items():
                if imgui.selectable(op, False)[0]:
                    self.add(terrain, op)
                imgui.set_item_tooltip(unmarked(model.__doc__))
            imgui.end_combo()
        if _button("Delete node", self.chosen is not None and isinstance(boxes.get(self.chosen), Node)):
            self.delete_chosen(terrain)
        if _button("Undo", bool(self._bench.tuning.draft.done)):
            self._history.undo()
        if _button("Tidy", True):
            self._placed = set()

    def _lay_out(self, boxes: dict[Place, Wired]) -> None:
        """The file holds no positions. Boxes that are already out stay where they are."""
        if not boxes.keys() <= self._placed:
            for place, at in arranged(boxes, self._placed).items():
                nodes.set_node_position(nodes.NodeId(self._number("box", *place)), ImVec2(*at))
            self._placed, self._fit_in = self._placed | set(boxes), 3

    def _box(self, place: Place, wired: Wired, preview: Preview | None) -> None:
        nodes.begin_node(nodes.NodeId(self._number("box", *place)))
        start = imgui.get_cursor_screen_pos()
        self.on_screen[place] = start.x + 20, start.y + 7
        words(_title(place, wired), TEXT if preview else GOOD)
        imgui.begin_group()
        for key in filter(wired.uses, wired.sockets()):
            self._pin((*place, key), nodes.PinKind.input, wired.sockets()[key].takes == "color", key)
        imgui.dummy(ImVec2(_SOCKETS, 0))
        imgui.end_group()
        if preview and isinstance(wired, Node):
            imgui.same_line(0, 4)
            imgui.image(imgui.ImTextureRef(preview.texture.handle), ImVec2(_PREVIEW, _PREVIEW))
            imgui.same_line(0, 4)
            self._pin((*place, ""), nodes.PinKind.output, preview.span is None, "")
            words(
                wired.op
                + (f"  {preview.span[0]:.2g} to {preview.span[1]:.2g}".replace("e+0", "e") if preview.span else ""),
                DIM,
            )
        nodes.end_node()

    def _pin(self, place: Place, kind: nodes.PinKind, colored: bool, label: str) -> None:
        nodes.begin_pin(nodes.PinId(self._number("pin", *place)), kind)
        start, height = imgui.get_cursor_screen_pos(), imgui.get_text_line_height() if label else _PREVIEW
        middle = self.on_screen[place] = start.x + 6, start.y + height / 2
        nodes.pin_pivot_rect(ImVec2(*middle), ImVec2(*middle))
        imgui.dummy(ImVec2(12, height))
        imgui.get_window_draw_list().add_circle_filled(
            ImVec2(*middle), 5, imgui.get_color_u32(_COLOR_WIRE if colored else _NUMBER_WIRE)
        )
        if label:
            imgui.same_line(0, 3)
            words(label)
        nodes.end_pin()

    def _wires(self, boxes: dict[Place, Wired], previews: dict[str, Preview]) -> None:
        for place, wired in boxes.items():
            for key, source in wired.sources().items():
                if is_name(source) and (preview := previews.get(str(source))):
                    start, end = self._number("pin", *NODES, str(source), ""), self._number("pin", *place, key)
                    color = _NUMBER_WIRE if preview.span else _COLOR_WIRE
                    nodes.link(
                        nodes.LinkId(self._number("wire", start, end)), nodes.PinId(start), nodes.PinId(end), color, 2
                    )

    def _follow_the_mouse(self, boxes: dict[Place, Wired]) -> None:
        numbers = {self._number("box", *place): place for place in boxes}
        if self._just_added in boxes:
            nodes.select_node(nodes.NodeId(self._number("box", *self._just_added)))
            self._just_added = ()
        self.chosen = next((numbers[each.id()] for each in nodes.get_selected_nodes() if each.id() in numbers), None)
        if nodes.begin_create(ACCENT, 2):
            ends = nodes.PinId(), nodes.PinId()
            if nodes.query_new_link(*ends) and all(each.id() for each in ends):
                places = {number: key[1:] for key, number in self._numbers.items()}
                giver, taker = sorted((places[each.id()] for each in ends), key=lambda place: place[-1] != "")
                if giver[-1] != "" or taker[-1] == "":
                    nodes.reject_new_item(tone("#e2483d"), 2)
                elif nodes.accept_new_item():
                    self.change({taker: giver[-2]})
            nodes.end_create()

    def _values(self, terrain: Terrain, boxes: dict[Place, Wired]) -> None:
        imgui.begin_child("values")
        if (place := self.chosen) is not None and (wired := boxes.get(place)):
            words(_title(place, wired), ACCENT)
            imgui.same_line()
            words(unmarked(type(wired).__doc__), DIM, 0)
            imgui.push_id(str(place))
            hidden = () if self._bench.level.layout.on_floor else ("solid",)
            controls(wired, list(terrain.nodes), hidden, lambda key, value: self.change({(*place, key): value}))
            imgui.pop_id()
        else:
            words(_HINT, DIM, 0)
            words(
                "Each picture is the land round the player from above: black is its least, and white its most.", DIM, 0
            )
        imgui.end_child()


def _boxes(terrain: Terrain) -> dict[Place, Wired]:
    return {(*NODES, name): node for name, node in terrain.named} | dict(terrain.users())


def _button(label: str, enabled: bool) -> bool:
    imgui.same_line()
    imgui.begin_disabled(not enabled)
    pressed = imgui.button(label)
    imgui.end_disabled()
    return pressed


def _title(place: Place, wired: Wired) -> str:
    if isinstance(wired, Scatter):
        return f"scatter: {'model' if wired.model else wired.shape if wired.type == 'scenery' else wired.type}"
    return str(place[-1])
