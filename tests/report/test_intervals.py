from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from toyshift.report.intervals import Estimate, percent


def accuracy(seeds, views=10, names=None, method="crossed"):
    tables = [pd.DataFrame({"part": right, "whole": views}, names) for right in seeds]
    return replace(percent("toy", tables), method=method)


def variance(estimate):
    return estimate.variance(len(estimate.seeds)).value


def test_one_seed_gives_students_interval_over_objects_not_images():
    right = np.random.default_rng(0).integers(100, 300, 21)
    expected = stats.ttest_1samp(right / 4, 0).confidence_interval()
    assert accuracy([right], views=400).interval == pytest.approx(expected)


def test_equal_objects_give_students_interval_over_seeds():
    expected = stats.ttest_1samp([40, 50, 45, 60], 0).confidence_interval()
    assert accuracy([[right] * 20 for right in (4, 5, 4.5, 6)]).interval == pytest.approx(expected)


def test_objects_vary_within_their_classes():
    """The mean of two classes has a quarter of the variance of their difference, which Welch's test takes."""
    cups, cars, names = [1, 2, 4], [9, 7, 8], [f"{label}/{n}" for label in ("cup", "car") for n in range(3)]
    low, high = stats.ttest_ind(cups, cars, equal_var=False).confidence_interval()
    found = accuracy([cups + cars], names=names)
    assert found.interval[1] - found.value == pytest.approx(10 * (high - low) / 4)


@pytest.mark.parametrize(("names", "right"), [("a/1 a/2 b/1", [1, 2, 9]), ("a/1 a/2 b/1 b/2", [0, 0, 10, 10])])
def test_classes_that_show_no_variance_are_pooled(names, right):
    assert accuracy([right], names=names.split()).interval == accuracy([right]).interval


def test_noise_counts_once_as_in_the_analysis_of_variance():
    rng = np.random.default_rng(0)
    scores = 50 + rng.normal(0, 5, (4, 1)) + rng.normal(0, 5, 30) + rng.normal(0, 8, (4, 30))
    by_seed, by_object = scores.mean(1).var(ddof=1) / 4, scores.mean(0).var(ddof=1) / 30
    left = scores - scores.mean(0) - scores.mean(1, keepdims=True) + scores.mean()
    noise = (left**2).sum() / (3 * 29) / scores.size
    assert variance(accuracy(scores, 100)) == pytest.approx(by_seed + by_object - noise)
    assert variance(accuracy(scores, 100, method="summed")) == pytest.approx(by_seed + by_object)


def test_rotated_folds_get_nadeau_and_bengios_variance():
    """Ten folds test three of ten objects each, and only the folds differ."""
    scores = np.arange(40.0, 60, 2)
    folds = [pd.DataFrame({"part": score, "whole": 100}, (3 * n + np.arange(3)) % 10) for n, score in enumerate(scores)]
    estimate = replace(percent("toy", folds), method="crossed")
    assert variance(estimate) == pytest.approx(
        scores.var(ddof=1) / 10
    )  # as in a split by frame, which misses some toys
    assert variance(replace(estimate, rotation=3 / 7)) == pytest.approx((1 / 10 + 3 / 7) * scores.var(ddof=1))


def test_differences_are_paired_by_seed_and_by_shared_object():
    hard = np.random.default_rng(0).integers(0, 7, 30)
    first, better = ([hard + luck + gain for luck in (0, 2, 1)] for gain in (0, 1))
    assert (accuracy(better) - accuracy(first)).interval == pytest.approx((10, 10))
    low, high = (accuracy(better, names=range(30, 60)) - accuracy(first)).interval
    assert high - low > 15


def test_an_interval_stays_within_what_is_possible():
    assert accuracy([[10, 10, 10, 7]]).interval[1] == 100
    assert accuracy([[10] * 4]).interval == pytest.approx(100 * np.array(stats.binomtest(4, 4).proportion_ci()))
    assert np.isnan(Estimate(np.array([3.0])).interval).all()


@pytest.mark.parametrize("method", ["crossed", "summed"])
@pytest.mark.parametrize(("seeds", "by_seed", "by_object"), [(3, 0.08, 0.02), (5, 0.01, 0.1), (5, 0.04, 0.1)])
def test_intervals_cover_the_truth(seeds, by_seed, by_object, method):
    """21 objects with 41 views, whose chance of a right answer is a half, moved by seed and by object."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        chance = 0.5 + rng.normal(0, by_seed, (seeds, 1)) + rng.normal(0, by_object, 21)
        low, high = accuracy(rng.binomial(41, chance.clip(0, 1)), views=41, method=method).interval
        covered.append(low < 50 < high)
    assert 0.91 < np.mean(covered) < 0.99


def test_a_paired_difference_covers_the_truth():
    """Two settings of equal worth, on objects of which most are easy and a few hard."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        ease = rng.normal(2, 2, 21)
        first, second = (
            accuracy(rng.binomial(41, expit(ease + rng.normal(0, 0.5, 21) + rng.normal(0, 0.2, (5, 1)))), 41)
            for _ in "ab"
        )
        covered.append((first - second).sign == 0)
    assert 0.93 < np.mean(covered) < 0.995
