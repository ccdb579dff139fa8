"""Time to a target cost: digitnet beside PyTorch, JAX, scikit-learn, SciPy and its first release.

Each peer runs with the settings in peers.json, which --search finds again. All the peers run on
seed 0. Then the fastest, and a close second, take turns with digitnet on every seed.
"""

import argparse
import json
import math
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median

import numpy as np
import ours
import racing
from cases import TABLES, Case, load_image_cases, load_table, table_case
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from peers import PEERS, Finish, TorchAdam
from threadpoolctl import threadpool_info

from digitnet import parallel

SETTINGS = Path(__file__).with_name("peers.json")
CHARTED = ("course", "mnist")
CROSS_VALIDATED = 6000  # rows of a table, at most


def race(case: Case, peers: dict, seeds: int, release: ours.Release | None) -> dict[str, float]:
    """The median seconds of each trainer. They take turns, so that a drift touches all alike."""
    trainers = {"fit": partial(ours.fit, case), **peers}
    if release:
        trainers["train"] = partial(ours.train, case)
        trainers["train"](0, Finish(1e9))  # to warm up
        release.load(case)
    trainers["fit"](0, Finish(1e9))
    times = {name: [] for name in [*trainers, "0.1.0"]}
    for seed in range(seeds):
        for name, train in trainers.items():
            times[name].append(racing.seconds_to_target(train, case, seed))
        if release:
            racing.pause()
            times["0.1.0"].append(release.seconds(case, seed))
    return {name: median(seconds) for name, seconds in times.items() if seconds}


def shown(seconds: float) -> str:
    return f"{seconds:.3g}" if math.isfinite(seconds) else "-"


def row(case: Case, seconds: dict[str, float], peers: dict) -> list[str]:
    peer = min(peers, key=seconds.get)
    theirs = min(seconds[peer], racing.MOST_SECONDS)
    over = "over " * (seconds[peer] > theirs)
    cells = [case.title, f"{case.target:g}", peer, over + shown(theirs)]
    for name in ("fit", "train") if case.data else ("fit",):
        cells += [shown(seconds[name]), f"{over}{theirs / seconds[name]:.1f}x"]
    if case.data:
        cells += [shown(seconds["0.1.0"]), f"{seconds['0.1.0'] / seconds['train']:.2f}x"]
    return cells


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    if rows:
        print(f"\n{title}\n")
        for cells in [header, ["---"] * len(header), *rows]:
            print("|", " | ".join(cells), "|", flush=True)


def draw(axes, case: Case, heat: dict, settings: dict) -> None:
    """Each point is a whole run of its own, on seed 0."""

    def point(train, target):
        racing.pause()
        weights = train(0, finish := Finish(target, racing.LONG_RUN * 2))
        return finish.seconds, case.problem.cost(weights)

    fits = [partial(ours.fit, case, iterations=n) for n in (0, 1, 2, 4, 8, 16)]
    curves = {"digitnet": [min(point(fit, 0) for _ in range(3)) for fit in fits]}
    for name, (_, train) in list(heat.items())[:3]:
        if isinstance(train, TorchAdam):
            plan = settings[name]
            plans = [plan | {"steps": int(plan["steps"] * k)} for k in (0.25, 0.5, 1, 2)]
            curves[name] = [point(TorchAdam(case.problem, train.threads, **p), 0) for p in plans]
        else:
            curves[name] = []
            for target in (factor * case.target for factor in (1.7, 1.3, 1)):
                curves[name].append(point(train, target))
                if curves[name][-1][1] > 1.001 * target:  # it ran out of time
                    break
    for name, points in curves.items():
        colour = f"C{['digitnet', *PEERS].index(name)}"
        axes.plot(*zip(*points, strict=True), "o-", color=colour, label=name, ms=4)
    axes.axhline(case.target, color="grey", linestyle="--", linewidth=1)
    axes.set(title=case.title, xlabel="seconds", ylabel="cost J", xscale="log")
    axes.set_ylim(top=1.8 * case.target)
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set(major_formatter="{x:g}", minor_formatter="")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2, frameon=False)


def compare_speed(cases: dict[str, Case], seeds: int, chart: Path | None) -> None:
    kernels = {each.get("architecture") for each in threadpool_info()} - {None}
    libraries = [f"{name} {version(name)}" for name in ("numpy", "torch", "jax", "scikit-learn")]
    print(f"{parallel.cores()} cores; OpenBLAS for {', '.join(kernels)}; {', '.join(libraries)}")
    figure = Figure((11, 4.6), dpi=110, layout="constrained")
    charts = dict(zip(CHARTED, figure.subplots(1, 2), strict=True))
    found, images, tables, heats = json.loads(SETTINGS.read_text()), [], [], []
    with ours.first_release() as release:
        for name, case in cases.items():
            case.target, settings = found[name]["target"], found[name]["peers"]
            heat = racing.heat(case, settings)
            peers = racing.finalists(heat)
            cells = row(case, race(case, peers, seeds, case.data and release), peers)
            print(*cells, sep="; ", file=sys.stderr)
            (images if case.data else tables).append(cells)
            heats.append([name, *(shown(heat[p][0]) if p in heat else "" for p in PEERS)])
            if chart and name in charts:
                draw(charts[name], case, heat, settings)
                figure.savefig(chart)

    header = ["case", "target", "fastest peer", "its seconds", "`fit`", "ratio"]
    more = ["`train`", "ratio", "0.1.0's `train`", "gain on it"]
    print_table(f"Images: seconds, as medians over {seeds} seeds.", header + more, images)
    print_table("Tables, against MLPClassifier's better solver.", header, tables)
    if tables:
        ratios = [float(cells[-1].removeprefix("over ").removesuffix("x")) for cells in tables]
        print(f"\nThe median ratio on tables is {median(ratios):.1f}x.")
    legend = "A dash was stopped once it was behind the fastest before it."
    print_table(f"Every peer's seconds on seed 0. {legend}", ["case", *PEERS], heats)


def compare_accuracy(names: list[str]) -> None:
    """Both classifiers with their default stopping rules, and the same layers and penalty."""
    import warnings

    from sklearn.model_selection import KFold, cross_val_score
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import scale

    mlp = partial(MLPClassifier, (25,), "logistic", alpha=1, random_state=0)
    classifiers = [ours.DigitNetClassifier(random_state=0), mlp(solver="lbfgs"), mlp(solver="adam")]
    folds, rows = KFold(5, shuffle=True, random_state=0), []
    for name in names:
        X, y = load_table(name)
        part = np.random.default_rng(0).permutation(len(y))[:CROSS_VALIDATED]
        for form, inputs in {"standardised": scale(X), "as it is": X}.items():
            with warnings.catch_warnings(action="ignore"):
                scores = [cross_val_score(c, inputs[part], y[part], cv=folds) for c in classifiers]
            rows.append([f"{name}, {form}", *(f"{each.mean():.1%}" for each in scores)])
    header = ["table", "digitnet", "MLPClassifier, lbfgs", "MLPClassifier, adam"]
    print_table(f"Accuracy over five folds of at most {CROSS_VALIDATED:,} rows.", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with mnist/ and layouts/usps.h5")
    parser.add_argument("--cases", nargs="+", help="names from cases.py; by default all")
    parser.add_argument("--seeds", type=int, default=11)
    parser.add_argument("--chart", type=Path, help="draw cost against time for course and mnist")
    parser.add_argument("--search", action="store_true", help="rewrite peers.json instead")
    parser.add_argument("--accuracy", action="store_true", help="cross-validate the tables instead")
    arguments = parser.parse_args()

    if arguments.accuracy:
        compare_accuracy(arguments.cases or list(TABLES))
        return
    images = load_image_cases(arguments.data)
    cases = {
        name: images.get(name) or table_case(name) for name in arguments.cases or [*images, *TABLES]
    }
    if not arguments.search:
        compare_speed(cases, arguments.seeds, arguments.chart)
        return
    for name, case in cases.items():
        found = json.loads(SETTINGS.read_text()) | {name: racing.search(case)}
        print(name, found[name], flush=True)
        lines = [f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in found.items()]
        SETTINGS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
