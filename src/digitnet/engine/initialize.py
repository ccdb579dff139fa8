"""The weights that the warm start begins with: random, but already of some use.

The course's are too small for a signal to cross several sigmoid layers, and take no account of the
data. Here the first layer leans towards the directions that set the classes apart, and later ones
are orthogonal. Each unit is scaled and centred on a sample (LSUV: Mishkin and Matas, 2016), and the
outputs are fitted to that sample by ridge regression.
"""

import math

import numpy as np

from digitnet.arrays import Floats, Vector
from digitnet.engine.objective import Objective
from digitnet.engine.pca import principal_axes
from digitnet.engine.sampling import even_sample
from digitnet.engine.tuning import Tuning
from digitnet.network.layers import unroll

_LEAST_VARIANCE = 1e-6  # of inputs, so that those which hardly vary get no vast weights


def initial_weights(J: Objective, tuning: Tuning, rng: np.random.Generator) -> Vector:
    network, g = J.network, J.network.g
    steepness = 4 * g.slope(g.apply(np.zeros(1), np.empty(1))).item()  # the sigmoid's is 1
    spread = tuning.gain / steepness

    def normal(*shape: int) -> Floats:
        return rng.standard_normal(shape).astype(J.X.dtype)

    rows = even_sample(J.m, tuning.batch_for(J.m), rng)
    m = len(rows)
    share = (J.Y.sum(axis=1, keepdims=True) + 0.5) / (J.m + 1)
    Y, (a, mean) = J.Y[:, rows] - share, _centred(J.X[rows].T)

    Thetas: list[Floats] = []
    for units in network.layer_sizes[1:-1]:
        W = normal(units, len(a))
        if Thetas:
            W = np.linalg.qr(W).Q if units > len(a) else np.linalg.qr(W.T).Q.T
        else:  # each row of Y a' points from the mean of all the examples to that of a class
            W = _unit_rows(normal(units, len(Y)) @ (Y @ a.T / m)) + tuning.blind * _unit_rows(W)
        W = _unit_rows(W)
        z = W @ a
        scale = spread / np.sqrt(np.vecdot(z, z)[:, None] / m + _LEAST_VARIANCE)
        if J.lambda_:  # the layer's penalty is to be 1 at most
            scale = np.minimum(scale, math.sqrt(2 * J.m / (J.lambda_ * units)))
        # Units that are off centre bend in different places, but pass less on to later layers.
        offset = spread / (2 * network.depth**2) * normal(units, 1)
        W, z = scale * W, scale * z + offset
        Thetas.append(np.hstack([offset - W @ mean, W]))
        a, mean = _centred(g.apply(z, z))

    # One Newton step, from outputs that stand at their classes' shares.
    axes = principal_axes(a, tuning.axes_for(J.m))
    curvatures = tuning.curvature * axes.variances + (J.lambda_ / J.m + tuning.damping)
    W = axes.restore(axes.project(a @ Y.T / m) / curvatures[:, None]).T
    return unroll([*Thetas, np.hstack([np.log(share / (1 - share)) - W @ mean, W])])


def _centred(a: Floats) -> tuple[Floats, Floats]:
    mean = a.mean(axis=1, keepdims=True)
    return a - mean, mean


def _unit_rows(W: Floats) -> Floats:
    unit: Floats = W / (np.linalg.norm(W, axis=1, keepdims=True) + 1e-20)
    return unit
