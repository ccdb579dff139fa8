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
from digitnet.imaging.distort import Distortion
from digitnet.imaging.preprocessing import Preprocessing
from digitnet.network.axes import Axes
from digitnet.network.curvature import input_axes
from digitnet.network.layers import Network, one_hot
from digitnet.network.products import times_examples
from digitnet.network.propagation import cross_entropy, forward
from digitnet.settings import Settings

_SCORED_AT_ONCE = 500  # so that their double-precision copy stays in the cache


@dataclass(frozen=True, eq=False)
class Examples:
    """Shuffled so that any stretch is a fair sample, of the digits and of their copies."""

    X: Floats  # (m, 1 + n)
    Y: Floats  # (K, m)
    stride: int = 1  # of the originals, which have the distorted copies between them
    distort_anew: Callable[[int], None] = lambda draw: None  # refills the copies' rows of X

    @cached_property
    def axes(self) -> Axes:
        return input_axes(self.X)

    def score(self, network: Network, weights: Vector) -> tuple[float, float]:
        """The unpenalised cost of all, and the accuracy on the originals, in double precision."""
        Thetas = network.reshape(weights)

        def score_shard(shard: slice) -> tuple[float, Integers]:
            X = self.X[shard]
            pieces = parallel.cut(len(X), _SCORED_AT_ONCE)
            z2 = np.hstack([times_examples(Thetas[0], X[k].astype(np.float64)) for k in pieces])
            _, z, h = forward(network, Thetas, z2)
            return cross_entropy(z, h, self.Y[:, shard]), z.argmax(axis=0)

        shards = parallel.run(score_shard, parallel.cut(len(self.X), 2500))
        totals, answers = zip(*shards, strict=True)
        answered, targets = np.concatenate(answers)[:: self.stride], self.Y[:, :: self.stride]
        right = targets[answered, np.arange(len(answered))].sum(dtype=np.float64)
        digits = max(1, int(targets.sum(dtype=np.float64)))
        return sum(totals) / len(self.X), int(right) / digits


def prepare(data: Dataset, preprocessing: Preprocessing, settings: Settings) -> Examples:
    count, copies = len(data), 1 + settings.augment
    order = spread_over(data.digits.astype(np.int8), np.random.default_rng(settings.seed))
    # Each copy runs through the order from its own start, so that neighbours are not alike.
    source = order[(np.arange(count)[:, None] + np.arange(copies) * count // copies) % count]
    place = np.empty_like(source, np.uint32)
    np.put_along_axis(place, source, np.arange(source.size).reshape(source.shape), axis=0)
    X = np.empty((count * copies, 1 + preprocessing.size**2), settings.dtype)

    # The data is read in its own order and scattered, which is quick whatever its layout.
    def convert(piece: tuple[int, int, slice]) -> None:
        draw, copy, rows = piece
        seed = [settings.seed, draw, copy, rows.start]
        distortion = Distortion(settings.distortion, np.random.default_rng(seed)) if copy else None
        inputs = preprocessing.apply(data.images[rows], data.scale, X.dtype, distortion)
        X[place[rows, copy], 0], X[place[rows, copy], 1:] = 1, inputs

    def fill(draw: int, first_copy: int = 1) -> None:
        chunks = parallel.cut(count, preprocessing.chunk_size(data.images))
        parallel.run(convert, list(product([draw], range(first_copy, copies), chunks)))

    fill(draw=0, first_copy=0)
    outputs = np.array([*OUTPUT_OF_DIGIT, NO_DIGIT], np.int8)[data.digits[source.ravel()]]
    return Examples(X, one_hot(outputs, 10, X.dtype), copies, fill)
