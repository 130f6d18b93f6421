"""The notebooks and the paper, in a scratch checkout whose studies are made up."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from report.made_up import EXPERIMENTS, accuracy, write_study

ROOT = Path(__file__).parents[2]
NOTEBOOKS = yaml.safe_load((ROOT / "params.yaml").read_text())["analyses"]
ORIGINALS = [f"Main paper, Figure {n}" for n in range(1, 7)]
ORIGINALS += [f"ToddlerNet, {kind} {n + 1}" for kind, count in (("Table", 2), ("Figure", 11)) for n in range(count)]
HOSTILE = '<script>x</script> #panic("x") {{< meta nothing >}} \\ "@fig-none *'
QUARTO = shutil.which("quarto", path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))


def run_notebooks(folder, names):
    """In this process, which is much faster than a kernel each."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.syspath_prepend(ROOT)
        from analysis import _paper

        _paper.studies.cache_clear()
        _paper.outcomes.cache_clear()
        for name in names:
            (folder / "paper" / "generated" / name).mkdir(parents=True, exist_ok=True)
            runpy.run_path(ROOT / "analysis" / f"{name}.py")


def generated(folder, file):
    return (folder / "paper" / "generated" / file).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("checkout"), study="demo", title=HOSTILE)
    shutil.copytree(ROOT / "data", folder / "data")
    ignored = shutil.ignore_patterns("generated", "local", "_output", ".quarto")
    shutil.copytree(ROOT / "paper", folder / "paper", ignore=ignored)
    for name in ("absent", "partial"):
        write_study(folder / "studies" / name, EXPERIMENTS, study=name, root="../..")
    shutil.rmtree(folder / "results" / "absent")
    shutil.rmtree(folder / "results" / "partial" / "runs" / "joint-1")
    run_notebooks(folder, NOTEBOOKS)
    return folder


@pytest.fixture(scope="module")
def rendered(checkout):
    if not QUARTO:
        pytest.skip("needs quarto")
    done = subprocess.run([QUARTO, "render", "paper/", "-M", "keep-typ:true"], cwd=checkout, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert (checkout / "paper" / "_output" / "paper.pdf").read_bytes().startswith(b"%PDF")
    files = {"html": "_output/paper.html", "typst": "paper.typ"}
    return {form: (checkout / "paper" / file).read_text(encoding="utf-8") for form, file in files.items()}


def test_every_notebook_is_a_stage():
    assert sorted(NOTEBOOKS) == sorted(path.stem for path in (ROOT / "analysis").glob("[a-z]*.py"))


def test_gaps_are_named(checkout):
    table = generated(checkout, "experiment1/tbl-experiment1.md")
    assert "absent: not run." in table
    assert "The run joint-1 of partial is missing" in table
    assert "toyshift run --study partial --table experiment1" in table
    assert "partial (made-up records)" in generated(checkout, "experiment2/tbl-experiment2.md")


@pytest.mark.parametrize(("effect", "words"), [(20, "20.0 points higher"), (-20, "20.0 points lower"), (0, "level")])
def test_prose_follows_the_records(tmp_path, effect, words):
    def rule(setting, domain, seed):
        return accuracy(setting, domain, seed) + effect * (setting.alignment == "global")

    write_study(tmp_path, EXPERIMENTS, accuracy=rule, study="demo")
    (tmp_path / "studies").mkdir()
    run_notebooks(tmp_path, ["experiment1"])
    findings = generated(tmp_path, "experiment1/findings.md")
    assert f"accuracy is {words}" in findings
    assert f"in {2 if effect else 0} of 2 comparisons" in findings


def test_other_peoples_images_stay_out_of_generated(tmp_path):
    import numpy as np

    from toyshift.data.pack import write_manifest
    from toyshift.files import write_json

    write_study(tmp_path, EXPERIMENTS, study="demo")
    (tmp_path / "studies").mkdir()
    run_notebooks(tmp_path, ["samples"])
    before = {path: path.read_bytes() for path in (tmp_path / "paper" / "generated").rglob("*.*")}
    assert not (tmp_path / "paper" / "local").exists()

    pack = tmp_path / "artifacts" / "packs" / "toy"
    write_manifest(pack, [(label, "toy", "1", "train", "", "", "", row) for row, label in enumerate("aabb")])
    write_json(pack / "pack.json", {"format": 1, "title": "snapshots", "size": 8, "stored": 4})
    np.zeros((4, 8, 8, 3), np.uint8).tofile(pack / "images.u8")
    run_notebooks(tmp_path, ["samples"])
    assert sorted(path.name for path in (tmp_path / "paper" / "local").iterdir()) == ["demo.jpg", "samples.md"]
    assert before == {path: path.read_bytes() for path in (tmp_path / "paper" / "generated").rglob("*.*")}
    assert {"/local/", "/_output/"} <= set((ROOT / "paper" / ".gitignore").read_text().splitlines())


def test_the_paper_resolves_everything(rendered):
    """One test, so that workers side by side do not each render."""
    for text in rendered.values():
        plain = text.replace("\\", "")
        assert re.findall(r"\?meta:\S*|\?@\S*|\?var:\S*", plain) == []
    page = re.sub(r"\s+", " ", rendered["html"])
    assert re.findall(r"<strong>[\w-]+\?</strong>", page) == []  # an unknown citation
    assert "<script>x" not in page
    assert "&lt;script&gt;x" in page
    assert re.findall(r'<(?:img|script|link)[^>]* (?:src|href)="(?!data:)[^"]*', page) == []
    for original in ORIGINALS:
        row = re.search(rf">{original}</td>(.*?)</tr>", page)
        assert row, f"{original} has no counterpart"
        target = re.search(r'href="#((?:fig|tbl)-[\w-]+)"', row[1])
        assert target, f"{original} has no counterpart"
        figure = re.search(rf'id="{target[1]}".*?</figure>', page)[0]
        assert "<img" in figure or '<td class="text"' in figure, f"the counterpart of {original} is empty"
