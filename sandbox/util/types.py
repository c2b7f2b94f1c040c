"""Type aliases for arrays and small tuples."""

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]
Point = tuple[float, float]
Cell = tuple[int, int]  # the column and the row of a grid square
Triple = tuple[float, float, float]
