"""Erasing ruled lines, grids and a form's boxes, but not the strokes that cross them.

A line is a thin, gently sloping path from one side of an array to the other. A digit's own bars
are such paths too where it is cropped close, so they are told apart by what erasing would leave.
"""

from typing import NamedTuple

import numpy as np

from digitnet.arrays import Array
from digitnet.imaging.components import Box, box_around, connected_components
from digitnet.imaging.morphology import dilate, erode, pool

_BLOCKS = 24  # along a line
_STEEPEST = 0.17
_THICKEST = 0.07  # of its length
_FAINTEST, _FAINT = 0.15, 0.5  # of a full stroke


class Lines(NamedTuple):
    """Those that run from left to right."""

    darkness: Array  # an image: of the line at each pixel, or 0
    number: int
    thickness: float


def without_ruling(darkness: Array, level: float, *, whole_page: bool) -> Array:
    """`darkness` itself if there is none. It holds a whole page, or else one piece of ink."""
    height, width = darkness.shape
    rows = _lines(darkness, level)
    columns = _lines(darkness.T, level) if rows or whole_page else None
    found = [lines for lines in (rows, columns) if lines]
    if not found:
        return darkness
    flat = _erased(darkness, rows) if rows else darkness
    neither = _erased(flat.T, columns).T if columns else flat

    is_faint = all(lines.darkness.max() < _FAINT * level for lines in found)
    if (is_faint and whole_page) or any(lines.number >= 4 for lines in found):
        return neither
    if whole_page:
        return darkness
    if rows and columns and min(rows.number, columns.number) >= 2:
        inside = _largest_piece(neither, level)
        is_empty_box = inside is None and width > 0.85 * height
        if is_empty_box or (inside and inside.height > 0.25 * height / (rows.number - 1)):
            return neither
    writing = box_around(flat > _FAINT * level)
    if rows and writing and writing.height > 4 * rows.thickness:
        overhangs = min(writing.left, width - writing.right) > 0.06 * width
        middle = writing.top + writing.height // 3, writing.bottom - writing.height // 3
        is_plus = writing.width < 0.25 * writing.height and rows.darkness[slice(*middle)].any()
        if width > (2.2 if not overhangs else 1.7 if is_plus else 1.2) * writing.height:
            return flat
    return darkness


def _lines(darkness: Array, level: float) -> Lines | None:
    width = darkness.shape[1]
    if min(darkness.shape) < _BLOCKS:
        return None
    block = -(-width // _BLOCKS)
    blocks = pool(np.maximum, darkness, 1, block).T
    through = _best_paths(blocks, max(1, round(_STEEPEST * block)), _FAINTEST * level)
    if through is None:
        return None

    # A path is as dark as its faintest part, but it is the usual darkness that must be erased.
    on_path = through > max(_FAINTEST * level, 0.45 * through.max()) - 1
    usual = np.sort((blocks * on_path).max(axis=1))[len(blocks) // 3]
    number = int(np.median((on_path[:, 1:] > on_path[:, :-1]).sum(axis=1) + on_path[:, 0]))
    image = (on_path * usual).T.repeat(block, axis=1)[:, :width]
    on_line = (image > 0) & (darkness > 0.4 * usual)
    thickness = float(np.median(on_line.sum(axis=0))) / max(number, 1)
    return Lines(image, number, thickness) if number and thickness < _THICKEST * width else None


def _best_paths(blocks: Array, climb: int, least: float) -> Array | None:
    """For each cell of (blocks, height), the darkness of the best path through it, end to end."""
    if blocks[1:-1].max(axis=1).min() < least:
        return None
    paths = np.stack([blocks, blocks[::-1]], axis=1)  # from the left and from the right, together
    for k in range(2, len(paths) - 1):
        if np.minimum(paths[k], dilate(paths[k - 1], 0, climb), out=paths[k]).max() < least:
            return None
    through: Array = np.minimum(paths[:, 0], paths[::-1, 1])
    through[[0, -1]] = dilate(through[[1, -2]], 0, climb)  # a box's lines may stop just short
    return through


def _erased(darkness: Array, lines: Lines) -> Array:
    """On a line, keep only what is darker than it, or taller than it is thick."""
    reach = int(0.75 * lines.thickness) + 1
    crossing = dilate(erode(np.pad(darkness, ((1, 1), (0, 0))), reach, 0), reach, 0)[1:-1]
    kept: Array = np.where(darkness > 1.4 * dilate(lines.darkness, 1, 0), darkness, crossing)
    return kept


def _largest_piece(darkness: Array, level: float) -> Box | None:
    _, boxes, areas = connected_components(darkness > 0.4 * level)
    return Box(*boxes[areas.argmax()].tolist()) if len(areas) else None
