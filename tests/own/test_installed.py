"""The commands as users install them: outside the checkout, and without the pipeline's tools."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import numpy as np
import pytest


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def wheel(source):
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    for arguments in ("init", "add .", "-c user.name=test -c user.email= -c commit.gpgsign=false commit -m Copy"):
        call("git", *arguments.split(), cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_score_and_study_run_when_installed(package, folders, pytestconfig, tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    for name in ("src", "data"):
        shutil.copytree(pytestconfig.rootpath / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(pytestconfig.rootpath / name, source)
    venv.create(environment, symlinks=True)
    python, toyshift = environment / "bin" / "python", environment / "bin" / "toyshift"
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    # A path in a .pth file is not searched for further .pth files, so the editable checkout stays hidden.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    call(python, "-m", "pip", "install", *options, package(source), cwd=tmp_path)
    assert files(packages / "toyshift") >= files(source / "src" / "toyshift")
    shutil.rmtree(source)
    for name in ("dvc", "papermill", "timm"):
        (packages / f"{name}.py").write_text(f"raise ModuleNotFoundError('{name} is an extra')")
    assert call(python, "-c", "import toyshift; print(toyshift.__file__)", cwd=tmp_path).startswith(str(packages))

    points = np.random.default_rng(0).normal(size=(80, 2))
    np.savez(tmp_path / "points.npz", features=points, labels=np.arange(80) % 2, domains=np.arange(80) // 40)
    assert np.isfinite(
        json.loads(call(toyshift, "score", "points.npz", "--embedded", "--json", cwd=tmp_path))["overlap"]
    )
    if package is git_url:  # it has the wheel's files, and a study takes half a minute
        return
    call(toyshift, "study", *folders, "--out", "out", "--settings", "joint", "--steps", 3, cwd=tmp_path)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "<td>joint</td>" in page and "2 classes, 16 px" in page
