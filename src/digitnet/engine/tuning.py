"""Every tuned constant of the engine. `python scripts/tune.py DATA` searches for them again."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """The values for 5,000 examples. Those with a method below change with their number."""

    axes: float = 55  # principal axes that K-FAC keeps of a wide layer
    batch: float = 1050  # examples
    growth: float = 0.25  # the power of the number of examples by which the methods change a value
    shrinkage: float = 0.22  # the share of the deltas' mean variance that K-FAC adds to each
    radial: float = 0.9  # the share of the Newton step along a unit's own weights
    interval: int = 13  # steps or iterations between two estimates of the curvature
    easy_share: float = 0.03  # importance of an example with no error, against the mean error
    damping: float = 0.0024  # curvature added to every weight's; in the steps, times J^2

    # The first weights
    gain: float = 2.2  # the spread of z
    blind: float = 0.7  # the weight of a random direction, beside one that sets classes apart
    curvature: float = 0.165  # what h (1 - h) is taken to be, in fitting the outputs

    # The mini-batch steps
    passes: float = 10.5  # of the warm start over the examples, at lambda 1
    most_steps: int = 135  # at lambda 1
    round_share: float = 0.34  # of the examples, which each round draws anew
    round_passes: float = 7  # over them; more would fit them at the cost of the others
    momentum: float = 0.73
    trust: float = 0.08  # the most that a step may promise, as a share of the cost
    warm_up_trust: float = 0.0015  # the same for warm-up passes, which begin near the minimum
    early_penalty: float = 7  # lambda 1 begins up to this many times too large: `penalty_factor`

    # Conjugate gradient
    slope_bound: float = 0.35  # of the line search

    def axes_for(self, m: int) -> int:
        return math.ceil(self.axes * self._factor(m))

    def batch_for(self, m: int) -> int:
        return math.ceil(self.batch * self._factor(m))

    def shrinkage_for(self, m: int) -> float:
        return self.shrinkage / self._factor(m)

    def round_for(self, m: int) -> int:
        return round(m * self.round_share / self._factor(m))

    def steps_for(self, m: int, lambda_: float, depth: int) -> int:
        usual = min(self.passes * m / self.batch_for(m), self.most_steps)
        return math.ceil(usual * _weakness(lambda_) * math.sqrt(depth))

    def penalty_factor(self, m: int, lambda_: float, depth: int) -> float:
        """How many times too large lambda begins, which leads to a better minimum sooner.

        Only a weak penalty is raised: a strong one traps a deep network at weights of zero.
        """
        most = self.early_penalty * max(1, _weakness(lambda_))
        safe = self.early_penalty * math.sqrt(m / 5000) / depth
        return most if safe >= most * lambda_ else max(1, safe / lambda_)

    def _factor(self, m: int) -> float:
        return math.pow(m / 5000, self.growth)


def _weakness(lambda_: float) -> float:
    """A weaker penalty acts as more examples do. Past these bounds, iterations serve better."""
    return 1 / math.sqrt(min(max(lambda_, 0.1), 10))


TUNED = Tuning()
