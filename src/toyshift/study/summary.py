"""What `dvc metrics` and `dvc plots` show: each recorded setting's means over seeds."""

import math
import shutil

import pandas as pd

from toyshift.files import write_csv, write_json
from toyshift.report.records import NotRecordedError, Records, Runs
from toyshift.store.params import Study


def write_summary(study: Study) -> None:
    folder, metrics, bars, losses = study.folder / "summary", {}, [], {}
    for runs in Records(study).rows_of(study.settings):
        try:
            metrics[runs.name] = _metrics(runs)
        except NotRecordedError:
            continue
        bars += [(f"{runs.name}, {domain}", value) for domain, value in _accuracy(runs).items()]
        if runs.name in ([*study.measured, *study.probed] or study.settings):
            losses[runs.name] = _loss(runs)
    write_json(folder / "metrics.json", metrics)
    write_csv(folder / "accuracy.csv", pd.DataFrame(bars, columns=["test", "accuracy"]))
    shutil.rmtree(folder / "loss", ignore_errors=True)
    (folder / "loss").mkdir()
    for name, curve in losses.items():
        write_csv(folder / "loss" / f"{name}.csv", curve)


def _accuracy(runs: Runs) -> pd.Series:
    return pd.DataFrame([record.accuracy for record in runs.records]).mean()


def _metrics(runs: Runs) -> dict[str, float | str]:
    values = {f"{domain}_accuracy": value for domain, value in _accuracy(runs).items()}
    values["overlap"] = runs.mean(lambda run: run.measure.overlap_all_points_per_point)
    metrics: dict[str, float | str] = {name: round(value, 2) for name, value in values.items() if math.isfinite(value)}
    if outdated := runs.each[0].outdated:
        metrics["outdated"] = " and ".join(outdated)
    return metrics


def _loss(runs: Runs) -> pd.DataFrame:
    """The sum of the terms while the features learn."""
    curves = pd.concat(run.curves for run in runs.each)
    terms = curves[(curves["phase"] != "probe") & ~curves["series"].str.endswith("accuracy")]
    return (terms.groupby("step")["value"].sum() / len(runs.each)).reset_index(name="loss")
