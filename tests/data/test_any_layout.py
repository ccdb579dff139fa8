"""The same digits in random containers and layouts give the same data set."""

import digit_files as files
import numpy as np
import pytest

from digitnet import load_dataset, load_images

NAMES = [("X", "y"), ("fea", "gnd"), ("DATA", "Label"), ("Xtest", "ytest"), ("a", "b")]
VALUES = [
    lambda pixels: pixels,
    lambda pixels: pixels.astype(np.int32),
    lambda pixels: pixels.astype(float),
    lambda pixels: pixels / 255,
    lambda pixels: pixels / 255 * 16,
    lambda pixels: pixels / 127.5 - 1,
    lambda pixels: (pixels / 255 - 0.1307) / 0.3081,
    lambda pixels: 255 - pixels,
    lambda pixels: 1 - pixels / 255,
]
FLAT = [files.by_rows, lambda images: files.by_rows(images).T]
SQUARE = [
    lambda images: images,
    lambda images: images.transpose(1, 2, 0),
    lambda images: images[..., None],
    lambda images: images[:, None],
    lambda images: np.stack([images] * 3, axis=-1),
    lambda images: np.stack([images] * 3, axis=1),
    lambda images: np.stack([images] * 3).transpose(2, 3, 0, 1),
]
MEANINGS = [lambda digits: digits, files.ten_for_zero, lambda digits: digits + 1]
ONE_HOT = [np.eye(10), np.roll(np.eye(10), -1, axis=1), 2 * np.eye(10) - 1]


def write_somehow(images, digits, rng):
    def any_of(choices):
        return choices[rng.integers(len(choices))]

    pixels = any_of(VALUES)(any_of([images, images.transpose(0, 2, 1)]))
    labels = any_of(MEANINGS)(digits)
    container = any_of([*files.NAMED_CONTAINERS, files.idx, files.csv, files.csv])
    if container is files.csv or (container is not files.idx and rng.random() < 0.2):
        table = np.column_stack([labels, files.by_rows(pixels)][:: any_of([1, -1])])
        if container is files.csv:
            return any_of([lambda path: path, files.gzipped])(
                files.csv(table, delimiter=any_of(",;\t "))
            )
        return container({"table": any_of([table, table.T]).astype(float)})

    pixels = any_of(FLAT if container is files.mat_v4 else FLAT * 3 + SQUARE)(pixels)
    if container is files.idx:
        return files.idx({"images": pixels, "labels": labels})
    one_hot = any_of(ONE_HOT)[digits]
    labels = any_of([labels, labels[:, None], labels[None], one_hot, one_hot.T]).astype(float)
    return container(dict(zip(any_of(NAMES), (pixels, labels), strict=True)))


@pytest.mark.parametrize("seed", range(120))
def test_the_same_digits_come_back(seed):
    rng = np.random.default_rng(seed)
    # With some of these counts, the shape does not tell which axis holds the examples.
    count = rng.choice([10, 16, 17, 25, 26, 28, 40])
    images, digits = files.examples(count, start=rng.integers(9000))
    if rng.random() < 0.5:
        order = np.argsort(digits)
        images, digits = images[order], digits[order]
    path = write_somehow(images, digits, rng)
    files.assert_holds(load_dataset(path), images, digits)
    files.assert_holds(load_images(path), images)
