"""The shape of a network, and its weights as one flat vector or as matrices."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from digitnet.arrays import Floats, Integers, Vector
from digitnet.network.activations import ACTIVATIONS, Activation

EPSILON_INIT = 0.12


@dataclass(frozen=True)
class Network:
    """Units in each layer, from the inputs to the outputs, and the hidden layers' activation."""

    layer_sizes: tuple[int, ...]
    activation: str = "sigmoid"

    def __str__(self) -> str:
        return "-".join(map(str, self.layer_sizes))

    @property
    def g(self) -> Activation:
        return ACTIVATIONS[self.activation]

    @property
    def depth(self) -> int:
        """The number of hidden layers."""
        return len(self.layer_sizes) - 2

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        """Of Theta1, Theta2, ...: a row for each unit, and a bias column before its weights."""
        return [(units, 1 + inputs) for inputs, units in pairwise(self.layer_sizes)]

    @cached_property
    def weight_count(self) -> int:
        return sum(rows * columns for rows, columns in self.shapes)

    @cached_property
    def penalised(self) -> Vector:
        """1 for each weight that is regularised, 0 for each bias."""
        mask = np.ones(self.weight_count)
        for Theta in self.reshape(mask):
            Theta[:, 0] = 0
        return mask

    def reshape(self, weights: Floats) -> list[Floats]:
        """Theta1, Theta2, ... as views of the flat vector. The inverse of `unroll`."""
        Thetas, start = [], 0
        for rows, columns in self.shapes:
            Thetas.append(weights[start : start + rows * columns].reshape(rows, columns, order="F"))
            start += rows * columns
        return Thetas

    def random_weights(self, rng: np.random.Generator) -> Vector:
        """Small and unequal, so that the hidden units do not all learn the same thing."""
        return rng.uniform(-EPSILON_INIT, EPSILON_INIT, self.weight_count)


def unroll(Thetas: Iterable[Floats], dtype: DTypeLike = np.float64) -> Vector:
    """Octave's `[Theta1(:); Theta2(:); ...]`: each matrix column by column."""
    return np.concatenate([Theta.ravel(order="F") for Theta in Thetas], dtype=dtype)


def one_hot(outputs: Integers, count: int, dtype: DTypeLike) -> Floats:
    """The targets Y, (K, m): each example's row of the identity matrix, or zeros for -1."""
    Y: Floats = (np.arange(count)[:, None] == outputs).astype(dtype)
    return Y
