"""A clock that counts the engine's work, because real time varies more than constants matter.

Each of the engine's main functions has a price in seconds, from the sizes of its arguments. The
prices were measured roughly on two cores of an AMD EPYC. Only their proportions affect the search.
"""

import sys
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from digitnet.engine import (
    initialize,
    kfac,
    minibatch,
    objective,
    pca,
    products,
    sampling,
    warm_start,
)
from digitnet.network import propagation

PRODUCT = 2.7e-11  # one multiply-add in a matrix product
ELEMENT = 1.7e-9  # one number through a few elementwise operations
CALL = 1.0e-5  # a few NumPy calls on small arrays
READING = 10  # multiply-adds that take as long as fetching one of the inputs
ON_TWO_THREADS = 0.7  # of the time on one
IN_THE_BACKGROUND = 0.4  # of the time on one, by which it holds up the steps


def _pass(network, Thetas, m, products):
    later, units = sum(Theta.size for Theta in Thetas[1:]), sum(network.layer_sizes[1:])
    return CALL * len(Thetas) + m * (products * PRODUCT * later + ELEMENT * units)


def _axes(samples, most):
    d, m = samples.shape
    if d <= 2 * most:
        return 3 * CALL + PRODUCT * d * d * m + 70 * ELEMENT * d * d
    factorising = most**2 * (70 * ELEMENT + 13 * PRODUCT * d)
    return 9 * CALL + d * m * (4 * PRODUCT * most + 4 * ELEMENT) + factorising


def _solve(blocks, Thetas, _):
    def turning(axes):
        return axes.rank * (2 if axes.rank == len(axes.variances) else 4) if axes else 0

    return sum(
        2 * CALL + Theta.size * (3 * ELEMENT + PRODUCT * (turning(b.inputs) + turning(b.deltas)))
        for b, Theta in zip(blocks, Thetas, strict=True)
    )


def _estimate(J, Thetas, z2, *_):
    return 2 * _pass(J.network, Thetas, z2.shape[1], 0.3)


def _batches(J, rows, *_):
    return len(rows) * ELEMENT * (40 + J.X.shape[1] / 2 + len(J.Y))


def _step(descent, batch):
    """Its two products with the inputs. The other functions that it calls have their own prices."""
    return CALL + 2 * PRODUCT * batch.a1.size * len(descent.Thetas[0])


PRICES = {
    products.first_layer: lambda Theta, X: CALL + PRODUCT * X.size * (len(Theta) + READING),
    products.first_gradient: lambda delta, X: CALL + PRODUCT * X.size * (len(delta) + READING),
    products.project: lambda X, basis, out: PRODUCT * X.size * (basis.shape[1] + READING),
    propagation.forward: lambda network, Thetas, z2: _pass(network, Thetas, z2.shape[1], 1),
    propagation.deltas: lambda network, Thetas, _, delta: _pass(network, Thetas, len(delta.T), 2),
    propagation.cross_entropy: lambda z, *_: 8 * CALL + 2 * ELEMENT * z.size,
    propagation.regularised_gradient: lambda Delta, *_: 3 * CALL + 4 * ELEMENT * Delta.size,
    initialize.initial_weights: lambda J, *_: 70 * CALL,  # with the other fixed costs of a run
    pca.principal_axes: _axes,
    kfac.estimate: _estimate,
    kfac.solve: _solve,
    minibatch.batches: _batches,
    minibatch.MinibatchKfac.step: _step,
    sampling.importance_sample: lambda m, _, size, *__: (
        (10 * CALL + 25 * ELEMENT * m) * (size <= m / 2)
    ),
}


class Clock:
    seconds = 0.0
    share = 1.0


@contextmanager
def counting():
    """A clock that runs with the engine's work within the block. It needs a single thread."""
    clock, over_shards = Clock(), objective.Objective.over_shards

    def priced(function):
        def call(*arguments):
            clock.seconds += clock.share * PRICES[function](*arguments)
            return function(*arguments)

        return call

    def over_shards_on_two(J, work):
        if len(J.shards) == 1:
            return over_shards(J, work)
        clock.seconds += 25 * CALL
        return discounted(over_shards, ON_TWO_THREADS)(J, work)

    def discounted(function, share):
        def call(*arguments):
            before, clock.share = clock.share, min(clock.share, share)
            result = function(*arguments)
            clock.share = before
            return result

        return call

    with ExitStack() as stack:
        deal = discounted(warm_start.deal, IN_THE_BACKGROUND)
        stack.enter_context(patch.object(warm_start, "deal", deal))
        stack.enter_context(patch.object(objective.Objective, "over_shards", over_shards_on_two))
        step = minibatch.MinibatchKfac.step
        stack.enter_context(patch.object(minibatch.MinibatchKfac, "step", priced(step)))
        for name, module in list(sys.modules.items()):
            for function in PRICES if name.startswith("digitnet.") else ():
                if vars(module).get(function.__name__) is function:
                    stack.enter_context(patch.object(module, function.__name__, priced(function)))
        yield clock
