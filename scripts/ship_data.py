"""Rebuild builtin:course and builtin:test. Usage: python scripts/ship_data.py MNIST_FOLDER"""

import sys
from pathlib import Path

import numpy as np
from mnist import load_mnist

from digitnet.settings import SHIPPED


def main(folder: Path) -> None:
    train = load_mnist(folder, "train")
    first_500 = np.concatenate([np.flatnonzero(train.digits == d)[:500] for d in range(10)])
    for name, data in (("course", train.take(first_500)), ("test", load_mnist(folder, "t10k"))):
        digits = data.digits.astype(np.int8)
        np.savez_compressed(SHIPPED / f"{name}.npz", images=data.images, digits=digits)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
