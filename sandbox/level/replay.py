"""Replays: the inputs and the outside changes of a run, by tick, and their JSON files."""

from __future__ import annotations

import json
import os
import re
import weakref
import zlib
from bisect import bisect_right
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from sandbox.level.carried_state import CarriedState, carried_json, read_carried
from sandbox.level.files.errors import LevelError, Problem, closest_match, format_value, raise_if_any, suggest
from sandbox.level.files.limits import REPLAY_ENTRIES, REPLAY_TICKS
from sandbox.level.files.paths import PROJECT_NAME, PathLike, as_path, display_path, find_replay, shell_join
from sandbox.level.files.text_file import TextFile
from sandbox.level.level_data import LevelData
from sandbox.level.level_reader import read_level_data
from sandbox.level.loading import Level
from sandbox.level.params.builtin import RECORDED_PARAMS
from sandbox.level.params.parameter import ParamValue
from sandbox.level.params.sources import read_param_source
from sandbox.level.parsing.fields import (
    FORMAT_VERSION,
    AnyCase,
    Boolean,
    FileModel,
    InputAxis,
    Integer,
    Number,
    Position,
    Speed,
    Stick,
    ThreeNumbers,
    Version,
)
from sandbox.level.parsing.json_document import JsonDocument, JsonPath, normalize_word
from sandbox.level.parsing.json_edit import RawJson, format_multiline, with_value
from sandbox.level.parsing.playtest_format import PlaytestError, validate_playtest
from sandbox.level.parsing.validation import DocumentReader
from sandbox.level.scripts.registry import BUILTIN_REGISTRY, Registry
from sandbox.state import MOVEMENT_BUTTONS, TICK_RATE, Command, Snapshot
from sandbox.util.caching import Memo
from sandbox.util.text import plain_text
from sandbox.util.types import Point

Tick = Annotated[Integer, Field(ge=0, le=10**9)]

HASH_DIGITS = 4  # per tick, so one divergence in 65,536 is reported a tick late

_Rate = Annotated[Number, Field(ge=-1e5, le=1e5)]

_ANALOGUE_KEYS = ("stick", "move", "turn", "grab", "twist", "throw")

# Keeps the last few parsed revisions alive, so that scrubbing does not parse one every frame.
_recently_decompressed: deque[object] = deque(maxlen=4)


def _parse_hashes(text: str) -> str:
    if len(text) % HASH_DIGITS or not re.fullmatch("[0-9a-fA-F]*", text):
        raise ValueError(f"should be hexadecimal digits, {HASH_DIGITS} for each tick")
    return text.lower()


class ReplayFile(FileModel):
    """The top-level object of a replay file."""

    version: Version = Field(default=1, description="The format's version.")
    inputs: list[Any] = Field(description="The inputs, in tick order. Each holds until the next.")
    events: list[Any] = Field(default_factory=list, description="Changes made during the run, in order.")
    ticks: Tick | None = Field(default=None, description="The length in ticks; by default, up to the last entry.")
    hashes: list[Annotated[str, AfterValidator(_parse_hashes)]] = Field(
        default_factory=list,
        description="The first four digits of the state hash after each tick; the strings are joined end to end. "
        "Without them, nothing is checked.",
    )
    scripts: str | None = Field(
        default=None, description="A digest of the project's scripts when the hashes were recorded. It names no code."
    )
    carried: dict[str, Any] | None = Field(
        default=None,
        description='The state that mechanics brought from the level before, by dotted name: `{"lives.left": 2}`.',
    )
    world: Boolean = Field(
        default=False, description="It was recorded in a map's whole world, so it implies `--world`."
    )
    playtest: dict[str, Any] | None = Field(
        default=None,
        description="What a [playtest](playtests.md) adds: the level, the outcome, the path taken, deaths and marks. "
        "With it, the file is read strictly, and its events can change only parameters.",
    )
    notes: Any = Field(default=None, description="Your own notes, which are ignored.")
    schema_url: Any = Field(default=None, alias="$schema", description="For your editor; not read.")


class InputEntry(FileModel):
    """The input from one tick until the next entry."""

    tick: Tick = Field(description="Ticks since the start; 120 make a second.")
    hold: tuple[Annotated[str, AnyCase], ...] = Field(
        default=(),
        description="The buttons held from this tick on: `left`, `right`, `up`, `down`, `jump`, or a script's.",
    )
    stick: Stick = Field(default=(0, 0), description="Analogue [x, y], each from -1 to 1.")
    move: Annotated[tuple[InputAxis, InputAxis, InputAxis], ThreeNumbers] = Field(
        default=(0, 0, 0), description="The explorer's movement: [right, up, forward], each from -1 to 1."
    )
    turn: Annotated[tuple[_Rate, _Rate, _Rate], ThreeNumbers] = Field(
        default=(0, 0, 0), description="The explorer's rotation: [right, up, roll to the right], in degrees a second."
    )
    grab: Position | None = Field(
        default=None,
        description="The position of the closed hand, in metres. It grabs the crate or the ball that it closes on.",
    )
    twist: Annotated[Number, Field(ge=-1e9, le=1e9)] = Field(
        default=0, description="Degrees anticlockwise that the hand has turned since it closed."
    )
    throw: Annotated[tuple[Speed, Speed, _Rate], ThreeNumbers] | None = Field(
        default=None,
        description="The release velocity: [x, y] in m/s, and spin in degrees a second. By default the object keeps "
        "its velocity.",
    )


class EventEntry(FileModel):
    """A change made from outside the game at one tick."""

    tick: Tick = Field(description="Ticks since the start; 120 make a second.")
    params: Any = Field(
        default=None, description="Parameters that change: the player's, the physics', the explorer's or a mechanic's."
    )
    level: Any = Field(default=None, description="A whole level, which replaces the one being played.")
    place: Position | None = Field(default=None, description="Teleports the player's feet to this position.")
    restore: Boolean = Field(
        default=False,
        description="Rebuilds the physics world first, which wakes every body and forgets its contacts. The window "
        "records it when you take over after a rewind in a long run.",
    )


class LevelRevision:
    """One version of a level and its scripts. A long run can have thousands, so each is kept as compressed text."""

    def __init__(self, layout: LevelData, document: JsonDocument, *, pinned: bool = False) -> None:
        """With `pinned`, the parsed level stays in memory and is never parsed again."""
        self._file, self.scripts = replace(document.file, text=""), layout.registry.sources
        self._compressed = zlib.compress(document.file.text.encode(errors="surrogatepass"), 1)
        self._layout, self._document = weakref.ref(layout), weakref.ref(document)
        self._pinned = (layout, document) if pinned else None

    @property
    def size_bytes(self) -> int:
        return len(self._compressed)

    @property
    def document(self) -> JsonDocument:
        if (document := self._document()) is None:
            document = JsonDocument(
                replace(self._file, text=zlib.decompress(self._compressed).decode(errors="surrogatepass"))
            )
            self._document = weakref.ref(document)
            _recently_decompressed.append(document)
        return document

    @property
    def layout(self) -> LevelData:
        if (layout := self._layout()) is None:
            layout = read_level_data(self.document, registry=self.scripts.registry())
            self._layout = weakref.ref(layout)
            _recently_decompressed.append(layout)
        return layout

    def has_layout(self, layout: LevelData) -> bool:
        return self._layout() is layout


@dataclass(frozen=True)
class ReplayEvent:
    """A change from outside the game, made after `tick` ticks: new parameters, a new level or a teleport."""

    tick: int
    params: Mapping[str, ParamValue] = field(default_factory=dict)
    revision: LevelRevision | None = None
    position: Point | None = None
    only_scripts: bool = False  # `revision` has the same text as the level before; a saved replay leaves it out
    restored: bool = False  # the game was restored from its save state first; see `Simulation.restore_and_change`

    @classmethod
    def between(cls, tick: int, before: Level, after: Level) -> ReplayEvent | None:
        """Return the event that changes `before` into `after`, or None if nothing that a replay records differs."""
        old, new = before.params, after.params
        names = () if old is new else (*RECORDED_PARAMS, *after.layout.registry.params)
        params = {name: new[name] for name in names if old.values.get(name) != new[name]}
        revision = LevelRevision(after.layout, after.document) if after.layout != before.layout else None
        only_scripts = before.layout.registry is not after.layout.registry and before.document is after.document
        return cls(tick, params, revision, only_scripts=only_scripts) if params or revision else None

    def apply_to(self, level: Level) -> Level:
        if self.revision:
            level = level.with_layout(self.revision.layout, self.revision.document)
        return level.with_values(self.params)


@dataclass(frozen=True)
class Replay:
    """A recorded run: its inputs, its events and a state hash for each tick."""

    inputs: tuple[tuple[int, Command], ...] = ()
    events: tuple[ReplayEvent, ...] = ()
    ticks: int = 0
    hashes: str = field(default="", repr=False)  # HASH_DIGITS of the state hash after each tick, concatenated
    source: str = field(default="the replay", compare=False)  # for messages
    scripts: str = field(default="", compare=False)  # the digest of the scripts that it was recorded with
    carried: CarriedState = field(default_factory=dict)  # what the mechanics start with, if the level before gave any
    world: bool = False  # it was recorded in a map's whole world
    is_playtest: bool = field(default=False, compare=False)  # so it may well come from another system
    # Its file, if what that means depends on a project: it has a whole level in it, or names that Bendbox lacks.
    _document: JsonDocument | None = field(default=None, compare=False, repr=False)

    def check_names(self, registry: Registry) -> None:
        """Raise LevelError for a button, a parameter, a state or an object type that a project does not declare."""
        if self._document:
            _read_replay(self._document, registry)

    def for_level(self, level: Level) -> Replay:
        """Return the replay as the level's project reads it. Raises LevelError for a name that it does not declare."""
        if (document := self._document) is None:
            return self
        registry = level.layout.registry
        events = self._events_by_registry.get(registry, lambda: _read_replay(document, registry).events)
        return replace(self, events=events, _document=None)

    @cached_property
    def _events_by_registry(self) -> Memo[tuple[ReplayEvent, ...]]:
        return Memo()

    def scripts_changed(self, level: Level) -> bool:
        """Whether it was recorded with other scripts than the level has now."""
        return bool(self.scripts) and self.scripts != level.layout.registry.sources.digest

    def mismatch_message(self, tick: int, level: Level) -> str:
        command = shell_join(
            "bendbox", "run", display_path(level.document.file.path), "--replay", self.source, "--rehash"
        )
        advice = f"Unsaved or --set values can cause that. If the change is saved, and meant, rehash it: {command}"
        if self.is_playtest:
            advice = "Hashes can differ between systems; `bendbox playtests --verify` compares the path instead."
        cause = "The scripts have changed since it was recorded. " if self.scripts_changed(level) else ""
        if self.world and not level.world:
            return f"{self.source}: it was recorded in the map's whole world; load the level with world=True"
        return f"{self.source}: no longer matches; the first tick that differs is {tick}. {cause}{advice}"

    def without_param(self, name: str) -> Replay:
        """Return a copy whose events never set the parameter `name`."""
        events = (replace(each, params={k: v for k, v in each.params.items() if k != name}) for each in self.events)
        return replace(self, events=tuple(events))

    def starting_level(self, level: Level) -> Level:
        """Return the level with the replay's carried state. Raises LevelError for a name that it does not declare."""
        carried = self.carried and self.for_level(level).carried
        return replace(level, carried=carried) if carried and carried != level.carried else level

    def apply_to(self, level: Level, tick: int) -> Level:
        """Return the level with every event before `tick` applied."""
        events = [each for each in self.for_level(level).events if each.tick < tick]
        params = {name: value for each in events for name, value in each.params.items()}
        revision = next((each.revision for each in reversed(events) if each.revision), None)
        return ReplayEvent(tick, params, revision).apply_to(level) if events else level

    def until(self, tick: int) -> Replay:
        """Return a copy truncated to `tick` ticks."""
        inputs = (each for each in self.inputs if each[0] < tick)
        events = (each for each in self.events if each.tick < max(tick, 1))
        hashes = self.hashes[: tick * HASH_DIGITS]
        return Replay(tuple(inputs), tuple(events), tick, hashes, self.source, self.scripts, self.carried, self.world)

    def matches(self, snapshot: Snapshot) -> bool:
        """Whether the snapshot has the recorded hash, or no hash was recorded for its tick."""
        return snapshot.hash.startswith(self.hashes[(snapshot.tick - 1) * HASH_DIGITS : snapshot.tick * HASH_DIGITS])

    def command(self, tick: int) -> Command:
        """Return the input for the step that follows `tick` ticks."""
        index = bisect_right(self._input_ticks, tick)
        return self.inputs[index - 1][1] if index else Command()

    @cached_property
    def _input_ticks(self) -> list[int]:
        return [tick for tick, _ in self.inputs]

    def events_at(self, tick: int) -> list[ReplayEvent]:
        return self._events_by_tick.get(tick, [])

    @cached_property
    def _events_by_tick(self) -> dict[int, list[ReplayEvent]]:
        grouped: dict[int, list[ReplayEvent]] = {}
        for event in self.events:
            grouped.setdefault(event.tick, []).append(event)
        return grouped

    def save(self, path: PathLike) -> None:
        TextFile(as_path(path), self.to_json()).save()

    def to_json(self) -> str:
        """Format the replay as JSON, one entry per line."""
        lists: dict[str, list[Any]] = {"inputs": [input_json(*entry) for entry in self.inputs]}
        if events := [entry for entry in map(_event_json, self.events) if len(entry) > 1]:
            lists["events"] = events
        if self.hashes:
            lists["hashes"] = _split_by_second(self.hashes)
        parts = [f'"version": {FORMAT_VERSION}', f'"ticks": {self.ticks}']
        parts += [f'"scripts": {json.dumps(self.scripts)}'] if self.scripts else []
        parts += [f'"carried": {json.dumps(carried_json(self.carried))}'] if self.carried else []
        parts += ['"world": true'] if self.world else []
        for key, entries in lists.items():
            lines = ",".join(f"\n    {json.dumps(entry)}" for entry in entries)
            parts.append(f'"{key}": [{lines}\n  ]')
        return "{\n  " + ",\n  ".join(parts) + "\n}\n"


def rehash(path: Path, hashes: str, scripts: str = "") -> None:
    """Replace the hashes and the scripts' digest in a replay file, leaving the rest of its text unchanged."""
    document = JsonDocument.read(path)
    if scripts or "scripts" in document.data:
        document = with_value(document, ("scripts",), scripts)
    lines = format_multiline(document, "[]", map(json.dumps, _split_by_second(hashes)), "  ")
    with_value(document, ("hashes",), RawJson(lines)).file.save()


def _split_by_second(hashes: str) -> list[str]:
    second = TICK_RATE * HASH_DIGITS
    return [hashes[start : start + second] for start in range(0, len(hashes), second)]


def input_json(tick: int, command: Command) -> dict[str, Any]:
    entry = {"tick": tick, "hold": [*filter(command.holds, MOVEMENT_BUTTONS), *sorted(command.buttons)]}
    return entry | {key: value for key in _ANALOGUE_KEYS if (value := getattr(command, key)) != getattr(Command(), key)}


def _event_json(event: ReplayEvent) -> dict[str, Any]:
    changes = {
        "params": dict(event.params),
        "level": event.revision and not event.only_scripts and event.revision.document.data,
        "restore": event.restored and not event.only_scripts,
        "place": event.position,
    }
    return {"tick": event.tick} | {key: value for key, value in changes.items() if value}


def load_replay(replay: PathLike) -> Replay:
    """Read a replay by path, or the winning one of a bundled level by that level's name. Raises LevelError.

    It runs no code. The names of a project's buttons and parameters are checked when it is played in a level.

    >>> load_replay("meadow").command(tick=30).right
    True
    """
    document = JsonDocument.read(find_replay(replay))
    if _is_playtest(document):
        return replace(read_playtest_replay(document, None), _document=document)
    try:
        loaded = _read_replay(document, BUILTIN_REGISTRY)
        return replace(loaded, _document=document) if any(each.revision for each in loaded.events) else loaded
    except LevelError:
        if not _may_use_scripts(document):
            raise
    return replace(_read_replay(document, None), _document=document)


def read_playtest_replay(document: JsonDocument, registry: Registry | None) -> Replay:
    """Read a playtest file as a replay, strictly, since a stranger wrote it. Raises LevelError."""
    source = plain_text(display_path(document.file.path))
    try:
        validate_playtest(document.file.text.encode(errors="replace"))
        raise_if_any(document.recovered_errors)  # of two equal keys, the check above saw only one
        return replace(_validate_replay(document, registry), source=source, is_playtest=True)
    except PlaytestError as error:
        raise LevelError(replace(document.problem(error.json_path, str(error)), source=source)) from None
    except ValueError as error:
        raise LevelError(Problem(source, str(error), 1)) from None
    except LevelError as error:
        safe = (replace(each, source=source, message=plain_text(each.message)) for each in error.problems)
        raise LevelError(*safe) from None


def _is_playtest(document: JsonDocument) -> bool:
    return isinstance(document.data, dict) and "playtest" in map(normalize_word, document.data)


def _may_use_scripts(document: JsonDocument) -> bool:
    """Return whether a replay's unknown names may be a project's, so that only a level can say if they are wrong."""
    if not isinstance(document.data, dict):
        return False
    folders = document.file.path.absolute().parents
    if document.data.keys() & {"scripts", "carried"} or any(os.path.lexists(each / PROJECT_NAME) for each in folders):
        return True
    try:
        inputs = _read_replay(document, None).inputs
    except LevelError:
        return False
    names = {name for _, command in inputs for name in command.buttons}
    return bool(names) and not any(closest_match(name, MOVEMENT_BUTTONS) for name in names)


def _read_replay(document: JsonDocument, registry: Registry | None) -> Replay:
    return (read_playtest_replay if _is_playtest(document) else _validate_replay)(document, registry)


def _validate_replay(document: JsonDocument, registry: Registry | None) -> Replay:
    """Validate a replay. With no registry, any button is accepted, and events have no parameters and no level."""
    reader = DocumentReader(document)
    entries = reader.read_dict(reader.document.data, (), "a replay")
    if entries is None:
        raise LevelError(*reader.problems)
    replay_file = reader.read(ReplayFile, entries, (), "a replay")
    input_entries = _read_in_order(reader, InputEntry, entries.get("inputs"), "inputs")
    event_entries = _read_in_order(reader, EventEntry, entries.get("events"), "events")
    inputs = [
        (entry.tick, Command.holding(entry.hold, **{key: getattr(entry, key) for key in _ANALOGUE_KEYS}))
        for entry, _ in input_entries
    ]
    events = [
        _read_event(reader, entry, json_path, registry) if registry else ReplayEvent(entry.tick, position=entry.place)
        for entry, json_path in event_entries
    ]
    if registry:
        _check_buttons(reader, input_entries, (*MOVEMENT_BUTTONS, *registry.buttons))
    carried = read_carried(reader, replay_file.carried or {}, registry) if replay_file else {}
    if reader.problems or replay_file is None:
        raise LevelError(*reader.problems)
    ends = [(entry.tick, (*json_path, "tick")) for entry, json_path in (*input_entries[-1:], *event_entries[-1:])]
    ticks, json_path = max(ends, default=(0, ())) if replay_file.ticks is None else (replay_file.ticks, ("ticks",))
    reader.check_limit(json_path, REPLAY_TICKS, ticks)
    hashes, source = "".join(replay_file.hashes), display_path(document.file.path)
    scripts = replay_file.scripts or ""
    return Replay(tuple(inputs), tuple(events), ticks, hashes, source, scripts, carried, replay_file.world)


def _check_buttons(reader: DocumentReader, entries: list[tuple[Any, JsonPath]], buttons: tuple[str, ...]) -> None:
    for entry, json_path in entries:
        for index, name in enumerate(entry.hold):
            if name not in buttons:
                message = f'"hold" cannot be {format_value(name)}{suggest(name, buttons)}'
                reader.report((*json_path, "hold", index), message)


def _read_in_order(reader: DocumentReader, model: Any, raw_list: Any, key: str) -> list[tuple[Any, JsonPath]]:
    raw_list = raw_list if isinstance(raw_list, list) else []
    reader.check_limit((key,), REPLAY_ENTRIES, len(raw_list))
    entries: list[tuple[Any, JsonPath]] = []
    for index, raw in enumerate(raw_list):
        if entry := reader.read(model, raw, (key, index), "this entry"):
            if entries and entry.tick < entries[-1][0].tick:
                message = f"tick {entry.tick} follows tick {entries[-1][0].tick}; put the entries in order"
                reader.report((key, index, "tick"), message)
            entries.append((entry, (key, index)))
    return entries


def _read_event(reader: DocumentReader, entry: EventEntry, json_path: JsonPath, registry: Registry) -> ReplayEvent:
    document, declared = reader.document, RECORDED_PARAMS | registry.params
    try:
        params = {} if entry.params is None else read_param_source(declared, document, (*json_path, "params")).values
        revision = None
        if entry.level is not None:
            inner = document.subdocument((*json_path, "level"))
            revision = LevelRevision(read_level_data(inner, registry=registry), inner, pinned=True)
        return ReplayEvent(entry.tick, params, revision, entry.place, restored=entry.restore)
    except LevelError as error:
        reader.add(*error.problems)
        return ReplayEvent(entry.tick)
