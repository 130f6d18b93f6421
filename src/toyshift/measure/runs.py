"""The records of a training run, from the arrays in its features.npz."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from toyshift.domains import DOMAINS
from toyshift.errors import UserError
from toyshift.measure.alignment import FEWEST_DISTINCT, Points, measure
from toyshift.measure.embed import scaled, standardised
from toyshift.measure.options import MeasureOptions, ProbeOptions
from toyshift.measure.probes import class_probe, object_probe, tsne, variances, view_probe
from toyshift.measure.records import FORMAT, Undefined, plain
from toyshift.measure.sample import capped, codes


def _finite(features: np.ndarray) -> np.ndarray:
    if not np.isfinite(features).all():
        raise UserError("The run's features hold NaN or infinite values, so there is nothing to measure.")
    return features


def measure_run(arrays: Mapping[str, np.ndarray], options: MeasureOptions) -> tuple[dict[str, Any], pd.DataFrame]:
    """The alignment record, and the first seed's UMAP (label, domain, group, split, x, y)."""
    labels, domains = arrays["labels"], arrays["domains"]
    points = Points(
        features=_finite(arrays["features"]),
        labels=labels,
        sides=(domains == DOMAINS[1]).astype(int),
        groups=codes(labels, domains, arrays["groups"]),
        assigned=arrays["assigned"],
        train=arrays["splits"] == "train",
    )
    return measure(points, DOMAINS, options)


def probe_run(
    arrays: Mapping[str, np.ndarray], options: ProbeOptions, domain: str
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The probe record, and a t-SNE of a sample of `domain` (label, domain, group, view, x, y)."""
    views = np.where(arrays["views"] == "", arrays["clips"], arrays["views"])  # Toybox names clips, but no views
    columns = [_finite(arrays["features"]), arrays["labels"], arrays["groups"], views, arrays["splits"]]
    parts = {name: [column[arrays["domains"] == name] for column in columns] for name in DOMAINS}
    record: dict[str, Any] = {"format": FORMAT, "options": options.model_dump(), "probe": {}, "variance": {}}
    with threadpool_limits(1):  # the order of sums, and so the record, is then the same on any number of cores
        for name, (features, labels, groups, _, splits) in parts.items():
            absent = None if len(features) else Undefined(f"the run has no {name} features")
            train = splits == "train"
            record["probe"][name] = absent or class_probe(features, labels, groups, train)
            record["variance"][name] = absent or variances(features[~train], labels[~train])
        features, labels, groups, views, _ = parts["toy"]
        for key, read in (("object", object_probe), ("view", view_probe)):
            toys = len(features) > 0
            record[key] = read(features, labels, groups, views, options.seed) if toys else record["probe"]["toy"]
        features, labels, groups, views, _ = parts[domain]
        rows = capped(np.zeros(len(labels)), labels, options.tsne_points, options.seed)  # spread over the classes
        if len(np.unique(features[rows], axis=0)) < FEWEST_DISTINCT:
            rows = rows[:0]
        layout = scaled(tsne(standardised(features[rows]), options.seed)).round(4) if len(rows) else np.empty((0, 2))
    embedding = pd.DataFrame({"label": labels[rows], "domain": domain, "group": groups[rows], "view": views[rows]})
    return plain(record), embedding.assign(x=layout[:, 0], y=layout[:, 1])
