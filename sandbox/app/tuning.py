"""Parameter values set while playing, on top of those from the files and the command line."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sandbox.app.draft import Draft
from sandbox.level.declaring import Parameter, Value
from sandbox.level.document import Document, Place
from sandbox.level.layers import Layer, given_layer, read_layer, with_parameter
from sandbox.level.loading import Level, LevelFiles
from sandbox.level.params import Params
from sandbox.level.paths import display_path
from sandbox.level.text import TextFile

PANEL, KEYS, DEFAULT, PINNED = "panel", "keys", "default", "pinned"


class Tuning:
    def __init__(self, files: LevelFiles, settings: Mapping[str, str], machine: Layer) -> None:
        """`machine` holds the defaults that suit this computer, which any file overrides."""
        self.files, self._machine = files, machine
        self._given = given_layer(files.declared, "--set", settings)
        # Those of a bend that cannot be read yet are taken in when it can.
        self._waiting = {name: value for name, value in settings.items() if name not in self._given.values}
        self.tuned: dict[str, Value] = {}  # by sliders; these are saved
        self.passing: dict[str, Value] = {}  # by keys and the mouse, such as the wrap toggle; these are not
        self.pinned: dict[str, Value] = {}  # a whole set, to compare with; never saved
        self.showing_pinned = False
        self.draft = Draft(files)
        self._params_read = False

    @property
    def unsaved(self) -> int:
        return len(self.tuned) + self.draft.unsaved

    @property
    def given(self) -> Mapping[str, Value]:
        return self._given.values

    @property
    def shared_tuning(self) -> dict[str, Value]:
        """What is being tried that, once saved, would be in params.json, and so in the other levels too."""
        tried = self.tuned | (self._pinned_changes() if self.showing_pinned else {})
        return {name: value for name, value in tried.items() if name not in self.files.own.values}

    def pin(self) -> None:
        self.pinned, self.showing_pinned = dict(self._params(self._later_layers()[:-1]).values), False

    def adopt_pinned(self) -> None:
        for name, value in self._pinned_changes().items():
            self.tune(name, value)
        self.showing_pinned = False

    def level(self) -> Level:
        return self.draft.over(self.files.level(*self._later_layers(), first=self._machine))

    def other_values(self) -> dict[str, Value]:
        """Where the set that is not shown, pinned or current, differs from the one that is."""
        changes = self._pinned_changes() if self.pinned else {}
        if self.showing_pinned:
            current = self._params([self._given, Layer(PANEL, self.tuned)])
            changes = {name: current[name] for name in changes}
        return {name: value for name, value in changes.items() if name not in self.passing}

    def source(self, name: str) -> str:
        layers = [self._machine, self.files.shared, self.files.own, *self._later_layers()]
        return next((layer.label for layer in reversed(layers) if name in layer.values), DEFAULT)

    def without_passing(self, name: str) -> Value:
        return self._params(self._later_layers()[:-1])[name]

    def tune(self, name: str, value: Value) -> None:
        self.showing_pinned = False  # or the change would not show
        self.passing.pop(name, None)
        self.tuned.pop(name, None)
        if value != self.without_passing(name):  # or there is nothing to save
            self.tuned[name] = value

    def reset(self, name: str) -> None:
        """Undo what was set while playing; or, if nothing was, go back to the default."""
        self.showing_pinned = False
        if name in self.tuned or name in self.passing:
            self.tuned.pop(name, None)
            self.passing.pop(name, None)
        else:
            self.tuned[name] = self.files.declared[name].default

    def reread(self) -> list[str]:
        """Read the files again. An edit beats an earlier slider move. Returns a note for each hidden edit."""
        files = self.files
        before, declared = (files.shared, files.own), files.declared
        readable = self.has_read_params(), files.has_level
        files.read()
        self._take_waiting()
        layers = [files.shared, files.own, self._given]
        edits = [
            (name, 0, "its bend")
            for name, each in files.declared.items()
            if each.default != declared.get(name, each).default
        ]
        for index, (old, new) in enumerate(zip(before, layers, strict=False), 1):
            names = [name for name in {**old.values, **new.values} if old.values.get(name) != new.values.get(name)]
            if readable[index - 1]:  # mending a file that has never been read edits none of its values
                edits += [(name, index, new.label) for name in names]
        notes, self.showing_pinned = self.draft.rebase(), self.showing_pinned and not edits
        for name, above, label in edits:
            self.tuned.pop(name, None)
            self.passing.pop(name, None)
            if hider := next((layer for layer in reversed(layers[above:]) if name in layer.values), None):
                winning = Parameter.written(hider.values[name])
                notes.append(f"Your edit of {name} in {label} is hidden: {hider.label} sets it to {winning}.")
        return notes

    def save(self) -> list[str]:
        """Write each tuned value to the file that it came from, or else to params.json. Returns what was done.

        Raises LevelError or OSError, and then the values that were not written stay tuned.
        """
        files, notes = self.files, self.draft.save()
        own = {name: value for name, value in self.tuned.items() if name in files.own.values}
        shared = {name: value for name, value in self.tuned.items() if name not in own}
        try:
            for path, place, values in ((files.params_path, (), shared), (files.own_path, ("params",), own)):
                if values:
                    self._write(path, place, values)
                    notes.append(f"Saved {', '.join(values)} to {path.name}.")
                    self._forget(values)
        finally:
            files.read()
            self.draft.rebase()
        return notes

    def has_read_params(self) -> bool:
        """Whether params.json has ever been read without fault."""
        broken = any(each.source == display_path(self.files.params_path) for each in self.files.problems)
        self._params_read |= not broken
        return self._params_read

    def _take_waiting(self) -> None:
        for name in [name for name in self._waiting if name in self.files.declared]:
            with suppress(ValueError):
                value = self.files.declared[name].read(self._waiting.pop(name))
                self._given = Layer(self._given.label, {**self._given.values, name: value})

    def _write(self, path: Path, place: Place, values: Mapping[str, Value]) -> None:
        # Read it afresh, so that an edit made a moment ago is kept, and a broken file is left alone.
        document = (
            Document.read(path) if path.exists() or path == self.files.path else Document(TextFile(path, "{\n}\n"))
        )
        read_layer(self.files.declared, document, place)
        for name, value in values.items():
            document = with_parameter(document, place, name, value)
        document.file.save()

    def _forget(self, saved: Mapping[str, Value]) -> None:
        for name in saved:
            del self.tuned[name]
        # The saved value is the one that was being played; --set must not bring its own back.
        self._given = Layer(
            self._given.label, {name: value for name, value in self._given.values.items() if name not in saved}
        )

    def _later_layers(self) -> list[Layer]:
        pinned = Layer(PINNED, self._pinned_changes() if self.showing_pinned else {})
        return [self._given, Layer(PANEL, self.tuned), pinned, Layer(KEYS, self.passing)]

    def _pinned_changes(self) -> dict[str, Value]:
        current = self._params([self._given, Layer(PANEL, self.tuned)]).values
        return {name: value for name, value in self.pinned.items() if current.get(name, value) != value}

    def _params(self, later: list[Layer]) -> Params:
        return self.files.level(*later, first=self._machine).params
