"""A check of a MAT v5 file's framing, which SciPy's compiled reader trusts and can crash on.

The file is a tree of elements, each a tag (type, size) and its bytes. A matrix element holds its
flags, dimensions and name, and then numbers or more matrices.
"""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from digitnet.files.limits import check_nesting, check_size
from digitnet.files.refusal import DAMAGED, Refusal

_HEADER_SIZE = 128
_TAG_SIZE = 8
_BLOCK_SIZE = 2**16

# Types of element.
_NUMBERS = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_MATRIX, _COMPRESSED = 14, 15

# Classes of matrix, and how many elements come before the matrices in those that hold some.
_CELL, _STRUCT, _OBJECT, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 5, 16, 17
_PREAMBLES = {_CELL: 3, _STRUCT: 5, _OBJECT: 6, _FUNCTION: 3, _OPAQUE: 4}
_COMPLEX_FLAG = 0x800


class _Element(NamedTuple):
    type: int
    start: int
    size: int


def vetted(stream: BinaryIO) -> BinaryIO:
    """The same variables, checked and unpacked, so that SciPy need not unpack them again."""
    tree = _Tree(stream)
    variables = tree.variables()
    check_size(sum(map(tree.unpacked_size, variables)))
    if any(variable.type == _COMPRESSED for variable in variables):
        tree = _Tree(tree.unpacked(variables))
    for variable in tree.variables():
        tree.check_matrix(variable, depth=0)
    tree.stream.seek(0)
    return tree.stream


def _require(condition: bool) -> None:
    if not condition:
        raise Refusal(DAMAGED)


class _Tree:
    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.header = self.read(0, _HEADER_SIZE)
        self.byte_order = "<" if self.header.endswith(b"IM") else ">"

    def read(self, start: int, size: int) -> bytes:
        self.stream.seek(start)
        return self.stream.read(size)

    def words(self, data: bytes) -> tuple[int, ...]:
        return struct.unpack(f"{self.byte_order}{len(data) // 4}I", data)

    def words_of(self, element: _Element) -> tuple[int, ...]:
        return self.words(self.read(element.start, element.size))

    def variables(self) -> list[_Element]:
        return list(self.elements(_HEADER_SIZE, self.stream.seek(0, io.SEEK_END), padded=False))

    def elements(self, start: int, end: int, *, padded: bool) -> Iterator[_Element]:
        while start < end:
            type_, size = self.words(self.read(start, _TAG_SIZE))
            if type_ >> 16:  # a small element, which shares its tag's eight bytes
                yield _Element(type_ & 0xFFFF, start + 4, type_ >> 16)
                start += _TAG_SIZE
            else:
                start += _TAG_SIZE
                _require(type_ != 0 and start + size <= end)
                yield _Element(type_, start, size)
                start += size + (-size % 8 if padded else 0)

    def unpacked_size(self, variable: _Element) -> int:
        if variable.type != _COMPRESSED:
            return variable.size
        packed = self.read(variable.start, min(variable.size, _BLOCK_SIZE))
        return self.words(zlib.decompressobj().decompress(packed, _TAG_SIZE))[1]

    def unpacked(self, variables: list[_Element]) -> BinaryIO:
        copy = io.BytesIO()
        copy.write(self.header)
        for variable in variables:
            if variable.type != _COMPRESSED:
                copy.write(self.read(variable.start - _TAG_SIZE, variable.size + _TAG_SIZE))
                continue
            declared_end = copy.tell() + _TAG_SIZE + self.unpacked_size(variable)
            inflater = zlib.decompressobj()
            end = variable.start + variable.size
            for start in range(variable.start, end, _BLOCK_SIZE):
                copy.write(inflater.decompress(self.read(start, min(_BLOCK_SIZE, end - start))))
                _require(copy.tell() <= declared_end)
            _require(inflater.eof)
        return copy

    def check_matrix(self, matrix: _Element, depth: int) -> None:
        check_nesting(depth)
        _require(matrix.type == _MATRIX)
        if matrix.size == 0:
            return
        parts = list(self.elements(matrix.start, matrix.start + matrix.size, padded=True))
        flags, _ = self.words_of(parts[0])
        class_ = flags & 0xFF
        numbers = (6 if class_ == _SPARSE else 4) + bool(flags & _COMPLEX_FLAG)
        preamble = _PREAMBLES.get(class_, numbers)
        _require(all(part.type in _NUMBERS for part in parts[:preamble]))
        _require(len(parts) == preamble + self.count_children(class_, parts[:preamble]))
        for child in parts[preamble:]:
            self.check_matrix(child, depth + 1)

    def count_children(self, class_: int, preamble: list[_Element]) -> int:
        if class_ in (_FUNCTION, _OPAQUE):
            return 1
        entries = math.prod(self.words_of(preamble[1]))
        if class_ in (_STRUCT, _OBJECT):
            check_size(entries * 8)  # SciPy allocates them even where there is no field
            name_length, names = preamble[-2:]
            return entries * (names.size // self.words_of(name_length)[0])
        return entries if class_ == _CELL else 0
