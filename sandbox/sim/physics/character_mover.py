"""Moves the player's collider through the world: sliding along what it meets, and never through it.

The player as pymunk sees them.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import pymunk

from sandbox.level.params.builtin import PlayerParams
from sandbox.sim.physics.world import ALL_SHAPES, SLOP, ColliderInfo, ColliderKind, PhysicsWorld
from sandbox.state import TICK
from sandbox.util.types import Point

CONTACT_DISTANCE = 0.02  # m; closer than this counts as touching
CEILING_NORMAL_Y = -0.3  # a normal whose y is lower stops a rise

_EPSILON = 1e-9  # m
_OVERLAP_TOLERANCE = 1e-3  # m of overlap with the ground that no push could undo
_MAX_DYNAMIC_PUSH = 0.02  # m a tick; loose bodies move the player no faster, other than by momentum
_MAX_ITERATIONS = 6


@dataclass(slots=True, eq=False)
class Contact:
    """A nearby shape, and how it stood to the capsule when last measured."""

    shape: pymunk.Shape
    collider: ColliderInfo
    displacement: Point  # m that it moves this tick
    gap: float = math.inf  # m; negative is overlap
    normal: Point = (0.0, 1.0)  # from the shape towards the capsule
    allowed_overlap: float = 0.0  # m of overlap that is left to the solver
    blocked: bool = False  # it pushed the capsule this tick
    ignored: bool = False  # a one-way edge that is not in the way this tick


class CharacterMover:
    """An upright capsule, placed by its feet. Shapes that move are met where they will be."""

    def __init__(self, world: PhysicsWorld, feel: PlayerParams, at: Point) -> None:
        self.world = world
        self.x, self.y = at
        self.radius = feel.width / 2
        self.height = max(feel.height, feel.width)
        self.cap_heights = self.radius, self.height - self.radius  # m from its place up to the centres of its ends
        self.min_floor_normal_y = math.cos(math.radians(feel.max_slope)) - 1e-9  # the least y of a floor's normal
        self._max_floor_gradient = math.tan(math.radians(feel.max_slope))
        self.obstacles: list[Contact] = []
        self.triggers: list[Contact] = []  # those met anywhere along the last move
        self.wedged = False  # held up between two slopes, each too steep to stand on
        self._sensors: list[Contact] = []

    @property
    def ground(self) -> Contact | None:
        best = None
        for each in self.obstacles:
            flatter = best is None or (each.normal[1], each.displacement[1]) > (best.normal[1], best.displacement[1])
            if flatter and each.gap < _OVERLAP_TOLERANCE and self.is_floor(each):
                best = each
        return best

    @property
    def crushed(self) -> bool:
        return any(each.gap < -self.radius / 2 and each.collider.kind is ColliderKind.SOLID for each in self.obstacles)

    def is_floor(self, contact: Contact) -> bool:
        return contact.normal[1] >= self.min_floor_normal_y and not contact.ignored

    def refresh_contacts(self) -> None:
        """Measure what is near, without moving."""
        self._broad_phase(0, 0, 0)
        for contact in self.obstacles:
            self._prepare_contact(contact, ignore_one_way=False)
            self.update_contact(contact, 0)
        self.wedged = False
        self.triggers = [sensor for sensor in self._sensors if self.update_contact(sensor, 0) < _OVERLAP_TOLERANCE]

    def move(self, step_x: float, step_y: float, *, snap_to_ground: bool, ignore_one_way: bool) -> None:
        """Move by one tick's step, in pieces too short to cross an edge."""
        drop = abs(step_x) * self._max_floor_gradient if snap_to_ground else 0.0
        self._broad_phase(step_x, step_y, drop)
        longest = math.hypot(step_x, step_y)
        for contact in self.obstacles:
            self._prepare_contact(contact, ignore_one_way)
            longest = max(longest, math.hypot(step_x - contact.displacement[0], step_y - contact.displacement[1]))
        pieces = max(1, math.ceil(2 * longest / self.radius))
        self.wedged, self.triggers = False, []
        for piece in range(1, pieces + 1):
            start, time = (self.x, self.y), piece / pieces
            self.x += step_x / pieces
            self.y += step_y / pieces
            self._depenetrate(time, start)
            if snap_to_ground:
                snap_to_ground = self._snap_to_ground(time, drop / pieces)
            for sensor in self._sensors:
                if sensor not in self.triggers and self.update_contact(sensor, time) < _OVERLAP_TOLERANCE:
                    self.triggers.append(sensor)
        self.y = round(self.y, 12) + 0.0  # so that feet on the ground at 0 are at 0, not at -1e-17

    def find_corner_correction(self, rise: float, reach: float, sides: tuple[int, ...]) -> float | None:
        """The smallest sideways step, within `reach`, after which the head can rise; in metres."""
        self._broad_phase(0, rise, 0, margin=reach + self.radius)
        open_sides = list(sides)
        tries = math.ceil(reach / 0.025)
        for attempt in range(1, tries + 1):
            for side in list(open_sides):
                step = side * reach * attempt / tries
                if not self._fits(step, 0):
                    open_sides.remove(side)
                elif self._fits(step, self.radius / 2) and self._fits(step, self.radius):
                    return step
        return None

    def update_contact(self, contact: Contact, time: float) -> float:
        """Update a contact's gap and normal, `time` of the way through the tick."""
        x, feet = self.x - contact.displacement[0] * time, self.y - contact.displacement[1] * time
        low, high = feet + self.cap_heights[0], feet + self.cap_heights[1]
        query = contact.shape.point_query
        _, point, distance, normal = query((x, low))
        if point[1] > low + _EPSILON and distance > 0:  # it is above the lower circle's centre
            _, point, distance, normal = query((x, high))
            if point[1] < high - _EPSILON and distance > 0:  # and below the upper's
                _, _, distance, normal = query((x, max(point[1], low)))
        contact.gap, contact.normal = distance - self.radius, normal
        return contact.gap

    def _broad_phase(self, step_x: float, step_y: float, drop: float, margin: float = 0.0) -> None:
        world, x, y = self.world, self.x, self.y
        margin += 4 * CONTACT_DISTANCE + world.max_displacement
        box = pymunk.BB(
            x + min(step_x, 0) - self.radius - margin,
            y + min(step_y, 0) + self.cap_heights[0] - self.radius - drop - margin,
            x + max(step_x, 0) + self.radius + margin,
            y + max(step_y, 0) + drop + self.height + margin,
        )
        self.obstacles, self._sensors = [], []
        for shape in world.space.bb_query(box, ALL_SHAPES):
            part = world.colliders[shape]
            if part.kind is not ColliderKind.PLAYER:
                contact = Contact(shape, part, world.displacement_of(part.body) if part.body else (0.0, 0.0))
                (self.obstacles if part.kind <= ColliderKind.DYNAMIC else self._sensors).append(contact)

    def _prepare_contact(self, contact: Contact, ignore_one_way: bool) -> None:
        if contact.collider.kind is ColliderKind.ONE_WAY:
            contact.ignored = (
                ignore_one_way or self.update_contact(contact, 0) < -CONTACT_DISTANCE or contact.normal[1] <= 0
            )
        elif contact.collider.kind is ColliderKind.DYNAMIC:
            # A light ball must not shove the player aside: only the player's own advance is stopped.
            self.update_contact(contact, 0)
            if not self.is_floor(contact):
                contact.allowed_overlap = max(0.0, -self.update_contact(contact, 1) - _MAX_DYNAMIC_PUSH)

    def _deepest_contact(self, time: float) -> Contact | None:
        deepest, least = None, -_EPSILON
        for contact in self.obstacles:
            if contact.ignored:
                continue
            gap = self.update_contact(contact, time) + contact.allowed_overlap
            if (
                gap < 0
                and contact.collider.kind is ColliderKind.ONE_WAY
                and contact.normal[1] < self.min_floor_normal_y
            ):
                contact.ignored = True
            elif gap < least:
                deepest, least = contact, gap
        return deepest

    def _depenetrate(self, time: float, start: Point) -> None:
        """Push the capsule out of everything. If it will not come free of the ground, go back to `start`."""
        last: Point | None = None
        for _ in range(_MAX_ITERATIONS):
            contact = self._deepest_contact(time)
            if contact is None:
                return
            contact.blocked = True
            normal_x, normal_y = contact.normal
            way_x, way_y = self._escape_direction(contact, last)
            distance = -(contact.gap + contact.allowed_overlap) / (way_x * normal_x + way_y * normal_y)
            if distance > self.radius:
                break
            self.x += way_x * distance
            self.y += way_y * distance
            self.wedged |= last is not None and last[0] * normal_x < 0 and min(last[1], normal_y) > 0
            last = contact.normal
        self._deepest_contact(time)
        if any(
            each.collider.body is None and not each.ignored and each.gap < -_OVERLAP_TOLERANCE
            for each in self.obstacles
        ):
            self.x, self.y = start
            self._deepest_contact(time)

    def _escape_direction(self, contact: Contact, last: Point | None) -> Point:
        (normal_x, normal_y), way = contact.normal, self._push_direction(contact)
        if last and way[0] * last[0] + way[1] * last[1] < -_EPSILON:
            # That would undo the last push: go along the crease between the two instead.
            along = normal_y * last[0] - normal_x * last[1]
            if abs(along) > 0.1:
                return (-last[1], last[0]) if along > 0 else (last[1], -last[0])
        return way

    def _push_direction(self, contact: Contact) -> Point:
        """Floors push up and walls sideways, so that nobody slides down the one or runs up the other."""
        normal_x, normal_y = contact.normal
        if self.is_floor(contact) or normal_y < -0.95:
            return 0.0, math.copysign(1, normal_y)
        return (math.copysign(1, normal_x), 0.0) if normal_y > CEILING_NORMAL_Y else contact.normal

    def _snap_to_ground(self, time: float, drop: float) -> bool:
        """Follow the ground down a slope. Returns whether there still is ground."""
        for _ in range(_MAX_ITERATIONS):  # round a crest, each drop falls a little short
            floors = [each for each in self.obstacles if self.is_floor(each)]
            fall = min((each.gap / each.normal[1] for each in floors), default=math.inf)
            if fall <= _EPSILON:
                break
            if fall > CONTACT_DISTANCE and not (
                fall <= drop + CONTACT_DISTANCE and self._has_ground_below(time, drop + CONTACT_DISTANCE)
            ):
                return False
            start = self.x, self.y
            self.y -= fall
            self._depenetrate(time, start)
        return True

    def _has_ground_below(self, time: float, drop: float) -> bool:
        """Whether the centre has ground below. Past a ledge it has not, and must not roll round the corner."""
        for contact in self.obstacles:
            x, y = self.x - contact.displacement[0] * time, self.y + self.radius - contact.displacement[1] * time
            hit = contact.shape.segment_query((x, y), (x, y - self.radius / self.min_floor_normal_y - drop))
            if hit and hit.shape and hit.normal.y >= self.min_floor_normal_y and not contact.ignored:
                return True
        return False

    def _fits(self, step_x: float, step_y: float) -> bool:
        x, y = self.x, self.y
        self.x, self.y = x + step_x, y + step_y
        solid = [each for each in self.obstacles if each.collider.kind is not ColliderKind.ONE_WAY]
        fits = all(self.update_contact(each, 0) > -_EPSILON for each in solid)
        self.x, self.y = x, y
        return fits


class DiscMover(CharacterMover):
    """The player seen from above: a disc, placed by its centre, to which every surface is a wall."""

    def __init__(self, world: PhysicsWorld, feel: PlayerParams, at: Point) -> None:
        super().__init__(world, feel, at)
        self.height, self.cap_heights = feel.width, (0.0, 0.0)

    def is_floor(self, contact: Contact) -> bool:
        return False

    def _push_direction(self, contact: Contact) -> Point:
        return contact.normal


class ProxyBody:
    """A body that follows the capsule, so that the solver trades weight and momentum with loose bodies.

    The capsule alone decides where the player is; only the proxy's velocity is read back.
    """

    def __init__(self, capsule: CharacterMover, mass: float) -> None:
        self._world = world = capsule.world
        self.disabled = False  # in a world that is never stepped
        self.body = pymunk.Body(mass, math.inf)
        self.body.position = capsule.x, capsule.y
        low, high = capsule.cap_heights[0], max(capsule.cap_heights[1], capsule.cap_heights[0] + 1e-6)
        # A hair fatter than the capsule, so that whatever the capsule touches is a contact.
        self.shape = pymunk.Segment(self.body, (0, low), (0, high), capsule.radius + SLOP / 2)
        world.space.add(self.body)
        world.add([self.shape], ColliderKind.PLAYER)
        world.flush()

    def drive_to(self, at: Point, velocity: Point) -> None:
        """Make the coming step end at `at`, and reach the solver at `velocity`."""
        if self.disabled:
            return
        body = self.body
        speed_y = velocity[1] - self._world.gravity_y * TICK  # the step adds that gravity back
        pymunk.Body.update_position(body, 0)  # drops the solver's pending overlap correction
        body.position = at[0] - velocity[0] * TICK, at[1] - speed_y * TICK
        body.velocity = velocity[0], speed_y

    def remove(self) -> None:
        self._world.space.remove(self.shape, self.body)
        del self._world.colliders[self.shape]
