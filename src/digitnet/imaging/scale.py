"""How a file's numbers map to ink: 0 for paper, about 1 for a full stroke."""

from dataclasses import dataclass

from numpy.typing import DTypeLike

from digitnet.arrays import Array, Floats


@dataclass(frozen=True)
class Scale:
    """The values that stand for bare paper and for full ink. Dark ink has `ink < paper`."""

    paper: float = 0.0
    ink: float = 1.0

    def apply(self, pixels: Array, dtype: DTypeLike) -> Floats:
        """The pixels as ink, never clipped. May return `pixels` itself: do not write to it."""
        values: Floats = pixels.astype(dtype, copy=False)
        if self.paper != 0:
            values = values - self.paper
        if self.ink - self.paper != 1:
            # A true division gives bytes and their 0..1 doubles the same single-precision value.
            values = values / (self.ink - self.paper)
        return values


BYTES = Scale(0.0, 255.0)
