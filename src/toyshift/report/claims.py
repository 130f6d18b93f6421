"""The two papers' claims, each with its test and margins. docs/claims.md gives the reasons for the margins."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from operator import attrgetter

import numpy as np
import pandas as pd

from toyshift.domains import DOMAINS, Domain
from toyshift.report import published
from toyshift.report.alignment_tables import UNPRUNED
from toyshift.report.intervals import Estimate
from toyshift.report.records import RecordedRun, Records, Runs, UntestableError
from toyshift.report.toddlernet_tables import NAMES, images_seen, worth
from toyshift.report.verdicts import Comparison, Rule
from toyshift.store.schema import PlaneMetrics

SAME_ACCURACY = Rule("within", 5)
NO_WORSE = Rule("at least", -5)
MORE = Rule("gain", 1)
MORE_OVERLAP = Rule("gain", 0.5)
SAME_OVERLAP = Rule("within", 0.5)
NO_LESS_OVERLAP = Rule("at least", -0.5)
DENSER = Rule("gain", 0.15)
AGREES = Rule("at least", 0.7)
MORE_PER_DOUBLING = Rule("gain", 0.5)
ABOVE_CHANCE = Rule("gain", 5)

SIGNALS = ("aligned", "class-aligned", "diverged", "class-diverged")
EVEN_SPREAD = math.log(1 / 4)  # the overlap per point with a cluster that fills the plane's square evenly
ASINH = "asinh"  # separate clusters give overlaps from -5 to -100, whose raw values would swamp a mean
Comparisons = Iterator[Comparison]


@dataclass(frozen=True)
class Claim:
    number: int
    statement: str
    in_brief: str  # for running text
    test: str
    published: Callable[[], str]
    compare: Callable[[Records], Comparisons]


def _less(first: Estimate | None, second: Estimate | None) -> Estimate | None:
    return first - second if first and second else None


def _gain(study: Records, domain: Domain, setting: str, baseline: str, rule: Rule) -> Comparison:
    first, second = (runs.accuracy(domain) for runs in study.needed(setting, baseline))
    return Comparison(f"{domain} accuracy, {setting} − {baseline}", _less(first, second), rule)


def _overlap(study: Records, setting: str, pairs: str = "") -> Estimate:
    return Estimate(np.arcsinh(study.needed(setting)[0].values(attrgetter(f"measure.{pairs}{UNPRUNED}"))))


def _accuracy_unchanged(study: Records) -> Comparisons:
    return (_gain(study, domain, signal, "joint", SAME_ACCURACY) for signal in SIGNALS for domain in DOMAINS)


def _joint_beats_toys(study: Records) -> Comparisons:
    return (_gain(study, domain, "joint", "toy", MORE) for domain in DOMAINS)


def _signals_move_overlap(study: Records) -> Comparisons:
    for signal in SIGNALS:
        more, less = (signal, "joint") if signal.endswith("aligned") else ("joint", signal)
        yield Comparison(f"{more} − {less}", _overlap(study, more) - _overlap(study, less), MORE_OVERLAP, ASINH)
    gap = Estimate(math.asinh(EVEN_SPREAD) - _overlap(study, "joint").seeds)
    yield Comparison("an even spread − joint", gap, MORE_OVERLAP, ASINH)


def _web_denser(study: Records) -> Comparisons:
    rows = study.needed("joint", *SIGNALS)
    if any(runs.points("toy") != runs.points("web") for runs in rows):
        raise UntestableError("its toy and web clusters are not measured at equal n")
    ratios = [runs.values(lambda run: run.measure.density.web / run.measure.density.toy) for runs in rows]
    yield Comparison("web over toy density, five joint settings", Estimate(np.log2(ratios).mean(0)), DENSER, "log₂")


def _scrambled_generalises(study: Records) -> Comparisons:
    return (_gain(study, domain, "scrambled", "joint", NO_WORSE) for domain in DOMAINS)


def _signal_ignored(study: Records) -> Comparisons:
    true, assigned = (
        _overlap(study, "scrambled-class-aligned", pairs) - _overlap(study, "scrambled", pairs)
        for pairs in ("", "assigned_")
    )
    yield Comparison("the signal's effect on assigned pairs", assigned, SAME_OVERLAP, ASINH)
    yield Comparison("its effect on true pairs − on assigned pairs", true - assigned, NO_LESS_OVERLAP, ASINH)


def _correspondence(study: Records) -> Comparisons:
    yield _gain(study, "web", "two-heads", "toy", MORE)
    yield _gain(study, "web", "two-heads-aligned", "two-heads", MORE)


def _agreement(name: str, *pairs: tuple[np.ndarray, np.ndarray]) -> Comparison:
    """Spearman's correlation of each seed's column in two arrays, as a mean over such pairs."""
    each = [pd.DataFrame(a).rank().corrwith(pd.DataFrame(b).rank()) for a, b in pairs if np.isfinite([a, b]).all()]
    whole = pairs and len(each) == len(pairs) and len(pairs[0][0]) >= 3
    return Comparison(name, Estimate(np.mean(each, axis=0), limits=(-1, 1)) if whole else None, AGREES, "ρ")


Plane = Callable[[RecordedRun], PlaneMetrics]
Metric = Callable[[PlaneMetrics], float]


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


def _metrics_measure_alignment(study: Records) -> Comparisons:
    measured = study.needed(*study.params.measured)
    audited = [runs for runs in measured if runs.name in study.params.measure.audited]
    yield _agreement("overlap against known shifts", *map(_known_shifts, audited))

    layouts = [_layout(place) for place in range(len(study.params.measure.seeds))]
    variants: dict[str, Plane] = {
        "both layouts": lambda run: run.measure.audit.other_layout,
        "all points and half": lambda run: run.measure.audit.half_points,
    }
    # Densities are ranked within a domain, or the gap between the domains would pass for agreement.
    kinds: dict[str, list[Metric]] = {
        "overlap": [lambda plane: plane.overlap_all_points_per_point],
        "density": [lambda plane: plane.density.toy, lambda plane: plane.density.web],
    }
    for kind, metrics in kinds.items():
        yield _agreement(f"{kind} across UMAP seeds", *_rankings(measured, layouts, metrics))
        for name, variant in variants.items():
            yield _agreement(f"{kind} across {name}", *_rankings(audited, [layouts[0], variant], metrics))

    overlap = np.array([runs.values(lambda run: run.measure.overlap_all_points_per_point) for runs in measured])
    mixing = np.array([runs.values(lambda run: run.measure.full_space.class_mixing.value) for runs in measured])
    yield _agreement("overlap against full-space class mixing", (overlap, mixing))


def _cells(study: Records) -> dict[tuple[str, Domain], Runs]:
    """The table `objectives`, by objective and domain."""
    rows = study.needed(*study.params.tables.get("objectives", []))
    if not all(runs.setting.tests_unseen_toys for runs in rows):
        raise UntestableError("its objectives are not tested on unseen objects")
    return {(runs.setting.objective, runs.setting.domains[0]): runs for runs in rows}


def _rivals(study: Records) -> Iterator[tuple[Domain, Runs, Runs]]:
    cells = _cells(study)
    for domain in DOMAINS:
        supcon, plain = cells.get(("supcon", domain)), cells.get(("cross-entropy", domain))
        if supcon and plain:
            if images_seen(supcon) != images_seen(plain):
                raise UntestableError("its two objectives do not get equal compute")
            yield domain, supcon, plain


def _supcon_wins(study: Records) -> Comparisons:
    for domain, supcon, plain in _rivals(study):
        gain = _gain(study, domain, supcon.name, plain.name, MORE)
        yield replace(gain, name=f"{domain} accuracy, SupCon − cross-entropy")


def _toys_easier(study: Records) -> Comparisons:
    cells = _cells(study)
    for objective, name in NAMES.items():
        toy, web = (cells[objective, d].accuracy(d) if (objective, d) in cells else None for d in DOMAINS)
        yield Comparison(f"unseen toys − web, with {name}", _less(toy, web), MORE)


def _views_matter_more(study: Records) -> Comparisons:
    for row in worth(study, study.needed(*study.params.tables.get("views", []))).rows:
        if row["tested_on"] == "toy":
            gain = row["views_gain"] - row["objects_gain"] if "views_gain" in row else None
            yield Comparison(
                f"twice the views − twice the objects, with {NAMES[row['objective']]}", gain, MORE_PER_DOUBLING
            )


def _supcon_tighter(study: Records) -> Comparisons:
    for domain, supcon, plain in _rivals(study):
        wide, tight = (runs.probed(f"{domain}_within") for runs in (plain, supcon))
        yield Comparison(f"{domain} variance within classes, cross-entropy − SupCon", _less(wide, tight), MORE)
        other = "web" if domain == "toy" else "toy"
        first, second = (runs.probed(f"{other}_probe") for runs in (supcon, plain))
        yield Comparison(f"transfer from {domain} to {other}, SupCon − cross-entropy", _less(first, second), MORE)


def _grouped_by_view(study: Records) -> Comparisons:
    if "toy" not in study.params.packs:
        raise UntestableError("the study has no toys")
    for (objective, domain), runs in _cells(study).items():
        if domain == "toy":
            name = f"same view − chance, with {NAMES[objective]}"
            yield Comparison(name, runs.probed("view_neighbour"), ABOVE_CHANCE)


CLAIMS = (
    Claim(
        1,
        "The alignment signal leaves accuracy unchanged",
        "alignment signals leave accuracy unchanged",
        "Each of four signals against plain joint training, in each domain.",
        lambda: (
            f"The signals move Toybox accuracy by {published.gains('toy_accuracy', SIGNALS, 'joint')} points, "
            f"and IN-12 accuracy by {published.gains('web_accuracy', SIGNALS, 'joint')}."
        ),
        _accuracy_unchanged,
    ),
    Claim(
        2,
        "Joint training beats training on toys alone",
        "joint training beats toys alone in both domains",
        "Joint against toy-only training, in each domain.",
        lambda: (
            f"{published.gains('toy_accuracy', ['joint'], 'toy')} points on Toybox, and "
            f"{published.gains('web_accuracy', ['joint'], 'toy')} on IN-12."
        ),
        _joint_beats_toys,
    ),
    Claim(
        3,
        "Alignment raises overlap and divergence lowers it; plain joint training keeps the domains apart",
        "joint training keeps the domains apart while the signals move them",
        "Each signal's overlap against that of joint training, and the latter against log ¼, which points spread "
        "evenly over the layout would give.",
        lambda: (
            f"Overlap per point is {published.levels(UNPRUNED, ['joint'])} in joint training, "
            f"{published.levels(UNPRUNED, SIGNALS[:2])} aligned and {published.levels(UNPRUNED, SIGNALS[2:])} diverged."
        ),
        _signals_move_overlap,
    ),
    Claim(
        4,
        "Web clusters are denser than toy clusters",
        "web clusters are the denser",
        "The ratio of densities at equal n, as a mean over the five joint settings of Experiment 1.",
        lambda: f"IN-12 clusters are {published.levels('density_ratio', ['joint', *SIGNALS])} times as dense.",
        _web_denser,
    ),
    Claim(
        5,
        "Scrambled labels generalise to unseen images, about as well as true ones",
        "scrambled labels generalise about as well as true ones",
        "Accuracy on the scrambled labels against that of joint training on the true ones, in each domain.",
        lambda: (
            f"{published.gains('toy_accuracy', ['scrambled'], 'joint')} points on Toybox, and "
            f"{published.gains('web_accuracy', ['scrambled'], 'joint')} on IN-12."
        ),
        _scrambled_generalises,
    ),
    Claim(
        6,
        "The network ignores an inconsistent alignment signal",
        "an inconsistent alignment signal is ignored",
        "What class alignment adds to the overlap of the pairs assigned one label, alone and against true pairs.",
        lambda: (
            f"Overlap per point is {published.levels(UNPRUNED, ['scrambled-class-aligned'])} with class alignment, "
            f"{published.levels(UNPRUNED, ['scrambled-aligned'])} with global alignment and "
            f"{published.levels(UNPRUNED, ['scrambled'])} with neither. The public code measures it between true pairs."
        ),
        _signal_ignored,
    ),
    Claim(
        7,
        "With two heads, correspondence emerges unprompted, and global alignment strengthens it",
        "classes come to correspond across domains unprompted, and more so with alignment",
        "The toy head on web images: against a toy-only network, then with alignment against without.",
        lambda: (
            f"{published.gains('web_accuracy', ['two-heads'], 'toy')} points over the Toybox-only network, and "
            f"{published.gains('web_accuracy', ['two-heads-aligned'], 'two-heads')} more with alignment."
        ),
        _correspondence,
    ),
    Claim(
        8,
        "The cluster metrics measure alignment",
        "the cluster metrics pass our checks of rank agreement",
        "Rank agreement with known shifts, across UMAP seeds, layouts and n, and with a full-space measure.",
        lambda: "Overlap follows the signals of Experiment 1, in one UMAP layout each. There is no direct test.",
        _metrics_measure_alignment,
    ),
    Claim(
        9,
        "SupCon beats cross-entropy",
        "SupCon beats cross-entropy in short training at equal compute",
        "Accuracy on unseen objects, with equally many images to train the encoder, in each domain of a study.",
        lambda: (
            f"{published.lead(('supcon', 'web'), ('cross-entropy', 'web'))} points on CIFAR-10, and "
            f"{published.lead(('supcon', 'toy'), ('cross-entropy', 'toy'))} on Toybox. Only SupCon has stated epochs."
        ),
        _supcon_wins,
    ),
    Claim(
        10,
        "Toybox-like data is easier, once objects are held out",
        "unseen toys are easier than the web",
        "Accuracy on unseen toys against that on the web, with the same classes and budget, for each objective.",
        lambda: (
            f"Toybox leads by {published.lead(('cross-entropy', 'toy'), ('cross-entropy', 'web'))} points "
            f"with cross-entropy and {published.lead(('supcon', 'toy'), ('supcon', 'web'))} with SupCon, on seen toys."
        ),
        _toys_easier,
    ),
    Claim(
        11,
        "Views matter more than objects",
        "views matter more than objects",
        "The gain on unseen toys from twice the views against that from twice the objects, for each objective.",
        lambda: "Inferred from the accuracies of claim 10. Neither views nor objects are varied.",
        _views_matter_more,
    ),
    Claim(
        12,
        "SupCon's features are tighter within a class, and transfer better",
        "SupCon's features are both tighter and better for transfer",
        "The share of variance within classes, and a linear probe in the other domain, at equal compute.",
        lambda: "A diagram, t-SNE plots and accuracy in the trained domain. Neither quantity is measured.",
        _supcon_tighter,
    ),
    Claim(
        13,
        "Features learned from toys group by viewpoint",
        "toy features group by viewpoint more than by chance",
        "How often an unseen toy's nearest image of another toy of its class shows the same view, less chance.",
        lambda: "t-SNE plots. Viewpoint is not measured.",
        _grouped_by_view,
    ),
)
