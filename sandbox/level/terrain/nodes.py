"""The operators of a terrain's node graph: what each is called, and the keys that it takes."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema

from sandbox.level.parsing.fields import (
    AnyCase,
    Boolean,
    Color,
    FileModel,
    Integer,
    Length,
    Notes,
    Number,
    Pair,
    Seed,
    UnitInterval,
    parse_color,
)
from sandbox.level.parsing.json_document import normalize_word

InputSource = float | str  # a number, a colour as "#rrggbb", or the name of a node
SocketType = Literal["number", "color"]

MAX_NODE_VALUE = 1e12  # no node gives more, so that arithmetic stays finite


class Socket(NamedTuple):
    """Marks a key that a node can be wired to."""

    accepts: SocketType | None  # None for either


def is_node_name(source: InputSource) -> bool:
    return isinstance(source, str) and not source.startswith("#")


def _parse_source(value: Any) -> InputSource:
    if isinstance(value, str):
        with suppress(ValueError):
            value = float(value.replace("_", "?"))
    if isinstance(value, str) and (word := normalize_word(value)):
        return parse_color(word) if word.startswith("#") else str(word)
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError("should be a finite number, or the name of a node")
    if abs(value) > MAX_NODE_VALUE:
        raise ValueError(f"should be within {MAX_NODE_VALUE:g} of 0")
    return float(value)


def _require_stop(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError('should be pairs of a value and a colour, such as [[0, "#f3dfa6"], [1, "#7cc254"]]')
    return value


def _require_ascending(stops: tuple[tuple[float, str], ...]) -> tuple[tuple[float, str], ...]:
    if [value for value, _ in stops] != sorted(value for value, _ in stops):
        raise ValueError("should go from the lowest value to the highest")
    return stops


def _require_distinct(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] == ends[1]:
        raise ValueError("should be two different numbers")
    return ends


_Source = Annotated[InputSource, PlainValidator(_parse_source), WithJsonSchema({"type": ["number", "string"]})]
NumberInput = Annotated[_Source, Socket("number")]
ColorInput = Annotated[_Source, Socket("color")]
OptionalColorInput = Annotated[_Source | None, Socket("color")]
AnyInput = Annotated[_Source, Socket(None)]
_Stop = Annotated[tuple[Number, Color], BeforeValidator(_require_stop), WithJsonSchema({"type": "array"})]


class GraphConsumer(FileModel):
    """Anything with keys that take a node."""

    @classmethod
    @cache
    def sockets(cls) -> dict[str, Socket]:
        fields = cls.model_fields.items()
        return {key: each for key, field in fields for each in field.metadata if isinstance(each, Socket)}

    def uses(self, key: str) -> bool:
        """Whether a key means anything, given the others."""
        return True

    def sources(self) -> dict[str, InputSource]:
        return {key: source for key in self.sockets() if (source := getattr(self, key)) is not None}


class TerrainNode(GraphConsumer):
    """A value at every place. A subclass that sets `op` becomes an `op` in level files."""

    registry: ClassVar[dict[str, type[TerrainNode]]] = {}
    op: ClassVar[str] = ""
    output_type: ClassVar[SocketType | None] = "number"  # None: a colour if any input is one

    notes: Notes = Field(default=None, exclude=True)
    """Anything you like."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if cls.op:
            TerrainNode.registry[cls.op] = cls


class PatternNode(TerrainNode):
    scale: Annotated[Length, Field(ge=0.05)] = 20
    """Metres across one cell of the pattern."""
    stretch: Annotated[Number, Field(ge=0.01, le=100)] = 1
    """How many times longer it is along x."""
    range: Pair = (0, 1)
    """What its 0 and its 1 become."""
    seed: Seed = 0
    """Another pattern of the same kind. The node's name and the terrain's seed count too."""


class NoiseNode(PatternNode):
    range: Pair = (-1, 1)
    """The least and the most that it can give."""
    octaves: Annotated[Integer, Field(ge=1, le=10)] = 1
    """Layers, each twice as fine as the last."""
    roughness: UnitInterval = 0.5
    """The strength of each layer against the last."""


class SimplexNode(NoiseNode):
    """Smooth noise, with no grain."""

    op = "simplex"


class PerlinNode(NoiseNode):
    """Smooth noise on a square grid."""

    op = "perlin"


class VoronoiNode(PatternNode):
    """Distance in cells to scattered points: cones, or with `d1-d0` a net of cracks."""

    op = "voronoi"

    distance: Annotated[
        Literal["d0", "d1", "d1-d0"],
        BeforeValidator(lambda word: word.replace(" ", "") if isinstance(word, str) else word),
        AnyCase,
    ] = "d0"
    """To the nearest point, to the second nearest, or their difference."""
    jitter: UnitInterval = 1
    """How far the points stray from the middles of their cells."""


class DiscreteNode(PatternNode):
    """Square cells, each with one random value: broken strata, or fields."""

    op = "discrete"

    softness: UnitInterval = 0.2
    """The share of a cell that slopes to the next."""


class FlowersNode(PatternNode):
    """Overlapping flower shapes, one in each Voronoi cell: 1 at its heart, and 0 from its edge outwards."""

    op = "flowers"

    petals: Annotated[Integer, Field(ge=1, le=32)] = 5
    """How many each has."""
    radius: Annotated[Number, Field(ge=0.01, le=1)] = 0.55
    """Cells to the tip of a petal."""
    notch: Annotated[Number, Field(ge=0, le=0.95)] = 0.5
    """The share of that which is cut away between petals."""


class PositionNode(TerrainNode):
    """The place itself, in metres."""

    op = "position"

    axis: Annotated[Literal["x", "z"], AnyCase] = "z"
    """Along the level, or away from the viewer."""


class SliceNode(TerrainNode):
    """1 in a band round one value of its input, and 0 elsewhere: rivers, paths, winding walls."""

    op = "slice"

    input: NumberInput
    """What is sliced."""
    at: Number = 0
    """The value in the middle of the band."""
    width: Annotated[Number, Field(ge=0)] = 0.1
    """The span of values that give 1."""
    softness: Annotated[Number, Field(ge=0)] = 0.05
    """The span on each side over which it falls to 0."""


class DistortNode(TerrainNode):
    """Its input, read at a place that another node moves."""

    op, output_type = "distort", None

    input: AnyInput
    """What is distorted."""
    by: NumberInput
    """What moves the place."""
    along: Pair = (10, 0)
    """[x, z]: the metres that it moves when `by` is 1."""


class RemapNode(TerrainNode):
    """Carries one span of values to another, and holds the ends beyond it."""

    op = "remap"

    input: NumberInput
    """What is remapped."""
    span: Annotated[Pair, AfterValidator(_require_distinct)] = (-1, 1)
    """Two values of the input."""
    range: Pair = (0, 1)
    """What they become."""
    smooth: Boolean = False
    """Ease in and out."""


class AbsNode(TerrainNode):
    """Its input without the sign: creases and ridges."""

    op = "abs"

    input: NumberInput
    """Any number."""


class MixNode(TerrainNode):
    """From `a` to `b`, numbers or colours."""

    op, output_type = "mix", None

    a: AnyInput
    """What it gives when `by` is 0 or less."""
    b: AnyInput
    """And when it is 1 or more."""
    by: NumberInput = 0.5
    """The share of `b`."""


class GradientNode(TerrainNode):
    """A colour for each value of its input."""

    op, output_type = "gradient", "color"

    input: NumberInput
    """What chooses the colour, such as the height."""
    stops: Annotated[tuple[_Stop, ...], Field(min_length=1, max_length=64), AfterValidator(_require_ascending)] = (
        (0, "#f3dfa6"),
        (1, "#7cc254"),
    )
    """[value, colour] pairs, from the lowest value up."""


class ArithmeticNode(TerrainNode):
    output_type = None

    a: AnyInput
    """A number or a colour."""
    b: AnyInput
    """Another."""


class AddNode(ArithmeticNode):
    """a + b."""

    op = "add"


class SubtractNode(ArithmeticNode):
    """a − b."""

    op = "subtract"


class MultiplyNode(ArithmeticNode):
    """a × b."""

    op = "multiply"


class DivideNode(ArithmeticNode):
    """a / b, or 0 where b is 0."""

    op = "divide"


class MinNode(ArithmeticNode):
    """The lower of a and b."""

    op = "min"


class MaxNode(ArithmeticNode):
    """The higher of a and b."""

    op = "max"


NODE_TYPES: dict[str, type[TerrainNode]] = TerrainNode.registry
