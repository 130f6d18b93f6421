"""`toyshift.score`: the measures, on a user's own features."""

from collections.abc import Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from toyshift.errors import UserError
from toyshift.measure.alignment import measure
from toyshift.measure.options import MeasureOptions
from toyshift.scoring.checks import checked
from toyshift.scoring.columns import feature_matrix, split_roles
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
    labels, domains: each row's class and domain. For a table or file, its column; by default `label` and `domain`.
    groups: rows with the same group, such as views of one object, are never compared in the full space.
    embedded: the features are 2-D points already, so skip UMAP.
    ignore, keep: a table's columns that are not features, and those that are although they look like an index.
    options: cap, seeds (a count or a list), neighbours, min_dist, layout, epochs, sample_seed.
    """
    chosen = _options(options)
    given = {"label": labels, "domain": domains, "group": groups}
    file_notes: list[str] = []
    if isinstance(features, str | PathLike):
        features, given, file_notes = read(Path(features), given)
    if isinstance(features, pd.DataFrame):
        columns, given = split_roles(features, given, ignore)
        features = feature_matrix(columns, ignore, keep, embedded)
    elif ignore or keep:
        raise UserError("`ignore` and `keep` name the columns of a table, but these features are an array.")
    points, names, notes = checked(features, given, chosen.cap, embedded)
    record, embedding = measure(points, names, chosen, embedded)
    record["notes"] = file_notes + notes + record["notes"]
    return Score(record, embedding[["label", "domain", "group", "x", "y"]])


def _options(options: dict[str, Any]) -> MeasureOptions:
    counted = {"seeds": range(int(options["seeds"]))} if isinstance(options.get("seeds"), Integral) else {}
    try:
        return MeasureOptions.model_validate(options | counted)
    except ValidationError as error:
        fault = error.errors()[0]
    if (name := str(fault["loc"][0])) not in MeasureOptions.model_fields:
        raise UserError(f"There is no option {name!r}. Choose from: {', '.join(MeasureOptions.model_fields)}.")
    rule = "give a count of 1 or more, or a list of seeds" if name == "seeds" else fault["msg"].replace("Input", "it")
    raise UserError(f"The option {name} cannot be {options[name]!r}: {rule}.")
