"""The `throws` command's work."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

import click
import numpy as np

from sandbox.level.params.builtin import BUILTIN_PARAMS
from sandbox.level.params.sources import parse_param_source, resolve_params
from sandbox.level.pose_csv import read_pose_samples
from sandbox.sim.throwing.velocity_estimators import ESTIMATORS, estimate_angular_velocity


def report_throw(path: Path, settings: Mapping[str, str], *, as_json: bool) -> None:
    feel, samples = (
        resolve_params(BUILTIN_PARAMS, [parse_param_source(BUILTIN_PARAMS, "--set", settings)]).throw,
        read_pose_samples(path),
    )
    found = {name: estimate(samples, feel) for name, estimate in ESTIMATORS.items()}
    spin = (
        {}
        if samples.orientations is None
        else {"spin": np.degrees(estimate_angular_velocity(samples, feel, "default"))}
    )
    if as_json:
        click.echo(json.dumps({name: (value.round(9) + 0.0).tolist() for name, value in (found | spin).items()}))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table("Estimator", *(Column(name, justify="right") for name in ("x", "y", "z", "m/s")), box=box.SIMPLE_HEAD)
    for name, velocity in found.items():
        numbers = (f"{round(each, 2) + 0.0:.2f}" for each in (*velocity, np.linalg.norm(velocity)))
        table.add_row(name, *numbers, style="bold" if name == feel.estimator else "")
    Console().print(table)
    click.echo(f"{len(samples.times)} samples over {samples.times[-1] - samples.times[0]:.3g} s")
    for value in spin.values():
        click.echo(f"Spin about x, y and z: {', '.join(f'{round(each) + 0:d}' for each in value)} °/s")
