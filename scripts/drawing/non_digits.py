"""Marks that are no digit."""

import numpy as np
from PIL import Image

from drawing.strokes import CANVAS, curve, inked, pick

# Letters and signs that no digit is written like.
CHARACTERS = "AEFHKMNRVWXkmnwxv#%*+=@<>"


def scribble(rng):
    points = rng.uniform(0, 1, (rng.integers(7, 26), 2)) * rng.uniform(0.6, 1, 2)
    return inked([curve(points) if rng.random() < 0.6 else points], rng)


def wander(rng):
    """A pen that turns at random, for long enough to cross itself."""
    count = rng.integers(25, 120)
    heading = np.cumsum(rng.normal(rng.normal(0, 0.3), rng.uniform(0.5, 1.5), count))
    return inked([np.cumsum(_around(heading), axis=0)], rng)


def zigzag(rng):
    count = rng.integers(6, 16)
    points = np.stack([np.linspace(0, rng.uniform(0.6, 1.6), count), np.arange(count) % 2], 1)
    points += rng.normal(0, 0.07, points.shape)
    return inked([_turned(curve(points) if rng.random() < 0.5 else points, rng)], rng)


def coil(rng):
    """Spirals and rows of loops."""
    t = np.linspace(0, 1, 140)
    spiral = rng.random() < 0.5
    points = _around(2 * np.pi * rng.uniform(2.3, 6) * t) * (t[:, None] + 0.05 if spiral else 1)
    points[:, 0] += t * (0 if spiral else rng.uniform(1.5, 4))
    return inked([_turned(points * (1, pick([-1, 1], rng)), rng)], rng)


def cross(rng):
    lines = pick([2, 2, 2, 2, 3, 4], rng)
    first = pick([0, np.pi / 4, np.pi / 4, rng.uniform(0, np.pi)], rng)
    angles = first + np.pi * np.arange(lines) / lines + rng.normal(0, 0.1, lines)
    strokes = [np.outer([-1, 1] * rng.uniform(0.75, 1.1, 2), way) for way in _around(angles)]
    return inked([stroke * (rng.uniform(0.7, 1.1), 1) for stroke in strokes], rng)


def hatching(rng):
    if rng.random() < 0.5:
        return inked(list(rng.uniform(0, 1, (rng.integers(4, 10), 2, 2))), rng)
    lines = [np.array([[0, y], [1, y]]) for y in np.linspace(0.2, 0.8, rng.integers(2, 5))]
    return inked([*lines, *(line[:, ::-1] for line in lines)], rng)


def filled(rng):
    corners = pick([3, 3, 4, 4, 5, 6, 8, 30, 30], rng)
    points = _around(2 * np.pi * (np.arange(corners + 1) + 0.5) / corners)
    if corners < 30 and rng.random() < 0.5:
        points[:-1] *= rng.uniform(0.5, 1, (corners, 1))
        points[-1] = points[0]
        points = curve(points) if rng.random() < 0.5 else points
    points = points * pick([(1, 1), (rng.uniform(0.55, 1), 1), (1, rng.uniform(0.3, 1))], rng)
    return inked([_turned(points, rng) if rng.random() < 0.5 else points], rng, fill=True)


def figure(rng):
    """Stars and hearts, filled or not, and the outlines of triangles and squares."""
    rays = rng.integers(4, 8)
    star = _around(np.pi * (np.arange(2 * rays + 1) / rays - 0.5))
    star[1::2] *= rng.uniform(0.3, 0.55)
    heart = np.array([[5, 9], [1, 5], [0, 2], [2, 0], [5, 3], [8, 0], [10, 2], [9, 5], [5, 9]])
    triangle = np.array([[0, 9], [rng.uniform(3, 7), 0], [10, 9], [0, 9]])
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * (rng.uniform(1, 1.5), 1)
    return inked([pick([star, star, heart, triangle, square], rng)], rng, fill=rng.random() < 0.4)


def dash(rng):
    points = np.stack([np.linspace(0, 1, 5), rng.normal(0, rng.uniform(0, 0.1), 5)], 1)
    return inked([curve(points)], rng)


def blotches(rng):
    """What thresholding leaves of a photograph."""
    knots = rng.standard_normal(rng.integers(5, 14, 2)).astype(np.float32)
    field = np.asarray(Image.fromarray(knots).resize((CANVAS, CANVAS), Image.Resampling.BICUBIC))
    x, y = np.indices(field.shape) / CANVAS - 0.5
    level = rng.uniform(-1.2, 0) + rng.uniform(3, 12) * (x * x + y * y)
    return (field > min(level.min(), field.max() - 1) - level.min() + level).astype(np.float32)


def touching(left: np.ndarray, right: np.ndarray, rng) -> np.ndarray:
    """Two digits, each cropped to its ink and equally tall, that run into each other."""
    overlap = rng.integers(0, 1 + min(left.shape[1], right.shape[1]) // 6)
    width = left.shape[1] + right.shape[1] - overlap
    return np.maximum(
        np.pad(left, ((0, 0), (0, width - left.shape[1]))),
        np.pad(right, ((0, 0), (width - right.shape[1], 0))),
    )


SHAPES = (
    *(scribble, scribble, scribble, wander, wander, zigzag, coil, cross, cross),
    *(hatching, filled, filled, figure, dash, blotches, blotches),
)


def _around(angles: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angles), np.sin(angles)], 1)


def _turned(points: np.ndarray, rng) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    return points @ _around(np.array([angle, angle + np.pi / 2]))
