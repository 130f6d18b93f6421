"""Tests of the cluster metrics themselves: do they follow a known shift, and survive another layout or fewer points?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from toyshift.measure.alignment import Points, sampled, umaps
from toyshift.measure.embed import standardised
from toyshift.measure.levels import OVERLAP
from toyshift.measure.options import MeasureOptions
from toyshift.measure.plane import Plane
from toyshift.measure.records import Undefined, plain
from toyshift.measure.sample import capped, codes, half

DISTANCES = (0, 0.25, 0.5, 1, 2)  # in radii: the root mean square distance of a point from its class's centre
SHIFTED_POINTS = 100  # of each class
PAPERS_NEIGHBOURS, PAPERS_CLUSTER = 200, 1500


def audit(points: Points, domains: Sequence[str], options: MeasureOptions) -> dict[str, Any]:
    """Each variant is embedded once, with the first UMAP seed."""
    once = options.model_copy(update={"seeds": options.seeds[:1]})

    def metrics(points: Points, options: MeasureOptions = once) -> dict[str, Any]:
        layouts = umaps(standardised(points.features), options)
        if isinstance(layouts, Undefined):
            return dict.fromkeys(("density", OVERLAP), layouts)
        train = points[points.train]
        record = Plane(layouts[0][points.train], train.labels, train.sides, options.fold_seed).record(domains)
        return {key: record[key] for key in ("density", OVERLAP)}

    points = points[sampled(points, options)]
    other = once.model_copy(update={"layout": "lab" if options.layout == "adam" else "adam"})
    sizes = np.bincount(codes(points.labels[points.train], points.sides[points.train]))
    scaled = max(2, round(sizes.mean() * PAPERS_NEIGHBOURS / PAPERS_CLUSTER))
    # The paper's share of a cluster, or its number where the study itself has that share.
    neighbours = {"neighbours": PAPERS_NEIGHBOURS if options.neighbours == scaled else scaled}
    kept = half(codes(points.labels, points.sides, points.train), np.arange(len(points.labels)), options.sample_seed)
    moved = shifted(points[points.train & (points.sides == 1)], options.sample_seed)
    return plain(
        {
            "other_layout": metrics(points, other),
            "half_points": metrics(points[kept]),
            "other_neighbours": metrics(points, once.model_copy(update=neighbours)) | neighbours,
            "shifts": {"distance": DISTANCES, OVERLAP: [metrics(each)[OVERLAP] for each in moved]},
        }
    )


def shifted(points: Points, seed: int) -> list[Points]:
    """One domain made into two: half of each class moves along one random direction, by each of the distances."""
    points = points[capped(points.labels, points.groups, SHIFTED_POINTS, seed)]
    sides = half(points.labels, np.arange(len(points.labels)), seed).astype(int)
    classes = [points.features[points.labels == label] for label in np.unique(points.labels)]
    radius = np.sqrt(np.mean([features.var(axis=0).sum() for features in classes]))
    step = np.random.default_rng(seed).normal(size=points.features.shape[1])
    step *= radius / np.linalg.norm(step)
    return [
        replace(
            points, features=points.features + distance * np.outer(sides, step), sides=sides, assigned=points.labels
        )
        for distance in DISTANCES
    ]
