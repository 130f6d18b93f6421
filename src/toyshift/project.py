"""Finding the project's own files and a study's parameters, from anywhere in or outside a checkout."""

from pathlib import Path
from typing import Any

from toyshift.errors import UserError
from toyshift.files import read_yaml

ROOT_STUDY = "demo"
STAND_INS = ("photos", "world", "photos-2", "world-2", ROOT_STUDY)
OWN_STUDY = "own"  # the name that `toyshift study` gives


def definition(name: str) -> Path:
    """A file of the top-level `data`, which an installed package carries as `definitions`."""
    package = Path(__file__).parent
    return (package / "definitions" if (package / "definitions").is_dir() else package.parents[1] / "data") / name


def checkout() -> Path:
    """The checkout around the working directory, else the one that this package runs from."""
    for folder in (Path.cwd(), *Path.cwd().parents, Path(__file__).parents[2]):
        if (folder / "studies").is_dir() and (folder / "params.yaml").is_file():
            return folder
    raise UserError("This command needs a checkout of toyshift, or --study with the folder of a study.")


def studies() -> dict[str, Path]:
    """Those on the papers' own data first, then the stand-ins, nearest first."""
    root = checkout()
    found = {ROOT_STUDY: root} | {path.parent.name: path.parent for path in sorted(root.glob("studies/*/params.yaml"))}
    return {name: found[name] for name in [*(n for n in found if n not in STAND_INS), *STAND_INS] if name in found}


def find_study(name: str) -> Path:
    """The folder of a study, given as a name or as a path."""
    if (Path(name) / "params.yaml").is_file():
        return Path(name).resolve()
    if name not in (known := studies()):
        raise UserError(f"There is no study {name!r}. Choose from {', '.join(known)}, or give a study's folder.")
    return known[name]


def read_params(folder: Path) -> dict[str, Any]:
    params = read_yaml(folder / "params.yaml")
    needed = ("study", "root", "seeds", "settings", "tables")
    if lacking := [key for key in needed if not isinstance(params, dict) or key not in params]:
        raise UserError(f"{folder / 'params.yaml'} is not a study: it lacks {', '.join(lacking)}.")
    return params
