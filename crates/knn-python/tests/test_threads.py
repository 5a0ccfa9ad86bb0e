import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from knn_rs import DBSCAN, NearestNeighbors
from samples import POINTS


def search_everything(n_jobs=None):
    return NearestNeighbors(n_jobs=n_jobs).fit(np.tile(POINTS, (100, 1))).kneighbors(POINTS)[1]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("n_jobs", [None, 1, -2, 99])
def test_any_number_of_jobs_gives_the_same_answer_even_after_a_fork(n_jobs):
    expected = search_everything()
    np.testing.assert_array_equal(search_everything(n_jobs), expected)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(search_everything, [n_jobs]).get(timeout=120)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda points: (
            NearestNeighbors(p=2.5, algorithm="brute").fit(points[:9000]).kneighbors(points)
        ),
        lambda points: (
            NearestNeighbors(metric="canberra", n_jobs=1).fit(points[:9000]).kneighbors(points)
        ),
        lambda points: NearestNeighbors(metric=lambda a, b: 1).fit(points).kneighbors(),
        lambda points: DBSCAN(metric="manhattan", algorithm="brute", eps=2).fit(points),
    ],
)
def test_ctrl_c_stops_a_long_call(call):
    """Each would take minutes. The timer can fire only if the call has released the GIL."""
    points = np.random.default_rng(0).random((1_000_000, 8))
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call(points)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert search_everything().shape == (len(POINTS), 5)


def threads_started_by(code, **environment):
    script = f"""
import os, numpy, knn_rs
before = len(os.listdir("/proc/self/task"))
{code}
print(len(os.listdir("/proc/self/task")) - before)
"""
    others = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    return int(subprocess.check_output([sys.executable, "-c", script], env=others | environment))


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_omp_num_threads_limits_the_threads():
    code = "knn_rs.NearestNeighbors().fit(numpy.random.rand(50_000, 3)).kneighbors()"
    assert threads_started_by(code, OMP_NUM_THREADS="1") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_loading_and_asking_a_small_model_starts_no_thread(tmp_path):
    path = str(tmp_path / "small.knn")
    NearestNeighbors().fit(POINTS).save(path)
    assert threads_started_by(f"knn_rs.load({path!r}).kneighbors({POINTS[:1].tolist()})") == 0
