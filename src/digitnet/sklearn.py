"""digitnet's trainer and image features as scikit-learn estimators. Needs the sklearn extra."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from digitnet import engine, parallel
from digitnet.arrays import Array, Floats
from digitnet.conventions import COURSE_SIDE
from digitnet.engine.products import first_layer
from digitnet.errors import UsageError, require_extra
from digitnet.network.layers import Network, one_hot, unroll
from digitnet.network.propagation import forward
from digitnet.preprocess.pipeline import Preprocessing
from digitnet.preprocess.scale import infer_scale
from digitnet.settings import MOST_LAMBDA, MOST_SIZE, PIXEL_ORDERS

require_extra("sklearn", "sklearn", "digitnet.sklearn")

from sklearn import base, utils  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402

_ACTIVATIONS = {"logistic": "sigmoid", "tanh": "tanh"}
_PREDICTED_AT_ONCE = 1000  # rows, so that their double-precision copy stays small
_SHAPE_SAMPLE = 200  # rows
# BLAS rounds the last rows of a product differently unless they fill its tiles. With a multiple of
# this many images, an image's features do not depend on its place among them.
_WHOLE_TILES = 48


class DigitNetClassifier(base.ClassifierMixin, base.BaseEstimator):  # type: ignore[misc]
    """A neural network for any table of numbers, with a sigmoid output for each class.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int
        The units of each hidden layer.
    activation : "logistic" or "tanh"
        Of the hidden layers.
    alpha : float
        The L2 penalty: the course's lambda, and `MLPClassifier`'s alpha under "lbfgs".
    max_iter : int
        The most iterations of conjugate gradient, which follow a mini-batch start.
    tol : float
        Stop once the last five iterations have lowered the loss by less than this each, on average.
    target_cost : float or None
        Stop once the loss is this low.
    warm_start : bool
        Go on from the last `fit`'s weights.
    random_state : int, RandomState or None
        Seeds the first weights and the batches.

    Attributes
    ----------
    classes_ : array
        The labels, sorted. Two classes have one output, for the second.
    coefs_, intercepts_ : lists of arrays
        Each layer's weights (inputs, units) and biases (units,).
    loss_, loss_curve_, n_iter_ : float, list of float, int
        The regularised cost at the end and after each iteration, and the number of iterations.
    """

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (25,),
        activation: str = "logistic",
        *,
        alpha: float = 1.0,
        max_iter: int = 200,
        tol: float = 1e-4,
        target_cost: float | None = None,
        warm_start: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.target_cost = target_cost
        self.warm_start = warm_start
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on X (m, n), dense or sparse, and labels y (m,)."""
        hidden = self._check_parameters()
        goes_on = self.warm_start and hasattr(self, "coefs_")
        # The engine checks that X is finite, on all cores.
        rows, labels = validate_data(
            self, X, y, accept_sparse="csr", ensure_all_finite=False, reset=not goes_on
        )
        if labels.dtype.kind not in "biu":  # whole numbers always name classes
            check_classification_targets(labels)
        classes, outputs = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise UsageError("y has only one class; a classifier needs two or more")
        if goes_on and not (
            np.array_equal(classes, self.classes_)
            and (hidden, _ACTIVATIONS[self.activation])
            == (self._network.layer_sizes[1:-1], self._network.activation)
        ):
            raise UsageError("warm_start needs the classes and the layers of the last fit")

        Y = one_hot(outputs, len(classes), np.float32)
        found = engine.fit(
            _as_inputs(rows),
            Y[1:].T if len(classes) == 2 else Y.T,
            hidden=hidden,
            activation=_ACTIVATIONS[self.activation],
            lambda_=float(self.alpha),
            iterations=self.max_iter,
            target_cost=self.target_cost,
            # A target is a wish to get there, however slow the last stretch.
            tolerance=self.tol if self.target_cost is None else 0,
            weights=unroll(self._Thetas()) if goes_on else None,
            seed=self._seed(),
        )
        Thetas = found.network.reshape(found.weights)
        self._network: Network = found.network
        self.classes_: Array = classes
        self.coefs_ = [Theta[:, 1:].T for Theta in Thetas]
        self.intercepts_ = [Theta[:, 0] for Theta in Thetas]
        self.loss_curve_, self.n_iter_ = found.costs, len(found.costs)
        self.loss_ = found.costs[-1] if found.costs else found.first_cost
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The likeliest label for each row."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_.take(best)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """(m, classes): the outputs, divided by their sum."""
        return np.exp(self.predict_log_proba(X))

    @parallel.one_blas_thread()
    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """The logarithm of `predict_proba`, which stays finite however sure the network is."""
        check_is_fitted(self, "coefs_")
        rows = _as_inputs(validate_data(self, X, accept_sparse="csr", reset=False))
        Thetas = self._Thetas()

        def predict_piece(piece: slice) -> Floats:
            z2 = first_layer(Thetas[0], rows[piece].astype(np.float64, copy=False))
            z = forward(self._network, Thetas, z2).z.T
            z = np.hstack([-z, z]) if len(self.classes_) == 2 else z
            logs: Floats = special.log_softmax(special.log_expit(z), axis=1)
            return logs

        pieces = parallel.cut(rows.shape[0], _PREDICTED_AT_ONCE)
        return np.vstack(parallel.run(predict_piece, pieces))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _Thetas(self) -> list[Floats]:
        return [np.vstack([b, W]).T for b, W in zip(self.intercepts_, self.coefs_, strict=True)]

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(utils.check_random_state(self.random_state).randint(2**31 - 1))

    def _check_parameters(self) -> tuple[int, ...]:
        """Returns the hidden layers' sizes."""
        hidden = tuple(np.atleast_1d(self.hidden_layer_sizes).tolist())
        for units in hidden or [0]:
            _check_number("each of hidden_layer_sizes", units, 1, kind=Integral)
        _check_choice("activation", self.activation, list(_ACTIVATIONS))
        _check_number("alpha", self.alpha, 0, MOST_LAMBDA)
        _check_number("max_iter", self.max_iter, 0, kind=Integral)
        _check_number("tol", self.tol, 0)
        _check_number("target_cost", self.target_cost or 0, 0)
        return hidden


class EdgeFeatures(
    base.ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    base.TransformerMixin,  # type: ignore[misc]
    base.BaseEstimator,  # type: ignore[misc]
):
    """Images of single characters as edge-direction features, as `digitnet train` makes them.

    It takes a stack (m, height, width), or one flat image a row, with ink of any range or sign.

    Parameters
    ----------
    size : int
        There are `size` squared features.
    normalize : bool
        Centre each character, stand it upright and bring it to one size first.
    shape : (height, width) or None
        Of flat images. By default a square, or else the shape in which neighbours differ least.
    pixel_order : "rows" or "columns"
        How flat images are unrolled.

    Attributes
    ----------
    shape_, scale_
        The images' shape, and the values that stand for paper and for ink.
    """

    def __init__(
        self,
        size: int = COURSE_SIDE,
        *,
        normalize: bool = True,
        shape: tuple[int, int] | None = None,
        pixel_order: str = "rows",
    ) -> None:
        self.size = size
        self.normalize = normalize
        self.shape = shape
        self.pixel_order = pixel_order

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the images' shape and their range of values."""
        _check_number("size", self.size, 3, MOST_SIZE, kind=Integral)
        _check_choice("pixel_order", self.pixel_order, PIXEL_ORDERS)
        pixels = validate_data(self, X, allow_nd=True)
        self.shape_ = tuple(self.shape or pixels.shape[1:])
        if self.shape is None and pixels.ndim == 2:
            self.shape_ = _likeliest_shape(pixels)[:: 1 if self.pixel_order == "rows" else -1]
        self.scale_ = infer_scale(self._images(pixels))
        self._preprocessing = Preprocessing.usual(self.size, "edges", self.normalize)
        self._n_features_out = self.size**2
        return self

    @parallel.one_blas_thread()
    def transform(self, X: ArrayLike) -> Floats:
        """(m, size * size) in single precision."""
        check_is_fitted(self, "scale_")
        images = self._images(validate_data(self, X, allow_nd=True, reset=False))
        features = np.empty((len(images), self._n_features_out), np.float32)

        def convert(rows: slice) -> None:
            count = rows.stop - rows.start
            filled = images[rows][np.arange(count + -count % _WHOLE_TILES) % count]
            features[rows] = self._preprocessing.apply(filled, self.scale_, np.float32)[:count]

        parallel.run(convert, parallel.cut(len(images), self._preprocessing.chunk_size(images)))
        return features

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _images(self, pixels: Array) -> Array:
        if len(self.shape_) != 2 or pixels.shape[1:] not in (
            self.shape_,
            (math.prod(self.shape_),),
        ):
            raise UsageError(f"X of shape {pixels.shape} holds no grey images of {self.shape_}")
        if pixels.ndim == 2 and self.pixel_order == "columns":
            return pixels.reshape(-1, *self.shape_[::-1]).mT
        return pixels.reshape(-1, *self.shape_)


def _likeliest_shape(rows: Array) -> tuple[int, int]:
    """A square, or else the shape in which a pixel is most like the one a whole line before it."""
    n = rows.shape[1]
    if (side := math.isqrt(n)) ** 2 == n:
        return side, side
    sample = rows[:: max(1, len(rows) // _SHAPE_SAMPLE)].astype(np.float64)
    widths = [width for width in range(math.isqrt(n // 4) + 1, n) if n % width == 0 and width > 1]

    def roughness(width: int) -> float:
        differences: Floats = sample[:, width:] - sample[:, :-width]
        return float(abs(differences).mean())

    width = min(widths, key=roughness, default=n)
    return n // width, width


def _as_inputs(rows: Any) -> Any:
    return sparse.csr_array(rows) if sparse.issparse(rows) else rows


def _check_number(
    name: str, value: Any, least: float, most: float = math.inf, kind: type = Real
) -> None:
    if not (isinstance(value, kind) and least <= value <= most):  # type: ignore[operator]
        bounds = f"of {least} or more" if most == math.inf else f"from {least} to {most:g}"
        whole = "whole " * (kind is Integral)
        raise UsageError(f"{name} must be a {whole}number {bounds}, not {value!r}")


def _check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise UsageError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
