"""What each stage of dvc.yaml does. DVC, the workers and `toyshift study` all call these."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from toyshift.errors import UserError
from toyshift.files import code_digest, digest, read_json, run_digest, write_csv, write_json
from toyshift.learn import search
from toyshift.learn.run import Run
from toyshift.study.params import Study

MEASURE_CODE = code_digest("measure")


class Stage(NamedTuple):
    kind: str  # train, measure, probe, or trial: one run of the search that `train` starts with
    setting: str
    number: int  # the seed, or the trial's place in the grid

    def __str__(self) -> str:
        return f"{self.kind}@{self.setting}-{self.number}"

    def __call__(self, study: Study) -> None:
        if self.setting not in study.settings:
            raise UserError(f"The study {study.study} has no setting {self.setting!r}.")
        {"trial": trial, "train": train, "measure": measure, "probe": probe}[self.kind](study, *self[1:])


def pack(study: Study, name: str) -> None:
    from toyshift.data.catalog import parse_source
    from toyshift.data.packer import write_pack

    if name not in study.packs:
        raise UserError(f"The study {study.study} has no pack {name!r}.")
    for note in write_pack(parse_source(study.packs[name]), study.pack(name).folder).info["notes"]:
        print(f"{name}: {note}")


def trial(study: Study, setting: str, index: int) -> None:
    run = study.run(setting, 0)
    search.attempt(run, search.trials(run.setting)[index], study.results / "search", study.artifacts / "unfinished")


def train(study: Study, setting: str, seed: int) -> None:
    states = study.artifacts / "unfinished"
    run, summary = search.choose(study.run(setting, seed), study.results / "search", states)
    if not is_trained(study, run):
        from toyshift.learn import outputs  # torch loads only when there is something to train

        outputs.train(run, *_folders(study, run), states, summary)


def measure(study: Study, setting: str, seed: int) -> None:
    from toyshift.measure.runs import measure_run

    work = partial(measure_run, options=study.measure)
    _from_features(study, f"{setting}-{seed}", "measures", work, study.measure.model_dump())


def probe(study: Study, setting: str, seed: int) -> None:
    from toyshift.measure.runs import probe_run

    work = partial(probe_run, options=study.probe, domain=study.settings[setting].domains[0])
    _from_features(study, f"{setting}-{seed}", "probes", work, study.probe.model_dump())


def _folders(study: Study, run: Run) -> tuple[Path, Path]:
    return study.results / "runs" / run.name, study.artifacts / "runs" / run.name


def is_trained(study: Study, run: Run) -> bool:
    results, artifacts = _folders(study, run)
    needed = [results / name for name in ("record.json", "predictions.csv.gz", "curves.csv", "timing.json")]
    needed += [artifacts / name for name in ("record.json", "checkpoint.safetensors", "features.npz")]
    if not all(path.exists() for path in needed):
        return False
    record = read_json(artifacts / "record.json")
    return record["key"] == run.key and record == read_json(results / "record.json")


def _from_features(
    study: Study, run: str, kind: str, work: Callable[..., tuple[dict[str, Any], pd.DataFrame]], options: Any
) -> None:
    source, folder = study.artifacts / "runs" / run, study.results / kind / run
    if not (source / "record.json").exists():
        raise UserError(f"{run} has not been trained here. Run: toyshift run --study {study.study}")
    trained = read_json(source / "record.json")
    key = digest(trained, options, MEASURE_CODE)
    record, embedding = folder / "record.json", folder / "embedding.csv.gz"
    if record.exists() and embedding.exists() and read_json(record)["key"] == key:
        return
    with np.load(source / "features.npz") as arrays:
        values, points = work(dict(arrays))
    record.unlink(missing_ok=True)
    write_csv(embedding, points)
    write_json(record, values | {"key": key, "run": run_digest(trained)})
