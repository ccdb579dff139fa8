"""The regularised cost J of a network on a set of examples, in the form that optimisers ask for.

    J = (1/m) sum of cross-entropies + (lambda / 2m) sum of squared weights, biases left out

The examples are cut into shards, which run on threads and return plain sums. The two large
products of an iteration are S1 X' and delta2 X. A line search needs no more, however many steps
it tries, because z2(w + a s) = z2(w) + a (S1 X').
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from digitnet import parallel
from digitnet.arrays import Floats, Integers, Vector
from digitnet.engine.products import Inputs, column_lengths, first_gradient, first_layer
from digitnet.network.layers import Network, unroll
from digitnet.network.propagation import (
    Backward,
    backpropagate,
    regularised_cost,
    regularised_gradient,
)

# Divided by the root of the widest layer. Long shards save calls, and short ones fit the cache.
_SHARD_EXAMPLES = 40_000
_WEIGHTS_PER_UNIT = 100  # that take as long as its activation and slope
_WORTH_TWO_THREADS = 20_000_000  # examples x weights
_STEPS_BETWEEN_FRESH_Z2 = 30  # so that rounding cannot build up

_add_in_double = partial(np.add, dtype=np.float64)
# A wild step may overflow. Its cost is then not finite, which optimisers handle.
_quietly = np.errstate(over="ignore", invalid="ignore")


def shards(network: Network, m: int) -> list[slice]:
    """How m examples are cut up. It never depends on the cores, so neither do the sums."""
    units = network.layer_sizes[1:]
    most = _SHARD_EXAMPLES / math.sqrt(max(units))
    work = m * (network.weight_count + _WEIGHTS_PER_UNIT * sum(units))
    if m <= most and work < _WORTH_TWO_THREADS:
        return [slice(0, m)]
    pairs = math.ceil(m / (2 * most))  # an odd shard would leave a core idle
    return parallel.cut(m, math.ceil(m / (2 * pairs)))


@dataclass(frozen=True, eq=False)
class Objective:
    network: Network
    X: Inputs  # (m, n); its number type is that of all the large arrays
    Y: Floats  # (K, m)
    lambda_: float
    anchor: Vector | None = None  # where the penalty pulls the weights, if not to zero

    @cached_property
    def m(self) -> int:
        return len(self.Y.T)

    @cached_property
    def shards(self) -> list[slice]:
        return shards(self.network, self.m)

    def at(self, weights: Vector, z2_of: Callable[[slice], Floats] | None = None) -> Point:
        """`z2_of` gives Theta1 X' for some rows, from a caller who has a cheaper way to it."""
        Thetas = self.matrices(weights)

        def start_shard(k: int, rows: slice) -> tuple[Floats, Backward]:
            z2 = z2_of(rows) if z2_of else first_layer(Thetas[0], self.X[rows])
            return z2, self.backpropagate(Thetas, z2, rows)

        z2, passes = zip(*self.over_shards(start_shard), strict=True)
        return Point(self, weights, list(z2), list(passes), age=0)

    @_quietly
    def matrices(self, weights: Vector) -> list[Floats]:
        return self.network.reshape(weights.astype(self.X.dtype))

    def backpropagate(self, Thetas: list[Floats], z2: Floats, rows: slice) -> Backward:
        return backpropagate(self.network, Thetas, z2, self.Y[:, rows])

    def penalised(self, weights: Vector) -> Vector:
        """What the penalty squares: the weights, with zeros for the biases."""
        return self.network.penalised * (weights if self.anchor is None else weights - self.anchor)

    @_quietly
    def cost(self, weights: Vector, cross_entropy: float) -> float:
        return regularised_cost(cross_entropy, self.penalised(weights), self.lambda_, self.m)

    def over_shards[Result](self, work: Callable[[int, slice], Result]) -> list[Result]:
        return parallel.run(partial(_on_shard, work, self.shards), range(len(self.shards)))


@_quietly
def _on_shard[Result](work: Callable[[int, slice], Result], shards: list[slice], k: int) -> Result:
    return work(k, shards[k])


class Point:
    """The cost and gradient at some weights."""

    @_quietly
    def __init__(
        self, J: Objective, weights: Vector, z2: list[Floats], passes: list[Backward], age: int
    ) -> None:
        self.J = J
        self.weights = weights
        self.penalised = J.penalised(weights)
        cross_entropy = sum(shard.cost for shard in passes)
        self.cost = regularised_cost(cross_entropy, self.penalised, J.lambda_, J.m)
        self.z2 = z2  # of each shard
        self.age = age  # steps since z2 was computed from X
        self._passes = passes

    @cached_property
    def gradient(self) -> Vector:
        J, passes = self.J, self._passes
        shards = J.over_shards(
            lambda k, rows: [
                first_gradient(passes[k].delta2, J.X[rows]),
                *passes[k].later_gradients,
            ]
        )
        sums = unroll(reduce(_add_in_double, layer) for layer in zip(*shards, strict=True))
        return regularised_gradient(sums, self.penalised, J.lambda_, J.m)

    def errors(self) -> Floats:
        """Each example's |delta2|."""
        return np.concatenate([column_lengths(shard.delta2) for shard in self._passes])

    def z2_of(self, rows: Integers) -> Floats:
        """z2 of chosen examples, which must be in order."""
        starts = [shard.start for shard in self.J.shards]
        parts = zip(self.z2, np.split(rows, rows.searchsorted(starts[1:])), starts, strict=True)
        return np.hstack([z2.take(chosen - start, axis=1) for z2, chosen, start in parts])

    def line(self, direction: Vector) -> Line:
        """It frees the deltas, which are large. Ask for `gradient` and `errors` before it."""
        self._passes.clear()
        return Line(self, direction)


class Line:
    """The cost along w + a s, for the price of one large product."""

    def __init__(self, start: Point, direction: Vector) -> None:
        self._start = start
        self._direction = direction
        self._S = start.J.matrices(direction)
        # S1 X' of each shard, filled at the first trial. If the shards' threads made these arrays,
        # each thread would hold on to memory for the largest share that it ever took.
        self._z2_change = [np.empty_like(z2) for z2 in start.z2]
        self._step = 0.0
        self._last: Point | None = None  # tried; its z2 is the start's until it is accepted

    def trial(self, step: float) -> tuple[float, float]:
        start, (S1, *later_S) = self._start, self._S
        J, weights = start.J, start.weights + step * self._direction
        Thetas, is_first = J.matrices(weights), self._last is None

        def try_shard(k: int, rows: slice) -> tuple[Backward, float]:
            change = self._z2_change[k]
            if is_first:
                change[:] = first_layer(S1, J.X[rows])
            z2 = step * change
            z2 += start.z2[k]
            found = J.backpropagate(Thetas, z2, rows)
            slope = float(np.vdot(found.delta2, change))
            for G, S in zip(found.later_gradients, later_S, strict=True):
                slope += float(np.vdot(G, S))
            return found, slope

        self._last = None  # free the last trial's deltas first
        passes, slopes = zip(*J.over_shards(try_shard), strict=True)
        self._step, self._last = step, Point(J, weights, start.z2, list(passes), start.age + 1)
        penalty_slope = J.lambda_ * float(self._last.penalised @ self._direction)
        return self._last.cost, (sum(slopes) + penalty_slope) / J.m

    def accept(self) -> Point:
        start, reached = self._start, self._last or self._start
        self._last = None
        if start.age >= _STEPS_BETWEEN_FRESH_Z2:
            weights = reached.weights
            del reached  # with its large arrays
            start.z2.clear()
            self._z2_change.clear()
            return start.J.at(weights)

        def move_shard(k: int, _: slice) -> None:
            change = self._z2_change[k]
            change *= self._step
            start.z2[k] += change

        start.J.over_shards(move_shard)
        self._z2_change.clear()
        return reached
