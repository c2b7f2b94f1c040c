"""Creates a game's mechanics and objects, calls their hooks, and restores them from a state table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import compress
from typing import Any

from sandbox.level.carried_state import CarriedState
from sandbox.level.files.errors import ScriptError
from sandbox.level.files.limits import SPAWNED
from sandbox.level.objects.base import CircleDef, DynamicDef, ObjectDef
from sandbox.level.objects.builtin import Ladder, Platform
from sandbox.level.objects.groups import target_ids
from sandbox.level.objects.joints import is_joint
from sandbox.level.scripts.errors import script_error
from sandbox.level.scripts.registry import MechanicType
from sandbox.sim.game_state import GameState
from sandbox.sim.objects.behaviour import Behaviour
from sandbox.sim.objects.dynamic_bodies import BallBody, CrateBody, DynamicBody
from sandbox.sim.objects.joints import JointBody
from sandbox.sim.objects.kinematic_bodies import KinematicBody
from sandbox.sim.objects.ladders import LadderBehaviour
from sandbox.sim.objects.script_host import ScriptContext, ScriptHost, tick_order
from sandbox.sim.physics.world import PhysicsWorld
from sandbox.state_table import FIRST_SPAWNED
from sandbox.util.types import Point

TerrainLoader = Callable[[Point, float], None]  # loads the terrain's colliders within some metres of a position


class MechanicHost(ScriptHost):
    """The host of a mechanic, whose settings are parameters."""

    def __init__(self, context: ScriptContext, key: int, mechanic: MechanicType) -> None:
        super().__init__(context, key, mechanic.name, mechanic.script, mechanic.row_schema)
        self._mechanic = mechanic

    def set_params(self, values: Mapping[str, Any]) -> None:
        self.settings = self._mechanic.settings(values)

    def kept_settings(self) -> dict[str, Any]:
        declared, kept = self._mechanic.params, dict(self.call("keep_on_restart"))
        for name in (name for name in kept if f"{self.id}.{name}" not in declared):
            raise ValueError(f"keep_on_restart() returned {name!r}, which is not one of its settings")
        return {f"{self.id}.{name}": declared[f"{self.id}.{name}"].parse(value) for name, value in kept.items()}


class ScriptRuntime:
    """The scripts of one game. Call `create`, then perhaps `restore`, and then `start`."""

    def __init__(self, context: ScriptContext, world: PhysicsWorld, load_terrain: TerrainLoader | None) -> None:
        self.context, self._world, self._load_terrain = context, world, load_terrain
        self.mechanics: list[MechanicHost] = []
        self.behaviours: list[Behaviour] = []  # of the level's own objects
        self.by_id: dict[str, Behaviour] = {}
        self._by_target_id: defaultdict[str, list[Behaviour]] = defaultdict(list)

    def create(self, params: Mapping[str, Any]) -> None:
        """Create the level's mechanics and objects, as they are written."""
        layout, context = self._world.layout, self.context
        self.mechanics = [MechanicHost(context, -1 - number, each) for number, each in enumerate(layout.mechanics)]
        self.set_params(params)
        self.behaviours = [
            self._prepare(index, layout.name_of(index), obj)
            for index, obj in enumerate(layout.objects)
            if obj.script and (obj.moves or obj.kind != Platform.kind)  # still platforms are part of the ground
        ]
        self._world.prepare_free_positions(
            [each.start_position for each in self.behaviours if isinstance(each, DynamicBody)]
        )
        for each in self.behaviours:
            context.running = each
            each.build()
            self.by_id[each.id] = each
            for name in target_ids(each.obj):
                self._by_target_id[name].append(each)
        self._world.flush()
        for each in self.behaviours:
            self._connect(each)

    def start(self) -> None:
        """Call `on_start` on every script that has not had it."""
        for key in sorted(self.context.hosts, key=tick_order):
            if host := self.context.hosts.get(key):
                host.start()

    def set_params(self, values: Mapping[str, Any]) -> None:
        for each in self.mechanics:
            each.set_params(values)

    def set_carried(self, carried: CarriedState) -> None:
        """Give the mechanics their state from the level before. Call this before `start`."""
        for each in self.mechanics:
            for name in each.schema.fields:
                if (dotted := f"{each.id}.{name}") in carried:
                    each.set_value(name, carried[dotted])

    def spawn(self, obj: ObjectDef) -> Behaviour:
        state = self.context.state
        if self.context.spawned_count >= SPAWNED.maximum:
            raise RuntimeError(
                f"{SPAWNED.message()}. Remove those that are done with, as by self.after(2, self.remove)"
            )
        state.spawn_count += 1
        behaviour = self._add_spawned(FIRST_SPAWNED + state.spawn_count, obj)
        behaviour.update(definition=obj)
        behaviour.start()
        return behaviour

    def restore(self, saved: GameState) -> None:
        """Take a saved state. Only the scripts whose rows differ are visited, so this is cheap between near states.

        Objects on routes are not posed, and dynamic bodies are not moved.
        """
        context = self.context
        keys = saved.table.changed_keys(context.state.table)
        keys = sorted({*keys, *context.dirty}) if context.dirty else keys
        context.state.restore(saved)
        for key in keys:
            host, row = context.hosts.get(key), saved.table.get(key)
            if key >= FIRST_SPAWNED:
                definition = row and row.engine.definition
                if isinstance(host, Behaviour) and host.obj is not definition:
                    host.discard()
                    host = None
                host = host or (definition and self._add_spawned(key, definition))
            if host:
                host.load(row)
        context.dirty.clear()
        context.power_changed = True

    def begin_tick(self) -> None:
        """Fire the timers that are due, and call `on_tick`."""
        context = self.context
        ticking = context.listeners("on_tick")  # what is spawned in this tick has its first in the next
        if context.due and (keys := context.due.pop(context.state.tick, None)):
            for key in sorted(keys, key=tick_order):
                if host := context.hosts.get(key):
                    host.fire_timers()
        for host, on_tick in ticking:
            if not host.engine.removed:
                context.running = host
                on_tick()

    def end_tick(self) -> None:
        """Call `on_late_tick`, and `on_power` where the power has changed."""
        context = self.context
        if context.by_hook["on_late_tick"]:
            listeners = context.listeners("on_late_tick")
            for mechanics in (False, True):
                for host, on_late_tick in listeners:
                    if (host.key < 0) is mechanics and not host.engine.removed:
                        context.running = host
                        on_late_tick()
        if context.power_changed:
            context.power_changed = False
            for host, _ in context.listeners("on_power"):
                assert isinstance(host, Behaviour)
                if host.powered != host.engine.was_powered and not host.engine.removed:
                    host.update(was_powered=host.powered)
                    host.call("on_power", host.powered)

    def broadcast(self, hook: str, *arguments: Any) -> None:
        for host, _ in self.context.listeners(hook):
            if not host.engine.removed:
                host.call(hook, *arguments)

    def reports(self) -> dict[str, Any] | None:
        """Return what the mechanics add to `bendbox run`'s output, by their names."""
        reports = {}
        for each in self.mechanics:
            if "report" in each.hooks and (report := each.call("report")) is not None:
                reports[each.id] = dict(report)
        return reports or None

    def kept_settings(self) -> dict[str, Any]:
        """Return the parameter values that the mechanics keep over a restart, by dotted name."""
        return {name: value for each in self.mechanics for name, value in each.kept_settings().items()}

    def hashed_state(self) -> list[float]:
        """Return the state of the built-in mechanics, which format 1 hashes as plain numbers."""
        numbers: list[float] = []
        for each in self.mechanics:
            for value in () if each.schema.from_project else compress(each.values.values(), each.schema.hashed):
                numbers += value if type(value) is tuple else (value,)
        return numbers

    def describe(self, error: BaseException, *, starting: bool) -> ScriptError | None:
        """Return an exception as the error of the script that was running, or None if it is not a script's.

        While `starting`, the engine checks what scripts return, so an error there needs no script's frame.
        """
        host, tick = self.context.running, self.context.state.tick
        where = type(host.script)._source if starting and host and host.schema.from_project else None
        if described := script_error(error, where, f"{host.id}, tick {tick}" if host else ""):
            described.tick = tick
        return described

    def _prepare(self, key: int, name: str, obj: ObjectDef) -> Behaviour:
        bases = type(obj).__mro__  # isinstance is slow with pydantic's metaclass
        dynamic_class = BallBody if CircleDef in bases else CrateBody
        kind = dynamic_class if DynamicDef in bases else LadderBehaviour if Ladder in bases else KinematicBody
        kind = JointBody if kind is KinematicBody and is_joint(type(obj)) else kind
        behaviour = self.context.running = kind(self.context, self._world, key, name, obj)
        behaviour.prepare()
        route = behaviour.route if isinstance(behaviour, KinematicBody) else None
        if self._load_terrain and route and route.walk is not None:  # its path is raycast against the ground
            self._load_terrain(obj.at, route.walk + obj.extent[0])
        return behaviour

    def _add_spawned(self, key: int, obj: ObjectDef) -> Behaviour:
        caller = self.context.running
        behaviour = self._prepare(key, f"{obj.kind}@{key - FIRST_SPAWNED}", obj)
        behaviour.build()
        self._world.flush()
        self.context.running = caller
        return behaviour

    def _connect(self, control: Behaviour) -> None:
        for name in control.obj.target_ids:
            for target in self._by_target_id.get(name, ()):
                target.controls.append(control)
