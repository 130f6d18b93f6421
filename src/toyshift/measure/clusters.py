"""The paper's geometry of one cluster in the plane: its core, its area and its kernel density."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import ConvexHull, Delaunay, QhullError
from scipy.spatial.distance import cdist

from toyshift.measure.records import Undefined, Value

BANDWIDTHS = np.logspace(-1, 0, 5)
FOLDS = 5
BLOCK = 2**16  # distances held at once, so that they stay in the cache
NO_UNDERFLOW = 13  # bandwidths from the origin on each axis: exp(-4 * 13**2) is still a float


def spanning_tree(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Euclidean minimum spanning tree: n - 1 pairs of row numbers, and their lengths."""
    try:
        mesh = Delaunay(points)  # holds the tree among its edges
        sides = mesh.simplices[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        pairs = np.vstack([sides, mesh.coplanar[:, [0, 2]]])  # duplicates are in no triangle: join each to its twin
    except QhullError:  # all on a line, where the tree joins them in order
        order = np.argsort(points[:, np.ptp(points, axis=0).argmax()])
        pairs = np.column_stack([order[:-1], order[1:]])
    pairs = np.column_stack(np.divmod(np.unique(np.sort(pairs).astype(int) @ [len(points), 1]), len(points)))
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    # SciPy reads a weight of 0 as no edge. Ranks from 1 give the same tree.
    order = np.argsort(lengths, kind="stable")
    tree = minimum_spanning_tree(_graph(pairs[order], len(points)))
    chosen = order[tree.data.astype(int) - 1]
    return pairs[chosen], lengths[chosen]


def _graph(pairs: np.ndarray, size: int) -> coo_array:
    return coo_array((np.arange(1.0, len(pairs) + 1), tuple(pairs.T.astype(np.int32))), shape=(size, size))


def core(points: np.ndarray) -> np.ndarray:
    """The largest piece that is left when the tree's outlying edges are cut."""
    if len(points) < 3:
        return points
    pairs, lengths = spanning_tree(points)
    low, high = np.quantile(lengths, [0.025, 0.975])
    kept = lengths <= (high + 1.5 * (high - low)) * (1 + 1e-9)  # edges that are equal but for rounding all stay
    _, piece = connected_components(_graph(pairs[kept], len(points)), directed=False)
    return points[piece == np.bincount(piece).argmax()]


def hull_area(points: np.ndarray) -> Value:
    if len(points) < 3:
        return Undefined("fewer than 3 points")
    try:
        return float(ConvexHull(points).volume)  # in the plane, `area` is the perimeter
    except QhullError:
        return Undefined("the points are collinear or identical")


def density(points: np.ndarray, area: Value) -> Value:
    return area if isinstance(area, Undefined) else len(points) / area


def _distances(queries: np.ndarray, points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For blocks of queries: the least squared distance of each, and by how much the others exceed it."""
    step = max(1, BLOCK // len(points))
    for start in range(0, len(queries), step):
        squared = cdist(queries[start : start + step], points, "sqeuclidean")
        least = squared.min(axis=1)
        squared -= least[:, None]
        yield least, squared


def _log_density(least: np.ndarray, excess: np.ndarray, bandwidth: float) -> np.ndarray:
    """Log-sum-exp about the nearest point, whose term is 1: exact however far away the query lies."""
    variance = float(bandwidth) ** 2
    terms = excess * (-0.5 / variance)
    np.maximum(terms, -80, out=terms)  # these add nothing to 1, and underflow is slow
    total = np.exp(terms, out=terms).sum(axis=1)
    return np.log(total, dtype=np.float64) - least / (2 * variance) - np.log(2 * np.pi * variance * excess.shape[1])


@dataclass(frozen=True)
class Density:
    """A Gaussian kernel density estimate."""

    points: np.ndarray
    bandwidth: float

    def log_at(self, queries: np.ndarray) -> np.ndarray:
        return np.concatenate([_log_density(*block, self.bandwidth) for block in _distances(queries, self.points)])


def shuffled(points: np.ndarray, seed: int) -> np.ndarray:
    """Sorted first, so that any order of rows gives the same."""
    return np.random.default_rng(seed).permutation(points[np.lexsort(points.T)])


def fit_density(points: np.ndarray, fold_seed: int | None = None, grid: np.ndarray = BANDWIDTHS) -> Density | Undefined:
    """With the bandwidth that is likeliest under cross-validation. Without a seed, each fold is a run of rows."""
    if len(points) < FOLDS:
        return Undefined(f"fewer than {FOLDS} points")
    if fold_seed is not None:
        points = shuffled(points, fold_seed)
    narrowest = _likelihoods(points, grid[:1])
    # No density exceeds its kernel's peak, which rules out the wider kernels for most clusters.
    peaks = -len(points) * np.log(2 * np.pi * grid[1:] ** 2)
    rivals = grid[1:][peaks > narrowest]
    likelihoods = [*narrowest, *_likelihoods(points, rivals)] if len(rivals) else narrowest
    return Density(points, float(grid[np.argmax(likelihoods)]))


def _likelihoods(points: np.ndarray, bandwidths: np.ndarray) -> np.ndarray:
    total = np.zeros(len(bandwidths))
    for fold in np.array_split(np.arange(len(points)), FOLDS):
        for least, excess in _distances(points[fold], np.delete(points, fold, axis=0)):
            excess = excess.astype(np.float32)  # ample for choosing among five
            total += [_log_density(least, excess, bandwidth).sum() for bandwidth in bandwidths]
    return total


def overlap(first: Density | Undefined, second: Density | Undefined) -> tuple[Value, Value]:
    """Each cluster's log density under the other, averaged over both directions: summed, and per point."""
    if isinstance(first, Undefined):
        return first, first
    if isinstance(second, Undefined):
        return second, second
    there, back = _under_each_other(first, second)
    return (there.sum() + back.sum()) / 2, (there.mean() + back.mean()) / 2


def _under_each_other(first: Density, second: Density) -> tuple[np.ndarray, np.ndarray]:
    """The first's log density at the second's points, and the reverse. One kernel matrix serves both where it can."""
    ours, theirs = first.points / first.bandwidth, second.points / second.bandwidth
    if first.bandwidth != second.bandwidth or max(abs(ours).max(), abs(theirs).max()) > NO_UNDERFLOW:
        return first.log_at(second.points), second.log_at(first.points)
    left = np.column_stack([ours, -(ours**2).sum(axis=1) / 2, np.ones(len(ours))])
    right = np.vstack([theirs.T, np.ones(len(theirs)), -(theirs**2).sum(axis=1) / 2])
    at_ours, at_theirs = [], np.zeros(len(theirs))
    for block in np.array_split(left, 1 + len(ours) * len(theirs) // BLOCK):
        kernel = block @ right  # minus half the squared distances
        np.exp(kernel, out=kernel)
        at_ours.append(kernel.sum(axis=1))
        at_theirs += kernel.sum(axis=0)
    area = 2 * np.pi * first.bandwidth**2
    return np.log(at_theirs / (area * len(ours))), np.log(np.concatenate(at_ours) / (area * len(theirs)))
