import json

import numba
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from toyshift.errors import UserError
from toyshift.files import write_csv
from toyshift.measure.alignment import Points
from toyshift.measure.audit import DISTANCES, shifted
from toyshift.measure.embed import layouts, standardised
from toyshift.measure.neighbours import nearest
from toyshift.measure.options import MeasureOptions, ProbeOptions, RunOptions
from toyshift.measure.plane import Plane
from toyshift.measure.probes import Images, view_neighbour
from toyshift.measure.runs import measure_run, plane_values, probe_run
from toyshift.measure.sample import capped

QUICK = RunOptions(seeds=(0, 1), epochs=50)
NO_TSNE = ProbeOptions(tsne_points=0)


def test_neighbours_are_exact_far_from_the_origin_and_beside_a_wild_row():
    features = np.random.default_rng(0).normal(size=(700, 8)) + 1e6
    features[-1] *= 100
    found, distances = nearest(standardised(features), 10)
    true = cdist(features, features)
    np.testing.assert_allclose(np.take_along_axis(true, found, 1), np.sort(true)[:, :10], rtol=1e-4)
    np.testing.assert_allclose(distances / distances[0, 1], np.sort(true)[:, :10] / np.sort(true)[0, 1], rtol=1e-3)


@pytest.mark.parametrize("separation", [0, 3])
def test_shortlists_find_nearly_all_true_neighbours(monkeypatch, separation):
    monkeypatch.setattr("toyshift.measure.neighbours.EXACT_UP_TO", 0)
    rng = np.random.default_rng(0)
    features = standardised(rng.normal(size=(3000, 16)) + separation * rng.normal(size=(10, 16))[np.arange(3000) % 10])
    found, true = nearest(features, 30)[0], cdist(features, features).argsort()[:, :30]
    assert (found[:, 0] == np.arange(3000)).all()
    assert np.mean([np.isin(row, wanted).mean() for row, wanted in zip(found, true, strict=True)]) > 0.98


def test_the_layout_is_umaps_own():
    from umap import UMAP

    features = standardised(np.random.default_rng(0).normal(size=(150, 8)))
    options = MeasureOptions(layout="lab", seeds=(3,), epochs=20)
    knn = nearest(features, 15)
    model = UMAP(
        15, init="random", n_epochs=20, random_state=3, n_jobs=1, compatibility_layout=True, precomputed_knn=knn
    )
    with pytest.warns(UserWarning, match="precomputed_knn"):
        np.testing.assert_array_equal(layouts(features, 15, options)[0], model.fit_transform(features))


def test_the_cap_is_spread_over_groups():
    groups = np.repeat([0, 1, 2, 3], [500, 30, 5, 20])
    rows = capped(groups == 3, groups, 45, seed=0)
    assert np.bincount(groups[rows]).tolist() == [20, 20, 5, 20]
    assert rows.tolist() != capped(groups == 3, groups, 45, seed=1).tolist()


def test_the_record_follows_from_the_embeddings_training_points(make_run):
    record, tables = measure_run(make_run(), QUICK)
    embedding = tables["embedding"]
    assert record["points"] == {"given": 360, "used": 360, "measured": 252, "distinct": 360}
    train = embedding[embedding["split"] == "train"]
    plane = Plane(train[["x", "y"]].to_numpy(), train["label"].to_numpy(), (train["domain"] == "web").to_numpy())
    first, second = record["per_seed"]["overlap"]
    assert plane.record(["toy", "web"])["overlap"] == pytest.approx(first)
    assert first != second
    assert record["overlap"] == pytest.approx((first + second) / 2)
    assert record["spread"]["overlap"] == pytest.approx(abs(first - second) / 2**0.5, rel=1e-3)


def test_threads_do_not_change_the_record(make_run):
    arrays = make_run(objects=20, views=12, dimensions=64)
    many, _ = measure_run(arrays, QUICK)
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    with threadpool_limits(1):
        one, _ = measure_run(arrays, QUICK)
    numba.set_num_threads(threads)
    assert one == many


def test_assigned_pairs_overlap_where_true_pairs_do_not(make_run):
    arrays = make_run()
    rotated = np.array([f"class{(int(label[-1]) + 1) % 3}" for label in arrays["labels"]])
    arrays["labels"] = np.where(arrays["domains"] == "web", rotated, arrays["labels"])
    record, _ = measure_run(arrays, QUICK)
    assert record["assigned_overlap_per_point"] > 0 > -10 > record["overlap_per_point"]
    assert record["assigned_full_space"]["neighbour_accuracy"]["value"] > 0.95
    assert record["full_space"]["neighbour_accuracy"]["value"] < 0.05


@pytest.mark.parametrize("distinct", [1, 3, 12])
def test_collapse_is_named(make_run, distinct):
    arrays = make_run()
    arrays["features"] = arrays["features"][np.arange(360) % distinct]
    record, tables = measure_run(arrays, QUICK)
    assert "collapsed" in record["notes"][0]
    assert tables["embedding"].empty == (record["overlap"] is None) == (distinct < 10)
    json.dumps([record, probe_run(arrays, NO_TSNE, "toy")[0]], allow_nan=False)


def test_few_rows_use_fewer_neighbours(make_run):
    assert measure_run(make_run(objects=2, views=1), QUICK)[0]["neighbours_used"] == 11


def test_nan_features_are_refused(make_run):
    arrays = make_run()
    arrays["features"][3, 3] = np.nan
    with pytest.raises(UserError, match="NaN"):
        measure_run(arrays, QUICK)


def test_probes_read_what_is_there(make_run):
    record, tables = probe_run(make_run(), ProbeOptions(tsne_points=60), "toy")
    assert min(part["accuracy"] for part in (*record["probe"].values(), record["object"], record["view"])) > 0.7
    assert (record["object"]["chance"], record["view"]["chance"]) == pytest.approx((1 / 10, 1 / 6))
    assert len(record["probe"]["toy"]["objects"]) == 9
    assert list(tables["embedding"]) == ["label", "domain", "group", "view", "x", "y"]
    assert tables["embedding"]["label"].value_counts().tolist() == [20, 20, 20]


def test_a_probe_across_domains_learns_from_the_other_domains_training_images_alone(make_run):
    arrays = make_run()
    assert "across" not in probe_run(arrays, NO_TSNE, "toy")[0]
    # With the toys' training labels rotated, only the probe that is fitted on them goes wrong.
    rotated = (arrays["domains"] == "toy") & (arrays["splits"] == "train")
    arrays["labels"][rotated] = np.roll(arrays["labels"][rotated], rotated.sum() // 3)
    record, tables = probe_run(arrays, NO_TSNE, "toy", across=True)
    assert [record["across"][domain]["accuracy"] for domain in ("toy", "web")] == pytest.approx([1, 0], abs=0.05)
    assert tables["answers"].query("score == 'web_across'")["whole"].tolist() == [1] * 54


def test_chance_is_the_best_blind_guess_and_clips_stand_in_for_views(make_run):
    arrays = make_run()
    arrays["clips"] = np.where(arrays["views"] == arrays["views"][0], "rare", "common")
    arrays["views"] = np.full_like(arrays["views"], "")
    assert probe_run(arrays, NO_TSNE, "toy")[0]["view"]["chance"] == pytest.approx(5 / 6)


def test_probes_are_held_out(make_run):
    arrays = make_run(objects=20, views=10)
    arrays["features"] = np.random.default_rng(0).normal(size=(1200, 400))  # enough to memorise every point
    record, _ = probe_run(arrays, NO_TSNE, "web")
    for part in (*record["probe"].values(), record["object"], record["view"]):
        assert part["accuracy"] == pytest.approx(part["chance"], abs=0.1)


def test_variance_by_hand_with_one_domain():
    arrays = {
        "features": np.array([[2.0, 0], [0, 5], [-3, 0], [0, -1]]),
        "labels": np.array(list("aabb")),
        "groups": np.array(list("1212")),
        **{
            key: np.full(4, value)
            for key, value in {"domains": "web", "views": "", "clips": "", "splits": "test"}.items()
        },
    }
    record, tables = probe_run(arrays, ProbeOptions(), "toy")
    assert record["variance"]["web"] == {"within": 0.5, "between": 0.5, "within_share": 0.5}
    assert record["probe"]["toy"] is record["probe"]["web"] is record["view"] is None
    assert tables["embedding"].empty


def test_every_layout_is_kept_with_its_assigned_labels(make_run, tmp_path):
    arrays = make_run()
    arrays["assigned"] = np.where(arrays["domains"] == "web", np.roll(arrays["labels"], 60), arrays["labels"])
    record, tables = measure_run(arrays, QUICK)
    write_csv(tmp_path / "embedding.csv.gz", tables["embedding"])
    assert plane_values(pd.read_csv(tmp_path / "embedding.csv.gz"), QUICK) == record["per_seed"]
    assert record["per_seed"]["assigned_overlap"] != record["per_seed"]["overlap"]


def test_known_shifts_are_in_class_radii():
    """Two classes, each on a circle of radius 3."""
    turn, labels = np.linspace(0, 2 * np.pi, 40, endpoint=False), np.repeat(["a", "b"], 40)
    circle = 3 * np.column_stack([np.cos(turn), np.sin(turn)])
    points = Points(np.vstack([circle, circle + 50]), labels, np.ones(80), np.arange(80), labels, np.ones(80, bool))
    for distance, moved in zip(DISTANCES, shifted(points, seed=0), strict=True):
        assert np.linalg.norm(moved.features - points.features, axis=1) == pytest.approx(3 * distance * moved.sides)
        assert moved.sides[:40].sum() == moved.sides[40:].sum() == 20


def test_the_audit_embeds_again(make_run):
    record, _ = measure_run(make_run(), QUICK, audited=True)
    key, audit = "overlap_all_points_per_point", record["audit"]
    assert audit["shifts"][key][0] > 1 > audit["shifts"][key][-1]
    lab = measure_run(make_run(), RunOptions(seeds=(0,), epochs=50, layout="lab"))[0]
    assert audit["other_layout"][key] == lab[key] != record["per_seed"][key][0]
    few = QUICK.model_copy(update={"neighbours": audit["other_neighbours"]["neighbours"]})
    sizes = [pair[domain]["n"] for pair in record["classes"].values() for domain in ("toy", "web")]
    assert few.neighbours == round(np.mean(sizes) * 200 / 1500)
    assert audit["other_neighbours"][key] == measure_run(make_run(), few)[0]["per_seed"][key][0]
    assert audit["half_points"]["density"] != record["density"]


def test_view_neighbour_by_hand():
    """The test toy's top lies by the other toy's top; its side lies nearest its own top, and next by that top too."""
    images = Images(
        features=np.array([[0.0], [10], [1], [1.1]]),
        labels=np.full(4, "cup"),
        groups=np.array(list("aabb")),
        views=np.array(["top", "side"] * 2),
        train=np.array([True, True, False, False]),
    )
    score = view_neighbour(images)
    assert score.summary == {"accuracy": 0.5, "chance": 0.5, "n": 2}
    assert score.answers["part"].tolist() == [0.5, -0.5]


def test_the_answers_add_up_to_the_record(make_run):
    record, tables = probe_run(make_run(), NO_TSNE, "toy")
    sums = tables["answers"].groupby("score")[["part", "whole"]].sum()
    neighbour = record["view_neighbour"]
    wanted = {f"{domain}_probe": record["probe"][domain]["accuracy"] for domain in ("toy", "web")}
    wanted |= {f"{domain}_within": record["variance"][domain]["within_share"] for domain in ("toy", "web")}
    wanted |= {key: record[key]["accuracy"] for key in ("object", "view")}
    wanted["view_neighbour"] = neighbour["accuracy"] - neighbour["chance"]
    assert (sums["part"] / sums["whole"]).to_dict() == pytest.approx(wanted, abs=1e-6)


def test_shuffled_folds_are_a_choice_that_rescoring_follows(make_run):
    options = QUICK.model_copy(update={"shuffle_folds": True})
    record, tables = measure_run(make_run(classes=1, objects=7, views=12), options)
    assert record["options"] == QUICK.model_dump(mode="json") | {"shuffle_folds": True}
    assert plane_values(tables["embedding"], options) == record["per_seed"] != plane_values(tables["embedding"], QUICK)


def test_a_cap_on_test_points_leaves_every_training_point(make_run):
    _, tables = measure_run(make_run(), QUICK.model_copy(update={"test_cap": 6}))
    clusters = tables["embedding"].groupby(["split", "label", "domain"])
    assert clusters.size().groupby("split").unique().map(list).to_dict() == {"test": [6], "train": [42]}
    assert set(clusters["group"].nunique()["test", :, "toy"]) == {3}  # every test toy still shows


def test_a_study_with_the_papers_share_of_neighbours_is_audited_with_its_number(make_run):
    scaled = RunOptions(seeds=(0,), epochs=50, neighbours=6)  # of 42 points
    audit = measure_run(make_run(), scaled, audited=True)[0]["audit"]["other_neighbours"]
    with_200, _ = measure_run(make_run(), scaled.model_copy(update={"neighbours": 200}))
    assert (audit["neighbours"], audit["density"]) == (200, with_200["density"])
