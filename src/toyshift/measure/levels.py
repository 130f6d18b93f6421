"""What the paper's metrics give by chance, and the most that overlap can be expected to give."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from toyshift.measure.clusters import Density, core, density, overlap, shuffled
from toyshift.measure.plane import Cluster, Plane
from toyshift.measure.records import Undefined, Value, mean

KERNELS: dict[str, Callable[[Cluster], Density | Undefined]] = {
    "overlap_per_point": lambda cluster: cluster.of_core,
    "overlap_all_points_per_point": lambda cluster: cluster.of_all,
}
RANDOM_CLUSTERS = 3  # of each domain


def chance(plane: Plane, domains: Sequence[str], seed: int) -> dict[str, Any]:
    """Overlap with the classes paired at random, and density with a domain's points dealt to them at random."""
    if len(plane.pairs) < 2:
        reason = Undefined("it needs two classes")
        return dict.fromkeys(KERNELS, reason) | {"density": dict.fromkeys(domains, reason)}
    order = np.random.default_rng(seed).permutation(len(plane.pairs))
    wrong = [(plane.pairs[a][0], plane.pairs[b][1]) for a, b in zip(order, np.roll(order, 1), strict=True)]
    found = {key: mean(overlap(kernel(a), kernel(b))[1] for a, b in wrong) for key, kernel in KERNELS.items()}
    sides = zip(domains, zip(*plane.pairs, strict=True), strict=True)
    return found | {"density": {domain: _dealt_density(clusters, seed) for domain, clusters in sides}}


def ceiling(plane: Plane, seed: int) -> dict[str, Value]:
    """The overlap of two random halves of a cluster. Density has no ceiling: a cluster can shrink to a point."""
    clusters = [cluster for pair in plane.pairs for cluster in pair]
    return {key: mean(_of_halves(kernel(cluster), seed) for cluster in clusters) for key, kernel in KERNELS.items()}


def _of_halves(whole: Density | Undefined, seed: int) -> Value:
    if isinstance(whole, Undefined):
        return whole
    first, second = (replace(whole, points=half) for half in np.array_split(shuffled(whole.points, seed), 2))
    return overlap(first, second)[1]


def _dealt_density(clusters: Sequence[Cluster], seed: int) -> Value:
    present = [cluster.points for cluster in clusters if len(cluster.points)]
    if len(present) < 2:
        return Undefined("it needs two classes")
    dealt = np.array_split(shuffled(np.concatenate(present), seed), len(present))
    return mean(density(core(points)) for points in dealt[:RANDOM_CLUSTERS])
