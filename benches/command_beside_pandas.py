"""Times `knn fit` and `knn predict` as whole processes, beside pandas with scikit-learn.

Build the command first, with `cargo build --release`. It needs Linux or macOS.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

KNN = str(Path(__file__).resolve().parent.parent / "target/release/knn")
ROWS, COLUMNS = 1_000_000, 10

FIT = """
import joblib, pandas as pd
from sklearn import neighbors, pipeline, preprocessing
table = pd.read_csv("train.csv")
steps = preprocessing.StandardScaler(), neighbors.KNeighborsClassifier(5, n_jobs=-1)
joblib.dump(pipeline.make_pipeline(*steps).fit(table.iloc[:, :-1], table.iloc[:, -1]), "peer")
"""
PREDICT = """
import sys, joblib, pandas as pd
predictions = joblib.load("peer").predict(pd.read_csv("new.csv"))
pd.DataFrame({"prediction": predictions}).to_csv(sys.stdout, index_label="row")
"""


def write_tables() -> None:
    """Correlated columns of several scales, in five classes that overlap."""
    random = np.random.default_rng(0)
    classes = random.integers(5, size=2 * ROWS)
    hidden = random.normal(size=(5, 4))[classes] + random.normal(size=(2 * ROWS, 4))
    values = hidden @ random.normal(size=(4, COLUMNS)) + random.normal(0, 0.2, (2 * ROWS, COLUMNS))
    table = pd.DataFrame((values * 2.0 ** np.arange(COLUMNS)).round(4)).add_prefix("x")
    table[:ROWS].assign(kind=np.array(list("abcde"))[classes[:ROWS]]).to_csv(
        "train.csv", index=False
    )
    table[ROWS:].to_csv("new.csv", index=False)
    Path("one.csv").write_text("5.1,3.5,1.4,0.2\n")


def run(*command: str, output: str = os.devnull) -> tuple[float, float]:
    """The seconds and the peak megabytes of a process."""
    with open(output, "w") as out:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command} failed")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def compare(job: str, ours: list[str], theirs: str, rounds: int) -> None:
    mine = min(run(KNN, *ours, output="ours.csv") for _ in range(5))
    peer = min(run(sys.executable, "-c", theirs, output="peer.csv") for _ in range(rounds))
    cells = f"{mine[0]:.2f} | {mine[1]:.0f} | {peer[0]:.2f} | {peer[1]:.0f}"
    print(f"| `{job}` | {cells} | {peer[0] / mine[0]:.1f} |", flush=True)


def main() -> None:
    if sys.argv[1:] == ["tables"]:
        return write_tables()
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).resolve()
        os.chdir(folder)
        # In a process of its own, because a child's peak memory starts from its parent's.
        run(sys.executable, str(script), "tables")
        print("| Job | Ours, s | MB | Peer, s | MB | Lead |\n| --- |" + " ---: |" * 5)
        compare("fit -k 5", ["fit", "train.csv", "-k", "5", "-o", "model"], FIT, 3)
        compare("predict", ["predict", "model", "new.csv"], PREDICT, 1)
        same = pd.read_csv("ours.csv").prediction == pd.read_csv("peer.csv").prediction
        print(f"\nThe predictions agree on {same.mean():.1%}: the tie rules and scalings differ.")
        run(KNN, "fit", "iris", "-o", "small")
        times = [run(KNN, "predict", "small", "one.csv")[0] for _ in range(101)]
        print(f"One row from a small model takes {statistics.median(times) * 1e3:.1f} ms.")


if __name__ == "__main__":
    main()
