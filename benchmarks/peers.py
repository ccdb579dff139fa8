"""Other libraries' trainers, each minimising digitnet's cost on the same arrays.

A peer is built once for a problem, so that imports, compilation and copies of the data are not
timed. Called with starting weights and a number of steps, it trains and returns its weights. With
`watch`, it also hands over its weights after every step; that run is not timed, and tells how few
steps the timed run needs.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property

import jax
import jax.numpy as jnp
import numpy as np
import optax
import scipy.optimize
import torch
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits
from torch.nn import functional

from digitnet.network.layers import Network, unroll


@dataclass
class Problem:
    network: Network
    X: np.ndarray  # (m, n), float32
    Y: np.ndarray  # (m, 10), float32
    lambda_: float

    @cached_property
    def X64(self) -> np.ndarray:
        return self.X.astype(np.float64)

    def cost(self, weights: np.ndarray) -> float:
        """In double precision, by code that no trainer uses."""
        Thetas = self.network.reshape(np.asarray(weights, np.float64))
        total = self.lambda_ / 2 * sum((Theta[:, 1:] ** 2).sum() for Theta in Thetas)
        z = self.outputs(Thetas, self.X64)
        total += (np.maximum(z, 0) + np.log(1 + np.exp(-abs(z))) - z * self.Y).sum()
        return float(total / len(self.X))

    def outputs(self, Thetas: list, X: np.ndarray) -> np.ndarray:
        a = X
        for Theta in Thetas:
            z = a @ Theta[:, 1:].T + Theta[:, 0]
            a = np.tanh(z) if self.network.activation == "tanh" else (1 + np.tanh(z / 2)) / 2
        return z


class Reached(Exception):
    """Raised by `watch` to end a run."""


def as_layers(network: Network, weights: np.ndarray) -> list[np.ndarray]:
    """W1, b1, W2, b2, ... in single precision."""
    Thetas = network.reshape(weights.astype(np.float32))
    return [part.copy() for Theta in Thetas for part in (Theta[:, 1:], Theta[:, 0])]


def as_weights(layers: list) -> np.ndarray:
    arrays = [np.asarray(layer) for layer in layers]
    return unroll(np.column_stack([b, W]) for W, b in zip(arrays[::2], arrays[1::2], strict=True))


class Torch:
    def __init__(self, problem: Problem, threads: int) -> None:
        self.problem, self.threads = problem, threads
        self.X, self.Y = torch.from_numpy(problem.X), torch.from_numpy(problem.Y)
        self.g = getattr(torch, problem.network.activation)

    def parameters(self, start: np.ndarray) -> list:
        torch.set_num_threads(self.threads)
        torch.set_flush_denormal(True)
        layers = as_layers(self.problem.network, start)
        return [torch.from_numpy(layer).requires_grad_() for layer in layers]

    def data_loss(self, layers: list, X: torch.Tensor, Y: torch.Tensor) -> torch.Tensor:
        z = functional.linear(X, layers[0], layers[1])
        for W, b in zip(layers[2::2], layers[3::2], strict=True):
            z = functional.linear(self.g(z), W, b)
        return functional.binary_cross_entropy_with_logits(z, Y, reduction="sum") / len(X)

    @staticmethod
    def weights(layers: list) -> np.ndarray:
        return as_weights([layer.detach() for layer in layers])


class TorchLbfgs(Torch):
    def __init__(self, problem: Problem, threads: int, history: int) -> None:
        super().__init__(problem, threads)
        self.history = history

    def __call__(self, start, steps, watch=None):
        layers = self.parameters(start)
        optimiser = torch.optim.LBFGS(
            layers,
            max_iter=steps,
            max_eval=10 * steps,
            history_size=self.history,
            line_search_fn="strong_wolfe",
            tolerance_grad=0,
            tolerance_change=0,
        )
        state = optimiser.state[layers[0]]

        def closure():
            if watch:
                watch(state.get("n_iter", 0), self.weights(layers))
            optimiser.zero_grad()
            penalty = sum(W.square().sum() for W in layers[::2])
            loss = self.data_loss(layers, self.X, self.Y)
            loss = loss + self.problem.lambda_ / (2 * len(self.X)) * penalty
            loss.backward()
            return loss

        optimiser.step(closure)
        return self.weights(layers)


class TorchAdam(Torch):
    """A step is an epoch. The rate falls linearly to zero, so `steps` shapes the whole run."""

    def __init__(self, problem: Problem, threads: int, rate: float, batch: int) -> None:
        super().__init__(problem, threads)
        order = torch.randperm(len(self.X), generator=torch.Generator().manual_seed(0))
        self.batches = [(self.X[rows], self.Y[rows]) for rows in order.split(batch)]
        self.rate = rate

    def __call__(self, start, steps):
        layers = self.parameters(start)
        decay = self.problem.lambda_ / len(self.X)
        groups = [{"params": layers[::2], "weight_decay": decay}, {"params": layers[1::2]}]
        optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
        rng = np.random.default_rng(0)
        order = np.concatenate([rng.permutation(len(self.batches)) for _ in range(steps)])
        for done, batch in enumerate(order):
            for group in optimiser.param_groups:
                group["lr"] = self.rate * (1 - done / len(order))
            optimiser.zero_grad()
            self.data_loss(layers, *self.batches[batch]).backward()
            optimiser.step()
        return self.weights(layers)


class JaxLbfgs:
    """The whole loop is one compiled function."""

    def __init__(self, problem: Problem) -> None:
        self.network = problem.network
        self.data = jnp.asarray(problem.X), jnp.asarray(problem.Y)
        self.solver = optax.lbfgs(memory_size=20)
        g = getattr(jax.nn, problem.network.activation)

        def advance(layers, state, steps, X, Y):
            def loss(layers):
                z = X @ layers[0].T + layers[1]
                for W, b in zip(layers[2::2], layers[3::2], strict=True):
                    z = g(z) @ W.T + b
                penalty = problem.lambda_ / 2 * sum((W**2).sum() for W in layers[::2])
                return (optax.sigmoid_binary_cross_entropy(z, Y).sum() + penalty) / len(X)

            def step(_, carried):
                layers, state = carried
                value, grad = optax.value_and_grad_from_state(loss)(layers, state=state)
                updates, state = self.solver.update(
                    grad, state, layers, value=value, grad=grad, value_fn=loss
                )
                return optax.apply_updates(layers, updates), state

            return jax.lax.fori_loop(0, steps, step, (layers, state))

        self.advance = jax.jit(advance)

    def __call__(self, start, steps, watch=None):
        layers = [jnp.asarray(layer) for layer in as_layers(self.network, start)]
        state = self.solver.init(layers)
        if not watch:
            return as_weights(self.advance(layers, state, steps, *self.data)[0])
        for step in range(1, steps + 1):
            layers, state = self.advance(layers, state, 1, *self.data)
            watch(step, as_weights(layers))
        return as_weights(layers)


class Sklearn:
    """With one-hot targets, MLPClassifier has ten sigmoid outputs and this very cost."""

    def __init__(self, problem: Problem, threads: int) -> None:
        self.problem, self.threads = problem, threads
        self.Y = problem.Y.astype(bool)

    def __call__(self, start, steps):
        network = self.problem.network
        layers = as_layers(network, start)
        classifier = MLPClassifier(
            network.layer_sizes[1:-1],
            activation={"sigmoid": "logistic", "tanh": "tanh"}[network.activation],
            solver="lbfgs",
            alpha=self.problem.lambda_,
            max_iter=steps,
            tol=0,
        )
        starts = zip(layers[::2], layers[1::2], strict=True)
        classifier._init_coef = lambda *_: (lambda W, b: (W.T.copy(), b))(*next(starts))
        with threadpool_limits(self.threads), warnings.catch_warnings(action="ignore"):
            classifier.fit(self.problem.X, self.Y)
        pairs = zip(classifier.coefs_, classifier.intercepts_, strict=True)
        return as_weights([part for W, b in pairs for part in (W.T, b)])


class ScipyCg:
    """SciPy's Polak-Ribiere, on a vectorised single-precision cost."""

    def __init__(self, problem: Problem, threads: int) -> None:
        self.problem, self.threads = problem, threads

    def cost_and_gradient(self, weights):
        problem, m = self.problem, len(self.problem.X)
        tanh = problem.network.activation == "tanh"
        layers = as_layers(problem.network, weights)
        inputs = [problem.X]
        for W, b in zip(layers[::2], layers[1::2], strict=True):
            z = inputs[-1] @ W.T + b
            inputs.append(np.tanh(z) if tanh else 0.5 + 0.5 * np.tanh(0.5 * z))
        softplus = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
        cost = (softplus - z * problem.Y).sum(dtype=np.float64)
        delta, gradients = 0.5 + 0.5 * np.tanh(0.5 * z) - problem.Y, []
        for W, a in zip(layers[-2::-2], inputs[-2::-1], strict=True):
            cost += problem.lambda_ / 2 * float(np.vdot(W, W))
            gradients = [delta.T @ a + problem.lambda_ * W, delta.sum(axis=0), *gradients]
            if a is not problem.X:
                delta = (delta @ W) * (1 - a * a if tanh else a * (1 - a))
        return cost / m, as_weights(gradients) / m

    def __call__(self, start, steps, watch=None):
        counter = iter(range(1, steps + 1))
        with threadpool_limits(self.threads):
            return scipy.optimize.minimize(
                self.cost_and_gradient,
                start,
                jac=True,
                method="CG",
                options={"maxiter": steps, "gtol": 0},
                callback=watch and (lambda weights: watch(next(counter), weights)),
            ).x
