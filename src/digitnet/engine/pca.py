"""Principal axes: the directions in which the covariance of a set of vectors is diagonal."""

from typing import NamedTuple, Self

import numpy as np

from digitnet.arrays import Floats
from digitnet.engine.products import Inputs, dense, take
from digitnet.engine.sampling import even_sample

_SAMPLES_PER_AXIS = 14
_LEAST_SAMPLE_NUMBERS = 2**18  # narrow rows are cheap, and a small sample misses rare values
_MOST_SAMPLE_NUMBERS = 2**24  # for sparse inputs, whose dense sample could dwarf them
_RESOLUTION = 1e-6  # in single precision, a variance under this share of the squares is noise


class Axes(NamedTuple):
    """The k leading axes of d dimensions. What they leave of a vector keeps its d coordinates."""

    basis: Floats  # (d, k): a vector x has the coordinates basis' x,
    dual: Floats  # (d, k): which stand for dual (basis' x). Orthonormal axes are their own dual.
    variances: Floats  # one for each row of `project`

    @property
    def rank(self) -> int:
        return len(self.basis.T)

    def project(self, columns: Floats) -> Floats:
        """Each column's k coordinates, and under them what those leave of it, if anything."""
        along: Floats = self.basis.T @ columns
        if len(along) == len(self.variances):
            return along
        return np.concatenate([along, columns - self.dual @ along])

    def restore(self, projected: Floats) -> Floats:
        """The transpose of `project`, which for orthonormal axes is also its inverse."""
        along, rest = projected[: self.rank], projected[self.rank :]
        columns: Floats = self.basis @ (along - self.dual.T @ rest if len(rest) else along)
        if len(rest):
            columns += rest
        return columns


class Unturned(Axes):
    """For vectors whose coordinates are on their principal axes already."""

    @classmethod
    def with_variances(cls, variances: Floats) -> Self:
        identity = np.eye(len(variances), dtype=variances.dtype)
        return cls(identity, identity, variances)

    def project(self, columns: Floats) -> Floats:
        return columns

    def restore(self, projected: Floats) -> Floats:
        return projected


def principal_axes(samples: Floats, most: int) -> Axes:
    """Of the second moments of `samples` (d, m): the `most` leading, or all if that is as cheap."""
    d, m = samples.shape
    if d <= 2 * most:
        variances, vectors = np.linalg.eigh(samples @ samples.T / m)
        return Axes(vectors, vectors, np.abs(variances))

    # One step of subspace iteration, from the first samples, finds the leading axes well enough.
    start = samples[:, :most]
    start = start / (np.abs(start).max() + 1e-30)  # so that nothing overflows
    subspace = np.linalg.qr(samples @ (samples.T @ start)).Q
    within = subspace.T @ samples
    variances, turn = np.linalg.eigh(within @ within.T / m)
    vectors = subspace @ turn
    rest = np.abs(np.einsum("ij,ij->i", samples, samples) / m - np.square(vectors) @ variances)
    rest += np.median(rest)  # a coordinate that is quiet in the sample may not be elsewhere
    return Axes(vectors, vectors, np.concatenate([np.abs(variances), rest]))


def input_axes(X: Inputs, most: int) -> Axes:
    """Of the first layer's inputs [1, x], from a sample: the 1, and then the axes of x - mean.

    Centring only moves the biases, which have no penalty, so the cost stays the same.
    """
    m, n = X.shape
    wanted = max(_SAMPLES_PER_AXIS * most, _LEAST_SAMPLE_NUMBERS // n)
    size = min(m, wanted, max(2, _MOST_SAMPLE_NUMBERS // n))
    sample = dense(take(X, even_sample(m, size, np.random.default_rng(0))))
    mean = sample.mean(axis=0)
    noise = _RESOLUTION * np.einsum("ij,ij->j", sample, sample) / size
    sample -= mean
    vectors, _, variances = principal_axes(sample.T, most)
    k = vectors.shape[1]
    variances[:k] += noise @ np.square(vectors)

    basis = np.zeros((1 + n, 1 + k), X.dtype)
    basis[0, 0], basis[1:, 1:] = 1, vectors
    dual = basis.copy()
    basis[0, 1:], dual[1:, 0] = -mean @ vectors, mean
    one = np.ones(1, X.dtype)
    rest = [one, variances[k:] + noise] if len(variances) > k else []
    return Axes(basis, dual, np.concatenate([one, variances[:k], *rest]))
