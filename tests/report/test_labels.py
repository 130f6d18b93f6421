"""The tables on scarce labels and on none, from made-up records, against hand calculations."""

import math
import shutil

import numpy as np
import pytest
from report.made_up import probes, write_study
from scipy import stats

from toyshift import load
from toyshift.errors import UserError
from toyshift.report import tables
from toyshift.report.intervals import Estimate
from toyshift.report.label_tables import Curve, answer

PLAIN = {0: 20, 1: 30, 4: 40, 16: 50, 64: 60, None: 70}
GAINS = {
    "none": dict.fromkeys(PLAIN, 0),
    "global": {0: 25, 1: 10, 4: 5, 16: 0, 64: -5, None: 2},
    "class": {1: -15, 4: -15, 16: -15},
}
LABELS = {f"{kind}-{count}": {"labelled": count, "alignment": kind} for kind in GAINS for count in GAINS[kind]}
CONTRAST = {unit: {"objective": "supcon", "positives": unit} for unit in ("image", "object", "class")}
CONTRAST["untrained"] = {"objective": "supcon", "recipe": {"steps": 0}}
JOINT = {"experiment1": {"joint": {}}}


def accuracy(setting, domain, seed):
    return 90 if domain == "toy" else PLAIN[setting.labelled] + GAINS[setting.alignment].get(setting.labelled, 0) + seed


def probed(setting, seed):
    web = {"image": 0.6, "object": 0.58, "class": 0.8}[setting.positives] if setting.recipe.steps else 0.52
    return probes(setting, seed) | {"web_across": web + seed / 1000, "toy_across": web + 0.1}


def write(folder, labels=LABELS, probed=probed, accuracy=accuracy, study=None, **changes):
    optional = {
        "seeds": [0, 1, 2],
        "settings": labels | CONTRAST,
        "tables": {"labels": list(labels), "selfsupervised": list(CONTRAST)},
        "measured": list(CONTRAST),
        "probed": list(CONTRAST),
    }
    return write_study(folder, JOINT, accuracy=accuracy, probed=probed, optional=optional | changes, **study or {})


@pytest.fixture(scope="module")
def scarce(tmp_path_factory):
    return write(tmp_path_factory.mktemp("scarce"))


def test_gains_are_paired_and_their_worth_is_interpolated(scarce):
    table = tables.build(load(scarce), "labels")
    data = table.data.set_index("setting")
    assert data.loc["global-1", ["web_accuracy", "gain"]].tolist() == [41, 10]
    assert data.loc["global-16", ["gain_low", "gain_high"]].tolist() == pytest.approx([0, 0])  # the same answers
    halfway = {
        "global-0": math.sqrt(5 * 17) - 1,
        "global-4": math.sqrt(5 * 17) - 5,
        "global-64": math.sqrt(17 * 65) - 65,
    }
    wanted = halfway | {"global-1": 3, "global-16": 0, "class-1": -math.inf}
    assert data["worth"][list(wanted)].to_dict() == pytest.approx(wanted, abs=1e-3)
    assert math.isnan(data.loc["global-None", "worth"])  # there are no more labels than all
    assert data.loc["class-1", "worth_text"].startswith("<−1 [<−1, ")
    assert data.loc["none-None", ["labels", "labels_per_class"]].tolist() == ["all", 1000]
    assert "seeds 0, 1, 2." in table.source


def test_the_interval_of_a_worth_inverts_the_paired_one():
    seeds = np.array([0.0, 7, 3, 9, 1])  # what a seed adds to every setting must cancel
    curve = Curve([0, 1, 3, 7], [Estimate(seeds + value) for value in (20, 30, 40, 50)])  # 10 points a doubling
    aligned = np.array([31.0, 33, 35, 37, 39])
    low, high = stats.ttest_1samp(aligned, 0).confidence_interval()
    by_hand = [2 ** ((value - 20) / 10) - 1 for value in (35, low, high)]
    assert curve.matching(Estimate(seeds + aligned)) == pytest.approx(by_hand, abs=1e-4)
    assert curve.matching(Estimate(seeds + aligned + 13))[2] == math.inf
    assert curve.matching(Estimate(seeds + aligned - 13))[1] == -math.inf


def test_the_interval_of_a_worth_spans_a_curve_that_dips():
    curve = Curve([0, 1, 3, 7], [Estimate(np.full(2, value)) for value in (20.0, 40, 20, 40)])
    assert curve.matching(Estimate(np.full(2, 30.0))) == pytest.approx([2**0.5 - 1, 2**0.5 - 1, 32**0.5 - 1], abs=1e-4)


def test_the_questions_on_labels(scarce):
    data = tables.build(load(scarce), "labels-questions").data
    assert data["effect"].tolist() == pytest.approx([25, 5, 40 / 3 - 2, -15])
    assert data["answer"].tolist() == ["yes", "yes", "yes", "no"]


def test_probes_in_four_directions_and_their_questions(scarce):
    table = tables.build(load(scarce), "selfsupervised")
    row = table.data.set_index("positives").loc["same image"]
    wanted = {"toy_probe": 70, "web_probe": 70, "web_across": 60.1, "toy_across": 70, "web_across_gain": 8}
    assert row[list(wanted)].to_dict() == pytest.approx(wanted)
    assert (row["class_mixing"], row["overlap_all_points_per_point"]) == pytest.approx((0.4, -3))
    assert table.source.endswith("encoders are equal. A probe's chance is 50.0%.")
    data = tables.build(load(scarce), "selfsupervised-questions").data
    assert data["effect"].tolist() == pytest.approx([8, 10.1, 8, 20, -2])
    assert data["answer"].tolist() == ["yes"] * 4 + ["no"]


def test_an_answer_takes_the_wider_interval():
    def effect(mean):  # with a standard error of 1
        return Estimate(mean + np.array([-2, -1, 0, 1, 2]) * 2**0.5)

    one, four = (stats.t.ppf(1 - 0.025 / shared, 4) for shared in (6, 24))
    assert [answer([effect(one + more)]) for more in (0.01, -0.01)] == ["yes", "open"]
    assert [answer([effect(1 - one + more)]) for more in (-0.01, 0.01)] == ["no", "open"]
    assert [answer([effect(9)] * 3 + [effect(1 - four + more)]) for more in (-0.01, 0.01)] == ["no", "open"]
    assert answer([Estimate(np.array([50.0]))]) == "open"


def test_a_table_of_ones_own_rows(tmp_path):
    study = load(write(tmp_path, {name: LABELS[name] for name in ("global-4", "none-0", "global-0")}))
    data = tables.build(study, "labels").data
    assert data["gain"].fillna(-1).tolist() == [-1, 25, -1]
    assert "worth" not in data  # one number of labels makes no curve
    assert len(tables.build(study, "labels-questions").rows) == 1


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("labels", {"labels": {"a": {}, "b": {}}}, "a and b have the same labels and alignment"),
        ("labels", {"labels": {"a": {"domains": ["toy"]}}}, "must train on both"),
        ("labels-questions", {"labels": {"a": {}}}, "lacks the settings"),
        ("selfsupervised", {"labels": {"a": {}}, "probed": probes}, "a place in probed"),
    ],
)
def test_rows_that_do_not_fit_are_named(tmp_path, table, change, message):
    with pytest.raises(UserError, match=message):
        tables.build(load(write(tmp_path, **change)), table)


def test_without_records_only_the_optional_tables_ask_for_a_run(scarce, tmp_path, toyshift):
    study = shutil.copytree(scarce, tmp_path / "study")
    shutil.rmtree(study / "results/made-up/runs/global-4-2")
    assert toyshift("table", "labels", "--study", study, fails=True).strip().endswith("--table labels")
    assert "seeds 0, 1." in toyshift("table", "labels", "--study", study, "--seeds", 0, 1, "--csv")
    assert "seeds 0, 1." in toyshift("table", "experiment1", "--study", study, "--csv")


def test_verify_covers_the_gains_and_the_probes_across(scarce, tmp_path, toyshift):
    def failed(**change):
        text = toyshift("verify", "--study", write(tmp_path, **change), "--against", scarce, fails=bool(change))
        return [line.split("  ")[0] for line in text.splitlines() if "FAILED" in line]

    assert failed() == []
    assert failed(accuracy=lambda row, *rest: accuracy(row, *rest) + 9 * (row.labelled == 0) * ("web" in rest)) == [
        "none-0",
        "global-0",
    ]
    assert failed(probed=lambda row, seed: probed(row, seed) | {"web_across": 0.6}) == ["object", "class", "untrained"]
