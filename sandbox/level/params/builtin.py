"""Every built-in parameter, declared once. A bend's own are declared in its file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from sandbox.level.params.parameter import Parameter, ParamValue, boolean, choice, color, integer, number

# fmt: off

@dataclass(frozen=True)
class BendParams:
    kind: str = choice(("ring",), "The bend's file name, from bends/ beside the level or the bundled ones.")
    amount: float = number(1, "", (0, 1), "0 is flat and 1 fully bent; the wrap toggle animates it.")
    toggle_time: float = number(1.1, "s", (0, 4), "The wrap toggle's time; a change of bend takes 1.5 of it.", (0, 60))


@dataclass(frozen=True)
class PlayerParams:
    run_speed: float = number(8, "m/s", (1, 20), "Top speed along x, on slopes too.", (0, 500))
    acceleration: float = number(90, "m/s²", (5, 200), "How fast the run builds up.", (0.1, 1e5))
    braking: float = number(110, "m/s²", (5, 200), "How fast the player stops or turns.", (0, 1e5))
    air_control: float = number(0.65, "×", (0, 1), "Acceleration and braking in the air.", (0, 10))
    overspeed_braking: float = number(
        20, "m/s²", (0, 100), "How fast speed beyond the run fades, as after a slanted spring.", (0, 1e5))
    jump_height: float = number(2.4, "m", (0.5, 8), "Apex of a held standing jump.", (0.01, 200))
    jump_time: float = number(0.36, "s", (0.15, 1), "Time to that apex.", (0.05, 10))
    release_gravity: float = number(
        3, "×", (1, 8), "Gravity while rising with jump let go; 1 makes every jump full height.", (1, 100))
    apex_gravity: float = number(
        0.5, "×", (0.2, 1), "Gravity near the apex while jump is held; height and time stay as set.")
    fall_gravity: float = number(1.35, "×", (0.5, 3), "Gravity while falling.", (0.1, 20))
    fall_speed: float = number(20, "m/s", (4, 50), "The fastest fall.", (0.1, 500))
    fast_fall: float = number(1.4, "×", (1, 2), "The fastest fall while down is held.")
    coyote_time: float = number(0.1, "s", (0, 0.3), "A jump still works this long after a ledge.", (0, 5))
    jump_buffer: float = number(0.1, "s", (0, 0.3), "A jump pressed this early still counts.", (0, 5))
    corner_correction: float = number(
        0.35, "m", (0, 0.7), "How far a rising player is slid round a corner overhead.", (0, 2))
    air_jumps: int = integer(0, (0, 5), "Extra jumps before landing.", (0, 1000))
    wall_jump: bool = boolean(False, "Slide down walls and jump off them.")
    wall_slide_speed: float = number(4, "m/s", (0, 20), "The fastest fall while holding a wall.", (0, 500))
    wall_kick: float = number(9, "m/s", (0, 20), "Speed away from the wall in a wall jump.", (0, 500))
    wall_kick_time: float = number(0.14, "s", (0, 0.5), "Steering rests this long after a wall jump.")
    max_slope: float = number(50, "°", (5, 75), "The steepest ground that can be walked on.")
    climb_speed: float = number(4.5, "m/s", (1, 12), "Speed on ladders.", (0.1, 100))
    lift_boost: float = number(1, "×", (0, 1), "The share of a platform's speed that a jump keeps.")
    push_speed: float = number(3.5, "m/s", (0.5, 20), "Top speed while pushing a crate.", (0, 500))
    mass: float = number(4, "kg", (0.5, 20), "Heavier players push heavier crates.", (0.01, 1e4))
    stomp_bounce: float = number(1.6, "m", (0, 5), "Height of the bounce off an enemy.", (0, 200))
    respawn_grace: float = number(1, "s", (0, 3), "Enemies do no harm this long after a respawn.", (0, 60))
    width: float = number(0.7, "m", (0.3, 2), "The collider's width.", (0.1, 20))
    height: float = number(0.9, "m", (0.3, 3), "The collider's height; never less than its width.", (0.1, 20))
    rigid: bool = boolean(False, "The bend places and turns the character, but leaves their shape alone.")
    color: str = color("#ff6b57", "The character's colour.")


@dataclass(frozen=True)
class PhysicsParams:
    gravity: float = number(25, "m/s²", (0, 60), "Downward, for all but the player; not on a floor.", (-1000, 1000))
    sleep: bool = boolean(True, "Resting bodies may sleep, which saves time.")
    floor_drag: float = number(1.5, "/s", (0, 10), "Floor levels: how fast crates and balls slow down.", (0, 100))
    iterations: int = integer(20, (5, 60), "Solver passes; more steady tall stacks, and cost time.", (1, 500))


@dataclass(frozen=True)
class ThrowParams:
    estimator: str = choice(
        ("default", "joint", "hand", "wrist", "smoothed", "linear", "quadratic"), "How the release velocity is found.")
    power: float = number(1, "×", (0.2, 3), "A throw's speed against the hand's.", (0, 100))
    top_speed: float = number(40, "m/s", (5, 100), "The fastest throw.", (0, 1000))
    window: float = number(0.25, "s", (0.05, 0.5), "How far back the estimator called default looks.", (0.01, 1))
    samples: int = integer(6, (3, 20), "Linear and quadratic: how many they fit.", (2, 200))
    response: float = number(0.8, "", (0.05, 1), "Smoothed: the share of each new velocity; less is smoother.")
    joint_frequency: float = number(10, "Hz", (2, 40), "Joint: how stiff its spring is.", (0.1, 1000))
    lever: float = number(0.1, "m", (0, 0.5), "Wrist: how far ahead of the centre of mass the thing is.", (-2, 2))
    far_gain: float = number(
        4, "×", (1, 10), "VR at life size: how far a thing taken from afar moves, against the hand.", (0.1, 100))
    centre_right: float = number(0, "m", (-0.1, 0.1), "A right controller's centre of mass, from its grip.", (-1, 1))
    centre_up: float = number(0, "m", (-0.1, 0.1), "The same, upwards.", (-1, 1))
    centre_ahead: float = number(0.02, "m", (-0.1, 0.1), "The same, towards its top.", (-1, 1))


@dataclass(frozen=True)
class BucketParams:
    start: str = choice(("ready", "playing", "finished"), "A level with buckets: the state that its game starts in.")
    time: float = number(45, "s", (10, 120), "The length of a round.", (0.1, 3600))
    min_distance: float = number(3, "m", (0, 10), "From a bucket, for a throw to score.", (0, 1000))
    return_time: float = number(3, "s", (1, 10), "A ball that misses goes back after this.", (0.1, 600))
    best: int = integer(0, (0, 100), "The score to beat.", (0, 10**9))


@dataclass(frozen=True)
class VrParams:
    scale: float = number(1, "×", (1, 30), "Metres of level to a real metre: 1 is life size, 16 a toy.", (0.1, 1000))
    height: float = number(0, "m", (-1.5, 1.5), "Raises the viewer, in real metres.", (-100, 100))
    snap_turn: float = number(30, "°", (10, 90), "Each flick of the right stick.", (0, 180))
    resolution: float = number(1, "×", (0.3, 1.5), "Each eye's picture, against the headset's own size.", (0.05, 2))
    emulate: bool = boolean(False, "With no headset: stand where one would, with a head and a hand on the mouse.")


@dataclass(frozen=True)
class StereoParams:
    mode: str = choice(
        ("off", "side_by_side", "anaglyph", "panorama"), "Two eyes; red and cyan; or 360°, as from VR.")
    separation: float = number(
        0, "m", (0, 1), "Between the eyes; 0 means 1/30 of the way to the player, or in VR a head's.", (0, 100))


@dataclass(frozen=True)
class CameraParams:
    mode: str = choice(
        ("follow", "centre", "orbit", "side"),
        "Behind the player, where a VR player stands, outside the world, or flat from the side.")
    yaw: float = number(0, "°", (-180, 180), "Turns the view on the spot; 0 looks at the player.", (-720, 720))
    tilt: float = number(0, "°", (-80, 80), "Tips the view up on the spot.")
    field_of_view: float = number(100, "°", (30, 140), "The lens, from corner to corner.", (1, 170))
    distance: float = number(12.5, "m", (3, 40), "Follow: how far back the camera stands.", (0.5, 1000))
    pitch: float = number(20, "°", (-10, 89), "Follow: how steeply it looks down.", (-89, 89))
    stay_inside: bool = boolean(True, "Follow: come closer in a small ring, so that its far side is behind.")
    show_rim: bool = boolean(True, "Follow: stand back in hyperbolic space, until its rim is in view.")
    aim_height: float = number(1.8, "m", (-3, 6), "Follow: aim this far above the feet.", (-100, 100))
    lag: float = number(0.18, "s", (0, 1), "How long the view takes to catch up.", (0, 10))
    look_ahead: float = number(0.3, "s", (0, 1), "Aim at where the run leads in this time.")
    eye_height: float = number(1.7, "m", (0, 10), "Centre: the eye above the spawn.", (-1000, 1000))
    orbit_angle: float = number(25, "°", (-180, 180), "Orbit: the way round from facing the player.")
    orbit_pitch: float = number(36, "°", (-10, 89), "Orbit: how steeply it looks down.")
    zoom: float = number(1, "×", (0.3, 8), "Orbit and side: 1 shows the whole level.", (0.05, 1e4))
    pan_x: float = number(0, "m", (-100, 100), "Side: moves the view right.", (-4e9, 4e9))
    pan_y: float = number(0, "m", (-100, 100), "Side: moves the view up.", (-4e9, 4e9))


@dataclass(frozen=True)
class ExplorerParams:
    mode: str = choice(("off", "walk", "fly"), "In a curved space: leave the player, and move through the space.")
    view: str = choice(("inside", "outside"), "Through the explorer's eyes, or of the whole space in its map.")
    speed: float = number(6, "m/s", (1, 30), "Walking and flying.", (0, 1000))
    eye_height: float = number(1.6, "m", (0.3, 6), "Above the ground, while walking.", (0.05, 1000))
    turn_speed: float = number(90, "°/s", (30, 300), "Turning by keys or a stick.", (0, 3600))
    mouse_speed: float = number(0.2, "°", (0.02, 1), "Turning by the mouse, for each point that it moves.", (0, 10))


@dataclass(frozen=True)
class SpaceParams:
    lattice: bool = boolean(False, "Small cubes that show a curved space: through all of a sphere, or near the ground.")
    klein: bool = boolean(False, "The diagram of hyperbolic space uses the Klein model, where straight lines look so.")


@dataclass(frozen=True)
class TilingParams:
    show: bool = boolean(True, "In a curved space: tiles as the explorer's ground, or behind a platformer.")
    p: int = integer(5, (3, 12), "Sides to a tile.")
    q: int = integer(0, (0, 12), "Tiles at a corner; 0 means the fewest that fit the space.")
    light: str = color("#f2dfb8", "One of the tiles' two colours.")
    dark: str = color("#8fc7cf", "The other.")


@dataclass(frozen=True)
class WorldParams:
    floating_origin: bool = boolean(True, "Open levels: draw from an origin near the player. Off, far places jitter.")
    block: int = integer(128, (16, 512), "Metres in each jump of the origin.", (4, 4096))
    budget: float = number(4, "ms", (0.5, 16), "Spent on the terrain ahead, out of each 1/60 s.", (0.01, 1000))


@dataclass(frozen=True)
class LookParams:
    plain: bool = boolean(False, "Greybox: each object unlit in exactly its colour, on black.")
    sky: str = color("#5aa9e6", "The sky overhead.")
    horizon: str = color("#e3f1f2", "The sky at the horizon, the haze and the fog.")
    water: str = color("#4fb9c9", "The sea under the level.")
    ground: str = color("#a3d06c", "Floor levels: the land, when there is no sea.")
    waves: float = number(1, "×", (0, 2), "Floor levels: how plainly the water's moving pattern shows.")
    grass: float = number(1, "", (0, 1), "The share of a terrain's grass that is drawn.")
    grass_distance: float = number(22, "m", (5, 60), "Grass shrinks away at this distance from the player.", (1, 100))
    wind: float = number(1, "×", (0, 3), "How far grass and billboards sway.")
    sun: str = color("#ffe9c4", "The sunlight.")
    sun_elevation: float = number(48, "°", (10, 89), "The sun above the horizon.")
    sun_angle: float = number(-38, "°", (-180, 180), "The sun's way round from behind the viewer.")
    haze: float = number(0.5, "", (0, 1), "How much the distance fades.")
    fog: float = number(0, "", (0, 1), "Hides the distance; at 1, all that is 12 m beyond the player.")
    vignette: float = number(0, "", (0, 1), "Darkens the picture's corners.")
    depth_of_field: float = number(0, "", (0, 1), "Blurs what is nearer or further than the player.")
    shadows: bool = boolean(True, "Sun shadows.")
    backdrop: bool = boolean(True, "Distant hills and clouds.")
    sea: bool = boolean(True, "Water at the foot of the level. On a floor level the player sails on it.")
    hud: bool = boolean(True, "The coin count and the winning message.")


@dataclass(frozen=True)
class RenderParams:
    quality: str = choice(
        ("high", "medium", "low"),
        "Medium drops anti-aliasing, depth of field, the vignette and half the grass; low also shadows, waves, grass.")
    tolerance: float = number(
        0.02, "m", (0.002, 0.5), "The most that a straight edge may miss its bent curve by.", (1e-4, 100))
    culling: bool = boolean(True, "Skip what is out of view; the picture is the same.")
    draw_distance: float = number(
        80, "m", (20, 300), "How far the level is drawn each way from the anchor, when it scrolls.", (1, 5000))
    antialias: bool = boolean(True, "Smooth edges, soft shadows, and shadows on a platformer's sea.")


@dataclass(frozen=True)
class TimelineParams:
    trail: float = number(3, "s", (0, 8), "While paused: how far ahead the ghosts go; 0 hides them.", (0, 60))
    ghost_gap: float = number(0.15, "s", (0.05, 1), "The time from one ghost to the next.", (0.02, 60))
    rewind_speed: float = number(1.5, "×", (0.25, 8), "How fast Backspace starts to rewind.", (0.01, 100))


@dataclass(frozen=True)
class SolveParams:
    live: bool = boolean(True, "In the window: search for a route after each change, in another process.")
    time_limit: float = number(30, "s", (5, 120), "The work that the window gives to each level.", (0.1, 3600))
    tint: str = choice(("auto", "on", "off"), "Tint reached ground; auto is paused, editing, or with no route.")


@dataclass(frozen=True)
class DebugParams:
    wireframe: bool = boolean(False, "Show the triangles.")
    colliders: bool = boolean(False, "Outline what the physics sees, and zones.")
    stretch: bool = boolean(False, "Colour each surface by how much the bend stretches or squeezes it.")

# fmt: on


@dataclass(frozen=True)
class Params:
    """One value for every parameter: `params.player.run_speed`, or `params["player.run_speed"]`."""

    bend: BendParams
    player: PlayerParams
    physics: PhysicsParams
    throw: ThrowParams
    buckets: BucketParams
    vr: VrParams
    stereo: StereoParams
    camera: CameraParams
    explorer: ExplorerParams
    space: SpaceParams
    tiling: TilingParams
    world: WorldParams
    look: LookParams
    render: RenderParams
    timeline: TimelineParams
    solve: SolveParams
    debug: DebugParams
    values: Mapping[str, ParamValue]

    def __getitem__(self, name: str) -> ParamValue:
        return self.values[name]

    @cached_property
    def gameplay_values(self) -> dict[str, ParamValue]:
        """Those that change how a run goes."""
        return {name: value for name, value in self.values.items() if affects_gameplay(name)}

    @classmethod
    def from_values(cls, values: Mapping[str, ParamValue]) -> Params:
        groups = {
            name: group(**{each.name: values[f"{name}.{each.name}"] for each in fields(group)})
            for name, group in PARAM_GROUPS.items()
        }
        return cls(**groups, values=values)


PARAM_GROUPS: dict[str, Any] = {
    "bend": BendParams,
    "player": PlayerParams,
    "physics": PhysicsParams,
    "camera": CameraParams,
    "explorer": ExplorerParams,
    "space": SpaceParams,
    "tiling": TilingParams,
    "throw": ThrowParams,
    "buckets": BucketParams,
    "vr": VrParams,
    "stereo": StereoParams,
    "world": WorldParams,
    "look": LookParams,
    "render": RenderParams,
    "timeline": TimelineParams,
    "solve": SolveParams,
    "debug": DebugParams,
}

BUILTIN_PARAMS: dict[str, Parameter] = {
    f"{name}.{each.name}": each.metadata["parameter"] for name, group in PARAM_GROUPS.items() for each in fields(group)
}


_FLOOR_PLAYER_KEYS = (
    "run_speed",
    "acceleration",
    "braking",
    "overspeed_braking",
    "push_speed",
    "mass",
    "respawn_grace",
    "width",
)


def is_platformer_only(name: str) -> bool:
    return affects_gameplay(name) and name.startswith("player.") and name[7:] not in (*_FLOOR_PLAYER_KEYS, "height")


def is_recorded(name: str) -> bool:
    """Whether a replay needs it, to do the same again."""
    return affects_gameplay(name) or name in ("explorer.mode", "explorer.speed", "explorer.eye_height")


def affects_gameplay(name: str) -> bool:
    """Whether a parameter reaches the state hash."""
    return name.startswith(("player.", "physics.", "buckets.")) and name not in ("player.color", "player.rigid")
