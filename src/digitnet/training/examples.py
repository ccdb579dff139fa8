"""A data set as the arrays that the network trains on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from digitnet import parallel
from digitnet.arrays import Floats, Integers, Vector
from digitnet.conventions import NO_DIGIT, OUTPUT_OF_DIGIT
from digitnet.data.dataset import Dataset, spread_over
from digitnet.imaging.preprocessing import Preprocessing
from digitnet.network.axes import Axes
from digitnet.network.curvature import input_axes
from digitnet.network.layers import Network, one_hot
from digitnet.network.propagation import cross_entropy, forward, regularised_cost
from digitnet.settings import Settings

_SCORED_AT_ONCE = 250  # so that their double-precision copy stays in the cache


@dataclass(frozen=True, eq=False)
class Examples:
    """Shuffled so that any stretch is a fair sample. Distorted copies follow the originals."""

    X: Floats  # (m, 1 + n)
    Y: Floats  # (K, m)
    originals: int
    distort_anew: Callable[[int], None] = lambda draw: None  # refills the copies' rows of X

    @cached_property
    def axes(self) -> Axes:
        return input_axes(self.X)

    def score(self, network: Network, weights: Vector, lambda_: float) -> tuple[float, float]:
        """The cost over all examples and the accuracy on the originals, in double precision."""
        Thetas = network.reshape(weights)

        def score_shard(shard: slice) -> tuple[float, Integers]:
            X = self.X[shard]
            pieces = parallel.cut(len(X), _SCORED_AT_ONCE)
            z2 = np.hstack([Thetas[0] @ X[rows].astype(np.float64).T for rows in pieces])
            _, z, h = forward(network, Thetas, z2)
            return cross_entropy(z, h, self.Y[:, shard]), z.argmax(axis=0)

        shards = parallel.run(score_shard, parallel.cut(len(self.X), 2500))
        totals, answers = zip(*shards, strict=True)
        right = self.Y[np.concatenate(answers)[: self.originals], np.arange(self.originals)].sum()
        digits = max(1, int(self.Y[:, : self.originals].sum(dtype=np.float64)))
        cost = regularised_cost(sum(totals), network.penalised * weights, lambda_, len(self.X))
        return cost, int(right) / digits


def prepare(data: Dataset, preprocessing: Preprocessing, settings: Settings) -> Examples:
    count, copies = len(data), 1 + settings.augment
    order = spread_over(data.digits, np.random.default_rng(settings.seed))
    place = np.empty_like(order)
    place[order] = np.arange(count)
    X = np.empty((copies, count, 1 + preprocessing.size**2), settings.dtype)

    # The source is read in its own order and scattered, which is quick whatever its layout.
    def convert(piece: tuple[int, int, slice]) -> None:
        draw, copy, rows = piece
        seed = [settings.seed, draw, copy, rows.start]
        X[copy, place[rows], 1:] = preprocessing.apply(
            data.images[rows], data.scale, X.dtype, np.random.default_rng(seed) if copy else None
        )
        X[copy, place[rows], 0] = 1

    def fill(draw: int, first_copy: int = 1) -> None:
        chunks = parallel.cut(count, preprocessing.chunk_size(data.images))
        parallel.run(convert, list(product([draw], range(first_copy, copies), chunks)))

    fill(draw=0, first_copy=0)
    outputs = np.array([*OUTPUT_OF_DIGIT, NO_DIGIT], np.int8)[data.digits[order]]
    Y = one_hot(np.tile(outputs, copies), 10, X.dtype)
    return Examples(X.reshape(copies * count, -1), Y, count, fill)
