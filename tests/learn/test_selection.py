import numpy as np
import pandas as pd
import pytest

from toyshift.errors import UserError
from toyshift.learn.selection import rotate, select, spread_over_objects
from toyshift.learn.setting import Setting


def units(rows, *columns):
    return set(map(tuple, rows[["class", *columns]].to_numpy()))


def test_final_runs_train_on_validation_objects_but_keep_no_features_of_them(make_run):
    train, test, points = select(make_run(), "toy")
    assert (set(train["split"]), set(test["split"]), set(points["split"])) == ({"train", "val"}, {"test"}, {"train"})
    assert not units(train, "object") & units(test, "object")


@pytest.mark.parametrize("domain", ["toy", "web"])
def test_a_search_never_touches_the_final_runs_test_images(make_run, domain):
    final = select(make_run(seed=1), domain)
    train, held_out, _ = select(make_run(validating=True), domain)
    assert len(held_out)
    assert not set(train["row"]) & set(held_out["row"])
    assert not {*train["row"], *held_out["row"]} & set(final.test["row"])


def test_splits_by_clip_and_frame_leak_objects_at_the_same_test_share(make_run):
    by_object, by_clip, by_frame = (select(make_run(split=split), "toy") for split in ("object", "clip", "frame"))
    assert len(by_object.test) == len(by_clip.test) == len(by_frame.test) == 72
    assert not units(by_clip.train, "object", "clip") & units(by_clip.test, "object", "clip")
    assert units(by_clip.train, "object") & units(by_clip.test, "object")
    assert units(by_frame.train, "object", "clip") & units(by_frame.test, "object", "clip")
    assert not set(by_frame.train["row"]) & set(by_frame.test["row"])
    assert len(select(make_run(split="frame", test_share=0.1), "toy").test) == 36


def test_a_rotation_tests_every_toy_equally_often(make_run, tiny_packs):
    fixed, toys = select(make_run(), "toy"), units(tiny_packs["toy"].manifest, "object")
    turns = [select(make_run(seed, split="rotated"), "toy") for seed in range(7, 7 + len(toys) // 12)]
    for train, test, points in turns:
        assert (len(train), len(test), len(points)) == tuple(map(len, fixed))
        assert not units(train, "object") & units(test, "object")
    assert sorted(toy for turn in turns for toy in units(turn.test, "object")) == sorted(toys)
    on_the_web = make_run(7, split="rotated", domains=["web"])  # its toy accuracy pairs with the others'
    assert select(on_the_web, "toy").test.equals(turns[0].test)
    assert select(on_the_web, "web").test.equals(select(make_run(), "web").test)


def test_ten_turns_test_each_of_ten_toys_three_times():
    rows = pd.DataFrame(
        {"class": "cup", "object": list("abcdefghij"), "split": ["train"] * 5 + ["val"] * 2 + ["test"] * 3}
    )
    tested = pd.concat(rotate(rows, turn).query("split == 'test'") for turn in range(10, 20))
    assert tested["object"].value_counts().tolist() == [3] * 10


def test_a_search_scores_no_rotated_toy():
    search = {"grid": {"learning_rate": [0.1]}}
    (trial,) = Setting(split="rotated", domains=["toy"], search=search | {"shared": True}).trials()
    assert trial.setting.validated_domains == ("web",)
    with pytest.raises(ValueError, match="give it shared: true"):
        Setting(split="rotated", domains=["toy"], search=search)
    with pytest.raises(ValueError, match="nothing to score"):
        Setting(split="rotated", labelled=4, search=search | {"shared": True})


def test_objects_by_views_is_exact_and_varies_with_the_seed(make_run):
    first, second = (select(make_run(seed, objects=2, views=3), "toy").train for seed in (0, 1))
    assert first.groupby(["class", "object"]).size().tolist() == [3] * 24
    assert units(first, "object") != units(second, "object")
    with pytest.raises(UserError, match="4 training objects with 3 or more views"):
        select(make_run(objects=5, views=3), "toy")


def test_a_cap_is_spread_evenly_over_objects(tiny_packs):
    rows = spread_over_objects(tiny_packs["toy"].manifest, 12, np.random.default_rng(0))
    assert set(rows.groupby("class").size()) == {12}
    assert set(rows.groupby(["class", "object"]).size()) == {2, 3}


def test_a_class_missing_from_one_domain_shifts_no_label(make_run, tiny_packs):
    web = type(tiny_packs["web"])(tiny_packs["web"].folder)
    web.__dict__["manifest"] = web.manifest[web.manifest["class"] != "ball"]
    run = make_run(packs=tiny_packs | {"web": web})
    for domain in ("toy", "web"):
        assert set(select(run, domain).train.query("`class` == 'car'")["class_id"]) == {2}


def test_scrambling_is_a_seeded_derangement(make_run):
    drawn = [make_run(seed, labels="scrambled").web_labels for seed in range(20)]
    assert all(sorted(labels) == list(range(12)) and (labels != np.arange(12)).all() for labels in drawn)
    assert len({tuple(labels) for labels in drawn}) == 20
    assert (make_run(3, labels="two-heads").web_labels == drawn[3]).all()
    assert make_run(labels="scrambled", permutation="lab").web_labels[:3].tolist() == [0, 7, 6]
