"""What a study says about a user's images, in sentences: its answers, and the classes and images that fail."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from toyshift.domains import DOMAINS, Domain
from toyshift.report.alignment_tables import full_space
from toyshift.report.intervals import Estimate, combined
from toyshift.report.records import Records, Runs
from toyshift.report.table import shown

OTHER: dict[Domain, Domain] = {"toy": "web", "web": "toy"}
VERDICTS = {1: "higher than", 0: "not clearly different from", -1: "lower than"}
WORST_CLASSES = 3  # of each domain
WORST_IMAGES = 3  # of each of those


class Failure(NamedTuple):
    name: str  # of a class
    text: str
    images: list[str]


def answers(records: Records) -> dict[str, list[str]]:
    """Each question that the study's settings can answer, with its sentences."""
    questions = {
        "Does one domain transfer to the other?": _transfer(records),
        "What does training on both change?": _joint(records),
        "Which setting aligns best?": _best(records),
        "Do the features follow the labels, or what the images show?": _scrambled(records),
        "Do the classes line up when no label links the domains?": _two_heads(records),
    }
    return {question: sentences for question, found in questions.items() if (sentences := list(found))}


def _plain(records: Records, domains: tuple[Domain, ...] = DOMAINS, labels: str = "consistent") -> Runs | None:
    """The first setting with these signals and no other. Names would mislead once a user has edited the rows."""
    for name, setting in records.params.settings.items():
        if (setting.domains, setting.labels, setting.alignment) == (domains, labels, "none"):
            return records.rows_of([name])[0]
    return None


def _score(runs: Runs, domain: Domain) -> Estimate:
    return runs.percent(domain, [run.answers[domain] for run in runs.each])


def _amount(estimate: Estimate, form: str, unit: str = "") -> str:
    value, space, interval = shown(estimate, form).partition(" ")
    return f"{value}{unit}{space}{interval}"


def _against(difference: Estimate, other: str, form: str = "+.1f", unit: str = " points") -> str:
    return f"{VERDICTS[difference.sign]} {other}: {_amount(difference, form, unit)}"


def _accuracy(records: Records, runs: Runs, domain: Domain, baseline: Runs | None) -> str:
    score = _score(runs, domain)
    text = f"gets {_amount(score, '.1f', '%')} of the {records.params.names[domain]} images right."
    if not baseline:
        return text
    return f"{text} That is {_against(score - _score(baseline, domain), _trained(records, baseline))}."


def _trained(records: Records, runs: Runs) -> str:
    first, *others = runs.setting.domains
    return "plain training on both" if others else f"training on {records.params.names[first]} alone"


def _mixing(runs: Runs | None, section: str = "full_space") -> Estimate | None:
    return full_space(runs, section, "class_mixing")["class_mixing"] if runs else None


def _beside_chance(runs: Runs, mixing: Estimate) -> str:
    """Features that tell no classes apart mix well too."""
    chance = runs.mean(lambda run: run.measure.full_space.class_mixing.chance)
    return f"{shown(mixing, '.2f')}, where classes paired at random have {chance:.2f}"


def _more_mixed(first: Estimate, second: Estimate, other: str) -> str:
    """Paired by seed. The records do not pair the measured objects, so the uncertainty of both counts."""
    difference = replace(first - second, extra_reach=math.hypot(first.extra_reach, second.extra_reach))
    return _against(difference, other, "+.2f", "")


def _transfer(records: Records) -> Iterator[str]:
    for domain, other in OTHER.items():
        if runs := _plain(records, (domain,)):
            result = _accuracy(records, runs, other, _plain(records, (other,)))
            yield f"Trained on {records.params.names[domain]} alone, the network {result}"


def _joint(records: Records) -> Iterator[str]:
    if not (joint := _plain(records)):
        return
    for domain in DOMAINS:
        yield f"The network {_accuracy(records, joint, domain, _plain(records, (domain,)))}"
    if mixing := _mixing(joint):
        text = f"Its class mixing is {_beside_chance(joint, mixing)}."
        if (alone := _plain(records, ("toy",))) and (before := _mixing(alone)):
            text += f" That is {_more_mixed(mixing, before, _trained(records, alone))}."
        yield text


def _best(records: Records) -> Iterator[str]:
    rows = [runs for runs in records.rows_of(records.params.measured) if runs.setting.labels == "consistent"]
    ranked = [(runs, mixing) for runs in rows if (mixing := _mixing(runs))]
    ranked.sort(key=lambda pair: pair[1].value, reverse=True)
    if len(ranked) < 2:
        return
    (best, most), (second, next_most) = ranked[:2]
    name, next_name = records.params.label(best.name), records.params.label(second.name)
    yield (
        f"Of the {len(ranked)} settings with consistent labels, {name} has the highest class mixing, "
        f"{_beside_chance(best, most)}. That is {_more_mixed(most, next_most, f'the next, {next_name}')}."
    )
    if (joint := _plain(records)) and joint.name != best.name:
        scores = [_score(runs, domain) for runs in (best, joint) for domain in DOMAINS]
        gain = combined([0.5, 0.5, -0.5, -0.5], scores)
        yield f"Its mean accuracy on the two domains is {_against(gain, _trained(records, joint))}."


def _scrambled(records: Records) -> Iterator[str]:
    if not (runs := _plain(records, labels="scrambled")):
        return
    result = _accuracy(records, runs, "web", _plain(records))
    yield f"When each class of {records.params.names['web']} gets another's label, the network {result}"
    if (assigned := _mixing(runs, "assigned_full_space")) and (true := _mixing(runs)):
        yield (
            f"Classes that share a label have a class mixing of {shown(assigned, '.2f')}. "
            f"That is {_more_mixed(assigned, true, 'classes that show the same thing')}."
        )


def _two_heads(records: Records) -> Iterator[str]:
    if runs := _plain(records, labels="two-heads"):
        result = _accuracy(records, runs, "web", _plain(records, ("toy",)))
        yield f"With a classifier for each domain, that of {records.params.names['toy']} {result}"


def failures(records: Records) -> dict[str, list[Failure]]:
    """For each domain, the classes that the other's network gets wrong most; without one, the joint network's."""
    found = {}
    for domain in reversed(DOMAINS):
        if runs := _plain(records, (OTHER[domain],)) or _plain(records):
            heading = f"In {records.params.names[domain]}, after {_trained(records, runs)}"
            found[heading] = list(_worst_classes(records, runs, domain))
    return found


def _worst_classes(records: Records, runs: Runs, domain: Domain) -> Iterator[Failure]:
    tested = pd.concat(run.read("runs", "predictions.csv.gz") for run in runs.each)
    tested, own = tested[tested["domain"] == domain], _plain(records, (domain,))
    shares = tested.groupby("class")["correct"].mean()
    for name in shares[shares < 1].nsmallest(WORST_CLASSES).index:
        wrong, score = tested[(tested["class"] == name) & (tested["correct"] == 0)], runs.class_accuracy(domain, name)
        taken_for = runs.records[0].classes[wrong["main_head"].mode()[0]]
        text = f"{_amount(score, '.0f', '%')} right, and most often mistaken for {taken_for}."
        if own:
            at_home = own.class_accuracy(domain, name)
            text += f" After {_trained(records, own)}, {_amount(at_home, '.0f', '%')} right."
        counts = wrong.groupby("origin").size().nlargest(WORST_IMAGES)
        yield Failure(name, text, [f"{file} ({count} of {len(runs.each)})" for file, count in counts.items()])
