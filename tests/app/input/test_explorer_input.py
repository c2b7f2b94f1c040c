"""Curved space, through the application's own keys and mouse."""

import math

import pygame
import pytest
from pytest import approx

from sandbox import Simulation
from tests.helpers import floor_level

RADIUS = 8


def hold_key(driver, name, seconds):
    driver.key(name)
    driver.frames(round(seconds * 10), 0.1)
    driver.key(name, pygame.KEYUP)
    return driver.frames(1, 0.1).explorer


@pytest.fixture
def explore(start, write_level):
    def begin(kind, speed=6):
        params = {"bend.kind": kind, f"{kind}.radius": RADIUS, "explorer.speed": speed, "render.quality": "low"}
        driver = start(write_level(**floor_level(), params=params), size=(160, 100))
        driver.tap("j")
        return driver

    return begin


@pytest.mark.parametrize(("kind", "legs", "length"), [("sphere", 3, math.pi / 2), ("hyperbolic", 5, 1.061275)])
@pytest.mark.parametrize("turning", ["keys", "mouse"])
def test_a_right_angled_triangle_closes_on_the_sphere_and_a_pentagon_in_hyperbolic_space(
    explore, kind, legs, length, turning
):
    driver, away = explore(kind, speed=length * RADIUS * 2), []
    if turning == "mouse":
        driver.click(40, 50)
    for _ in range(legs):
        away.append(hold_key(driver, "w", 0.5).from_start)
        if turning == "keys":
            hold_key(driver, "RIGHT", 1)
        else:
            driver.point(40, 50, moved=(450, 0))
    assert min(away[:-1]) > 0.99 * length * RADIUS
    assert away[-1] < 1e-4
    session = driver.app.session
    again = Simulation(session.files.build_level()).run(replay=session.recording()).explorer
    assert (again.ground_transform == session.simulation.snapshot.explorer.ground_transform).all()


def test_the_keys_go_to_the_explorer_or_to_the_player_and_none_sticks(explore):
    driver = explore("sphere")
    driver.key("d")
    snapshot = driver.frames(10)
    assert snapshot.player.at == (0, 0)
    assert snapshot.explorer.walked > 0.9
    driver.tap("j")
    driver.key("d", pygame.KEYUP)
    assert hold_key(driver, "SPACE", 0.5).height == approx(1.6 + 3, abs=0.06)
    driver.tap("j")
    snapshot = driver.frames(10)
    assert (snapshot.explorer, snapshot.player.at) == (None, (0, 0))


def test_a_click_takes_the_mouse_and_escape_or_leaving_gives_it_back(explore):
    driver = explore("hyperbolic")
    for leave in (lambda: driver.tap("ESCAPE"), lambda: driver.tap("j", "j")):
        driver.click(40, 50)
        assert driver.app.window.mouse_captured
        leave()
        assert not driver.app.window.mouse_captured


def test_the_view_lattice_and_klein_keys(explore):
    driver = explore("hyperbolic")
    driver.tap("c", "u", "y")
    frame = driver.app.renderer.frame
    assert (frame.explorer_view.inside, len(frame.environment.cubes), driver.app.renderer.page.title) == (
        False,
        1,
        "The Klein disk",
    )


def test_the_explorer_says_what_it_needs(start, write_level):
    driver = start(write_level())
    driver.tap("j")
    assert "hyperbolic or sphere" in driver.notice_text
