"""Finding each peer's best settings for a case, and the fewest steps that reach its target."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import peers
from cases import Case

GIVE_UP_RATIO = 2  # to the fastest peer so far
ALWAYS_SECONDS = 2.5  # that any peer is given
MOST_SECONDS = 5  # that the fastest peer is expected to take


@dataclass
class Entry:
    """A peer with one choice of settings."""

    name: str
    settings: dict
    train: Callable
    seconds: float = 0  # to the target, on seed 0

    def __str__(self) -> str:
        return ", ".join([self.name, *(f"{name} {value}" for name, value in self.settings.items())])


def timed(work: Callable, *arguments, **options):
    began = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - began, result


def timed_alone(work: Callable, *arguments):
    time.sleep(0.3)  # the last library's threads spin for a while before they sleep
    return timed(work, *arguments)


def starting_weights(case: Case, seed: int) -> np.ndarray:
    """The course's random weights, with digitnet's output biases."""
    weights = case.plan.network.random_weights(np.random.default_rng(seed))
    case.plan.network.reshape(weights)[-1][:, 0] = -2.2
    return weights


def best_entries(case: Case, target: float) -> dict[str, Entry | None]:
    """Each peer at its best on seed 0, or None if that is far behind another peer."""
    batches = (512, 128) if len(case.data) < 20_000 else (2048, 512)
    adam = [{"rate": r, "batch": b} for r, b in product((0.03, 0.1, 0.01), batches)]
    families = {
        "JAX L-BFGS": (peers.JaxLbfgs, [{}]),
        "PyTorch L-BFGS": (peers.TorchLbfgs, [{"history": size} for size in (50, 10)]),
        "PyTorch Adam": (peers.TorchAdam, adam),
        "scikit-learn": (peers.Sklearn, [{}]),
        "SciPy CG": (peers.ScipyCg, [{}]),
    }
    start, fastest, best = starting_weights(case, 0), MOST_SECONDS, {}
    for name, (kind, choices) in families.items():
        least, best[name] = max(GIVE_UP_RATIO * fastest, ALWAYS_SECONDS), None
        for settings in choices:
            counts = [{}] if kind is peers.JaxLbfgs else [{"threads": 1}, {"threads": 2}]
            entries = [
                Entry(name, settings | c, kind(case.problem, **settings, **c)) for c in counts
            ]
            entry = min(entries, key=lambda entry: seconds_a_step(entry, start))
            if steps := fewest_steps(entry, case, start, target, least):
                seconds, _ = timed(entry.train, start, steps)
                if seconds < least:
                    least, best[name] = seconds, replace(entry, seconds=seconds)
        fastest = min(fastest, least)
    return best


def seconds_a_step(entry: Entry, start: np.ndarray) -> float:
    entry.train(start, 1)  # to compile and warm up
    steps = 2 if isinstance(entry.train, peers.TorchAdam) else 10
    return min(timed(entry.train, start, steps)[0] for _ in range(2)) / steps


def fewest_steps(
    entry: Entry, case: Case, start: np.ndarray, target: float, most_seconds: float
) -> int | None:
    most = int(min(1.15 * most_seconds / seconds_a_step(entry, start), 3000))

    def reaches(steps: int) -> bool:
        return case.problem.cost(entry.train(start, steps)) <= target

    due = 0

    def watch(step: int, weights: np.ndarray) -> None:
        nonlocal due
        if step >= due:
            if (excess := case.problem.cost(weights) / target - 1) <= 0:
                raise peers.Reached(step)
            due = step * (1 + min(excess / 2, 0.2))  # no trainer closes the gap sooner

    if not isinstance(entry.train, peers.TorchAdam | peers.Sklearn):
        try:
            entry.train(start, most, watch)
        except peers.Reached as reached:
            return next(filter(reaches, range(reached.args[0], reached.args[0] + 5)), None)
        return None
    if not most or not reaches(most):
        return None
    low, high = 0, most
    while high - low > max(1, 0.04 * high):
        middle = (low + high) // 2
        low, high = (low, middle) if reaches(middle) else (middle, high)
    return high
