"""Turns what users pass into the arrays that the native module takes.

Ordinary arrays bypass scikit-learn's validation, which takes far longer than a search. It is left
the odd ones, so that its conversions and its errors apply to them. Rust refuses NaN and infinity.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.utils import check_array
from sklearn.utils.validation import check_non_negative

from knn_rs._types import Data, Floats, Graph, Mask, Points

# The types that an index stores as they are. Any other becomes float64.
_STORED = {kind: np.dtype(kind) for kind in (np.float32, np.float16, np.int8, np.uint8)}
_FLOAT64 = np.dtype(np.float64)

# With the index's own copy that is 2 GiB, which a laptop can spare.
MOST_DENSIFIED_BYTES = 2**30


def as_points(values: Data) -> Points:
    """Contiguous rows, of a type that an index stores."""
    if type(values) is np.ndarray:
        array = values
    elif issparse(values):
        array = _densified(values, _stored_type(values.dtype))
    else:
        array = np.asarray(values)
    if array.ndim != 2 or array.dtype.kind not in "fiub" or array.size == 0:
        array = check_array(values, accept_sparse=True, input_name="X")
    dtype = _stored_type(array.dtype)
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
        return array
    return np.array(array, dtype, order="C")


def _stored_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return _STORED.get(dtype.type, _FLOAT64)


def _densified(matrix: Data, dtype: np.dtype[Any]) -> Any:
    size = np.prod(matrix.shape, dtype=float) * dtype.itemsize
    if size > MOST_DENSIFIED_BYTES:
        raise ValueError(
            f"sparse input is made dense up to {MOST_DENSIFIED_BYTES / 2**30:g} GiB, but the shape "
            f"{matrix.shape} would take {size / 2**30:.1f} GiB: reduce its columns, as "
            "TruncatedSVD does, or pass X.toarray()"
        )
    return matrix.toarray()


def as_distances(values: Data, *, copy: bool = False) -> Data:
    """Precomputed distances, as a dense or a CSR matrix of float64."""
    if issparse(values) and values.format not in ("csr", "csc", "coo", "lil"):
        raise TypeError(
            f"a sparse graph in the {values.format!r} format cannot tell a distance of 0 from "
            "no neighbour: use CSR, CSC, COO or LIL"
        )
    matrix = check_array(values, accept_sparse="csr", dtype=np.float64, order="C", copy=copy)
    check_non_negative(matrix, "a precomputed distance matrix")
    return matrix


def as_square_distances(values: Data, *, copy: bool = False) -> Data:
    matrix = as_distances(values, copy=copy)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"precomputed distances to fit must be square, not {matrix.shape}")
    return matrix


def native_distances(matrix: Data) -> Floats | Graph:
    if not issparse(matrix):
        return as_vector(matrix)
    entries = matrix.indptr[-1]
    columns, distances = matrix.indices[:entries], matrix.data[:entries]
    return matrix.indptr.astype(np.int64), columns.astype(np.int64), as_vector(distances)


def as_vector(values: ArrayLike) -> Floats:
    """Contiguous float64 values, of at least one dimension."""
    array = np.ascontiguousarray(values, np.float64)
    return array if array.flags.aligned else array.copy()


def as_sample_weights(values: ArrayLike | None, rows: int) -> Floats | None:
    if values is None:
        return None
    weights = np.asarray(values, np.float64)
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows")
    if not np.isfinite(weights).all():
        raise ValueError("sample_weight holds NaN or infinity")
    if not weights.any():
        raise ValueError("every sample weight is zero, but some must not be")
    return as_vector(np.broadcast_to(weights, rows))


def as_mask(values: ArrayLike, rows: int) -> Mask:
    mask = np.asarray(values)
    if mask.dtype != np.bool_ or mask.shape != (rows,):
        raise ValueError(
            f"mask is of {mask.dtype} and has the shape {mask.shape}, but must have one boolean "
            f"for each of the {rows} fitted rows"
        )
    return np.ascontiguousarray(mask)
