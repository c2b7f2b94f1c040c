"""A level's objects, as meshes and rows of instances in flat float64 coordinates."""

from __future__ import annotations

import math
from collections import defaultdict

import numpy as np

from sandbox.level.assets import Assets
from sandbox.level.layout import Layout
from sandbox.level.things import Loose, Thing
from sandbox.render.faces import FIRST_OBJECT, Faces, rgb, together
from sandbox.render.groups import Drawn, Group, MeshStore, chunked
from sandbox.render.instances import ANGLE, TURN
from sandbox.render.looks.dressing import dressed, ground_style
from sandbox.render.looks.ground import Setting, ground
from sandbox.render.looks.pieces import Animation, Moment, Piece, plain_look
from sandbox.render.memo import Memo
from sandbox.render.styles import Style
from sandbox.state import ANGLE as MOTION_ANGLE
from sandbox.state import NEVER, TICK, VELOCITY_X, VELOCITY_Y, Floats, Integers, Snapshot, X, Y, wrapped_point

_DRAUGHT = 0.22  # of its height, that a loose body floats under the water


class Cast:
    """What never changes is merged into chunks; the rest are instances."""

    def __init__(self, store: MeshStore, layout: Layout, setting: Setting, assets: Assets) -> None:
        self.layout, self._store, self._setting = layout, store, setting
        self._spin = TURN if layout.on_floor else ANGLE  # the column of an angle in the plane of play
        self._still: defaultdict[Style, list[Faces]] = defaultdict(list)
        self._drawn: Drawn = []
        self._owner_of: list[int] = []
        self._animated: defaultdict[Animation, list[int]] = defaultdict(list)
        for faces, finish in ground(layout, setting):
            self._still[ground_style(finish, assets, layout.periods)].append(faces)
        for number, thing in enumerate(layout.objects):
            if not thing.is_joined and number not in layout.zones and (setting.plain or not thing.hidden):
                for piece in plain_look(thing) if setting.plain else dressed(thing, assets):
                    self._add(number, thing, piece)
        self._owners = np.array(self._owner_of, np.int64)
        self._loose = np.array([isinstance(layout.objects[number], Loose) for number in self._owner_of], bool)
        self._heights = layout.sizes[self._owners, 1]
        for style, parts in self._still.items():
            self._drawn += chunked(
                store,
                together(parts),
                style,
                upward=layout.axes[1],
                span=2 if layout.on_floor or style.patterned else 1,
            )
        self.group = Group.of(self._drawn)
        self.pictures = frozenset(mesh.style.picture for mesh in self.group.meshes if mesh.style.picture)
        self._still.clear()
        self._movers = Memo[tuple[Integers, Integers]]()

    def posed(self, snapshot: Snapshot) -> Floats:
        """The group's instances at this moment."""
        instances, owners, spin = self.group.instances.copy(), self._owners, self._spin
        moving, motion_rows = self._movers.get(snapshot.moving.tobytes(), lambda: self._rows_of(snapshot))
        motion = snapshot.motion.take(motion_rows, 0)
        instances[moving, 0], instances[moving, self.layout.axes[1]] = motion[:, X], motion[:, Y]
        # A loose body's angle is all in its motion; a driven one keeps the angle that it was written with.
        instances[moving, spin] = motion[:, MOTION_ANGLE] + instances[moving, spin] * ~self._loose[moving]
        now, speeds = snapshot.tick - snapshot.lag, np.zeros((len(owners), 2))
        speeds[moving] = motion[:, VELOCITY_X : VELOCITY_Y + 1] * (1, self.layout.on_floor)
        for animation, rows in self._animated.items():
            part, touched = instances[rows], snapshot.touched[owners[rows]]
            ages = np.where(touched == NEVER, np.inf, np.maximum(now - touched, 0) * TICK)
            animation(part, Moment(now * TICK, ages, *speeds[rows].T))
            instances[rows] = part
        if self._setting.wet:
            afloat = np.flatnonzero(self._loose)
            instances[afloat, 1] += self._heights[afloat] * (0.04 * np.sin(2 * now * TICK + owners[afloat]) - _DRAUGHT)
        return instances

    def _rows_of(self, snapshot: Snapshot) -> tuple[Integers, Integers]:
        """The instances that move, and the row of `motion` for each."""
        row_of = np.full(len(snapshot.touched), -1)
        row_of[snapshot.moving] = np.arange(len(snapshot.moving))
        moving = np.flatnonzero(row_of[self._owners] >= 0)
        return moving, row_of[self._owners[moving]]

    def _add(self, number: int, thing: Thing, piece: Piece) -> None:
        layout, angle, style = self.layout, math.radians(thing.angle), piece.style
        centre = layout.in_space(wrapped_point(thing.at, layout.periods), thing.offset)
        if not (piece.animation or thing.moves or piece.shared or thing.rigid):
            faces = piece.faces.placed(centre, piece.scale, -angle if layout.on_floor else angle, layout.axes[2])
            self._still[style].append(faces.owned(thing.paint, FIRST_OBJECT + number))
            return
        if thing.rigid:
            bottom = -thing.thickness / 2 if layout.on_floor else thing.box()[1]
            style = style._replace(foot=round(bottom / piece.scale[1], 6))
        if piece.animation:
            self._animated[piece.animation].append(len(self._drawn))
        turns = layout.axes[1] if isinstance(thing, Loose) or thing.angle else 2 if piece.yaws else 0
        instance = np.array([(*centre, 0, *piece.scale, 0, *rgb(thing.paint), FIRST_OBJECT + number)])
        instance[0, self._spin] = angle
        self._drawn.append((self._store.model(piece.faces, piece.scale, turns, style), instance))
        self._owner_of.append(number)
