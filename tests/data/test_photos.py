import hashlib
import tarfile
from io import BytesIO

import miniature
import numpy as np
import pytest
from PIL import Image

from toyshift.data import photos
from toyshift.data.images import open_rgb
from toyshift.data.packer import write_pack
from toyshift.data.photos import Photos
from toyshift.errors import UserError


def png(image):
    file = BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def sha(name):
    return hashlib.sha256(name.encode()).hexdigest()


@pytest.fixture
def origins(server, tmp_path, monkeypatch):
    """Small origins on loopback, with hashes pinned to images that are worked out here by hand."""
    rng = np.random.default_rng(0)
    archives, toy, web = {name: {} for name in photos.ORIGINS}, {}, {}
    mask = Image.new("L", (64, 64))
    mask.paste(255, (2, 20, 22, 60))  # a side of 44; the left edge -10 is clamped to 0, and the top is 18
    for label in [*photos.CLASSES, "tomato"]:
        for number in (1, 2, 10):
            name, view = f"{label}{number}", Image.fromarray(rng.integers(0, 256, (64, 64, 3), dtype=np.uint8))
            archives["eth-80"][f"top/{label}/{number}/{name}-090-045.png"] = png(view)
            archives["eth-80"][f"top/{label}/{number}/maps/{name}-090-045-map.png"] = png(mask)
            if label != "tomato":
                crop = view.crop((0, 18, 44, 62)).resize((32, 32), Image.Resampling.LANCZOS)
                toy[f"{label}/{name}/{name}-090-045.png"] = png(crop)
    names = sorted((f"{n}.png" for n in range(4)), key=sha)
    for origin, labels in photos.CIFAR_CLASSES.items():
        for theirs, ours in labels.items():
            for side, quota in [("train", 3), ("test", 1)]:
                for name in names:
                    data = png(Image.fromarray(rng.integers(0, 256, (32, 32, 3), dtype=np.uint8)))
                    archives[origin][f"top/{side}/{theirs}/{name}"] = data
                    web |= {f"{side}/{ours}/{name}": data} if name in names[:quota] else {}
    for name, files in archives.items():
        miniature.write_tar(tmp_path / "origin.tar.gz", files)
        server.files[name] = (tmp_path / "origin.tar.gz").read_bytes()
        monkeypatch.setitem(photos.ORIGINS, name, f"{server.url}/{name}")
    monkeypatch.setattr(photos, "PIXEL_HASHES", {"toy": photos.pixel_hash(toy), "web": photos.pixel_hash(web)})
    monkeypatch.setattr(photos, "VIEWS", 1)
    monkeypatch.setattr(photos, "TOY_OBJECTS", {"train": 1, "val": 1, "test": 1})
    monkeypatch.setattr(photos, "WEB_IMAGES", {"train": 2, "val": 1, "test": 1})
    return names


def test_download_happens_once_and_equals_an_unpacked_copy(origins, server, datasets, tmp_path):
    toy, web = (write_pack(Photos(domain=domain), tmp_path / domain) for domain in ("toy", "web"))
    assert len(server.starts) == 3
    cars = toy.manifest[toy.manifest["class"] == "car"][["object", "split", "view"]].to_numpy().tolist()
    assert cars == [["car1", "train", "090-045"], ["car2", "val", "090-045"], ["car10", "test", "090-045"]]
    assert web.manifest.query("split == 'val'")["origin"].tolist() == [
        f"train/{c}/{origins[2]}" for c in photos.CLASSES
    ]
    with tarfile.open(datasets / "photos.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert write_pack(Photos(domain="toy", path=tmp_path / "photos"), tmp_path / "copy").info == toy.info
    next((tmp_path / "photos/toy").rglob("*.png")).write_bytes(png(Image.new("RGB", (32, 32))))
    with pytest.raises(UserError, match="are not those of `photos`"):
        write_pack(Photos(domain="toy", path=tmp_path / "photos"), tmp_path / "copy")


def test_a_download_with_other_pixels_is_refused(origins, datasets, tmp_path):
    photos.PIXEL_HASHES["web"] = "other"
    with pytest.raises(UserError, match="are not those of `photos`"):
        write_pack(Photos(domain="toy"), tmp_path / "toy")
    assert not (datasets / "photos.tar.gz").exists()


def test_real_originals_give_the_copys_pixels(shared):
    crops = photos.eth80(shared / "data/eth80-originals")
    assert len(crops) == 7
    with tarfile.open(shared / "data/photos.tar.gz") as archive:
        for name, crop in crops.items():
            assert open_rgb(crop).tobytes() == open_rgb(archive.extractfile(f"photos/toy/{name}").read()).tobytes()


@pytest.mark.parametrize(("domain", "counts"), [("toy", [1435, 574, 861]), ("web", [2974, 525, 700])])
def test_real_copy(shared, tmp_path, domain, counts):
    manifest = write_pack(Photos(domain=domain, path=shared / "data/photos.tar.gz"), tmp_path / "a").manifest
    assert manifest["split"].value_counts()[["train", "val", "test"]].tolist() == counts  # one dog is in train and test
