import shutil
import threading
from functools import partial

import numpy as np
import pytest

from toyshift.data import packer
from toyshift.data.packer import write_pack
from toyshift.data.source import Chunk, Row, Source, Task, count_splits
from toyshift.errors import UserError


def picture(seed):
    return np.random.default_rng(seed).integers(0, 256, (8, 8, 3), dtype=np.uint8)


ITEMS = [(Row("cat", "toy", f"cat{n}", "test" if n > 9 else "train", "a.png"), n) for n in range(12)]


def source(items=ITEMS, hook=lambda index: None, version=""):
    """A source with one task for each (row, seed of its picture), which calls `hook` first."""

    def decode(index):
        hook(index)
        row, seed = items[index]
        return Chunk(unreadable=[f"{row.object}: cut short"]) if seed is None else Chunk([row], [picture(seed)])

    class Listed(Source, frozen=True):
        def title(self):
            return "listed"

        def counts(self):
            return count_splits(row for row, _ in items)

        def inputs(self):
            return version

        def tasks(self, done):
            return (Task(str(index), partial(decode, index)) for index in range(len(items)))

    return Listed(size=8)


def files(pack):
    return {path.name: path.read_bytes() for path in pack.folder.iterdir()}


def interrupt(folder):
    def stop(index):
        if index == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_pack(source(hook=stop), folder)


def test_order_read_changes_neither_manifest_order_nor_digest(tmp_path):
    forward, backward = write_pack(source(), tmp_path / "a"), write_pack(source(ITEMS[::-1]), tmp_path / "b")
    assert forward.info == backward.info
    assert backward.manifest["object"].tolist() == [f"cat{n}" for n in range(12)]
    assert np.array_equal(backward.images[backward.manifest["row"]], [picture(n) for n in range(12)])


@pytest.mark.parametrize("first", [(ITEMS[0][0], 99), (ITEMS[0][0]._replace(split="val"), 0)])
def test_digest_covers_pixels_and_facts(tmp_path, first):
    digests = {write_pack(source(items), tmp_path / "a").info["digest"] for items in (ITEMS, [first, *ITEMS[1:]])}
    assert len(digests) == 2


def test_statistics_leave_out_the_test_set(tmp_path):
    info, pixels = write_pack(source(), tmp_path / "a").info, np.array([picture(n) for n in range(10)]) / 255
    assert info["mean"] == pytest.approx(pixels.mean(axis=(0, 1, 2)), abs=1e-6)
    assert info["std"] == pytest.approx(pixels.std(axis=(0, 1, 2)), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "change", "first_redone"),
    [("journal.jsonl", 0, 7), ("journal.jsonl", -1, 6), ("images.u8", 50, 7), ("images.u8", -200, 5)],
)
def test_interrupted_import_continues_even_from_torn_files(tmp_path, name, change, first_redone):
    interrupt(tmp_path / "out/a")
    assert not (tmp_path / "out/a").exists()
    [path] = (tmp_path / "out").rglob(name)
    with path.open("rb+") as file:
        file.truncate(path.stat().st_size + change)
    decoded = []
    resumed = write_pack(source(hook=decoded.append), tmp_path / "out/a")
    assert sorted(decoded) == list(range(first_redone, 12))
    assert files(resumed) == files(write_pack(source(), tmp_path / "b"))
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a"]


def test_changed_input_starts_again(tmp_path):
    interrupt(tmp_path / "a")
    decoded = []
    write_pack(source(hook=decoded.append, version="new"), tmp_path / "a")
    assert len(decoded) == 12


def test_failed_import_keeps_the_older_pack(tmp_path):
    pack = write_pack(source(ITEMS[:3]), tmp_path / "a")
    before = files(pack)
    interrupt(tmp_path / "a")
    assert files(pack) == before


@pytest.mark.parametrize("names", [["thesis.tex"], ["manifest.csv"], ["pack.json", "notes.txt"], [".git/HEAD"]])
def test_only_a_pack_is_replaced(tmp_path, names):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    with pytest.raises(UserError, match="is not a pack"):
        write_pack(source(), tmp_path)
    assert all((tmp_path / name).read_text() == "mine" for name in names)


def test_disk_is_checked_before_any_work(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=12 * 192 - 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(UserError, match="are free"):
        write_pack(source(hook=lambda index: pytest.fail("decoded")), tmp_path / "a")


def test_every_unreadable_file_is_listed(tmp_path):
    with pytest.raises(UserError, match=r"(?s)cat1: cut short.*cat11: cut short"):
        write_pack(source([(row, None if n in (1, 11) else n) for row, n in ITEMS]), tmp_path / "a")
    assert not (tmp_path / "a").exists()


def test_duplicates_stay_only_in_the_most_held_out_split(tmp_path):
    copies = [(Row("dog", "toy", split, split, "copy.png"), seed) for split, seed in [("val", 0), ("train", 11)]]
    pack = write_pack(source([*ITEMS, *copies, (ITEMS[1][0]._replace(origin="b.png"), 1)]), tmp_path / "a")
    assert pack.manifest["object"].tolist() == ["cat1", *(f"cat{n}" for n in range(1, 12)), "val"]
    assert "duplicates of held-out images (2)" in pack.info["notes"][0]


def test_an_object_on_two_sides_is_refused(tmp_path):
    with pytest.raises(UserError, match="cat/cat0: test, train"):
        write_pack(source([*ITEMS, (Row("cat", "toy", "cat0", "test", "b.png"), 50)]), tmp_path / "a")


def test_names_stay_text(tmp_path):
    names = ["=1+1", "'a", "NA", "007", 'a,"b"', "a\rb", "-é"]
    pack = write_pack(source([(Row(name, "toy", name, "train", name), n) for n, name in enumerate(names)]), tmp_path)
    assert set(pack.manifest["class"]) == set(names)
    assert "\n'=1+1," in (tmp_path / "manifest.csv").read_text(encoding="utf-8")


def test_every_core_works_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(packer, "cpu_count", lambda: 4)
    together = threading.Barrier(4, timeout=30)
    assert len(write_pack(source(hook=lambda index: together.wait()), tmp_path / "a").manifest) == 12


def test_only_a_few_tasks_are_held_in_memory(monkeypatch):
    monkeypatch.setattr(packer, "cpu_count", lambda: 2)
    tasks = iter([Task(str(n), Chunk) for n in range(100)])
    next(packer._in_threads(tasks))
    assert len(list(tasks)) >= 95
