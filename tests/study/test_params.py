"""The studies' own files, and what params.yaml may say."""

import subprocess

import pytest
import tiny
import yaml

from toyshift import load
from toyshift.project import studies
from toyshift.store.params import Study

TEMPLATE = (tiny.ROOT / "src/toyshift/study/stages.yaml").read_text()


@pytest.mark.parametrize("name", studies())
def test_every_study_has_the_one_pipeline_and_nothing_that_defeats_dvc(name):
    study = Study.load(studies()[name])
    assert study.study == name
    assert (study.folder / "dvc.yaml").read_text().startswith(TEMPLATE)
    text = (study.folder / "params.yaml").read_text()
    assert not any(isinstance(token, yaml.AnchorToken) for token in yaml.scan(text))
    assert {"recipes", "measured", "measure", "probed", "probe"} <= set(yaml.safe_load(text))  # dvc.yaml names them
    searches = {name for name, setting in study.settings.items() if setting.search}  # these show in `search`
    assert set(study.settings) == searches | {setting for table in study.tables.values() for setting in table}


@pytest.mark.parametrize("name", ["photos", "world", "cifar10", "cifar10-budget"])
def test_the_records_in_git_are_current_and_summarised(name):
    records = load(name)
    rows = records.rows_of(records.params.settings)
    assert not [run for row in rows for run in row.each if run.outdated]
    assert all(pack.revisions for pack in records.packs.values())
    metrics = yaml.safe_load((records.params.folder / "summary" / "metrics.json").read_text())
    for row in rows:
        assert metrics[row.name]["web_accuracy"] == round(row.mean(lambda run: run.record.accuracy["web"]), 2)


def test_git_holds_no_symbolic_link():
    listed = subprocess.run(["git", "ls-files", "--stage"], cwd=tiny.ROOT, capture_output=True, text=True)
    if listed.returncode:
        pytest.skip("needs a git checkout")
    assert not [line for line in listed.stdout.splitlines() if line.startswith("120000")]


def test_recipes_and_searches_inherit(tmp_path):
    recipes = {
        "main": {"steps": 9, "batch": 4},
        "long": {"from": "main", "steps": 99},
        "rates": {"grid": {"warmup": [0]}},
    }
    row = {"recipe": {"from": "long", "width": 2}, "search": {"from": "rates", "shared": True}}
    setting = Study.of(tiny.params({"joint": row}, recipes=recipes), tmp_path).settings["joint"]
    assert (setting.recipe.steps, setting.recipe.batch, setting.recipe.width) == (99, 4, 2)
    assert (setting.search.grid, setting.search.shared) == ({"warmup": [0]}, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": {"joint": {"alignmnet": "global"}}}, "settings.joint.alignmnet"),
        ({"settings": {"joint": {"alignment": "glbal"}}}, "choose from none, global"),
        ({"recipes": {"main": {"stpes": 3}}}, "recipe.stpes"),
        ({"recipes": {}}, "from: main names no row of recipes"),
        ({"recipes": {"main": {"from": "main"}}}, "comes from itself"),
        ({"mesured": []}, "mesured"),
        ({"packs": {"web": tiny.PACKS["web"]}}, "joint trains on the toy domain"),
        ({"settings": {"joint": {"domains": ["toy"], "alignment": "global"}}}, "need both domains"),
        ({"settings": {"joint": {"search": {"grid": {"learning_rate": [-1]}}}}}, "learning_rate"),
        ({"settings": {"a; rm b": {}}}, "should match pattern"),
        ({"measured": ["jiont"]}, "jiont is listed"),
        ({"settings": {"joint": {"split": "frame", "search": {"grid": {"steps": [1]}}}}}, "needs the split by object"),
        ({"settings": {"joint": {"recipe": {"points": 0}}}, "measured": ["joint"]}, "points above 0"),
        ({"seeds": [1, 1]}, "listed twice"),
        ({"round": 2, "settings": {"joint": {"recipe": {"evaluations": 2}}}}, "give joint evaluations: 5"),
        ({"round": 2, "settings": {"joint": {"objective": "supcon", "recipe": {"evaluations": 5}}}}, "curve_images"),
    ],
)
def test_faults_in_the_parameters_are_named(tmp_path, change, message):
    tiny.write_params(tmp_path, tiny.params({"joint": {}}) | change)
    with pytest.raises(ValueError, match=message):
        Study.load(tmp_path)
