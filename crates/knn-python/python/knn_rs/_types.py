"""Names for the types that the package passes around."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Data: TypeAlias = Any
"""An array, nested lists, a data frame or a sparse matrix."""

Sparse: TypeAlias = Any
"""A SciPy matrix or array in CSR form."""

Points: TypeAlias = NDArray[np.number[Any]]
Floats: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

Ragged: TypeAlias = NDArray[np.object_]
"""An array for each query."""

Graph: TypeAlias = tuple[Rows, Rows, Floats]
"""Each query's offset, then the rows and the distances of all their neighbours."""

Wanted: TypeAlias = tuple[int | None, Floats | None, Mask | None]
"""k, or else one radius or one for each query; and the rows that may be found."""

Algorithm: TypeAlias = Literal["auto", "ball_tree", "brute", "kd_tree"]
Mode: TypeAlias = Literal["connectivity", "distance"]
Metric: TypeAlias = str | Callable[..., float]
MetricParams: TypeAlias = dict[str, Any] | None
Weights: TypeAlias = Literal["uniform", "distance", "gaussian"] | Callable[[Any], Any] | None
ClassWeight: TypeAlias = Literal["balanced"] | dict[Any, float] | list[dict[Any, float]] | None
TieBreak: TypeAlias = Literal["lowest_label", "nearest"]
