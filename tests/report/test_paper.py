"""The notebooks and the article: as git has them, and in scratch checkouts whose studies are made up."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from report import test_labels
from report.made_up import EXPERIMENTS, TABLES, write_study
from report.notebooks import NOTEBOOKS, run_notebooks

ROOT = Path(__file__).parents[2]
ORIGINALS = {("Main paper", "Figure"): 6, ("ToddlerNet", "Table"): 2, ("ToddlerNet", "Figure"): 11}
HOSTILE = '<script>x</script> #panic("x") {{< meta nothing >}} \\ "@fig-none *'
QUARTO = shutil.which("quarto", path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))


def values(folder, name):
    return json.loads((folder / name / "values.yml").read_text(encoding="utf-8"))[name]


def scratch_checkout(folder):
    write_study(folder, EXPERIMENTS, study="demo")
    shutil.copytree(ROOT / "data", folder / "data")
    (folder / "studies").mkdir()
    return folder


def render(paper, *arguments):
    if not QUARTO:
        pytest.skip("needs quarto")
    done = subprocess.run([QUARTO, "render", *arguments], cwd=paper, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return paper / "_output"


def article(output):
    """Its HTML, without the library and the pictures' data."""
    page = (output / "paper.html").read_text(encoding="utf-8")
    return " ".join(re.sub(r'<(script|style).*?</\1>|"data:[^"]*"', "", page, flags=re.DOTALL).split())


def faults(output):
    """What is unresolved or unsupported, and the originals that have no counterpart."""
    page = article(output)
    found = re.findall(r"\?(?:meta:|var:|@)[\w-]*|\(not recorded\)|\bnan\b|:::", page)
    found += re.findall(r"<strong>([\w-]+\?)</strong>", page)  # an unknown citation
    found += re.findall(r"Not supported by these records: ([\w.-]+)", page)
    covered = set()
    for row in re.findall(r"<tr.*?</tr>", page.partition('id="tbl-originals"')[2]):
        link = re.search(r'href="[./]*([^"#]+)#([^"]+)"', row)
        cell = link and (output / link[1]).read_text(encoding="utf-8").partition(f'id="{link[2]}"')[2]
        if cell and re.search("<img|<table", re.split(r'<div[^>]* class="cell"', cell)[0]):
            for paper, kind, numbers in re.findall(r"(Main paper|ToddlerNet), (Figure|Table)s? ([\d, and]+)", row):
                covered |= {(paper, kind, int(number)) for number in re.findall(r"\d+", numbers)}
    wanted = [(*key, number + 1) for key, count in ORIGINALS.items() for number in range(count)]
    return found + ["{}, {} {}".format(*original) for original in wanted if original not in covered]


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    """The paper as git has it, rendered."""
    paper = tmp_path_factory.mktemp("committed") / "paper"
    shutil.copytree(ROOT / "paper", paper, ignore=shutil.ignore_patterns("local", "_output", ".quarto"))
    return render(paper, "-M", "keep-typ:true")


def test_every_notebook_is_a_stage_with_prose_and_results():
    assert sorted(NOTEBOOKS) == sorted(path.stem for path in (ROOT / "analysis").glob("[a-z]*.py"))
    for name in NOTEBOOKS:
        cells = json.loads((ROOT / "paper/generated" / name / "notebook.ipynb").read_text(encoding="utf-8"))["cells"]
        prose = "".join(line for cell in cells if cell["cell_type"] == "markdown" for line in cell["source"])
        kinds = {output["output_type"] for cell in cells for output in cell.get("outputs", [])}
        assert len(prose.split()) > 80, name
        assert "display_data" in kinds, name


def test_the_committed_values_are_those_of_the_records(tmp_path):
    names = [path.parent.name for path in (ROOT / "paper" / "generated").glob("*/values.yml")]
    run_notebooks(ROOT, names, tmp_path)
    for name in names:
        assert values(tmp_path, name) == values(ROOT / "paper" / "generated", name)
    assert values(tmp_path, "accuracy")["all"]["agrees"]  # the interval by hand is the package's


def test_the_committed_paper_is_resolved_and_supported(committed):
    assert faults(committed) == []
    assert (committed / "paper.pdf").read_bytes().startswith(b"%PDF")
    typst = (committed.parent / "paper.typ").read_text(encoding="utf-8").replace("\\", "")
    assert not re.search(r"\?@|not recorded|Not supported", typst)


def test_every_notebook_is_reached_and_nothing_comes_from_outside(committed):
    page = article(committed)
    links = re.findall(r'href="[./]*generated/(\w+)/notebook.html#?([^"]*)"', page)
    assert {name for name, _ in links} == set(NOTEBOOKS)
    for name, anchor in links:
        notebook = (committed / "generated" / name / "notebook.html").read_text(encoding="utf-8")
        assert not anchor or f'id="{anchor}"' in notebook
        assert not re.search(r'<(img|script|link)[^>]* (src|href)="(https?:)?//', notebook)
    assert all("notebook.html" in figure for figure in re.split(r'<div id="(?:fig|tbl)-[a-z]+"', page)[1:])
    assert not re.search(r'<(img|link)[^>]* (src|href)="', page)
    whole = (committed / "paper.html").read_text(encoding="utf-8")
    assert not re.search(r"^<script[^>]* src=", whole, re.MULTILINE)
    assert "plotly.js v" in whole


def test_a_broken_paper_and_a_contradicted_outcome_are_caught(committed, tmp_path):
    def views_win(setting, domain, seed):
        return round(40 + 2 * math.log2(setting.objects or 1) + 6 * math.log2(setting.views or 1) + seed)

    paper = shutil.copytree(committed.parent, scratch_checkout(tmp_path) / "paper")
    grid = {"views": TABLES["views"]}
    write_study(tmp_path / "studies/world-2", grid, accuracy=views_win, study="world-2", root="../..")
    run_notebooks(tmp_path, ["views"], paper / "generated")
    text = re.sub(r"\| ToddlerNet, Figure 7 .*\n", "", (paper / "paper.qmd").read_text(encoding="utf-8"))
    text = text.replace("#cell-toys", "#cell-none") + "\n@fig-absent, and [@nobody].\n"
    (paper / "paper.qmd").write_text(text, encoding="utf-8")
    found = set(faults(render(paper, "paper.qmd", "--to", "html")))  # it still renders
    assert found == {
        *("views.all.objects_win", "views.photos-2.dozens", "views.world-2.four_views_tie"),
        *("views.world-2.converged", "(not recorded)", "?@fig-absent", "nobody?"),
        *("ToddlerNet, Figure 6", "ToddlerNet, Figure 7"),
    }


def test_a_grid_with_unequal_training_quotes_no_trade(tmp_path):
    grid = {f"cell-{o}x{v}": {"domains": ["toy"], "objects": o, "views": v} for o, v in ((2, 8), (16, 1))}
    grid["cell-16x1"]["recipe"] = {"steps": 12_345}
    write_study(scratch_checkout(tmp_path) / "studies/mine", {"views": grid}, study="mine", root="../..")
    assert "its cells also differ in steps" in run_notebooks(tmp_path, ["views"], tmp_path / "out")
    assert values(tmp_path / "out", "views")["mine"] == {}


def test_our_own_experiments_figures_draw_the_records(tmp_path):
    def marked(axes):
        return [y for line in axes.lines if line.get_marker() == "o" for y in line.get_ydata()]

    test_labels.write(scratch_checkout(tmp_path) / "studies/made-up", study={"root": "../.."})
    left = {}
    run_notebooks(tmp_path, ["scarce", "selfsupervised"], tmp_path / "out", left)
    assert marked(left["scarce"]["figure"].axes[1]) == [25, 10, 5, 0, -5, 2, -15, -15, -15]
    on_toys, on_the_web = [70, 68, 90, 62], [60, 58, 80, 52]
    assert marked(left["selfsupervised"]["figure"].axes[0]) == pytest.approx(on_toys + on_the_web, abs=0.2)


def test_gaps_are_named_and_titles_stay_text(tmp_path):
    scratch_checkout(tmp_path)
    for name in ("absent", "partial"):
        write_study(tmp_path / "studies" / name, EXPERIMENTS, study=name, root="../..", title=HOSTILE)
    shutil.rmtree(tmp_path / "results" / "absent")
    shutil.rmtree(tmp_path / "results" / "partial" / "runs" / "joint-1")
    for run in (tmp_path / "results" / "partial" / "runs").glob("two-heads-*"):
        shutil.rmtree(run)
    shown = run_notebooks(tmp_path, ["replication", "scrambled"], tmp_path / "out")
    assert "partial: not run." in shown  # a table of which nothing was begun
    assert "absent: not run." in shown
    assert "The run joint-1 of partial is missing" in shown
    assert "`toyshift table experiment2 --study partial`" in shown
    assert r"\<script\>x" in shown
    assert not re.search(r"(?<!\\)(<script|\{\{|@fig|#panic)", shown)


def test_notebooks_run_before_any_study_has(tmp_path):
    write_study(scratch_checkout(tmp_path) / "studies/photos", study="photos", root="../..")
    shutil.rmtree(tmp_path / "results" / "photos")
    names = sorted(set(NOTEBOOKS) - {"samples"})
    assert "photos: not run." in run_notebooks(tmp_path, names, tmp_path / "out")
    assert values(tmp_path / "out", "views") == {"all": {}}


def test_other_peoples_images_stay_out_of_generated(tmp_path):
    import numpy as np

    from toyshift.data.pack import write_manifest
    from toyshift.files import write_json

    study = write_study(scratch_checkout(tmp_path) / "studies/mine", EXPERIMENTS, study="mine", root="../..")
    pack = study / "artifacts" / "packs" / "toy"
    write_manifest(pack, [(label, "toy", "1", "train", "", "", "", row) for row, label in enumerate("aabb")])
    write_json(pack / "pack.json", {"format": 1, "title": "snapshots", "size": 8, "stored": 4})
    np.zeros((4, 8, 8, 3), np.uint8).tofile(pack / "images.u8")
    assert "snapshots" not in run_notebooks(tmp_path, ["samples"], tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "paper" / "local").iterdir()) == ["mine.jpg", "samples.md"]
    assert not list((tmp_path / "out").rglob("*.*"))
    assert {"/local/", "/_output/"} <= set((ROOT / "paper" / ".gitignore").read_text().splitlines())


def test_the_readme_quotes_the_records():
    findings = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Findings")[2].partition("\n## ")[0]
    for path in (
        *("replication.photos.rho", "replication.photos.largest", "scrambled.photos.assigned"),
        *("replication.world-2.outermost", "scarce.photos.none", "scarce.world.none"),
        *("scrambled.photos.true_pairs", "views.world-2.trade", "views.photos-2.trade"),
        *(
            "objectives.cifar10.plain",
            "objectives.cifar10.supcon",
        ),
        *("objectives.cifar10-budget.gap_1", "objectives.cifar10-budget.gap_16"),
    ):
        notebook, study, key = path.split(".")
        assert values(ROOT / "paper" / "generated", notebook)[study][key].split()[0].lstrip("+−") in findings
