"""All measures of one feature space, as one record. Training runs and `toyshift.score` both come through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from toyshift.measure import levels
from toyshift.measure.embed import layouts, scaled, standardised
from toyshift.measure.fullspace import SHOTS
from toyshift.measure.options import MeasureOptions
from toyshift.measure.plane import OVERLAPS, PER_DOMAIN, Plane, pooled_overlap
from toyshift.measure.records import FORMAT, Undefined, Value, defined, mean, plain
from toyshift.measure.sample import capped, codes
from toyshift.text import listed

FEWEST_DISTINCT = 10  # UMAP would invent the structure of fewer
ASSIGNED = tuple(f"assigned_{key}" for key in OVERLAPS)
HEADLINES = (*OVERLAPS, *ASSIGNED, "pooled_overlap_per_point")
DETAILS = ("chance", "ceiling", "classes_covered", "classes", "overlap_matrix")  # of the first layout alone

Layouts = list[np.ndarray] | Undefined  # the points in the plane, once for each UMAP seed


@dataclass(frozen=True)
class Points:
    """A matrix, and what is known of each row."""

    features: np.ndarray
    labels: np.ndarray
    sides: np.ndarray  # 0 for the first domain, 1 for the second
    groups: np.ndarray  # integers; rows that share one are not independent
    assigned: np.ndarray  # the class that a row was labelled as in training
    train: np.ndarray  # the other rows are embedded, but not measured

    def __getitem__(self, rows: np.ndarray) -> Points:
        return Points(**{name: column[rows] for name, column in vars(self).items()})

    @property
    def relabelled(self) -> bool:
        return bool((self.assigned != self.labels).any())


def sampled(points: Points, options: MeasureOptions) -> np.ndarray:
    """The rows to embed: training points up to the cap, and all others."""
    rows = capped(codes(points.labels, points.sides, points.train), points.groups, options.cap, options.sample_seed)
    return np.union1d(rows, np.flatnonzero(~points.train))


class Sample:
    """The points that are embedded and measured, with their features standardised."""

    def __init__(self, points: Points, options: MeasureOptions) -> None:
        self.options, self.given = options, len(points.labels)
        self.rows = sampled(points, options)
        chosen = points[self.rows]
        self.points = replace(chosen, features=standardised(chosen.features))
        self.distinct = _distinct(self.points.features)
        self.collapse = _unusable(len(self.rows), 1) if self.distinct == 1 else None  # then nothing can be measured

    def record(self, domains: Sequence[str], values: dict[str, Any], no_umap: Undefined | None) -> dict[str, Any]:
        """The record that docs/measures.md describes, around the measured values."""
        features, train = self.points.features, self.points.train
        record = {
            "format": FORMAT,
            "domains": domains,
            "points": {"given": self.given, "used": len(train), "measured": train.sum(), "distinct": self.distinct},
            "dimensions": features.shape[1],
            "options": self.options.model_dump(),
            "neighbours_used": no_umap or _neighbours(features, self.options),
            **values,
        }
        return plain(record | {"notes": _notes(record, self.options)})


def umaps(features: np.ndarray, options: MeasureOptions) -> Layouts:
    """Of standardised features. Rounded before they are measured, so that stored layouts give the same values again."""
    if reason := _unusable(len(features), _distinct(features)):
        return reason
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
    points: Points,
    layouts: Layouts,
    domains: Sequence[str],
    options: MeasureOptions,
    no_labels: Undefined | None = None,
) -> dict[str, Any]:
    """The paper's metrics of the training points: means over the layouts, their spread, and the first's detail."""
    train = points[points.train]

    def nothing(reason: Undefined) -> dict[str, Any]:
        per_domain = {key: dict.fromkeys(domains, reason) for key in PER_DOMAIN}
        return per_domain | dict.fromkeys((*HEADLINES, *DETAILS), reason) | {"classes": {}}

    def by_class(layout: np.ndarray, first: bool) -> dict[str, Any]:
        plane = Plane(layout, train.labels, train.sides, options.fold_seed)
        record = assigned = plane.record(domains)
        if train.relabelled:
            assigned = Plane(layout, train.assigned, train.sides, options.fold_seed).record(domains)
        record |= {name: assigned[key] for name, key in zip(ASSIGNED, OVERLAPS, strict=True)}
        if first:
            record["overlap_matrix"] = plane.matrix()
            record["chance"] = levels.chance(plane, domains, options.sample_seed)
            record["ceiling"] = levels.ceiling(plane, options.sample_seed)
        return record

    def summary(reduce: Callable[[list[Value]], Any]) -> dict[str, Any]:
        return {
            **{key: {domain: reduce([r[key][domain] for r in records]) for domain in domains} for key in PER_DOMAIN},
            **{key: reduce([r[key] for r in records]) for key in HEADLINES},
        }

    records: list[dict[str, Any]] = []
    if isinstance(layouts, Undefined):
        means = spread = summary(lambda _: layouts)
        details = nothing(layouts)
    else:
        for layout in (layout[points.train] for layout in layouts):
            record = nothing(no_labels) if no_labels else by_class(layout, first=not records)
            records.append(
                record | {"pooled_overlap_per_point": pooled_overlap(layout, train.sides, options.sample_seed)}
            )
        means, spread, details = summary(mean), summary(_deviation), records[0]
    return means | {"per_seed": summary(list), "spread": spread} | {key: details[key] for key in DETAILS}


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
    neighbours, covered, space = (record[key] for key in ("neighbours_used", "classes_covered", "full_space"))
    if isinstance(neighbours, int) and neighbours < options.neighbours:
        notes.append(f"With so few points, UMAP used {neighbours} neighbours in place of {options.neighbours}.")
    if isinstance(covered, dict):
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
    if isinstance(space, dict):
        if space["classes_left_out"]:
            names = listed(space["classes_left_out"])
            notes.append(f"The full-space measures leave out classes without two groups in each domain: {names}.")
        if space["shots"] < SHOTS:
            notes.append(
                f"A cluster has under {SHOTS + 2} groups, so the full-space galleries hold {space['shots']} per class "
                f"in place of {SHOTS}. Compare these values only with others of that size."
            )
    return notes
