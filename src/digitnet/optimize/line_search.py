"""A line search for the strong Wolfe conditions, by the method of Carl Edward Rasmussen's fmincg.

Along a line, phi(a) is the cost at step a. The search keeps an anchor, the furthest step known to
be too short, and an upper bound, the nearest known to be too far. Each new trial is the minimum of
a polynomial through the last trial and the anchor, kept away from both ends.
"""

import math
from typing import NamedTuple

from digitnet.optimize.problem import Line, Point

SUFFICIENT_DECREASE = 0.01
MOST_TRIALS = 21


class Trial(NamedTuple):
    step: float
    cost: float
    slope: float


def search(line: Line[Point], start: Trial, step: float, slope_bound: float) -> Trial | None:
    """The first trial that lowers the cost enough and flattens the slope to `slope_bound` of it."""
    anchor, upper = start, math.inf
    flat = -slope_bound * start.slope
    for _ in range(MOST_TRIALS):
        trial = Trial(step, *line.trial(step))
        low_enough = trial.cost <= start.cost + SUFFICIENT_DECREASE * step * start.slope
        if not (low_enough and trial.slope <= flat and math.isfinite(trial.cost)):
            upper = step
            step += retreat(trial, anchor, start.cost)
        elif trial.slope > -flat:
            return trial
        else:
            step += advance(trial, anchor, upper)
            anchor = trial
    return None


def retreat(trial: Trial, anchor: Trial, start_cost: float) -> float:
    """The (negative) move from a trial that went too far."""
    h = anchor.step - trial.step
    if not math.isfinite(trial.cost):
        return h / 2
    if trial.cost > start_cost:  # far up the other side, where a parabola is the safer guess
        rise = anchor.slope * h + trial.cost - anchor.cost
        move = h - _ratio(anchor.slope * h * h, 2 * rise)
    else:
        A, B, root = _cubic(trial, anchor)
        move = _ratio(root - B, A)
    return max(min(move, 0.1 * h), 0.9 * h) if math.isfinite(move) else h / 2


def advance(trial: Trial, anchor: Trial, upper: float) -> float:
    """The move from a trial that fell short."""
    h = anchor.step - trial.step
    _, B, root = _cubic(trial, anchor)
    move = _ratio(-trial.slope * h * h, B + root)
    room = upper - trial.step
    bounded = math.isfinite(upper)
    if not 0 <= move < math.inf:
        return room / 2 if bounded else 2 * trial.step
    if move > room:
        return room / 2
    if not bounded and move > 2 * trial.step:
        return 2 * trial.step
    if move < 0.1 * abs(h):
        return 0.1 * abs(h)
    if bounded and move < 0.9 * room:
        return 0.9 * room
    return move


def _cubic(trial: Trial, anchor: Trial) -> tuple[float, float, float]:
    """Terms of the cubic through both points and slopes; the root is NaN if it has no minimum."""
    h = anchor.step - trial.step
    A = 6 * _ratio(trial.cost - anchor.cost, h) + 3 * (trial.slope + anchor.slope)
    B = 3 * (anchor.cost - trial.cost) - h * (anchor.slope + 2 * trial.slope)
    D = B * B - A * trial.slope * h * h
    return A, B, math.sqrt(D) if D >= 0 else math.nan


def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else math.nan
