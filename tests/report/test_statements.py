"""The second round's tests, on made-up records in which every statement is true, or every one false."""

import json
import math
import shutil

import numpy as np
import pandas as pd
import pytest
from report import made_up
from report.claimed import MAIN, write_claimed
from report.test_claims import around

from toyshift import load
from toyshift.report import tables
from toyshift.report.claim_tables import claims, judge
from toyshift.report.statements import QUESTIONS, STATEMENTS
from toyshift.report.verdicts import Comparison, Rule, verdict

TESTS = {claim.number: claim for claim in (*STATEMENTS, *QUESTIONS)}
TWELVE = MAIN | {"web": {"domains": ["web"]}, "scrambled-aligned": {"labels": "scrambled", "alignment": "global"}}
# Each setting's accuracy, overlap and mixing: where the statements are true, and where they are false.
VALUES = {
    "toy": ((40, -9, 0.21), (75, -9, 0.21)),
    "web": ((30, -10, 0.20), (70, -10, 0.20)),
    "joint": ((70, -8, 0.22), (70, 0, 0.22)),
    "aligned": ((72, 1, 0.62), (50, -1, 0.25)),
    "class-aligned": ((69, 0.5, 0.52), (50, -2, 0.26)),
    "diverged": ((70, -48, 0.02), (50, 0.1, 0.23)),
    "class-diverged": ((70, -38, 0.03), (50, 0.2, 0.22)),
    "scrambled": ((69, -30, 0.04), (52, -30, 0.6)),
    "scrambled-aligned": ((69, -5, 0.30), (52, -5, 0.3)),
    "scrambled-class-aligned": ((69, -20, 0.05), (52, -4, 0.5)),
    "two-heads": ((55, -1, 0.40), (60, -3, 0.4)),
    "two-heads-aligned": ((65, 0, 0.45), (58, -6, 0.45)),
}
# Where the signal is ignored, its pairs mix as with no signal. Global alignment differs from both.
ASSIGNED = {"scrambled": (0.35, 0.1), "scrambled-aligned": (0.05, 0.7), "scrambled-class-aligned": (0.35, 0.6)}


def watched(row):
    return row | {"recipe": row.get("recipe", {}) | {"evaluations": 5, "curve_images": 10}}


def write(folder, true=True, **changes):
    def accuracy(setting, domain, seed):
        if setting.objects:
            return round(50 + sign * 4 * math.log2(setting.views / setting.objects))
        if setting.recipe.batch < 128:
            return 50 + sign * ((8 if setting.objective == "supcon" else -8) + (18 if domain == "toy" else -18))
        return next(
            VALUES[name][not true][0] for name, row in TWELVE.items() if setting == type(setting)(**watched(row))
        )

    def measure(study, name, seed):
        (_, overlap, mixing), place = VALUES[name][not true], list(VALUES).index(name)
        density = {"toy": 100 + place, "web": (100 + place) * 2.0**sign}
        again = {made_up.UNPRUNED: sign * overlap, "density": {key: value**sign for key, value in density.items()}}
        shifts = {"distance": [0, 1, 2], made_up.UNPRUNED: [0, -1, -5]}
        return made_up.measure(study, name, seed) | {
            made_up.UNPRUNED: overlap,
            "density": density,
            "classes": {"cup": {"toy": {"n": 50}, "web": {"n": 50}}},
            "per_seed": {
                made_up.UNPRUNED: [overlap] * 3,
                "density": {key: [each] * 3 for key, each in density.items()},
            },
            "full_space": {"class_mixing": {"value": mixing}},
            "assigned_full_space": {"class_mixing": {"value": ASSIGNED.get(name, (0, 0))[not true]}},
            "audit": dict.fromkeys(("other_layout", "half_points", "other_neighbours"), again) | {"shifts": shifts},
        }

    def probes(setting, seed):
        lead = 0.1 * sign * (setting.objective == "supcon")
        shares = {"toy_probe": 0.5 + lead, "web_probe": 0.5 + lead, "toy_within": 0.5 - lead, "web_within": 0.5 - lead}
        return shares | {"view_neighbour": 0.3 + 0.2 * sign * (setting.domains == ("toy",))}

    sign = 1 if true else -1
    listed = {"experiment1": TWELVE} | {name: made_up.TABLES[name] for name in ("toddlernet", "objectives", "views")}
    listed = {table: {name: watched(row) for name, row in rows.items()} for table, rows in listed.items()}
    options = {"round": 2, "measure": {"audited": list(TWELVE)}} | changes
    made_up.write_study(folder, listed, range(3), accuracy, measure, probes, **options)
    for run in (folder / "results/made-up/runs").iterdir():
        write_curve(run, [10, 40, 60, 68, 69.5])
    for path in folder.glob("results/*/runs/two-heads-?/predictions.csv.gz"):
        answers = pd.read_csv(path)  # the web labels of its two classes are swapped
        answers.assign(web_head=1 - answers["target"] if true else answers["target"]).to_csv(path, index=False)
    return folder


def write_curve(run, values, phase="network"):
    steps = np.linspace(0, 50_000, len(values) + 1)[1:]
    curves = [
        pd.DataFrame({"step": steps, "series": f"{domain}_accuracy", "value": values}) for domain in ("toy", "web")
    ]
    pd.concat(curves).assign(phase=phase).to_csv(run / "curves.csv", index=False)


def verdicts(folder):
    study = load(folder)
    return {number: judge(claim, study).verdict for number, claim in TESTS.items()}


@pytest.fixture(scope="module")
def true_study(tmp_path_factory):
    return load(write(tmp_path_factory.mktemp("true")))


def test_true_statements_are_supported_with_their_known_effects(true_study):
    asinh = math.asinh
    wanted = {"1a": [2, 2, -1, -1, 0, 0, 0, 0], "2a": [30, 32, 29, 30, 30], "4": [1] * 5, "6b": [0], "B": [-1, -1]}
    wanted |= {"1b": wanted["1a"], "2b": wanted["2a"], "3a": [asinh(1) + asinh(8), asinh(0.5) + asinh(8)]}
    wanted |= {"3b": [asinh(48) - asinh(8), asinh(38) - asinh(8)], "3c": [asinh(8) - asinh(math.log(4))]}
    wanted |= {"5": [69 - (70 + 50) / 2] * 4, "6a": [asinh(20) - asinh(5)], "7a": [15], "7b": [10]}
    wanted |= {"7c": [asinh(8) - asinh(1)], "9a": [16], "9b": [16], "10": [36, 36], "11": [8, 8], "12": [10, 10]}
    wanted |= {"13": [20, 20], "A": [0.4, 0.3], "C": [100 - 30], "D": [1] * 6, "E": [1] * 4}
    wanted |= {"F": [36, 36], "G": [10, 10], "H": [0.3]}
    assert wanted.keys() == TESTS.keys()
    for number, effects in wanted.items():
        finding = judge(TESTS[number], true_study)
        assert [row["estimate"].value for row in finding.evidence] == pytest.approx(effects), number
        assert finding.verdict == "supported", number


def test_false_statements_are_contradicted(tmp_path):
    assert verdicts(write(tmp_path, true=False)) == dict.fromkeys(TESTS, "contradicted")


def withheld(folder):
    return {number for number, found in verdicts(folder).items() if found == "withheld"}


@pytest.mark.parametrize(
    ("values", "phase", "need"),
    [
        ([10, 40, 60, 66, 69.5], "network", "longer training of"),
        ([69.5], "network", "curves of held-out accuracy for"),
        ([10, 40, 60, 68, 69.5], "probe", "curves of held-out accuracy for"),
    ],
)
def test_no_verdict_rests_on_a_run_that_is_not_seen_to_converge(tmp_path, values, phase, need):
    for run in write(tmp_path).glob("results/*/runs/two-heads-aligned-*"):
        write_curve(run, values, phase)
    finding = judge(TESTS["7b"], load(tmp_path))
    assert withheld(tmp_path) == {"7b", "D", "E"}
    assert (finding.remedy, finding.effect.split()[0]) == (f"{need} two-heads-aligned", "+10.0")


def lower_the_ceiling(folder, overlap):
    for path in folder.glob("results/*/measures/joint-*/record.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"ceiling": {made_up.UNPRUNED: overlap}}))


@pytest.mark.parametrize(("ceiling", "need"), [(-5.5, "room under the"), (None, "a recorded")])
def test_no_verdict_rests_on_a_margin_beyond_the_ceiling(tmp_path, ceiling, need):
    """asinh(8) - asinh(5.5) is 0.37, under the margin of 0.5."""
    lower_the_ceiling(write(tmp_path), ceiling)
    assert withheld(tmp_path) == {"3a", "7c"}
    assert judge(TESTS["3a"], load(tmp_path)).remedy == f"{need} ceiling of overlap"


@pytest.mark.parametrize(("rule", "found"), [(Rule("gain", 1), "CCWW"), (Rule("within", 5), "CWWW")])
def test_a_ceiling_does_not_excuse_a_fall(rule, found):
    each = [verdict([Comparison("", around(value, 0.1), rule, out_of_reach="room")]) for value in (-9, -2, 0.5, 9)]
    assert "".join(word[0] for word in each).upper() == found


def test_equivalence_takes_the_90_percent_interval():
    # By hand, with five seeds: the half-widths are 2.132 / √5 = 0.95 at 90%, and 2.776 / √5 = 1.24 at 95%.
    found = [verdict([Comparison("", around(3.9, 1), Rule("within", 5, error))]) for error in (0.1, 0.05)]
    assert found == ["supported", "inconclusive"]


def test_a_claim_leads_with_its_least_favourable_effect(true_study):
    assert [judge(TESTS[number], true_study).effect.split()[0] for number in ("1a", "1b", "2a")] == [
        "+2.0",
        "−1.0",
        "+29.0",
    ]


def test_each_study_is_judged_by_its_own_round(true_study, tmp_path):
    table = claims(true_study, write_claimed(tmp_path, (1, 1), {"experiment1": MAIN}))
    assert table.data.groupby("round").size().to_dict() == {1: 13, 2: len(STATEMENTS)}
    second = table.text().partition("ROUND 2")[2].splitlines()
    assert second[4].split()[:3] == ["1a", "Accuracy", "is"]
    assert second[5].split() == ["supported"]
    assert "questions" not in tables.available(load(tmp_path))
    assert tables.build(true_study, "questions").data["number"].tolist() == list("ABCDEFGH")


def test_the_curves_are_read_at_each_fifth(tmp_path):
    rows = {"experiment1": {"joint": {"recipe": {"evaluations": 10}}}}
    for seed, run in enumerate(sorted(made_up.write_study(tmp_path, rows).glob("results/*/runs/*"))):
        write_curve(run, np.arange(1, 11) * (1 + seed))
    row = tables.build(load(tmp_path), "convergence").data.iloc[0]
    assert row[["at_20%", "at_60%", "at_100%", "rise"]].tolist() == [3, 9, 15, 3]


@pytest.mark.parametrize("missing", ["waiting-*", "waiting-1"])
def test_settings_that_lack_runs_hide_no_curve(tmp_path, missing):
    row = {"recipe": {"evaluations": 5}}
    made_up.write_study(tmp_path, {"first": {"whole": row}, "second": {"waiting": row}})
    for run in tmp_path.glob(f"results/*/runs/{missing}"):
        shutil.rmtree(run)
    assert set(tables.build(load(tmp_path), "convergence").data["setting"]) == {"whole"}


def test_a_withheld_statement_still_shows_its_worst_effect(tmp_path):
    for run in write(tmp_path).glob("results/*/runs/aligned-*"):  # the best of the five
        write_curve(run, [10, 20, 30, 40, 50])
    finding = judge(TESTS["2b"], load(tmp_path))
    assert (finding.verdict, finding.effect.split()[0]) == ("withheld", "+29.0")


def test_an_objective_that_is_listed_twice_is_not_judged_and_takes_one_line(tmp_path):
    cells = {name: watched(row) for name, row in made_up.CELLS.items()}
    made_up.write_study(tmp_path, {"objectives": cells | {"twin": cells["supcon-web"]}}, round=2)
    lines = claims(load(tmp_path)).text().split("\n\n")
    assert len(lines) == 2
    assert (
        lines[1] == "Not tested on made-up (9a, 9b, 12, 13): its table objectives has one objective twice in a domain"
    )
