from dataclasses import replace

import numpy as np
import pytest

from digitnet.engine import kfac
from digitnet.engine.objective import Objective
from digitnet.engine.pca import input_axes, principal_axes
from digitnet.engine.products import first_layer
from digitnet.engine.tuning import TUNED
from digitnet.network.layers import Network
from digitnet.network.propagation import forward


@pytest.mark.parametrize("most", [30, 8])
def test_axes_find_the_leading_variances_and_lose_nothing(most):
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(30, 500)) * 0.6 ** np.arange(30)[:, None]
    axes = principal_axes(samples, most)
    expected = np.linalg.svd(samples, compute_uv=False)[:4] ** 2 / 500
    np.testing.assert_allclose(np.sort(axes.variances)[::-1][:4], expected, rtol=1e-3)
    np.testing.assert_allclose(axes.restore(axes.project(samples)), samples, atol=1e-12)


def test_the_input_axes_invert_the_second_moments_of_unscaled_inputs():
    X = np.random.default_rng(0).normal(size=(100, 4)) * [1e-2, 1, 10, 1e3] + [0, 5, -20, 2e3]
    a1, axes = np.c_[np.ones(100), X], input_axes(X, 10)
    solved = axes.restore(axes.project(a1.T @ a1 / 100) / axes.variances[:, None])
    np.testing.assert_allclose(np.linalg.eigvals(solved), 1, rtol=1e-3)


def estimated(sizes):
    """M^-1 as a function, for a random problem."""
    rng, network = np.random.default_rng(1), Network(sizes)
    J = Objective(network, 1 + rng.normal(size=(200, sizes[0])), np.zeros((sizes[-1], 200)), 2)
    weights = rng.normal(size=network.weight_count)
    Thetas = network.reshape(weights)
    z2, tuning = first_layer(Thetas[0], J.X), replace(TUNED, axes=8, growth=0)
    passed, axes = forward(network, Thetas, z2), input_axes(J.X, 8)
    blocks = kfac.estimate(J, Thetas, z2, passed, None, axes, tuning, rng)
    return J, weights, lambda g, at=weights: kfac.solve(blocks, *map(network.reshape, (at, g)))


@pytest.mark.parametrize("sizes", [(5, 4, 3), (12, 80, 3), (40, 4, 3), (3, 4, 2, 3)])
def test_the_preconditioner_is_symmetric_and_positive(sizes):
    _, weights, solve = estimated(sizes)
    inverse = np.array([solve(g) for g in np.eye(len(weights))])
    np.testing.assert_allclose(inverse, inverse.T, atol=1e-9)
    assert np.linalg.eigvalsh(inverse).min() > 0


def test_for_a_single_output_its_block_is_newtons():
    J, weights, solve = estimated((5, 4, 1))
    step = np.r_[np.zeros(24), 1e-6 * np.arange(1, 6)]
    change = J.at(weights + step).gradient - J.at(weights).gradient
    change[24] += J.lambda_ / J.m * step[24]  # M damps the bias as if it had the penalty
    np.testing.assert_allclose(solve(change)[24:], step[24:], rtol=1e-3)


def test_an_estimate_does_not_blow_up_when_a_unit_has_grown_since():
    _, weights, solve = estimated((5, 4, 3))
    np.testing.assert_allclose(solve(weights, at=1000 * weights), solve(weights))


def test_the_input_axes_of_a_narrow_table_see_a_column_that_is_seldom_set():
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    X[:, 0] = 0
    X[::7000, 0] = 80
    np.testing.assert_allclose(input_axes(X, 10).variances, 1, atol=0.1)
