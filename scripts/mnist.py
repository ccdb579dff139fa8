"""MNIST's training and test sets, from a folder that holds its four IDX files."""

from pathlib import Path

import digitnet


def load_mnist(folder: Path, part: str) -> digitnet.Dataset:
    """`part` is `train` or `t10k`."""
    found = sorted(folder.glob(f"{part}-images*"))
    if not found:
        raise SystemExit(f"{folder} has no {part}-images-idx3-ubyte; name MNIST's folder")
    return digitnet.load_dataset(found[0], pixel_order="rows", label_scheme="digit")
