"""Models on disk: digitnet's own HDF5 file, and the course's Theta1, Theta2, ... in a .mat."""

import io
import re
from dataclasses import asdict, fields
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from digitnet.errors import FileError, UsageError
from digitnet.files.atomic import check_writable, tagged, write_atomically
from digitnet.files.containers import is_hdf5, read_arrays
from digitnet.files.hdf5 import open_checked
from digitnet.imaging.framing import Framing
from digitnet.imaging.normalize import Normalization
from digitnet.imaging.preprocessing import Preprocessing
from digitnet.model import Model
from digitnet.network.layers import Network, unroll
from digitnet.settings import ACTIVATIONS, BUILTIN_MODEL, SHIPPED

FORMAT_VERSION = 1

Constants = TypeVar("Constants", Normalization, Framing)


def load_model(source: str | PathLike[str]) -> Model:
    """A digitnet file, a file that holds the course's Theta1, Theta2, ..., or `builtin`."""
    if source == BUILTIN_MODEL:
        return _load_shipped("reader.h5")
    return _read_own(Path(source))


def load_judge() -> Model:
    """The small network that tells which way up a data file is. It never changes."""
    return _load_shipped("judge.h5")


@cache
def _load_shipped(name: str) -> Model:
    return load_model(SHIPPED / name)


def save_model(model, path):
    write_atomically(path, _own_bytes(model))


def _own_bytes(model: Model) -> bytes:
    normalization = model.preprocessing.normalization
    attributes = {
        "format_version": FORMAT_VERSION,
        "layer_sizes": model.network.layer_sizes,
        "activation": model.network.activation,
        "size": model.preprocessing.size,
        "normalize": int(normalization is not None),
        **_prefixed("normalize", asdict(normalization) if normalization else {}),
        **_prefixed("framing", asdict(model.framing)),
        "min_score": model.min_score,
        **_prefixed("training", dict(model.record)),
    }
    content = io.BytesIO()
    # HDF5 1.8's layout is the first with checksums on attributes, and every MATLAB reads it.
    with h5py.File(content, "w", libver=("v108", "v108")) as file:
        file.attrs.update(attributes)
        file.create_dataset(
            "nn_params",
            data=model.weights,
            chunks=(min(len(model.weights), 2**16),),
            shuffle=True,
            compression="gzip",
            fletcher32=True,
        )
    return content.getvalue()


def _read_own(path):
    with open_checked(path) as file:
        attributes = {name: np.asarray(value).tolist() for name, value in file.attrs.items()}
        weights = file["nn_params"][()]
    return Model(
        Network(tuple(attributes["layer_sizes"]), attributes["activation"]),
        weights,
        Preprocessing(attributes["size"], Normalization() if attributes["normalize"] else None),
    )


def _prefixed(prefix: str, values: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}_{name}": value for name, value in values.items() if value is not None}
