"""Our own experiments, with few web labels and with none. docs/claims.md fixed these comparisons beforehand."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from toyshift.domains import DOMAINS
from toyshift.errors import UserError
from toyshift.report.alignment_tables import FULL_SPACE, INTERVAL, UNPRUNED, experiment, full_space, start
from toyshift.report.intervals import Estimate, combined
from toyshift.report.records import Records, Runs
from toyshift.report.table import Column, Table, number
from toyshift.report.verdicts import ERROR, Rule

QUESTIONS = 6  # of the two tables together; they share the error
GAIN = Rule("gain", 1)
# Each probe's score in the records, with the domains that it is fitted and tested on.
PROBES = {"toy_probe": "toy → toy", "web_probe": "web → web", "web_across": "toy → web", "toy_across": "web → toy"}
ACROSS = ("web_across", "toy_across")
Row = dict[str, Any]


class Curve(NamedTuple):
    """Web accuracy without alignment, at a rising number of labels a class."""

    labels: list[float]
    accuracies: list[Estimate]

    def matching(self, accuracy: Estimate) -> tuple[float, float, float]:
        """The labels at which it reaches this accuracy, and the ends of their interval. Infinite beyond the curve."""
        leads = [accuracy - each for each in self.accuracies]
        value = _first_zero(self.labels, leads, lambda lead: lead.value)
        low = _first_zero(self.labels, leads, lambda lead: lead.interval[0])
        high = _first_zero(self.labels[::-1], leads[::-1], lambda lead: -lead.interval[1], before=math.inf)
        return value, low, high


def _first_zero(
    labels: list[float], leads: list[Estimate], height: Callable[[Estimate], float], before: float = -math.inf
) -> float:
    """Where the height first falls to 0, along lines in log(1 + labels). `before` if it starts under 0."""
    end = next((place for place, lead in enumerate(leads) if height(lead) <= 0), None)
    if end is None:
        return -before
    if end == 0:
        return labels[0] if height(leads[0]) == 0 else before
    share = brentq(lambda share: height(combined([1 - share, share], leads[end - 1 : end + 1])), 0, 1, xtol=1e-6)
    return (1 + labels[end - 1]) ** (1 - share) * (1 + labels[end]) ** share - 1


def _worth(row: Row, curve: Curve) -> Row:
    value, low, high = (labels - row["labels_per_class"] for labels in curve.matching(row["web_accuracy"]))
    fewest, most = (number(curve.labels[end] - row["labels_per_class"], ".0f") for end in (0, -1))
    bounds = {-math.inf: f"<{fewest}", math.inf: f">{most}"}
    text = "{} [{}, {}]".format(*(bounds.get(each) or number(each, "+.1f") for each in (value, low, high)))
    return {"worth": value, "worth_low": low, "worth_high": high, "worth_text": text}


def _cell(runs: Runs) -> Row:
    setting = runs.setting
    if len(setting.domains) == 1:
        raise UserError(f"{runs.name} is in the table labels, so it must train on both domains.")
    every = runs.mean(lambda run: run.record.data["web"].train_images / len(run.record.classes))
    return start(runs) | {
        "labels": "all" if setting.labelled is None else setting.labelled,
        "labels_per_class": every if setting.labelled is None else min(setting.labelled, every),
        "alignment": setting.alignment,
        **{f"{domain}_accuracy": runs.accuracy(domain) for domain in DOMAINS},
    }


def _keyed(rows: list[Row], table: str, *keys: str) -> dict[tuple[Any, ...], Row]:
    found: dict[tuple[Any, ...], Row] = {}
    for row in rows:
        if (first := found.setdefault(tuple(row[key] for key in keys), row)) is not row:
            same = " and ".join(keys)
            raise UserError(f"{first['setting']} and {row['setting']} have the same {same}. Keep one in {table}.")
    return found


def labels(study: Records, rows: list[Runs]) -> Table:
    values = sorted(map(_cell, rows), key=lambda row: row["labels_per_class"])
    cells = _keyed(values, "labels", "labels", "alignment")
    plain = [row for row in values if row["alignment"] == "none"]
    curve = Curve([row["labels_per_class"] for row in plain], [row["web_accuracy"] for row in plain])
    for row in values:
        if row["alignment"] != "none" and (base := cells.get((row["labels"], "none"))):
            row["gain"] = row["web_accuracy"] - base["web_accuracy"]
            if len(plain) > 1 and row["labels"] != "all":  # there are no more labels than all
                row |= _worth(row, curve)
    columns = [Column("labels", "Web labels"), Column("alignment", "Alignment")]
    columns += [Column(f"{domain}_accuracy", domain, "Accuracy", ".1f") for domain in DOMAINS]
    columns += [Column("gain", "points", "Gain on the web", "+.1f"), Column("worth_text", "labels", "Gain on the web")]
    legend = (
        f"Test accuracy in percent, by the web images of a class that have labels. {INTERVAL} A gain is over no "
        "alignment with the same labels, paired by seed and image. In labels, it is how many more a class would need "
        "to match it without alignment, by interpolation; < and > mark a value beyond the numbers that were run."
    )
    return Table(values, columns, legend, study.describe(rows))


def selfsupervised(study: Records, rows: list[Runs]) -> Table:
    values = []
    for runs, row in zip(rows, experiment(study, rows).rows, strict=True):
        setting, probes = runs.setting, {score: runs.probed(score) for score in PROBES}
        if setting.objective != "supcon" or not all(probes.values()):
            raise UserError(
                f"{runs.name} is in the table selfsupervised, so it needs supcon, both domains and a place in probed."
            )
        row |= {"positives": f"same {setting.positives}" if setting.recipe.steps else "untrained"} | probes
        row["web_across_chance"] = 100 * runs.mean(lambda run: run.probe.across.web.chance)
        row["toy_across_chance"] = 100 * runs.mean(lambda run: run.probe.across.toy.chance)
        for key in FULL_SPACE:
            row |= full_space(runs, "full_space", key)
        values.append(row)
    if untrained := _keyed(values, "selfsupervised", "positives").get(("untrained",)):
        for row in values:
            row |= {f"{score}_gain": row[score] - untrained[score] for score in PROBES if row is not untrained}
    columns = [Column("positives", "Positives")]
    columns += [Column(score, label, "Class probe", ".1f") for score, label in PROBES.items()]
    columns += [Column(f"{score}_gain", PROBES[score], "Over untrained", "+.1f") for score in ACROSS]
    columns += [
        Column("class_mixing", "value", "Class mixing", ".2f"),
        Column("class_mixing_chance", "chance", "Class mixing", ".2f"),
        Column(UNPRUNED, "Overlap", "", ".1f"),
    ]
    legend = (
        "Contrastive training on both domains, by what two images share to be pulled together. A linear probe is "
        f"fitted on one domain's frozen features and tested (→) on either, in percent. {INTERVAL} Chance for class "
        "mixing is its value with classes paired at random. Overlap is per unpruned point."
    )
    compute = {runs.setting.recipe.steps * runs.setting.images_per_step for runs in rows} - {0}
    terms = f"Images through the trained encoders are {'UNEQUAL' if len(compute) > 1 else 'equal'}."
    chance = " and ".join(dict.fromkeys(f"{values[0][f'{score}_chance']:.1f}%" for score in ACROSS))
    return Table(values, columns, legend, f"{study.describe(rows)} {terms} A probe's chance is {chance}.")


def answer(effects: list[Estimate]) -> str:
    """Yes needs every effect to be a gain. Any one can say no, so for that they share the question's error."""
    error = ERROR / QUESTIONS
    if len(effects[0].seeds) < 2:
        return "open"
    if any(GAIN.fails(*effect.bounds(1 - error / len(effects))) for effect in effects):
        return "no"
    return "yes" if all(GAIN.holds(*effect.bounds(1 - error)) for effect in effects) else "open"


def _questions(asked: dict[str, dict[str, Estimate]], source: str) -> Table:
    if not asked:
        raise UserError("The table lacks the settings that the questions compare. See docs/claims.md.")
    values = [
        {"question": question, "comparison": name, "effect": effect, "answer": answer(list(effects.values()))}
        for question, effects in asked.items()
        for name, effect in effects.items()
    ]
    columns = [Column("question", "Question"), Column("comparison", "Comparison")]
    columns += [Column("effect", "Effect", "", "+.1f"), Column("answer", "Answer")]
    legend = (
        f"Our own questions, which neither paper asks. Effects are paired differences in points. {INTERVAL} An answer "
        f"uses a wider interval, since {QUESTIONS} questions share the error: yes is above 0, and no is under 1 point."
    )
    return Table(values, columns, legend, source)


def labels_questions(study: Records, rows: list[Runs]) -> Table:
    table = labels(study, rows)
    gains = {(row["alignment"], row["labels"]): row["gain"] for row in table.rows if "gain" in row}
    third = 1 / 3
    weighted: list[tuple[str, str, str, dict[int | str, float]]] = [
        ("Does global alignment help with no labels?", "gain at 0", "global", {0: 1}),
        ("Does it help with a few?", "mean gain at 1, 4, 16", "global", {1: third, 4: third, 16: third}),
        (
            "Does it help more when labels are scarce?",
            "mean gain at 0, 1, 4 − gain with all",
            "global",
            {0: third, 1: third, 4: third, "all": -1},
        ),
        ("Does class alignment help with a few?", "mean gain at 1, 4, 16", "class", {1: third, 4: third, 16: third}),
    ]
    asked = {
        question: {name: combined(list(weights.values()), [gains[alignment, count] for count in weights])}
        for question, name, alignment, weights in weighted
        if all((alignment, count) in gains for count in weights)
    }
    return _questions(asked, table.source)


def selfsupervised_questions(study: Records, rows: list[Runs]) -> Table:
    table = selfsupervised(study, rows)
    by_positives = {row["positives"]: row for row in table.rows}
    image, views, asked = by_positives.get("same image"), by_positives.get("same object"), {}
    if image and "untrained" in by_positives:
        effects = {}
        for score in ACROSS:
            chance = Estimate(np.full_like(image[score].seeds, image[f"{score}_chance"]))
            effects[f"{PROBES[score]}, over untrained"] = image[f"{score}_gain"]
            effects[f"{PROBES[score]}, over chance"] = image[score] - chance
        asked["Do the classes correspond with no label?"] = effects
    if image and views:
        effect = combined([0.5, 0.5], [views[score] - image[score] for score in ACROSS])
        asked["Do other views of an object add to that?"] = {"across domains, same object − same image": effect}
    return _questions(asked, table.source)
