"""Turning a user's arrays into points that can be measured, or saying why they cannot be."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from toyshift.errors import UserError
from toyshift.measure.alignment import Points
from toyshift.measure.plane import OVERLAPS
from toyshift.measure.records import listed
from toyshift.measure.sample import codes
from toyshift.scoring.limits import within_limit, within_shape


def checked(features: Any, given: dict[str, Any], cap: int, embedded: bool) -> tuple[Points, list[str], list[str]]:
    """The points, the two domains' names, and notes on how the input was understood."""
    features = _matrix(features, embedded)
    rows = len(features)
    labels, domains = (_names(given[role], role, rows) for role in ("label", "domain"))
    if len(set(domains)) > 2:
        domains = _one_spelling(domains, set(domains))
    names, sides = np.unique(domains, return_inverse=True)
    if len(names) != 2:
        raise UserError(f"There must be exactly two domains, but there are {len(names):,}: {listed(names)}.")
    if clash := set(names) & set(OVERLAPS):
        raise UserError(f"A domain cannot be called {listed(clash)}, which is the name of a measure.")

    notes = []
    one_sided = set(labels[sides == 0]) ^ set(labels[sides == 1])
    if merged := set(labels) - set(labels := _one_spelling(labels, one_sided)):
        notes.append(f"These classes were matched to others that differ only in letter case: {listed(merged)}.")
    first, second = set(labels[sides == 0]), set(labels[sides == 1])
    within_limit("classes", len(first | second), "Are the labels really classes?")
    if not first & second:
        raise UserError(f"The domains share no class: {names[0]} has {listed(first)}; {names[1]} has {listed(second)}.")
    if first != second:
        notes.append(f"These classes are in one domain only: {listed(first ^ second)}.")
    sampled = np.minimum(np.bincount(codes(labels, sides)), cap).sum()
    within_limit("points after sampling", sampled, f"Lower the cap (--cap), which is {cap:,} for each cluster.")

    groups = np.full(rows, "") if given["group"] is None else _names(given["group"], "group", rows)
    alone = np.where(groups == "", np.arange(rows), -1)
    return Points(features, labels, sides, codes(groups, alone), labels, np.ones(rows, bool)), names.tolist(), notes


def _array(values: Any) -> Any:
    if isinstance(values, list | tuple | pd.Series) and (
        hasattr(first := next(iter(values), None), "detach") or isinstance(first, list | np.ndarray)
    ):
        return [_array(row) for row in values]
    if hasattr(values, "detach"):  # a tensor, perhaps on a GPU or in a half precision that NumPy lacks
        if "sparse" in str(values.layout):
            raise UserError("Sparse tensors are not read. Pass tensor.to_dense().")
        values = values.detach().cpu()
        return (values.float() if values.is_floating_point() and values.element_size() < 4 else values).numpy()
    return values.toarray() if hasattr(values, "toarray") else values


def _matrix(features: Any, embedded: bool) -> np.ndarray:
    if isinstance(features, Mapping):
        raise UserError("The features must be a matrix, not a set of named arrays. Pass each array, or a file's path.")
    features = _array(features)
    try:
        features = np.asarray(features)
    except ValueError:
        raise UserError("The rows of the features differ in length.") from None
    if not features.size:
        raise UserError("The features are empty.")
    if features.ndim != 2:
        raise UserError(f"The features must be a matrix with one row per point, but their shape is {features.shape}.")
    within_shape(*features.shape)
    if embedded and features.shape[1] != 2:
        raise UserError(f"Embedded points have 2 feature columns, but these have {features.shape[1]}.")
    try:
        if features.dtype.kind not in "biufO":
            raise TypeError
        with np.errstate(over="ignore"):  # UMAP works in float32; so does this, whatever the file stored
            features = features.astype(np.float64 if embedded else np.float32, copy=False)
    except (TypeError, ValueError):
        raise UserError("The features hold text, or other values that are not real numbers.") from None
    if len(bad := np.flatnonzero(~np.isfinite(features).all(axis=1))):
        raise UserError(
            f"The features are NaN, infinite or too large in {len(bad):,} of {len(features):,} rows, "
            f"first in row {bad[0]} (counted from 0)."
        )
    return features


def _text(value: Any) -> str:
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    return unicodedata.normalize("NFC", text.strip())


def _names(values: Any, role: str, rows: int) -> np.ndarray:
    """One text for each row. Only a group may be missing, which gives ""."""
    if values is None:
        raise UserError(f"No {role}s were given: pass `{role}s`, or a table with a column named `{role}`.")
    column = _array(values)
    if isinstance(column, list):  # an array of objects would keep a 0-d array whole
        column = [value.tolist() if isinstance(value, np.ndarray) else value for value in column]
    column = np.asarray(column, dtype=object)
    if column.ndim == 0 or column.size != len(column):
        raise UserError(f"The {role}s must be one value per row, but their shape is {column.shape}.")
    if len(column) != rows:
        raise UserError(f"The lengths differ: {rows:,} rows of features, but {len(column):,} {role}s.")
    try:
        numbers, distinct = pd.factorize(column.ravel())
    except TypeError:
        raise UserError(f"The {role}s must be one name or number per row, not lists, sets or dictionaries.") from None
    names = np.array([*map(_text, distinct), ""])[numbers]  # a missing value has the number -1
    if role != "group" and len(bad := np.flatnonzero(names == "")):
        from_file = isinstance(values, pd.Series) and values.index.name == "line"
        where = f"at line {values.index[bad[0]]}" if from_file else f"in row {bad[0]} (counted from 0)"
        hint = " NA, NaN and #N/A count as missing." if from_file and role == "label" else ""
        raise UserError(f"The {role} is missing in {len(bad):,} of {rows:,} rows, first {where}.{hint}")
    return names


def _one_spelling(names: np.ndarray, doubtful: Iterable[str]) -> np.ndarray:
    """Give each doubtful name the commonest spelling among those that differ from it only in case."""
    counts = pd.Series(names).value_counts().sort_index(ascending=False).sort_values(ascending=False, kind="stable")
    commonest = {name.casefold(): name for name in reversed(counts.index)}
    spelling = {name: commonest[name.casefold()] for name in doubtful}
    return np.array([spelling.get(name, name) for name in names.tolist()])
