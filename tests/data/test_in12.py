import shutil
import tarfile
import zipfile
from collections import Counter

import miniature
import numpy as np
import pytest

from toyshift.data.in12 import In12
from toyshift.data.packer import write_pack
from toyshift.data.pools import coco_giraffes
from toyshift.errors import UserError


def in12(**changes):
    return In12(**miniature.PACKS["web"] | changes)


def shares(source, label, splits=("train", "val", "test")):
    return Counter(row.origin.split("/")[0] for row in source.sample()[0] if row.label == label and row.split in splits)


def test_shares_are_equal_and_shortfalls_shared_out(mini, tmp_path):
    pack = write_pack(in12(), tmp_path / "a")
    assert pack.manifest.groupby(["split", "class"]).size().tolist() == [6] * 12 + [18] * 12 + [4] * 12
    assert pack.info["title"] == "IN-12-format sample of 336 images"
    assert shares(in12(), "airplane") == {"n02691156": 14, "n04583620": 14}
    assert shares(in12(), "airplane", ["test"]) == {"n02691156": 3, "n04583620": 3}
    assert shares(in12(), "mug") == {"n02824058": 13, "n03797390": 12, "n03063599": 3}
    assert shares(in12(), "giraffe") == {"n02439033": 16, "coco": 12}
    assert "mug: synsets with less than their share of 9 images: n03063599 (3)" in pack.info["notes"]
    for label, row in pack.manifest[["class", "row"]].to_numpy():  # each image shows its class's colour
        assert (np.abs(pack.images[row] - miniature.colour(label)).max(axis=2) < 25).mean() > 0.1


def test_a_small_class_is_reported_and_gets_no_substitute(mini):
    rows, notes = in12(train=24).sample()
    assert Counter(row.split for row in rows if row.label == "helicopter") == {"train": 22, "val": 4, "test": 6}
    assert any(note.startswith("helicopter: only 32 of 34") for note in notes)


def test_seed_and_synset_choice(mini):
    assert set(in12().sample()[0]) != set(in12(seed=1).sample()[0])
    assert "n02982515" not in shares(in12(), "cat")
    assert "n02982515" in shares(in12(synsets="all"), "cat")


def test_unpacked_copies_give_the_same_pack(mini, tmp_path):
    for path in (mini / "imagenet").iterdir():
        with tarfile.open(path) as archive:
            archive.extractall(tmp_path / "imagenet/winter21_whole" / path.stem, filter="data")
    for path in (mini / "coco").iterdir():
        with zipfile.ZipFile(path) as archive:
            archive.extractall(tmp_path / "coco")
    unpacked = in12(imagenet=tmp_path / "imagenet", coco=tmp_path / "coco")
    assert write_pack(unpacked, tmp_path / "a").info == write_pack(in12(), tmp_path / "b").info


def test_a_shared_list_gives_the_same_sample(mini, tmp_path):
    theirs = write_pack(in12(seed=7), tmp_path / "a")
    ours = In12(size=32, images=theirs.folder / "manifest.csv")
    assert write_pack(ours, tmp_path / "b").info["digest"] == theirs.info["digest"]
    (mini / "imagenet/n02691156.tar").unlink()
    with pytest.raises(UserError, match=r"\(14\):\n  n02691156/"):
        ours.counts()


def test_a_damaged_image_can_be_excluded(mini, tmp_path):
    rng = np.random.default_rng(1)
    files = {f"{n}.JPEG": miniature.jpeg("giraffe", rng) for n in range(16)} | {"bad.JPEG": b""}
    miniature.write_tar(mini / "imagenet/n02439033.tar", files)
    with pytest.raises(UserError, match=r"n02439033/bad.JPEG.*exclude"):
        write_pack(in12(), tmp_path / "a")
    assert len(write_pack(in12(exclude=["n02439033/bad.JPEG"]), tmp_path / "a").manifest) == 336


def test_missing_data_says_what_to_obtain(mini):
    shutil.rmtree(mini / "coco")
    with pytest.raises(UserError, match=r"too few images of: giraffe\. Giraffes are topped up from COCO"):
        in12().counts()
    absent = ["airplane", "duck", "giraffe", "helicopter", "horse"]  # from ImageNet-1k
    for row in miniature.definitions("synsets.csv"):
        if row["class"] in absent:
            (mini / f"imagenet/{row['synset']}.tar").unlink(missing_ok=True)
    with pytest.raises(UserError, match=f"too few images of: {', '.join(absent)}. .*not ImageNet-1k"):
        in12().counts()


def test_every_exclusion_has_a_reason():
    rows = miniature.definitions("synsets.csv")
    assert len({row["synset"] for row in rows}) == len(rows) == 128
    assert all(row["used"] == "1" or row["reason"] for row in rows)


def test_real_coco_annotations(shared):
    found = sorted(origin for origin, _ in coco_giraffes(shared / "data/coco"))
    assert found == ["coco/val2017/000000153299.jpg", "coco/val2017/000000289393.jpg"]
