"""K-FAC as the preconditioner of conjugate gradient."""

from itertools import count

import numpy as np

from digitnet.arrays import Vector
from digitnet.engine import kfac
from digitnet.engine.objective import Point
from digitnet.engine.pca import Axes
from digitnet.engine.sampling import importance_sample
from digitnet.engine.tuning import Tuning
from digitnet.network.propagation import forward


class Preconditioner:
    """Turns a point's gradient g into M^-1 g, and estimates M anew every few iterations."""

    def __init__(self, inputs: Axes, tuning: Tuning, rng: np.random.Generator) -> None:
        self._inputs = inputs
        self._tuning = tuning
        self._rng = rng
        self._calls = count()
        self._blocks: list[kfac.Block] = []

    def __call__(self, point: Point) -> Vector:
        J, tuning, rng = point.J, self._tuning, self._rng
        Thetas = J.matrices(point.weights)
        if next(self._calls) % tuning.interval == 0:
            size = tuning.batch_for(J.m)
            rows, counts = importance_sample(J.m, point.errors, size, tuning.easy_share, rng)
            z2 = point.z2_of(rows)
            passed = forward(J.network, Thetas, z2)
            self._blocks = kfac.estimate(J, Thetas, z2, passed, counts, self._inputs, tuning, rng)
        return kfac.solve(self._blocks, Thetas, J.matrices(point.gradient)).astype(np.float64)
