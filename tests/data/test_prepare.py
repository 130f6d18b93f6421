import os
import subprocess
import sys

import pytest
from PIL import Image

from toyshift.cli import main
from toyshift.data.catalog import parse_source
from toyshift.data.pack import Pack
from toyshift.errors import UserError


def prepare(*words):
    return main(["prepare", *map(str, words)])


def test_toybox_and_in12_fill_one_folder(mini, tmp_path, capsys):
    before = sorted(mini.rglob("*"))
    assert prepare("toybox", "--size", 16, "--out", tmp_path / "out") == 0
    assert prepare("in12", "--size", 16, "--train", 9, "--val", 1, "--test", 2, "--out", tmp_path / "out") == 0
    assert [len(Pack(tmp_path / "out" / domain).manifest) for domain in ("toy", "web")] == [643, 144]
    assert "Missing clips (1): ball_20/ryplus" in capsys.readouterr().out
    assert sorted(mini.rglob("*")) == before  # so the datasets folder may be read-only


def test_folders(tmp_path, capsys):
    for folder, images in {"a": 3, "b": 4}.items():
        (tmp_path / folder / "cat").mkdir(parents=True)
        for n in range(images):
            Image.new("L", (9, 9), n).save(tmp_path / folder / f"cat/{n}.png")
    assert prepare("folders", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "out") == 0
    assert Pack(tmp_path / "out/web").manifest["domain"].tolist() == ["web"] * 4
    assert prepare("folders", tmp_path / "a", "--domain", "web", "--out", tmp_path / "a/out") == 1
    assert "is inside the input" in capsys.readouterr().err
    (tmp_path / "a/dog").symlink_to(tmp_path / "b/cat")
    assert prepare("folders", tmp_path / "a", "--domain", "web", "--out", tmp_path / "b/cat/out") == 1
    assert "is inside the input" in capsys.readouterr().err
    assert prepare("folders", tmp_path / "nowhere", "--domain", "web", "--out", tmp_path / "out") == 1
    assert "is not a folder" in capsys.readouterr().err


def test_a_name_that_the_locale_lacks_is_printed_escaped(tmp_path):
    (tmp_path / "café").mkdir()
    Image.new("L", (9, 9)).save(tmp_path / "café/0.png")
    script = "import sys, toyshift.cli; sys.exit(toyshift.cli.main())"
    command = [sys.executable, "-c", script, "prepare", "folders", tmp_path, "--domain", "web", "--dry-run"]
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": ""}
    assert rb"No test objects in: caf\xe9." in subprocess.check_output(command, env=ascii_only)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("world --domain toy --objects 2 --views 5", "120 train, 180 val, 180 test"),
        ("world --domain toy --objects 2 --views 5 --budget 7", "132 train, 180 val, 180 test"),
        ("photos", "1,435 train, 574 val, 861 test"),
        ("cifar10", "45,000 train, 5,000 val, 10,000 test"),
    ],
)
def test_a_dry_run_counts_and_writes_nothing(tmp_path, capsys, words, expected):
    assert prepare(*words.split(), "--dry-run", "--out", tmp_path / "out") == 0
    assert expected in capsys.readouterr().out
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("source", "folder"), [("toybox", "toybox"), ("in12", "imagenet"), ("lab", "lab")])
def test_missing_data_says_where_it_goes(datasets, tmp_path, capsys, source, folder):
    assert prepare(source, "--out", tmp_path / "out") == 1
    assert str(datasets / folder) in capsys.readouterr().err


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"source": "fotos"}, "'photos'"),
        ({"size": 32}, "source"),
        ({"source": "photos"}, "domain: Field required"),
        ({"source": "toybox", "sise": 32}, "sise: Extra inputs"),
        ({"source": "cifar10", "size": 5000}, "size: .*1024"),
    ],
)
def test_bad_rows(row, message):
    with pytest.raises(UserError, match=message):
        parse_source(row)


def test_the_catalog_imports_nothing_heavy():
    code = "import sys, toyshift.data.catalog; print({'av', 'numba', 'pandas', 'requests', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
