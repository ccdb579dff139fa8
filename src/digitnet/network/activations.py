"""The activation functions g, each beside its slope."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from digitnet.arrays import Floats


def sigmoid(z: Floats, out: Floats | None = None) -> Floats:
    """1 / (1 + exp(-z)), by way of tanh, which neither overflows nor yields slow denormals."""
    a: Floats = np.multiply(z, 0.5, out=out)
    np.tanh(a, out=a)
    a *= 0.5
    a += 0.5
    return a


def sigmoid_slope(a: Floats) -> Floats:
    """g'(z) = a (1 - a), where a = g(z)."""
    slope = 1 - a
    slope *= a
    return slope


def tanh_slope(a: Floats) -> Floats:
    """g'(z) = 1 - a^2, where a = tanh(z)."""
    slope = a * a
    return np.subtract(1, slope, out=slope)


class Activation(NamedTuple):
    apply: Callable[[Floats, Floats], Floats]  # (z, out) -> a
    slope: Callable[[Floats], Floats]  # a -> g'(z)


ACTIVATIONS = {
    "sigmoid": Activation(sigmoid, sigmoid_slope),
    "tanh": Activation(np.tanh, tanh_slope),
}
