"""Search for the constants of engine/tuning.py by CMA-ES, starting from their present values.

The score is the geometric mean, over a suite of problems, of the counted time to a target cost.
`--without` instead prints what the suite loses when each mechanism is switched off.
"""

import argparse
import math
import os
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import asdict, replace
from itertools import repeat
from pathlib import Path

import numpy as np
import optuna
from tuning.clock import counting
from tuning.suite import Problem, load_suite

from digitnet import engine
from digitnet.engine.tuning import TUNED, Tuning

GENERATION = 16  # trials, which share a seed
SEEDS = range(6)  # of the figures that are shown
REACH = 2  # a constant may move by this factor either way
PATIENCE = 1.5  # a run is cut off at this many times the present constants' time
SWITCHED_OFF = {
    "importance sampling": {"easy_share": 1e6},
    "later rounds": {"round_passes": 1e6},
    "early penalty": {"early_penalty": 1},
    "momentum": {"momentum": 0, "trust": 4 * TUNED.trust},
    "trust region": {"trust": 1e6},
    "damping": {"damping": 1e-9},
    "shrinkage": {"shrinkage": 0},
    "reuse of the curvature": {"interval": 1},
    "class directions": {"blind": 1e6},
    "radial steps": {"radial": 0},
    "fitted outputs": {"curvature": 1e3},
    "warm start": {"most_steps": 1},
}


class Late(Exception):
    """Ends a run that is out of time, with the cost that it reached."""


def run(problem: Problem, tuning: Tuning, seed: int, target=None, seconds=math.inf, iterations=300):
    """The counted seconds, and the last cost."""
    with counting() as clock:

        def watch(now: engine.Progress) -> None:
            if now.cost and clock.seconds > seconds:
                raise Late(now.cost)

        try:
            fit = engine.minimize(
                engine.Examples(problem.X, problem.Y),
                problem.network,
                lambda_=problem.lambda_,
                iterations=iterations,
                target_cost=target,
                seed=seed,
                report=watch,
                tuning=tuning,
            )
        except Late as late:
            return clock.seconds, late.args[0]
    return clock.seconds, min([fit.first_cost, *fit.costs])


class Race:
    """One problem, with its target and the time that a run is given."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.lowest = run(problem, TUNED, 0, seconds=1)[1]
        self.target = (1 + problem.margin) * self.lowest
        times = [run(problem, TUNED, seed, self.target, 1)[0] for seed in range(3)]
        self.patience = PATIENCE * np.median(times)

    def seconds(self, tuning: Tuning, seed: int) -> float:
        """To the target. For a run that is cut off, the gap is taken to close as 1 / time."""
        seconds, cost = run(self.problem, tuning, seed, self.target, self.patience)
        gap = (cost - self.lowest) / (self.target - self.lowest)
        return seconds if gap <= 1 else max(seconds, self.patience) * min(gap, 5)


RACES: dict[str, Race] = {}  # in each process of the pool


def log_seconds(tuning: Tuning, seed: int) -> list[float]:
    """The weighted mean over the suite, and then each problem's."""
    logs = [math.log(race.seconds(tuning, seed)) for race in RACES.values()]
    return [np.average(logs, weights=[race.problem.weight for race in RACES.values()]), *logs]


def keep(races: dict[str, Race]) -> None:
    RACES.update(races)


def show(pool: Executor, title: str, tuning: Tuning) -> None:
    mean, *each = 1000 * np.exp(np.mean([*pool.map(log_seconds, repeat(tuning), SEEDS)], axis=0))
    print(f"{title:<26}{mean:6.1f} ms  ", *(f"{ms:.0f}" for ms in each), flush=True)


def moved(logs: dict[str, float]) -> Tuning:
    """The present constants, each times e to the power of its entry."""
    values = {name: value * math.exp(logs[name]) for name, value in asdict(TUNED).items()}
    values["momentum"] = max(0, 1 - (1 - TUNED.momentum) * math.exp(logs["momentum"]))
    return Tuning(
        **{
            name: max(1, round(value)) if Tuning.__annotations__[name] is int else value
            for name, value in values.items()
        }
    )


def search(pool: Executor, generations: int) -> Tuning:
    """The centre of the last generations, which is steadier than the luckiest trial."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    names, reach = list(asdict(TUNED)), math.log(REACH)
    sampler = optuna.samplers.CmaEsSampler(seed=0, popsize=GENERATION)
    study = optuna.create_study(sampler=sampler)
    space = dict.fromkeys(names, optuna.distributions.FloatDistribution(-reach, reach))

    for generation in range(generations):
        trials = [study.ask(space) for _ in range(GENERATION)]
        scores = pool.map(log_seconds, [moved(t.params) for t in trials], repeat(100 + generation))
        for trial, (mean, *_) in zip(trials, scores, strict=True):
            study.tell(trial, mean)
        last = study.trials[-3 * GENERATION :]
        centre = moved({name: np.mean([trial.params[name] for trial in last]) for name in names})
        values = ", ".join(f"{name}={value:.3g}" for name, value in asdict(centre).items())
        typical = math.exp(np.mean([trial.value for trial in last[-GENERATION:]]))
        print(f"generation {generation + 1}: {1000 * typical:.1f} ms at {values}", flush=True)
    return centre


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with mnist/")
    parser.add_argument("--generations", type=int, default=25, help="half a minute each")
    parser.add_argument("--without", action="store_true", help="switch off each mechanism in turn")
    arguments = parser.parse_args()

    os.environ["OMP_NUM_THREADS"] = "1"  # as the clock needs
    races = {name: Race(problem) for name, problem in load_suite(arguments.data).items()}
    print("Counted milliseconds, in the mean and for", ", ".join(races))
    with ProcessPoolExecutor(initializer=keep, initargs=(races,)) as pool:
        show(pool, "present constants", TUNED)
        if arguments.without:
            for name, changes in SWITCHED_OFF.items():
                show(pool, f"no {name}", replace(TUNED, **changes))
        else:
            show(pool, "found", search(pool, arguments.generations))


if __name__ == "__main__":
    main()
