import math

import numpy as np
import pandas as pd
import pytest
from report.made_up import write_study

from toyshift import load
from toyshift.errors import UserError
from toyshift.report import tables
from toyshift.report.claim_tables import judge
from toyshift.report.claims import CLAIMS
from toyshift.report.intervals import Estimate, percent
from toyshift.report.saturation import effective_objects, enough_views, fit, object_worth
from toyshift.report.statements import STATEMENTS

GRID = [(4, 1), (2, 8), (4, 4), (16, 1), (2, 32), (4, 16), (16, 4), (64, 1)]
OBJECTS, VIEWS = zip(*GRID, strict=True)


def law(objects, views, redundancy, chance=10):
    """The odds of beating chance are the square root of a quarter of the effective objects."""
    odds = math.sqrt(objects * views / (1 + (views - 1) * redundancy) / 4)
    return chance + (100 - chance) * odds / (1 + odds)


def exact(values):
    return [Estimate(np.array([value - 1, value, value + 1])) for value in values]


@pytest.mark.parametrize("redundancy", [0.01, 0.05, 0.3, 1])
def test_it_recovers_the_law_behind_exact_cells(redundancy):
    truth = [law(*cell, redundancy) for cell in GRID]
    found = fit(OBJECTS, VIEWS, exact(truth), chance=10)
    assert found.redundancy.value == pytest.approx(redundancy, abs=1e-3)
    assert found.accuracy(effective_objects(OBJECTS, VIEWS, redundancy)) == pytest.approx(truth, abs=0.02)
    assert found.misfit < 0.02


@pytest.mark.parametrize("redundancy", [0.13, 0.3, 0.45, 0.8])
def test_enough_views_is_where_the_rest_fall_under_one_new_object(redundancy):
    every = effective_objects(1, 1e9, redundancy)
    first = next(views for views in range(1, 999) if every - effective_objects(1, views, redundancy) <= 1)
    assert object_worth(redundancy) == pytest.approx(every)
    assert math.ceil(enough_views(redundancy)) == first


def test_the_interval_covers_the_truth():
    rng, covered = np.random.default_rng(0), []
    names = [f"{label}/{toy}" for label in "ab" for toy in range(20)]
    for _ in range(150):
        ease, cells = rng.normal(0, 5, len(names)), []
        for cell in GRID:
            chances = (law(*cell, 0.3) + ease + rng.normal(0, 2, (6, 1))) / 100
            seeds = [
                pd.DataFrame({"part": right, "whole": 12}, names) for right in rng.binomial(12, chances.clip(0, 1))
            ]
            cells.append(percent("toy", seeds))
        low, high = fit(OBJECTS, VIEWS, cells, chance=10).redundancy.interval
        covered.append(low < 0.3 < high)
    assert 0.9 < np.mean(covered) < 1


@pytest.mark.parametrize(
    ("grid", "values", "reason"),
    [
        ([(1, 8), (2, 4), (4, 2), (8, 1)], [40, 45, 50, 55], "their product"),
        ([(1, 1), (2, 1), (4, 1), (8, 1)], [40, 45, 50, 55], "vary objects, views"),
        ([(1, 1), (2, 1), (1, 2)], [40, 50, 45], "four cells"),
        (GRID, [50] * 8, "does not surely rise"),
        (GRID, [100] * 8, "does not surely rise"),
        (GRID, [100 - law(*cell, 0.3) for cell in GRID], "does not surely rise"),
        (GRID, [law(*cell, 0) for cell in GRID], "views teach at least"),
        (GRID, [law(objects, views**1.5, 0) for objects, views in GRID], "views teach at least"),
    ],
)
def test_no_fit_where_the_grid_says_nothing(grid, values, reason):
    assert reason in fit(*zip(*grid, strict=True), exact(values), chance=10)


def test_seen_toys_are_refused(tmp_path):
    grid = {"leaky": {"domains": ["toy"], "objects": 2, "views": 2, "split": "frame"}}
    with pytest.raises(UserError, match="leaky tests on toys that it has seen"):
        tables.build(load(write_study(tmp_path, {"views": grid})), "saturation")


def test_cells_with_more_training_are_not_pooled_with_the_rest(tmp_path):
    grid = {f"cell-{o}x{v}": {"domains": ["toy"], "objects": o, "views": v} for o, v in GRID}
    grid["cell-64x1"]["recipe"] = {"steps": 12_345}
    study, reason = load(write_study(tmp_path, {"views": grid})), "its cells also differ in steps"
    for table in ("saturation", "worth"):
        data = tables.build(study, table).data
        assert set(data["no_fit"]) == {reason}
        assert not {"redundancy", "objects_gain"} & set(data)
    on_views = [claim for claim in (*CLAIMS, *STATEMENTS) if str(claim.number) == "11"]
    assert [judge(claim, study).obstacle for claim in on_views] == [reason, reason]


def test_the_table_of_a_study(tmp_path):
    def accuracy(setting, domain, seed):
        return round(law(setting.objects, setting.views, 0.25, chance=50)) + seed

    grid = {f"cell-{o}x{v}": {"domains": ["toy"], "objects": o, "views": v} for o, v in GRID}
    (row,) = tables.build(
        load(write_study(tmp_path, {"views": grid}, accuracy=accuracy)), "saturation"
    ).data.itertuples()
    assert row.redundancy == pytest.approx(0.25, abs=0.02)
    assert (row.object_worth, row.enough_views) == pytest.approx((1 / row.redundancy, (1 / row.redundancy - 1) ** 2))
    assert row.enough_views_low < row.enough_views < row.enough_views_high
