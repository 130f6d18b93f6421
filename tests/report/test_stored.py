"""Stored records: those of an earlier release still open, and embeddings give their records again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from toyshift.cli import main
from toyshift.cli.table import records
from toyshift.report import tables

RELEASED = Path(__file__).parent / "release-0.1"
ROOT = Path(__file__).parents[2]


def stored(kind, run):
    return json.loads((RELEASED / "results" / "demo" / kind / run / "record.json").read_text())


def test_released_records_open_whole():
    built = {name: tables.build(records(RELEASED), name).data for name in tables.available(records(RELEASED))}
    measure, probe = stored("measures", "scrambled-0"), stored("probes", "published-supcon-toy-0")
    assert built["experiment2"]["assigned_overlap_per_point"][0] == measure["assigned_overlap_per_point"]
    assert built["experiment2"]["web_accuracy"][0] == pytest.approx(stored("runs", "scrambled-0")["accuracy"]["web"])
    assert built["objectives"]["web_probe"][0] == pytest.approx(100 * probe["probe"]["web"]["accuracy"])
    assert main(["rescore", "--study", str(RELEASED)]) == 0


def test_rescoring_gives_every_layout_of_the_recorded_study(capsys):
    assert main(["rescore", "--study", str(ROOT / "studies" / "photos"), "--settings", "scrambled"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[:2] for line in lines[2:8]] == [[f"scrambled-{seed}", "3"] for seed in range(6)]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda points: points.assign(x=points["x"] + 0.01 * (points["domain"] == "web")), "0 of 1 runs"),
        (lambda points: points[:0], "0 of 1 runs"),
        (lambda points: points.drop(columns="y"), "is damaged"),
        (lambda points: points.drop(columns="x"), "is damaged"),
    ],
)
def test_rescoring_fails_on_a_changed_embedding(tmp_path, capsys, change, said):
    folder = shutil.copytree(RELEASED, tmp_path / "copy")
    path = folder / "results" / "demo" / "measures" / "scrambled-0" / "embedding.csv.gz"
    change(pd.read_csv(path)).to_csv(path, index=False)
    assert main(["rescore", "--study", str(folder)]) == 1
    assert said in "".join(capsys.readouterr())


def test_rescoring_fails_on_a_changed_mean(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "copy")
    record = stored("measures", "scrambled-0") | {"overlap_per_point": 2.5}
    (folder / "results" / "demo" / "measures" / "scrambled-0" / "record.json").write_text(json.dumps(record))
    assert main(["rescore", "--study", str(folder)]) == 1


def test_rescoring_nothing_is_an_error(capsys):
    assert main(["rescore", "--study", str(RELEASED), "--table", "objectives"]) == 1
    assert "no embedding to rescore" in capsys.readouterr().err
