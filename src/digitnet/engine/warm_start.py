"""The mini-batch phases that come before conjugate gradient.

Far from the minimum, a few hundred examples point the way nearly as well as all of them, and a few
dozen principal components say nearly as much as all the inputs. So the warm start does most of the
training, at a small share of the price of iterations.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice

import numpy as np

from digitnet import parallel
from digitnet.arrays import Floats, Integers, Vector
from digitnet.engine.initialize import initial_weights
from digitnet.engine.minibatch import Batch, MinibatchKfac, Report, batches
from digitnet.engine.objective import Objective, Point
from digitnet.engine.pca import Axes, Unturned
from digitnet.engine.products import first_layer, project, take
from digitnet.engine.sampling import even_sample, importance_sample, output_errors
from digitnet.engine.tuning import Tuning
from digitnet.network.layers import unroll

# Numbers, of all the examples. Past that, memory matters more than they do.
_MOST_COMPONENTS = 2**25


def start(
    J: Objective, inputs: Axes, tuning: Tuning, rng: np.random.Generator, report: Report
) -> Point:
    """Train from random weights on the inputs' principal components, and return to the inputs."""
    most = _MOST_COMPONENTS // inputs.rank
    sample = np.sort(even_sample(J.m, most, rng)) if most < J.m else None
    reduced = on_components(J, inputs.basis, sample)
    network = reduced.network

    def in_inputs(weights: Vector) -> Vector:
        Theta1, *later = network.reshape(weights)
        return unroll([Theta1 @ inputs.basis.T, *later])

    axes = Unturned.with_variances(inputs.variances[: inputs.rank])
    weights = _train(reduced, axes, tuning, rng, lambda now, done: report(in_inputs(now), done))
    if sample is not None:
        del reduced  # to make room for the iterations' arrays
        return J.at(in_inputs(weights))
    Theta1, X = reduced.matrices(weights)[0], reduced.X
    return J.at(in_inputs(weights), lambda rows: first_layer(Theta1, X[rows]))


def on_components(J: Objective, basis: Floats, sample: Integers | None = None) -> Objective:
    """The same cost for a network whose inputs are the coordinates of J's, which are fewer.

    With a `sample` of the rows, it is an estimate of that cost from them.
    """
    Y = J.Y if sample is None else J.Y.take(sample, 1)
    X = np.empty((Y.shape[1], basis.shape[1] - 1), J.X.dtype)
    network = replace(J.network, layer_sizes=(X.shape[1], *J.network.layer_sizes[1:]))
    reduced = Objective(network, X, Y, J.lambda_ * (len(X) / J.m))
    reduced.over_shards(
        lambda _, rows: project(
            J.X[rows] if sample is None else take(J.X, sample[rows]), basis[:, 1:], X[rows]
        )
    )
    return reduced


def _train(
    J: Objective, inputs: Axes, tuning: Tuning, rng: np.random.Generator, report: Report
) -> Vector:
    """In rounds, each on a sample that favours what the last round left wrong."""
    tuning = replace(tuning, radial=0)  # so far from the minimum, it overshoots
    steps, batch = tuning.steps_for(J.m, J.lambda_, J.network.depth), tuning.batch_for(J.m)
    descent = MinibatchKfac(J, initial_weights(J, tuning, rng), steps, inputs, tuning, rng, report)

    size = max(batch, min(tuning.round_for(J.m), steps * batch))
    first = np.sort(even_sample(J.m, size, rng))  # no error is known yet
    dealt = list(batches(J, first, None, batch, rng))
    deal_next = partial(deal, J, size, tuning, rng.spawn(1)[0])  # threads share no generator
    for round_ in parallel.cut(steps, round(tuning.round_passes * size / batch)):
        queue = list(islice(cycle(dealt), round_.stop - round_.start))
        early, late = queue[: len(queue) // 2], queue[len(queue) // 2 :]
        for each in early:
            descent.step(each)
        # Steps keep one core busy. Another deals the next round, by the errors of half way.
        halfway = [descent.weights] if round_.stop < steps and size < J.m else []
        with parallel.meanwhile(deal_next, halfway) as found:
            for each in late:
                descent.step(each)
        dealt = found.get(0, dealt)
    return descent.weights


def deal(
    J: Objective, size: int, tuning: Tuning, rng: np.random.Generator, weights: Vector
) -> list[Batch]:
    """The batches of one round: about `size` examples, drawn by their errors at `weights`."""
    errors = partial(output_errors, J, J.matrices(weights))
    rows, counts = importance_sample(J.m, errors, size, tuning.easy_share, rng)
    return list(batches(J, rows, counts, tuning.batch_for(J.m), rng))


def warm_up(
    J: Objective,
    weights: Vector,
    passes: int,
    refresh: Callable[[int], None],
    inputs: Axes,
    tuning: Tuning,
    rng: np.random.Generator,
    report: Report,
) -> Vector:
    """Whole passes over all the inputs, each after `refresh` has had its chance to change them."""
    tuning = replace(tuning, trust=tuning.warm_up_trust, early_penalty=1)
    batch = tuning.batch_for(J.m)
    steps = passes * len(parallel.cut(J.m, batch))
    descent = MinibatchKfac(J, weights, steps, inputs, tuning, rng, report)
    for draw in range(1, passes + 1):
        refresh(draw)
        for each in batches(J, np.arange(J.m), None, batch, rng):
            descent.step(each)
    return descent.weights
