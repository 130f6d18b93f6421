"""The main paper's tables: the design, the three experiments, and alignment in detail."""

import math
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from toyshift.domains import DOMAINS, Domain
from toyshift.project import OWN_STUDY
from toyshift.report import published
from toyshift.report.records import Records, Runs
from toyshift.report.table import Column, Table
from toyshift.store.schema import SearchSummary

INTERVAL = "Brackets are 95% intervals over test objects, and over seeds where there are several."
SPREAD = "Overlap's interval covers seeds; where there is ± instead, it is the standard deviation over UMAP seeds."
SETTING = Column("setting", "Setting")
UNPRUNED = "overlap_all_points_per_point"
MOST_OVERLAP = -math.log(2 * math.pi * 0.1**2)  # per point: the peak of the narrowest kernel
FULL_SPACE = {
    "class_mixing": "Class mixing",
    "neighbour_accuracy": "Neighbour accuracy",
    "domain_mixing": "Domain mixing",
    "domain_probe_error": "Domain probe error",
}
EXPERIMENTS = ("experiment1", "experiment2", "experiment3")
CATEGORY_SIGNALS = {"scrambled": "inconsistent", "two-heads": "agnostic"}


def start(runs: Runs) -> dict[str, Any]:
    return {"setting": runs.name, "seeds": len(runs.each)}


def _beside_published(study: Records, key: str, group: str, form: str) -> list[Column]:
    """The published values say nothing about a user's images, so there only the CSV has them."""
    if study.name == OWN_STUDY:
        return [Column(key, "", group, form)]
    return [Column(key, "ours", group, form), Column(f"published_{key}", "publ.", group, form)]


def experiment(study: Records, rows: list[Runs]) -> Table:
    labels, names, heading = {runs.setting.labels for runs in rows}, study.params.names, study.params.heading
    columns = [SETTING]
    groups = {f"{domain}_accuracy": f"{heading(domain)} accuracy" for domain in DOMAINS}
    groups |= {f"{domain}_density_per_point": f"{heading(domain)} density" for domain in DOMAINS}
    for key, group in (groups | {UNPRUNED: "Overlap"}).items():
        columns += _beside_published(study, key, group, ".1f")
    legend = (
        f"Test accuracy in percent; cluster density and overlap per point, the latter on unpruned points. {INTERVAL} "
        f"{SPREAD}"
    )
    if study.name != OWN_STUDY:
        legend += (
            " Published values (publ.) are on Toybox and IN-12, "
            f"with density and overlap divided by their {published.POINTS:,} points."
        )
    if "scrambled" in labels:
        columns.append(Column(f"assigned_{UNPRUNED}", "assigned", "Overlap", ".1f"))
        legend += " Scrambled labels are scored as trained. Overlap pairs true classes, or those assigned one label."
    if "two-heads" in labels:
        back = Column("toy_accuracy_of_web_head", f"{names['web']} head", groups["toy_accuracy"], ".1f")
        columns.insert([column.key for column in columns].index("web_accuracy"), back)
        legend += (
            f" With two heads, both accuracies are those of the {names['toy']} head, and the {names['web']} head's "
            "shows the transfer in the other direction."
        )
    values = []
    for runs in rows:
        row = start(runs) | {f"{domain}_accuracy": runs.accuracy(domain) for domain in DOMAINS} | _clusters(runs)
        if runs.setting.labels == "two-heads":
            row["toy_accuracy_of_web_head"] = runs.web_head_on_toys()
        values.append(row)
    return Table(values, columns, legend, study.describe(rows))


def _density(runs: Runs, domain: Domain) -> dict[str, float]:
    points, density = runs.points(domain), runs.mean(lambda run: run.measure.density[domain])
    return {
        f"{domain}_points": points,
        f"{domain}_density": density,
        f"{domain}_density_per_point": density / points,
        f"{domain}_share_kept": runs.mean(lambda run: run.measure.share_kept[domain]),
    }


def _clusters(runs: Runs) -> dict[str, Any]:
    row: dict[str, Any] = _density(runs, "toy") | _density(runs, "web")
    overlaps = ["overlap", "overlap_per_point", "overlap_all_points", UNPRUNED, "pooled_overlap_per_point"]
    if runs.setting.labels == "scrambled":
        overlaps += ["assigned_overlap_per_point", f"assigned_{UNPRUNED}"]
    for key in overlaps:
        overlap, spread = attrgetter(f"measure.{key}"), attrgetter(f"measure.spread.{key}")
        row[key] = runs.mean(overlap)
        if key.endswith("per_point"):
            if len(runs.each) > 1 and (estimate := runs.over_seeds(overlap)):
                row[key] = replace(estimate, limits=(-math.inf, MOST_OVERLAP))
            row[f"{key}_sd"] = float(np.sqrt((runs.values(spread) ** 2).mean()))
    return row | published.experiment(runs.name)


def _levels(runs: Runs) -> dict[str, float]:
    row = {f"overlap_{level}": runs.mean(attrgetter(f"measure.{level}.{UNPRUNED}")) for level in ("chance", "ceiling")}
    return row | {f"{d}_density_chance": runs.mean(attrgetter(f"measure.chance.density.{d}")) for d in DOMAINS}


def clusters(study: Records, rows: list[Runs]) -> Table:
    names = study.params.names
    columns = [
        SETTING,
        *(Column(f"{domain}_points", names[domain], "Points", ",.0f") for domain in DOMAINS),
        *(Column(f"{domain}_share_kept", names[domain], "Share kept", ".2f") for domain in DOMAINS),
        Column("overlap_per_point", "core", "Overlap per point", ".1f"),
        Column(UNPRUNED, "unpruned", "Overlap per point", ".1f"),
        *(Column(f"overlap_{level}", level, "Overlap per point", ".1f") for level in ("chance", "ceiling")),
        Column("pooled_overlap_per_point", "pooled", "Overlap per point", ".1f"),
        *_beside_published(study, "overlap_all_points", "Unpruned sum", ",.0f"),
    ]
    legend = (
        "The cluster metrics in detail: points in a cluster, the share that pruning keeps, and overlap on core points, "
        "on unpruned points and of the two pooled domains. Where the records have them, chance is unpruned overlap "
        "with classes paired at random, and the ceiling is that of two halves of a cluster. "
        f"{SPREAD} Sums grow with the points"
    )
    if study.name != OWN_STUDY:
        legend += f", and the published ones (Toybox and IN-12) are over {published.POINTS:,}"
    values = [start(runs) | _clusters(runs) | _levels(runs) for runs in rows]
    return Table(values, columns, f"{legend}.", study.describe(rows))


def full_space(runs: Runs, section: str, key: str) -> dict[str, Any]:
    """The interval is over seeds, and over the objects that each run's own jackknife covers."""
    measured = attrgetter(f"measure.{section}.{key}")
    if estimate := runs.over_seeds(lambda run: measured(run).value):
        ends = runs.values(lambda run: measured(run).interval).mean(axis=0)
        reach = abs(ends - estimate.value).max()  # a limit may have cut the other end
        estimate = replace(estimate, limits=(0, 0.5 if key == "domain_probe_error" else 1), extra_reach=reach)
    return {
        key: estimate,
        f"{key}_chance": runs.mean(lambda run: measured(run).chance),
        f"{key}_ceiling": runs.mean(lambda run: measured(run).ceiling),
    }


def alignment(study: Records, rows: list[Runs]) -> Table:
    values = []
    for runs in rows:
        pairings = {"by name": "full_space"}
        if runs.setting.labels == "scrambled":
            pairings["as assigned"] = "assigned_full_space"
        for pairs, section in pairings.items():
            row = start(runs) | {"pairs": pairs}
            for key in FULL_SPACE:
                row |= full_space(runs, section, key)
            values.append(row)
    columns = [SETTING, Column("pairs", "Classes paired")]
    for key, label in FULL_SPACE.items():
        columns.append(Column(key, "value", label, ".2f"))
        if level := {"class_mixing": "chance", "neighbour_accuracy": "ceiling"}.get(key):  # the others are constant
            columns.append(Column(f"{key}_{level}", level, label, ".2f"))
    legend = (
        "Alignment in the full feature space, without UMAP. Higher is more aligned. Mixing is at most 1, and the "
        "probe's error 0.5. Chance for class mixing is its value with classes paired at random. The ceiling of "
        "neighbour accuracy is its value within a domain, and its chance one over the number of classes. Brackets are "
        "95% intervals over the measured objects, by the jackknife, and over seeds where there are several."
    )
    return Table(values, columns, legend, study.describe(rows))


def classes(study: Records, rows: list[Runs]) -> Table:
    values = []
    for runs in rows:
        for domain in runs.records[0].accuracy:
            row = start(runs) | {"domain": study.params.names[domain], "accuracy": runs.accuracy(domain)}
            row["training_accuracy"] = runs.mean(attrgetter(f"record.training_accuracy.{domain}"))
            row |= {f"class {name}": runs.class_accuracy(domain, name) for name in runs.tested_classes(domain)}
            values.append(row)
    columns = [SETTING, Column("domain", "Domain"), Column("training_accuracy", "training", "Accuracy", ".1f")]
    columns.append(Column("accuracy", "test", "Accuracy", ".1f"))
    columns += [Column(f"class {name}", name, "By class", ".0f") for name in rows[0].records[0].classes]
    legend = (
        "Accuracy in percent: on the test images, on those of each class and, where the records have it, of a domain's "
        f"own head on a sample of its labelled training images. {INTERVAL}"
    )
    return Table(values, columns, legend, study.describe(rows))


def design(study: Records, _: list[Runs]) -> Table:
    values = []
    for table in EXPERIMENTS:
        for name in study.params.tables.get(table, []):
            setting = study.params.settings[name]
            row = {"experiment": table.removeprefix("experiment"), "setting": name}
            row["domains"] = " + ".join(study.params.names[domain] for domain in setting.domains)
            if len(setting.domains) > 1:
                row["category_signal"] = CATEGORY_SIGNALS.get(setting.labels, setting.labels)
                row["perceptual_signal"] = "diverged" if setting.labels == "different" else setting.alignment
            values.append(row)
    keys = ("experiment", "setting", "domains", "category_signal", "perceptual_signal")
    columns = [Column(key, key.replace("_", " ").capitalize()) for key in keys]
    legend = "The settings of the three experiments, and the signals that each gets."
    return Table(values, columns, legend, f"From the parameters of {study.name}.")


def whole(rows: list[Runs]) -> list[Runs]:
    """For a table that spans several others: settings that still lack a seed should not hide the rest."""
    return [runs for runs in rows if runs.whole] or rows


def search(study: Records, rows: list[Runs]) -> Table:
    rows = whole(rows)
    searches: dict[str, tuple[SearchSummary, list[str]]] = {}  # settings that share their trials are listed once
    for runs in rows:
        if (summary := runs.records[0].search) and runs.setting.search:
            key = repr(summary) if runs.setting.search.shared else runs.name
            searches.setdefault(key, (summary, []))[1].append(runs.name)
    values = []
    for summary, names in searches.values():
        for trial in summary.trials:
            row = {"setting": f"shared by {len(names)}" if names[1:] else names[0], "settings": " ".join(names)}
            row["values"] = ", ".join(f"{key} {value}" for key, value in trial.values.items())
            lost = "" if trial.validation_accuracy else "diverged"
            row["outcome"] = "chosen" if trial.values == summary.chosen else lost
            values.append(row | {f"{domain}_accuracy": score for domain, score in trial.validation_accuracy.items()})
    columns = [SETTING, Column("values", "Values")]
    columns += [
        Column(f"{domain}_accuracy", name, "Validation accuracy", ".1f") for domain, name in study.params.names.items()
    ]
    legend = (
        "The search for a recipe: one run for each trial, with seed 0, scored on validation data in percent. "
        "A shared search uses plain joint training. A choice binds only the settings named."
    )
    return Table(
        values, [*columns, Column("outcome", "Outcome")], legend, f"Runs of these settings: {study.describe(rows)}"
    )
