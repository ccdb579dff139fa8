"""How `cg` uses the curvature: to pick its starting weights, and then to turn each gradient.

The constants were found by a random search on the course's data and on MNIST, and serve every case.
"""

import math
from collections.abc import Callable
from itertools import count, cycle
from typing import NamedTuple

import numpy as np

from digitnet import parallel
from digitnet.arrays import Vector
from digitnet.network.axes import Axes
from digitnet.network.curvature import Curvature, Growth
from digitnet.network.objective import Objective, Point


class Caution(NamedTuple):
    """How far the curvature is trusted."""

    per_lambda: float  # damping for each unit of lambda / m
    per_cost: float  # damping for each unit of J^2: far from the minimum, M soon goes stale
    growth: Growth
    keep: float  # the share of the last estimate of M that a new one keeps


_IN_START = Caution(2.5, 0.0025, Growth(2.0, 1.8), keep=0.5)
_IN_ITERATIONS = Caution(0.9, 0.0005, Growth(0.7, 2.2), keep=0.3)
_LEAST_DAMPING = 1e-6

_ITERATIONS_PER_MEASURE = 3
_MEASURED_EXAMPLES = 1250

_STEPS_PER_MEASURE = 4
_BATCH_FACTOR = 20.0  # times the cube root of m
_STEPS_FACTOR = 0.7  # times the square root of m
_RATE = 0.5
_RATE_DECAY = 0.8
_MOMENTUM = 0.45
_MOST_PROMISE = 0.28  # of a step, as a share of the cost
_WEIGHT_SCALE = 0.15
_BASE_RATE_BIAS = -2.2  # an output starts at 0.1, the share of examples that are its digit


class Preconditioner:
    def __init__(self, J: Objective, inputs: Axes, rng: np.random.Generator) -> None:
        self._J = J
        self._rng = rng
        self._curvature = Curvature(J.network, inputs, J.m, rng)
        self._iteration = count()

    def __call__(self, point: Point) -> Vector:
        """z = M^-1 g, for the next iteration of conjugate gradient."""
        due = next(self._iteration) % _ITERATIONS_PER_MEASURE == 0
        return self._solve(point, _IN_ITERATIONS, measure=due)

    def start(
        self,
        passes: float | None,
        report: Callable[[Vector, float], None],
        before_pass: Callable[[int], None],
    ) -> Vector:
        """Starting weights, from quick preconditioned steps on small batches.

        Far from the minimum, a few hundred examples point the way nearly as well as all of them.
        `report` is told the weights after each step, and the share of the steps that is done.
        """
        J = self._J
        weights = _WEIGHT_SCALE * J.network.random_weights(self._rng)
        J.network.reshape(weights)[-1][:, 0] = _BASE_RATE_BIAS
        batches = parallel.cut(J.m, round(_BATCH_FACTOR * J.m ** (1 / 3)))
        steps = round(_STEPS_FACTOR * J.m**0.5 if passes is None else passes * len(batches))
        velocity = np.zeros_like(weights)
        for step, batch in zip(range(steps), cycle(self._rng.permutation(len(batches)))):
            if passes and step % len(batches) == 0:  # a warm-up that was asked for may be long
                before_pass(step // len(batches))
            point = J.sample(batches[batch]).at(weights)
            caution = _IN_START._replace(keep=min(_IN_START.keep, step / (step + 10)))
            due = step < _STEPS_PER_MEASURE or step % _STEPS_PER_MEASURE == 0
            z = self._solve(point, caution, measure=due)
            promise = max(float(z @ point.gradient), 1e-30)
            rate = min(_RATE, math.sqrt(_MOST_PROMISE * point.cost / promise))
            velocity *= _MOMENTUM
            velocity -= rate * (1 - step / steps) ** _RATE_DECAY * z
            weights = weights + velocity
            report(weights, (step + 1) / steps)
        return weights

    def _solve(self, point: Point, caution: Caution, measure: bool) -> Vector:
        J = self._J
        Thetas = J.matrices(point.weights)
        if measure:
            self._curvature.measure(Thetas, point.sample_z2(_MEASURED_EXAMPLES), caution.keep)
        stale = caution.per_cost * min(point.cost, 10) ** 2
        damping = caution.per_lambda * J.lambda_ / J.m + stale + _LEAST_DAMPING
        return self._curvature.solve(Thetas, J.matrices(point.gradient), damping, caution.growth)
