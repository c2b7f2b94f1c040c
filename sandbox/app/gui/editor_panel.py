"""The panel while editing: the tools, the palette, and the selected object."""

from __future__ import annotations

from collections.abc import Iterable
from typing import get_args

from imgui_bundle import ImVec2, imgui

from sandbox.app.actions.editing import EditorActions
from sandbox.app.editor import commands
from sandbox.app.editor.editor import Editor, Tool
from sandbox.app.editor.entries import Entry, Keys, top_level
from sandbox.app.editor.painting import brushes, tile_layers
from sandbox.app.editor.palette import palette
from sandbox.app.gui import object_form
from sandbox.app.gui.style import ACCENT, DIM, item_middle, literal_label, text_on_hover, tone, words
from sandbox.app.workbench import Workbench
from sandbox.level.document import Place

_COLUMNS = 4
_GRIDS = (0.0, 0.1, 0.25, 0.5, 1.0)  # m


class EditorPanel:
    def __init__(self, editor: Editor, bench: Workbench, history: EditorActions) -> None:
        self._editor, self._bench, self._history = editor, bench, history
        self.on_screen: dict[str, tuple[float, float]] = {}  # the middle of each button, in points

    def toolbar(self) -> None:
        editor = self._editor
        for label, act, steps in (
            ("Undo", self._history.undo, editor.draft.done),
            ("Redo", self._history.redo, editor.draft.undone),
        ):
            imgui.begin_disabled(not steps)
            if self._button(label, 0):
                act()
            imgui.end_disabled()
            imgui.same_line()
        imgui.set_next_item_width(116)
        names = [f"Grid {step:g} m" if step else "No grid" for step in _GRIDS]
        editor.grid = _GRIDS[imgui.combo("##grid", _GRIDS.index(editor.grid), names)[1]]

    def build(self) -> None:
        editor, document = self._editor, self._editor.draft.document
        tools: dict[str, Tool] = {tool.title(): tool for tool in get_args(Tool)}
        editor.tool = tools.get(self._choice(tools, editor.tool.title()) or "", editor.tool)
        if editor.draft.layout.facts["hidden"].any():
            words("Teal outlines are hidden colliders. A picture over one does not change with it.", ACCENT, 0)
        imgui.separator()
        if editor.tool in ("paint", "erase"):
            self._tiles()
            return
        if item := self._choice(
            palette(document, editor.draft.layout), editor.item if editor.tool == "place" else None
        ):
            editor.tool, editor.item = "place", item
        imgui.separator()
        imgui.begin_child("selection")
        if editor.selection:
            self._selection()
        elif editor.tool == "place":
            words("Click in the level to put one down. Escape goes back to selecting.", DIM, 0)
        else:
            words("Click an object, or drag a box round several. Drag the player to move the spawn.", DIM, 0)
        imgui.end_child()

    def _tiles(self) -> None:
        editor, layers = self._editor, tile_layers(self._editor.draft.document)
        editor.tile_layer = min(editor.tile_layer, max(len(layers) - 1, 0))
        if layers[1:]:
            names = [self._layer_name(number, *layer) for number, layer in enumerate(layers, 1)]
            imgui.set_next_item_width(-1)
            editor.tile_layer = imgui.combo("##layer", editor.tile_layer, names)[1]
        signs = {
            f"{sign}  {name}": sign
            for sign, name in brushes(editor.draft.document, editor.tile_layer, editor.draft.layout.on_floor).items()
        }
        chosen = next((label for label, sign in signs.items() if sign == editor.sign and editor.tool == "paint"), None)
        if label := self._choice(signs, chosen):
            editor.tool, editor.sign = "paint", signs[label]
        words("Drag over the level. A layer's legend gives it more signs.", DIM, 0)

    def _layer_name(self, number: int, place: Place, keys: Keys) -> str:
        """An imported layer has its name in its notes."""
        notes = keys.get("notes")
        name = literal_label(notes[:32]) if isinstance(notes, str) and notes.isprintable() else ""
        return f"{name or f'Layer {number}'}, on line {self._editor.draft.document.problem(place, '').line}"

    def _selection(self) -> None:
        editor, level = self._editor, self._bench.level
        entry = Entry.of(level.document, level.layout, editor.selection[-1])
        words(
            entry.kind
            if len(editor.selection) == 1
            else f"{len(editor.selection)} objects; the last is a {entry.kind}",
            ACCENT,
        )
        imgui.same_line()
        words(f"{level.document.file.path.name}, line {level.document.problem(('objects', entry.index), '').line}", DIM)
        acts = {"Duplicate": commands.duplicated, "Make a group": commands.grouped, "Delete": commands.deleted}
        if label := self._choice(acts, None):
            editor.run(acts[label])
            return
        shown = editor.pending.get(entry.index, entry.keys)
        imgui.push_id(entry.index)
        keys = object_form.build(entry, shown, level.layout.on_floor)
        imgui.pop_id()
        if entry.thing is None and keys.get("name", shown["name"]) not in top_level(level.document, "groups"):
            editor.commit(commands.renamed_group(level.document, shown["name"], keys["name"]))
        elif keys != shown:
            self._change(entry, shown, keys)

    def _change(self, last: Entry, before: dict[str, object], after: dict[str, object]) -> None:
        """The others of its type get the same, but keep their own places and ids."""
        editor, changes = self._editor, {}
        changed = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)} - {
            "at",
            "id",
            "path",
        }
        for entry in editor.entries()[:-1]:
            if entry.kind == last.kind and changed:
                kept = {key: value for key, value in entry.keys.items() if key in after or key not in changed}
                changes[entry.index] = kept | {key: after[key] for key in changed if key in after}
        editor.show(changes | {last.index: after})

    def _choice(self, labels: Iterable[str], chosen: str | None) -> str | None:
        """Rows of buttons. Returns the one that was clicked."""
        width = (imgui.get_content_region_avail().x - imgui.get_style().item_spacing.x * (_COLUMNS - 1)) / _COLUMNS
        clicked = None
        for index, label in enumerate(labels):
            if index % _COLUMNS:
                imgui.same_line()
            imgui.push_style_color(imgui.Col_.button, tone("#3f74c4" if label == chosen else "#323d57"))
            imgui.push_id(label.encode(errors="surrogatepass").hex())  # two names may be drawn alike
            clicked = label if self._button(label, width) else clicked
            imgui.pop_id()
            imgui.pop_style_color()
        return clicked

    def _button(self, label: str, width: float) -> bool:
        pressed = imgui.button(text := literal_label(label), ImVec2(width, 0))
        if 0 < width < imgui.calc_text_size(text).x + 2 * imgui.get_style().frame_padding.x:  # it is cut short
            text_on_hover(label)
        self.on_screen[label] = item_middle()
        return pressed
