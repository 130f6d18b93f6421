"""How many views of an object are worth having: a fit of accuracy in which views repeat one another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
lazy from scipy.optimize import least_squares

from toyshift.errors import UserError
from toyshift.report import toddlernet_tables
from toyshift.report.alignment_tables import INTERVAL
from toyshift.report.intervals import Estimate, combined
from toyshift.report.records import Records, Runs
from toyshift.report.table import Column, Table, number

PARAMETERS = 3
LEAST_RISE = 1  # points across the grid
LEAST_REDUNDANCY = 1e-3  # under this the fit has run into its bound, and its interval means nothing


def effective_objects(objects: ArrayLike, views: ArrayLike, redundancy: float) -> np.ndarray:
    """As many objects, each seen once, would teach as much. A survey's clustered sample shrinks in the same way."""
    return np.multiply(objects, views) / (1 + np.subtract(views, 1) * redundancy)


def object_worth(redundancy: float) -> float:
    """One object with every view, in objects seen once."""
    return 1 / redundancy if redundancy else math.inf


def enough_views(redundancy: float) -> float:
    """After so many, all further views of an object add less than one image of a new object."""
    return max(1, (object_worth(redundancy) - 1) ** 2)


def _accuracy(effective: np.ndarray, slope: float, level: float, chance: float) -> np.ndarray:
    return chance + (100 - chance) * expit(level + slope * np.log2(effective))


@dataclass(frozen=True)
class Fit:
    redundancy: Estimate  # 0 if a view teaches as much as a new object, and 1 if it teaches nothing
    slope: float
    level: float
    chance: float
    misfit: float  # the root mean square of the cells' residuals, in points

    def accuracy(self, effective: np.ndarray) -> np.ndarray:
        return _accuracy(effective, self.slope, self.level, self.chance)


def fit(objects: Sequence[int], views: Sequence[int], cells: Sequence[Estimate], chance: float) -> Fit | str:
    """By least squares, or why there is no fit."""
    design = np.column_stack([np.log2(objects), np.log2(views), np.ones(len(cells))])
    if len(cells) <= PARAMETERS or np.linalg.matrix_rank(design) < PARAMETERS:
        return "it needs four cells that vary objects, views and their product"
    means = np.array([cell.value for cell in cells])

    def residuals(parameters: np.ndarray) -> np.ndarray:
        redundancy, slope, level = parameters
        return _accuracy(effective_objects(objects, views, redundancy), slope, level, chance) - means

    best = least_squares(residuals, [0.5, 0.5, 0], bounds=([0, -np.inf, -np.inf], [1, np.inf, np.inf]))
    redundancy, slope, level = best.x

    # Near the best fit, each parameter is a weighted sum of the cells, which keeps their pairing in seeds and objects.
    moves, slope_moves, _ = (combined(weights, cells) for weights in np.linalg.pinv(best.jac))
    if np.ptp(means) < LEAST_RISE or slope <= 0 or slope <= slope_moves.reach(0.95, len(slope_moves.seeds)):
        return "accuracy does not surely rise with the images"
    if redundancy < LEAST_REDUNDANCY:
        return "views teach at least as much as objects"
    estimate = replace(moves, seeds=moves.seeds - moves.value + redundancy, limits=(0, 1))
    return Fit(estimate, slope, level, chance, math.sqrt(np.mean(best.fun**2)))


def fits(study: Records, rows: list[Runs]) -> dict[str, Fit | str]:
    """Of accuracy on unseen toys, for each objective of a grid."""
    if leaky := [runs.name for runs in rows if not runs.setting.tests_unseen_toys]:
        raise UserError(f"{leaky[0]} tests on toys that it has seen, so it cannot show what a new object is worth.")
    grid = toddlernet_tables.views(study, rows).rows
    found: dict[str, Fit | str] = {}
    for objective in dict.fromkeys(row["objective"] for row in grid):
        cells = [row for row in grid if row["objective"] == objective]
        if confound := toddlernet_tables.confound(study, cells):
            found[objective] = confound
            continue
        objects, views, accuracies = ([cell[key] for cell in cells] for key in ("objects", "views", "toy_accuracy"))
        found[objective] = fit(objects, views, accuracies, chance=100 / len(rows[0].tested_classes("toy")))
    return found


def _roughly(value: float) -> str:
    return "∞" if math.isinf(value) else number(value, ".1f" if value < 10 else ".0f")


def _columns_of(found: Fit) -> dict[str, object]:
    row: dict[str, object] = {"redundancy": found.redundancy, "misfit": found.misfit}
    low, high = found.redundancy.interval
    for key, derive in {"object_worth": object_worth, "enough_views": enough_views}.items():
        value, least, most = derive(found.redundancy.value), derive(high), derive(low)
        row |= {key: value, f"{key}_low": least, f"{key}_high": most}
        row[f"{key}_text"] = f"{_roughly(value)} [{_roughly(least)}, {_roughly(most)}]"
    return row


def saturation(study: Records, rows: list[Runs]) -> Table:
    values = []
    for objective, found in fits(study, rows).items():
        most_views = max(runs.setting.views or 0 for runs in rows if runs.setting.objective == objective)
        outcome = _columns_of(found) if isinstance(found, Fit) else {"no_fit": found}
        values.append({"objective": objective, "most_views": most_views} | outcome)
    columns = [toddlernet_tables.OBJECTIVE, Column("redundancy", "Redundancy", "", ".2f")]
    columns += [Column("object_worth_text", "An object's worth"), Column("enough_views_text", "Enough views")]
    columns += [Column("most_views", "Most views run", "", ".0f"), Column("misfit", "Misfit", "", ".1f")]
    legend = (
        "A fit of accuracy on unseen toys over the grid of objects and views. Redundancy is 0 if another view teaches "
        "as much as a new object, and 1 if it teaches nothing. An object's worth, with every view, is in objects seen "
        "once. After enough views, all further ones together add less than one image of a new object. Those two can "
        f"reach past the views that were run. {INTERVAL} They take the fit's form as given. Misfit is the typical "
        "distance of a cell from the fit, in points."
    )
    return Table(values, [*columns, toddlernet_tables.NO_FIT], legend, study.describe(rows))
