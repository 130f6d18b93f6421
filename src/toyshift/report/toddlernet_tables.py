"""ToddlerNet's tables: as published, and with objective, split, objects and views varied one at a time."""

from typing import Any

import numpy as np

from toyshift.domains import DOMAINS
from toyshift.errors import UserError
from toyshift.report import published
from toyshift.report.alignment_tables import INTERVAL, start
from toyshift.report.intervals import slopes
from toyshift.report.records import Records, Runs
from toyshift.report.table import Column, Table

OBJECTIVE, DOMAIN = Column("objective", "Objective"), Column("domain", "Trained on")
SEEN = [
    Column("test_objects", "all", "Test objects", ",.0f"),
    Column("test_objects_seen", "seen", "Test objects", ",.0f"),
]


def _own_domain(runs: Runs) -> dict[str, Any]:
    setting = runs.setting
    domain = setting["domains"][0]
    return start(runs) | {
        "objective": setting["objective"],
        "domain": domain,
        "augmentation": setting["recipe"]["augmentation"],
        "split": setting["split"] if domain == "toy" else "image",
        "accuracy": runs.accuracy(domain),
        **{column.key: runs.mean("record", "data", domain, column.key) for column in SEEN},
    }


def toddlernet(study: Records) -> Table:
    rows = study.rows("toddlernet")
    values = [row | published.toddlernet(row["objective"], row["domain"]) for row in map(_own_domain, rows)]
    columns = [OBJECTIVE, DOMAIN, Column("augmentation", "Augmentation"), Column("split", "Split by"), *SEEN]
    columns += [Column("accuracy", "ours", "Accuracy", ".1f"), Column("published_accuracy", "publ.", "Accuracy", ".2f")]
    legend = (
        "ToddlerNet's cells with its augmentations and splits: test accuracy in percent, and the test objects that "
        f"were seen in training. {INTERVAL} Published values (publ.) are on Toybox (toy) and CIFAR-10 (web)."
    )
    return Table(values, columns, legend, study.describe(rows))


def _are_matched(rows: list[Runs]) -> bool:
    efforts = set()
    for setting in (runs.setting for runs in rows):
        recipe, copies = setting["recipe"], 2 if setting["objective"] == "supcon" else 1
        efforts.add((setting["domains"][0], recipe["augmentation"], recipe["steps"] * recipe["batch"] * copies))
    return len(efforts) == len({domain for domain, *_ in efforts})


def objectives(study: Records) -> Table:
    rows = study.rows("objectives")
    values = []
    for runs in rows:
        row = _own_domain(runs)
        for domain in DOMAINS:
            row[f"{domain}_probe"] = 100 * runs.mean("probe", "probe", domain, "accuracy")
        for key in ("within", "between", "within_share"):
            row[key] = runs.mean("probe", "variance", row["domain"], key)
        for key in ("object", "view"):
            row |= {f"{key}_{end}": 100 * runs.mean("probe", key, end) for end in ("accuracy", "chance")}
        values.append(row)
    columns = [OBJECTIVE, DOMAIN, Column("accuracy", "Accuracy", "", ".1f")]
    columns += [Column(f"{domain}_probe", domain, "Class probe", ".1f") for domain in DOMAINS]
    columns += [Column(key, key, "Variance", ".2f") for key in ("within", "between")]
    for key in ("object", "view"):
        group = f"{key.capitalize()} probe"
        columns += [Column(f"{key}_accuracy", "right", group, ".1f"), Column(f"{key}_chance", "chance", group, ".1f")]
    legend = (
        f"The two objectives, {'at' if _are_matched(rows) else 'NOT at'} equal augmentation and equal images through "
        f"the encoder. {INTERVAL} Linear probes of the frozen encoder read the class in each domain, and the object "
        "and view of toys, in percent. Variance is of the trained domain's unit-length test features, by class."
    )
    return Table(values, columns, legend, study.describe(rows))


def leakage(study: Records) -> Table:
    rows = study.rows("leakage")
    values = [_own_domain(runs) for runs in rows]
    unseen = {row["objective"]: row["accuracy"] for row in values if row["split"] == "object"}
    for row in values:
        if row["split"] != "object" and row["objective"] in unseen:
            row["gain"] = row["accuracy"] - unseen[row["objective"]]
    columns = [Column("split", "Split by"), OBJECTIVE, *SEEN, Column("accuracy", "Accuracy", "", ".1f")]
    legend = f"One recipe on toys, with different test sets. Accuracy is in percent. {INTERVAL}"
    return Table(values, [*columns, Column("gain", "Over the object split", "", "+.1f")], legend, study.describe(rows))


def views(study: Records) -> Table:
    rows = study.rows("views")
    values = []
    for runs in rows:
        objects, count = runs.setting["objects"], runs.setting["views"]
        if not (objects and count):
            raise UserError(f"{runs.name} is in the table views, so it must set both objects and views.")
        row = {"objective": runs.setting["objective"], "images": objects * count, "objects": objects, "views": count}
        values.append(start(runs) | row | {f"{domain}_accuracy": runs.accuracy(domain) for domain in DOMAINS})
    values.sort(key=lambda row: (row["objective"], row["images"], row["objects"]))
    columns = [OBJECTIVE, *(Column(key, key, "Per class", ".0f") for key in ("images", "objects", "views"))]
    columns += [
        Column("toy_accuracy", "unseen toys", "Accuracy", ".1f"),
        Column("web_accuracy", "web", "Accuracy", ".1f"),
    ]
    legend = f"Objects against views of each, at fixed image budgets and steps. Accuracy is in percent. {INTERVAL}"
    return Table(values, columns, legend, study.describe(rows))


def worth(study: Records) -> Table:
    grid = views(study)
    values = []
    for objective in dict.fromkeys(row["objective"] for row in grid.rows):
        cells = [row for row in grid.rows if row["objective"] == objective]
        design = np.log2([[row["objects"], row["views"]] for row in cells])
        for domain in DOMAINS:
            row = {"objective": objective, "tested_on": domain}
            outcomes = [cell[f"{domain}_accuracy"] for cell in cells]
            if all(outcomes) and (fit := slopes(design, outcomes)):
                row |= {"objects_gain": fit[0], "views_gain": fit[1], "difference": fit[0] - fit[1]}
                row["exchange_rate"] = fit[0].value / fit[1].value if fit[0].sign == fit[1].sign == 1 else np.nan
            values.append(row)
    columns = [OBJECTIVE, Column("tested_on", "Tested on")]
    labels = {"objects_gain": "objects", "views_gain": "views", "difference": "difference"}
    columns += [Column(key, label, "Points gained by doubling", "+.1f") for key, label in labels.items()]
    legend = (
        "What an object is worth in views: slopes of accuracy on log₂ objects and log₂ views per object, by least "
        f"squares over the whole grid. {INTERVAL} Where both intervals are above zero, a last column gives the "
        "doublings of views that match one doubling of objects."
    )
    return Table(values, [*columns, Column("exchange_rate", "Rate", "", ".1f")], legend, grid.source)
