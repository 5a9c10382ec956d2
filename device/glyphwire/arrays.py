"""Names for the arrays that pass between stages."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs do not carry element types through its calls, so these names document and do not enforce.
Grey: TypeAlias = NDArray[Any]  # uint8, (height, width)
Mask: TypeAlias = NDArray[Any]  # uint8, (height, width), non-zero where there is ink
Int8: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[Any]


def middle_of(values: np.ndarray) -> float:
    """A median for hot paths. numpy's own takes ten times as long on a small array, and 20 ms the first time."""
    return float(np.sort(values, axis=None)[values.size // 2])
