"""What `train` prints."""

from dataclasses import asdict
from pathlib import Path
from statistics import mean, stdev
from typing import TYPE_CHECKING, Any

from digitnet.cli.output import facts, table

if TYPE_CHECKING:
    from digitnet.training.result import Run
    from digitnet.training.selection import Candidate

_STOPS = {
    "iteration-limit": "reached --iterations",
    "target-cost": "reached --target-cost",
    "zero-gradient": "the gradient is zero",
    "line-search-failed": "the line search could lower the cost no further",
}


def as_json(run: Run, output: Path) -> dict[str, Any]:
    return {
        "model": str(output),
        "examples": run.examples,
        "classes": run.classes,
        "features": run.model.preprocessing.features,
        "finetuned": run.finetuned,
        "lambda": run.lambda_,
        "warm_start": (
            None
            if run.warm_start_seconds is None
            else {"seconds": run.warm_start_seconds, "cost": run.first_cost}
        ),
        "iterations": run.iterations,
        "stop": run.stop,
        "cost": run.cost,
        "costs": run.costs,
        "train_accuracy": run.train_accuracy,
        "test_accuracy": run.test_accuracy,
        "test_was_trained_on": run.test_was_trained_on,
        "test_overlap": run.test_overlap,
        "folds": run.folds,
        "fit_seconds": run.fit_seconds,
        "candidates": [
            {name.rstrip("_"): value for name, value in asdict(candidate).items()}
            for candidate in run.candidates
        ],
    }


def as_text(run: Run, output: Path) -> list[str]:
    settings = run.settings
    copies = f", with {settings.augment} distorted copies of each" * (settings.augment > 0)
    classes = f" of {len(run.classes):,} classes" * (not run.model.western)
    rows = {
        "network": run.model.describe(),
        "data": f"{run.examples:,} examples{classes} from {run.data.name}{copies}",
    }
    if run.continued:
        rows["start"] = "the --init model, " + (
            "fine-tuned so that it forgets little" if run.finetuned else "trained further"
        )
    if run.warm_start_seconds is not None:
        rows["warm start"] = (
            f"mini-batch K-FAC, to cost {run.first_cost:.6f} in {run.warm_start_seconds:.2f} s"
        )
    rows["optimizer"] = (
        f"{settings.optimizer}, {run.iterations} iteration{'s' * (run.iterations != 1)} "
        f"in {run.iteration_seconds:.2f} s ({_STOPS[run.stop]})"
    )
    rows["cost"] = f"{run.cost:.6f} at lambda {run.lambda_:g}"
    rows["training accuracy"] = f"{run.train_accuracy:.2%}"
    if run.folds:
        rows["cross-validation"] = (
            f"{mean(run.folds):.2%} over {len(run.folds)} folds, "
            f"with a standard deviation of {100 * stdev(run.folds):.2f} points"
        )
    if run.test:
        rows["test accuracy"] = _test_accuracy(run, run.test.name, len(run.test))
    elif not run.folds:
        rows["training accuracy"] += " (for accuracy on unseen examples, add --holdout 0.2)"
    if run.advice:
        rows["warning"] = run.advice
    kept = f" (the model that was there is now {run.replaced})" if run.replaced else ""
    rows["saved"] = f"{output}{kept}"
    lines = [*_candidates_table(run), *_folds_table(run), *facts(rows)]
    if settings.normalize and run.model.western and not run.continued:
        lines += ["", "Digits were normalised; --config course gives the course's own figures."]
    return lines


def _test_accuracy(run: Run, name: str, count: int) -> str:
    if run.test_accuracy is None:
        return f"none: the model was trained on all {count:,} examples of {name}"
    left_out = f"; {run.test_overlap:,} more were left out, as the model was trained on them"
    unseen = f"{count - run.test_overlap:,} examples{left_out * (run.test_overlap > 0)}"
    return f"{run.test_accuracy:.2%} on {name} ({unseen})"


def _candidates_table(run: Run) -> list[str]:
    if run.compared == "optimizer":
        title = f"Each optimizer, from the same weights at cost {run.first_cost:.6f}:"
        header = ["optimizer", "iterations", "seconds", "cost", "accuracy"]
        rows = [_optimizer_row(candidate) for candidate in run.candidates]
        marks = ["best" * (each.optimizer == run.settings.optimizer) for each in run.candidates]
    elif run.compared:
        option = run.compared.rstrip("_")
        title = f"Each {'sample' if option == 'examples' else option}, scored on {run.validation}:"
        header = [option, "training cost", "accuracy", "validation cost", "accuracy"]
        values = [getattr(candidate, run.compared) for candidate in run.candidates]
        rows = list(map(_validated_row, values, run.candidates))
        mark = "kept" if option == "examples" else "best"
        marks = [mark * (value == getattr(run, run.compared)) for value in values]
    else:
        return []
    marked = [[*row, mark] for row, mark in zip(rows, marks, strict=True)]
    return [title, *table([[*header, ""], *marked]), ""]


def _optimizer_row(candidate: Candidate) -> list[str]:
    return [
        candidate.optimizer,
        f"{len(candidate.costs) - 1}",
        f"{candidate.seconds[-1]:.2f}",
        f"{candidate.cost:.6f}",
        f"{candidate.train_accuracy:.2%}",
    ]


def _validated_row(value: float, candidate: Candidate) -> list[str]:
    return [
        f"{value:g}",
        f"{candidate.train_cost:.4f}",
        f"{candidate.train_accuracy:.2%}",
        f"{candidate.validation_cost:.4f}",
        f"{candidate.validation_accuracy:.2%}",
    ]


def _folds_table(run: Run) -> list[str]:
    if not run.folds:
        return []
    rows = [(fold, f"{accuracy:.2%}") for fold, accuracy in enumerate(run.folds, start=1)]
    return [
        "Each fold, scored by training on the others:",
        *table([("fold", "accuracy"), *rows]),
        "",
    ]
