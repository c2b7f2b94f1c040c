"""Dust, sparkles and confetti. Each is a function of its burst's age, so they keep no state."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from sandbox.render.faces import Faces, rgb
from sandbox.render.looks.pieces import AT, COLOR, COLUMNS, SCALE, TURN
from sandbox.render.looks.turned import blob
from sandbox.state import TICK, Floats, Snapshot


class _Style(NamedTuple):
    number: int
    life: float  # s
    size: float  # m
    spread: tuple[float, float, float]  # m that they fly
    rise: float  # m that they all drift up
    gravity: float  # m/s²
    colors: tuple[str, ...]


_STYLES = {
    "dust": _Style(7, 0.38, 0.24, (0.8, 0.08, 0.5), 0.18, 0, ("#fffaf0",)),
    "sparkle": _Style(8, 0.45, 0.15, (0.8, 0.8, 0.3), 0.3, 1, ("#ffe066", "#fffbe0")),
    "poof": _Style(12, 0.55, 0.45, (1.0, 1.0, 0.6), 0.5, 0, ("#ffffff", "#e8f4fa")),
    "confetti": _Style(60, 2.2, 0.2, (3.2, 2.0, 1.6), 3.2, 2, ("#ff6b57", "#ffcb2e", "#4f8fe6", "#ffffff")),
}


@cache
def _speck() -> Faces:
    return blob(6, 3, glow=0.9)


@cache
def _directions(number: int) -> Floats:
    """Spread evenly over a ball, at uneven distances."""
    index = np.arange(number) + 0.5
    x = 1 - 2 * index / number
    around, girth = 2.399963 * index, np.sqrt(1 - x * x)
    return np.asarray(
        np.column_stack([x, girth * np.cos(around), girth * np.sin(around)])
        * (0.6 + 0.4 * (index * 0.618 % 1))[:, None]
    )


def particles(snapshot: Snapshot) -> list[tuple[Faces, Floats]]:
    groups = []
    for burst in snapshot.bursts:
        style, age = _STYLES[burst.kind], (snapshot.tick - snapshot.lag - burst.tick) * TICK
        if 0 <= age < style.life:
            share = age / style.life
            flown = 1 - (1 - share) ** 4
            rows = np.zeros((style.number, COLUMNS))
            rows[:, AT] = _directions(style.number) * style.spread * flown + (*burst.at, 0)
            rows[:, 1] += style.rise * flown - style.gravity * age * age / 2
            rows[:, SCALE], rows[:, TURN] = style.size * (1 - share**2), 6 * age
            rows[:, COLOR] = np.resize([rgb(color) for color in style.colors], (style.number, 3))
            groups.append(rows)
    return [(_speck(), np.concatenate(groups))] if groups else []
