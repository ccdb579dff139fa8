"""The same training problem on the inputs' leading principal components, which are far fewer."""

from dataclasses import replace

import numpy as np

from digitnet import parallel
from digitnet.arrays import Floats, Vector
from digitnet.network.axes import Axes
from digitnet.network.layers import unroll
from digitnet.network.objective import Objective

_MARGIN_SHARE = 0.004  # of the components' squares, that may be lost at each end of the pixels


class Components:
    """`J` is the cost of a network whose inputs are X @ basis."""

    def __init__(self, J: Objective, inputs: Axes, count: int) -> None:
        leading = inputs.vectors[1:, -count:]
        pixels = _within_margins(leading)
        self._basis = np.zeros_like(leading, shape=np.add(leading.shape, 1))
        self._basis[0, 0] = 1  # the ones stay apart, as biases have no penalty
        self._basis[1:, 1:][pixels] = leading[pixels]
        X = np.empty_like(J.X, shape=(J.m, self._basis.shape[1]))

        def project(rows: slice) -> None:
            X[rows, 0] = 1
            np.matmul(J.X[rows, 1:][:, pixels], leading[pixels], out=X[rows, 1:])

        parallel.run(project, J.shards)
        sizes = (leading.shape[1], *J.network.layer_sizes[1:])
        self.J = replace(J, network=replace(J.network, layer_sizes=sizes), X=X)

    def in_pixels(self, weights: Vector) -> Vector:
        """The weights with which the full network gives the same outputs."""
        Theta1, *later = self.J.network.reshape(weights)
        return unroll([Theta1 @ self._basis.T, *later])


def _within_margins(components: Floats) -> slice:
    """Digits seldom reach their frame's first and last columns, which need no multiplying."""
    squares = np.square(components).sum(axis=1)
    lost = _MARGIN_SHARE * squares.sum()
    first, last = (np.searchsorted(np.cumsum(side), lost) for side in (squares, squares[::-1]))
    return slice(first, len(squares) - last)
