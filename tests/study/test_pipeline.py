"""The real dvc.yaml on a tiny study: what an edit reruns, and what a failure leaves."""

import json
import shutil
import subprocess

import pytest
import tiny
import yaml

from toyshift.project import studies
from toyshift.study import pipeline
from toyshift.study.params import Study

SETTINGS = {"joint": {}, "aligned": {"alignment": "global"}}


def call(folder, *command, fails=False):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def stale(folder):
    return set(json.loads(call(folder, "dvc", "status", "--json")))


def finish_times(folder):
    paths = (folder / "results" / "demo" / "runs").glob("*/timing.json")
    return {path.parent.name: json.loads(path.read_text())["finished"] for path in paths}


def append_comment(path):
    path.write_text(path.read_text() + "# An edit.\n")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    tiny.copy_project(folder)
    tiny.write_params(folder, tiny.params(SETTINGS, measured=["joint"]))
    assert "runs to train: 2" in call(folder, "toyshift", "run")
    return folder


@pytest.fixture
def project(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "project", symlinks=True)


@pytest.mark.parametrize("name", studies())
def test_every_study_is_valid_and_shares_the_one_pipeline(name):
    study = Study.load(studies()[name])
    assert study.study == name
    assert (study.folder / "dvc.yaml").resolve() == tiny.ROOT / "dvc.yaml"
    assert (study.folder / "src").resolve() == tiny.ROOT / "src"
    searches = {name for name, setting in study.settings.items() if setting.search}  # these show in `search`
    assert set(study.settings) == searches | {setting for table in study.tables.values() for setting in table}
    assert "train@" in call(study.folder, "dvc", "stage", "list", "--name-only")


def test_a_second_run_does_nothing(trained):
    assert "up to date" in call(trained, "toyshift", "run")
    assert "Running stage" not in call(trained, "dvc", "repro")


def test_runs_that_finished_without_dvc_are_adopted_and_not_planned_again(project):
    lock = yaml.safe_load((project / "dvc.lock").read_text())
    lock["stages"] = {name: stage for name, stage in lock["stages"].items() if name.startswith("pack")}
    (project / "dvc.lock").write_text(yaml.safe_dump(lock))
    assert len(stale(project)) == 3
    assert "all 2 runs are up to date" in call(project, "toyshift", "run")
    assert stale(project) == set()


def test_nothing_is_adopted_if_the_code_changed_during_the_work(project, monkeypatch):
    def execute(study, jobs, place):
        jobs[0][0](study)
        monkeypatch.setattr(pipeline, "code_digest", lambda name: "pulled")

    tiny.write_params(project, tiny.params(SETTINGS | {"toy": {"domains": ["toy"]}}, measured=["joint"]))
    monkeypatch.setattr(pipeline, "execute", execute)
    with pytest.raises(ValueError, match="changed during the work"):
        pipeline.run(Study.load(project), ["toy"], 1, None, plan_only=False)
    assert stale(project) == {"train@toy-0"}


def test_editing_a_metric_or_a_caption_retrains_nothing(project):
    append_comment(project / "src/toyshift/report/style.py")
    assert stale(project) == set()
    append_comment(project / "src/toyshift/measure/clusters.py")
    assert stale(project) == {"measure@joint-0"}
    append_comment(project / "src/toyshift/learn/losses.py")
    assert stale(project) == {"measure@joint-0", "train@joint-0", "train@aligned-0"}


def test_bytecode_makes_no_stage_of_a_study_stale(project):
    folder = project / "studies" / "world"
    tiny.write_params(folder, tiny.params({"joint": {}}, study="world", root="../.."))
    call(folder, "toyshift", "run", "--study", "world")
    for package in ("data/world", "learn"):
        (cache := project / "src/toyshift" / package / "__pycache__").mkdir()
        (cache / "module.pyc").write_bytes(b"compiled")
    assert stale(folder) == set()
    append_comment(project / "src/toyshift/learn/losses.py")
    assert stale(folder) == {"train@joint-0"}


def test_a_study_without_its_link_to_the_code_is_told_how_to_make_it(project):
    (project / "studies" / "world" / "src").unlink()
    assert "ln -s ../../src src" in call(project, "toyshift", "run", "--study", "world", fails=True)


def test_editing_one_setting_retrains_it_alone(project):
    before = finish_times(project)
    edited = SETTINGS | {"aligned": {"alignment": "global", "mmd": "joint"}}
    tiny.write_params(project, tiny.params(edited, measured=["joint"]))
    call(project, "dvc", "repro")
    assert {run for run, time in finish_times(project).items() if time != before[run]} == {"aligned-0"}


def test_push_and_pull_restore_checkpoints_without_training(project, tmp_path):
    call(project, "dvc", "remote", "add", "--default", "store", str(tmp_path / "remote"))
    call(project, "dvc", "push")
    in_git = shutil.ignore_patterns("artifacts", "cache", "tmp")
    clone = shutil.copytree(project, tmp_path / "clone", symlinks=True, ignore=in_git)
    call(clone, "dvc", "pull")
    path = "artifacts/runs/aligned-0/checkpoint.safetensors"
    assert (clone / path).read_bytes() == (project / path).read_bytes()
    assert "up to date" in call(clone, "toyshift", "run")


def test_a_failed_run_stops_no_other_and_is_all_that_a_rerun_does(project):
    rows = {"broken": {"recipe": {"learning_rate": 1e38}}, "toy": {"domains": ["toy"]}} | SETTINGS
    tiny.write_params(project, tiny.params(rows, measured=["joint"]))
    assert "broken-0: the loss is not finite" in call(project, "toyshift", "run", "--workers", "1", fails=True)
    assert stale(project) == {"train@broken-0"}
    assert "runs to train: 1" in call(project, "toyshift", "run", "--plan")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": {"joint": {"alignmnet": "global"}}}, "settings.joint.alignmnet"),
        ({"settings": {"joint": {"domains": ["toy"], "alignment": "global"}}}, "need both domains"),
        ({"settings": {"joint": {"search": {"grid": {"learning_rate": [-1]}}}}}, "learning_rate"),
        ({"settings": {"a; rm b": {}}}, "should match pattern"),
        ({"measured": ["jiont"]}, "jiont is listed"),
        ({"settings": {"joint": {"split": "frame", "search": {"grid": {"steps": [1]}}}}}, "needs the split by object"),
        ({"settings": {"joint": {"recipe": {"points": 0}}}, "measured": ["joint"]}, "points above 0"),
        ({"seeds": [1, 1]}, "listed twice"),
    ],
)
def test_faults_in_the_parameters_are_named(tmp_path, change, message):
    (tmp_path / "params.yaml").write_text(yaml.safe_dump(tiny.params({"joint": {}}) | change))
    with pytest.raises(ValueError, match=message):
        Study.load(tmp_path)
