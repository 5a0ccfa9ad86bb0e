"""Turns what users pass into the arrays that the native module takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


def as_points(values: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[np.floating[Any]]:
    """Rows of `dtype`; by default of float32 if they are that already, and otherwise of float64."""
    if hasattr(values, "toarray"):
        raise TypeError("sparse matrices are not supported: pass X.toarray()")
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


def column_names(values: ArrayLike) -> list[str] | None:
    """The names of a data frame's columns, if they are all text."""
    names = list(getattr(values, "columns", []))
    return names if names and all(isinstance(name, str) for name in names) else None
