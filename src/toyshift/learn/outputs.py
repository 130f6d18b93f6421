"""Train a run, and write what it leaves: checkpoint, features, predictions, curves and record."""

import platform
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from toyshift.domains import Domain
from toyshift.files import atomic, spreadsheet_safe, write_csv, write_json
from toyshift.identity import REVISIONS
from toyshift.learn import checkpoint
from toyshift.learn.evaluate import features_of, own_head_accuracy, predict
from toyshift.learn.loop import Trainer
from toyshift.learn.run import DivergedError, Run
from toyshift.learn.selection import OBJECT, Selection

FORMAT = 1
FEATURE_COLUMNS = {"labels": "class", "domains": "domain", "groups": "object", "views": "view", "splits": "split"}


def validate(run: Run, states: Path) -> dict[Domain, float]:
    """Train, and give the held-out accuracy of each validated domain's own head."""
    trainer = Trainer(run)
    trainer.fit(states)
    return {domain: trainer.accuracy(domain) for domain in run.setting.validated_domains}


def train(run: Run, folder: Path, states: Path, search: dict[str, Any] | None) -> None:
    """The record is written last, and so marks a finished run."""
    trainer = Trainer(run)
    code = {"digest": REVISIONS["train"], "commit": _commit(), "python": platform.python_version()}
    trainer.fit(states)
    predictions, rows, features = {}, [], []
    for domain, (_, test, points) in trainer.selections.items():
        names = np.array(run.classes)[run.web_labels] if domain == "web" else np.array(run.classes)
        kept = pd.concat([points, test])
        rows.append(kept.assign(assigned=names[kept["class_id"]]))
        features.append(features_of(run, trainer.network, trainer.hardware, domain, rows[-1]))
        if not features[-1].isfinite().all():
            raise DivergedError(f"{run.name}: the features are not finite after the last step. Nothing was recorded.")
        predictions[domain] = predict(run, trainer.network, domain, test, features[-1][len(points) :])
    record = {
        "format": FORMAT,
        "run": run.name,
        "seed": run.seed,
        "key": run.key,
        "accuracy": {domain: 100 * table["correct"].mean() for domain, table in predictions.items()},
        "own_head_accuracy": {domain: own_head_accuracy(run, domain, table) for domain, table in predictions.items()},
        "training_accuracy": {domain: trainer.training_accuracy(domain) for domain in run.setting.domains},
        "classes": run.classes,
        "web_labels": run.web_labels.tolist(),
        "data": {domain: _describe(run, domain, selection) for domain, selection in trainer.selections.items()},
        "setting": run.setting.model_dump(),
        "search": search,
        "code": code,
        "hardware": trainer.hardware.describe(),
        "earlier_hardware": trainer.earlier_hardware,
    }
    checkpoint.save(folder / "checkpoint.safetensors", run, trainer.network)
    _save_features(folder / "features.npz", torch.cat(features).cpu().numpy(), pd.concat(rows))
    write_csv(folder / "predictions.csv.gz", spreadsheet_safe(pd.concat(predictions.values())))
    write_csv(folder / "curves.csv", trainer.curves())
    finished = datetime.now(UTC).isoformat(timespec="milliseconds")
    write_json(folder / "timing.json", {"format": FORMAT, "seconds": round(trainer.seconds, 1), "finished": finished})
    write_json(folder / "record.json", record)
    run.state(states).unlink(missing_ok=True)


def _describe(run: Run, domain: Domain, selection: Selection) -> dict[str, Any]:
    train = selection.train if domain in run.setting.domains else selection.train[:0]
    trained, tested = train[OBJECT].drop_duplicates(), selection.test[OBJECT].drop_duplicates()
    return {name: run.packs[domain].info[name] for name in ("title", "digest", "size")} | {
        "train_images": len(train),
        "train_objects": len(trained),
        "test_images": len(selection.test),
        "test_objects": len(tested),
        "test_objects_seen": len(tested.merge(trained)),
    }


def _save_features(path: Path, features: np.ndarray, rows: pd.DataFrame) -> None:
    columns = FEATURE_COLUMNS | {"clips": "clip", "assigned": "assigned"}
    text: dict[str, Any] = {name: rows[column].to_numpy(dtype=str) for name, column in columns.items()}
    with atomic(path) as scratch:
        np.savez(scratch, format=FORMAT, features=features, **text)


def _commit() -> str | None:
    """The checkout's commit, marked if this subpackage differs from it. An installed copy has none."""

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=Path(__file__).parent, capture_output=True, text=True)
        return done.stdout.strip()

    if not (shutil.which("git") and (Path(__file__).parents[3] / ".git").exists()):
        return None
    return git("rev-parse", "HEAD") + ("-edited" if git("status", "--porcelain", ".") else "")
