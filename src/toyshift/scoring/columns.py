"""Which columns of a table are features. One that might not be is refused, never guessed at."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from toyshift.errors import UserError
from toyshift.scoring.limits import within_shape

INDEX_NAME = re.compile(r"|#|unnamed.*|level_\d+|(.*[ _.])?(id|idx|index|row)", re.IGNORECASE)

Columns = dict[int, pd.Series]  # by their place in the table


class NotNumbers(UserError):
    """A column without a single number."""


def _key(name: Any) -> str:
    return str(name).strip().casefold()


def role_of(name: Any) -> str:
    """`Labels`, `LABEL` and `label` are one name."""
    return _key(name).removesuffix("s")


def split_roles(table: pd.DataFrame, given: dict[str, Any], ignore: Sequence[str]) -> tuple[Columns, dict[str, Any]]:
    """The columns left for features, and each row's label, domain and group: as given, or else from their columns."""
    within_shape(*table.shape)
    if named := [name for name in table.index.names if role_of(name) in given and name not in table.columns]:
        table = table.reset_index(named)
    if not any(np.ndim(value) for value in given.values()):  # arrays beside the table count on its rows as they are
        table = table.dropna(how="all")
    if not len(table):
        raise UserError("The table has no rows.")
    columns = {place: column for place, (name, column) in enumerate(table.items()) if name != "" or column.count()}
    found = dict(given)
    unused = _places(columns, ignore)
    for role, value in given.items():
        own = [place for place, column in columns.items() if role_of(column.name) == role and place not in unused]
        chosen = list(_places(columns, value)) if isinstance(value, str) else own if value is None else []
        if len(chosen) > 1:
            raise UserError(f"The table has {len(chosen)} columns for the {role}.")
        if chosen:
            found[role] = columns[chosen[0]]
        elif (
            isinstance(value, pd.Series)
            and not value.index.equals(table.index)
            and set(value.index) == set(table.index)
        ):
            raise UserError(f"The {role}s have the features' index in another order. Reorder one to match the other.")
        unused.update(own, chosen)
    return {place: column for place, column in columns.items() if place not in unused}, found


def feature_matrix(columns: Columns, ignore: Sequence[str], keep: Sequence[str], embedded: bool) -> np.ndarray:
    """The columns' numbers. Every column that may not be a feature is named in one message."""
    if not columns:
        raise UserError("The table has no feature columns.")
    numbers, stray = {}, {}
    for place, column in columns.items():
        try:
            numbers[place] = _numbers(column, place)
        except NotNumbers as fault:
            stray[place] = str(fault)
    whole = {place for place, values in numbers.items() if values.ndim == 1 and _whole(values)}
    odd = 2 * len(whole) <= sum(values[0].size for values in numbers.values()) and not (embedded and len(numbers) == 2)
    for place in numbers.keys() - _places(columns, keep):
        if (place in whole and (odd or _counts_rows(numbers[place]))) or INDEX_NAME.fullmatch(
            _key(columns[place].name)
        ):
            stray[place] = f"Column {_title(columns[place], place)!r} looks like an index or a code, not a feature."
    if not stray:
        return np.column_stack(list(numbers.values()))
    titles = [*map(str, np.atleast_1d(ignore)), *(_title(columns[place], place) for place in sorted(stray))]
    lines = [stray[place] for place in sorted(stray)]
    lines.append(f"Leave out with: --ignore {shlex.join(titles)}   (in Python: ignore={titles})")
    lines.append("If a column says which object a row shows, name it `group`, or give --group COLUMN (groups=).")
    if stray.keys() & numbers.keys():
        lines.append("If a column of numbers is a feature, give --keep COLUMN (keep=).")
    raise UserError("\n  ".join(lines))


def _places(columns: Columns, names: Sequence[str]) -> set[int]:
    titles = {place: _key(_title(column, place)) for place, column in columns.items()}
    wanted = {_key(name): str(name) for name in np.atleast_1d(names)}
    if missing := [name for key, name in wanted.items() if key not in titles.values()]:
        raise UserError(f"The table has no column {missing[0]!r} to use that way.")
    return {place for place, title in titles.items() if title in wanted}


def _title(column: pd.Series, place: int) -> str:
    """A column without a name goes by its number."""
    return str(column.name).strip() or f"#{place + 1}"


def _whole(values: np.ndarray) -> bool:
    return bool((values == values.round()).all() and values.min() < values.max())


def _counts_rows(values: np.ndarray) -> bool:
    """Do the values mostly go up by one, from row to row or once sorted?"""
    return len(values) > 9 and any(np.mean(np.diff(order) == 1) > 0.8 for order in (values, np.sort(values)))


def _numbers(column: pd.Series, place: int) -> np.ndarray:
    """The column's finite numbers, as a matrix where each cell holds a vector."""
    title = _title(column, place)
    if isinstance(column.iloc[0], list | np.ndarray):
        if len(set(map(np.shape, column))) > 1 or np.ndim(column.iloc[0]) != 1:
            raise UserError(f"The cells of column {title!r} are not all vectors of one length.")
        return np.stack(column.tolist())
    numbers = column
    if not pd.api.types.is_numeric_dtype(column):
        text = column.astype(str).str.strip().str.replace("−", "-")
        if column.attrs.get("decimal") == ",":  # a point would then mark thousands, or be a slip
            text = text.str.replace(".", "?").str.replace(",", ".")
        numbers = pd.to_numeric(text, errors="coerce")
    values = numbers.to_numpy(dtype=float, na_value=np.nan)
    bad = np.flatnonzero(~np.isfinite(values))
    if not len(bad):
        return values
    cell = column.iloc[bad[0]]
    holds = "is empty or NaN" if pd.isna(cell) else f"holds {str(cell)[:40]!r}"
    if column.attrs.get("decimal") == "," and re.fullmatch(r"[-+]?\d*\.\d+", str(cell)):
        raise UserError(f"Column {title!r} {holds}, but other cells have a decimal comma. Use one decimal mark.")
    if len(bad) == len(values):
        raise NotNumbers(
            f"Column {title!r} {holds}{'' if pd.isna(cell) else ', which is text'}, so it is not a feature."
        )
    where = f"line {column.index[bad[0]]}" if column.index.name == "line" else f"index {column.index[bad[0]]}"
    raise UserError(
        f"Column {title!r} {holds} at {where}, where a finite number is needed (rows like this: {len(bad):,})."
    )
