import json
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import digitnet
from digitnet.gradcheck.mistakes import MISTAKES


def g(z):
    return 1 / (1 + np.exp(-z))


def student(case, slip=""):
    """`nnCostFunction` as a student writes it, an example in each row, with at most one slip."""
    n, H, K = (int(case[k]) for k in ("input_layer_size", "hidden_layer_size", "num_labels"))
    X, y, lambda_, w = case["X"], case["y"].astype(int), case["lambda"], case["nn_params"]
    m = len(X)
    order = "C" if slip in ("reshape", "both orders") else "F"
    Theta1 = w[: H * (n + 1)].reshape(H, n + 1, order=order)
    Theta2 = w[H * (n + 1) :].reshape(K, H + 1, order=order)
    Y = np.eye(K)[y % K if slip == "y mod K" else y - 1]
    if slip == "y == range(K)":
        Y = y[:, None] == np.arange(K)
    a1 = np.c_[np.ones(m), X]
    z2 = a1 @ Theta1.T
    a2 = np.c_[np.ones(m), g(z2)]
    h = g(a2 @ Theta2.T)

    delta3 = {"y - h": Y - h, "output slope": (h - Y) * h * (1 - h)}.get(slip, h - Y)
    if slip == "Delta =":
        delta3[:-1] = 0
    at = a2[:, 1:] if slip == "g'(a2)" else z2
    slope = 1 if slip == "no slope" else g(at) * (1 - g(at))
    delta2 = delta3 @ (Theta2[:, :-1] if slip == "last row" else Theta2[:, 1:]) * slope
    if slip == "last row, late":
        delta2 = (delta3 @ Theta2 * a2 * (1 - a2))[:, :-1]
    first = 0 if slip == "bias" else 1
    per_example = {"no 1/m": 1, "1/m twice": 1 / m**2}.get(slip, 1 / m)
    penalty = {"no penalty": 0, "half": lambda_ / m / 2, "no 1/m in penalty": lambda_}.get(
        slip, lambda_ / m
    )
    J = -per_example * (Y * np.log(h) + (1 - Y) * np.log(1 - h)).sum()
    grads = [per_example * delta2.T @ a1, per_example * delta3.T @ a2]
    for Theta, grad in zip((Theta1, Theta2), grads, strict=True):
        J += penalty / 2 * (Theta[:, first:] ** 2).sum()
        grad[:, first:] += penalty * Theta[:, first:]
    order = "C" if slip in ("unroll", "both orders") else "F"
    return {"J": J, "grad": np.concatenate([grad.ravel(order) for grad in grads])}


SLIPS = {
    "bias": "bias-regularised",
    "reshape": "row-major",
    "unroll": "row-major",
    "both orders": "row-major",
    "g'(a2)": "slope-of-activation",
    "no slope": "slope-left-out",
    "output slope": "slope-at-output",
    "no penalty": "penalty-left-out",
    "half": "penalty-factor-of-two",
    "no 1/m": "mean-left-out",
    "no 1/m in penalty": "mean-left-out",
    "1/m twice": "mean-applied-twice",
    "last row": "wrong-delta-row",
    "last row, late": "wrong-delta-row",
    "y mod K": "labels-off-by-one",
    "y == range(K)": "labels-off-by-one",
    "Delta =": "last-example-only",
    "y - h": "wrong-sign",
}


def written(digitnet_command, options=""):
    assert digitnet_command(f"gradcheck --write-case case.mat {options}").status == 0
    loaded = scipy.io.loadmat("case.mat", squeeze_me=True)
    return {name: value for name, value in loaded.items() if not name.startswith("__")}


@pytest.fixture
def case(digitnet_command):
    return written(digitnet_command)


@pytest.fixture
def verdict_on(digitnet_command):
    def check(answer, options=""):
        scipy.io.savemat("answer.mat", answer)
        outcome = digitnet_command(f"gradcheck answer.mat --json {options}")
        result = json.loads(outcome.out)
        assert outcome.status == (not result["passed"])
        wrong = [check["name"] for check in result["checks"] if not check["passed"]]
        return result["diagnosis"], wrong

    return check


def test_every_known_mistake_is_made_here():
    assert set(SLIPS.values()) == set(MISTAKES)


@pytest.mark.parametrize("slip", SLIPS)
def test_each_mistake_gets_its_name(case, verdict_on, slip):
    answer = student(case, slip)
    assert verdict_on(answer)[0] == verdict_on({"grad": answer["grad"]})[0] == SLIPS[slip]


def test_a_right_answer_passes_however_it_is_saved(case, verdict_on):
    right = student(case)
    for answer in (right, {**case, **right}, {"grad": right["grad"][:, None].astype(np.float32)}):
        assert verdict_on(answer) == (None, [])


def test_the_blocks_that_differ_are_named(case, verdict_on, digitnet_command):
    assert verdict_on(student(case, "bias"))[1] == ["Theta1 bias", "Theta2 bias", "J"]
    assert MISTAKES["bias-regularised"].advice in digitnet_command("gradcheck answer.mat").out
    assert verdict_on(student(case, "g'(a2)"))[1] == ["Theta1 bias", "Theta1 weights"]


def test_a_mistake_in_the_cost_alone_is_found(case, verdict_on):
    grad = student(case)["grad"]
    assert verdict_on({"grad": grad, "J": student(case, "bias")["J"]}) == (
        "bias-regularised",
        ["J"],
    )
    assert verdict_on({"grad": grad, "J": 1.0}) == ("unknown", ["J"])


def test_anything_else_is_unknown(case, verdict_on):
    right = student(case)["grad"]
    nudged = right.copy()
    nudged[-1] += 1e-4
    assert verdict_on({"grad": nudged}) == ("unknown", ["Theta2 weights"])
    two_slips = student(case, "bias")["grad"] + student(case, "g'(a2)")["grad"] - right
    for grad in (
        np.random.default_rng(0).normal(size=len(right)),
        two_slips,
        0 * right,
        np.nan * right,
    ):
        assert verdict_on({"grad": grad})[0] == "unknown"


def test_a_case_of_another_lambda_and_size(digitnet_command, verdict_on):
    options = "--lambda 0.5 --hidden 9"
    case = written(digitnet_command, options)
    assert verdict_on(student(case), options) == verdict_on({**case, **student(case)}) == (None, [])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"grad": np.ones(10285)}, "10,285 values"),
        ({"J": np.ones(4)}, "not one number"),
        ({"nn_params": np.ones(64)}, "not the case's"),
        ({"lambda": np.nan}, "not a case's"),
    ],
)
def test_an_answer_to_something_else_is_refused(case, change, cause):
    scipy.io.savemat("answer.mat", {**student(case), **change})
    with pytest.raises(digitnet.FileError, match=cause):
        digitnet.check_answer("answer.mat")


def test_the_case_itself_is_no_answer(case, digitnet_command):
    assert "no variable named grad" in digitnet_command("gradcheck case.mat").err


def test_a_case_replaces_only_a_case(case, digitnet_command):
    written(digitnet_command)
    scipy.io.savemat("case.mat", {**case, **student(case)})
    before = Path("case.mat").read_bytes()
    assert "will not be replaced" in digitnet_command("gradcheck --write-case case.mat").err
    assert Path("case.mat").read_bytes() == before
