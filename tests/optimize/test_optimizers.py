import math
from dataclasses import replace

import numpy as np
import pytest

from digitnet.optimize.conjugate import FMINCG, PRECONDITIONED, conjugate_gradient
from digitnet.optimize.descent import gradient_descent
from digitnet.optimize.iterate import Stop, iterate
from digitnet.optimize.line_search import Trial, advance, retreat, search
from digitnet.optimize.problem import PlainPoint

SCALES = np.geomspace(1, 1000, 8)


def bowl(w):
    return float(SCALES @ (w - 1) ** 2) / 2, SCALES * (w - 1)


def run(steps, iterations=300, target=None):
    return iterate(steps, None, iterations, target)


@pytest.mark.parametrize("rules", [FMINCG, PRECONDITIONED])
def test_conjugate_gradient_finds_the_bottom_of_a_bowl(rules):
    descent = run(conjugate_gradient(PlainPoint(bowl, np.zeros(8)), rules))
    np.testing.assert_allclose(descent.point.weights, 1, atol=1e-3)
    assert descent.costs == sorted(descent.costs, reverse=True)


@pytest.mark.parametrize("bound", [0.15, PRECONDITIONED.slope_bound])
def test_an_exact_preconditioner_needs_one_iteration(bound):
    point, rules = PlainPoint(bowl, np.zeros(8)), replace(PRECONDITIONED, slope_bound=bound)
    descent = run(conjugate_gradient(point, rules, lambda at: at.gradient / SCALES), 1)
    np.testing.assert_allclose(descent.point.weights, 1, atol=bound)
    assert np.ptp(descent.point.weights) < 1e-12


def test_each_stop_has_its_name():
    def from_(start):
        return conjugate_gradient(PlainPoint(bowl, np.full(8, start)), FMINCG)

    assert (run(from_(0.0), 3).stop, run(from_(0.0), 3).iterations) == (Stop.ITERATIONS, 3)
    assert run(from_(1.0)).stop is Stop.ZERO_GRADIENT
    reached = run(from_(0.0), target=5)
    assert reached.stop is Stop.TARGET_COST
    assert reached.costs[-1] <= 5 < reached.costs[-2]


def test_two_failures_in_a_row_end_the_run_where_it_stood():
    tried = []

    def misleading(w):  # the gradient points the wrong way once away from the start
        tried.append(w[0])
        return float(w[0] ** 2), -2 * w

    start = np.array([1.0])
    point = PlainPoint(misleading, start)
    descent = iterate(conjugate_gradient(point, FMINCG), point, 50)
    assert (descent.stop, descent.iterations, descent.costs) == (Stop.LINE_SEARCH, 2, [])
    assert descent.point.weights is start
    assert len(tried) == 1 + 2 * 21
    assert tried[1] == tried[22] == 1 + 2 / 5  # the restart uses the restored point's gradient


def test_an_uphill_direction_is_replaced_by_steepest_descent():
    gradients = iter([[-1.0, 0], [0.45, 1], [0, 0]])
    visited = []

    def scripted(w):
        visited.append(w)
        return -float(len(visited)), np.array(next(gradients)) * [1, 0.1]

    run(conjugate_gradient(PlainPoint(scripted, np.zeros(2)), FMINCG), 2)
    move = visited[2] - visited[1]
    assert move / np.linalg.norm(move) == pytest.approx(
        -np.array([0.45, 0.1]) / math.hypot(0.45, 0.1)
    )


@pytest.mark.parametrize("wall", [math.nan, math.inf])
def test_a_cost_that_is_not_finite_counts_as_too_far(wall):
    def walled(w):
        return (float((w[0] - 1) ** 2), 2 * (w - 1)) if w[0] < 1.5 else (wall, w * wall)

    line = PlainPoint(walled, np.zeros(1)).line(np.ones(1))
    assert search(line, Trial(0, 1, -2), 8, 0.5) == (1, 0, 0)


def on_parabola(minimum, step):
    return Trial(step, (step - minimum) ** 2, 2 * (step - minimum))


@pytest.mark.parametrize(
    ("minimum", "upper", "move"),
    [
        (2.5, math.inf, 1.5),  # straight to the minimum
        (10, 5, 2),  # past the upper bound: halfway to it
        (10, math.inf, 2),  # at most twice the step
        (1.01, math.inf, 0.1),  # at least a tenth of the way already gone
        (2, 11, 9),  # with an upper bound, most of the way to it
    ],
)
def test_advancing(minimum, upper, move):
    assert advance(on_parabola(minimum, 1), on_parabola(minimum, 0), upper) == pytest.approx(move)


@pytest.mark.parametrize(("upper", "move"), [(math.inf, 2), (4, 1.5)])
def test_advancing_where_the_cubic_has_no_minimum(upper, move):
    assert advance(Trial(1, -2, -4), Trial(0, 0, -1), upper) == move


@pytest.mark.parametrize(
    ("minimum", "move"), [(0.3, -0.7), (0.7, -0.3), (0.01, -0.9), (0.99, -0.1)]
)
def test_retreating_stays_clear_of_both_ends(minimum, move):
    anchor = on_parabola(minimum, 0)
    trial = on_parabola(minimum, 1)._replace(slope=2 * (1 - minimum) + 1e-7)
    assert retreat(trial, anchor, anchor.cost) == pytest.approx(move, abs=1e-5)


def test_gradient_descent_takes_the_textbook_steps():
    descent = run(gradient_descent(PlainPoint(bowl, np.zeros(8)), 0.001), 7)
    np.testing.assert_allclose(descent.point.weights, 1 - (1 - 0.001 * SCALES) ** 7)


def test_gradient_descent_stops_when_the_cost_overflows():
    with np.errstate(over="ignore"):
        assert run(gradient_descent(PlainPoint(bowl, np.zeros(8)), 10)).stop is Stop.DIVERGED


def test_cg_restarts_where_beta_would_be_negative():
    """The first step falls short, so the gradient shrinks without turning, and beta is below 0."""
    directions = []

    class Watched(PlainPoint):
        def line(self, direction):
            directions.append(direction)
            line = super().line(direction)
            line.accept = lambda: Watched(self.function, line._last.weights)
            return line

    rules = replace(PRECONDITIONED, first_step=lambda slope: 0.9)
    run(conjugate_gradient(Watched(lambda w: (w @ w / 2, w), np.ones(1)), rules), 2)
    np.testing.assert_allclose(directions, [[-1], [-0.1]])
