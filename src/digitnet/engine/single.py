"""Any matrix of numbers in single precision, without losing what varies in it."""

import numpy as np

from digitnet import parallel
from digitnet.arrays import Vector
from digitnet.engine.products import Inputs
from digitnet.errors import UsageError
from digitnet.network.layers import Network

_SAMPLE = 50  # rows
_FAR_OFF = 3  # times a column's range, from zero
_MOST_SQUARES = 1e32  # of some rows' values; the largest float32 is 3e38
_CHECKED_AT_ONCE = 2**20  # numbers


def in_single_precision(X: Inputs) -> tuple[Inputs, Vector]:
    """X - offset as float32, and that offset. It is zero but for columns far from zero.

    Such a column, of years or timestamps perhaps, would lose its differences to rounding.
    """
    offset = np.zeros(X.shape[1])
    with np.errstate(all="ignore"):
        if isinstance(X, np.ndarray):
            sample = X[:: max(1, len(X) // _SAMPLE)]
            low, high = sample.min(axis=0).astype(float), sample.max(axis=0).astype(float)
            is_far = abs(low) > _FAR_OFF * np.where(high > low, high - low, 1)
            if is_far.any():
                offset[is_far] = (low + high)[is_far] / 2
                X = np.subtract(X, offset, out=np.empty(X.shape, np.float32))
            X = np.ascontiguousarray(X, np.float32)
            values = X.ravel()
        else:
            X = X.astype(np.float32, copy=False)
            values = X.data
    pieces = [values[piece] for piece in parallel.cut(len(values), _CHECKED_AT_ONCE)]
    if not all(parallel.run(lambda piece: np.vdot(piece, piece) < _MOST_SQUARES, pieces)):
        raise UsageError("X contains NaN, infinity or values too large for single precision")
    return X, offset


def shifted(network: Network, weights: Vector, offset: Vector) -> Vector:
    """The weights that give on X - offset what `weights` give on X."""
    weights = weights.astype(np.float64)
    Theta1 = network.reshape(weights)[0]
    Theta1[:, 0] += Theta1[:, 1:] @ offset
    return weights
