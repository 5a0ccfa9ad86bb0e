"""Turns what users pass into the arrays that the native module takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


def as_points(values: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[np.floating[Any]]:
    """Rows of `dtype`; by default of float32 if they are that already, and otherwise of float64."""
    array = np.asarray(values)
    if array.ndim != 2:
        raise ValueError(
            f"expected a 2D array with one row for each point, but got the shape {array.shape}"
        )
    if np.iscomplexobj(array):
        raise ValueError("complex numbers are not supported")
    if dtype is None:
        dtype = np.float32 if array.dtype.type is np.float32 else np.float64
    return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"])
