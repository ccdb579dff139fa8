"""Importance sampling: a few examples that stand for all of them.

Most examples are soon right, and add little to the gradient or the curvature. Few of those are
drawn, and each counts for the ones left out, so that sums over the sample have no bias.
"""

from collections.abc import Callable

import numpy as np

from digitnet.arrays import Floats, Integers
from digitnet.engine.objective import Objective
from digitnet.engine.products import column_lengths, first_layer
from digitnet.network.propagation import forward


def even_sample(m: int, size: int, rng: np.random.Generator) -> Integers:
    """At most `size` of m rows, each as likely as any other, in no order."""
    return rng.choice(m, size, replace=False) if size < m else np.arange(m)


def output_errors(J: Objective, Thetas: list[Floats]) -> Floats:
    """Each example's |h - y|."""

    def errors_of(_: int, rows: slice) -> Floats:
        error = forward(J.network, Thetas, first_layer(Thetas[0], J.X[rows])).h
        error -= J.Y[:, rows]
        return column_lengths(error)

    return np.concatenate(J.over_shards(errors_of))


def importance_sample(
    m: int,
    find_errors: Callable[[], Floats],
    size: int,
    easy_share: float,
    rng: np.random.Generator,
) -> tuple[Integers, Floats | None]:
    """About `size` of m rows in order, drawn by their errors, and how often each counts.

    If that is most of the examples, all are taken once, and their errors are not asked for.
    """
    if size > m / 2:
        return np.arange(m), None
    errors = find_errors()
    chance = errors + (easy_share * errors.mean() + 1e-12)  # an easy example may turn hard
    for _ in range(3):  # what is cut off at 1 goes to the others
        chance = np.minimum(chance * (size / chance.sum()), 1)
    # Drawing wherever the running total passes a whole number spreads the draws evenly.
    total = np.floor(np.cumsum(chance, dtype=np.float64) + rng.random())
    rows = np.flatnonzero(np.diff(total, prepend=0))
    return rows, len(rows) / m / chance[rows]
