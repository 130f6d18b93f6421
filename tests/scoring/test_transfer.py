import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import confusion_matrix, recall_score
from sklearn.neighbors import KNeighborsClassifier

import toyshift
from toyshift.cli import main
from toyshift.errors import UserError


def broken(table):
    """Sketches of class1 lie among class0, and all sketches are far more scattered than photos."""
    features, sketch = table.filter(like="f").to_numpy().copy(), (table["domain"] == "sketch").to_numpy()
    means = table.filter(like="f").groupby(table["label"]).mean()
    features[sketch & (table["label"] == "class1")] += 0.8 * (means.loc["class0"] - means.loc["class1"]).to_numpy()
    features[sketch] += np.random.default_rng(0).normal(0, 2, features[sketch].shape)
    return table.assign(**{f"f{place}": column for place, column in enumerate(features.T)})


def split(table, tested):
    known, asked = table[table["domain"] != tested], table[table["domain"] == tested]
    return known.filter(like="f").to_numpy(), known["label"].to_numpy(str), asked.filter(like="f").to_numpy(), asked


@pytest.mark.parametrize(("dimensions", "apart", "noise"), [(8, 2.0, 0.08), (250, 0.4, 0.15)])
def test_classes_and_directions_are_scikit_learns(make_table, monkeypatch, dimensions, apart, noise):
    monkeypatch.undo()  # as many episodes as users get
    table = broken(make_table(size=60, dimensions=dimensions, apart=apart))[15:]
    result, rng = toyshift.score(table, umap=False), np.random.default_rng(0)
    for tested, direction in result["full_space"]["directions"].items():
        known, labels, queries, asked = split(table, tested)
        ours = result.per_class().query("domain == @tested")
        probe = LinearDiscriminantAnalysis("lsqr", shrinkage=0.5, priors=[0.25] * 4).fit(known, labels).predict(queries)
        recall = recall_score(asked["label"], probe, average=None)
        assert ours["probe_accuracy"].tolist() == pytest.approx(recall)
        assert direction["probe_accuracy"]["value"] == pytest.approx(recall.mean())
        counts = result.confusions().query("domain == @tested").set_index(["label", "predicted"])["n"].unstack()
        counts = counts.reindex(columns=counts.index).fillna(0)
        np.testing.assert_array_equal(counts, confusion_matrix(asked["label"], probe))
        assert result.per_row().query("domain == @tested").sort_values("row")["predicted"].tolist() == probe.tolist()

        galleries = (pd.Series(labels).groupby(labels).sample(5, random_state=rng).index for _ in range(60))
        answers = [KNeighborsClassifier(1).fit(known[rows], labels[rows]).predict(queries) for rows in galleries]
        recall = recall_score(np.tile(asked["label"], 60), np.concatenate(answers), average=None)
        assert ours["neighbour_accuracy"].tolist() == pytest.approx(recall, abs=noise)
        assert direction["neighbour_accuracy"]["value"] == pytest.approx(recall.mean(), abs=noise / 2)
    assert str(result).split("class_mixing\n")[1].splitlines()[1].startswith("class1 ")


def test_rows_by_hand(make_table):
    table = broken(make_table()).assign(group=np.arange(320) % 160 // 2, file=[f"{row}.png" for row in range(320)])
    rows = toyshift.score(table, umap=False).per_row()
    assert rows["margin"].is_monotonic_increasing and rows.loc[0, "label"] == "class1"
    rows = rows.sort_values("row")

    def same(role):
        return table[role].to_numpy()[:, None] == table[role].to_numpy()

    distances = np.where(same("domain") | same("group"), np.inf, cdist(*[table.filter(regex=r"f\d")] * 2))
    own, other = (np.where(mask, distances, np.inf).min(axis=1) for mask in (same("label"), ~same("label")))
    assert rows["margin"].tolist() == pytest.approx((other - own) / (other + own), abs=1e-4)
    assert rows["nearest_file"].tolist() == [f"{row}.png" for row in distances.argmin(axis=1)]
    assert rows["file"].tolist() == table["file"].tolist()


def test_rows_past_the_cap_are_listed_too(make_table):
    rows = toyshift.score(make_table(), umap=False, cap=10).per_row().set_index("row")
    assert (len(rows), rows["measured"].sum()) == (320, 80) and rows["measured"][rows["nearest_row"]].all()


def test_the_probe_never_meets_a_rows_twin(make_table):
    """Features are noise, and each sketch is a copy of a photo: only memory could tell its class."""
    table = make_table(dimensions=300, apart=0)
    table.iloc[160:, :300] = table.iloc[:160, :300].to_numpy()
    accuracies = [
        toyshift.score(table, groups=groups, umap=False)["full_space"]["probe_accuracy"]["value"]
        for groups in (None, np.arange(320) % 160)
    ]
    assert accuracies == pytest.approx([1, 0.25], abs=0.08)


def test_unanimous_answers_still_leave_doubt(make_table):
    accuracy = toyshift.score(make_table(size=10, apart=50), umap=False)["full_space"]["probe_accuracy"]
    assert accuracy["interval"] == pytest.approx([0.025 ** (1 / 40), 1])


@pytest.mark.parametrize(("shift", "mixing"), [(0, 1), (6, 0)])
def test_a_target_without_labels(make_table, shift, mixing, tmp_path):
    table = make_table(dimensions=2, apart=9, seed=3)
    sketch = table["domain"] == "sketch"
    bare = table.assign(label=table["label"].mask(sketch), f0=table["f0"] + 20 * shift * sketch)
    result = toyshift.score(bare, embedded=True)
    values = result.to_frame().dropna(subset="value").set_index("measure")["value"]
    assert list(values.index) == ["domain_mixing", "domain_probe_error", "pooled_overlap_per_point"]
    assert values[:2].tolist() == pytest.approx([mixing, mixing / 2], abs=0.1)
    assert "sketch has no labels" in str(result)
    assert "mere noise" in str(toyshift.compare({"a": bare, "b": bare[::-1]}, umap=False))
    assert toyshift.score(bare.fillna("-1"), embedded=True, unlabelled=-1).record == result.record
    if not shift:
        assert (result.per_row().sort_values("row")["predicted"] == table["label"].to_numpy())[160:].mean() > 0.9
        result.save(tmp_path)


def noisy(table, noise, seed):
    features = table.filter(regex=r"f\d")
    return table.assign(**features + np.random.default_rng(seed).normal(0, noise, features.shape))


def test_files_are_ranked_and_paired_by_name(make_table, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("toyshift.report.style.rendered", lambda *_: b"")
    table = make_table(classes=8, size=20, apart=1).assign(file=[f"{row}.png" for row in range(320)])
    models = {"worse": noisy(table, 1.5, 0), "good": table, "twin": noisy(table, 1e-9, 1)[::-1]}
    for name, model in models.items():
        model.to_csv(tmp_path / f"{name}.csv")
    paths = [str(tmp_path / f"{name}.csv") for name in models]
    assert main(["score", *paths, "--no-umap", "--out", str(tmp_path / "out")]) == 0
    said = capsys.readouterr()
    assert "good ranks first by probe_accuracy, but is not clearly ahead of twin." in said.out
    assert "rows.csv" in said.err
    record = json.loads((tmp_path / "out" / "ranking.json").read_text())
    assert record["paired"] and record["scores"]["good"] == toyshift.score(table, umap=False).record
    ranking = pd.read_csv(tmp_path / "out" / "ranking.csv").set_index(["model", "measure"])
    assert ranking.loc[("worse", "probe_accuracy"), "high"] < 0
    assert (ranking.loc["twin", ["difference", "low", "high"]].abs() < 1e-6).all(axis=None)
    assert len(pd.read_csv(tmp_path / "out" / "3-worse" / "rows.csv")) == 320


def test_other_rows_are_not_paired_and_other_classes_not_ranked(make_table):
    table = make_table(classes=8, size=12)
    assert "not paired" in str(toyshift.compare({"all": table, "most": table[3:]}, umap=False))
    with pytest.raises(UserError, match="on these classes: class0"):
        toyshift.compare({"all": table, "most": table.query("label != 'class0'")}, umap=False)
    with pytest.raises(UserError, match=r"^bad: .*no feature columns"):
        toyshift.compare({"all": table, "bad": table[["label", "domain"]]}, umap=False)


def test_noisy_copies_differ_only_by_chance(make_table):
    """benchmarks/ranking.py does this with more trials."""
    tables = [make_table(classes=3, size=30, apart=0.8, seed=seed) for seed in range(20)]
    copies = ({name: noisy(table, 0.5, (seed, ord(name))) for name in "ab"} for seed, table in enumerate(tables))
    second = pd.concat(toyshift.compare(models, umap=False).to_frame().query("rank == 2") for models in copies)
    assert ((second["low"] <= 0) & (second["high"] >= 0)).mean() >= 0.88
    probe = second.query("measure == 'probe_accuracy'")
    assert (probe["high"] - probe["low"]).mean() < 1.6 * 4 * np.sqrt((probe["difference"] ** 2).mean())
