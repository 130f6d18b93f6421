"""Chance and ceiling of the paper's metrics, against what Gaussians and squares give in closed form."""

from itertools import permutations

import numpy as np
import pytest

import toyshift
from toyshift.measure import levels
from toyshift.measure.clusters import overlap
from toyshift.measure.plane import Plane

UNPRUNED = "overlap_all_points_per_point"
LABELS, SIDES = np.tile(np.repeat(["a", "b"], 500), 2), np.repeat([0, 1], 1000)


def blobs(apart, shift=0):
    centres = np.column_stack([apart * (LABELS == "b"), shift * SIDES])
    return centres + np.random.default_rng(0).normal(0, 0.02, (2000, 2))


def expected(distance):
    """The mean log density, a distance away, of a blob under a kernel of 0.1."""
    variance = 0.1**2 + 0.02**2
    return -np.log(2 * np.pi * variance) - (distance**2 + 2 * 0.02**2) / (2 * variance)


@pytest.mark.parametrize("shift", [0, 0.2])
def test_chance_pairs_wrong_classes_and_the_ceiling_ignores_the_shift(shift):
    plane = Plane(blobs(0.3, shift), LABELS, SIDES)
    assert levels.chance(plane, "xy", 0)[UNPRUNED] == pytest.approx(expected(np.hypot(0.3, shift)), abs=0.1)
    assert levels.ceiling(plane, 0)[UNPRUNED] == pytest.approx(expected(0), abs=0.01)


def test_density_by_chance_is_that_of_a_cluster_spread_over_its_domain():
    points = np.random.default_rng(0).uniform(0, 1, (2000, 2))
    points[:, 0] += LABELS == "b"  # two squares side by side
    found = levels.chance(Plane(points * (1 + SIDES[:, None]), LABELS, SIDES), "xy", 0)["density"]
    assert found == pytest.approx({"x": 500 / 2, "y": 500 / 8}, rel=0.06)


def test_chance_is_the_mean_over_all_wrong_pairs_of_a_few_classes():
    labels = np.tile(np.repeat(np.arange(5), 40), 2)
    plane = Plane(np.random.default_rng(0).normal(0.1 * labels[:, None] ** 2, 0.05, (400, 2)), labels, SIDES[::5])
    wrong = [overlap(first[0].of_all, second[1].of_all)[1] for first, second in permutations(plane.pairs, 2)]
    assert levels.chance(plane, "xy", 0)[UNPRUNED] == pytest.approx(np.mean(wrong))


def test_one_class_has_no_chance():
    assert levels.chance(Plane(blobs(0), np.full(2000, "a"), SIDES), "xy", 0)[UNPRUNED].reason == "it needs two classes"


def test_score_shows_both():
    result = toyshift.score(blobs(1), LABELS, SIDES, embedded=True)
    row = result.to_frame().set_index("measure").loc[UNPRUNED]
    assert row["chance"] < -20 and row["value"] == pytest.approx(row["ceiling"], abs=0.1)
    (line,) = (line for line in repr(result).splitlines() if line.startswith(UNPRUNED))
    assert line.split()[1:] == [f"{row[key]:.3f}" for key in ("value", "chance", "ceiling")]
