"""Any data file as named arrays. A container is known by its first bytes, never by its name."""

from pathlib import Path

from digitnet.files.named import NamedArrays
from digitnet.files.refusal import reading


def is_hdf5(path: Path) -> bool:
    with reading(path), path.open("rb") as stream:
        head = stream.read(520)
    return b"\x89HDF\r\n\x1a\n" in (head[:8], head[512:])


def read_arrays(path: Path) -> NamedArrays:
    """The file's numeric arrays, with nested names joined by dots."""
    with reading(path), path.open("rb") as stream:
        if is_hdf5(path):
            from digitnet.files import hdf5_arrays

            return hdf5_arrays.read(path)
        from digitnet.files import mat

        return mat.read_v4(stream) if 0 in stream.peek(4)[:4] else mat.read_v5(stream)
