import numpy as np
import pytest
from pytest import approx

from sandbox import LevelError, Simulation, load_level, load_replay
from tests.helpers import IDLE, JUMP, RIGHT, heights, hold, thing


def zone(x=10, width=4, **keys):
    return thing("zone", x, 2, size=[width, 8], **keys)


def values(simulation, name, ticks, command=IDLE):
    return [simulation.level.in_zones(each.zones).params[name] for each in hold(simulation, command, ticks)]


def test_a_zone_eases_in_and_out_in_its_time(simulate):
    simulation = simulate(zone(time=0.5, params={"camera": {"distance": 4.5}}))
    assert set(values(simulation, "camera.distance", 10)) == {12.5}
    simulation.place((10, 0))
    t = np.arange(1, 71).clip(0, 60) / 60
    assert values(simulation, "camera.distance", 70) == approx(12.5 - 8 * t**2 * (3 - 2 * t))
    simulation.place((0, 0))
    assert values(simulation, "camera.distance", 70) == approx(4.5 + 8 * t**2 * (3 - 2 * t))
    assert simulation.snapshot.zones == ()


def test_colours_blend_switches_flip_half_way_and_the_later_zone_wins(simulate):
    first = zone(params={"look": {"sky": "#000000", "backdrop": False, "haze": 0}, "player.air_jumps": 4})
    simulation = simulate(first, zone(time=0, params={"look.haze": 1}), params={"look.sky": "#8040ff"})
    simulation.place((10, 0))
    before, half = (simulation.level.in_zones(each.zones).params for each in hold(simulation, IDLE, 60)[-2:])
    assert (before.look.backdrop, half.look.backdrop) == (True, False)
    assert (half.look.sky, half.look.haze, half.player.air_jumps) == ("#402080", 1, 2)


@pytest.mark.parametrize("change", [{"bend.kind": "log"}, {"ring.radius": 6}, {"ring.keep_shape": True}])
def test_a_change_of_bend_with_nothing_in_between_goes_by_way_of_flat(simulate, change):
    simulation, ((name, value),) = simulate(zone(params=change)), change.items()
    simulation.place((10, 0))
    steps = [simulation.level.in_zones(each.zones).params for each in hold(simulation, IDLE, 120)]
    amounts, switched = [1] + [each.bend.amount for each in steps], [each[name] == value for each in steps]
    assert np.abs(np.diff(amounts)).max() < 0.03
    assert (amounts[60], amounts[120], switched) == (0, 1, [False] * 59 + [True] * 61)


def test_a_zone_changes_how_the_game_plays_and_only_then_the_hash(simulate):
    inside = simulate(zone(0, params={"player.jump_height": 5, "physics.gravity": 0}), thing("ball", 1.5, 9))
    assert max(heights(hold(inside, JUMP, 60))) == approx(5, rel=0.01)
    assert inside.snapshot.motion[0, 2] == 9
    hashes = [
        hold(simulate(*objects), RIGHT, 300)[-1].hash
        for objects in (
            [],
            [zone(params={"camera.pitch": 3, "bend.kind": "log"})],
            [zone(params={"player.run_speed": 3})],
        )
    ]
    assert hashes[0] == hashes[1] != hashes[2]


def test_a_zone_acts_across_the_seam_and_on_top_of_every_other_value(make_level):
    level = make_level(zone(31, params={"camera.pitch": 70}), spawn=[-31.5, 0]).with_params({"camera.pitch": 5})
    assert values(Simulation(level), "camera.pitch", 1) == [70]


def test_a_reload_keeps_a_zones_weight(simulate, make_level):
    area = zone(params={"camera.pitch": 70})
    simulation = simulate(area)
    simulation.place((10, 0))
    hold(simulation, IDLE, 30)
    simulation.change(make_level(thing("coin", -9, 1), area))
    assert simulation.snapshot.zones == ((2, approx(0.25)),)


def test_the_bridge_takes_the_camera_from_50_degrees_at_14_m_to_30_at_10():
    level = load_level("islands")
    cameras = [level.in_zones(each.zones).params.camera for each in Simulation(level).play(940, load_replay("islands"))]
    poses = [(camera.pitch, camera.distance) for camera in cameras]
    assert (poses[0], min(poses), poses[-1]) == ((50, 14), (30, 10), (50, 14))


def test_a_zones_errors_are_reported_with_the_rest(make_level):
    objects = (
        zone(params={"camera": {"pich": 3, "distance": -1}}),
        zone(),
        zone(params=[1]),
        thing("coin", 0, 0, radius=0),
    )
    with pytest.raises(LevelError) as caught:
        make_level(*objects, tiles={"rows": ["Z"], "legend": {"Z": {"type": "zone", "params": {}}}})
    starts = [
        "there is no parameter",
        "camera.distance should be",
        'this zone needs "params"',
        "parameters should be an object",
        '"radius" should',
        "a zone cannot be a tile",
    ]
    assert [
        problem.message.startswith(start) for problem, start in zip(caught.value.problems, starts, strict=True)
    ] == [True] * 6
