"""The output folder: whose it is, who may write to it now, and what has been finished there."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from toyshift.data.raw import is_junk
from toyshift.errors import UserError
from toyshift.files import read_json, write_json
from toyshift.study.params import Study

MARK = "toyshift-study.json"  # says that `toyshift study` made the folder, and which files it packed


def check_ours(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise UserError(f"--out {out} is a file. Give a new or empty folder.")
    if out.exists() and not (out / MARK).exists() and not all(is_junk(path.name) for path in out.iterdir()):
        raise UserError(f"--out {out} is not empty, and `toyshift study` did not make it. Give a new or empty folder.")
    if not (out / "params.yaml").exists() and any(out.glob("*/**/runs/*/record.json")):
        raise UserError(f"--out {out} holds results, but its params.yaml is gone. Put it back, or give another --out.")


@contextmanager
def claim(out: Path, dry_run: bool) -> Iterator[Path]:
    """Hold the folder, and yield a place for packs that are not accepted yet. A dry run leaves the folder alone."""
    if dry_run:
        with tempfile.TemporaryDirectory(prefix="toyshift-") as scratch:
            yield Path(scratch)
        return
    out.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(out / ".lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another `toyshift study` is at work in {out}. Wait for it, or give another --out.") from None
    with held:
        if not (out / MARK).exists():
            note_packed(out, None)
        incoming = out / "artifacts" / "incoming"
        try:
            yield incoming
        except UserError:  # after an interruption it stays, and packing continues from it
            shutil.rmtree(incoming, ignore_errors=True)
            raise
        shutil.rmtree(incoming, ignore_errors=True)


def packed(out: Path) -> str | None:
    """The fingerprint of the files that the folder's packs were made from."""
    return read_json(out / MARK).get("packed") if (out / MARK).exists() else None


def note_packed(out: Path, fingerprint: str | None) -> None:
    write_json(out / MARK, {"format": 1, "packed": fingerprint})


def recorded(study: Study) -> dict[tuple[str, int], dict]:
    """The record of each finished run, by setting and seed."""
    paths = {
        (setting, seed): study.results / "runs" / f"{setting}-{seed}" / "record.json"
        for setting in study.settings
        for seed in study.seeds
    }
    return {run: read_json(path) for run, path in paths.items() if path.exists()}
