"""K-FAC: a matrix M that is close to the cost's curvature and cheap to invert.

A layer's gradient is (its deltas) x (its inputs), so its block of the Gauss-Newton matrix is near
the Kronecker product of their two covariances (Martens and Grosse, 2015). On the principal axes of
both, that product is diagonal, and M^-1 g is a division.
"""

from typing import NamedTuple

import numpy as np

from digitnet.arrays import Floats
from digitnet.engine.objective import Objective
from digitnet.engine.pca import Axes, principal_axes
from digitnet.engine.tuning import Tuning
from digitnet.network.layers import unroll
from digitnet.network.propagation import Forward, deltas

_LEAST_DAMPING = 1e-7  # for a cost with no penalty


class Block(NamedTuple):
    """One layer's part of M^-1."""

    inputs: Axes
    deltas: Axes | None  # the outputs' costs are separate, so they need no axes
    inverse: Floats  # of M's diagonal on those axes, (inputs, units)
    # K-FAC overrates the curvature along a hidden unit's own weights: scaling them up changes
    # little where the unit is saturated. Training moves that way a lot, so it is measured apart.
    radial: Floats | None = None  # the step along them for a gradient of 1, (units,)


def estimate(
    J: Objective,
    Thetas: list[Floats],
    z2: Floats,
    passed: Forward,
    counts: Floats | None,
    inputs: Axes,
    tuning: Tuning,
    rng: np.random.Generator,
    damping: float = 0,
) -> list[Block]:
    """The blocks of M^-1, from the forward pass of a sample whose examples have these `counts`.

    `damping` is curvature added along every weight, which shortens steps as the penalty's does.
    """
    (hidden, _, h), m, most_axes = passed, z2.shape[1], tuning.axes_for(J.m)
    added = J.lambda_ / J.m + damping + _LEAST_DAMPING
    curvature = h * (1 - h)  # of the cost along each output's z
    if counts is not None:
        curvature *= counts
    # Sent back with random signs, its roots give deltas of the Gauss-Newton matrix's covariance.
    signs: Floats = rng.random(h.shape, np.float32) - 0.5
    roots: Floats = np.sqrt(curvature)
    np.copysign(roots, signs, out=roots)

    blocks = []
    for layer, delta in enumerate(deltas(J.network, Thetas, hidden, roots)[:-1]):
        right = principal_axes(hidden[layer - 1], most_axes) if layer else inputs
        left = principal_axes(delta, most_axes)
        # Changes to several units can cancel at the outputs, but only while they are small.
        shrunk = left.variances + tuning.shrinkage_for(J.m) / len(delta) * left.variances.sum()
        inverse, radial = 1 / (right.variances[:, None] * shrunk + added), None
        if tuning.radial:
            outwards = delta * (Thetas[layer] @ hidden[layer - 1] if layer else z2)
            along = np.vecdot(outwards, outwards) / (m * _squared_lengths(Thetas[layer]))
            radial = tuning.radial / (along + added)
        blocks.append(Block(right, left, inverse, radial))

    # The outputs share their inputs' axes, and each has its own curvature along them.
    right = principal_axes(hidden[-1] * np.sqrt(curvature.sum(axis=0)), most_axes)
    diagonal = np.square(right.project(hidden[-1])) @ curvature.T / m
    return [*blocks, Block(right, None, 1 / (diagonal + added))]


def solve(blocks: list[Block], Thetas: list[Floats], Gs: list[Floats]) -> Floats:
    """M^-1 g, for the gradient's matrices."""
    solved = []
    for block, Theta, G in zip(blocks, Thetas, Gs, strict=True):
        Z = block.inputs.project(G.T)
        if block.deltas:
            Z = block.deltas.project(Z.T).T
        Z = Z * block.inverse
        if block.deltas:
            Z = block.deltas.restore(Z.T).T
        Z = block.inputs.restore(Z)
        if block.radial is not None:
            Z += Theta.T * (block.radial * np.vecdot(Theta, G) / _squared_lengths(Theta))
        solved.append(Z.T)
    return unroll(solved, Gs[0].dtype)


def _squared_lengths(Theta: Floats) -> Floats:
    squares: Floats = np.vecdot(Theta, Theta)
    return squares + 1e-20
