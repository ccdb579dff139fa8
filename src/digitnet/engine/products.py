"""The large products: all that is ever done with the inputs X (m, n).

X has no column of ones, so that a caller's array can be used as it is, with no copy.
"""

from typing import Any

import numpy as np

from digitnet.arrays import Floats, Integers

type Inputs = Any  # Floats, or a SciPy csr_array

_SMALL_PRODUCT = 1_000_000  # multiplications
_SHORTEST_RUN = 32  # examples


def first_layer(Theta: Floats, X: Inputs) -> Floats:
    """z2 = Theta [1, X]', (units, m)."""
    W, runs = Theta[:, 1:], _runs(X, len(Theta))
    if runs is None:
        z: Floats = np.ascontiguousarray(W @ X.T)
    else:
        z, end = np.empty((len(W), len(X)), X.dtype), len(runs) * runs.shape[1]
        np.matmul(W, runs.mT, out=_columns_in_runs(z, runs))
        z[:, end:] = W @ X[end:].T
    z += Theta[:, :1]
    return z


def first_gradient(delta: Floats, X: Inputs) -> Floats:
    """delta2 [1, X], (units, 1 + n)."""
    runs = _runs(X, len(delta))
    if runs is None:
        G = delta @ X
    else:
        end = len(runs) * runs.shape[1]
        G = (_columns_in_runs(delta, runs) @ runs).sum(axis=0) + delta[:, end:] @ X[end:]
    return np.concatenate([delta @ np.ones((X.shape[0], 1), delta.dtype), G], axis=1)


def project(X: Inputs, basis: Floats, out: Floats) -> None:
    """out = [1, X] basis."""
    np.add(X @ basis[1:], basis[0], out=out)


def column_lengths(layer: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->j", layer, layer))
    return lengths


def take(X: Inputs, rows: Integers) -> Inputs:
    """A copy of X[rows]."""
    return X.take(rows, 0) if isinstance(X, np.ndarray) and X.flags.c_contiguous else X[rows]


def dense(X: Inputs) -> Floats:
    array: Floats = X if isinstance(X, np.ndarray) else X.toarray()
    return array


def _runs(X: Inputs, units: int) -> Floats | None:
    """X as a stack of short runs of examples, if that pays. A last, shorter run is left out.

    With AVX-512, OpenBLAS is faster on a stack of small products than on a large one of few units.
    """
    m, n = X.shape
    run = _SMALL_PRODUCT // (units * n) // _SHORTEST_RUN * _SHORTEST_RUN
    if not (isinstance(X, np.ndarray) and 0 < run < m):
        return None
    return X[: m - m % run].reshape(-1, run, n)


def _columns_in_runs(layer: Floats, runs: Floats) -> Floats:
    """A view of a layer (units, m) as (runs, units, examples of a run)."""
    count, run, _ = runs.shape
    return layer[:, : count * run].reshape(-1, count, run).swapaxes(0, 1)
