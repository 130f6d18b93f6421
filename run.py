"""Set up what a command needs of the locked environment in .venv, then run it. Needs only Python 3.15 or newer.

python3 run.py           run the demo study and render the paper
python3 run.py test      run the tests; further arguments go to pytest
python3 run.py CMD ...   run any command in the environment

TOYSHIFT_TORCH=cu126 or cpu chooses another build of torch, until TOYSHIFT_TORCH=default.
"""

import ast
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import venv
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

# First, since an old Python fails on the annotations below. RHEL 8 has 3.6, and RHEL 9 and macOS have 3.9.
if sys.version_info < (3, 15):  # noqa: UP036
    sys.exit("run.py: toyshift needs Python 3.15 or newer. Try `python3.15 run.py`, or `module avail python`.")

ROOT = Path(__file__).resolve().parent
ENV = ROOT / ".venv"
BIN = ENV / "bin"
LOCK = ROOT / "requirements.lock"
AS_LOCKED = ("--constraints", LOCK.name)  # uv then takes the lock's versions, and checks its hashes
QUARTO = "1.9.38"
OLDEST_QUARTO = (1, 7)
NO_QUARTO = "Quarto could not be installed, so nothing is rendered. Install it from quarto.org and run this again."
TORCH_BUILDS = ("default", "cu126", "cpu")
LAST_CU126 = "torch==2.14.1"  # later releases have no build for CUDA 12
CUDA_PACKAGE = re.compile(r"(nvidia|cuda|triton)(\b|_)")
# Clusters set their mirror in pip's configuration, which uv does not read.
PIP_TO_UV = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_INDEX",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}
EVERYTHING = {"tables", "packages", "torch", "umap", "quarto"}


def needs(arguments: list[str]) -> set[str]:
    """The parts of the environment that a command uses."""
    program, action = [*arguments, "", ""][:2]
    if program == "quarto":
        return {"quarto"}
    if program == "toyshift" and action in ("", "-h", "--help", "table", "verify"):
        return {"tables"}
    if program == "toyshift" and action in ("rescore", "score", "prepare"):
        return {"tables", "packages"}
    if program == "dvc" and "-s" in arguments and only_notebooks(arguments[2:]):
        return {"tables", "packages"}
    if program in ("ruff", "lint-imports", "mypy"):
        return {"tables", "packages", "torch"}
    if program in ("toyshift", "dvc"):
        return EVERYTHING - {"quarto"}
    return EVERYTHING


def only_notebooks(arguments: list[str]) -> bool:
    return {word.partition("@")[0] for word in arguments if not word.startswith("-")} == {"analysis"}


def say(message: str) -> None:
    print(f"run.py: {message}", file=sys.stderr, flush=True)


def attempt(*command: object, env: dict[str, str] | None = None, shown: bool = False) -> subprocess.CompletedProcess:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=ROOT, env=env, capture_output=not shown, text=True, errors="replace")


def do(*command: object, env: dict[str, str] | None = None, shown: bool = False) -> str:
    """Run a step that must work. Unless it is shown, its output is returned, and printed only if it fails."""
    done = attempt(*command, env=env, shown=shown)
    if done.returncode:
        print(done.stdout or "", done.stderr or "", sep="", end="", file=sys.stderr)
        say(f"this failed, for the reason above: {shlex.join(done.args)}")
        sys.exit(1)
    return done.stdout


def once(name: str, inputs: str, step: Callable[[], object]) -> None:
    """Do a step, unless it has been done for the same inputs."""
    stamp, wanted = ENV / f"{name}.stamp", hashlib.sha256(inputs.encode()).hexdigest()
    if not (stamp.exists() and stamp.read_text() == wanted):
        stamp.unlink(missing_ok=True)
        step()
        stamp.write_text(wanted)


def scratch_list(name: str, lines: list[str]) -> Path:
    """A file for an installer's option, by a relative path: uv splits such paths at spaces."""
    (ENV / name).write_text("\n".join(lines))
    return (ENV / name).relative_to(ROOT)


def locked() -> list[str]:
    """Each entry of the lock on one line, with its hashes."""
    return re.findall(r"^\w.*", LOCK.read_text().replace("\\\n", ""), re.MULTILINE)


def uv_settings() -> dict[str, str]:
    """The environment for uv: pip's sources, where uv has none of its own, and a cache that takes no extra disk."""
    listed = dict(line.split("=", 1) for line in do("python", "-m", "pip", "config", "list").splitlines())
    # As pip does, look through all the indexes for a file that fits. What the lock holds is checked by its hash.
    settings = {"UV_CACHE_DIR": str(ENV / "cache"), "UV_INDEX_STRATEGY": "unsafe-best-match", "UV_HTTP_TIMEOUT": "180"}
    for section in ("global", "install", ":env:"):  # as in pip, the later wins
        for option, variable in PIP_TO_UV.items():
            if f"{section}.{option}" in listed:
                values = ast.literal_eval(listed[f"{section}.{option}"]).split()
                settings[variable] = ("," if option == "find-links" else " ").join(values)
    return settings | os.environ


def uv(action: str, *arguments: object, shown: bool = False) -> None:
    do("uv", "pip", action, "--python", BIN / "python", *arguments, env=uv_settings(), shown=shown)


def create_environment() -> None:
    try:
        venv.create(ENV, clear=(ENV / "pyvenv.cfg").exists(), symlinks=True, with_pip=True)
    except subprocess.CalledProcessError:
        sys.exit("run.py: this Python cannot make virtual environments. On Debian or Ubuntu, install python3-venv.")


def install_tables() -> None:
    say("installing what tables need into .venv (0.4 GB)")
    installer = scratch_list("uv.txt", [entry for entry in locked() if entry.startswith("uv==")])
    do("python", "-m", "pip", "install", "--require-hashes", "--requirement", installer)
    uv("install", *AS_LOCKED, "--group", "set-up", "--group", "tables")
    uv("install", "--no-deps", "--no-build-isolation", "--editable", ".")


def install_packages() -> None:
    say("installing the other packages, but for torch (1 GB)")
    later = scratch_list("torch.txt", ["torch", "torchvision"])
    uv("install", *AS_LOCKED, "--requirements", "pyproject.toml", "--all-extras", "--excludes", later)


def torch_build() -> str:
    """The one asked for, or else the one installed last."""
    last = ENV / "torch-build"
    build = os.environ.get("TOYSHIFT_TORCH") or (last.read_text() if last.exists() else "default")
    if build not in TORCH_BUILDS:
        sys.exit(f"run.py: TOYSHIFT_TORCH is {build!r}, and must be one of {', '.join(TORCH_BUILDS)}.")
    return build


def install_torch(build: str) -> None:
    say(f"installing torch's {build} build (up to 5.3 GB)")
    # Two builds' CUDA libraries would overwrite each other's files.
    installed = [folder.name.partition("-")[0] for folder in ENV.glob("lib/*/site-packages/*.dist-info")]
    uv("uninstall", "torch", "torchvision", *filter(CUDA_PACKAGE.match, installed))
    if build == "default":
        source: tuple[object, ...] = AS_LOCKED
    else:  # the lock has neither these builds' hashes nor their CUDA libraries
        pins = [entry.partition("--hash")[0] for entry in locked() if not CUDA_PACKAGE.match(entry)]
        if build == "cu126":
            pins = [pin for pin in pins if not pin.startswith(("torch==", "torchvision=="))] + [LAST_CU126]
        source = ("--torch-backend", build, "--constraints", scratch_list("pins.txt", pins))
    uv("install", *source, "torch", "torchvision", shown=sys.stderr.isatty())  # for its progress bars
    (ENV / "torch-build").write_text(build)
    do("python", "-c", "import torch, torchvision")  # writes the bytecode of all that training imports, once


def compile_umap() -> None:
    say("compiling UMAP, which takes a minute or two")
    with ThreadPoolExecutor() as pool:
        pool.submit(attempt, "python", "-c", "import pynndescent")  # so that UMAP finds this part compiled
        do("python", "-c", "from toyshift.measure.embed import warm_up; warm_up()")


def install_quarto() -> None:
    """Leave a `quarto` in the environment: conda-forge's pinned build, else the user's own, else PyPI's."""
    say("installing Quarto")
    prefix, launcher = ENV / "quarto", BIN / "quarto"
    create = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"]
    if shutil.which("micromamba") and attempt("micromamba", *create, f"quarto={QUARTO}").returncode == 0:
        for script in prefix.glob("etc/conda/activate.d/*.sh"):  # they leave a path with spaces unquoted
            script.write_text(script.read_text().replace(f"={prefix}", f"={shlex.quote(str(prefix))}"))
        launcher.unlink(missing_ok=True)
        # This build runs only with the variables that activating its environment sets.
        launcher.write_text(
            f"#!/bin/sh\nexport CONDA_PREFIX={shlex.quote(str(prefix))}\n"
            'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done\n'
            'exec "$CONDA_PREFIX/bin/quarto" "$@"\n'
        )
        launcher.chmod(0o755)
    elif not has_quarto():
        attempt("python", "-m", "pip", "install", f"quarto-cli=={QUARTO}")


def has_quarto() -> bool:
    if not shutil.which("quarto"):
        return False
    return tuple(map(int, re.findall(r"\d+", attempt("quarto", "--version").stdout))) >= OLDEST_QUARTO


@contextmanager
def setting_up(parts: set[str]) -> Iterator[None]:
    """Set up these parts. The block runs while the slow ones, UMAP and Quarto, may still be under way."""
    os.environ.update(VIRTUAL_ENV=str(ENV), PATH=f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}")
    # uv leaves bytecode to the first import. If that wrote none, every command would compile torch again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if not (ROOT / ".git").exists():  # a downloaded archive
        for folder in [ROOT / ".dvc", *ROOT.glob("studies/*/.dvc")]:
            if not (folder / "config.local").exists():
                (folder / "config.local").write_text("[core]\n    no_scm = true\n")
    lock, project = LOCK.read_text(), (ROOT / "pyproject.toml").read_text()
    once("environment", f"{ROOT} {sys.version_info[:2]}", create_environment)
    build = torch_build()
    with ThreadPoolExecutor() as pool:
        slow = []
        if "tables" in parts:
            once("tables", lock + project, install_tables)
        if "packages" in parts:
            once("packages", lock + project, install_packages)
        if "umap" in parts:
            slow.append(pool.submit(once, "umap", lock, compile_umap))
        if "torch" in parts:
            once("torch", lock + build, lambda: install_torch(build))
        if "quarto" in parts:
            slow.append(pool.submit(once, "quarto", f"{QUARTO} {shutil.which('micromamba')}", install_quarto))
        yield
        for step in slow:
            step.result()


def finish_pipeline() -> None:
    """What `dvc repro` does, but with the notebooks side by side."""
    stale = list(json.loads(do("dvc", "status", "--json")))
    notebooks = [stage for stage in stale if stage.startswith("analysis@")]
    if notebooks:
        say(f"running the notebooks whose inputs have changed: {len(notebooks)}")
        lanes = min(len(notebooks), os.process_cpu_count() or 1, 4)
        repro = ["dvc", "--wait-for-lock", "repro", "--single-item"]
        with ThreadPoolExecutor(lanes) as pool:
            for lane in [pool.submit(do, *repro, *notebooks[first::lanes]) for first in range(lanes)]:
                lane.result()
    if stale != notebooks:
        do("dvc", "repro")


def build_paper() -> None:
    with setting_up(EVERYTHING):
        if not (ROOT / "artifacts").exists():  # a first run has a core to spare now
            say("rendering the demo's images")
            do("dvc", "repro", "pack")
        do("toyshift", "run", shown=True)  # it needs UMAP only once the first network is trained
    finish_pipeline()
    if not has_quarto():
        (ENV / "quarto.stamp").unlink()  # so that the next call tries again
        say(NO_QUARTO)
        return
    say("rendering the paper")
    do("quarto", "render", "paper/", "--log-level", "warning", shown=True)
    print("The paper:", *(ROOT / "paper" / "_output" / f"paper.{kind}" for kind in ("html", "pdf")), sep="\n  ")


def main(arguments: list[str]) -> None:
    if os.name == "nt":
        sys.exit("run.py: on Windows, run toyshift in WSL.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return
    if not arguments:
        build_paper()
        return
    with setting_up(needs(arguments)):
        pass
    if arguments[0] == "test":
        os.chdir(ROOT)
        arguments = ["pytest", *arguments[1:]]
    if not shutil.which(arguments[0]):
        sys.exit(f"run.py: {NO_QUARTO if arguments[0] == 'quarto' else f'there is no command {arguments[0]}.'}")
    os.execvp(arguments[0], arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        say("interrupted. Run this again to go on.")
        sys.exit(130)
