"""What both rounds' tests are made of. docs/claims.md gives the reasons for the margins."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from toyshift.domains import DOMAINS, Domain
from toyshift.report.intervals import Estimate
from toyshift.report.records import RecordedRun, Records, Runs, UntestableError
from toyshift.report.toddlernet_tables import images_seen
from toyshift.report.verdicts import Comparison, Rule
from toyshift.store.schema import PlaneMetrics

NO_WORSE = Rule("at least", -5)
MORE = Rule("gain", 1)
MORE_OVERLAP = Rule("gain", 0.5)
DENSER = Rule("gain", 0.15)
AGREES = Rule("at least", 0.7)
MORE_PER_DOUBLING = Rule("gain", 0.5)
ABOVE_CHANCE = Rule("gain", 5)

SIGNALS = ("aligned", "class-aligned", "diverged", "class-diverged")
EVEN_SPREAD = math.log(1 / 4)  # the overlap per point with a cluster that fills the plane's square evenly
ASINH = "asinh"  # separate clusters give overlaps from -5 to -100, whose raw values would swamp a mean
Comparisons = Iterator[Comparison]
Plane = Callable[[RecordedRun], PlaneMetrics]
Metric = Callable[[PlaneMetrics], float]

AUDITS: dict[str, Plane] = {
    "both layouts": lambda run: run.measure.audit.other_layout,
    "all points and half": lambda run: run.measure.audit.half_points,
}
# Densities are ranked within a domain, or the gap between the domains would pass for agreement.
METRICS: dict[str, list[Metric]] = {
    "overlap": [lambda plane: plane.overlap_all_points_per_point],
    "density": [lambda plane: plane.density.toy, lambda plane: plane.density.web],
}


@dataclass(frozen=True)
class Claim:
    number: int | str
    statement: str
    test: str
    published: Callable[[], str]
    compare: Callable[[Records], Comparisons]


def less(first: Estimate | None, second: Estimate | None) -> Estimate | None:
    return first - second if first and second else None


def density_ratios(rows: list[Runs]) -> np.ndarray:
    """log₂ of web over toy density: [setting, seed]."""
    if any(runs.points("toy") != runs.points("web") for runs in rows):
        raise UntestableError("its toy and web clusters are not measured at equal n")
    return np.log2([runs.values(lambda run: run.measure.density.web / run.measure.density.toy) for runs in rows])


def _agreement(name: str, *pairs: tuple[np.ndarray, np.ndarray]) -> Comparison:
    """Spearman's correlation of each seed's column in two arrays, as a mean over such pairs."""
    each = [pd.DataFrame(a).rank().corrwith(pd.DataFrame(b).rank()) for a, b in pairs if np.isfinite([a, b]).all()]
    whole = pairs and len(each) == len(pairs) and len(pairs[0][0]) >= 3
    return Comparison(name, Estimate(np.mean(each, axis=0), limits=(-1, 1)) if whole else None, AGREES, "ρ")


def _layout(place: int) -> Plane:
    return lambda run: run.measure.layout(place)


def _rankings(rows: list[Runs], planes: list[Plane], metrics: list[Metric]) -> list[tuple[np.ndarray, np.ndarray]]:
    """The settings' values of each metric, in each two of these planes."""

    def values(plane: Plane, metric: Metric) -> np.ndarray:
        return np.array([runs.values(lambda run: metric(plane(run))) for runs in rows])

    return [pair for metric in metrics for pair in combinations([values(plane, metric) for plane in planes], 2)]


def _known_shifts(runs: Runs) -> tuple[np.ndarray, np.ndarray]:
    distances = runs.values(lambda run: run.measure.audit.shifts.distance)
    return -distances.T, runs.values(lambda run: run.measure.audit.shifts.overlap_all_points_per_point).T


def _audited(study: Records) -> list[Runs]:
    return [runs for runs in study.needed(*study.params.measured) if runs.name in study.params.measure.audited]


def follows_shifts(study: Records) -> Comparison:
    return _agreement("overlap against known shifts", *map(_known_shifts, _audited(study)))


def keeps_its_ranking(study: Records, metric: str, audits: dict[str, Plane]) -> Comparisons:
    layouts = [_layout(place) for place in range(len(study.params.measure.seeds))]
    measured = study.needed(*study.params.measured)
    yield _agreement(f"{metric} across UMAP seeds", *_rankings(measured, layouts, METRICS[metric]))
    for name, audit in audits.items():
        yield _agreement(f"{metric} across {name}", *_rankings(_audited(study), [layouts[0], audit], METRICS[metric]))


def follows_mixing(study: Records) -> Comparison:
    measured = study.needed(*study.params.measured)
    overlap = np.array([runs.values(lambda run: run.measure.overlap_all_points_per_point) for runs in measured])
    mixing = np.array([runs.values(lambda run: run.measure.full_space.class_mixing.value) for runs in measured])
    return _agreement("overlap against full-space class mixing", (overlap, mixing))


def cells(study: Records, table: str = "objectives") -> dict[tuple[str, Domain], Runs]:
    """A table's rows, by objective and domain."""
    rows = study.needed(*study.params.tables.get(table, []))
    if table == "objectives" and not all(runs.setting.tests_unseen_toys for runs in rows):
        raise UntestableError("its objectives are not tested on unseen objects")
    found: dict[tuple[str, Domain], Runs] = {(runs.setting.objective, runs.setting.domains[0]): runs for runs in rows}
    if len(found) < len(rows):
        raise UntestableError(f"its table {table} has one objective twice in a domain")
    return found


def rivals(study: Records) -> Iterator[tuple[Domain, Runs, Runs]]:
    """Each domain that has both objectives, with SupCon's runs and cross-entropy's."""
    found = cells(study)
    for domain in DOMAINS:
        supcon, plain = found.get(("supcon", domain)), found.get(("cross-entropy", domain))
        if supcon and plain:
            if images_seen(supcon) != images_seen(plain):
                raise UntestableError("its two objectives do not get equal compute")
            yield domain, supcon, plain
