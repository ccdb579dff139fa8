"""Mini-batch K-FAC: preconditioned steps with momentum, and no line search."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from digitnet import parallel
from digitnet.arrays import Array, Floats, Integers, Vector
from digitnet.engine import kfac
from digitnet.engine.objective import Objective
from digitnet.engine.pca import Axes
from digitnet.engine.products import dense, take
from digitnet.engine.tuning import Tuning
from digitnet.network.layers import unroll
from digitnet.network.propagation import cross_entropy, deltas, forward, regularised_gradient

type Report = Callable[[Vector, float], None]  # the weights, and the share of the steps taken


class Batch(NamedTuple):
    a1: Floats  # (1 + n, m): the inputs under a row of ones
    Y: Floats
    counts: Floats | None  # how often each example counts, if not once


def batches(
    J: Objective, rows: Integers, counts: Floats | None, size: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """Copies of the examples `rows`, dealt at random into batches of at most `size`."""
    order = rng.permutation(len(rows))
    for part in parallel.cut(len(rows), size):
        dealt = np.sort(order[part])  # memory is quicker to read in order
        chosen = rows[dealt]
        a1 = np.empty((1 + J.X.shape[1], len(chosen)), J.X.dtype, order="F")
        a1[0], a1[1:] = 1, dense(take(J.X, chosen)).T
        yield Batch(a1, J.Y.take(chosen, 1), None if counts is None else counts[dealt])


class MinibatchKfac:
    """Takes a set number of steps on batches of J's examples, at a rate that falls to zero."""

    def __init__(
        self,
        J: Objective,
        weights: Vector,
        steps: int,
        inputs: Axes,
        tuning: Tuning,
        rng: np.random.Generator,
        report: Report,
    ) -> None:
        self._weights = weights.astype(J.X.dtype)  # changed in place, so that its views hold
        self.Thetas = J.network.reshape(self._weights)
        self._J = J
        self._steps = steps
        self._inputs = inputs
        self._tuning = tuning
        self._rng = rng
        self._report = report
        self._penalty_factor = tuning.penalty_factor(J.m, J.lambda_, J.network.depth)
        self._velocity = np.zeros_like(self._weights)
        self._taken = 0
        self._blocks: list[kfac.Block] = []
        self._cost = math.inf  # the lowest seen, so that a bad step does not license a worse one

    @property
    def weights(self) -> Vector:
        return self._weights.astype(np.float64)

    def step(self, batch: Batch) -> None:
        J, tuning, (a1, Y, counts) = self._J, self._tuning, batch
        m, done = Y.shape[1], self._taken / self._steps
        lambda_ = J.lambda_ * self._penalty_factor ** (1 - done)
        Thetas = self.Thetas
        z2 = Thetas[0] @ a1
        hidden, z, h = passed = forward(J.network, Thetas, z2)

        if self._taken % tuning.interval == 0:
            weights = self.weights
            self._report(weights, done)
            cost = J.cost(weights, cross_entropy(z, h, Y, counts) * J.m / m)
            self._cost = min(cost, self._cost)
            far = min(cost, 10)  # the further from the minimum, the sooner M goes stale
            damping = (lambda_ - J.lambda_) / J.m + tuning.damping * far**2
            self._blocks = kfac.estimate(
                J, Thetas, z2, passed, counts, self._inputs, tuning, self._rng, damping
            )

        h -= Y
        if counts is not None:
            h *= counts
        pairs = zip(deltas(J.network, Thetas, hidden, h), [a1, *hidden], strict=True)
        Delta = unroll([(a @ delta.T).T for delta, a in pairs], a1.dtype)
        penalised: Array = J.penalised(self._weights).astype(a1.dtype)
        gradient = regularised_gradient(Delta, penalised, lambda_ * m / J.m, m)
        direction = kfac.solve(self._blocks, Thetas, J.network.reshape(gradient))

        # A trust region (Ba, Grosse and Martens, 2017), which the hidden layers share.
        promise = max(float(direction @ gradient), 1e-30) * len(hidden)
        rate = min(1, math.sqrt(tuning.trust * self._cost / promise))
        self._velocity *= tuning.momentum
        self._velocity -= rate * math.sqrt(1 - done) * direction
        self._weights += self._velocity
        self._taken += 1
