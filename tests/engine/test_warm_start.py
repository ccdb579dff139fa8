from dataclasses import replace

import numpy as np
import pytest
from lecture_notes import course_arrays

import digitnet
from digitnet.engine import warm_start
from digitnet.engine.initialize import initial_weights
from digitnet.engine.minibatch import Batch, MinibatchKfac, batches
from digitnet.engine.objective import Objective
from digitnet.engine.pca import input_axes
from digitnet.engine.products import first_layer
from digitnet.engine.sampling import importance_sample, output_errors
from digitnet.engine.tuning import TUNED
from digitnet.network.layers import Network, one_hot, unroll
from digitnet.network.propagation import cross_entropy, forward, predict


def problem(data, columns=slice(None), hidden=(25,)):
    X, y = course_arrays(data)
    X = X[:, columns].astype(np.float64)
    return Objective(Network((X.shape[1], *hidden, 10)), X, one_hot(y - 1, 10, float), 1.0)


def start(J, tuning=TUNED):
    rng = np.random.default_rng(0)
    return warm_start.start(J, input_axes(J.X, 30), tuning, rng, lambda weights, done: None)


@pytest.mark.parametrize("columns", [slice(205, 209), slice(None)])
def test_weights_on_components_give_the_same_cost_on_the_inputs(few, columns):
    J = problem(few, columns)
    basis = input_axes(J.X, 30).basis
    reduced = warm_start.on_components(J, basis)
    weights = 10 * reduced.network.random_weights(np.random.default_rng(0))
    Theta1, Theta2 = reduced.network.reshape(weights)
    few_inputs, all_inputs = reduced.at(weights), J.at(unroll([Theta1 @ basis.T, Theta2]))
    np.testing.assert_allclose(few_inputs.z2, all_inputs.z2, atol=1e-12)
    assert few_inputs.cost == pytest.approx(all_inputs.cost)
    assert reduced.X.var(axis=0).sum() > 0.8 * J.X.var(axis=0).sum()


def test_a_sample_of_components_has_the_cost_of_the_examples_that_it_stands_for(few):
    J = problem(few)
    twice = replace(J, X=J.X.repeat(2, axis=0), Y=J.Y.repeat(2, axis=1))
    basis = input_axes(J.X, 30).basis
    whole = warm_start.on_components(twice, basis)
    sample = warm_start.on_components(twice, basis, np.arange(0, twice.m, 2))
    weights = 10 * whole.network.random_weights(np.random.default_rng(0))
    assert sample.at(weights).cost == pytest.approx(whole.at(weights).cost)


@pytest.mark.parametrize("most_components", [10**9, 10_000])
def test_the_start_stands_where_its_weights_say(few, monkeypatch, most_components):
    monkeypatch.setattr(warm_start, "_MOST_COMPONENTS", most_components)
    J = problem(few)
    point = start(J)
    assert point.cost == pytest.approx(J.at(point.weights).cost, rel=1e-12)
    np.testing.assert_allclose(point.gradient, J.at(point.weights).gradient, atol=1e-12)
    assert point.cost < 2.5  # the base rates alone cost 3.25


def test_hard_examples_estimate_the_gradient_without_bias_and_with_less_noise(course_data):
    J = problem(course_data.take(np.arange(0, 5000, 2)), slice(60, 340, 3))
    rng, Thetas = np.random.default_rng(0), J.matrices(start(J).weights)
    (a2,), z, h = predict(J.network, Thetas, J.X)

    def gradient(rows, counts):
        return ((h - J.Y)[:, rows] * counts) @ a2[:, rows].T / len(rows)

    errors = output_errors(J, Thetas)
    np.testing.assert_allclose(errors, np.linalg.norm(h - J.Y, axis=0), atol=1e-12)
    hard = [importance_sample(J.m, errors.copy, 500, TUNED.easy_share, rng) for _ in range(60)]
    even = [(rng.choice(J.m, 500, replace=False), 1) for _ in range(60)]
    hard_errors, even_errors = (
        np.array([gradient(*sample) - gradient(np.arange(J.m), 1) for sample in samples])
        for samples in (hard, even)
    )
    assert all(450 < len(rows) <= 501 for rows, _ in hard)
    assert np.mean(hard_errors**2) < 0.4 * np.mean(even_errors**2)
    assert np.mean(hard_errors.mean(axis=0) ** 2) < 0.1 * np.mean(hard_errors**2)
    costs = [
        cross_entropy(*forward(J.network, Thetas, Thetas[0] @ a1)[1:], Y, counts) / len(counts)
        for rows, all_counts in hard
        for a1, Y, counts in batches(J, rows, all_counts, 200, rng)
    ]
    assert np.mean(costs) == pytest.approx(cross_entropy(z, h, J.Y) / J.m, rel=0.02)


def test_an_example_that_counts_twice_is_as_two_examples(few):
    J = problem(few)
    weights = J.network.random_weights(np.random.default_rng(0))
    # With these, a step is the gradient's.
    tuning = replace(TUNED, damping=1e9, radial=0, early_penalty=1)

    def step(rows, counts):
        rng = np.random.default_rng(0)
        descent = MinibatchKfac(J, weights, 1, input_axes(J.X, 200), tuning, rng, lambda *_: None)
        descent.step(Batch(np.c_[np.ones(3), J.X[rows]].T, J.Y[:, rows], counts))
        return descent.weights - weights

    counted, repeated = step([0, 50, 100], np.array([2.0, 0, 1])), step([0, 0, 100], None)
    assert 0 < np.linalg.norm(counted) > 1000 * np.linalg.norm(counted - repeated)


@pytest.mark.parametrize("scale", [1e-2, 1, 1e4])
def test_the_first_weights_carry_a_signal_through_many_layers_at_any_scale(few, scale):
    J = problem(few, hidden=10 * (8,))
    J = replace(J, X=scale * (J.X + 3), lambda_=0)
    Thetas = J.matrices(initial_weights(J, TUNED, np.random.default_rng(0)))
    hidden, z, h = forward(J.network, Thetas, first_layer(Thetas[0], J.X))
    assert all(0.15 < a[1:].std(axis=1).mean() < 0.4 for a in hidden)
    assert h.mean(axis=1) == pytest.approx(0.1, abs=0.05)
    assert 1 / (1 + np.exp(-z.mean(axis=1))) == pytest.approx(0.1, abs=0.002)


@pytest.mark.parametrize("scale", [0, 1e-3])
def test_faint_inputs_get_no_weights_that_the_penalty_forbids(few, scale):
    J = problem(few)
    J = replace(J, X=scale * J.X)
    assert J.at(initial_weights(J, TUNED, np.random.default_rng(0))).cost < 3.26 + 1


@pytest.mark.parametrize("units", [25, 400])
@pytest.mark.parametrize("seed", range(3))
def test_the_first_weights_already_tell_most_digits_apart(few, units, seed):
    J = problem(few, hidden=(units,))
    weights = initial_weights(J, TUNED, np.random.default_rng(seed))
    answers = predict(J.network, J.matrices(weights), J.X).z.argmax(axis=0)
    assert np.mean(answers == J.Y.argmax(axis=0)) > 0.7
    assert J.at(weights).cost < 3  # the base rates alone cost 3.25


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_a_deep_network_learns(course_data, activation):
    data = course_data.take(np.arange(0, 5000, 4))
    run = digitnet.train(data, hidden=5 * [20], activation=activation, iterations=15)
    assert run.train_accuracy > 0.95


@pytest.mark.parametrize(("step", "hidden", "lambda_"), [(10, 4 * [8], 1), (4, 3 * [8], 3)])
def test_the_early_penalty_does_not_trap_a_network_at_zero(course_data, step, hidden, lambda_):
    data = course_data.take(np.arange(0, 5000, step))
    run = digitnet.train(data, hidden=hidden, lambda_=lambda_, normalize=False, iterations=3)
    assert run.cost < 2  # the base rates alone cost 3.25


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("hidden", [6 * [8], [60, 5, 5]])
def test_a_narrow_network_learns_from_every_seed(course_data, hidden, seed):
    options = {"normalize": False, "iterations": 20, "seed": seed}
    assert digitnet.train(course_data, hidden=hidden, **options).train_accuracy > 0.93
