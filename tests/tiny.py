"""Studies small enough to train in a test."""

import shutil
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
WORLD = {"source": "world", "size": 16, "val_objects": 1, "test_objects": 1}
PACKS = {"toy": WORLD | {"domain": "toy", "objects": 3, "views": 6}, "web": WORLD | {"domain": "web", "objects": 12}}
RECIPE = {"width": 4, "stem": "3x3-stride-2", "steps": 4, "batch": 8, "probe_steps": 3, "points": 8, "threads": 1}


def params(settings, **changes):
    rows = {name: row | {"recipe": RECIPE | row.get("recipe", {})} for name, row in settings.items()}
    lists = {"measured": [], "probed": [], "analyses": [], "tables": {"experiment1": list(settings)}}
    options = {"measure": {"neighbours": 10, "seeds": [0]}, "probe": {"tsne_points": 0}}
    study = {"study": "demo", "title": "a tiny world", "root": ".", "seeds": [0], "packs": PACKS, "settings": rows}
    return study | lists | options | changes


def write_params(folder, values):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "params.yaml").write_text(yaml.safe_dump(values, sort_keys=False))


def copy_project(folder, *more):
    """The pipeline's own files, with no results, as a project that needs no git."""
    skipped = shutil.ignore_patterns("__pycache__", "artifacts", "dvc.lock", "cache", "tmp", "_output", ".quarto")
    for name in ("src", "data", "studies", *more):
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=skipped)
    for name in ("dvc.yaml", "params.yaml", ".dvcignore", ".dvc/config"):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for config in (folder / ".dvc", *folder.glob("studies/*/.dvc")):
        (config / "config.local").write_text("[core]\n    no_scm = true\n")
