"""Small builders shared by the tests."""

from sandbox import Command

RIGHT, LEFT = Command(right=True), Command(left=True)
UP, DOWN, JUMP, IDLE = Command(up=True), Command(down=True), Command(jump=True), Command()
RIGHT_JUMP = Command(right=True, jump=True)


def thing(kind, x, y, **keys):
    return {"type": kind, "at": [x, y], **keys}


def block(left, bottom, right, top, **keys):
    return thing(
        "platform", (left + right) / 2, (bottom + top) / 2, size=[right - left, top - bottom], **keys
    )


FLOOR = block(-32, -1, 32, 0)


def hold(simulation, command, ticks):
    """Every snapshot while one command is held."""
    return [simulation.step(command) for _ in range(ticks)]


def body(snapshot, name):
    return snapshot.as_dict()["bodies"][name]


def heights(snapshots):
    return [each.player.at[1] for each in snapshots]
