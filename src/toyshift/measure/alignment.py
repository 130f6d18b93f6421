"""All measures of one feature space, as one record. Training runs and `toyshift.score` both come through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from toyshift.measure.embed import layouts, scaled, standardised
from toyshift.measure.fullspace import SHOTS, full_space
from toyshift.measure.options import MeasureOptions
from toyshift.measure.plane import OVERLAPS, PER_DOMAIN, Plane, pooled_overlap
from toyshift.measure.records import FORMAT, Undefined, Value, defined, listed, mean, plain
from toyshift.measure.sample import capped, codes

FEWEST_DISTINCT = 10  # UMAP would invent the structure of fewer
ASSIGNED = tuple(f"assigned_{key}" for key in OVERLAPS)
HEADLINES = (*OVERLAPS, *ASSIGNED, "pooled_overlap_per_point")


@dataclass(frozen=True)
class Points:
    """A matrix, and what is known of each row."""

    features: np.ndarray
    labels: np.ndarray
    sides: np.ndarray  # 0 for the first domain, 1 for the second
    groups: np.ndarray  # integers; rows that share one are not independent
    assigned: np.ndarray  # the class that a row was labelled as in training
    train: np.ndarray  # the other rows are embedded, but not measured

    def __getitem__(self, rows: np.ndarray) -> "Points":
        return Points(**{name: column[rows] for name, column in vars(self).items()})

    @property
    def relabelled(self) -> bool:
        return bool((self.assigned != self.labels).any())


def sampled(points: Points, options: MeasureOptions) -> np.ndarray:
    """The rows to embed: training points up to the cap, and all others."""
    rows = capped(codes(points.labels, points.sides, points.train), points.groups, options.cap, options.sample_seed)
    return np.union1d(rows, np.flatnonzero(~points.train))


def measure(
    points: Points, domains: Sequence[str], options: MeasureOptions, embedded: bool = False
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The record that docs/measures.md describes, and the points in every seed's layout."""
    rows = sampled(points, options)
    sample = points[rows]
    features = standardised(sample.features)
    distinct = _distinct(features)
    unusable = _unusable(len(rows), distinct)
    planes = [scaled(points.features)[rows]] if embedded else unusable or _umaps(features, options)
    train, train_features = sample[sample.train], features[sample.train]

    def space(labels: np.ndarray) -> dict[str, Any] | Undefined:
        if unusable and distinct == 1:
            return unusable
        return full_space(train_features, labels, train.sides, train.groups, options.sample_seed)

    true_pairs = space(train.labels)
    neighbours = unusable or _neighbours(features, options)
    record = {
        "format": FORMAT,
        "domains": domains,
        "points": {"given": len(points.labels), "used": len(rows), "measured": len(train.labels), "distinct": distinct},
        "dimensions": features.shape[1],
        "options": options.model_dump(),
        "neighbours_used": Undefined("the points came embedded") if embedded else neighbours,
        **plane_metrics(sample, planes, domains, options.sample_seed),
        "full_space": true_pairs,
        "assigned_full_space": space(train.assigned) if train.relabelled else true_pairs,
    }
    record["notes"] = _notes(record, options)
    columns = {"label": sample.labels, "domain": np.array(domains)[sample.sides], "group": sample.groups}
    columns["split"] = np.where(sample.train, "train", "test")
    for place, plane in enumerate([np.full((len(rows), 2), np.nan)] if isinstance(planes, Undefined) else planes):
        columns |= dict(zip(axes(place), plane.T, strict=True))
    return plain(record), pd.DataFrame(columns | {"assigned": sample.assigned}).dropna()


def axes(place: int) -> list[str]:
    """The columns of the layout of the UMAP seed in this place of the list."""
    return [f"{axis}{place or ''}" for axis in "xy"]


def layouts_of(features: np.ndarray, options: MeasureOptions) -> list[np.ndarray] | Undefined:
    features = standardised(features)
    return _unusable(len(features), _distinct(features)) or _umaps(features, options)


def _umaps(features: np.ndarray, options: MeasureOptions) -> list[np.ndarray]:
    """Rounded before they are measured, so that the stored layouts give the same values again."""
    return [scaled(layout).round(5) for layout in layouts(features, _neighbours(features, options), options)]


def _neighbours(features: np.ndarray, options: MeasureOptions) -> int:
    return min(options.neighbours, len(features) - 1)


def _distinct(features: np.ndarray) -> int:
    return len({row.tobytes() for row in features})


def _unusable(rows: int, distinct: int) -> Undefined | None:
    if distinct >= FEWEST_DISTINCT:
        return None
    if distinct == rows:
        return Undefined(f"UMAP needs at least {FEWEST_DISTINCT} points")
    return Undefined(f"the features have collapsed: {rows:,} rows, of which {distinct} distinct")


def plane_metrics(
    points: Points, layouts: list[np.ndarray] | Undefined, domains: Sequence[str], seed: int
) -> dict[str, Any]:
    """The paper's metrics of the training points: means over the layouts, their spread, and the first's detail."""
    train, records, planes = points[points.train], [], []
    for layout in [] if isinstance(layouts, Undefined) else [layout[points.train] for layout in layouts]:
        planes.append(Plane(layout, train.labels, train.sides))
        records.append(record := planes[-1].record(domains))
        assigned = Plane(layout, train.assigned, train.sides).record(domains) if train.relabelled else record
        record.update({name: assigned[key] for name, key in zip(ASSIGNED, OVERLAPS, strict=True)})
        record["pooled_overlap_per_point"] = pooled_overlap(layout, train.sides, seed)

    def summary(reduce: Callable[[list[Value]], Any]) -> dict[str, Any]:
        return {
            **{key: {domain: reduce([r[key][domain] for r in records]) for domain in domains} for key in PER_DOMAIN},
            **{key: reduce([r[key] for r in records]) for key in HEADLINES},
        }

    if isinstance(layouts, Undefined):
        nothing = summary(lambda _: layouts)
        details: dict[str, Any] = {"classes_covered": layouts, "classes": {}, "overlap_matrix": layouts}
        return {**nothing, "per_seed": summary(list), "spread": nothing, **details}
    return {
        **summary(mean),
        "per_seed": summary(list),
        "spread": summary(_deviation),
        "classes_covered": records[0]["classes_covered"],
        "classes": records[0]["classes"],
        "overlap_matrix": planes[0].matrix(),
    }


def _deviation(values: list[Value]) -> Value:
    numbers = defined(values)
    return float(np.std(numbers, ddof=1)) if len(numbers) > 1 else Undefined("it needs values from two layouts")


def _notes(record: dict[str, Any], options: MeasureOptions) -> list[str]:
    """What a reader should know before trusting the numbers."""
    notes = []
    given, used, distinct = (record["points"][key] for key in ("given", "used", "distinct"))
    if used < given:
        notes.append(
            f"Clusters above {options.cap:,} points were sampled (seeded, spread over groups): {used:,} of {given:,} "
            "points are used. Raise the cap to use more."
        )
    if distinct < 0.9 * used:
        notes.append(f"The features repeat or have collapsed: only {distinct:,} of {used:,} rows are distinct.")
    if isinstance(neighbours := record["neighbours_used"], int) and neighbours < options.neighbours:
        notes.append(f"With so few points, UMAP used {neighbours} neighbours in place of {options.neighbours}.")
    if isinstance(covered := record["classes_covered"], dict):
        counts = {"Overlap": covered["overlap"], **{f"Density in {d}": n for d, n in covered["density"].items()}}
        notes += [f"{what} covers {n} of {covered['of']} classes." for what, n in counts.items() if n < covered["of"]]
    split = [
        f"{name} in {domain} ({row[domain]['share_kept']:.0%})"
        for name, row in record["classes"].items()
        for domain in record["domains"]
        if row[domain]["core"] < 0.8 * row[domain]["n"]
    ]
    if split:
        notes.append(f"Pruning kept under 80% of these clusters: {listed(split)}.")
    if isinstance(space := record["full_space"], dict):
        if space["classes_left_out"]:
            names = listed(space["classes_left_out"])
            notes.append(f"The full-space measures leave out classes without two groups in each domain: {names}.")
        if space["shots"] < SHOTS:
            notes.append(
                f"A cluster has under {SHOTS + 2} groups, so the full-space galleries hold {space['shots']} per class "
                f"in place of {SHOTS}. Compare these values only with others of that size."
            )
    return notes
