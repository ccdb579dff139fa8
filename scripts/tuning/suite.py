"""The problems that the constants are tuned on: images and tables, small and large, few and many
classes, shallow and deep. The tables and the other cases of `make bench` are not among them.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

import digitnet
from digitnet.network.layers import Network, one_hot
from digitnet.preprocess.pipeline import Preprocessing
from tuning.tables import load_table


@dataclass
class Problem:
    X: np.ndarray
    Y: np.ndarray
    network: Network
    lambda_: float
    margin: float  # of the target, above the lowest cost
    weight: float  # in the mean over the suite


def problem(X, y, hidden=(25,), activation="sigmoid", lambda_=1.0, margin=0.05, weight=1.0):
    Y = one_hot(y, y.max() + 1, np.float32)[int(y.max() == 1) :]  # two classes need one output
    network = Network((X.shape[1], *hidden, len(Y)), activation)
    return Problem(np.ascontiguousarray(X, np.float32), Y, network, lambda_, margin, weight)


def inputs(data, count, normalize=True):
    """Those of `count` images, spread over the data set."""
    part = data.take(np.linspace(0, len(data) - 1, count).astype(int))
    preprocessing = Preprocessing.usual(20, "edges" if normalize else "pixels", normalize)
    chunks = np.array_split(part.images, 1 + count // 500)
    X = np.vstack([preprocessing.apply(chunk, part.scale, np.float32) for chunk in chunks])
    return X, part.digits


def table(name, **options):
    X, y = load_table(name)
    return problem(scale(X), y, **options)


def records(count, columns, classes, noise, words):
    """As real records are: skewed columns, a few of them flags that are seldom set, and classes of
    very unequal size. With `words`, the columns are numbered categories. A tree sets the labels.
    """
    rng = np.random.default_rng(count)
    causes = rng.normal(size=(count, columns // 2))
    X = causes @ rng.normal(size=(columns // 2, columns)) + rng.normal(size=(count, columns))
    X = np.exp(scale(X) * rng.uniform(0.3, 1.2, columns))
    X = np.minimum(X.astype(int), 9) if words else X
    flags = math.ceil(columns / 5)
    X[:, -flags:] = rng.random((count, flags)) < np.geomspace(3e-4, 0.03, flags)
    scores = causes[:, :4] @ rng.normal(size=(4, classes)) + 4 * np.linspace(1, 0, classes) ** 2
    tree = DecisionTreeClassifier(max_leaf_nodes=40, random_state=0)
    chances = tree.fit(X[:5000], scores[:5000].argmax(axis=1)).predict_proba(X)
    y = (np.log(chances + 0.003) + noise * rng.gumbel(size=chances.shape)).argmax(axis=1)
    return scale(X), y


def load_suite(folder: Path) -> dict[str, Problem]:
    course = digitnet.load_dataset("builtin:course")
    mnist = digitnet.load_dataset(next((folder / "mnist").glob("train-images*")))
    blobs = {"n_clusters_per_class": 1, "class_sep": 2.5, "random_state": 0}
    many = datasets.make_classification(4000, 60, n_informative=30, n_classes=100, **blobs)
    tangled = datasets.make_classification(12_000, 30, n_informative=8, n_classes=4, random_state=0)
    long = datasets.make_classification(80_000, 20, n_informative=6, n_classes=5, random_state=1)
    cancer, is_benign = datasets.load_breast_cancer(return_X_y=True)
    return {
        "course": problem(*inputs(course, 5000, normalize=False), margin=0.085, weight=3),
        "mnist": problem(*inputs(mnist, 60_000, normalize=False), margin=0.27, weight=4),
        "few": problem(*inputs(mnist, 600, normalize=False), weight=3),
        "strong": problem(*inputs(mnist, 4000, normalize=False), lambda_=7, weight=2),
        "wide": problem(*inputs(mnist, 2000, normalize=False), (120,), margin=0.08),
        "weak": problem(*inputs(mnist, 2000, normalize=False), lambda_=0.2, margin=0.1),
        "edges": problem(*inputs(course, 5000), margin=0.1),
        "many edges": problem(*inputs(mnist, 30_000), margin=0.25, weight=2),
        "two layers": problem(*inputs(mnist, 2500, normalize=False), (60, 30), "tanh", margin=0.1),
        "narrow": problem(*inputs(mnist, 2500), 6 * (8,), margin=0.25),
        "100 classes": problem(*many, margin=0.1),
        "tangled": problem(*tangled, margin=0.1),
        "8x8 digits": problem(*datasets.load_digits(return_X_y=True)),
        "wine": problem(*datasets.load_wine(return_X_y=True), weight=0.5),
        "cancer": problem(cancer, is_benign, margin=0.3, weight=0.5),
        "scaled cancer": problem(scale(cancer), is_benign, lambda_=0.1, weight=0.5),
        "thyroid": table("newthyroid"),
        "libras": table("movement_libras", weight=0.5),
        "pima": table("pima", weight=0.5),
        "contraceptive": table("contraceptive"),
        "car": table("car", margin=0.08),
        "splice": table("splice", margin=0.1, weight=0.5),
        "nursery": table("nursery", margin=0.15),
        "long": problem(*long, margin=0.1),
        "census": problem(*records(70_000, 24, 7, noise=0.7, words=True), weight=2),
        "measurements": problem(*records(6000, 12, 6, noise=0.4, words=False), weight=2),
        "balance": table("balance"),
        "dermatology": table("dermatology"),
        "zoo": table("zoo"),
        "flare": table("flare"),
    }
