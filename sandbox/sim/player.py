"""How the player runs, jumps and climbs. `Player.step` reads in the order that things happen."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from operator import attrgetter

from sandbox.level.params import PlayerParams
from sandbox.sim.capsule import CEILING, NEAR, Capsule, Contact
from sandbox.sim.flight import Flight
from sandbox.sim.proxy import Proxy
from sandbox.sim.world import Role, World
from sandbox.state import NEVER, TICK, TICK_RATE, BurstKind, Command, PlayerState, Point, wrapped_point

_PRESSED = 0.5  # a stick pushed further than this up or down counts as the button
_WALL = 0.9  # the least x of a normal that can be jumped off
_WALL_REACH = 3 * NEAR  # m
_ROUNDING = 1e-6  # m


@dataclass(slots=True)
class Motion:
    """What the player carries from one tick to the next, besides their place."""

    run: float = 0.0  # m/s along x, of their own
    rise: float = 0.0  # m/s upward; 0 on the ground
    carry_x: float = 0.0  # m/s, of the ground that they stand on or last left
    carry_y: float = 0.0
    grounded: bool = False
    climbing: bool = False
    jumping: bool = False  # in a jump of their own, whose height the button decides
    jump_held: bool = False
    buffer: int = 0  # ticks for which a press still counts
    coyote: int = 0  # ticks for which a jump still works
    kick: int = 0  # ticks until steering returns after a wall jump
    air_jumps_used: int = 0
    facing: int = 1
    stride: float = 0.0  # m
    landed_tick: int = NEVER
    landing_speed: float = 0.0  # m/s
    heading: float = math.pi / 2  # rad anticlockwise from x, on a floor level
    launch_apex: float = -math.inf  # m, the height that the feet would have reached without the current jump

    def copy(self) -> Motion:
        return Motion(*_VALUES_OF(self))


_VALUES_OF = attrgetter(*(each.name for each in fields(Motion)))


@dataclass(frozen=True, slots=True)
class Rungs:
    """A ladder within reach, in the capsule's coordinates."""

    x: float
    top: float


def _real_speed(speed: float, asked: float, made: float) -> float:
    """Along one axis, in m/s: the controller's `speed`, unless the collider's step (`made`, in metres) belies it.

    A step between the one `asked` for and that of `speed` was cut by an impact which the controller has accounted for.
    """
    after = speed * TICK
    if min(asked, after) - _ROUNDING <= made <= max(asked, after) + _ROUNDING:
        return speed
    return round(made * TICK_RATE, 6) + 0.0


class Player:
    collider: type[Capsule] = Capsule

    def __init__(self, world: World, feel: PlayerParams, at: Point, motion: Motion | None = None) -> None:
        self.feel = feel
        self.flight = Flight(feel)
        self.capsule = self.collider(world, feel, at)
        self.proxy = Proxy(self.capsule, feel.mass)
        self.motion = motion or Motion()
        self.rungs: Rungs | None = None  # set by a ladder, each tick that it is touched
        self.last_y = at[1]  # m, the feet before this tick
        self.kicked_up: BurstKind | None = None  # in this tick, by a jump or a hard landing
        self._walked_rise = 0.0  # m/s, along a slope or on a lift
        self._bumped: list[Contact] = []
        self._last_move: tuple[Point, Point] | None = None  # m: the step that was asked for, and the one made
        self._look_round()

    @property
    def velocity(self) -> Point:
        """The controller's, in m/s: what the next step starts from, whether or not the way is free."""
        motion = self.motion
        return motion.run + motion.carry_x, self._walked_rise if motion.grounded else motion.rise

    @property
    def real_velocity(self) -> Point:
        """As `velocity`, but for what blocks, deflects or pushes the collider."""
        if self._last_move is None:
            return self.velocity
        (asked, made), (speed_x, speed_y) = self._last_move, self.velocity
        if self._bumped:  # the solver's rebound from a jammed crate is no impact: it recurs on every tick
            asked = speed_x * TICK, speed_y * TICK if self.capsule.world.layout.on_floor else asked[1]
        return _real_speed(speed_x, asked[0], made[0]), _real_speed(speed_y, asked[1], made[1])

    def state(self) -> PlayerState:
        capsule, motion = self.capsule, self.motion
        at = wrapped_point((capsule.x, capsule.y), capsule.world.layout.periods)
        return PlayerState(
            at,
            self.real_velocity,
            motion.grounded,
            motion.climbing,
            motion.facing,
            motion.stride,
            motion.landed_tick,
            motion.landing_speed,
            motion.heading,
            self.velocity,
        )

    def memory(self) -> tuple[float, ...]:
        motion = self.motion
        timers = motion.buffer, motion.coyote, motion.kick, motion.air_jumps_used
        return motion.run, motion.climbing, motion.jumping, motion.jump_held, *timers

    def tune(self, feel: PlayerParams) -> bool:
        """Take on a new feel. Returns False, and does not, if that needs another body."""
        if any(getattr(feel, name) != getattr(self.feel, name) for name in ("width", "height", "mass", "max_slope")):
            return False
        flight, motion, y = Flight(feel), self.motion, self.capsule.y
        motion.launch_apex = y + (motion.launch_apex - y) * self.flight.gravity / flight.gravity
        self.feel, self.flight = feel, flight
        return True

    def place(self, at: Point) -> None:
        """Put the player somewhere free, at rest."""
        self.capsule.x, self.capsule.y = at
        self.last_y, self._walked_rise = at[1], 0.0
        self.motion = Motion(jump_held=self.motion.jump_held)
        self.rungs, self._bumped, self._last_move = None, [], None
        self._look_round()

    def launch(self, velocity: Point) -> None:
        """Throw the player, as a spring does. With no sideways part, their run goes on."""
        motion = self.motion
        motion.rise, self._last_move = velocity[1], None
        if abs(velocity[0]) > 1e-6:
            motion.run, motion.carry_x = velocity[0], 0.0
        motion.grounded = motion.climbing = motion.jumping = False
        motion.coyote = motion.air_jumps_used = 0

    def protect_launch(self, speed: float) -> None:
        """Keep a release of the jump button from cutting the rise below that of a launch at `speed` m/s."""
        motion = self.motion
        if (height := self.flight.launch_height(min(speed, motion.rise))) > 0:
            motion.launch_apex = max(motion.launch_apex, self.capsule.y + height)

    def step(self, command: Command, tick: int) -> None:
        """Everything that happens before the solver runs."""
        self.last_y, self.kicked_up = self.capsule.y, None
        self._limit_jump_cut()
        self._feel_ground()
        self._note_button(command)
        self._grab_ladder(command)
        self._steer(command)
        dropping = self._drop_through(command)
        self._jump()
        step_y = self._vertical_step(command)
        self._move(step_y, through_ledges=dropping or (self.motion.climbing and step_y < 0))
        self._aim_proxy()
        self._meet_surfaces(tick)
        self.rungs = None

    def take_momentum(self) -> None:
        """After the solver: keep what was traded with the loose bodies that were bumped."""
        if self._bumped:
            motion, (speed_x, speed_y) = self.motion, self.proxy.body.velocity
            motion.run = speed_x - motion.carry_x
            if not motion.grounded and any(each.normal[1] < CEILING for each in self._bumped):
                motion.rise, motion.launch_apex = min(motion.rise, speed_y), -math.inf

    def _look_round(self) -> None:
        capsule = self.capsule
        capsule.look_round()
        self.motion.grounded = capsule.ground is not None and self.motion.rise <= 0
        self.proxy.aim((capsule.x, capsule.y), (0, 0))

    def _limit_jump_cut(self) -> None:
        """Releasing the button takes away what the jump added to a launch, and no more."""
        motion = self.motion
        height = motion.launch_apex - self.capsule.y
        if motion.jumping and height > self.flight.launch_height(motion.rise) + _ROUNDING:
            motion.rise, motion.jumping = self.flight.speed_for(height), False
        elif height <= 0:
            motion.launch_apex = -math.inf

    def _feel_ground(self) -> None:
        motion = self.motion
        if motion.grounded:
            ground = self.capsule.ground
            body = ground.part.body if ground else None
            travel = self.capsule.world.travel_of(body) if body else (0.0, 0.0)
            motion.carry_x, motion.carry_y = travel[0] * TICK_RATE, travel[1] * TICK_RATE
        if motion.grounded or motion.climbing:
            motion.coyote, motion.air_jumps_used = 1 + round(self.feel.coyote_time * TICK_RATE), 0
        else:
            motion.coyote = max(motion.coyote - 1, 0)

    def _note_button(self, command: Command) -> None:
        motion = self.motion
        if command.jump and not motion.jump_held:
            motion.buffer = 1 + round(self.feel.jump_buffer * TICK_RATE)
        else:
            motion.buffer = max(motion.buffer - 1, 0)
        motion.jump_held = command.jump

    def _grab_ladder(self, command: Command) -> None:
        motion, rungs = self.motion, self.rungs
        if rungs is None:
            motion.climbing = False
            return
        ground = self.capsule.ground if motion.grounded else None
        going_up = command.y > _PRESSED and self.capsule.y < rungs.top - 1e-6
        going_down = command.y < -_PRESSED and (ground is None or ground.part.role is Role.ONE_WAY)
        if (going_up or going_down) and not motion.climbing and motion.rise <= self.feel.climb_speed:
            motion.climbing, motion.grounded, motion.jumping = True, False, False
            motion.carry_x = motion.carry_y = 0.0

    def _steer(self, command: Command) -> None:
        motion, feel, wish = self.motion, self.feel, command.x
        if motion.kick:
            motion.kick -= 1
            return
        if wish:
            motion.facing = 1 if wish > 0 else -1
        if motion.climbing and self.rungs:
            to_centre = (self.rungs.x - self.capsule.x) * 12 * abs(command.y)  # closes in about 0.1 s
            motion.run = wish * feel.climb_speed if abs(wish) > abs(command.y) else to_centre  # a diagonal climbs
            return
        target = wish * feel.run_speed
        if motion.run * target < 0 or not wish:
            rate = max(feel.braking, feel.acceleration if wish else 0)
        else:
            rate = feel.acceleration if abs(motion.run) <= abs(target) else feel.braking
        if not motion.grounded:
            rate *= feel.air_control
            if abs(motion.run) > feel.run_speed and motion.run * target >= 0:
                rate = feel.overspeed_braking
        motion.run += max(-rate * TICK, min(rate * TICK, target - motion.run))

    def _drop_through(self, command: Command) -> bool:
        """Down and jump, on a one-way platform."""
        motion, capsule = self.motion, self.capsule
        if not (motion.grounded and motion.buffer and command.y < -_PRESSED):
            return False
        floors = [each for each in capsule.obstacles if each.gap < NEAR and capsule.is_floor(each)]
        if not floors or any(each.part.role is not Role.ONE_WAY for each in floors):
            return False
        motion.grounded, motion.buffer, motion.coyote = False, 0, 0
        motion.rise = min(motion.carry_y, 0) - 1.25 * NEAR * TICK_RATE  # past the edge within this tick
        return True

    def _jump(self) -> None:
        motion, feel = self.motion, self.feel
        if not motion.buffer:
            return
        boost = 0.0
        if motion.coyote:
            boost = max(motion.carry_y, 0) * feel.lift_boost
            motion.carry_x *= feel.lift_boost
        elif feel.wall_jump and (away := self.wall_side()):
            kick = max(feel.wall_kick, away * (motion.run + motion.carry_x))
            motion.run, motion.carry_x, motion.facing = away * kick, 0.0, away
            motion.kick = round(feel.wall_kick_time * TICK_RATE)
        elif motion.air_jumps_used < feel.air_jumps and motion.rise <= self.flight.jump_speed:
            motion.air_jumps_used += 1  # while it would only slow the rise, it is not spent
        else:
            return
        self._take_off(boost)

    def _take_off(self, boost: float) -> None:
        """Start a jump that keeps `boost` m/s of a platform's speed, and never rises less than no jump would."""
        motion = self.motion
        carried = max(boost, 0.0 if motion.climbing else motion.rise)
        motion.rise = max(self.flight.jump_speed + boost, carried)
        if not motion.jumping:  # otherwise the speed is an earlier jump's, which a release may cut
            motion.launch_apex = -math.inf
            self.protect_launch(carried)
        motion.jumping, self.kicked_up = True, "dust"
        motion.grounded = motion.climbing = False
        motion.buffer = motion.coyote = 0

    def wall_side(self) -> int:
        """The direction away from a wall within reach, or 0."""
        for contact in self.capsule.obstacles:
            if contact.part.role is Role.SOLID and contact.gap < _WALL_REACH and abs(contact.normal[0]) > _WALL:
                return 1 if contact.normal[0] > 0 else -1
        return 0

    def _vertical_step(self, command: Command) -> float:
        motion, feel = self.motion, self.feel
        if motion.grounded:
            return motion.carry_y * TICK
        if motion.climbing and self.rungs:
            motion.rise = min(command.y * feel.climb_speed, (self.rungs.top - self.capsule.y) * TICK_RATE)
            return motion.rise * TICK
        fastest = feel.fall_speed * (feel.fast_fall if command.y < -_PRESSED else 1)
        if feel.wall_jump and command.x * self.wall_side() < 0:
            fastest = min(fastest, feel.wall_slide_speed)
        motion.rise, step = self.flight.advance(
            motion.rise, jumping=motion.jumping, held=command.jump, fastest_fall=fastest
        )
        return step

    def _move(self, step_y: float, through_ledges: bool) -> None:
        motion, capsule, reach = self.motion, self.capsule, self.feel.corner_correction
        start, step_x = (capsule.x, capsule.y), (motion.run + motion.carry_x) * TICK
        capsule.move(step_x, step_y, keep_ground=motion.grounded, through_ledges=through_ledges)
        if step_y > 0 and reach and not motion.grounded and self._hit_ceiling():
            capsule.x, capsule.y = start
            # Only along the run: being pulled back against it feels like a snag.
            sides = tuple(side for side in (motion.facing, -motion.facing) if side * motion.run >= 0)
            aside = capsule.way_round_corner(step_y, reach, sides)
            if aside is not None:
                capsule.x, step_x = capsule.x + aside, 0.0
                start = capsule.x, capsule.y  # the nudge is a change of place, not a speed
            capsule.move(step_x, step_y, keep_ground=False, through_ledges=through_ledges)
        self._last_move = (step_x, step_y), (capsule.x - start[0], capsule.y - start[1])
        self._walked_rise = (capsule.y - start[1]) * TICK_RATE if motion.grounded else 0.0
        motion.stride += abs(step_y) if motion.climbing else abs(motion.run) * TICK * motion.grounded

    def _hit_ceiling(self) -> bool:
        return any(
            each.blocked and each.normal[1] < CEILING and each.part.role is Role.SOLID
            for each in self.capsule.obstacles
        )

    def _aim_proxy(self) -> None:
        """Hand the solver the velocity from before any collision, so that impacts have their force."""
        motion, capsule = self.motion, self.capsule
        self._bumped = [
            each
            for each in capsule.obstacles
            if each.part.role is Role.LOOSE and each.gap < NEAR / 10 and not capsule.is_floor(each)
        ]
        for contact in self._bumped:
            owner = contact.part.owner
            if owner and not owner.kicked and contact.normal[0] * motion.run < 0 and contact.normal[1] > CEILING:
                motion.run = math.copysign(min(abs(motion.run), self.feel.push_speed), motion.run)
        speed_x, speed_y = motion.run + motion.carry_x, motion.rise
        if motion.grounded and (ground := capsule.ground):
            normal_x, normal_y = ground.normal
            weight = -capsule.world.pull * TICK
            speed_y = motion.carry_y - motion.run * normal_x / normal_y - weight
        self.proxy.aim((capsule.x, capsule.y), (speed_x, speed_y))

    def _meet_surfaces(self, tick: int) -> None:
        motion, capsule = self.motion, self.capsule
        for contact in capsule.obstacles:
            if contact.blocked and contact.part.role is Role.SOLID and not capsule.is_floor(contact):
                self._stop_at(contact)
        ground = capsule.ground
        at_top = motion.climbing and self.rungs is not None and capsule.y >= self.rungs.top - 1e-6
        supported = capsule.wedged and motion.rise <= 0
        if ground:
            (normal_x, normal_y), (travel_x, travel_y) = ground.normal, ground.travel
            leaving = ((motion.run + motion.carry_x) * TICK - travel_x) * normal_x + (
                motion.rise * TICK - travel_y
            ) * normal_y
            supported = motion.grounded or (at_top or motion.rise < 0 if motion.climbing else leaving <= 0)
        if supported and not motion.grounded:
            motion.landed_tick, motion.landing_speed = tick, max(-motion.rise, 0)
            if motion.landing_speed > self.flight.jump_speed / 2:
                self.kicked_up = "dust"
            motion.rise, motion.climbing, motion.jumping, motion.kick = 0.0, False, False, 0
        elif motion.grounded and not supported:
            motion.rise = motion.carry_y
        motion.grounded = supported

    def _stop_at(self, contact: Contact) -> None:
        motion, (normal_x, normal_y) = self.motion, contact.normal
        speed_x, speed_y = contact.travel[0] * TICK_RATE, contact.travel[1] * TICK_RATE
        if normal_y < CEILING and not motion.grounded:
            motion.rise, motion.launch_apex = min(motion.rise, speed_y, 0), -math.inf
        elif (motion.run + motion.carry_x - speed_x) * normal_x < 0:
            motion.run = 0.0
            if not motion.grounded:
                motion.carry_x = 0.0
