import numpy as np
import pytest
from lecture_notes import cost_and_gradient

import digitnet
from digitnet import engine
from digitnet.network.layers import Network, one_hot
from digitnet.network.propagation import predict


def blobs(m, n, classes, seed=0):
    """Sorted by class, as files often are."""
    rng, y = np.random.default_rng(seed), np.arange(m) * classes // m
    X = 2 * rng.normal(size=(classes, n))[y] + rng.normal(size=(m, n))
    return X, np.eye(classes)[y]


@pytest.mark.parametrize("seed", range(12))
def test_fit_reports_the_cost_of_its_weights_for_any_sizes(seed):
    rng = np.random.default_rng(seed)
    m, n, classes, *hidden = rng.integers(1, 9, rng.integers(4, 7)).tolist()
    X, Y = blobs(m * m, n**3, classes, seed)
    found = engine.fit(X + 50 * (seed % 2), Y, hidden=hidden, lambda_=0.5, iterations=4, seed=seed)
    sizes, y = (n**3, *hidden, classes), Y.argmax(axis=1) + 1
    cost, _ = cost_and_gradient(found.weights, sizes, X + 50 * (seed % 2), y, 0.5)
    costs = [found.first_cost, *found.costs]
    assert costs[-1] == pytest.approx(cost, rel=1e-4, abs=1e-6)
    assert costs == sorted(costs, reverse=True)
    assert len(found.seconds) == len(found.costs)
    assert [found.warm_start_seconds, *found.seconds] == sorted(
        [found.warm_start_seconds, *found.seconds]
    )


def test_many_classes_are_learnt():
    X, Y = blobs(3000, 30, 300)
    found = engine.fit(X, Y, lambda_=0.1, iterations=3)
    z = predict(found.network, found.network.reshape(found.weights), X).z
    assert (z.argmax(axis=0) == Y.argmax(axis=1)).mean() > 0.97


def test_without_a_warm_start_every_optimiser_begins_at_the_same_weights():
    X, Y = blobs(60, 4, 3)
    examples, network = engine.Examples(X, Y.T), Network((4, 5, 3))
    options = {"lambda_": 1, "iterations": 0, "warm_start": False, "seed": 3}
    for optimizer in ("cg", "fmincg", "gd"):
        found = engine.minimize(examples, network, optimizer=optimizer, **options)
        assert found.weights.tolist() == network.random_weights(np.random.default_rng(3)).tolist()
        assert found.warm_start_seconds is None


def test_a_tolerance_ends_a_run_that_has_converged():
    found = engine.fit(*blobs(200, 5, 3), iterations=500, tolerance=1e-4)
    assert found.stop == "converged"
    assert found.costs[-6] - found.costs[-1] < 5e-4


def test_a_warm_start_that_reaches_the_target_is_the_only_iteration():
    X, Y = blobs(200, 5, 3)
    start = engine.fit(X, Y, iterations=0)
    found = engine.fit(X, Y, target_cost=start.first_cost)
    assert (found.stop, found.iterations, found.costs) == ("target-cost", 1, [start.first_cost])
    assert found.weights.tolist() == start.weights.tolist()
    assert engine.fit(X, Y, target_cost=0.999 * start.first_cost).costs[0] < start.first_cost


def test_classes_with_the_same_mean_are_learnt():
    X = np.random.default_rng(0).normal(size=(1000, 4))
    X = np.vstack([X, -X])
    y = X[:, 0] * X[:, 1] > 0
    found = engine.fit(X, y[:, None], lambda_=0.1, iterations=20)
    z = predict(found.network, found.network.reshape(found.weights), X).z
    assert np.mean((z[0] > 0) == y) > 0.97


def test_the_bits_do_not_depend_on_the_number_of_cores(monkeypatch):
    X, Y = blobs(6000, 150, 4)
    found = []
    for cores in ("1", "2"):
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        found.append(engine.fit(X, Y, iterations=3).weights.tobytes())
    assert found[0] == found[1]


def test_many_examples_are_scored_in_single_precision_nearly_as_well():
    X, Y = blobs(20_000, 20, 10)
    X, network = X.astype(np.float32), Network((20, 25, 10))
    weights = engine.fit(X, Y, iterations=1).weights
    Y = one_hot(Y.argmax(axis=1), 10, np.float32)
    single, double = (engine.Examples(x, Y).score(network, weights) for x in (X, X.astype(float)))
    assert single == pytest.approx(double, abs=3e-7)


@pytest.mark.parametrize("iterations", [0, 3, 31])
def test_a_runs_own_score_is_that_of_its_weights(iterations):
    X, Y = blobs(3000, 4, 5)
    examples, network = (
        engine.Examples(X.astype(np.float32), Y.T.astype(np.float32)),
        Network((4, 6, 5)),
    )
    found = engine.minimize(examples, network, lambda_=1, iterations=iterations, scored=True)
    assert found.score == pytest.approx(examples.score(network, found.weights), abs=1e-6)


@pytest.mark.parametrize(
    ("X", "Y", "cause"),
    [
        (np.ones((3, 2)), np.ones((4, 1)), "must be"),
        (np.ones((3, 2)), np.ones(3), "must be"),
        (np.ones((0, 2)), np.ones((0, 1)), "must be"),
        (np.ones((3, 2)), np.full((3, 1), 2), "from 0 to 1"),
        (np.full((3, 2), np.nan), np.ones((3, 1)), "NaN"),
    ],
)
def test_bad_arrays_are_refused(X, Y, cause):
    with pytest.raises(digitnet.UsageError, match=cause):
        engine.fit(X, Y)
