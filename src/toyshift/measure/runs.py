"""The records of a training run, from the arrays in its features.npz."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from toyshift.domains import DOMAINS, Domain
from toyshift.errors import UserError
from toyshift.measure import probes
from toyshift.measure.alignment import ASSIGNED, FEWEST_DISTINCT, Layouts, Points, Sample, plane_metrics, umaps
from toyshift.measure.audit import audit
from toyshift.measure.embed import scaled, standardised
from toyshift.measure.fullspace import full_space
from toyshift.measure.options import MeasureOptions, ProbeOptions, RunOptions
from toyshift.measure.records import FORMAT, Undefined, plain
from toyshift.measure.sample import capped, codes

Scored = tuple[dict[str, Any], dict[str, pd.DataFrame]]  # a record, and the tables beside it by name


def _finite(features: np.ndarray) -> np.ndarray:
    if not np.isfinite(features).all():
        raise UserError("The run's features hold NaN or infinite values, so there is nothing to measure.")
    return features


def measure_run(arrays: Mapping[str, np.ndarray], options: RunOptions, audited: bool = False) -> Scored:
    labels, domains = arrays["labels"], arrays["domains"]
    points = Points(
        features=_finite(arrays["features"]),
        labels=labels,
        sides=(domains == DOMAINS[1]).astype(int),
        groups=codes(labels, domains, arrays["groups"]),
        assigned=arrays["assigned"],
        train=arrays["splits"] == "train",
    )
    if options.test_cap is not None:
        few = capped(codes(labels, domains, points.train), points.groups, options.test_cap, options.sample_seed)
        points = points[np.union1d(few, np.flatnonzero(points.train))]
    sample = Sample(points, options)
    layouts, train = umaps(sample.points.features, options), sample.points[sample.points.train]

    def space(labels: np.ndarray) -> dict[str, Any] | Undefined:
        return sample.collapse or full_space(train.features, labels, train.sides, train.groups, options.sample_seed)

    values = plane_metrics(sample.points, layouts, DOMAINS, options) | {"full_space": space(train.labels)}
    values["assigned_full_space"] = space(train.assigned) if train.relabelled else values["full_space"]
    record = sample.record(DOMAINS, values, no_umap=layouts if isinstance(layouts, Undefined) else None)
    if audited:
        record["audit"] = audit(points, DOMAINS, options)
    return record, {"embedding": _embedding(sample.points, layouts)}


def _axes(place: int) -> list[str]:
    """The columns of the layout of the UMAP seed in this place of the list."""
    return [f"{axis}{place or ''}" for axis in "xy"]


def _embedding(points: Points, layouts: Layouts) -> pd.DataFrame:
    """The points in every seed's layout. Without one, no rows."""
    columns = {"label": points.labels, "domain": np.array(DOMAINS)[points.sides], "group": points.groups}
    columns["split"] = np.where(points.train, "train", "test")
    if isinstance(layouts, Undefined):
        layouts = [np.full((len(points.labels), 2), np.nan)]
    for place, layout in enumerate(layouts):
        columns |= dict(zip(_axes(place), layout.T, strict=True))
    return pd.DataFrame(columns | {"assigned": points.assigned}).dropna()


def plane_values(embedding: pd.DataFrame, options: MeasureOptions) -> dict[str, Any]:
    """The cluster metrics of each layout in a stored embedding. Release 0.1 stored one, and no assigned labels."""
    columns = map(_axes, range(len(options.seeds)))
    layouts = [embedding[[x, y]].to_numpy() for x, y in columns if x in embedding]
    points = Points(
        features=layouts[0],
        labels=embedding["label"].to_numpy(str),
        sides=(embedding["domain"] == DOMAINS[1]).to_numpy(int),
        groups=embedding["group"].to_numpy(int),
        assigned=embedding.get("assigned", embedding["label"]).to_numpy(str),
        train=(embedding["split"] == "train").to_numpy(),
    )
    values = plain(plane_metrics(points, layouts, DOMAINS, options)["per_seed"])
    return {key: each for key, each in values.items() if "assigned" in embedding or key not in ASSIGNED}


def probe_run(arrays: Mapping[str, np.ndarray], options: ProbeOptions, domain: Domain, across: bool = False) -> Scored:
    """With each object's answers, and a t-SNE of a sample of `domain`. `across` adds probes between the domains."""
    views = np.where(arrays["views"] == "", arrays["clips"], arrays["views"])  # Toybox names clips, but no views
    both = probes.Images(
        _finite(arrays["features"]), arrays["labels"], arrays["groups"], views, arrays["splits"] == "train"
    )
    images = {name: both[arrays["domains"] == name] for name in DOMAINS}
    answers = {}

    def score(name: str, side: Domain, read: Callable[[probes.Images], probes.Reading]) -> dict[str, Any] | Undefined:
        if not len(images[side].labels):
            return Undefined(f"the run has no {side} features")
        found = read(images[side])
        if len(found.answers):
            answers[name] = found.by_object()
        return found.summary

    with threadpool_limits(1):  # the order of sums, and so the record, is then the same on any number of cores
        record = {
            "format": FORMAT,
            "options": options.model_dump(),
            "probe": {name: score(f"{name}_probe", name, probes.class_probe) for name in DOMAINS},
            "variance": {name: score(f"{name}_within", name, probes.variances) for name in DOMAINS},
            "object": score("object", "toy", partial(probes.object_probe, seed=options.seed)),
            "view": score("view", "toy", partial(probes.view_probe, seed=options.seed)),
            "view_neighbour": score("view_neighbour", "toy", probes.view_neighbour),
        }
        if across:
            record["across"] = {
                name: score(f"{name}_across", name, partial(probes.across_probe, other=images[other]))
                for name, other in zip(DOMAINS, reversed(DOMAINS), strict=True)
            }
        record["answers"] = list(answers)
        tables = {"embedding": _tsne(images[domain], domain, options)}
    if answers:
        tables["answers"] = pd.concat(answers, names=["score"]).reset_index()
    return plain(record), tables


def _tsne(images: probes.Images, domain: Domain, options: ProbeOptions) -> pd.DataFrame:
    rows = capped(np.zeros(len(images.labels)), images.labels, options.tsne_points, options.seed)  # spread over classes
    shown = images[rows if len(np.unique(images.features[rows], axis=0)) >= FEWEST_DISTINCT else rows[:0]]
    layout = np.empty((0, 2))
    if len(shown.labels):
        layout = scaled(probes.tsne(standardised(shown.features), options.seed)).round(4)
    embedding = pd.DataFrame({"label": shown.labels, "domain": domain, "group": shown.groups, "view": shown.views})
    return embedding.assign(x=layout[:, 0], y=layout[:, 1])
