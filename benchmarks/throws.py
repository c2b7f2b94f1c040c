"""Each estimator's error on simulated swings: `python -m benchmarks.throws`. It is the same on every run."""

from itertools import product

import numpy as np

from sandbox.level.params.builtin import ThrowParams
from sandbox.level.pose_csv import PoseSamples
from sandbox.sim.throwing.velocity_estimators import ESTIMATORS
from tests.swings import FAULTS, HELD_OUT, NOISES, RATES, TUNED_ON, tracked


def squared_errors(shape, rate, noise, fault, swings, names=tuple(ESTIMATORS)):
    """The mean for each estimator, in (m/s)²."""
    chance, total = np.random.default_rng([rate, round(noise * 1e6), FAULTS.index(fault), *shape.__name__.encode()]), 0
    for _ in range(swings):
        times, places, truth = tracked(shape, rate, noise, fault, chance)
        total += np.square([ESTIMATORS[name](PoseSamples(times, places), ThrowParams()) - truth for name in names]).sum(
            1
        )
    return total / swings


def main():
    shapes = TUNED_ON + HELD_OUT
    cases = product(FAULTS, shapes, RATES, NOISES)
    errors = np.reshape(
        [squared_errors(shape, rate, noise, fault, 60) for fault, shape, rate, noise in cases],
        (len(FAULTS), len(shapes), len(RATES), len(NOISES), -1),
    )
    print("RMS error in m/s on the shapes that were held out, at 1 and 3 mm of noise")
    print(f"{'':12}" + "".join(f"{name:>10}" for name in ESTIMATORS))
    for fault, each in zip(FAULTS, errors[:, len(TUNED_ON) :, :, :2], strict=True):
        print(f"{fault:12}" + "".join(f"{value:10.2f}" for value in np.sqrt(each.mean((0, 1, 2)))))
    for title, part in (("tuned on", errors[:, : len(TUNED_ON)]), ("held out", errors[:, len(TUNED_ON) :])):
        print(f"\nThe default against the quadratic, on the shapes {title}: the worst rate (and the worst shape there)")
        print(f"{'':12}" + "".join(f"{1000 * noise:12g} mm" for noise in NOISES))
        for fault, each in zip(FAULTS, part, strict=True):
            pooled, single = (np.sqrt(values[..., 0] / values[..., -1]) for values in (each.mean(0), each))
            print(
                f"{fault:12}"
                + "".join(f"{a:8.2f} ({b:.2f})" for a, b in zip(pooled.max(0), single.max((0, 1)), strict=True))
            )


if __name__ == "__main__":
    main()
