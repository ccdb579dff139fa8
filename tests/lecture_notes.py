"""The network as the lecture notes give it, one example at a time. None of it is digitnet's."""

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def matrices(weights, sizes):
    Thetas, k = [], 0
    for inputs, units in zip(sizes, sizes[1:], strict=False):  # noqa: RUF007
        columns = [weights[k + j * units : k + (j + 1) * units] for j in range(inputs + 1)]
        Thetas.append(np.column_stack(columns))
        k += units * (inputs + 1)
    assert k == len(weights)
    return Thetas


def cost_and_gradient(weights, sizes, X, y, lambda_, tanh=False):
    """`X` has an example in each row, and `y` counts the outputs from 1."""
    Thetas, m = matrices(weights, sizes), len(X)
    g = np.tanh if tanh else sigmoid
    slope = (lambda z: 1 / np.cosh(z) ** 2) if tanh else (lambda z: sigmoid(z) * sigmoid(-z))
    J, Deltas = 0.0, [np.zeros_like(Theta) for Theta in Thetas]
    for x, label in zip(X, y, strict=True):
        a, z = [np.r_[1, x]], []
        for Theta in Thetas:
            z.append(Theta @ a[-1])
            a.append(np.r_[1, g(z[-1])])
        h, target = sigmoid(z[-1]), np.arange(1, sizes[-1] + 1) == label
        J -= np.log(h[target]).sum() + np.log(1 - h[~target]).sum()
        delta = h - target
        for layer in reversed(range(len(Thetas))):
            Deltas[layer] += np.outer(delta, a[layer])
            if layer:
                delta = (Thetas[layer].T @ delta)[1:] * slope(z[layer - 1])
    for Theta, Delta in zip(Thetas, Deltas, strict=True):
        J += lambda_ / 2 * (Theta[:, 1:] ** 2).sum()
        Delta[:, 1:] += lambda_ * Theta[:, 1:]
    return J / m, np.concatenate([column for Delta in Deltas for column in Delta.T]) / m


def course_arrays(data):
    """X and y as in `ex4data1.mat`."""
    X = np.array([np.concatenate(image.T) for image in data.images])
    return X, np.where(data.digits == 0, 10, data.digits)
