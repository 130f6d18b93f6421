"""The main paper's tables: the design, the three experiments, and alignment in detail."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from toyshift.domains import DOMAINS
from toyshift.report import published
from toyshift.report.intervals import Estimate
from toyshift.report.records import Records, Runs
from toyshift.report.table import Column, Table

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
CATEGORY_SIGNALS = {"scrambled": "inconsistent", "two-heads": "agnostic"}


def start(runs: Runs) -> dict[str, Any]:
    return {"setting": runs.name, "seeds": len(runs.each)}


def experiment(study: Records, name: str) -> Table:
    rows = study.rows(name)
    labels = {runs.setting["labels"] for runs in rows}
    columns = [SETTING]
    groups = [(f"{domain}_accuracy", f"{domain.capitalize()} accuracy", ".1f") for domain in DOMAINS]
    groups += [(f"{domain}_density_per_point", f"{domain.capitalize()} density", ".1f") for domain in DOMAINS]
    for key, group, form in [*groups, (UNPRUNED, "Overlap", ".1f")]:
        columns += [Column(key, "ours", group, form), Column(f"published_{key}", "publ.", group, form)]
    legend = (
        f"Test accuracy in percent; cluster density and overlap per point, the latter on unpruned points. {INTERVAL} "
        f"{SPREAD} Published values (publ.) are on Toybox and IN-12, "
        f"with density and overlap divided by their {published.POINTS:,} points."
    )
    if "scrambled" in labels:
        columns.append(Column(f"assigned_{UNPRUNED}", "assigned", "Overlap", ".1f"))
        legend += " Scrambled labels are scored as trained. Overlap pairs true classes, or those assigned one label."
    if "two-heads" in labels:
        legend += " With two heads, web accuracy is that of the toy head."
    values = [
        start(runs) | {f"{domain}_accuracy": runs.accuracy(domain) for domain in DOMAINS} | _clusters(runs)
        for runs in rows
    ]
    return Table(values, columns, legend, study.describe(rows))


def _clusters(runs: Runs) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for domain in DOMAINS:
        points, density = runs.points(domain), runs.mean("measure", "density", domain)
        row |= {
            f"{domain}_points": points,
            f"{domain}_density": density,
            f"{domain}_density_per_point": density / points,
        }
        row[f"{domain}_share_kept"] = runs.mean("measure", "share_kept", domain)
    overlaps = ["overlap", "overlap_per_point", "overlap_all_points", UNPRUNED, "pooled_overlap_per_point"]
    if runs.setting["labels"] == "scrambled":
        overlaps += ["assigned_overlap_per_point", f"assigned_{UNPRUNED}"]
    for key in overlaps:
        row[key] = runs.mean("measure", key)
        if key.endswith("per_point"):
            if len(runs.each) > 1 and (estimate := runs.over_seeds("measure", key)):
                row[key] = replace(estimate, limits=(-math.inf, MOST_OVERLAP))
            row[f"{key}_sd"] = float(np.sqrt((runs.values("measure", "spread", key) ** 2).mean()))
    return row | published.experiment(runs.name)


def clusters(study: Records) -> Table:
    rows = study.rows_of(study.params["measured"])
    columns = [
        SETTING,
        *(Column(f"{domain}_points", domain, "Points", ",.0f") for domain in DOMAINS),
        *(Column(f"{domain}_share_kept", domain, "Share kept", ".2f") for domain in DOMAINS),
        Column("overlap_per_point", "core", "Overlap per point", ".1f"),
        Column(UNPRUNED, "unpruned", "Overlap per point", ".1f"),
        Column("pooled_overlap_per_point", "pooled", "Overlap per point", ".1f"),
        Column("overlap_all_points", "ours", "Unpruned sum", ",.0f"),
        Column("published_overlap_all_points", "publ.", "Unpruned sum", ",.0f"),
    ]
    legend = (
        "The cluster metrics in detail: points in a cluster, the share that pruning keeps, and overlap on core points, "
        "on unpruned points and of the two pooled domains. "
        f"{SPREAD} Sums grow with the points, and the published ones (Toybox and IN-12) are over {published.POINTS:,}."
    )
    return Table([start(runs) | _clusters(runs) for runs in rows], columns, legend, study.describe(rows))


def _with_jackknife(runs: Runs, *keys: str) -> Estimate | None:
    """Over seeds, and over the objects that each run's own interval covers."""
    if not (estimate := runs.over_seeds("measure", *keys, "value")):
        return None
    below, above = (abs(runs.mean("measure", *keys, "interval", end) - estimate.value) for end in (0, 1))
    most = 0.5 if keys[-1] == "domain_probe_error" else 1
    return replace(estimate, limits=(0, most), extra_reach=max(below, above))  # a limit may have cut the other end


def alignment(study: Records) -> Table:
    rows = study.rows_of(study.params["measured"])
    values = []
    for runs in rows:
        pairings = {"by name": "full_space"}
        if runs.setting["labels"] == "scrambled":
            pairings["as assigned"] = "assigned_full_space"
        for pairs, section in pairings.items():
            row = start(runs) | {"pairs": pairs}
            for key in FULL_SPACE:
                row[key] = _with_jackknife(runs, section, key)
                row |= {f"{key}_{level}": runs.mean("measure", section, key, level) for level in ("chance", "ceiling")}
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


def design(study: Records) -> Table:
    values = []
    for table in ("experiment1", "experiment2", "experiment3"):
        for name in study.params["tables"].get(table, []):
            setting = study.params["settings"][name]
            labels, signal = setting["labels"], setting["alignment"]
            row = {"experiment": table[-1], "setting": name, "domains": " + ".join(setting["domains"])}
            if len(setting["domains"]) > 1:
                row["category_signal"] = CATEGORY_SIGNALS.get(labels, labels)
                row["perceptual_signal"] = "diverged" if labels == "different" else signal
            values.append(row)
    keys = ("experiment", "setting", "domains", "category_signal", "perceptual_signal")
    columns = [Column(key, key.replace("_", " ").capitalize()) for key in keys]
    legend = "The settings of the three experiments, and the signals that each gets."
    return Table(values, columns, legend, f"From the parameters of {study.name}.")


def search(study: Records) -> Table:
    rows = study.rows_of(name for name, setting in study.params["settings"].items() if setting["search"])
    # Searches belong to several tables. Those of settings that were never begun should not hide the others.
    rows = [runs for runs in rows if runs.each[0].path("runs", "record.json").exists()] or rows
    searches: dict[str, list[Runs]] = {}  # settings that share their trials are listed once
    for runs in rows:
        shared = runs.setting["search"]["shared"]
        searches.setdefault(repr(runs.each[0].record["search"]) if shared else runs.name, []).append(runs)
    values = []
    for users in searches.values():
        summary, names = users[0].each[0].record["search"], [runs.name for runs in users]
        for trial in summary["trials"]:
            scores = trial["validation_accuracy"] or {}
            row = {"setting": f"shared by {len(names)}" if names[1:] else names[0], "settings": " ".join(names)}
            row["values"] = ", ".join(f"{key} {value}" for key, value in trial["values"].items())
            row["outcome"] = "chosen" if trial["values"] == summary["chosen"] else "" if scores else "diverged"
            values.append(row | {f"{domain}_accuracy": score for domain, score in scores.items()})
    columns = [SETTING, Column("values", "Values")]
    columns += [Column(f"{domain}_accuracy", domain, "Validation accuracy", ".1f") for domain in DOMAINS]
    legend = (
        "The search for a recipe: one run for each trial, with seed 0, scored on validation data in percent. "
        "A shared search uses plain joint training. A choice binds only the settings named."
    )
    return Table(
        values, [*columns, Column("outcome", "Outcome")], legend, f"Runs of these settings: {study.describe(rows)}"
    )
