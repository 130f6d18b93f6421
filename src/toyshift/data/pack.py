"""The packed format: `images.u8` (raw size x size x RGB bytes), `manifest.csv` and `pack.json`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from toyshift.errors import UserError
from toyshift.files import atomic, read_json, spreadsheet_safe

FORMAT = 1
TEXT_COLUMNS = ["class", "domain", "object", "split", "origin", "clip", "view"]


@dataclass(frozen=True)
class Pack:
    folder: Path

    @cached_property
    def info(self) -> dict[str, Any]:
        """format, title, size, stored (images in the file), digest, mean, std (of non-test pixels, 0..1), notes."""
        if not (self.folder / "pack.json").is_file():
            raise UserError(f"{self.folder} holds no finished pack.")
        return read_json(self.folder / "pack.json", FORMAT)

    @cached_property
    def manifest(self) -> pd.DataFrame:
        """class, domain, object, split, origin, clip, view (all text), and each image's `row` in `images`."""
        table = pd.read_csv(self.folder / "manifest.csv", dtype=str, keep_default_na=False)
        return table.apply(lambda column: column.str.removeprefix("'")).astype({"row": int})

    @cached_property
    def images(self) -> np.ndarray:
        shape = (self.info["stored"], self.info["size"], self.info["size"], 3)
        path = self.folder / "images.u8"
        if path.stat().st_size != np.prod(shape):
            raise UserError(f"{path} is not the size that pack.json states. Delete {self.folder} and pack it again.")
        return np.memmap(path, dtype=np.uint8, mode="r", shape=shape)


def write_manifest(folder: Path, lines: list[tuple[Any, ...]]) -> None:
    table = pd.DataFrame(lines, columns=[*TEXT_COLUMNS, "row"])
    with atomic(folder / "manifest.csv") as scratch:
        spreadsheet_safe(table).to_csv(scratch, index=False, lineterminator="\r\n")
