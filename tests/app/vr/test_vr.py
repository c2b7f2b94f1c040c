"""VR mode, with a scripted headset in place of OpenXR. tests/vr uses a real runtime."""

import math
import sys
from dataclasses import replace

import numpy as np
import pygame
import pytest
from pytest import approx

from sandbox import screenshot
from sandbox.app.vr.tracking import ControllerState, TrackedEye, TrackedPose, TrackingState
from sandbox.level.files.paths import LEVELS, SHADERS
from sandbox.level.geometry.quaternions import quaternion_from_axis_angle, quaternion_product, quaternion_to_matrix
from tests.helpers import block, body, floor_level, pixels_of, thing

BENDS = sorted(path.stem for path in SHADERS.glob("bends/*.glsl"))
CHEAP = {"look.plain": True, "physics.gravity": 0}
RADIUS = 64 / math.tau
EDGES = np.array([[(-1.3, -1.1), (0.8, 0.9)], [(-0.8, -1.1), (1.3, 0.9)]])  # lopsided, as a headset's are
BALL = thing("ball", 0, 3, id="it", radius=0.4, color="#0000ff", rolling_friction=0)


def pose(position=(0, 0, 0), yaw=0, pitch=0, roll=0):
    """Degrees to the right, up, and anticlockwise."""
    first, second, third = map(quaternion_from_axis_angle, np.eye(3)[[1, 0, 2]], np.radians([-yaw, pitch, roll]))
    return TrackedPose(np.array(position, float), quaternion_product(quaternion_product(first, second), third))


class ScriptedHeadset:
    size, error = (210, 200), ""

    def __init__(self):
        self.now, self.eyes, self.eye_separation = TrackingState(0, pose()), [None, None], 0.064

    def set(self, right=None, grabbing=False, **values):
        hands = {"hands": (ControllerState(), ControllerState(right, right, grabbing))} if right else {}
        self.now = replace(self.now, **hands, **values)

    def begin_frame(self, seconds, _resolution):
        head, self.now = self.now.head, replace(self.now, time=self.now.time + seconds)
        positions = [
            head.position + quaternion_to_matrix(head.orientation)[:, 0] * side * self.eye_separation / 2
            for side in (-1, 1)
            if head
        ]
        return replace(
            self.now,
            eyes=tuple(
                TrackedEye(TrackedPose(at, head.orientation), *each) for at, each in zip(positions, EDGES, strict=False)
            ),
        )

    def render_eye(self, eye, draw):
        from sandbox.render.gl.resources import resize_target

        target = resize_target(None, self.size)
        draw()
        self.eyes[eye] = target.read_pixels()[..., :3]
        target.free()

    def end_frame(self):
        pass

    def direction(self, eye, color):
        """The tangents at which an eye sees a colour."""
        x, y = (pixels_of(self.eyes[eye], color).mean(0) + 0.5) / self.size
        return EDGES[eye, 0] + (x, 1 - y) * (EDGES[eye, 1] - EDGES[eye, 0])


@pytest.fixture
def enter(start, write_level):
    def begin(*objects, path=None, settings=None, **keys):
        headset = ScriptedHeadset()
        return start(
            path or write_level(*objects, **{"edges": "loop", "params": CHEAP} | keys),
            headset=headset,
            **settings or {},
        ), headset

    return begin


def camera_pose(driver):
    camera = driver.app.renderer.frame.camera
    return np.column_stack([camera.eye, camera.axes])


def test_each_eye_sees_from_the_rings_centre_and_the_window_mirrors(enter):
    driver, headset = enter(BALL | {"at": [16, 3]})
    headset.eye_separation = 0.5
    headset.set(head=pose((0.3, 0.2, 0), yaw=90))
    driver.frames()
    for eye, side in enumerate((1, -1)):
        assert headset.direction(eye, "#0000ff") == approx(np.array([side * 0.25, 3 - 1.9]) / (RADIUS - 0.3), abs=0.006)
    assert len(pixels_of(driver.image(), "#0000ff")) > 50
    assert not driver.app.window.vsync


@pytest.mark.parametrize(
    ("level", "kind"),
    [*(("meadow", kind) for kind in BENDS), ("islands", "log"), ("garden", "sphere"), ("court", "hyperbolic")],
)
@pytest.mark.long
def test_every_bend_shows_and_is_culled_rightly_for_both_eyes(enter, level, kind):
    driver, headset = enter(path=LEVELS / f"{level}.json", settings={"bend.kind": kind, "look.hud": "false"})
    headset.eye_separation = 1.5
    driver.tap("p")
    if level == "meadow":
        driver.app.session.set_temporary({"look.plain": True})
        driver.frames()
        assert all(len(pixels_of(eye, "#ff6b57")) for eye in headset.eyes)  # the player
        driver.app.session.set_temporary({"look.plain": False})
    for head in (pose(yaw=20, pitch=-20, roll=30), pose((1, 0, 0), yaw=130)):
        seen = []
        headset.set(head=head)
        for culling in (True, False):
            driver.app.session.set_temporary({"render.culling": culling})
            driver.frames()
            seen.append(np.array(headset.eyes))
        assert (seen[0] == seen[1]).all()
    assert not driver.app.viewport.problems


@pytest.mark.parametrize("kind", ["ring", "tower", "hyperbolic"])
def test_running_jumping_zones_and_the_mouse_never_move_the_view(enter, kind):
    zone = thing(
        "zone", 6, 2, size=[6, 9], params={"camera": {"distance": 5, "eye_height": 4}, "look.depth_of_field": 1}
    )
    driver, headset = enter(zone, params={"bend.kind": kind, "render.quality": "high"})
    before = camera_pose(driver)
    headset.set(move=(1, 0), pressed=frozenset({"jump"}))
    driver.button((5, 5), True)
    driver.post(pygame.MOUSEWHEEL, x=0, y=3)
    driver.point(90, 60, (85, 55))
    tops = []
    for _ in range(10):
        tops.append(driver.frames(1, 0.08).player.at[1])
        assert camera_pose(driver) == approx(before)
        assert driver.app.renderer.frame.anchor[1] == (1.8 if kind == "hyperbolic" else 0)
    assert driver.frames().zones
    assert max(tops) > 1.5
    assert driver.app.renderer.frame.level.params.look.depth_of_field == 0


def test_unrolling_keeps_the_player_where_they_were_in_the_room(enter):
    driver, headset = enter(spawn=[20, 0], params=CHEAP | {"bend.toggle_time": 0.1})
    before = headset.direction(0, "#ff6b57")
    assert before[0] == approx(0, abs=0.01)
    for amount in (0, 1):
        headset.set(pressed=frozenset({"unroll"}))
        for _ in range(8):
            driver.frames()
            assert headset.direction(0, "#ff6b57") == approx(before, abs=0.01)
        headset.set(pressed=frozenset())
        driver.frames()
        assert driver.app.session.level.params.bend.amount == amount


def test_snap_turn_recentre_height_and_scale(enter):
    driver, headset = enter(block(-2, 0, 2, 5), spawn=[0, 5])
    headset.set(head=pose((1, -0.3, 0.5), yaw=10))
    driver.frames()
    before = camera_pose(driver)
    assert before[:, 0] == approx((1, 6.4, -RADIUS - 0.5), abs=0.02)
    for tilt in (0.9, 1, 0.5, 0.9, 0, 0.9):  # two flicks
        headset.set(adjust=(tilt, 0))
        driver.frames()
    assert camera_pose(driver)[:, 0] == approx(before[:, 0])
    assert camera_pose(driver)[:, 3] == approx((math.sin(math.radians(70)), 0, math.cos(math.radians(70))))
    headset.set(pressed=frozenset({"recentre"}))
    driver.frames()
    assert camera_pose(driver)[:, ::3] == approx(np.array([(0, 0), (6.7, 0), (-RADIUS, 1)]), abs=0.02)
    driver.app.session.set_temporary({"vr.height": 0.5})
    for tilt in (0, -1) * 5:
        headset.set(adjust=(0, tilt))
        driver.frames()
    assert driver.app.session.level.params.vr.scale == 16
    assert camera_pose(driver)[1, 0] == approx(6.7 + 15 * 0.3 + 16 * 0.5, abs=0.02)


def swing(driver, headset, start, velocity, frames=20, spin=0, **angles):
    """Closes the hand, moves it steadily at 90 Hz, and opens it. Returns the ball just after."""
    for frame in range(frames + 1):
        seconds = frame / 90
        headset.set(pose(np.add(start, np.multiply(velocity, seconds)), roll=spin * seconds, **angles), frame < frames)
        driver.frames(1, 1 / 90)
    return body(driver.frames(2, 1 / 90), "it")


@pytest.mark.parametrize("x", [0, 16, 31.8, -21])
def test_a_throw_from_afar_comes_back_through_the_ring_with_its_spin(enter, x):
    driver, headset = enter(BALL | {"at": [x, 1.7]})
    angle = x / RADIUS
    right, out = np.array([math.cos(angle), 0, math.sin(angle)]), np.array([math.sin(angle), 0, -math.cos(angle)])
    found = swing(driver, headset, 0.3 * out, right + (0, 1.5, 0), frames=10, spin=200, yaw=math.degrees(angle))
    assert found["velocity"] == approx((4, 6), abs=0.05)
    assert body(driver.frames(6), "it")["angle"] - found["angle"] == approx(20, abs=0.3)


def test_in_a_toy_ring_the_object_is_in_the_hand(enter):
    driver, headset = enter(BALL, params=CHEAP | {"vr.scale": 16, "throw.centre_ahead": 0})
    height = (3 - 1.7 - 15 * 0.3) / 16
    for angle in np.radians(np.arange(0, 220, 10)):  # round over the seam, pointing the other way
        headset.set(
            pose((RADIUS / 16 * math.sin(angle), height + angle / 20, -RADIUS / 16 * math.cos(angle)), yaw=180), True
        )
        x, y = body(driver.frames(), "it")["at"]
        assert (x % 64, y) == approx((angle * RADIUS, 3 + 0.8 * angle), abs=0.01)


def test_a_turn_about_the_centre_of_mass_throws_nothing(enter):
    speeds = []
    for offset in (0.1, 0):
        driver, headset = enter(BALL | {"at": [0, 1.7]}, params=CHEAP | {"throw.centre_ahead": offset})
        for frame in range(12):
            turned = pose(pitch=3 * frame)
            headset.set(turned._replace(position=quaternion_to_matrix(turned.orientation) @ (0, 0, 0.1)), frame < 11)
            driver.frames()
        speeds.append(math.hypot(*body(driver.frames(), "it")["velocity"]))
    assert speeds == approx([0, 4 * 0.1 * math.pi * math.cos(math.radians(33))], abs=0.03)


def test_pointing_beside_it_grabs_nothing_and_a_lost_hand_drops_it(enter):
    driver, headset = enter(BALL | {"at": [0, 1.7]})
    assert swing(driver, headset, (0, 0, 0), (1, 0, 0), yaw=12)["at"] == approx((0, 1.7))
    for frame in range(6):
        headset.set(pose((frame / 50, 0, 0)), True)
        driver.frames()
    headset.set(hands=(ControllerState(), ControllerState(grabbing=True)))
    assert driver.frames(10).held is not None
    headset.set(hands=(ControllerState(), ControllerState()), head=None)
    assert body(driver.frames(2), "it")["velocity"] == approx((0, 0))


def test_a_controller_with_no_stick_leans_and_a_floor_is_steered_as_it_is_seen(enter):
    driver, headset = enter(**floor_level(edges="open", params=CHEAP | {"bend.kind": "log"}))
    for roll in (0, -30):
        headset.set(
            hands=(ControllerState(pose(roll=roll), pose(roll=roll)), ControllerState()), pressed=frozenset({"lean"})
        )
        x, z = driver.frames(10, 0.1).player.velocity
    assert x > 2
    assert z == approx(0, abs=0.01)
    headset.set(pressed=frozenset(), move=(0, 1), head=pose(yaw=-90))
    assert driver.frames(20, 0.1).player.velocity == approx((-x, 0), abs=0.05)


def test_the_explorer_walks_where_the_head_looks(enter):
    driver, headset = enter(path=LEVELS / "court.json", settings={"look.plain": "true"})
    before = driver.frames().explorer
    headset.set(move=(0, 1), head=pose(yaw=90, pitch=-30))
    after = driver.frames(2, 0.05).explorer
    x, _, z = (np.linalg.inv(before.ground_transform) @ after.ground_transform)[:3, 3]
    assert math.atan2(x, z) - before.heading == approx(math.pi / 2, abs=0.02)


def test_reloading_goes_on_and_an_error_reaches_the_sign(enter, write_level):
    driver, headset = enter()
    path = write_level(BALL, edges="loop", params=CHEAP)
    driver.frames(20)
    assert len(pixels_of(headset.eyes[1], "#0000ff"))
    before = headset.eyes[1]
    path.write_text("{")
    driver.frames(20)
    assert "level.json:1" in driver.app.viewport.view.vr_pose.message
    assert (before != headset.eyes[1]).any(2).sum() > 100


@pytest.mark.parametrize("scale", [1, 16])
def test_the_emulated_head_turns_and_its_hand_throws(start, write_level, scale):
    driver = start(write_level(BALL, edges="loop", params=CHEAP | {"vr.scale": scale}))
    driver.tap("F5")
    driver.frames(2)
    at = driver.pixel_of((0, 3))
    driver.point(*at)
    assert driver.app.viewport.view.vr_pose.hands[0].target is not None
    driver.button(at, True)
    for frame in range(10):
        driver.frames()
        driver.post(pygame.MOUSEMOTION, pos=(at[0] + 8 * frame, at[1]), rel=(8, 0))
    driver.button(at, False)
    x, y = body(driver.frames(2), "it")["velocity"]
    assert x > max(3, 5 * abs(y))
    driver.button(at, True, button=3)
    driver.point(*at, (120, 0))
    driver.tap("2")
    assert camera_pose(driver)[:, 1] == approx((0.5, 0, -math.sin(math.pi / 3)))
    driver.tap("F5")
    assert driver.app.renderer.frame.vr_origin is None


def test_without_the_extra_or_a_display_it_says_what_to_do(monkeypatch, bendbox):
    from sandbox.app import launch
    from sandbox.util.machine_error import MachineError

    monkeypatch.setitem(sys.modules, "xr", None)
    with pytest.raises(MachineError, match=r'pip install "\.\[vr\]"|macOS'):
        launch._open_headset()
    monkeypatch.setattr("sandbox.render.gl.context.has_display", lambda: False)
    result = bendbox("play", "--vr")
    assert (result.exit_code, "needs a display" in result.stderr) == (3, True)


@pytest.mark.parametrize("scale", ["1", "16"])
@pytest.mark.parametrize("level", ["meadow", "keep", "islands", "globe"])
def test_the_emulated_head_and_a_shot_start_with_the_player_in_view(start, level, scale):
    params = {"look.plain": "true", "vr.emulate": "true", "vr.scale": scale, "player.color": "#ff00ff"}
    driver = start(LEVELS / f"{level}.json", **params)
    driver.frames(2)
    for image in (driver.image(), screenshot(level, tick=0, params=params, size=(480, 300))):
        assert pixels_of(image, "#ff00ff").mean(0) == approx((154, 150), abs=45)


def test_the_glove_is_shaded_and_nowhere_black_or_burnt_out(start, write_level):
    driver = start(write_level(params=CHEAP | {"look.plain": True, "vr.scale": 16}), size=(640, 400))
    driver.tap("F5", "v")
    before = driver.image().copy()
    driver.point(200, 100)
    greens = driver.image()[(driver.image() != before).any(-1)][:, 1]
    assert len(set(greens.tolist())) > 40
    assert (greens == 255).mean() < 0.2
