import json

import numpy as np
import pandas as pd
import pytest

import toyshift
from toyshift.cli import main
from toyshift.errors import UserError
from toyshift.scoring.limits import LIMITS


def record(*args, **options):
    return toyshift.score(*args, embedded=True, **options).record


def arrays(table):
    names = {f"{role}s": np.array(table[role].tolist()) for role in ("label", "domain", "group")}
    return {"features": table[["x", "y"]].to_numpy(), **names}


def csv(table, **options):
    return table.to_csv(index=False, **options)


def test_every_form_gives_one_record(table, tmp_path):
    import torch

    expected = record(**arrays(table))
    np.savez(tmp_path / "a.npz", **arrays(table))
    table.to_parquet(tmp_path / "a.parquet")
    table.drop(columns=["x", "y"]).assign(vector=list(table[["x", "y"]].to_numpy())).to_parquet(tmp_path / "b.parquet")
    for source in (table, table.set_index(["label", "domain"]), *tmp_path.iterdir()):
        assert record(source) == expected
    assert record(table.rename(columns={"label": "kind"}), "kind") == expected
    assert record(table[["x", "y"]], table["label"], table["domain"], table["group"]) == expected
    tensor = torch.tensor(arrays(table)["features"], requires_grad=True)
    assert record(**{**arrays(table), "features": tensor}) == expected
    halves = record(tensor.bfloat16(), torch.arange(50) % 2, table["domain"])
    assert list(halves["classes"]) == ["0", "1"]


SAVED = {
    "semicolons": lambda t: csv(t, sep=";", decimal=","),
    "tabs": lambda t: csv(t, sep="\t"),
    "quoted commas": lambda t: csv(t, decimal=","),
    "mark and CRLF": lambda t: "\ufeff" + csv(t, lineterminator="\r\n"),
    "capitals": lambda t: csv(t.rename(columns=str.upper)),
    "blank rows": lambda t: csv(t).replace("\n", "\n\n,,,,\n   \n", 3),
    "title": lambda t: "My features; second try\n\n" + csv(t),
    "spaces": lambda t: csv(t).replace(",", " , "),
    "last separator": lambda t: csv(t).replace("\n", ",\n"),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(table, tmp_path, name):
    (tmp_path / "a.csv").write_bytes(SAVED[name](table).encode())
    assert record(tmp_path / "a.csv") == record(table)


BAD = {
    "is empty.": lambda t: "",
    "has no rows": lambda t: csv(t[:0]),
    "no header with the columns": lambda t: csv(t.drop(columns="domain")),
    "'y' is empty or NaN at line 5": lambda t: csv(t.assign(y=t["y"].mask(t.index == 3))),
    "holds 'inf' at line 2": lambda t: csv(t.assign(y=t["y"].mask(t.index == 0, np.inf))),
    "label is missing in 1 of 50 rows, first at line 4": lambda t: csv(t.assign(label=t["label"].mask(t.index == 2))),
    "but there are 1: photo": lambda t: csv(t[:20]),
    "but there are 3": lambda t: csv(t.assign(domain=t.index % 3)),
    "share no class": lambda t: csv(t.assign(label=t["domain"])),
    "'path' holds 'a.png', which is text": lambda t: csv(t.assign(path="a.png")),
    "'#1' looks like an index": lambda t: t.to_csv(),
    "'image_id' looks like an index": lambda t: csv(t.assign(image_id=t["x"])),
    "'fold' looks like an index": lambda t: csv(t.assign(fold=t.index % 5)),
    "'n' looks like an index": lambda t: csv(t.round().assign(n=t.index[::-1])),
    "'m' looks like an index": lambda t: csv(t.drop(columns="y").assign(m=t.index)),
    "NA, NaN and #N/A count as missing": lambda t: csv(t.assign(label=t["label"].mask(t.index == 2)), na_rep="NA"),
    "name it `group`": lambda t: csv(t.assign(toy="red cup")),
    "--ignore '#1' path 'a fold' ": lambda t: t.assign(**{"path": "a.png", "a fold": t.index % 5}).to_csv(),
    "2 columns for the label": lambda t: csv(t.assign(Label=1)),
    "no feature columns": lambda t: csv(t[["label", "domain"]]),
    "Line 52 of": lambda t: csv(t) + "cat,photo,1,0.5,0.5,7\n",
    "cannot be read as .csv": lambda t: csv(t) + "cat,photo,1,0,5,0,5\n",
    "holds '1,234'": lambda t: csv(t.assign(y="1,234")),
    "one decimal mark": lambda t: csv(t) + 'cat,photo,1,"0,5",1\n',
    "not UTF-8": lambda t: csv(t.assign(label="é")),
    "Embedded points have 2": lambda t: csv(t.assign(z=t["x"])),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_gets_its_cause(table, tmp_path, capsys, message):
    (tmp_path / "a.csv").write_text(BAD[message](table), encoding="latin-1")
    assert main(["score", str(tmp_path / "a.csv"), "--embedded"]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("name", ["a.npz", "a.parquet", "a.xlsx"])
def test_a_file_of_another_kind(tmp_path, name):
    (tmp_path / name).write_text("hello")
    with pytest.raises(UserError, match=name):
        record(tmp_path / name)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": np.zeros(49)}, "50 rows of features, but 49 labels"),
        ({"labels": np.eye(50)}, "one value per row"),
        ({"labels": np.full(50, np.nan)}, "label is missing"),
        ({"labels": np.array([print] * 50)}, "could run code"),
        ({"features": np.full((50, 2), np.nan)}, "NaN, infinite or too large in 50 of 50"),
        ({"features": np.full((50, 2), "a")}, "hold text"),
        ({"features": np.zeros((50, 2, 2))}, "must be a matrix"),
        ({"features": np.zeros((0, 2))}, "are empty"),
    ],
)
def test_bad_arrays(table, tmp_path, change, message):
    np.savez(tmp_path / "a.npz", **{**arrays(table), **change})
    with pytest.raises(UserError, match=message):
        record(tmp_path / "a.npz")


def test_labels_in_another_order_are_refused(table):
    with pytest.raises(UserError, match="another order"):
        record(table[["x", "y"]], table["label"][::-1], table["domain"])


def test_ignore_and_keep(table, tmp_path, capsys):
    table.rename(columns={"x": "id"}).assign(path="a.png").to_csv(tmp_path / "a.csv")
    assert (
        main(["score", str(tmp_path / "a.csv"), "--embedded", "--json", "--ignore", "#1", "Path", "--keep", "id"]) == 0
    )
    assert json.loads(capsys.readouterr().out) == record(table)


@pytest.mark.parametrize("what", LIMITS)
def test_limits(table, tmp_path, monkeypatch, what):
    table.to_csv(tmp_path / "a.csv", index=False)
    monkeypatch.setitem(LIMITS, what, 1)
    with pytest.raises(UserError, match=f"{what}, and the limit is 1"):
        record(tmp_path / "a.csv")


def test_letter_case_of_classes(table):
    capitals = table["label"].str.upper()
    assert len(record(table.assign(label=capitals.where(table["domain"] == "photo", table["label"])))["classes"]) == 2
    assert list(record(table.assign(label=np.tile(["a", "A"], 25)))["classes"]) == ["A", "a"]


def test_accents_as_macos_stores_them(table):
    assert list(record(table.assign(label=np.repeat(["\u00e9", "e\u0301"], [20, 30])))["classes"]) == ["\u00e9"]


def test_a_class_in_one_domain_adds_no_term(table):
    extra = pd.concat([table, table[:12].assign(label="ant")], ignore_index=True)
    ours, plain = record(extra), record(table)
    assert ours["overlap"] == plain["overlap"]
    assert ours["classes"]["ant"]["overlap_reason"] == "the class is in one domain only"
    assert ours["full_space"]["classes_left_out"] == ["ant"]


def test_rows_without_a_group_stand_alone(table):
    assert record(table.assign(group=None)) == record(table.drop(columns="group")) != record(table)


def test_the_cap_is_announced_and_checked(table):
    capped = record(table, cap=12)
    assert (capped["classes"]["cat"]["photo"]["n"], capped["classes"]["cat"]["sketch"]["n"]) == (10, 12)
    assert "44 of 50 points" in capped["notes"][0]
    with pytest.raises(UserError, match="cap cannot be 0"):
        record(table, cap=0)


@pytest.mark.parametrize("mark", ["NA", "NaN", "#N/A"])
def test_a_missing_group_in_a_text_file(table, tmp_path, mark):
    table["group"] = table["group"].mask(table.index % 3 == 0)
    table.to_csv(tmp_path / "a.csv", index=False, na_rep=mark)
    assert record(tmp_path / "a.csv") == record(table) != record(table.fillna(-1))


def test_columns_and_arrays_by_name(table, tmp_path, capsys):
    table.rename(columns={"label": "species", "domain": "camera", "group": "toy"}).to_csv(
        tmp_path / "a.csv", index=False
    )
    names = ["--label", "species", "--domain", "Camera", "--group", "toy"]
    assert main(["score", str(tmp_path / "a.csv"), "--embedded", "--json", *names]) == 0
    assert json.loads(capsys.readouterr().out) == record(table)
    stored = arrays(table)
    stored["group_ids"] = stored.pop("groups")
    np.savez(tmp_path / "a.npz", **stored)
    assert "not used: group_ids" in record(tmp_path / "a.npz")["notes"][0]
    assert record(tmp_path / "a.npz", groups="group_ids") == record(table)


def test_a_saved_embedding_keeps_its_groups(table, tmp_path):
    toyshift.score(table, embedded=True).embedding.to_csv(tmp_path / "a.csv", index=False)
    assert toyshift.score(tmp_path / "a.csv", embedded=True).embedding["group"].tolist() == table["group"].tolist()


def test_python_values(table):
    import torch

    given = arrays(table) | {"labels": np.arange(50) % 2}
    tensor = torch.tensor(given["features"], requires_grad=True)
    for change in (
        {"features": list(tensor)},
        {"features": pd.Series(list(given["features"]))},
        {"labels": list(torch.tensor(given["labels"]))},
        {"seeds": np.int64(3)},
    ):
        assert record(**given | change) == record(**given)
    for message, change in {
        "to_dense": {"features": tensor.to_sparse()},
        "named arrays": {"features": given},
        "one name or number per row": {"labels": [{"a": 1}] * 50},
        "no option 'neighbors'. Choose from: neighbours": {"neighbors": 5},
        "seeds cannot be 0: give a count": {"seeds": 0},
    }.items():
        with pytest.raises(UserError, match=message):
            record(**given | change)
