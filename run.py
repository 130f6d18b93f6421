"""Set up the locked environment in .venv, then use it. Needs only Python 3.11 or newer.

python3 run.py           run the demo study and render the paper
python3 run.py test      run the tests; further arguments go to pytest
python3 run.py CMD ...   run any command in the environment
"""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENV = ROOT / ".venv"
BIN = ENV / "bin"
PIP = [str(BIN / "python"), "-m", "pip", "install", "--disable-pip-version-check"]
QUARTO = "1.9.38"
OLDEST_QUARTO = (1, 7)
NO_QUARTO = "Quarto could not be installed, so nothing is rendered. Install it from quarto.org and run this again."


def say(message: str) -> None:
    print(f"run.py: {message}", file=sys.stderr, flush=True)


def works(*command: object) -> bool:
    """Run a step of the set-up. Its output goes to stderr, so that stdout holds only the user's command's."""
    return subprocess.run([str(word) for word in command], cwd=ROOT, stdout=sys.stderr).returncode == 0


def once(name: str, inputs: str, step: Callable[[], object]) -> None:
    """Do a step, unless it has been done for the same inputs in the same place."""
    stamp, wanted = ENV / f"{name}.stamp", hashlib.sha256(f"{ROOT} {inputs}".encode()).hexdigest()
    if not (stamp.exists() and stamp.read_text() == wanted):
        step()
        stamp.write_text(wanted)


def install_packages() -> None:
    say("installing the locked packages into .venv (a few minutes, about 7 GB)")
    try:
        venv.create(ENV, clear=(ENV / "pyvenv.cfg").exists(), symlinks=True, with_pip=True)
    except subprocess.CalledProcessError:
        sys.exit("run.py: this Python cannot make virtual environments. On Debian or Ubuntu, install python3-venv.")
    if not works(*PIP, "--require-hashes", "--no-deps", "-r", "requirements.lock"):
        sys.exit("run.py: pip could not install requirements.lock; its message is above.")


def install_project() -> None:
    if not works(*PIP, "--quiet", "--no-deps", "--no-build-isolation", "--editable", "."):
        sys.exit("run.py: pip could not install toyshift; its message is above.")


def compile_umap() -> None:
    if not works("python", "-c", "from toyshift.measure.embed import warm_up; warm_up()"):
        sys.exit("run.py: UMAP does not run in this environment; its message is above.")


def install_quarto() -> None:
    """Leave a `quarto` in the environment: conda-forge's pinned build, else the user's own, else PyPI's."""
    prefix, launcher = ENV / "quarto", BIN / "quarto"
    create = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"]
    if shutil.which("micromamba") and works("micromamba", *create, f"quarto={QUARTO}"):
        launcher.unlink(missing_ok=True)
        # This build runs only with the variables that activating its environment sets.
        launcher.write_text(
            f"#!/bin/sh\nexport CONDA_PREFIX={shlex.quote(str(prefix))}\n"
            'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done\n'
            'exec "$CONDA_PREFIX/bin/quarto" "$@"\n'
        )
        launcher.chmod(0o755)
    elif not has_quarto():
        works(*PIP, "--quiet", f"quarto-cli=={QUARTO}")


def has_quarto() -> bool:
    if not shutil.which("quarto"):
        return False
    version = subprocess.run(["quarto", "--version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", version))) >= OLDEST_QUARTO


def set_up() -> None:
    os.environ.update(VIRTUAL_ENV=str(ENV), PATH=f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}")
    once("packages", (ROOT / "requirements.lock").read_text(), install_packages)
    once("project", (ROOT / "pyproject.toml").read_text(), install_project)
    once("umap", "", compile_umap)
    once("quarto", f"{QUARTO} {shutil.which('micromamba')}", install_quarto)
    if not (ROOT / ".git").exists():  # a downloaded archive
        for folder in [ROOT / ".dvc", *ROOT.glob("studies/*/.dvc")]:
            if not (folder / "config.local").exists():
                (folder / "config.local").write_text("[core]\n    no_scm = true\n")


def build_paper() -> None:
    # `toyshift run` does the pipeline's training stages side by side, which `dvc repro` would do one by one.
    if not (works("toyshift", "run") and works("dvc", "repro")):
        sys.exit(1)
    if not has_quarto():
        (ENV / "quarto.stamp").unlink()  # so that the next call tries again
        say(NO_QUARTO)
    elif works("quarto", "render", "paper/"):
        print("The paper:", *(ROOT / "paper" / "_output" / f"paper.{kind}" for kind in ("html", "pdf")), sep="\n  ")
    else:
        sys.exit(1)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("run.py: toyshift needs Python 3.11 or newer.")
    if os.name == "nt":
        sys.exit("run.py: on Windows, run toyshift in WSL.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return
    set_up()
    if not arguments:
        build_paper()
        return
    if arguments[0] == "test":
        os.chdir(ROOT)
        arguments = ["pytest", *arguments[1:]]
    if not shutil.which(arguments[0]):
        sys.exit(f"run.py: {NO_QUARTO if arguments[0] == 'quarto' else f'there is no command {arguments[0]}.'}")
    os.execvp(arguments[0], arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
