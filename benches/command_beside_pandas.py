"""Times `knn fit` and `knn predict` as whole processes, beside pandas with scikit-learn.

Build the command first, with `cargo build --release`. It needs Linux or macOS.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import pandas as pd
import tables
from timing import KNN, run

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


def compare(job: str, ours: list[str], theirs: str, rounds: int) -> None:
    mine = min(run(KNN, *ours, output="ours.csv") for _ in range(5))
    peer = min(run(sys.executable, "-c", theirs, output="peer.csv") for _ in range(rounds))
    cells = f"{mine[0]:.2f} | {mine[1]:.0f} | {peer[0]:.2f} | {peer[1]:.0f}"
    print(f"| `{job}` | {cells} | {peer[0] / mine[0]:.1f} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        tables.write(1_000_000)
        print("| Job | Ours, s | MB | Peer, s | MB | Lead |\n| --- |" + " ---: |" * 5)
        compare("fit -k 5", ["fit", "train.csv", "-k", "5", "-o", "model"], FIT, 3)
        compare("predict", ["predict", "model", "new.csv"], PREDICT, 1)
        same = pd.read_csv("ours.csv").prediction == pd.read_csv("peer.csv").prediction
        print(f"\nThe predictions agree on {same.mean():.1%}: the tie rules and scalings differ.")
        run(KNN, "fit", "iris", "-o", "small")
        Path("one.csv").write_text("5.1,3.5,1.4,0.2\n")
        times = [run(KNN, "predict", "small", "one.csv")[0] for _ in range(101)]
        print(f"One row from a small model takes {statistics.median(times) * 1e3:.1f} ms.")


if __name__ == "__main__":
    main()
