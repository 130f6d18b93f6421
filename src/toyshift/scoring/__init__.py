"""`toyshift.score`: the measures, on a user's own features."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from toyshift.errors import UserError
from toyshift.measure.alignment import measure
from toyshift.measure.options import MeasureOptions
from toyshift.scoring.checks import checked
from toyshift.scoring.columns import split_table
from toyshift.scoring.readers import read
from toyshift.scoring.result import Score

__all__ = ["Score", "score"]


def score(
    features: Any,
    labels: Any = None,
    domains: Any = None,
    groups: Any = None,
    *,
    embedded: bool = False,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    **options: Any,
) -> Score:
    """Measure how features align across two domains.

    features: a matrix with a row per point (array, tensor or data frame), or the path of a file.
    labels, domains: each row's class and domain. For a table, a column's name; by default `label` and `domain`.
    groups: rows with the same group, such as views of one object, are never compared in the full space.
    embedded: the features are 2-D points already, so skip UMAP.
    ignore, keep: a table's columns that are not features, and those that are although they look like an index.
    options: cap, seeds (a count or a list), neighbours, min_dist, layout, epochs, sample_seed.
    """
    if isinstance(options.get("seeds"), int):
        options["seeds"] = range(options["seeds"])
    try:
        chosen = MeasureOptions(**options)
    except ValidationError as error:
        raise UserError("; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())) from None

    given = {"label": labels, "domain": domains, "group": groups}
    if isinstance(features, str | PathLike):
        features, stored = read(Path(features))
        given = {role: stored.get(role) if value is None else value for role, value in given.items()}
    if isinstance(features, pd.DataFrame):
        features, given = split_table(features, given, ignore, keep, embedded)
    elif ignore or keep:
        raise UserError("`ignore` and `keep` name the columns of a table, but these features are an array.")
    points, names, notes = checked(features, given, chosen.cap, embedded)
    record, embedding = measure(points, names, chosen, embedded)
    record["notes"] = notes + record["notes"]
    return Score(record, embedding.drop(columns="split"))
