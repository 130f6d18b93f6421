"""What the paper's metrics give by chance, and what overlap gives for identical domains."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from toyshift.measure.clusters import Density, core, density, hull_area, overlap, shuffled
from toyshift.measure.plane import Cluster, Plane
from toyshift.measure.records import Undefined, Value, mean
from toyshift.measure.threads import in_threads

OVERLAP = "overlap_all_points_per_point"
WRONG_PAIRS = 42  # all of them, up to seven classes
RANDOM_CLUSTERS = 3  # of each domain
ONE_CLASS = Undefined("it needs two classes")


def chance(plane: Plane, domains: Sequence[str], seed: int) -> dict[str, Any]:
    """Overlap with the classes paired at random, and density with a domain's points dealt to them at random."""
    overlaps = in_threads(lambda pair: overlap(pair[0].of_all, pair[1].of_all)[1], _wrong_pairs(plane, seed), "chance")
    densities = [_dealt_density([pair[side] for pair in plane.pairs], seed) for side in (0, 1)]
    return {OVERLAP: mean(overlaps) if overlaps else ONE_CLASS, "density": dict(zip(domains, densities, strict=True))}


def ceiling(plane: Plane, seed: int) -> dict[str, Value]:
    """The overlap of two random halves of a cluster. Density has no ceiling: a cluster can shrink to a point."""
    return {OVERLAP: mean(_of_halves(cluster.of_all, seed) for pair in plane.pairs for cluster in pair)}


def _wrong_pairs(plane: Plane, seed: int) -> list[tuple[Cluster, Cluster]]:
    """The classes stand in a random ring, and each meets the next few."""
    by_place = sorted(plane.pairs, key=lambda pair: [cluster.points.sum() for cluster in pair])  # whatever their names
    ring = [by_place[place] for place in np.random.default_rng(seed).permutation(len(by_place))]
    steps = range(1, 1 + min(len(ring) - 1, math.ceil(WRONG_PAIRS / len(ring))))
    return [(ring[place][0], ring[place - step][1]) for step in steps for place in range(len(ring))]


def _of_halves(whole: Density | Undefined, seed: int) -> Value:
    if isinstance(whole, Undefined):
        return whole
    first, second = (replace(whole, points=half) for half in np.array_split(shuffled(whole.points, seed), 2))
    return overlap(first, second)[1]


def _dealt_density(clusters: Sequence[Cluster], seed: int) -> Value:
    present = [cluster.points for cluster in clusters if len(cluster.points)]
    if len(present) < 2:
        return ONE_CLASS
    dealt = np.array_split(shuffled(np.concatenate(present), seed), len(present))
    return mean(density(kept, hull_area(kept)) for kept in map(core, dealt[:RANDOM_CLUSTERS]))
