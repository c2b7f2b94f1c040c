"""`throws`, on CSV as spreadsheets and loggers write it."""

import json

import numpy as np
import pytest
from pytest import approx

from sandbox.level.pose_csv import PoseSamples, read_pose_samples

TIMES = np.arange(12) / 100
ROWS = np.column_stack([TIMES, 2 * TIMES, 1.5 + 3 * TIMES - 5 * TIMES**2, -TIMES])
TRUTH = (2, 3 - 10 * TIMES[-1], -1)


def table(heading="t,x,y,z", part=",", point=".", rows=ROWS, end="\n", cell="{}"):
    lines = [part.join(cell.format(f"{value:.6f}".replace(".", point)) for value in row) for row in rows]
    return end.join([heading, *lines, ""])


DIALECTS = {
    "plain": table(),
    "a German spreadsheet": "\ufeff" + table("T;X;Y;Z", ";", ",", end="\r\n") + ";;;\r\n",
    "a title row": table("Throw 7, left hand,,\n\nt,x,y,z"),
    "Excel's hint": table("sep=;\nt;x;y;z", ";", ","),
    "quoted decimal commas": table('"t","x","y","z"', ",", ",", cell='"{}"'),
    "tabs and units": table("Time (ms)\tPos X (cm)\tpos_y [cm]\tPosZ_cm", "\t", rows=ROWS * (1000, 100, 100, 100)),
    "other columns in another order": table("z, frame, y, x, t", ", ", rows=ROWS[:, (3, 0, 2, 1, 0)]),
    "a comment for a heading": table("# t x y z", " "),
    "no heading": table(""),
    "a clock's time": table(rows=ROWS + (86000, 0, 0, 0)),
}


@pytest.fixture
def throws(bendbox, tmp_path):
    def run(text, *more, encoding="utf-8"):
        (tmp_path / "throw.csv").write_bytes(text.encode(encoding))
        return bendbox("throws", tmp_path / "throw.csv", *more)

    return run


@pytest.mark.parametrize("dialect", DIALECTS)
def test_it_reads(throws, dialect):
    found = json.loads(throws(DIALECTS[dialect], "--json").stdout)
    assert found.keys() == {"default", "joint", "hand", "wrist", "smoothed", "linear", "quadratic"}
    assert found["quadratic"] == approx(TRUTH, abs=1e-3)
    assert found["default"] == approx(TRUTH, abs=0.02)
    assert found["linear"] == approx(np.polyfit(TIMES[-6:], ROWS[-6:, 1:], 1)[0], abs=1e-3)


def test_orientations_give_the_spin_and_parameters_count(throws):
    rows = np.column_stack([ROWS, np.cos(TIMES), 0 * TIMES, np.sin(TIMES), 0 * TIMES])
    found = json.loads(throws(table("t,x,y,z,QW,QX,QY,QZ", rows=rows), "--json", "--set", "throw.samples=2").stdout)
    assert found["spin"] == approx((0, np.degrees(2), 0), abs=0.5)
    assert found["linear"] == approx(found["hand"])


def test_the_table_and_utf_16(throws):
    assert "quadratic 2.00 1.90 -1.00 2.93" in " ".join(throws(table(), encoding="utf-16").stdout.split())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table(rows=ROWS[:2]), "throw.csv:3:1: too few samples: there are 2 samples, and a throw needs 3"),
        (table(rows=ROWS[:0]), "there are 0 samples"),
        (table(rows=ROWS * (0, 1, 1, 1)), "1 sample at different times"),
        ("", "the file is empty"),
        (table("t,x,y,height"), "throw.csv:1:1: there is no column z"),
        (table().replace("0.040000,1", "nan,1"), "throw.csv:4:10: x should be a finite number"),
        (table() + "\n#DIV/0!,1,2,3", 't should be a finite number, not "#DIV/0!"'),
        (table(point=","), "with decimal commas"),
        (table(rows=ROWS[::-1]), "throw.csv:3:1: time goes back"),
        (table("t,x,y,z,qx"), "there is no qy, qz, qw"),
    ],
)
def test_an_error_has_its_location_and_cause(throws, text, message):
    result = throws(text, "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_saved_throw_reads_back_exactly(tmp_path):
    PoseSamples(TIMES, ROWS[:, 1:] / 3).save(tmp_path / "throw.csv")
    assert (read_pose_samples(tmp_path / "throw.csv").positions == ROWS[:, 1:] / 3).all()
    assert (np.loadtxt(tmp_path / "throw.csv", delimiter=",", skiprows=1)[:, 0] == TIMES).all()
