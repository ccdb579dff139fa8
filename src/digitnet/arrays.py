"""Names for the kinds of array that signatures mention."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # in whatever number type a file gave it
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Vector = NDArray[np.float64]  # flat: weights, a gradient or a direction
