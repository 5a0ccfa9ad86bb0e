"""Generated CSV files for timing the command."""

import sys

from timing import run

COLUMNS = 10


def write(rows: int) -> None:
    """Writes `train.csv` and, without the target, `new.csv`."""
    # In a process of its own, because a child's peak memory starts from its parent's.
    run(sys.executable, __file__, str(rows))


def _write_here(rows: int) -> None:
    """Correlated columns of several scales, in five classes that overlap."""
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(0)
    classes = random.integers(5, size=2 * rows)
    hidden = random.normal(size=(5, 4))[classes] + random.normal(size=(2 * rows, 4))
    values = hidden @ random.normal(size=(4, COLUMNS)) + random.normal(0, 0.2, (2 * rows, COLUMNS))
    table = pd.DataFrame((values * 2.0 ** np.arange(COLUMNS)).round(4)).add_prefix("x")
    train = table[:rows].assign(kind=np.array(list("abcde"))[classes[:rows]])
    train.to_csv("train.csv", index=False)
    table[rows:].to_csv("new.csv", index=False)


if __name__ == "__main__":
    _write_here(int(sys.argv[1]))
