"""Times the GPU beside a tiled float32 cuBLAS product with top-k selection, through PyTorch.

A search starts with the queries on the host and ends with the answers there. It also checks that
the GPU's answers are the processor's. Install a release build first, and PyTorch.
"""

import argparse
from functools import partial
from typing import Any

import numpy as np
import torch
from timing import fastest

import knn_rs

# The baseline gets the best of these numbers of queries and points in one product.
TILES = [(256, 1 << 20), (1024, 1 << 20), (4096, 1 << 20), (2048, 1 << 17), (10_000, 1 << 16)]


def upload(points: Any) -> tuple[Any, Any]:
    on_gpu = torch.from_numpy(points).cuda()
    squares = torch.linalg.vector_norm(on_gpu, dim=1).square()
    torch.cuda.synchronize()
    return on_gpu, squares


def baseline(index: tuple[Any, Any], queries: Any, k: int, tile: tuple[int, int]) -> Any:
    answers = []
    for some in torch.from_numpy(queries).cuda().split(tile[0]):
        scores, rows = [], []
        for first in range(0, len(index[0]), tile[1]):
            points, squares = (array[first : first + tile[1]] for array in index)
            best = torch.addmm(squares, -2 * some, points.T).topk(k, largest=False, sorted=False)
            scores.append(best.values)
            rows.append(best.indices + first)
        best = torch.cat(scores, 1).topk(k, largest=False)
        distances = (best.values + some.square().sum(1, keepdim=True)).clamp(min=0).sqrt()
        answers.append((distances, torch.cat(rows, 1).gather(1, best.indices)))
    return [torch.cat(parts).cpu().numpy() for parts in zip(*answers, strict=True)]


def products_alone(points: Any, queries: Any) -> None:
    """No search that is built on a float32 product can be faster than this."""
    for some in queries.split(2048):
        torch.mm(some, points.T)
    torch.cuda.synchronize()


def compare(points: Any, queries: Any) -> None:
    cpu, gpu = (knn_rs.NearestNeighbors(algorithm="brute", device=on) for on in ("cpu", "cuda"))
    fits = [fastest(partial(fit, points)) for fit in (cpu.fit, gpu.fit, upload)]
    index = upload(points)
    products = fastest(partial(products_alone, index[0], torch.from_numpy(queries).cuda()))
    print(f"{points.shape}: fit on the processor, on the GPU, baseline", *milliseconds(fits))
    print("  the baseline's products alone", *milliseconds([products]))
    for k in (10, 100):
        assert np.array_equal(gpu.kneighbors(queries, k), cpu.kneighbors(queries, k))
        times = [fastest(partial(model.kneighbors, queries, k)) for model in (cpu, gpu)]
        theirs, tile = min((fastest(partial(baseline, index, queries, k, t)), t) for t in TILES)
        is_same = baseline(index, queries, k, tile)[1] == gpu.kneighbors(queries, k)[1]
        operations = 2 * points.size * len(queries)
        print(
            f"  k {k}: processor, GPU, baseline",
            *milliseconds([*times, theirs]),
            f"{theirs / times[1]:.1f}x, {operations / times[1] / 1e12:.0f} TOPS.",
            f"The baseline's tile is {tile}, and {(~is_same.all(1)).sum()} of its answers differ.",
        )


def milliseconds(seconds: list[float]) -> list[str]:
    return [f"{1e3 * time:.1f} ms" for time in seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--queries", type=int, default=10_000)
    parser.add_argument("--columns", type=int, nargs="+", default=[128, 768])
    options = parser.parse_args()
    # TF32 would round the products to 10 bits.
    torch.set_float32_matmul_precision("highest")
    print(torch.cuda.get_device_name())
    for columns in options.columns:
        shape = (options.points + options.queries, columns)
        rows = np.random.default_rng(columns).standard_normal(shape, np.float32)
        compare(rows[: options.points], rows[options.points :])


if __name__ == "__main__":
    main()
