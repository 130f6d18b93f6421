"""The pickle and CSV pairs in which the paper's lab keeps Toybox and IN-12."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import Literal

from toyshift.data.images import file_tasks
from toyshift.data.pickles import Array, unpickle
from toyshift.data.raw import fingerprint, locate
from toyshift.data.source import Row, Size, Source, Split, Task, count_splits
from toyshift.data.splits import TOYBOX_CLASSES, TOYBOX_OBJECTS, hold_out, toybox_row
from toyshift.data.tables import one_of, read_table, whole
from toyshift.domains import Domain
from toyshift.errors import UserError

PREFIXES = {"toy": "toybox_data_interpolated_cropped_", "web": ""}
# The lab's `train` is its `dev` and `val` together, so it serves only where those two are missing.
LAYOUTS: tuple[dict[str, Split], ...] = (
    {"dev": "train", "val": "val", "test": "test"},
    {"train": "train", "test": "test"},
)


class LabFiles(Source, frozen=True):
    source: Literal["lab"] = "lab"
    domain: Domain
    size: Size = 224
    path: Path | None = None  # the folder with the pairs

    def title(self) -> str:
        return f"{'Toybox' if self.domain == 'toy' else 'IN-12'} (the lab's files)"

    def counts(self) -> dict[Split, int]:
        return count_splits(row for rows in self._rows().values() for row in rows)

    def inputs(self) -> str:
        return fingerprint([TOYBOX_OBJECTS, *(file for path in self._pickles() for file in _pair(path))])

    def tasks(self, done: Container[str]) -> Iterator[Task]:
        for path, rows in self._rows().items():
            yield from file_tasks(path.stem, rows, _jpegs(path, len(rows)), self.size)

    def _pickles(self) -> dict[Path, Split]:
        folder, prefix = locate(self.path, "lab"), PREFIXES[self.domain]
        for layout in LAYOUTS:
            pickles = {folder / f"{prefix}{part}.pickle": split for part, split in layout.items()}
            if all(file.is_file() for path in pickles for file in _pair(path)):
                return pickles
        raise UserError(
            f"{folder} lacks some of {prefix}{{dev,val,test}}.{{pickle,csv}}; `train` can replace `dev` and `val`. "
            "These files have no public address. Put a copy from the paper's lab there, or use `toybox` and `in12`."
        )

    def _rows(self) -> dict[Path, list[Row]]:
        pickles, found = self._pickles(), {}
        for path, split in pickles.items():
            holds_val = split == "train" and "val" not in pickles.values()
            found[path] = (_toy_rows if self.domain == "toy" else _web_rows)(path, split, holds_val)
        return found


def _pair(path: Path) -> tuple[Path, Path]:
    return path, path.with_suffix(".csv")


def _toy_rows(path: Path, split: Split, holds_val: bool) -> list[Row]:
    columns = {"class": one_of(*TOYBOX_CLASSES), "object": whole, "transformation": str.casefold}
    table = read_table(path.with_suffix(".csv"), columns)
    rows = [toybox_row(label, number, f"{path.name}[{i}]", clip) for i, (label, number, clip) in enumerate(table)]
    return [row if holds_val and row.split == "val" else row._replace(split=split) for row in rows]


def _web_rows(path: Path, split: Split, holds_val: bool) -> list[Row]:
    table = read_table(path.with_suffix(".csv"), {"class": one_of(*TOYBOX_CLASSES)})
    rows = [Row(label, "web", f"{path.name}[{i}]", split, f"{path.name}[{i}]") for i, (label,) in enumerate(table)]
    return hold_out(rows, {"val": 100 / 1600}, seed=0) if holds_val else rows


def _jpegs(path: Path, expected: int) -> list[bytes]:
    with path.open("rb") as file:
        items = unpickle(file, str(path))
    if not isinstance(items, list) or not all(isinstance(item, Array) for item in items):
        raise UserError(f"{path} is not a list of arrays.")
    if len(items) != expected:
        raise UserError(f"{path} holds {len(items)} images, but its CSV file has {expected} rows.")
    return [item.data for item in items]
