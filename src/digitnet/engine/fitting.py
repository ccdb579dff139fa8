"""One run of an optimiser on one set of examples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from digitnet import parallel
from digitnet.arrays import Array, Vector
from digitnet.engine.examples import Examples
from digitnet.engine.objective import Objective, Point
from digitnet.engine.pca import Axes
from digitnet.engine.preconditioner import Preconditioner
from digitnet.engine.products import Inputs
from digitnet.engine.single import in_single_precision, shifted
from digitnet.engine.tuning import TUNED, Tuning
from digitnet.engine.warm_start import start
from digitnet.engine.warm_start import warm_up as warmed_up
from digitnet.errors import DigitnetError, UsageError
from digitnet.network.layers import Network
from digitnet.optimize.conjugate import FMINCG, PRECONDITIONED, conjugate_gradient
from digitnet.optimize.descent import gradient_descent
from digitnet.optimize.iterate import Descent, Steps, Stop, iterate


@dataclass(frozen=True)
class Progress:
    """Where training stands. During the warm start, `iteration` is 0 and there is no cost."""

    lambda_: float
    weights: Vector
    iteration: int = 0
    cost: float | None = None
    started: float = 1.0  # the share of the warm start that is done


@dataclass(frozen=True, eq=False)
class Fit:
    """The weights that a run ended with, and how it got there."""

    network: Network
    weights: Vector
    iterations: int  # those whose line search failed included
    stop: Stop
    first_cost: float  # before the first iteration, and so after any warm start
    costs: list[float]  # after each iteration that succeeded
    seconds: list[float]  # from the beginning of the run to each of `costs`
    warm_start_seconds: float | None  # to `first_cost`, if there were mini-batch steps
    score: tuple[float, float] | None  # `Examples.score` of the weights, if it was asked for


@parallel.one_blas_thread()
def fit(
    X: Inputs,
    Y: Array,
    *,
    hidden: Sequence[int] = (25,),
    activation: str = "sigmoid",
    lambda_: float = 1.0,
    iterations: int = 50,
    target_cost: float | None = None,
    tolerance: float = 0.0,
    weights: Vector | None = None,
    seed: int = 0,
) -> Fit:
    """Train a network on inputs X (m, n) and targets Y (m, K) from 0 to 1, such as one-hot rows.

    X may be a SciPy csr_array. A C-ordered float32 array is used in place; others are copied once.
    Training starts from `weights` if given. It stops after `iterations`, at `target_cost`, or once
    an iteration lowers the cost by less than `tolerance`, on average over the last few.
    """
    if X.ndim != 2 or Y.ndim != 2 or X.shape[0] != len(Y) or 0 in (*X.shape, *Y.shape):
        raise UsageError(f"X must be (m, n) and Y (m, K), not {X.shape} and {Y.shape}")
    if not 0 <= Y.min() <= Y.max() <= 1:
        raise UsageError("the targets Y must lie from 0 to 1")
    network = Network((X.shape[1], *hidden, Y.shape[1]), activation)
    X, offset = in_single_precision(X)
    found = minimize(
        Examples(X, np.ascontiguousarray(Y.T, np.float32)),
        network,
        lambda_=lambda_,
        iterations=iterations,
        target_cost=target_cost,
        tolerance=tolerance,
        weights=None if weights is None else shifted(network, weights, offset),
        seed=seed,
    )
    return replace(found, weights=shifted(network, found.weights, -offset))


@parallel.one_blas_thread()
def minimize(
    examples: Examples,
    network: Network,
    *,
    lambda_: float,
    iterations: int,
    optimizer: str = "cg",
    target_cost: float | None = None,
    tolerance: float = 0.0,
    learning_rate: float = 1.0,
    warm_start: bool = True,
    warm_up: int = 0,
    weights: Vector | None = None,
    anchor: Vector | None = None,
    seed: int = 0,
    report: Callable[[Progress], None] = lambda progress: None,
    scored: bool = False,
    tuning: Tuning = TUNED,
) -> Fit:
    """Minimise the regularised cost by "cg", "fmincg" or "gd", from `weights` or random ones.

    Only "cg" takes mini-batch steps first: a `warm_start` in place of random weights, and then
    `warm_up` passes over refreshed examples. The penalty pulls towards `anchor`, if there is one.
    With `scored`, the examples are scored at the end, which is cheaper here than afterwards.
    """
    began, rng = perf_counter(), np.random.default_rng(seed)
    J = Objective(network, examples.X, examples.Y, lambda_, anchor)
    warm_start = warm_start and optimizer == "cg" and weights is None
    warm_up = warm_up if optimizer == "cg" else 0

    def report_batches(now: Vector, done: float) -> None:
        report(Progress(lambda_, now, started=done))

    def axes() -> Axes:
        return examples.axes(tuning.axes_for(J.m))

    if warm_start:
        point = start(J, axes(), tuning, rng, report_batches)
    else:
        point = J.at(network.random_weights(rng) if weights is None else weights)
    if warm_up:
        weights = point.weights
        del point  # its arrays are large
        point = J.at(
            warmed_up(J, weights, warm_up, examples.refresh, axes(), tuning, rng, report_batches)
        )
    warm_start_seconds = perf_counter() - began if warm_start or warm_up else None

    if (warm_start or warm_up) and target_cost is not None and point.cost <= target_cost:
        steps = _stay(point)
    elif optimizer == "cg":
        rules = replace(PRECONDITIONED, slope_bound=tuning.slope_bound)
        steps = conjugate_gradient(point, rules, Preconditioner(axes(), tuning, rng))
    elif optimizer == "fmincg":
        steps = conjugate_gradient(point, FMINCG)
    elif optimizer == "gd":
        steps = gradient_descent(point, learning_rate)
    else:
        raise UsageError(f"there is no optimizer named {optimizer!r}")

    seconds = []

    def report_iteration(now: Descent[Point]) -> None:
        seconds.append(perf_counter() - began)
        report(Progress(lambda_, now.point.weights, now.iterations, now.costs[-1]))

    end = iterate(steps, point, iterations, target_cost, report_iteration, tolerance)
    if end.stop is Stop.DIVERGED or (optimizer == "gd" and _leapt(J, [point.cost, *end.costs])):
        raise DigitnetError(
            f"gradient descent diverged at --learning-rate {learning_rate:g}; "
            "try a rate ten times smaller, or --optimizer cg"
        )
    return Fit(
        network,
        end.point.weights,
        end.iterations,
        end.stop,
        point.cost,
        end.costs,
        seconds,
        warm_start_seconds,
        examples.score(network, end.point.weights, end.point.z2) if scored else None,
    )


def _stay(point: Point) -> Steps[Point]:
    """Mini-batch steps that have reached the target count as the only iteration."""
    yield point
    return Stop.TARGET_COST


def _leapt(J: Objective, costs: list[float]) -> bool:
    """Sigmoids saturate, so too high a rate makes the cost leap about instead of overflowing."""
    share = J.Y.mean(axis=1, dtype=np.float64).clip(1e-9, 1 - 1e-9)
    cost_of_guessing = -float(share @ np.log(share) + (1 - share) @ np.log(1 - share))
    rose = max(costs) > 1.001 * costs[0]
    return (rose and costs[-1] > min(costs[0], cost_of_guessing)) or costs[-1] > 2 * min(costs)
