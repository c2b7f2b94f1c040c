"""Key bindings: what each tool key does, in groups that each take only what they work on."""

from dataclasses import dataclass

from sandbox.app.actions.cursor import CursorActions
from sandbox.app.actions.editing import EditorActions
from sandbox.app.actions.files import FileActions
from sandbox.app.actions.panels import PanelActions
from sandbox.app.actions.playing import PlayActions
from sandbox.app.actions.viewing import ViewActions
from sandbox.app.actions.vr import VrActions


@dataclass(frozen=True)
class Actions:
    """Every group of actions. The GUI's buttons call the same methods as the keys."""

    play: PlayActions
    view: ViewActions
    cursor: CursorActions
    panels: PanelActions
    files: FileActions
    editor: EditorActions
    vr: VrActions
