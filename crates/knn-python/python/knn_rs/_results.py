"""Neighbours in the forms that scikit-learn gives them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix
from sklearn import get_config

from knn_rs._types import Floats, Graph, Mode, Ragged, Rows, Sparse


def even_graph(distances: Floats, rows: Rows) -> Graph:
    offsets = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int64)
    return offsets, rows.ravel(), distances.ravel()


def ragged(offsets: Rows, values: NDArray[Any]) -> Ragged:
    """Each query's part of `values`, as a view."""
    ends = offsets.tolist()
    return np.fromiter(map(values.__getitem__, map(slice, ends, ends[1:])), object, len(ends) - 1)


def sparse(graph: Graph, columns: int, mode: Mode) -> Sparse:
    offsets, rows, values = graph
    if mode == "connectivity":
        values.fill(1)
    container = csr_array if get_config().get("sparse_interface") == "sparray" else csr_matrix
    return container((values, rows, offsets), shape=(len(offsets) - 1, columns))
