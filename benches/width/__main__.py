"""Times each feature through Rust, Python and the command, beside scikit-learn and SciPy.

It needs cargo, matplotlib, and a release build of the package: `pip install ./crates/knn-python`.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import jobs
import numpy as np
import programs
from cases import CASES, Case

sys.path.append(str(Path(__file__).parents[1]))
from timing import fastest


def compare(case: Case, folder: Path, start_up: float) -> str:
    data = case.data()
    best, peer = min((fastest(work), name) for name, work in jobs.peers(case, data, folder))
    python, rust, command = jobs.ours(case, data, folder), None, None
    if programs.supports(case):
        programs.write(case, data, folder)
        rust, command = (
            programs.rust_seconds(case, data, folder),
            programs.command(case, data, folder),
        )
        start_up += fastest(
            lambda: np.load(folder / ("queries.npy" if case.job == "load" else "points.npy"))
        )
    times = [
        (best, rust),
        (best, python and fastest(python)),
        (best + start_up, command and fastest(command)),
    ]
    leads = [f"{theirs / mine:.1f}" if mine else "" for theirs, mine in times]
    return f"| {case} | {peer} {best * 1e3:,.{3 if best < 0.01 else 0}f} | {' | '.join(leads)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the cases that match it")
    pattern = parser.parse_args().pattern
    warnings.simplefilter("ignore")
    start_up = fastest(lambda: subprocess.run([sys.executable, "-c", "import sklearn.neighbors"]))
    print(f"The command's peer also takes {start_up * 1e3:.0f} ms to start, and reads its file.\n")
    print("| Job | Points | Queries | k | Fastest peer, ms | Rust | Python | Command |")
    print("| --- | --- |" + " ---: |" * 6)
    for case in CASES:
        if re.search(pattern, str(case)):
            with tempfile.TemporaryDirectory() as folder:
                print(compare(case, Path(folder), start_up), flush=True)


main()
