"""The two sources that come as pickles: the lab's files and CIFAR-10."""

import hashlib
import pickle
import struct
from io import BytesIO
from pathlib import Path

import miniature
import numpy as np
import pytest
from PIL import Image

from toyshift.data import cifar
from toyshift.data.cifar import Cifar10
from toyshift.data.lab import LabFiles
from toyshift.data.packer import write_pack
from toyshift.data.pickles import unpickle
from toyshift.errors import UserError


@pytest.mark.parametrize("protocol", range(6))
def test_arrays_in_every_protocol(protocol):
    array = np.arange(250, 256, dtype=np.uint8)
    items = unpickle(BytesIO(pickle.dumps([array, array[:, None]], protocol)), "a.pickle")
    assert [item.data for item in items] == [array.tobytes()] * 2


class Calls:
    def __init__(self, *call):
        self.call = call

    def __reduce__(self):
        return self.call


def test_any_other_callable_is_refused_and_not_run(tmp_path):
    marker = str(tmp_path / "ran.npy")
    for call in [(open, (marker, "w")), (np.save, (marker, [1])), (Path, (marker,)), (getattr, ("a", "upper"))]:
        with pytest.raises(UserError, match="only lists and arrays are admitted"):
            unpickle(BytesIO(pickle.dumps([Calls(*call)])), "a.pickle")
    assert not Path(marker).exists()


@pytest.mark.parametrize("data", [pickle.dumps(np.array([None])), pickle.dumps(np.ones(3)), pickle.dumps([1, 2])[:-3]])
def test_other_arrays_and_damaged_pickles_are_refused(data):
    with pytest.raises(UserError, match=r"a\.pickle was refused"):
        unpickle(BytesIO(data), "a.pickle")


def write_pairs(folder, prefix, parts):
    folder.mkdir(parents=True)
    rng = np.random.default_rng(0)
    for part, objects in parts.items():
        items = [(label, number) for label in ("airplane", "horse") for number in objects]
        arrays = [np.frombuffer(miniature.jpeg(label, rng), np.uint8)[:, None] for label, _ in items]
        (folder / f"{prefix}{part}.pickle").write_bytes(pickle.dumps(arrays))
        lines = [f"{n},{label},0,{number},rxplus,a.jpeg" for n, (label, number) in enumerate(items)]
        header = "ID,Class,Class ID,Object,Transformation,File Name"
        (folder / f"{prefix}{part}.csv").write_text("\n".join([header, *lines]))


@pytest.mark.parametrize(("domain", "prefix"), [("toy", "toybox_data_interpolated_cropped_"), ("web", "")])
@pytest.mark.parametrize("development", [{}, {"dev": [3, 4], "val": [28]}], ids=["train alone", "dev and val"])
def test_lab_pairs(datasets, tmp_path, domain, prefix, development):
    write_pairs(datasets / "lab", prefix, development | {"train": [3, 4, 28], "test": [15]})
    source = LabFiles(domain=domain, size=32)
    pack = write_pack(source, tmp_path / "a")
    assert pack.manifest["split"].value_counts().to_dict() == source.counts() == {"train": 4, "val": 2, "test": 2}
    assert domain == "web" or set(pack.manifest.query("split == 'val'")["object"]) == {"airplane_28", "horse_28"}
    for label, row in pack.manifest[["class", "row"]].to_numpy():  # red stays red, and blue blue
        assert (np.abs(pack.images[row] - miniature.colour(label)).max(axis=2) < 25).mean() > 0.1


def test_a_pair_of_unequal_length_is_refused(datasets, tmp_path):
    write_pairs(datasets / "lab", "", {"train": [1, 2], "test": [3]})
    (datasets / "lab/test.csv").write_text("Index,Class\n0,horse\n")
    with pytest.raises(UserError, match="holds 2 images, but its CSV file has 1 rows"):
        write_pack(LabFiles(domain="web"), tmp_path / "a")


def python2_batch(names, labels, images):
    """A batch in the opcodes of Python 2, which wrote the official ones."""

    def text(value):
        return b"T" + struct.pack("<i", len(value)) + value

    dtype = b"cnumpy\ndtype\n" + text(b"u1") + b"K\x00K\x01\x87R(K\x03" + text(b"|") + b"NNNI-1\nI-1\nK\x00tb"
    array = b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85" + text(b"b") + b"\x87R"
    array += b"(K\x01I%d\nI3072\n\x86" % len(images) + dtype + b"\x89" + text(images.tobytes()) + b"tb"
    lists = text(b"labels") + b"](" + b"".join(b"I%d\n" % label for label in labels) + b"e"
    lists += text(b"filenames") + b"](" + b"".join(text(name.encode()) for name in names) + b"e"
    return b"\x80\x02}(" + text(b"data") + array + lists + b"u."


def test_cifar_archive_and_folders_give_the_same_pack(server, tmp_path, monkeypatch):
    monkeypatch.setattr(cifar, "PER_CLASS", {"train": 10, "test": 1})
    batches = {"cifar-10-batches-py/batches.meta": b""}
    for seed, (batch, size) in enumerate({"data_batch_2": 50, "test_batch": 10, "data_batch_1": 50}.items()):
        images = np.random.default_rng(seed).integers(0, 256, (size, 3, 32, 32), dtype=np.uint8)
        names, labels = [f"{seed}_{n}.png" for n in range(size)], np.arange(size) % 10
        batches[f"cifar-10-batches-py/{batch}"] = python2_batch(names, labels, images)
        for name, label, image in zip(names, labels, images, strict=True):
            path = tmp_path / "png" / ("test" if batch == "test_batch" else "train") / cifar.CLASSES[label] / name
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(image.transpose(1, 2, 0)).save(path)
    miniature.write_tar(tmp_path / "cifar.tar.gz", batches)
    server.files["cifar"] = (tmp_path / "cifar.tar.gz").read_bytes()
    monkeypatch.setattr(cifar, "URL", f"{server.url}/cifar")
    monkeypatch.setattr(cifar, "CHECKSUM", f"md5:{hashlib.md5(server.files['cifar']).hexdigest()}")

    pack = write_pack(Cifar10(), tmp_path / "a")
    assert pack.manifest["split"].value_counts().to_dict() == Cifar10().counts() == {"train": 90, "val": 10, "test": 10}
    assert write_pack(Cifar10(path=tmp_path / "png"), tmp_path / "b").info == pack.info
    path.unlink()
    with pytest.raises(UserError, match="train/truck has 9 images in place of 10"):
        write_pack(Cifar10(path=tmp_path / "png"), tmp_path / "b")
