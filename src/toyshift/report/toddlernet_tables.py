"""ToddlerNet's tables: as published, and with objective, split, objects and views varied one at a time."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from toyshift.domains import DOMAINS, Domain
from toyshift.errors import UserError
from toyshift.report import published
from toyshift.report.alignment_tables import INTERVAL, start
from toyshift.report.intervals import Estimate, slopes
from toyshift.report.records import Getter, Records, Runs
from toyshift.report.table import Column, Table
from toyshift.text import listed

NAMES = {"cross-entropy": "cross-entropy", "supcon": "SupCon"}
OBJECTIVE, DOMAIN = Column("objective", "Objective"), Column("domain", "Trained on")
SPLIT, GAIN = Column("split", "Split by"), Column("gain", "Over the object split", "", "+.1f")
NO_FIT = Column("no_fit", "No fit, since")
TRAINING = ("encoder", "width", "stem", "steps", "batch", "optimizer", "augmentation")
SEEN = [
    Column("test_objects", "all", "Test objects", ",.0f"),
    Column("test_objects_seen", "seen", "Test objects", ",.0f"),
]


def _own_domain(runs: Runs) -> dict[str, Any]:
    setting = runs.setting
    domain = setting.domains[0]
    return start(runs) | {
        "objective": setting.objective,
        "domain": domain,
        "augmentation": setting.recipe.augmentation,
        "split": setting.split if domain == "toy" else "image",
        "accuracy": runs.accuracy(domain),
        "test_objects": runs.mean(lambda run: run.record.data[domain].test_objects),
        "test_objects_seen": runs.mean(lambda run: run.record.data[domain].test_objects_seen),
    }


def toddlernet(study: Records, rows: list[Runs]) -> Table:
    values = [row | published.toddlernet(row["objective"], row["domain"]) for row in map(_own_domain, rows)]
    columns = [OBJECTIVE, DOMAIN, Column("augmentation", "Augmentation"), SPLIT, *SEEN]
    columns += [Column("accuracy", "ours", "Accuracy", ".1f"), Column("published_accuracy", "publ.", "Accuracy", ".2f")]
    legend = (
        "ToddlerNet's cells, with its splits: test accuracy in percent, and the test objects that "
        f"were seen in training. {INTERVAL} Published values (publ.) are on Toybox (toy) and CIFAR-10 (web)."
    )
    return Table(values, columns, legend, study.describe(rows))


def images_seen(runs: Runs) -> int:
    """Images through the encoder while it learns. SupCon passes two copies of each."""
    return runs.setting.recipe.steps * runs.setting.recipe.batch * runs.setting.copies


def _equal(rows: list[Runs], quantity: Callable[[Runs], Any]) -> str:
    """Whether it is the same for all that train on one domain."""
    kinds = {(runs.setting.domains[0], quantity(runs)) for runs in rows}
    return "equal" if len(kinds) == len(dict(kinds)) else "UNEQUAL"


def _probes(runs: Runs) -> dict[str, Any]:
    def percent(score: str, total: Getter) -> Estimate | float:
        """With an interval if the records keep each object's answers."""
        return runs.probed(score) or 100 * runs.mean(total)

    domain = runs.setting.domains[0]
    return {
        "toy_probe": percent("toy_probe", lambda run: run.probe.probe.toy.accuracy),
        "web_probe": percent("web_probe", lambda run: run.probe.probe.web.accuracy),
        "within": runs.mean(lambda run: run.probe.variance[domain].within),
        "between": runs.mean(lambda run: run.probe.variance[domain].between),
        "within_share": runs.mean(lambda run: run.probe.variance[domain].within_share),
        "within_percent": percent(f"{domain}_within", lambda run: run.probe.variance[domain].within_share),
        "object_accuracy": percent("object", lambda run: run.probe.object.accuracy),
        "object_chance": 100 * runs.mean(lambda run: run.probe.object.chance),
        "view_accuracy": percent("view", lambda run: run.probe.view.accuracy),
        "view_chance": 100 * runs.mean(lambda run: run.probe.view.chance),
        "view_neighbour": runs.probed("view_neighbour"),
    }


def objectives(study: Records, rows: list[Runs]) -> Table:
    values = [_own_domain(runs) | _probes(runs) for runs in rows]
    columns = [OBJECTIVE, DOMAIN, Column("accuracy", "Accuracy", "", ".1f")]
    columns += [Column(f"{domain}_probe", domain, "Class probe", ".1f") for domain in DOMAINS]
    columns.append(Column("within_percent", "Within class", "", ".1f"))
    for key in ("object", "view"):
        group = f"{key.capitalize()} probe"
        columns += [Column(f"{key}_accuracy", "right", group, ".0f"), Column(f"{key}_chance", "chance", group, ".0f")]
    columns.append(Column("view_neighbour", "Same view", "", "+.1f"))
    augmentation = _equal(rows, lambda runs: runs.setting.recipe.augmentation)
    legend = (
        f"The two objectives, in percent. {INTERVAL} Linear probes of the frozen encoder read the class in each "
        "domain, and the object and view of toys; chance is always giving the commonest answer. Within class is that "
        "share of the variance of the trained domain's unit-length test features. Same view is how much more often "
        "than by chance a test toy's nearest image of another toy of its class shows its view."
    )
    terms = f"Augmentation is {augmentation}, and images through the encoder are {_equal(rows, images_seen)}."
    return Table(values, columns, legend, f"{study.describe(rows)} {terms}")


def budget(study: Records, rows: list[Runs]) -> Table:
    pairs: dict[tuple[Domain, int], dict[str, Runs]] = {}
    for runs in rows:
        if len(runs.setting.domains) > 1:
            raise UserError(f"{runs.name} is in the table budget, so it must train on one domain.")
        pair = pairs.setdefault((runs.setting.domains[0], images_seen(runs)), {})
        if pair.setdefault(runs.setting.objective, runs) is not runs:
            raise UserError(f"{runs.name} repeats an objective at one compute. Keep one such setting in budget.")
    values = []
    for (domain, images), pair in sorted(pairs.items()):
        row: dict[str, Any] = {"domain": domain, "images": images, "times": images / min(seen for _, seen in pairs)}
        row |= {objective: runs.accuracy(domain) for objective, runs in pair.items()}
        row |= {f"{objective}_rate": runs.setting.recipe.learning_rate for objective, runs in pair.items()}
        if len(pair) == len(NAMES):
            row["gap"] = row["supcon"] - row["cross-entropy"]
        values.append(row)
    columns = [DOMAIN, Column("times", "times", "Compute", ".3g"), Column("images", "images", "Compute", ",.0f")]
    columns += [Column(objective, name, "Accuracy", ".1f") for objective, name in NAMES.items()]
    columns.append(Column("gap", "SupCon's lead", "Accuracy", "+.1f"))
    columns += [Column(f"{objective}_rate", name, "Learning rate", "g") for objective, name in NAMES.items()]
    legend = (
        "Test accuracy in percent, by the images that pass through the encoder while it learns. Where both objectives "
        f"have the same compute, the lead is paired by seed and image. {INTERVAL}"
    )
    return Table(values, columns, legend, study.describe(rows))


def _unleaked(runs: Runs, rows: list[Runs]) -> Runs | None:
    """For a split by clip or frame, the row with its objective that tests on unseen objects."""
    on_toys = [each for each in rows if "toy" in each.setting.domains]
    unseen = {each.setting.objective: each for each in on_toys if each.setting.tests_unseen_toys}
    return None if runs.setting.tests_unseen_toys else unseen.get(runs.setting.objective)


def leakage(study: Records, rows: list[Runs]) -> Table:
    values = [_own_domain(runs) for runs in rows]
    for runs, row in zip(rows, values, strict=True):
        if baseline := _unleaked(runs, rows):
            row["gain"] = row["accuracy"] - _own_domain(baseline)["accuracy"]
    columns = [SPLIT, OBJECTIVE, *SEEN, Column("accuracy", "Accuracy", "", ".1f"), GAIN]
    legend = f"One recipe on toys, with different test sets. Accuracy is in percent. {INTERVAL}"
    return Table(values, columns, legend, study.describe(rows))


def leakage_by_class(study: Records, rows: list[Runs]) -> Table:
    values = []
    for runs in rows:
        if not (baseline := _unleaked(runs, rows)):
            continue
        for label in sorted(set(runs.tested_classes("toy")) & set(baseline.tested_classes("toy"))):
            seen, unseen = runs.class_accuracy("toy", label), baseline.class_accuracy("toy", label)
            row = {"split": runs.setting.split, "objective": runs.setting.objective, "class": label}
            gain = replace(seen - unseen, limits=(-100, 100))
            values.append(start(runs) | row | {"unseen": unseen, "accuracy": seen, "gain": gain})
    if not values:
        raise UserError("The table leakage needs a split by object and one by clip or frame, to compare by class.")
    columns = [SPLIT, OBJECTIVE, Column("class", "Class"), Column("unseen", "by object", "Accuracy", ".1f")]
    columns += [Column("accuracy", "this split", "Accuracy", ".1f"), GAIN]
    legend = (
        f"What each class gains when its test objects were seen in training. Accuracy is in percent. {INTERVAL} They "
        "are not adjusted for the number of classes, and can be too narrow for a class with few objects near 100%."
    )
    return Table(values, columns, legend, study.describe(rows))


def views(study: Records, rows: list[Runs]) -> Table:
    values = []
    for runs in rows:
        objects, count = runs.setting.objects, runs.setting.views
        if not (objects and count):
            raise UserError(f"{runs.name} is in the table views, so it must set both objects and views.")
        row = {"objective": runs.setting.objective, "images": objects * count, "objects": objects, "views": count}
        values.append(start(runs) | row | {f"{domain}_accuracy": runs.accuracy(domain) for domain in DOMAINS})
    values.sort(key=lambda row: (row["objective"], row["images"], row["objects"]))
    columns = [OBJECTIVE, *(Column(key, key, "Per class", ".0f") for key in ("images", "objects", "views"))]
    columns += [
        Column("toy_accuracy", "unseen toys", "Accuracy", ".1f"),
        Column("web_accuracy", "web", "Accuracy", ".1f"),
    ]
    legend = f"Objects against views of each, at fixed image budgets and steps. Accuracy is in percent. {INTERVAL}"
    return Table(values, columns, legend, study.describe(rows))


def confound(study: Records, cells: list[dict[str, Any]]) -> str:
    """What else varies over these rows of `views`, whose effect would pass for that of objects or views."""
    recipes = [study.params.settings[cell["setting"]].recipe for cell in cells]
    varied = [key for key in TRAINING if len({getattr(recipe, key) for recipe in recipes}) > 1]
    return f"its cells also differ in {listed(varied)}" if varied else ""


def worth(study: Records, rows: list[Runs]) -> Table:
    grid = views(study, rows)
    values = []
    for objective in dict.fromkeys(row["objective"] for row in grid.rows):
        cells = [row for row in grid.rows if row["objective"] == objective]
        design = np.log2([[row["objects"], row["views"]] for row in cells])
        for domain in DOMAINS:
            row = {"objective": objective, "tested_on": domain}
            outcomes = [cell[f"{domain}_accuracy"] for cell in cells]
            if reason := confound(study, cells):
                row["no_fit"] = reason
            elif all(outcomes) and (fit := slopes(design, outcomes)):
                row |= {"objects_gain": fit[0], "views_gain": fit[1], "difference": fit[0] - fit[1]}
                row["exchange_rate"] = fit[0].value / fit[1].value if fit[0].sign == fit[1].sign == 1 else np.nan
            values.append(row)
    columns = [OBJECTIVE, Column("tested_on", "Tested on")]
    labels = {"objects_gain": "objects", "views_gain": "views", "difference": "objects − views"}
    columns += [Column(key, label, "Points gained by doubling", "+.1f") for key, label in labels.items()]
    legend = (
        "What an object is worth in views: slopes of accuracy on log₂ objects and log₂ views per object, by least "
        f"squares over the whole grid. {INTERVAL} A rate, shown only where both gains are surely positive, is the "
        "doublings of views that match one doubling of objects."
    )
    return Table(values, [*columns, Column("exchange_rate", "Rate", "", ".1f"), NO_FIT], legend, grid.source)
