"""Reading the CSV files that come with datasets, and our own split definitions."""

import csv
from collections.abc import Callable, Mapping
from io import StringIO
from pathlib import Path
from typing import Any

from toyshift.errors import UserError


def read_table(path: Path, columns: Mapping[str, Callable[[str], Any]]) -> list[tuple[Any, ...]]:
    """The named columns of each row, each through its converter.

    The header is the first line that names them all, in any letter case and with any usual separator.
    """
    try:
        text = path.read_text(encoding="utf-8-sig")
        for separator in ",;\t|":
            reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True)
            headers = ([cell.strip().casefold() for cell in line] for line in reader)
            if header := next((names for names in headers if set(columns) <= set(names)), None):
                break
        else:
            raise UserError(f"{path} has no header with the columns {', '.join(columns)}.")
        lines = [(reader.line_num, line) for line in reader if "".join(line).strip()]
    except (UnicodeDecodeError, csv.Error) as error:
        raise UserError(f"{path} is not a CSV file in UTF-8. Save it as one.") from error
    if twice := [name for name in columns if header.count(name) > 1]:
        raise UserError(f"{path} has more than one column named {twice[0]}.")
    if not lines:
        raise UserError(f"{path} has no rows.")

    def cell(number: int, line: list[str], name: str) -> Any:
        value = dict(zip(header, line, strict=False)).get(name, "").strip()
        try:
            return columns[name](value)
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {value!r} is not a valid `{name}`.") from error

    return [tuple(cell(number, line, name) for name in columns) for number, line in lines]


def one_of(*choices: str) -> Callable[[str], str]:
    """A converter that admits `choices` in any letter case."""
    return lambda value: choices[choices.index(value.casefold())]


def whole(value: str) -> int:
    """A converter for integers, which spreadsheets may write as 7.0."""
    return int(value.removesuffix(".0"))
