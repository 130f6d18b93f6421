"""The paper's density and overlap, for every class of one scaled 2-D layout."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from toyshift.measure.clusters import Density, core, density, fit_density, hull_area, overlap
from toyshift.measure.records import Undefined, Value, defined, mean, plain
from toyshift.measure.threads import in_threads

OVERLAPS = ("overlap", "overlap_per_point", "overlap_all_points", "overlap_all_points_per_point")
PER_DOMAIN = ("density", "share_kept", "bandwidth")
MATRIX_CLASSES = 200
POOLED_POINTS = 1500  # of each domain, as in one of the paper's clusters


@dataclass(frozen=True)
class Cluster:
    """One class in one domain."""

    points: np.ndarray
    record: dict[str, Any]
    of_core: Density | Undefined
    of_all: Density | Undefined


def cluster(points: np.ndarray, fold_seed: int | None = None) -> Cluster:
    if not len(points):
        absent = Undefined("the class is in one domain only")
        return Cluster(points, {"n": 0, "core": 0, **dict.fromkeys(("hull_area", *PER_DOMAIN), absent)}, absent, absent)
    kept = core(points)
    area, of_core = hull_area(kept), fit_density(kept, fold_seed)
    record = {
        "n": len(points),
        "core": len(kept),
        "hull_area": area,
        "density": density(kept, area),
        "share_kept": len(kept) / len(points),
        "bandwidth": of_core if isinstance(of_core, Undefined) else of_core.bandwidth,
    }
    return Cluster(points, record, of_core, of_core if len(kept) == len(points) else fit_density(points, fold_seed))


class Plane:
    """The clusters of one layout. `sides` is 0 for a point of the first domain and 1 for one of the second."""

    def __init__(self, points: np.ndarray, labels: np.ndarray, sides: np.ndarray, fold_seed: int | None = None) -> None:
        names, numbers = np.unique(labels, return_inverse=True)
        self.names: list[str] = names.tolist()
        self.pairs = in_threads(
            lambda number: [cluster(points[(numbers == number) & (sides == side)], fold_seed) for side in (0, 1)],
            range(len(names)),
            "clusters",
        )

    def record(self, domains: Sequence[str]) -> dict[str, Any]:
        """Means over the classes where each value is defined, how many those are, and every class's own values."""

        def row(pair: list[Cluster]) -> dict[str, Any]:
            first, second = pair
            of_cores = overlap(first.of_core, second.of_core)
            pruned = first.of_all is not first.of_core or second.of_all is not second.of_core
            values = (*of_cores, *(overlap(first.of_all, second.of_all) if pruned else of_cores))
            return {domains[0]: first.record, domains[1]: second.record, **dict(zip(OVERLAPS, values, strict=True))}

        rows = in_threads(row, self.pairs, "overlap")
        return {
            **{key: {domain: mean(row[domain][key] for row in rows) for domain in domains} for key in PER_DOMAIN},
            **{key: mean(row[key] for row in rows) for key in OVERLAPS},
            "classes_covered": {
                "of": len(rows),
                "density": {domain: len(defined(row[domain]["density"] for row in rows)) for domain in domains},
                **{key: len(defined(row[key] for row in rows)) for key in ("overlap", "overlap_all_points")},
            },
            "classes": dict(zip(self.names, rows, strict=True)),
        }

    def matrix(self) -> dict[str, Any] | Undefined:
        """Overlap per point of the cores of every pair of classes; the first domain's are the rows."""
        if len(self.names) > MATRIX_CLASSES:
            return Undefined(f"there are more than {MATRIX_CLASSES} classes")
        values = in_threads(
            lambda row: [overlap(row[0].of_core, column[1].of_core)[1] for column in self.pairs],
            self.pairs,
            "matrix",
        )
        return {"classes": self.names, "values": plain(values, digits=4)}


def pooled_overlap(points: np.ndarray, sides: np.ndarray, seed: int) -> Value:
    """Overlap per point of the two whole domains, unpruned. Shuffled, or each fold would hold out whole classes."""
    rng = np.random.default_rng(seed)
    return overlap(*(fit_density(rng.permutation(points[sides == side])[:POOLED_POINTS]) for side in (0, 1)))[1]
