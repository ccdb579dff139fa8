"""`train`: from data and options to a model and a report on it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from digitnet import __version__, parallel
from digitnet.arrays import Vector
from digitnet.conventions import NO_DIGIT
from digitnet.data.dataset import Dataset
from digitnet.evaluation import evaluate
from digitnet.model import Model
from digitnet.settings import COURSE_DATA
from digitnet.training.choosing import Candidate, choose_lambda
from digitnet.training.fitting import Progress
from digitnet.training.plan import (
    Plan,
    Source,
    check_memory,
    divide,
    framing_after,
    loaded,
    make_plan,
)
from digitnet.training.trainer import Trainer

_MIN_SCORE = 0.2  # of a model that was taught non-digits


@dataclass(frozen=True, eq=False)
class Run:
    model: Model
    lambda_: float
    iterations: int
    stop: str
    cost: float  # regularised, of the model's weights
    costs: list[float] = field(repr=False)  # after each iteration that succeeded
    train_accuracy: float
    test_accuracy: float | None
    fit_seconds: float
    data: Dataset = field(repr=False)  # what was trained on
    test: Dataset | None = field(repr=False)  # what was scored
    adapted: bool  # whether the --init model was kept from forgetting
    candidates: list[Candidate]  # of several lambdas
    validation: str  # what those were compared on

    @property
    def examples(self) -> int:
        return len(self.data)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during training. `model` holds the weights that had been reached."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model


def train(
    data: Source = COURSE_DATA,
    *,
    test: Source | None = None,
    init: Model | str | PathLike[str] | None = None,
    progress: Callable[[Progress], None] | None = None,
    **options: Any,
) -> Run:
    """Train a network on `data`. The `options` are the fields of `digitnet.settings.Settings`."""
    return carry_out(make_plan(init, **options), data, test, progress)


@parallel.one_blas_thread()
def carry_out(
    plan: Plan, data: Source, test: Source | None, progress: Callable[[Progress], None] | None
) -> Run:
    whole = loaded(data, plan.framing)
    training, scored = divide(whole, test, plan, by_default=data == COURSE_DATA)
    check_memory(plan, len(training))
    reached: list[Progress] = []

    def report(now: Progress) -> None:
        reached[:] = [now]
        if progress:
            progress(now)

    try:
        return _run(plan, whole, training, scored, report)
    except KeyboardInterrupt:
        if not reached:
            raise
        now = reached[0]
        facts = {"lambda": now.lambda_, "iterations": now.iteration, "stop": "interrupted"}
        raise Interrupted(_model(plan, whole, training, now.weights, facts)) from None


def _run(
    plan: Plan,
    whole: Dataset,
    training: Dataset,
    scored: Dataset | None,
    report: Callable[[Progress], None],
) -> Run:
    began = time.perf_counter()
    choice = choose_lambda(plan, training, report) if len(plan.settings.lambda_) > 1 else None
    lambda_ = float(choice.winner.lambda_ if choice else plan.settings.lambda_[0])
    if choice and choice.trained:
        trainer, descent = choice.trained
    else:
        trainer = Trainer(plan, training)
        descent = trainer.fit(lambda_, report)
    cost, train_accuracy = trainer.score(descent.weights, lambda_)
    fit_seconds = time.perf_counter() - began

    results: dict[str, Any] = {
        "iterations": descent.iterations,
        "stop": descent.stop.value,
        "cost": cost,
        "train_accuracy": train_accuracy,
    }
    model = _model(plan, whole, training, descent.weights, {"lambda": lambda_, **results})
    test_accuracy = None
    if scored:
        result = evaluate(model, scored)
        test_accuracy = result.accuracy
        if not result.was_trained_on:
            held_out = {"test_accuracy": test_accuracy, "test_data": _unlocated(scored.name)}
            model = replace(model, record={**model.record, **held_out})
    return Run(
        model=model,
        lambda_=lambda_,
        costs=descent.costs,
        test_accuracy=test_accuracy,
        fit_seconds=fit_seconds,
        data=training,
        test=scored,
        adapted=trainer.adapts,
        candidates=choice.candidates if choice else [],
        validation=choice.validation if choice else "",
        **results,
    )


def _model(
    plan: Plan, whole: Dataset, training: Dataset, weights: Vector, facts: dict[str, Any]
) -> Model:
    settings, init = plan.settings, plan.init
    seen = {data.fingerprint() for data in {whole, training}}.union(
        init.fingerprints if init else ()
    )
    record = {
        "digitnet_version": __version__,
        "data": _unlocated(whole.name),
        "examples": len(training),
        "optimizer": settings.optimizer,
        "augment": settings.augment,
        "seed": str(settings.seed),
        "fingerprints": " ".join(sorted(seen)),
        **facts,
    }
    framing = framing_after(plan, training)
    taught_non_digits = (training.digits == NO_DIGIT).any()
    min_score = _MIN_SCORE if taught_non_digits else init.min_score if init else 0.0
    return Model(plan.network, weights, plan.preprocessing, framing, min_score, record)


def _unlocated(name: str) -> str:
    """Models get passed around, so they name a file without its folders."""
    return Path(name).name.encode(errors="replace").decode()
