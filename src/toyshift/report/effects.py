"""The second round's comparisons. Each is withheld if a run was still learning, or its margin is out of reach."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby, product
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from toyshift.domains import DOMAINS, Domain
from toyshift.report import comparisons
from toyshift.report.alignment_tables import UNPRUNED
from toyshift.report.comparisons import ASINH, MORE, MORE_OVERLAP, SIGNALS, Comparisons, cells, less, rivals
from toyshift.report.convergence import still_needs
from toyshift.report.intervals import Estimate, combined
from toyshift.report.records import Records, Runs, UntestableError
from toyshift.report.toddlernet_tables import NAMES, confound, views
from toyshift.report.verdicts import Comparison, Rule


class Quantity(NamedTuple):
    name: str
    unit: str
    of: Callable[[Runs], Estimate | None]
    ceiling: Callable[[Runs], float]


def accuracy(domain: Domain) -> Quantity:
    return Quantity(f"{domain} accuracy", "points", lambda runs: runs.accuracy(domain), lambda _: 100)


def _probed(name: str, score: str) -> Quantity:
    return Quantity(name, "points", lambda runs: runs.probed(score), lambda _: 100)


def _mixing(name: str, section: str) -> Quantity:
    value = attrgetter(f"measure.{section}.class_mixing.value")
    return Quantity(name, "mixing", lambda runs: runs.over_seeds(value), lambda _: 1)


OVERLAP = Quantity(
    "overlap",
    ASINH,
    lambda runs: Estimate(np.arcsinh(runs.values(attrgetter(f"measure.{UNPRUNED}")))),
    lambda runs: math.asinh(runs.mean(attrgetter(f"measure.ceiling.{UNPRUNED}"))),
)
MIXING = _mixing("class mixing", "full_space")
ASSIGNED_MIXING = _mixing("mixing of assigned pairs", "assigned_full_space")


def _with_convergence(comparison: Comparison, rows: Iterable[Runs]) -> Comparison:
    return replace(comparison, unfinished=", and ".join(need for runs in rows if (need := still_needs(runs))))


def _difference(quantity: Quantity, runs: Runs, baseline: Runs, rule: Rule) -> Comparison:
    base = quantity.of(baseline)
    name = f"{quantity.name}, {runs.name} − {baseline.name}"
    comparison = Comparison(name, less(quantity.of(runs), base), rule, quantity.unit)
    if math.isnan(ceiling := quantity.ceiling(baseline)):
        comparison = replace(comparison, out_of_reach=f"a recorded ceiling of {quantity.name}")
    elif base and base.value + rule.margin > ceiling:
        comparison = replace(comparison, out_of_reach=f"room under the ceiling of {quantity.name}")
    return _with_convergence(comparison, [runs, baseline])


def differences(
    quantities: Sequence[Quantity], settings: Sequence[str], baselines: Sequence[str], rule: Rule
) -> Callable[[Records], Comparisons]:
    """Each of the settings less each of the baselines, in each quantity."""
    return lambda study: (
        _difference(quantity, runs, baseline, rule)
        for runs in study.needed(*settings)
        for baseline in study.needed(*baselines)
        for quantity in quantities
    )


def joint_stays_apart(study: Records) -> Comparisons:
    (joint,) = rows = study.needed("joint")
    even = Estimate(np.full(len(joint.each), math.asinh(comparisons.EVEN_SPREAD)))
    yield _with_convergence(
        Comparison("an even spread − joint", less(even, OVERLAP.of(joint)), MORE_OVERLAP, ASINH), rows
    )


def web_is_denser(study: Records) -> Comparisons:
    rows = study.needed("joint", *SIGNALS)
    for runs, ratios in zip(rows, comparisons.density_ratios(rows), strict=True):
        name = f"web over toy density, {runs.name}"
        yield _with_convergence(Comparison(name, Estimate(ratios), comparisons.DENSER, "log₂"), [runs])


def scrambled_labels_generalise(study: Records) -> Comparisons:
    joint, *scrambled = study.needed("joint", "scrambled", "scrambled-aligned")
    chance = Estimate(np.full(len(joint.each), 100 / len(joint.records[0].classes)))
    for runs, domain in product(scrambled, DOMAINS):
        true = joint.accuracy(domain)
        lead = less(runs.accuracy(domain), true and combined([0.5, 0.5], [true, chance]))
        name = f"{domain} accuracy, {runs.name} − midway from chance to joint"
        yield _with_convergence(Comparison(name, lead, MORE), [runs, joint])


def web_head_knows_toys(study: Records) -> Comparisons:
    heads, web = rows = study.needed("two-heads", "web")
    lead = less(heads.web_head_on_toys(), web.accuracy("toy"))
    yield _with_convergence(Comparison("toy accuracy, the web head of two-heads − web", lead, MORE), rows)


def ranks_stably(metric: str) -> Callable[[Records], Comparisons]:
    audits = comparisons.AUDITS | {"numbers of neighbours": attrgetter("measure.audit.other_neighbours")}

    def compare(study: Records) -> Comparisons:
        found = list(comparisons.keeps_its_ranking(study, metric, audits))
        if metric == "overlap":
            found += [comparisons.follows_shifts(study), comparisons.follows_mixing(study)]
        return (_with_convergence(each, study.needed(*study.params.measured)) for each in found)

    return compare


def supcon_wins(domain: Domain) -> Callable[[Records], Comparisons]:
    return lambda study: (
        _difference(accuracy(domain), supcon, plain, MORE) for each, supcon, plain in rivals(study) if each == domain
    )


def supcon_is_tighter(study: Records) -> Comparisons:
    for domain, supcon, plain in rivals(study):
        yield _difference(_probed("variance within classes", f"{domain}_within"), plain, supcon, MORE)


def supcon_transfers_better(study: Records) -> Comparisons:
    for domain, supcon, plain in rivals(study):
        other = "web" if domain == "toy" else "toy"
        yield _difference(_probed(f"{other} probe", f"{other}_probe"), supcon, plain, MORE)


def toys_over_web(table: str, quantity: Quantity, rule: Rule) -> Callable[[Records], Comparisons]:
    """Training on toys less training on the web, for each objective of a table."""

    def compare(study: Records) -> Comparisons:
        found = cells(study, table)
        for objective, name in NAMES.items():
            toys, web = (found.get((objective, domain)) for domain in DOMAINS)
            yield (
                _difference(quantity, toys, web, rule) if toys and web else Comparison(f"both with {name}", None, rule)
            )

    return compare


OWN_ACCURACY = Quantity("accuracy", "points", lambda runs: runs.accuracy(runs.setting.domains[0]), lambda _: 100)
SAME_VIEW = _probed("same view", "view_neighbour")


def views_for_objects(study: Records) -> dict[str, Comparison]:
    """By objective: from the most objects to the fewest at one number of images, for each doubling of the views."""
    rows, found = study.needed(*study.params.tables.get("views", [])), {}
    grid = sorted(views(study, rows).rows, key=itemgetter("objective", "images", "objects"))
    for objective, of_objective in groupby(grid, itemgetter("objective")):
        lines = [list(line) for _, line in groupby(of_objective, itemgetter("images"))]
        gains, used = [], []
        for most_views, *_, most_objects in (line for line in lines if len(line) > 1):
            if reason := confound(study, [most_views, most_objects]):
                raise UntestableError(reason)
            share = 1 / math.log2(most_views["views"] / most_objects["views"])
            gains.append(combined([share, -share], [most_views["toy_accuracy"], most_objects["toy_accuracy"]]))
            used += [most_views["setting"], most_objects["setting"]]
        if gains:
            name = f"twice the views of half the objects, with {NAMES[objective]}"
            mean = combined([1 / len(gains)] * len(gains), gains)
            comparison = Comparison(name, mean, comparisons.MORE_PER_DOUBLING)
            found[objective] = _with_convergence(comparison, study.needed(*used))
    return found


def views_beat_objects(study: Records) -> Comparisons:
    yield from views_for_objects(study).values()
