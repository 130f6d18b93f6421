"""The pools that IN-12 draws from: ImageNet's synsets, and COCO's images of giraffes."""

import json
import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from toyshift.data.images import SUFFIXES
from toyshift.data.raw import is_junk, members
from toyshift.errors import UserError

Found = Iterator[tuple[str, Callable[[], bytes]]]  # each image's origin, and a reader to call before the next


def find_synsets(imagenet: Path) -> dict[str, list[Path]]:
    """Where each synset's folder or tar lies, at any depth."""
    places = defaultdict(list)
    for parent, folders, files in os.walk(imagenet, followlinks=True):
        for name in sorted(folders + files):
            if re.fullmatch(r"n\d{8}(\.tar)?", name):
                places[name.removesuffix(".tar")].append(Path(parent, name))
        folders[:] = sorted(name for name in folders if name not in places and not is_junk(name))
    return dict(places)


def synset_images(synset: str, places: list[Path]) -> Found:
    for place in places:
        yield from ((f"{synset}/{path.name}", read) for path, read in members(place) if path.suffix.lower() in SUFFIXES)


def coco_files(coco: Path) -> list[Path]:
    return sorted([*coco.glob("*2017.zip"), *coco.glob("annotations/instances_*2017.json")])


def coco_giraffes(coco: Path) -> Found:
    """The images that are annotated with a giraffe, from COCO-2017's zip files or what they unpack to."""
    for part in ("train2017", "val2017"):
        try:
            annotations = _unpacked_or_zipped(
                coco, f"annotations/instances_{part}.json", "annotations_trainval2017.zip"
            )
            images = _unpacked_or_zipped(coco, f"{part}/", f"{part}.zip")
            if not (annotations.exists() and images.exists()):
                continue
            with annotations.open(encoding="utf-8") as file:
                record = json.load(file, object_hook=_slim)
            giraffe = {category["id"] for category in record["categories"] if category["name"] == "giraffe"}
            shown = {note["image_id"] for note in record["annotations"] if note["category_id"] in giraffe}
            names = [image["file_name"] for image in record["images"] if image["id"] in shown]
        except (zipfile.BadZipFile, ValueError, KeyError, TypeError) as error:
            raise UserError(f"COCO's {part} or its annotations in {coco} are damaged. Get them again.") from error
        for name in names:
            if name == Path(name).name and (images / name).exists():
                yield f"coco/{part}/{name}", (images / name).read_bytes


def _unpacked_or_zipped(coco: Path, name: str, archive: str) -> Any:
    return zipfile.Path(coco / archive, name) if (coco / archive).exists() else coco / name


def _slim(record: dict[str, Any]) -> dict[str, Any]:
    """Drop the outlines while parsing: those of train2017 would take gigabytes."""
    return {key: record[key] for key in ("image_id", "category_id")} if "category_id" in record else record
