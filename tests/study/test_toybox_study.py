"""The `toybox` study, shrunk, from miniature archives in the real layouts to the rendered paper."""

import json
import os
import re
import shutil
import subprocess

import miniature
import pytest
import tiny
import yaml
from report.notebooks import NOTEBOOKS, run_notebooks

from toyshift.project import studies
from toyshift.store.params import Study


def test_the_study_carries_the_papers_values():
    study = Study.load(studies()["toybox"])
    recipe = study.settings["joint"].recipe
    assert (recipe.width, recipe.steps, recipe.batch, study.packs["toy"]["size"]) == (64, 100 * 500, 128, 224)
    assert 24 * recipe.points + 13_518 + 1_200 == 50_718
    assert len({trial.name for setting in study.settings.values() for trial in setting.trials()}) == 7 * 6 * 3


def test_missing_data_is_named_before_any_work(tmp_path):
    tiny.copy_project(tmp_path)
    environment = os.environ | {"TOYSHIFT_DATA": str(tmp_path / "empty")}
    command = ["toyshift", "run", "--study", "toybox"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "animals.tar.gz" in done.stderr
    assert str(tmp_path / "empty" / "toybox") in done.stderr


@pytest.mark.skipif(not shutil.which("quarto"), reason="needs Quarto")
def test_miniature_archives_reach_the_paper(tmp_path, monkeypatch):
    tiny.copy_project(tmp_path, "analysis", "paper")
    for name in studies():
        (tmp_path / "results" / name).mkdir(parents=True)
    folder = tmp_path / "studies" / "toybox"
    params = yaml.safe_load((folder / "params.yaml").read_text())
    for row in params["settings"].values():
        row["recipe"] = row["recipe"] | tiny.RECIPE | {"stem": "7x7-pool", "evaluations": 2}
        if "search" in row:
            row["search"] = row["search"] | {"grid": {"learning_rate": [0.02, 0.002]}}
    options = {"measure": {"neighbours": 10, "seeds": [0], "epochs": 20}, "probe": {"tsne_points": 40}}
    tiny.write_params(folder, params | options | {"packs": miniature.PACKS, "title": "miniature archives"})

    monkeypatch.setenv("TOYSHIFT_DATA", str(miniature.build(tmp_path / "datasets")))

    def call(*command, cwd=tmp_path):
        return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout

    call("toyshift", "run", "--study", "toybox")
    assert "up to date" in call("dvc", "status", cwd=folder)
    assert len(list(tmp_path.glob("results/toybox/search/*.json"))) == 7 * 2
    record = json.loads((tmp_path / "results/toybox/runs/scrambled-0/record.json").read_text())
    best = max(record["search"]["trials"], key=lambda trial: sum(trial["validation_accuracy"].values()))
    assert record["setting"]["recipe"]["learning_rate"] == best["values"]["learning_rate"]
    assert record["data"]["web"]["train_images"] == 12 * (18 + 4)  # train and validation

    staged = {"design", "replication"}  # a kernel for each of the others would add over a minute
    run_notebooks(tmp_path, sorted(set(NOTEBOOKS) - staged), tmp_path / "paper" / "generated")
    call("dvc", "repro", "--single-item", *(f"analysis@{name}" for name in staged))
    call("quarto", "render", "paper/")
    notebook = (tmp_path / "paper/_output/generated/replication/notebook.html").read_text()
    assert "toybox (miniature archives). Toy: Toybox-format videos" in " ".join(notebook.split())
    page = (tmp_path / "paper/_output/paper.html").read_text()
    assert re.search(r"Published</th>\s*<th[^>]*><em>toybox</em>", page)  # the findings' first column
    assert "were not run" not in page
    assert "Not supported by these records" in page  # the sentences about studies that this project lacks
    assert (tmp_path / "paper/_output/paper.pdf").read_bytes().startswith(b"%PDF")

    (tmp_path / "paper/generated/design/notebook.html").write_text("left by an interrupted render")
    assert "up to date" in call("dvc", "status", "analysis@design")
