"""Finding the sheet that is written on, where it lies on a table or within a border."""

import numpy as np

from digitnet.arrays import Array, Mask
from digitnet.imaging.components import Box, connected_components
from digitnet.imaging.morphology import erode
from digitnet.imaging.quantiles import quantile, rim

_LEAST_SIDE = 64  # a smaller picture is all sheet
_LEAST_SHARE = 0.03  # of the picture


def find_sheet(grey: Array) -> tuple[Box, Mask] | None:
    """A box, and the part of it that is sheet: a convex patch of one tone, unlike the rim."""
    if min(grey.shape) < _LEAST_SIDE:
        return None
    step = max(1, min(grey.shape) // 100)
    small = grey[::step, ::step].astype(np.int16)
    around = quantile(rim(small), 0.5)
    unlike = np.abs(small - around) > max(8, 3 * quantile(np.abs(rim(small) - around), 0.6))
    if unlike.mean() < _LEAST_SHARE:
        return None
    tone = quantile(small[unlike], 0.5)
    labels, boxes, areas = connected_components((small - (around + tone) / 2) * (tone - around) > 0)
    box = Box(*boxes[areas.argmax()].tolist())
    toned = labels[box.area] == areas.argmax() + 1
    if areas.max() < max(_LEAST_SHARE * small.size, 0.4 * toned.size):
        return None

    outline = _spanned(toned) & _spanned(toned.T).T
    is_rectangle = outline.mean() > 0.97
    # A bold 0 or 8 fills less of its outline, and a patch of light runs out of the picture.
    is_solid = areas.max() > (0.7 if is_rectangle else 0.87) * outline.sum()
    if not is_solid or outline.sum() < 0.9 * _hull(outline).sum():
        return None
    if box.edges_touched(small.shape) > (2 if is_rectangle else 1):
        return None
    margin = 1 if outline.all() else 2 + min(box.width, box.height) // 40
    inside = erode(np.pad(outline, 1), margin, margin)[1:-1, 1:-1].repeat(step, 0).repeat(step, 1)
    whole = Box(*(step * side for side in box))
    height, width = grey[whole.area].shape
    return (whole, inside[:height, :width]) if inside.any() else None


def _spanned(mask: Mask) -> Mask:
    """In each row, everything from its first pixel to its last."""
    from_left = np.logical_or.accumulate(mask, axis=1)
    spanned: Mask = from_left & np.logical_or.accumulate(mask[:, ::-1], axis=1)[:, ::-1]
    return spanned


def _hull(mask: Mask) -> Mask:
    """The convex hull, near enough: what lies within the mask's extent in many directions."""
    y, x = np.indices(mask.shape, np.float32)
    hull = np.ones_like(mask)
    for angle in np.linspace(0, np.pi, 16, endpoint=False, dtype=np.float32):
        along = x * np.cos(angle) + y * np.sin(angle)
        hull &= (along >= along[mask].min()) & (along <= along[mask].max())
    return hull
