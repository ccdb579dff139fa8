"""A plan applied to one data set. What does not depend on lambda is done once."""

from collections.abc import Callable

from digitnet.arrays import Vector
from digitnet.data.dataset import Dataset
from digitnet.network.objective import Objective
from digitnet.optimize.iterate import Descent
from digitnet.training.adapting import should_adapt, with_rehearsal
from digitnet.training.examples import prepare
from digitnet.training.fitting import Progress, fit
from digitnet.training.plan import Plan


class Trainer:
    def __init__(self, plan: Plan, data: Dataset) -> None:
        self._plan = plan
        self._start = plan.init.weights if plan.init else None
        self._own = self._examples = prepare(data, plan.preprocessing, plan.settings)
        self.adapts = False
        if plan.init and should_adapt(plan.init, data, plan.settings):
            self.adapts = True
            self._examples = with_rehearsal(data, plan.init, plan.settings)

    def fit(self, lambda_: float, report: Callable[[Progress], None]) -> Descent:
        anchor = self._start if self.adapts else None
        J = Objective(self._plan.network, self._examples.X, self._examples.Y, lambda_, anchor)
        return fit(J, self._examples, self._plan.settings, self._start, report)

    def score(self, weights: Vector, lambda_: float) -> tuple[float, float]:
        """The regularised cost and the accuracy on the training data."""
        return self._own.score(self._plan.network, weights, lambda_)
