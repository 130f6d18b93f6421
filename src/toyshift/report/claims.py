"""The first round's tests of the two papers' claims. docs/claims.md gives the reasons for the margins."""

import math
from dataclasses import replace
from operator import attrgetter

import numpy as np

from toyshift.domains import DOMAINS, Domain
from toyshift.report import published
from toyshift.report.alignment_tables import UNPRUNED
from toyshift.report.comparisons import (
    ABOVE_CHANCE,
    ASINH,
    AUDITS,
    DENSER,
    EVEN_SPREAD,
    METRICS,
    MORE,
    MORE_OVERLAP,
    MORE_PER_DOUBLING,
    NO_WORSE,
    SIGNALS,
    Claim,
    Comparisons,
    cells,
    density_ratios,
    follows_mixing,
    follows_shifts,
    keeps_its_ranking,
    less,
    rivals,
)
from toyshift.report.intervals import Estimate
from toyshift.report.records import Records, UntestableError
from toyshift.report.toddlernet_tables import NAMES, worth
from toyshift.report.verdicts import Comparison, Rule

SAME_ACCURACY = Rule("within", 5)
SAME_OVERLAP = Rule("within", 0.5)
NO_LESS_OVERLAP = Rule("at least", -0.5)


def _gain(study: Records, domain: Domain, setting: str, baseline: str, rule: Rule) -> Comparison:
    first, second = (runs.accuracy(domain) for runs in study.needed(setting, baseline))
    return Comparison(f"{domain} accuracy, {setting} − {baseline}", less(first, second), rule)


def _overlap(study: Records, setting: str, pairs: str = "") -> Estimate:
    return Estimate(np.arcsinh(study.needed(setting)[0].values(attrgetter(f"measure.{pairs}{UNPRUNED}"))))


def _accuracy_unchanged(study: Records) -> Comparisons:
    return (_gain(study, domain, signal, "joint", SAME_ACCURACY) for signal in SIGNALS for domain in DOMAINS)


def _joint_beats_toys(study: Records) -> Comparisons:
    return (_gain(study, domain, "joint", "toy", MORE) for domain in DOMAINS)


def _signals_move_overlap(study: Records) -> Comparisons:
    for signal in SIGNALS:
        high, low = (signal, "joint") if signal.endswith("aligned") else ("joint", signal)
        yield Comparison(f"{high} − {low}", _overlap(study, high) - _overlap(study, low), MORE_OVERLAP, ASINH)
    gap = Estimate(math.asinh(EVEN_SPREAD) - _overlap(study, "joint").seeds)
    yield Comparison("an even spread − joint", gap, MORE_OVERLAP, ASINH)


def _web_denser(study: Records) -> Comparisons:
    ratio = Estimate(density_ratios(study.needed("joint", *SIGNALS)).mean(0))
    yield Comparison("web over toy density, five joint settings", ratio, DENSER, "log₂")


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


def _metrics_measure_alignment(study: Records) -> Comparisons:
    yield follows_shifts(study)
    for metric in METRICS:
        yield from keeps_its_ranking(study, metric, AUDITS)
    yield follows_mixing(study)


def _supcon_wins(study: Records) -> Comparisons:
    for domain, supcon, plain in rivals(study):
        gain = _gain(study, domain, supcon.name, plain.name, MORE)
        yield replace(gain, name=f"{domain} accuracy, SupCon − cross-entropy")


def _toys_easier(study: Records) -> Comparisons:
    found = cells(study)
    for objective, name in NAMES.items():
        toy, web = (found[objective, d].accuracy(d) if (objective, d) in found else None for d in DOMAINS)
        yield Comparison(f"unseen toys − web, with {name}", less(toy, web), MORE)


def _views_matter_more(study: Records) -> Comparisons:
    for row in worth(study, study.needed(*study.params.tables.get("views", []))).rows:
        if "no_fit" in row:
            raise UntestableError(row["no_fit"])
        if row["tested_on"] == "toy":
            gain = row["views_gain"] - row["objects_gain"] if "views_gain" in row else None
            yield Comparison(
                f"twice the views − twice the objects, with {NAMES[row['objective']]}", gain, MORE_PER_DOUBLING
            )


def _supcon_tighter(study: Records) -> Comparisons:
    for domain, supcon, plain in rivals(study):
        wide, tight = (runs.probed(f"{domain}_within") for runs in (plain, supcon))
        yield Comparison(f"{domain} variance within classes, cross-entropy − SupCon", less(wide, tight), MORE)
        other = "web" if domain == "toy" else "toy"
        first, second = (runs.probed(f"{other}_probe") for runs in (supcon, plain))
        yield Comparison(f"transfer from {domain} to {other}, SupCon − cross-entropy", less(first, second), MORE)


def _grouped_by_view(study: Records) -> Comparisons:
    if "toy" not in study.params.packs:
        raise UntestableError("the study has no toys")
    for (objective, domain), runs in cells(study).items():
        if domain == "toy":
            name = f"same view − chance, with {NAMES[objective]}"
            yield Comparison(name, runs.probed("view_neighbour"), ABOVE_CHANCE)


CLAIMS = (
    Claim(
        1,
        "The alignment signal leaves accuracy unchanged",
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
        "The ratio of densities at equal n, as a mean over the five joint settings of Experiment 1.",
        lambda: f"IN-12 clusters are {published.levels('density_ratio', ['joint', *SIGNALS])} times as dense.",
        _web_denser,
    ),
    Claim(
        5,
        "Scrambled labels generalise to unseen images, about as well as true ones",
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
        "Rank agreement with known shifts, across UMAP seeds, layouts and n, and with a full-space measure.",
        lambda: "Overlap follows the signals of Experiment 1, in one UMAP layout each. There is no direct test.",
        _metrics_measure_alignment,
    ),
    Claim(
        9,
        "SupCon beats cross-entropy",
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
        "The gain on unseen toys from twice the views against that from twice the objects, for each objective.",
        lambda: "Inferred from the accuracies of claim 10. Neither views nor objects are varied.",
        _views_matter_more,
    ),
    Claim(
        12,
        "SupCon's features are tighter within a class, and transfer better",
        "The share of variance within classes, and a linear probe in the other domain, at equal compute.",
        lambda: "A diagram, t-SNE plots and accuracy in the trained domain. Neither quantity is measured.",
        _supcon_tighter,
    ),
    Claim(
        13,
        "Features learned from toys group by viewpoint",
        "How often an unseen toy's nearest image of another toy of its class shows the same view, less chance.",
        lambda: "t-SNE plots. Viewpoint is not measured.",
        _grouped_by_view,
    ),
)
