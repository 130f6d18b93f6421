"""Reading a file of features. Nothing in a file is ever run."""

import csv
import math
import re
import warnings
import zlib
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from pyarrow import ArrowException, parquet

from toyshift.data.tables import Header, find_header
from toyshift.errors import UserError
from toyshift.measure.records import listed
from toyshift.scoring.columns import role_of
from toyshift.scoring.limits import within_limit, within_shape

HEAD = 200  # lines searched for the header and the decimal mark
MISSING = ("NA", "NaN", "nan", "#N/A")  # as R, NumPy and spreadsheets write it
OUR_ARRAYS = {"format", "file", "model"}  # `toyshift features` adds these
DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read(path: Path, given: dict[str, Any]) -> tuple[np.ndarray | pd.DataFrame, dict[str, Any], list[str]]:
    """A table or a matrix; `given` with the file's label, domain and group arrays filled in; and notes."""
    titles = {role: value if isinstance(value, str) else role for role, value in given.items()}
    if not path.is_file():
        raise UserError(f"{path} is a folder, not a file of features." if path.is_dir() else f"{path} does not exist.")
    if not path.stat().st_size:
        raise UserError(f"{path} is empty.")
    within_limit("bytes", path.stat().st_size)
    suffix = path.suffix.lower()
    try:
        if suffix == ".npz":
            return _npz(path, given)
        if suffix in (".parquet", ".pq"):
            return _parquet(path), given, []
        if suffix in (".csv", ".tsv", ".txt"):
            return _text(path, titles), given, []
    except UserError:
        raise
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8 CSV.") from None
    except (ValueError, EOFError, BadZipFile, zlib.error, csv.Error, ArrowException, pd.errors.ParserWarning) as error:
        raise UserError(f"{path} cannot be read as {suffix}: {str(error).strip()}") from None
    raise UserError(f"{path} is not a .npz, .csv, .tsv or .parquet file.")


def _npz(path: Path, given: dict[str, Any]) -> tuple[np.ndarray, dict[str, Any], list[str]]:
    titles = {role: value or f"{role}s" for role, value in given.items() if isinstance(value, str | None)}
    titles["feature"] = "features"
    with ZipFile(path) as archive:
        within_limit("bytes", sum(member.file_size for member in archive.infolist()))
        names = {role_of(name.removesuffix(".npy")): name for name in archive.namelist()}
        if given["group"] is None and "group" not in names:
            del titles["group"]
        if missing := [title for title in titles.values() if role_of(title) not in names]:
            raise UserError(f"{path} has no array named {' or '.join(missing)}. It holds {listed(names.values())}.")
        arrays = {}
        for role, title in titles.items():
            with archive.open(names[role_of(title)]) as member:
                np.lib.format.read_magic(member)
                shape, _, kind = np.lib.format.read_array_header_1_0(member)
                if kind.hasobject:
                    raise UserError(
                        f"The {role}s in {path} are Python objects, and loading those could run code. "
                        "Save text with np.asarray(values, dtype=str), and features as one numeric matrix."
                    )
                within_shape(math.prod(shape[:1]), math.prod(shape[1:]))
                member.seek(0)
                arrays[role] = np.lib.format.read_array(member, allow_pickle=False)
    unused = [names[key].removesuffix(".npy") for key in names.keys() - map(role_of, titles.values()) - OUR_ARRAYS]
    advice = "" if "group" in arrays else " If one holds the groups, name it `groups`, or give --group NAME (groups=)."
    notes = [f"These arrays in the file were not used: {listed(unused)}.{advice}"] if unused else []
    return arrays.pop("feature"), given | arrays, notes


def _parquet(path: Path) -> pd.DataFrame:
    metadata = parquet.read_metadata(path)
    within_shape(metadata.num_rows, metadata.num_columns)
    return pd.read_parquet(path)


def _header(path: Path, lines: list[str], label: str, domain: str) -> Header:
    if found := find_header(lines, (label, domain), role_of):
        return found
    first = next((line.strip() for line in lines if line.strip()), None)
    if first is None:
        raise UserError(f"{path} is empty.")
    raise UserError(
        f"{path} has no header with the columns `{label}` and `{domain}`. It begins: {first[:80]!r}. "
        "Name other columns with --label and --domain (in Python: labels=, domains=)."
    )


def _text(path: Path, titles: dict[str, str]) -> pd.DataFrame:
    """The table under the header, indexed by line number."""
    with path.open(encoding="utf-8-sig") as file:
        lines = list(islice(file, HEAD))
        start, separator, header = _header(path, lines, titles["label"], titles["domain"])
        within_shape(len(lines) - start + sum(1 for _ in file), len(header))
    roles = {role_of(title): role for role, title in titles.items()}
    text = {place: roles[role_of(name)] for place, name in enumerate(header) if role_of(name) in roles}
    rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    cells = (cell.strip() for row in rows for place, cell in enumerate(row) if place not in text)
    # 1,234 could be a thousand: it is a decimal only after semicolons, or beside a value such as 0,5.
    commas = any(DECIMAL_COMMA.fullmatch(c) and (separator == ";" or not THOUSANDS.fullmatch(c)) for c in cells)
    with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):  # it warns when it drops cells
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # a column of mixed types gets its own message later
        table = pd.read_csv(
            path,
            sep=separator,
            decimal="," if commas else ".",
            encoding="utf-8-sig",
            skiprows=start,
            names=range(len(header) + 1),  # one to spare, for a separator that ends each row
            index_col=False,
            dtype=dict.fromkeys(text, str),
            keep_default_na=False,  # a domain may be called NA
            na_values=[""],
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    table.index = pd.RangeIndex(start + 1, start + 1 + len(table), name="line")
    if (line := table.pop(len(header)).first_valid_index()) is not None:
        raise UserError(f"Line {line} of {path} has more cells than the header has names.")
    for place in (place for place, role in text.items() if role != "domain"):
        table[place] = table[place].mask(table[place].str.strip().isin(MISSING))
    table.columns = pd.Index(header)
    table.attrs["decimal"] = "," if commas else "."
    return table
