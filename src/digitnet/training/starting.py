"""How `cg` picks its starting weights: by quick preconditioned steps on small batches.

Far from the minimum, a few hundred examples point the way nearly as well as all of them, and a few
dozen principal components of an image say nearly as much as all its pixels.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from digitnet import parallel
from digitnet.arrays import Vector
from digitnet.network.axes import Axes, principal_axes
from digitnet.network.curvature import Growth
from digitnet.network.layers import unroll
from digitnet.network.objective import Objective
from digitnet.training.examples import Examples
from digitnet.training.preconditioning import Caution, Preconditioner

Report = Callable[[Vector, float], None]  # the weights, and the share of the steps that is done


class Pace(NamedTuple):
    caution: Caution
    batch_factor: float  # times the cube root of m
    rate: float
    rate_decay: float
    momentum: float
    most_promise: float  # of a step, as a share of the cost


_ON_COMPONENTS = Pace(
    Caution(4.8, 0.002, Growth(1.0, 2.1), keep=0.4, first_measures=8, steps_per_measure=12),
    batch_factor=66,
    rate=0.63,
    rate_decay=0.6,
    momentum=0.54,
    most_promise=0.3,
)
_IN_WARM_UP = Pace(
    Caution(2.5, 0.0025, Growth(2.0, 1.8), keep=0.5, first_measures=1, steps_per_measure=8),
    batch_factor=20,
    rate=0.35,
    rate_decay=0.8,
    momentum=0.45,
    most_promise=0.3,
)
_COMPONENTS_FACTOR = 7.4  # times the fifth root of m
_MOST_COMPONENTS = 72  # so that they take no more memory than the iterations will
_STEPS_FACTOR = 1.28  # times m to the power of 0.4
_BASE_RATE_BIAS = -2.2  # an output starts at 0.1, the share of examples that are its digit
_STEPS_PER_REPORT = 16


def start(J: Objective, inputs: Axes, rng: np.random.Generator, report: Report) -> Vector:
    """Train on the leading components of the inputs, and express the result in pixels."""
    leading = inputs.vectors[:, -min(round(_COMPONENTS_FACTOR * J.m**0.2), _MOST_COMPONENTS) :]
    basis = np.zeros_like(leading, shape=(len(leading), 1 + leading.shape[1]))
    basis[0, 0], basis[1:, 1:] = 1, leading[1:]  # the ones stay apart, as biases have no penalty
    X = np.empty_like(J.X, shape=(J.m, basis.shape[1]))
    parallel.run(lambda rows: np.matmul(J.X[rows], basis, out=X[rows]), J.shards)
    network = replace(J.network, layer_sizes=(leading.shape[1], *J.network.layer_sizes[1:]))

    def in_pixels(weights: Vector) -> Vector:
        Theta1, *later = network.reshape(weights)
        return unroll([Theta1 @ basis.T, *later])

    weights = network.random_weights(rng)
    network.reshape(weights)[-1][:, 0] = _BASE_RATE_BIAS
    reduced, steps = replace(J, network=network, X=X), round(_STEPS_FACTOR * J.m**0.4)
    axes = principal_axes(X[:1000].T, most=basis.shape[1])
    batches = cycle(_batches(reduced, _ON_COMPONENTS, rng))
    precondition = Preconditioner(reduced, axes, _ON_COMPONENTS.caution, rng)
    return in_pixels(
        _descend(
            weights,
            batches,
            steps,
            precondition,
            _ON_COMPONENTS,
            lambda now, done: report(in_pixels(now), done),
        )
    )


def warm_up(
    J: Objective,
    examples: Examples,
    weights: Vector,
    passes: int,
    rng: np.random.Generator,
    report: Report,
) -> Vector:
    """More such steps, on all the pixels, with fresh distorted copies for each pass."""
    batches = _batches(J, _IN_WARM_UP, rng)

    def fresh_batches() -> Iterator[Objective]:
        for draw in range(1, passes + 1):
            examples.distort_anew(draw)
            yield from batches

    steps = passes * len(batches)
    precondition = Preconditioner(J, examples.axes, _IN_WARM_UP.caution, rng)
    return _descend(weights, fresh_batches(), steps, precondition, _IN_WARM_UP, report)


def _batches(J: Objective, pace: Pace, rng: np.random.Generator) -> list[Objective]:
    rows = parallel.cut(J.m, round(pace.batch_factor * J.m ** (1 / 3)))
    return [J.sample(rows[k]) for k in rng.permutation(len(rows))]


def _descend(
    weights: Vector,
    batches: Iterator[Objective],
    steps: int,
    precondition: Preconditioner,
    pace: Pace,
    report: Report,
) -> Vector:
    """Steps with momentum and no line search, at a rate that falls to zero."""
    velocity = np.zeros_like(weights)
    for step, batch in enumerate(islice(batches, steps)):
        point = batch.at(weights)
        z = precondition(point)
        promise = max(float(z @ point.gradient), 1e-30)
        rate = min(pace.rate, math.sqrt(pace.most_promise * point.cost / promise))
        velocity *= pace.momentum
        velocity -= rate * (1 - step / steps) ** pace.rate_decay * z
        weights = weights + velocity
        if step % _STEPS_PER_REPORT == 0:
            report(weights, step / steps)
    return weights
