from typing import Any, final

import numpy as np
from numpy.typing import NDArray

@final
class Index:
    def __new__(
        cls, points: NDArray[np.floating[Any]], metric: str, p: float, algorithm: str, k: int
    ) -> Index: ...
    def nearest(
        self, queries: NDArray[np.floating[Any]], k: int
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]: ...
