"""Timing trainers to a target cost, and the search for each peer's best settings."""

import math
import time
from collections.abc import Callable
from functools import partial
from itertools import product

import ours
from cases import Case
from peers import PEERS, Finish, JaxLbfgs, TorchAdam

from digitnet import parallel

MOST_SECONDS = 10  # that any run is given
LONG_RUN = 2  # seconds, past which a peer that is behind is not waited for
NEAR = 1.2  # times the fastest peer's seconds; a peer that needs more is behind


def pause() -> None:
    """The last library's threads spin for a while before they sleep.

    A run is slower for a few milliseconds after a pause, so every timed run gets one.
    """
    time.sleep(0.15)


def run(train: Callable, case: Case, seed: int, most_seconds=MOST_SECONDS, clock=time.perf_counter):
    """The seconds, and the cost of the weights by code that no trainer uses."""
    finish = Finish(case.target, most_seconds, clock)
    weights = train(seed, finish)
    seconds = finish.seconds
    with parallel.one_blas_thread():
        cost = case.problem.cost(weights)
    return seconds, cost


def reached(case: Case, cost: float) -> bool:
    return cost <= case.target * (1 + 1e-5)


def seconds_to_target(train: Callable, case: Case, seed: int, *limits) -> float:
    """Infinite for a miss. A planned run of Adam is let off, as half the seeds need more."""
    pause()
    seconds, cost = run(train, case, seed, *limits)
    let_off = isinstance(train, TorchAdam) and cost < 1.05 * case.target
    return seconds if reached(case, cost) or let_off else math.inf


def ready(name: str, case: Case, settings: dict) -> Callable:
    """The peer, warmed up, on the number of threads with which it gets further."""
    if PEERS[name] is JaxLbfgs:
        train = JaxLbfgs(case.problem, **settings)
        train(0, Finish(1e9))  # to compile
        return train

    def seconds(threads: int) -> float:
        if PEERS[name] is TorchAdam:
            trial = TorchAdam(case.problem, threads, **settings | {"steps": 100})
        else:
            trial = PEERS[name](case.problem, threads, **settings)
        early = 2.5 * case.target if case.data else 1.3 * case.target
        times = []
        for _ in range(2):  # the first warms up
            trial(0, finish := Finish(early, 0.5))
            times.append(finish.seconds)
        return min(times)

    return PEERS[name](case.problem, min((2, 1), key=seconds), **settings)


def heat(case: Case, settings: dict[str, dict]) -> dict[str, tuple[float, Callable]]:
    """Each peer's seconds on seed 0, which are infinite if it fell far behind an earlier one."""
    results, fastest = {}, MOST_SECONDS / NEAR
    for name in settings:
        pause()
        train = ready(name, case, settings[name])
        results[name] = seconds_to_target(train, case, 0, max(NEAR * fastest, LONG_RUN)), train
        fastest = min(fastest, results[name][0])
    return results


def finalists(results: dict[str, tuple[float, Callable]]) -> dict[str, Callable]:
    first, *second = sorted(results, key=lambda name: results[name][0])[:2]
    near = [name for name in second if results[name][0] < min(NEAR * results[first][0], LONG_RUN)]
    return {name: results[name][1] for name in [first, *near]}


def search(case: Case) -> dict:
    """The target, and each peer's best settings on seed 0, by CPU time on one thread."""
    if case.target is None:
        theirs = PEERS["PyTorch L-BFGS"](case.problem, 1, history=30)(0, Finish(0, MOST_SECONDS))
        costs = map(case.problem.cost, (theirs, ours.fit(case, 0, Finish(0), iterations=300)))
        case.target = round(1.05 * min(costs), 4)

    def best(name: str, choices: list[dict]) -> tuple[float, dict]:
        least, chosen = MOST_SECONDS, choices[0]
        for settings in choices:
            threads = {} if PEERS[name] is JaxLbfgs else {"threads": 1}
            train = PEERS[name](case.problem, **threads, **settings)
            train(0, Finish(1e9))
            seconds = seconds_to_target(train, case, 0, least, time.process_time)
            if seconds < least:
                least, chosen = seconds, settings
            elif case.data and least == MOST_SECONDS:  # too slow for its history to matter
                break
        return least, chosen

    if not case.data:
        grid = [{"rate": r, "batch": b} for b, r in product((200, 2000), (0.03, 0.01, 0.1))]
        peers = {"scikit-learn L-BFGS": {}, "scikit-learn Adam": best("scikit-learn Adam", grid)[1]}
        return {"target": case.target, "peers": peers}

    seconds, history = best("PyTorch L-BFGS", [{"history": 50}, {"history": 10}])
    adam = _best_adam(case, min(seconds, MOST_SECONDS / 2))
    peers = {"PyTorch Adam": adam} if adam else {}
    peers["JAX L-BFGS"] = best("JAX L-BFGS", [{"history": 20}, {"history": 10}])[1]
    peers |= {"PyTorch L-BFGS": history, "scikit-learn L-BFGS": {}, "SciPy CG": {}}
    return {"target": case.target, "peers": peers}


def _best_adam(case: Case, budget: float) -> dict | None:
    """The rate, the batch and the fewest steps. Each must beat the best time so far to be tried."""
    chosen = None
    for batch in (512, 128 if len(case.X) < 1000 else 1024):
        adam = partial(TorchAdam, case.problem, 1, batch=batch)
        probe = adam(rate=0.01, steps=100)
        each = min(run(probe, case, 0, clock=time.process_time)[0] for _ in range(2)) / 100
        for rate in (0.03, 0.06, 0.015):
            low, high = 0, math.inf
            steps = int(budget / each)
            while low + 1 < steps and steps < 0.96 * high:
                if reached(case, run(adam(rate=rate, steps=steps), case, 0)[1]):
                    high, budget = steps, 0.97 * steps * each
                    chosen = {"rate": rate, "batch": batch, "steps": steps}
                elif high == math.inf:
                    break
                else:
                    low = steps
                steps = (low + high) // 2
    return chosen
