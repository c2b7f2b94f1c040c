"""How the player runs, jumps and climbs. `Player.step` reads in the order that things happen."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from operator import attrgetter

from sandbox.level.params.builtin import PlayerParams
from sandbox.sim.physics.character_mover import CEILING_NORMAL_Y, CONTACT_DISTANCE, CharacterMover, Contact, ProxyBody
from sandbox.sim.physics.world import ColliderKind, PhysicsWorld
from sandbox.sim.player.jump_physics import JumpPhysics
from sandbox.state import NEVER, TICK, TICK_RATE, BurstKind, Command, PlayerState
from sandbox.util.maths import wrap_point
from sandbox.util.types import Point

_STICK_THRESHOLD = 0.5  # a stick pushed further than this up or down counts as the button
_WALL_NORMAL_X = 0.9  # the least x of a normal that can be jumped off
_WALL_JUMP_DISTANCE = 3 * CONTACT_DISTANCE  # m
_EPSILON = 1e-6  # m


@dataclass(slots=True)
class MovementState:
    """What the player carries from one tick to the next, besides their place."""

    speed_x: float = 0.0  # m/s along x, of their own
    speed_y: float = 0.0  # m/s upward; 0 on the ground
    platform_speed_x: float = 0.0  # m/s, of the ground that they stand on or last left
    platform_speed_y: float = 0.0
    grounded: bool = False
    climbing: bool = False
    jumping: bool = False  # in a jump of their own, whose height the button decides
    jump_held: bool = False
    jump_buffer_ticks: int = 0  # ticks for which a press still counts
    coyote_ticks: int = 0  # ticks for which a jump still works
    wall_kick_ticks: int = 0  # ticks until steering returns after a wall jump
    air_jumps_used: int = 0
    facing: int = 1
    stride: float = 0.0  # m
    landed_tick: int = NEVER
    landing_speed: float = 0.0  # m/s
    heading: float = math.pi / 2  # rad anticlockwise from x, on a floor level
    launch_apex: float = -math.inf  # m, the height that the feet would have reached without the current jump

    def copy(self) -> MovementState:
        return MovementState(*_get_field_values(self))


_get_field_values = attrgetter(*(each.name for each in fields(MovementState)))


@dataclass(frozen=True, slots=True)
class LadderContact:
    """A ladder within reach, in the capsule's coordinates."""

    x: float
    top: float


def _real_speed(speed: float, asked: float, made: float) -> float:
    """Along one axis, in m/s: the controller's `speed`, unless the collider's step (`made`, in metres) belies it.

    A step between the one `asked` for and that of `speed` was cut by an impact which the controller has accounted for.
    """
    after = speed * TICK
    if min(asked, after) - _EPSILON <= made <= max(asked, after) + _EPSILON:
        return speed
    return round(made * TICK_RATE, 6) + 0.0


class PlayerController:
    mover_class: type[CharacterMover] = CharacterMover

    def __init__(self, world: PhysicsWorld, feel: PlayerParams, at: Point, motion: MovementState | None = None) -> None:
        self.params = feel
        self.jump_physics = JumpPhysics(feel)
        self.mover = self.mover_class(world, feel, at)
        self.proxy = ProxyBody(self.mover, feel.mass)
        self.movement = motion or MovementState()
        self.ladder: LadderContact | None = None  # set by a ladder, each tick that it is touched
        self.last_y = at[1]  # m, the feet before this tick
        self.particle_burst: BurstKind | None = None  # in this tick, by a jump or a hard landing
        self._ground_speed_y = 0.0  # m/s, along a slope or on a lift
        self._dynamic_contacts: list[Contact] = []
        self._last_move: tuple[Point, Point] | None = None  # m: the step that was asked for, and the one made
        self._refresh_contacts()

    @property
    def velocity(self) -> Point:
        """The controller's, in m/s: what the next step starts from, whether or not the way is free."""
        motion = self.movement
        return motion.speed_x + motion.platform_speed_x, self._ground_speed_y if motion.grounded else motion.speed_y

    @property
    def real_velocity(self) -> Point:
        """As `velocity`, but for what blocks, deflects or pushes the collider."""
        if self._last_move is None:
            return self.velocity
        (asked, made), (speed_x, speed_y) = self._last_move, self.velocity
        if self._dynamic_contacts:  # the solver's rebound from a jammed crate is no impact: it recurs on every tick
            asked = speed_x * TICK, speed_y * TICK if self.mover.world.layout.on_floor else asked[1]
        return _real_speed(speed_x, asked[0], made[0]), _real_speed(speed_y, asked[1], made[1])

    def state(self) -> PlayerState:
        capsule, motion = self.mover, self.movement
        at = wrap_point((capsule.x, capsule.y), capsule.world.layout.periods)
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

    def hashed_state(self) -> tuple[float, ...]:
        motion = self.movement
        timers = motion.jump_buffer_ticks, motion.coyote_ticks, motion.wall_kick_ticks, motion.air_jumps_used
        return motion.speed_x, motion.climbing, motion.jumping, motion.jump_held, *timers

    def try_set_params(self, feel: PlayerParams) -> bool:
        """Take on a new feel. Returns False, and does not, if that needs another body."""
        if any(getattr(feel, name) != getattr(self.params, name) for name in ("width", "height", "mass", "max_slope")):
            return False
        flight, motion, y = JumpPhysics(feel), self.movement, self.mover.y
        motion.launch_apex = y + (motion.launch_apex - y) * self.jump_physics.gravity / flight.gravity
        self.params, self.jump_physics = feel, flight
        return True

    def teleport(self, at: Point) -> None:
        """Put the player somewhere free, at rest."""
        self.mover.x, self.mover.y = at
        self.last_y, self._ground_speed_y = at[1], 0.0
        self.movement = MovementState(jump_held=self.movement.jump_held)
        self.ladder, self._dynamic_contacts, self._last_move = None, [], None
        self._refresh_contacts()

    def launch(self, velocity: Point) -> None:
        """Throw the player, as a spring does. With no sideways part, their run goes on."""
        motion = self.movement
        motion.speed_y, self._last_move = velocity[1], None
        if abs(velocity[0]) > 1e-6:
            motion.speed_x, motion.platform_speed_x = velocity[0], 0.0
        motion.grounded = motion.climbing = motion.jumping = False
        motion.coyote_ticks = motion.air_jumps_used = 0

    def protect_launch(self, speed: float) -> None:
        """Keep a release of the jump button from cutting the rise below that of a launch at `speed` m/s."""
        motion = self.movement
        if (height := self.jump_physics.launch_height(min(speed, motion.speed_y))) > 0:
            motion.launch_apex = max(motion.launch_apex, self.mover.y + height)

    def step(self, command: Command, tick: int) -> None:
        """Everything that happens before the solver runs."""
        self.last_y, self.particle_burst = self.mover.y, None
        self._limit_jump_cut()
        self._update_platform_speed_and_coyote_time()
        self._update_jump_buffer(command)
        self._grab_ladder(command)
        self._accelerate(command)
        dropping = self._try_drop_through(command)
        self._try_jump()
        step_y = self._vertical_step(command)
        self._move(step_y, ignore_one_way=dropping or (self.movement.climbing and step_y < 0))
        self._drive_proxy()
        self._resolve_contacts(tick)
        self.ladder = None

    def after_step(self) -> None:
        """After the solver: keep what was traded with the loose bodies that were bumped."""
        if self._dynamic_contacts:
            motion, (speed_x, speed_y) = self.movement, self.proxy.body.velocity
            motion.speed_x = speed_x - motion.platform_speed_x
            if not motion.grounded and any(each.normal[1] < CEILING_NORMAL_Y for each in self._dynamic_contacts):
                motion.speed_y, motion.launch_apex = min(motion.speed_y, speed_y), -math.inf

    def _refresh_contacts(self) -> None:
        capsule = self.mover
        capsule.refresh_contacts()
        self.movement.grounded = capsule.ground is not None and self.movement.speed_y <= 0
        self.proxy.drive_to((capsule.x, capsule.y), (0, 0))

    def _limit_jump_cut(self) -> None:
        """Releasing the button takes away what the jump added to a launch, and no more."""
        motion = self.movement
        height = motion.launch_apex - self.mover.y
        if motion.jumping and height > self.jump_physics.launch_height(motion.speed_y) + _EPSILON:
            motion.speed_y, motion.jumping = self.jump_physics.launch_speed(height), False
        elif height <= 0:
            motion.launch_apex = -math.inf

    def _update_platform_speed_and_coyote_time(self) -> None:
        motion = self.movement
        if motion.grounded:
            ground = self.mover.ground
            body = ground.collider.body if ground else None
            travel = self.mover.world.displacement_of(body) if body else (0.0, 0.0)
            motion.platform_speed_x, motion.platform_speed_y = travel[0] * TICK_RATE, travel[1] * TICK_RATE
        if motion.grounded or motion.climbing:
            motion.coyote_ticks, motion.air_jumps_used = 1 + round(self.params.coyote_time * TICK_RATE), 0
        else:
            motion.coyote_ticks = max(motion.coyote_ticks - 1, 0)

    def _update_jump_buffer(self, command: Command) -> None:
        motion = self.movement
        if command.jump and not motion.jump_held:
            motion.jump_buffer_ticks = 1 + round(self.params.jump_buffer * TICK_RATE)
        else:
            motion.jump_buffer_ticks = max(motion.jump_buffer_ticks - 1, 0)
        motion.jump_held = command.jump

    def _grab_ladder(self, command: Command) -> None:
        motion, rungs = self.movement, self.ladder
        if rungs is None:
            motion.climbing = False
            return
        ground = self.mover.ground if motion.grounded else None
        going_up = command.y > _STICK_THRESHOLD and self.mover.y < rungs.top - 1e-6
        going_down = command.y < -_STICK_THRESHOLD and (ground is None or ground.collider.kind is ColliderKind.ONE_WAY)
        if (going_up or going_down) and not motion.climbing and motion.speed_y <= self.params.climb_speed:
            motion.climbing, motion.grounded, motion.jumping = True, False, False
            motion.platform_speed_x = motion.platform_speed_y = 0.0

    def _accelerate(self, command: Command) -> None:
        motion, feel, wish = self.movement, self.params, command.x
        if motion.wall_kick_ticks:
            motion.wall_kick_ticks -= 1
            return
        if wish:
            motion.facing = 1 if wish > 0 else -1
        if motion.climbing and self.ladder:
            to_centre = (self.ladder.x - self.mover.x) * 12 * abs(command.y)  # closes in about 0.1 s
            motion.speed_x = wish * feel.climb_speed if abs(wish) > abs(command.y) else to_centre  # a diagonal climbs
            return
        target = wish * feel.run_speed
        if motion.speed_x * target < 0 or not wish:
            rate = max(feel.braking, feel.acceleration if wish else 0)
        else:
            rate = feel.acceleration if abs(motion.speed_x) <= abs(target) else feel.braking
        if not motion.grounded:
            rate *= feel.air_control
            if abs(motion.speed_x) > feel.run_speed and motion.speed_x * target >= 0:
                rate = feel.overspeed_braking
        motion.speed_x += max(-rate * TICK, min(rate * TICK, target - motion.speed_x))

    def _try_drop_through(self, command: Command) -> bool:
        """Down and jump, on a one-way platform."""
        motion, capsule = self.movement, self.mover
        if not (motion.grounded and motion.jump_buffer_ticks and command.y < -_STICK_THRESHOLD):
            return False
        floors = [each for each in capsule.obstacles if each.gap < CONTACT_DISTANCE and capsule.is_floor(each)]
        if not floors or any(each.collider.kind is not ColliderKind.ONE_WAY for each in floors):
            return False
        motion.grounded, motion.jump_buffer_ticks, motion.coyote_ticks = False, 0, 0
        motion.speed_y = (
            min(motion.platform_speed_y, 0) - 1.25 * CONTACT_DISTANCE * TICK_RATE
        )  # past the edge within this tick
        return True

    def _try_jump(self) -> None:
        motion, feel = self.movement, self.params
        if not motion.jump_buffer_ticks:
            return
        boost = 0.0
        if motion.coyote_ticks:
            boost = max(motion.platform_speed_y, 0) * feel.lift_boost
            motion.platform_speed_x *= feel.lift_boost
        elif feel.wall_jump and (away := self.wall_jump_direction()):
            kick = max(feel.wall_kick, away * (motion.speed_x + motion.platform_speed_x))
            motion.speed_x, motion.platform_speed_x, motion.facing = away * kick, 0.0, away
            motion.wall_kick_ticks = round(feel.wall_kick_time * TICK_RATE)
        elif motion.air_jumps_used < feel.air_jumps and motion.speed_y <= self.jump_physics.jump_speed:
            motion.air_jumps_used += 1  # while it would only slow the rise, it is not spent
        else:
            return
        self._start_jump(boost)

    def _start_jump(self, boost: float) -> None:
        """Start a jump that keeps `boost` m/s of a platform's speed, and never rises less than no jump would."""
        motion = self.movement
        carried = max(boost, 0.0 if motion.climbing else motion.speed_y)
        motion.speed_y = max(self.jump_physics.jump_speed + boost, carried)
        if not motion.jumping:  # otherwise the speed is an earlier jump's, which a release may cut
            motion.launch_apex = -math.inf
            self.protect_launch(carried)
        motion.jumping, self.particle_burst = True, "dust"
        motion.grounded = motion.climbing = False
        motion.jump_buffer_ticks = motion.coyote_ticks = 0

    def wall_jump_direction(self) -> int:
        """The direction away from a wall within reach, or 0."""
        for contact in self.mover.obstacles:
            if (
                contact.collider.kind is ColliderKind.SOLID
                and contact.gap < _WALL_JUMP_DISTANCE
                and abs(contact.normal[0]) > _WALL_NORMAL_X
            ):
                return 1 if contact.normal[0] > 0 else -1
        return 0

    def _vertical_step(self, command: Command) -> float:
        motion, feel = self.movement, self.params
        if motion.grounded:
            return motion.platform_speed_y * TICK
        if motion.climbing and self.ladder:
            motion.speed_y = min(command.y * feel.climb_speed, (self.ladder.top - self.mover.y) * TICK_RATE)
            return motion.speed_y * TICK
        fastest = feel.fall_speed * (feel.fast_fall if command.y < -_STICK_THRESHOLD else 1)
        if feel.wall_jump and command.x * self.wall_jump_direction() < 0:
            fastest = min(fastest, feel.wall_slide_speed)
        motion.speed_y, step = self.jump_physics.advance(
            motion.speed_y, jumping=motion.jumping, held=command.jump, max_fall_speed=fastest
        )
        return step

    def _move(self, step_y: float, ignore_one_way: bool) -> None:
        motion, capsule, reach = self.movement, self.mover, self.params.corner_correction
        start, step_x = (capsule.x, capsule.y), (motion.speed_x + motion.platform_speed_x) * TICK
        capsule.move(step_x, step_y, snap_to_ground=motion.grounded, ignore_one_way=ignore_one_way)
        if step_y > 0 and reach and not motion.grounded and self._hit_ceiling():
            capsule.x, capsule.y = start
            # Only along the run: being pulled back against it feels like a snag.
            sides = tuple(side for side in (motion.facing, -motion.facing) if side * motion.speed_x >= 0)
            aside = capsule.find_corner_correction(step_y, reach, sides)
            if aside is not None:
                capsule.x, step_x = capsule.x + aside, 0.0
                start = capsule.x, capsule.y  # the nudge is a change of place, not a speed
            capsule.move(step_x, step_y, snap_to_ground=False, ignore_one_way=ignore_one_way)
        self._last_move = (step_x, step_y), (capsule.x - start[0], capsule.y - start[1])
        self._ground_speed_y = (capsule.y - start[1]) * TICK_RATE if motion.grounded else 0.0
        motion.stride += abs(step_y) if motion.climbing else abs(motion.speed_x) * TICK * motion.grounded

    def _hit_ceiling(self) -> bool:
        return any(
            each.blocked and each.normal[1] < CEILING_NORMAL_Y and each.collider.kind is ColliderKind.SOLID
            for each in self.mover.obstacles
        )

    def _drive_proxy(self) -> None:
        """Hand the solver the velocity from before any collision, so that impacts have their force."""
        motion, capsule = self.movement, self.mover
        self._dynamic_contacts = [
            each
            for each in capsule.obstacles
            if each.collider.kind is ColliderKind.DYNAMIC
            and each.gap < CONTACT_DISTANCE / 10
            and not capsule.is_floor(each)
        ]
        for contact in self._dynamic_contacts:
            owner = contact.collider.owner
            if (
                owner
                and not owner.kickable
                and contact.normal[0] * motion.speed_x < 0
                and contact.normal[1] > CEILING_NORMAL_Y
            ):
                motion.speed_x = math.copysign(min(abs(motion.speed_x), self.params.push_speed), motion.speed_x)
        speed_x, speed_y = motion.speed_x + motion.platform_speed_x, motion.speed_y
        if motion.grounded and (ground := capsule.ground):
            normal_x, normal_y = ground.normal
            weight = -capsule.world.gravity_y * TICK
            speed_y = motion.platform_speed_y - motion.speed_x * normal_x / normal_y - weight
        self.proxy.drive_to((capsule.x, capsule.y), (speed_x, speed_y))

    def _resolve_contacts(self, tick: int) -> None:
        motion, capsule = self.movement, self.mover
        for contact in capsule.obstacles:
            if contact.blocked and contact.collider.kind is ColliderKind.SOLID and not capsule.is_floor(contact):
                self._clip_velocity_at(contact)
        ground = capsule.ground
        at_top = motion.climbing and self.ladder is not None and capsule.y >= self.ladder.top - 1e-6
        supported = capsule.wedged and motion.speed_y <= 0
        if ground:
            (normal_x, normal_y), (travel_x, travel_y) = ground.normal, ground.displacement
            leaving = ((motion.speed_x + motion.platform_speed_x) * TICK - travel_x) * normal_x + (
                motion.speed_y * TICK - travel_y
            ) * normal_y
            supported = motion.grounded or (at_top or motion.speed_y < 0 if motion.climbing else leaving <= 0)
        if supported and not motion.grounded:
            motion.landed_tick, motion.landing_speed = tick, max(-motion.speed_y, 0)
            if motion.landing_speed > self.jump_physics.jump_speed / 2:
                self.particle_burst = "dust"
            motion.speed_y, motion.climbing, motion.jumping, motion.wall_kick_ticks = 0.0, False, False, 0
        elif motion.grounded and not supported:
            motion.speed_y = motion.platform_speed_y
        motion.grounded = supported

    def _clip_velocity_at(self, contact: Contact) -> None:
        motion, (normal_x, normal_y) = self.movement, contact.normal
        speed_x, speed_y = contact.displacement[0] * TICK_RATE, contact.displacement[1] * TICK_RATE
        if normal_y < CEILING_NORMAL_Y and not motion.grounded:
            motion.speed_y, motion.launch_apex = min(motion.speed_y, speed_y, 0), -math.inf
        elif (motion.speed_x + motion.platform_speed_x - speed_x) * normal_x < 0:
            motion.speed_x = 0.0
            if not motion.grounded:
                motion.platform_speed_x = 0.0
