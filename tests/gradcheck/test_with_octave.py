"""Files that go to GNU Octave and back. Skipped where it is not installed."""

import shutil
import subprocess
from pathlib import Path

import pytest
import scipy.io
from lecture_notes import course_arrays

pytestmark = pytest.mark.skipif(not shutil.which("octave-cli"), reason="needs GNU Octave")


def octave(code):
    command = [
        "octave-cli",
        "--norc",
        "--no-history",
        "--path",
        Path(__file__).parent,
        "--eval",
        code,
    ]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("model", "weights"), [("weights.mat", "[Theta1(:); Theta2(:)]"), ("digitnet.h5", "nn_params")]
)
def test_octave_finds_the_cost_that_train_reported(digitnet_command, course_data, model, weights):
    scipy.io.savemat("data.mat", dict(zip("Xy", course_arrays(course_data), strict=True)))
    run = digitnet_command(f"train --no-normalize --json -o {model}").json
    call = f"nnCostFunction({weights}, 400, 25, 10, X, double(y), 1)"
    cost = octave(f"load data.mat; load {model}; printf('%.17g', {call})")
    assert float(cost) == pytest.approx(run["cost"], abs=1e-8)


@pytest.mark.parametrize("saved", ["J grad", "J grad lambda hidden_layer_size", ""])
def test_the_printed_steps_give_an_answer_that_passes(digitnet_command, saved):
    printed = digitnet_command("gradcheck --write-case case.mat").out
    steps = printed.split("\n\n")[1]
    octave(steps.replace("answer.mat J grad lambda hidden_layer_size", f"answer.mat {saved}"))
    assert digitnet_command("gradcheck answer.mat --json").json["diagnosis"] is None
