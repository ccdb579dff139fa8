"""Time `load_dataset` against the bare library call, on MNIST in each container.

    python benchmarks/loading.py MNIST_FOLDER [--times 10] [--only mat csv]

Each time is the least of several runs, with the modules imported and the file cached.
"""

import argparse
import struct
import tempfile
import time
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
from scipy.io import loadmat, savemat

from digitnet import load_dataset

IMAGES, LABELS = "images.data", "labels.data"


def write_mat(path, X, y):
    savemat(path, {"X": X, "y": y})


def write_packed_mat(path, X, y):
    savemat(path, {"X": X, "y": y}, do_compression=True)


def write_hdf5(path, X, y):
    with h5py.File(path, "w") as file:
        file.update(X=X, y=y)


def write_hdf5_doubles(path, X, y):
    write_hdf5(path, X / 255, y)


def read_hdf5(path):
    with h5py.File(path) as file:
        return file["X"][...], file["y"][...]


def write_idx(path, X, y):
    path.write_bytes(struct.pack(">4I", 0x803, len(X), 28, 28) + X.tobytes())
    path.with_name(LABELS).write_bytes(struct.pack(">2I", 0x801, len(y)) + y.tobytes())


def read_idx(path):
    return np.fromfile(path, "u1", offset=16), np.fromfile(path.with_name(LABELS), "u1", offset=8)


def write_csv(path, X, y):
    spelled = np.array([str(value) for value in range(256)], object)
    with path.open("w") as file:
        print("label", *(f"pixel{number}" for number in range(784)), sep=",", file=file)
        for label, pixels in zip(y, X, strict=True):
            print(label, ",".join(spelled[pixels]), sep=",", file=file)


def read_csv(path):
    return np.loadtxt(path, np.uint8, delimiter=",", skiprows=1)


CONTAINERS = {
    "mat": (write_mat, loadmat),
    "mat-compressed": (write_packed_mat, loadmat),
    "hdf5": (write_hdf5, read_hdf5),
    "hdf5-doubles": (write_hdf5_doubles, read_hdf5),
    "idx": (write_idx, read_idx),
    "csv": (write_csv, read_csv),
}


def all_of_mnist(folder):
    parts = [load_dataset(folder / f"{part}-images-idx3-ubyte.gz") for part in ("train", "t10k")]
    X = np.concatenate([part.images for part in parts]).reshape(-1, 784)
    return X, np.concatenate([part.digits for part in parts]).astype(np.uint8)


def measure(load, path, repeats):
    """The least seconds, and then the most megabytes in a run of its own, as tracing is slow."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        load(path)
        seconds.append(time.perf_counter() - start)
    tracemalloc.start()
    load(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{min(seconds):.3f} s | {peak / 1e6:,.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("mnist", type=Path, help="the folder of MNIST's four gzipped files")
    parser.add_argument("--times", type=int, default=1, help="copies of MNIST in each file")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=CONTAINERS, default=CONTAINERS)
    options = parser.parse_args()

    X, y = all_of_mnist(options.mnist)
    X, y = np.tile(X, (options.times, 1)), np.tile(y, options.times)
    print("| container | library | peak | digitnet | peak |")
    for name in options.only:
        write, read = CONTAINERS[name]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, IMAGES)
            write(path, X, y)
            figures = [measure(load, path, options.repeats) for load in (read, load_dataset)]
        print("|", " | ".join([name, *figures]), "|", flush=True)


if __name__ == "__main__":
    main()
