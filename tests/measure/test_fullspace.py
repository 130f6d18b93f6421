import numpy as np
import pytest

from toyshift.measure.fullspace import MEASURES, full_space

CLASSES, DIMENSIONS = 12, 16
CENTRES = np.random.default_rng(99).normal(size=(CLASSES, DIMENSIONS))


def sample(n, shift=0.0, views=(1, 1), seed=0):
    """Both domains have one distribution but for the shift. The views of an object are near-copies."""
    rng = np.random.default_rng(seed)
    sides, labels, place = np.indices((2, CLASSES, n)).reshape(3, -1)
    groups = (sides * CLASSES + labels) * n + place // np.array(views)[sides]
    features = rng.normal(size=(len(groups), DIMENSIONS))[groups] + 0.2 * rng.normal(size=(len(groups), DIMENSIONS))
    features += CENTRES[labels] + shift * sides[:, None] / DIMENSIONS**0.5
    return {"features": features.astype(np.float32), "labels": labels, "sides": sides, "groups": groups}


def values(data):
    """Each measure as a share of its range."""
    record = full_space(**data, seed=0)
    return np.array([record[key]["value"] for key in MEASURES]) * [1, 1, 1, 2]


@pytest.mark.parametrize("views", [(1, 1), (5, 1)])
def test_every_measure_falls_with_the_shift(views):
    steps = np.diff([values(sample(100, shift, views)) for shift in (0, 1.5, 3, 5, 8)], axis=0)
    assert (steps < 0).all()


@pytest.mark.parametrize("views", [(1, 1), (20, 20), (20, 1)])
def test_identical_domains_sit_at_the_ceiling(views):
    record = full_space(**sample(400, views=views), seed=0)
    for key in MEASURES:
        assert record[key]["value"] == pytest.approx(record[key]["ceiling"], abs=0.04), key


def test_views_taken_for_independent_points_would_not():
    data = sample(140, views=(20, 20))
    assert values(data)[0] > 0.9 > 0.7 > values({**data, "groups": np.arange(len(data["groups"]))})[0]


@pytest.mark.parametrize("shift", [0, 2, 4])
@pytest.mark.parametrize(("few", "many"), [((1, 1), (1, 1)), ((4, 1), (4, 1)), ((4, 1), (80, 1))])
def test_stable_from_100_to_2000_points(shift, few, many):
    assert np.abs(values(sample(100, shift, few)) - values(sample(2000, shift, many))).max() < 0.05


def test_mixed_domains_and_corresponding_classes_are_told_apart():
    data = sample(60)
    swapped = values({**data, "labels": (data["labels"] + data["sides"]) % CLASSES})
    assert swapped[:2].max() < 0.15 and swapped[2:].min() > 0.9
    apart = values({**data, "features": np.column_stack([data["features"], 10 * data["sides"]]).astype(np.float32)})
    assert apart[1] == pytest.approx(values(data)[1], abs=0.01) and apart[[0, 2, 3]].max() < 0.01


def test_a_tight_domain_inside_a_wide_one_is_not_mixed():
    data = sample(60)
    tight = data["sides"] == 0
    data["features"][tight] = 0.9 * CENTRES[data["labels"][tight]] + 0.1 * data["features"][tight]
    assert values(data)[0] < 0.1


def test_unrelated_classes_score_chance():
    data = sample(60)
    record = full_space(**{**data, "labels": np.random.default_rng(0).permutation(data["labels"])}, seed=0)
    for key in ("class_mixing", "neighbour_accuracy"):
        assert record[key]["value"] == pytest.approx(record[key]["chance"], abs=0.03)


def test_intervals_cover_the_truth_with_seven_objects():
    truth = values(sample(2000, 2.5)) / [1, 1, 1, 2]
    records = [full_space(**sample(70, 2.5, (10, 1), seed), seed=seed) for seed in range(12)]
    low, high = np.array([[record[key]["interval"] for key in MEASURES] for record in records]).transpose(2, 0, 1)
    assert ((low <= truth) & (truth <= high)).mean() > 0.85
    scatter = np.std([[record[key]["value"] for key in MEASURES] for record in records], axis=0, ddof=1)
    assert (high - low).mean() < 2 * 4 * scatter.mean()  # and are under twice as wide as they need to be


def test_too_few_groups():
    assert "two groups" in full_space(**sample(10, views=(10, 1)), seed=0).reason
    record = full_space(**sample(10, views=(5, 1)), seed=0)
    assert record["shots"] == 1 and "only two groups" in record["class_mixing"]["interval"].reason
