"""A table of numbers in text: CSV as programs and spreadsheets write it."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import groupby, islice
from typing import BinaryIO, TextIO

import numpy as np
from numpy.typing import DTypeLike

from digitnet.arrays import Array
from digitnet.files.limits import MAX_LINE_LENGTH, check_size
from digitnet.files.named import NamedArrays
from digitnet.files.refusal import Refusal
from digitnet.files.signatures import READABLE

_DELIMITERS = "\t;|,"  # the comma last, since it is the decimal mark beside any of the others
_PADDING = _DELIMITERS + " \n\xa0\x1a"
_OPENING_LINES = 30
_QUOTED_DECIMAL_COMMA = re.compile(r'"(\s*[-+]?\d+),(\d+(?:[eE][-+]?\d+)?\s*)"')


def read(stream: BinaryIO) -> NamedArrays:
    """The table, or if it has a header, each run of like-named columns as an array."""
    size = stream.seek(0, io.SEEK_END)
    # Only titles and headers hold anything but ASCII, so their encoding does not matter.
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as text:
        table = _Table(text, size)
        try:
            numbers = table.numbers(np.uint8)  # the usual case, in an eighth of the memory
        except ValueError:
            try:
                numbers = table.numbers(np.float64)
            except ValueError:
                raise Refusal(table.fault()) from None
    return _by_heading(numbers, table.header)


class _Table:
    def __init__(self, text: TextIO, size: int) -> None:
        self.text = text
        self.line_number, self.line = 0, ""  # the last that was read
        opening = list(islice(self.lines(), _OPENING_LINES))
        longest = max(opening, key=len, default="")
        self.delimiter = next((mark for mark in _DELIMITERS if mark in longest), None)
        full_width = len(self.cells(longest))

        self.header: list[str] = []
        for self.skipped, line in enumerate(opening):
            cells = self.cells(line)
            if _is_data(cells):
                break
            if len(cells) > full_width / 2:  # anything shorter is a title
                self.header = cells
        else:
            raise Refusal(f"holds no rows of numbers, so no examples; {READABLE}")
        self.width = len(cells)
        self.expected_cells = self.width * size / len(line)

    def lines(self) -> Iterator[str]:
        """The lines that hold anything, without the empty cells that a sheet has around them."""
        self.text.seek(0)
        whole_lines = iter(lambda: self.text.readline(MAX_LINE_LENGTH), "")
        for self.line_number, line in enumerate(whole_lines, start=1):
            if len(line) == MAX_LINE_LENGTH:
                raise Refusal(
                    f"line {self.line_number} is over {MAX_LINE_LENGTH:,} characters long; "
                    "put each example on a line of its own"
                )
            self.line = line.strip(_PADDING)
            if self.line.strip(_PADDING + '"'):
                yield self.line

    def with_decimal_points(self, line: str) -> str:
        if self.delimiter != ",":
            return line.replace(",", ".")
        return _QUOTED_DECIMAL_COMMA.sub(r"\1.\2", line) if '"' in line else line

    def cells(self, line: str) -> list[str]:
        line = self.with_decimal_points(line)
        if self.delimiter is None:
            return line.split()
        return [cell.strip() for cell in next(csv.reader([line], delimiter=self.delimiter))]

    def numbers(self, dtype: DTypeLike) -> Array:
        check_size(self.expected_cells * np.dtype(dtype).itemsize)
        rows = map(self.with_decimal_points, islice(self.lines(), self.skipped, None))
        with warnings.catch_warnings(action="error"):  # older NumPy reads 0.5 as 0, and warns
            return np.loadtxt(
                rows, dtype, delimiter=self.delimiter, quotechar='"', comments=None, ndmin=2
            )

    def fault(self) -> str:
        """What is wrong with the line at which NumPy stopped."""
        cells = self.cells(self.line)
        for column, cell in enumerate(cells, start=1):
            if not _is_number(cell):
                what = f"{cell[:20]!r} is not a number" if cell else "the cell is empty"
                return (
                    f"line {self.line_number}, column {column}: {what}; correct or remove the line"
                )
        if len(cells) == self.width:
            return f"line {self.line_number} has a stray quote or character; correct or remove it"
        return (
            f"line {self.line_number} has {len(cells)} values where the first row has "
            f"{self.width}; if the file was cut short, save it again, or else correct the line"
        )


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _is_data(cells: list[str]) -> bool:
    """Mostly numbers, so a first row with a slip in it is reported and not taken for a header."""
    numbers = [float(cell) for cell in cells if _is_number(cell)]
    counts_columns = len(numbers) > 16 and numbers[0] in (0, 1) and set(np.diff(numbers)) == {1}
    return len(numbers) > len(cells) / 2 and not counts_columns


def _by_heading(numbers: Array, header: list[str]) -> NamedArrays:
    """`id,label,pixel0,pixel1,...` gives `id`, `label` and `pixel`."""
    width = numbers.shape[1]
    stems = [re.sub(r"[\W\d_]+", " ", heading).strip() or "table" for heading in header]
    if len(stems) == width - 1:  # pandas and R leave their row numbers without a heading
        stems.insert(0, "row")
    runs = [(stem, len(list(run))) for stem, run in groupby(stems)]
    if len(stems) != width or len(dict(runs)) < len(runs) or len(runs) > width / 2:
        return {"table": numbers}
    columns = np.split(numbers, np.cumsum([length for _, length in runs[:-1]], dtype=int), axis=1)
    return dict(zip(dict(runs), columns, strict=True))
