"""The node types of a terrain graph: each one's `op` name and its keys."""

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

MAX_NODE_VALUE = 1e12  # node outputs are clamped to this, so that arithmetic stays finite


class Socket(NamedTuple):
    """Marks a field as an input that a node can be connected to."""

    accepts: SocketType | None  # None accepts both types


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
    """A model with input sockets, each of which takes a constant or a node's name."""

    @classmethod
    @cache
    def sockets(cls) -> dict[str, Socket]:
        fields = cls.model_fields.items()
        return {key: each for key, field in fields for each in field.metadata if isinstance(each, Socket)}

    def uses(self, key: str) -> bool:
        """Whether a key has any effect, given the other keys."""
        return True

    def sources(self) -> dict[str, InputSource]:
        """Map each socket that is set to its constant or node name."""
        return {key: source for key in self.sockets() if (source := getattr(self, key)) is not None}


class TerrainNode(GraphConsumer):
    """A function of position. A subclass that sets `op` becomes an `op` in level files."""

    registry: ClassVar[dict[str, type[TerrainNode]]] = {}
    op: ClassVar[str] = ""
    output_type: ClassVar[SocketType | None] = (
        "number"  # None means a colour if any input is one, and otherwise a number
    )

    notes: Notes = Field(default=None, exclude=True, description="Your own notes, which are ignored.")

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if cls.op:
            TerrainNode.registry[cls.op] = cls


class PatternNode(TerrainNode):
    """Base class of nodes that generate a seeded pattern."""

    scale: Annotated[Length, Field(ge=0.05)] = Field(
        default=20, description="The width of one cell of the pattern, in metres."
    )
    stretch: Annotated[Number, Field(ge=0.01, le=100)] = Field(
        default=1, description="Stretches the pattern along x by this factor."
    )
    range: Pair = Field(default=(0, 1), description="The outputs that the pattern's 0 and 1 map to.")
    seed: Seed = Field(
        default=0, description="The random seed, which is combined with the node's name and the terrain's seed."
    )


class NoiseNode(PatternNode):
    """Base class of fractal noise nodes."""

    range: Pair = Field(default=(-1, 1), description="The minimum and maximum output.")
    octaves: Annotated[Integer, Field(ge=1, le=10)] = Field(
        default=1, description="The number of noise layers, each at twice the frequency of the last."
    )
    roughness: UnitInterval = Field(default=0.5, description="Each octave's amplitude relative to the last.")


class SimplexNode(NoiseNode):
    """Smooth noise with no visible grid direction."""

    op = "simplex"


class PerlinNode(NoiseNode):
    """Smooth noise on a square grid."""

    op = "perlin"


class VoronoiNode(PatternNode):
    """The distance, in cells, to scattered points: cones, or with `d1-d0` a net of cracks."""

    op = "voronoi"

    distance: Annotated[
        Literal["d0", "d1", "d1-d0"],
        BeforeValidator(lambda word: word.replace(" ", "") if isinstance(word, str) else word),
        AnyCase,
    ] = Field(
        default="d0", description="The distance to the nearest point, to the second nearest, or their difference."
    )
    jitter: UnitInterval = Field(default=1, description="How far the points stray from the centres of their cells.")


class DiscreteNode(PatternNode):
    """Square cells, each with one random value: broken strata, or fields."""

    op = "discrete"

    softness: UnitInterval = Field(default=0.2, description="The fraction of a cell that blends into the next.")


class FlowersNode(PatternNode):
    """Overlapping flower shapes, one in each Voronoi cell: 1 at its centre, and 0 from its edge outwards."""

    op = "flowers"

    petals: Annotated[Integer, Field(ge=1, le=32)] = Field(
        default=5, description="The number of petals on each flower."
    )
    radius: Annotated[Number, Field(ge=0.01, le=1)] = Field(
        default=0.55, description="The distance from the centre to the tip of a petal, in cells."
    )
    notch: Annotated[Number, Field(ge=0, le=0.95)] = Field(
        default=0.5, description="The fraction of the radius that is cut away between petals."
    )


class PositionNode(TerrainNode):
    """One coordinate of the position, in metres."""

    op = "position"

    axis: Annotated[Literal["x", "z"], AnyCase] = Field(
        default="z", description="`x` runs along the level, and `z` away from the viewer."
    )


class SliceNode(TerrainNode):
    """1 in a band round one value of its input, and 0 elsewhere: rivers, paths, winding walls."""

    op = "slice"

    input: NumberInput = Field(description="The value to slice.")
    at: Number = Field(default=0, description="The value at the centre of the band.")
    width: Annotated[Number, Field(ge=0)] = Field(default=0.1, description="The span of values that give 1.")
    softness: Annotated[Number, Field(ge=0)] = Field(
        default=0.05, description="The span on each side over which it falls to 0."
    )


class DistortNode(TerrainNode):
    """Domain warping: its input, sampled at a position that another node offsets."""

    op, output_type = "distort", None

    input: AnyInput = Field(description="The value to distort.")
    by: NumberInput = Field(description="The amount of offset, as a multiple of `along`.")
    along: Pair = Field(default=(10, 0), description="The offset when `by` is 1, [x, z] in metres.")


class RemapNode(TerrainNode):
    """Maps one range of values to another, clamping outside it."""

    op = "remap"

    input: NumberInput = Field(description="The value to remap.")
    span: Annotated[Pair, AfterValidator(_require_distinct)] = Field(default=(-1, 1), description="The input range.")
    range: Pair = Field(default=(0, 1), description="The output range.")
    smooth: Boolean = Field(default=False, description="Ease in and out.")


class AbsNode(TerrainNode):
    """The absolute value of its input: creases and ridges."""

    op = "abs"

    input: NumberInput = Field(description="Any number.")


class MixNode(TerrainNode):
    """Interpolates linearly from `a` to `b`, which may be numbers or colours."""

    op, output_type = "mix", None

    a: AnyInput = Field(description="The output when `by` is 0 or less.")
    b: AnyInput = Field(description="The output when `by` is 1 or more.")
    by: NumberInput = Field(default=0.5, description="The weight of `b`.")


class GradientNode(TerrainNode):
    """A colour for each value of its input."""

    op, output_type = "gradient", "color"

    input: NumberInput = Field(description="The value that chooses the colour, such as the height.")
    stops: Annotated[tuple[_Stop, ...], Field(min_length=1, max_length=64), AfterValidator(_require_ascending)] = Field(
        default=((0, "#f3dfa6"), (1, "#7cc254")), description="[value, colour] pairs, from the lowest value up."
    )


class ArithmeticNode(TerrainNode):
    """Base class of nodes that combine two numbers or colours."""

    output_type = None

    a: AnyInput = Field(description="The first operand: a number or a colour.")
    b: AnyInput = Field(description="The second operand: a number or a colour.")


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
