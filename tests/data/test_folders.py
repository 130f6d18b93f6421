from collections import Counter

import pytest
from PIL import Image

from toyshift.data.folders import Folders, list_folder
from toyshift.data.packer import write_pack
from toyshift.errors import UserError


def tree(root, names):
    for n, name in enumerate(names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (9, 9), (n % 256, n // 256, 0)).save(root / name, "PNG")
    return root


def splits(root, seed=0):
    return {row.origin.lower(): (row.label, row.split) for row in list_folder(root, "toy", seed).rows}


def test_loose_images_are_their_own_objects(tmp_path):
    root = tree(tmp_path, [f"{label}/{n}.jpg" for label in ("cat", "dog") for n in range(20)])
    expected = {(label, split): n for label in ("cat", "dog") for split, n in [("train", 13), ("val", 3), ("test", 4)]}
    assert Counter(splits(root).values()) == expected
    assert splits(root) == splits(root) != splits(root, seed=1)


@pytest.mark.parametrize(
    ("objects", "expected"), [(1, {"train"}), (2, {"train", "test"}), (3, {"train", "val", "test"})]
)
def test_objects_stay_whole(tmp_path, objects, expected):
    listing = list_folder(tree(tmp_path, [f"cat/{n}/spin/{k}.png" for n in range(objects) for k in range(4)]), "toy")
    assert len({(row.object, row.split) for row in listing.rows}) == objects
    assert {(row.split, row.clip) for row in listing.rows} == {(split, "spin") for split in expected}
    assert any("No test objects in: cat" in note for note in listing.notes) == (objects == 1)


@pytest.mark.parametrize("layout", ["{split}/cat/{n}.png", "cat/{split}/{n}.png", "{split}/cat/{split}{n}/a.png"])
@pytest.mark.parametrize("held_out", ["test", "val"])
def test_a_given_test_set_is_kept_and_validation_comes_from_train(tmp_path, layout, held_out):
    names = {split: [layout.format(split=split, n=n) for n in range(10)] for split in ("train", held_out)}
    found = splits(tree(tmp_path, names["train"] + names[held_out]))
    assert {found[name] for name in names[held_out]} == {("cat", "test")}
    assert Counter(found[name][1] for name in names["train"]) == {"train": 8, "val": 2}


def test_letter_case_and_junk_change_nothing(tmp_path):
    clean = [f"{split}/cat/{n}.jpg" for split in ("train", "test") for n in range(9)]
    junk = [
        ".DS_Store",
        "TRAIN/CAT/._1.jpg",
        "TRAIN/.ipynb_checkpoints/a.jpg",
        "Test/Cat/Thumbs.db",
        "__MACOSX/a/b.jpg",
    ]
    messy = tree(tmp_path / "messy", [name.upper() if "train" in name else name.title() for name in clean] + junk)
    (messy / "TRAIN/CAT/loop").symlink_to(messy)
    assert splits(messy) == splits(tree(tmp_path / "clean", clean))
    assert list_folder(messy, "toy").notes == []


def test_empty_classes_and_other_files_are_named(tmp_path):
    root = tree(tmp_path / "in", ["cat/1.png", "cat/2.png", "cat/labels.txt", "dog/.DS_Store"])
    notes = " ".join(write_pack(Folders(path=root, domain="web", size=8), tmp_path / "out").info["notes"])
    assert "class folder dog has no images" in notes
    assert "cat/labels.txt" in notes


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a.png"], "no images in class folders"),
        (["train/cat/1.png", "dog/1.png"], "such as dog/1.png"),
        (["train/cat/tom/1.png", "test/Cat/Tom/2.png"], "cat/tom: test, train"),
        (["test/cat/1.png"], "no images to train on"),
    ],
)
def test_unusable_layouts_are_refused(tmp_path, names, message):
    with pytest.raises(UserError, match=message):
        write_pack(Folders(path=tree(tmp_path / "in", names), domain="web", size=8), tmp_path / "out")


def test_all_bad_files_are_listed_at_once(tmp_path):
    root = tree(tmp_path / "in", [f"cat/{n:03d}.png" for n in range(200)])
    (root / "cat/000.png").write_bytes((root / "cat/000.png").read_bytes()[:45])
    (root / "cat/gone.jpg").symlink_to("nowhere")
    (root / "cat/phone.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    with pytest.raises(UserError, match=r"(?s)\(3\).*000.png.*gone.jpg.*phone.HEIC"):
        write_pack(Folders(path=root, domain="web", size=8), tmp_path / "out")
