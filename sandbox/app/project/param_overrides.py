"""Parameter values set while playing, on top of those from the files and the command line."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sandbox.app.edits.buffer import EditBuffer
from sandbox.level.files.paths import display_path
from sandbox.level.files.text_file import TextFile
from sandbox.level.loading import Level, LevelFiles
from sandbox.level.params.builtin import Params
from sandbox.level.params.parameter import Parameter, ParamValue
from sandbox.level.params.sources import ParamSource, parse_param_source, read_param_source, with_parameter
from sandbox.level.parsing.json_document import JsonDocument, JsonPath

PANEL, KEYS, DEFAULT, PINNED = "panel", "keys", "default", "pinned"


class ParamOverrides:
    def __init__(self, files: LevelFiles, settings: Mapping[str, str], machine: ParamSource) -> None:
        """`machine` holds the defaults that suit this computer, which any file overrides."""
        self.files, self._machine_defaults = files, machine
        self._command_line = parse_param_source(files.param_specs, "--set", settings)
        # Those of a bend that cannot be read yet are taken in when it can.
        self._unresolved = {name: value for name, value in settings.items() if name not in self._command_line.values}
        self.tuned: dict[str, ParamValue] = {}  # by sliders; these are saved
        self.temporary: dict[str, ParamValue] = {}  # by keys and the mouse, such as the wrap toggle; these are not
        self.pinned: dict[str, ParamValue] = {}  # a whole set, to compare with; never saved
        self.showing_pinned = False
        self.edits = EditBuffer(files)
        self._params_ever_valid = False

    @property
    def unsaved(self) -> int:
        return len(self.tuned) + self.edits.unsaved

    @property
    def command_line(self) -> Mapping[str, ParamValue]:
        return self._command_line.values

    @property
    def shared_overrides(self) -> dict[str, ParamValue]:
        """What is being tried that, once saved, would be in params.json, and so in the other levels too."""
        tried = self.tuned | (self._pinned_changes() if self.showing_pinned else {})
        return {name: value for name, value in tried.items() if name not in self.files.level_params.values}

    def pin(self) -> None:
        self.pinned, self.showing_pinned = dict(self._resolve(self._override_sources()[:-1]).values), False

    def adopt_pinned(self) -> None:
        for name, value in self._pinned_changes().items():
            self.tune(name, value)
        self.showing_pinned = False

    def level(self) -> Level:
        return self.edits.apply_to(self.files.build_level(*self._override_sources(), first=self._machine_defaults))

    def comparison_values(self) -> dict[str, ParamValue]:
        """Where the set that is not shown, pinned or current, differs from the one that is."""
        changes = self._pinned_changes() if self.pinned else {}
        if self.showing_pinned:
            current = self._resolve([self._command_line, ParamSource(PANEL, self.tuned)])
            changes = {name: current[name] for name in changes}
        return {name: value for name, value in changes.items() if name not in self.temporary}

    def source(self, name: str) -> str:
        layers = [self._machine_defaults, self.files.shared_params, self.files.level_params, *self._override_sources()]
        return next((layer.label for layer in reversed(layers) if name in layer.values), DEFAULT)

    def persistent_value(self, name: str) -> ParamValue:
        return self._resolve(self._override_sources()[:-1])[name]

    def tune(self, name: str, value: ParamValue) -> None:
        self.showing_pinned = False  # or the change would not show
        self.temporary.pop(name, None)
        self.tuned.pop(name, None)
        if value != self.persistent_value(name):  # or there is nothing to save
            self.tuned[name] = value

    def reset(self, name: str) -> None:
        """Undo what was set while playing; or, if nothing was, go back to the default."""
        self.showing_pinned = False
        if name in self.tuned or name in self.temporary:
            self.tuned.pop(name, None)
            self.temporary.pop(name, None)
        else:
            self.tuned[name] = self.files.param_specs[name].default

    def reload(self) -> list[str]:
        """Read the files again. An edit beats an earlier slider move. Returns a note for each hidden edit."""
        files = self.files
        before, declared = (files.shared_params, files.level_params), files.param_specs
        readable = self.has_read_params(), files.has_level
        files.read()
        self._resolve_command_line()
        layers = [files.shared_params, files.level_params, self._command_line]
        edits = [
            (name, 0, "its bend")
            for name, each in files.param_specs.items()
            if each.default != declared.get(name, each).default
        ]
        for index, (old, new) in enumerate(zip(before, layers, strict=False), 1):
            names = [name for name in {**old.values, **new.values} if old.values.get(name) != new.values.get(name)]
            if readable[index - 1]:  # mending a file that has never been read edits none of its values
                edits += [(name, index, new.label) for name in names]
        notes, self.showing_pinned = self.edits.rebase(), self.showing_pinned and not edits
        for name, above, label in edits:
            self.tuned.pop(name, None)
            self.temporary.pop(name, None)
            if hider := next((layer for layer in reversed(layers[above:]) if name in layer.values), None):
                winning = Parameter.format(hider.values[name])
                notes.append(f"Your edit of {name} in {label} is hidden: {hider.label} sets it to {winning}.")
        return notes

    def save(self) -> list[str]:
        """Write each tuned value to the file that it came from, or else to params.json. Returns what was done.

        Raises LevelError or OSError, and then the values that were not written stay tuned.
        """
        files, notes = self.files, self.edits.save()
        own = {name: value for name, value in self.tuned.items() if name in files.level_params.values}
        shared = {name: value for name, value in self.tuned.items() if name not in own}
        try:
            for path, place, values in ((files.params_path, (), shared), (files.level_params_path, ("params",), own)):
                if values:
                    self._write(path, place, values)
                    notes.append(f"Saved {', '.join(values)} to {path.name}.")
                    self._clear_saved(values)
        finally:
            files.read()
            self.edits.rebase()
        return notes

    def has_read_params(self) -> bool:
        """Whether params.json has ever been read without fault."""
        broken = any(each.source == display_path(self.files.params_path) for each in self.files.problems)
        self._params_ever_valid |= not broken
        return self._params_ever_valid

    def _resolve_command_line(self) -> None:
        for name in [name for name in self._unresolved if name in self.files.param_specs]:
            with suppress(ValueError):
                value = self.files.param_specs[name].parse(self._unresolved.pop(name))
                self._command_line = ParamSource(self._command_line.label, {**self._command_line.values, name: value})

    def _write(self, path: Path, place: JsonPath, values: Mapping[str, ParamValue]) -> None:
        # Read it afresh, so that an edit made a moment ago is kept, and a broken file is left alone.
        document = (
            JsonDocument.read(path)
            if path.exists() or path == self.files.path
            else JsonDocument(TextFile(path, "{\n}\n"))
        )
        read_param_source(self.files.param_specs, document, place)
        for name, value in values.items():
            document = with_parameter(document, place, name, value)
        document.file.save()

    def _clear_saved(self, saved: Mapping[str, ParamValue]) -> None:
        for name in saved:
            del self.tuned[name]
        # The saved value is the one that was being played; --set must not bring its own back.
        self._command_line = ParamSource(
            self._command_line.label,
            {name: value for name, value in self._command_line.values.items() if name not in saved},
        )

    def _override_sources(self) -> list[ParamSource]:
        pinned = ParamSource(PINNED, self._pinned_changes() if self.showing_pinned else {})
        return [self._command_line, ParamSource(PANEL, self.tuned), pinned, ParamSource(KEYS, self.temporary)]

    def _pinned_changes(self) -> dict[str, ParamValue]:
        current = self._resolve([self._command_line, ParamSource(PANEL, self.tuned)]).values
        return {name: value for name, value in self.pinned.items() if current.get(name, value) != value}

    def _resolve(self, later: list[ParamSource]) -> Params:
        return self.files.build_level(*later, first=self._machine_defaults).params
