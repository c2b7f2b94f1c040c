from sandbox.sim.game_state import GameState


def test_copy_and_restore_carry_every_field():
    saved, restored = GameState(3), GameState(3)
    for name in list(vars(saved)):
        setattr(saved, name, object())
    restored.restore(saved)
    assert vars(restored) == vars(saved.copy()) == vars(saved)
