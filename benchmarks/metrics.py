"""Density and overlap of 24 clusters: ours beside a plain SciPy and scikit-learn version, in CPU seconds.

python benchmarks/metrics.py [POINTS_PER_CLUSTER]
"""

import sys
import time

import numpy as np
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity

from toyshift.measure.embed import scaled
from toyshift.measure.plane import Plane


def plain_core(points: np.ndarray) -> np.ndarray:
    tree = minimum_spanning_tree(cdist(points, points, "euclidean") + 1)  # or SciPy drops the shortest edges
    low, high = np.quantile(tree.data, [0.025, 0.975])
    tree.data[tree.data > high + 1.5 * (high - low)] = 0
    tree.eliminate_zeros()
    piece = connected_components(tree, directed=False)[1]
    return points[piece == np.bincount(piece).argmax()]


def plain_overlap(first: np.ndarray, second: np.ndarray) -> float:
    search = GridSearchCV(KernelDensity(), {"bandwidth": np.logspace(-1, 0, 5)}, cv=5)
    return (search.fit(first).score(second) + search.fit(second).score(first)) / 2


def plain(points: np.ndarray, labels: np.ndarray, sides: np.ndarray) -> list[float]:
    rows = []
    for label in np.unique(labels):
        pair = [points[(labels == label) & (sides == side)] for side in (0, 1)]
        cores = [plain_core(cluster) for cluster in pair]
        densities = [len(core) / ConvexHull(core).volume for core in cores]
        rows.append([*densities, plain_overlap(*cores), plain_overlap(*pair)])
    return np.mean(rows, axis=0).tolist()


def ours(points: np.ndarray, labels: np.ndarray, sides: np.ndarray) -> list[float]:
    record = Plane(points, labels, sides).record(["toy", "web"])
    return [*record["density"].values(), record["overlap"], record["overlap_all_points"]]


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    labels, sides, _ = np.indices((12, 2, int(sys.argv[1]) if sys.argv[1:] else 1500)).reshape(3, -1)
    points = scaled(rng.normal(0, 8, (12, 2))[labels] + sides[:, None] + rng.standard_t(8, (len(labels), 2)))
    seconds, values = {}, {}
    for version in (ours, plain):
        start = time.process_time()
        values[version] = version(points, labels, sides)
        seconds[version] = time.process_time() - start
        print(f"{version.__name__}: {seconds[version]:.2f} s", flush=True)
    np.testing.assert_allclose(values[ours], values[plain], rtol=1e-5)
    print(f"{seconds[plain] / seconds[ours]:.0f} times as fast, with the same values")
