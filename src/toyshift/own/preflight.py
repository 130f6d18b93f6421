"""Deciding which classes and images a study can use, and saying what is left out."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from toyshift.data import folders as source
from toyshift.data.folders import Listing, as_text
from toyshift.data.pack import TEXT_COLUMNS, Pack
from toyshift.data.packer import write_pack
from toyshift.domains import DOMAINS, Domain
from toyshift.errors import UserError
from toyshift.files import digest
from toyshift.measure.records import listed
from toyshift.own.inputs import Folders, Listings, classes, keep, shared_classes
from toyshift.report.table import Column, Table

FEWEST_IMAGES = 5  # of a class, in each folder
MOST_CLASSES = 200


class Chosen(source.Folders, frozen=True):
    """A folder, less what the preflight leaves out."""

    kept: Any = Field(exclude=True)  # a Listing

    def title(self) -> str:
        return title(self.path)

    def listing(self) -> Listing:
        return self.kept

    def inputs(self) -> str:
        return digest(super().inputs(), self.kept.rows)


def title(folder: Path) -> str:
    """With its parent, since two folders are often both called `train` or `images`. A user's name is left out."""
    folder = folder.resolve()
    return as_text(folder.name if folder.parent == Path.home() else f"{folder.parent.name}/{folder.name}")


def images_of(listings: Listings) -> pd.DataFrame:
    return pd.DataFrame([row for listing in listings.values() for row in listing.rows], columns=TEXT_COLUMNS)


def choose_classes(listings: Listings) -> Listings:
    """Keep the classes that both folders can train and test on."""
    shared = shared_classes(listings)
    if len(shared) > MOST_CLASSES:
        raise UserError(f"The folders share {len(shared):,} classes, and the limit is {MOST_CLASSES}. Use fewer.")
    if len(shared) < 2:
        raise UserError(f"The folders share only one class, {listed(shared)}. The experiments need two or more.")
    short = _shortfalls(images_of(listings), shared)
    usable = shared.difference(*(names for reasons in short.values() for names in reasons.values()))
    if len(usable) < 2:
        raise UserError(_explain("The experiments need two usable classes or more.", short))
    chosen = {}
    for domain, listing in listings.items():
        notes = [f"Classes with {reason}: {listed(names, MOST_CLASSES)}" for reason, names in short[domain].items()]
        if left_out := classes(listing) - usable:
            notes.append(f"Left out of the experiments: {listed(left_out, MOST_CLASSES)}")
        trained = Counter(
            label for label, _ in {(row.label, row.object) for row in listing.rows if row.split == "train"}
        )
        if lone := [name for name in usable if trained[name] < 2]:
            names = listed(lone, MOST_CLASSES)
            notes.append(f"Classes with under 2 training objects, which the full-space measures leave out: {names}")
        chosen[domain] = keep(listing, lambda row: row.label in usable, *notes)
    views = {domain: len(each.rows) > len({row[:3] for row in each.rows}) for domain, each in chosen.items()}
    if views["web"] and not views["toy"]:
        chosen["web"].notes.append("Only this folder has several views of an object. Are the two folders swapped?")
    return chosen


def _shortfalls(images: pd.DataFrame, shared: set[str]) -> dict[Domain, dict[str, list[str]]]:
    """For each domain, the classes that it cannot train and test on, by reason."""
    found: dict[Domain, dict[str, list[str]]] = {domain: {} for domain in DOMAINS}
    parts = dict(iter(images.groupby(["domain", "class"])))
    for domain, reasons in found.items():
        for name in shared:
            part = parts.get((domain, name), images[:0])
            if len(part) < FEWEST_IMAGES:
                reason = f"too few images (under {FEWEST_IMAGES})"
            elif part["object"].nunique() < 2:
                reason = "only one object, so that none is left to test on (a folder within a class is one object)"
            elif lacking := {"train", "test"} - set(part["split"]):
                reason = f"no {max(lacking)} images"
            else:
                continue
            reasons.setdefault(reason, []).append(name)
    return found


def _explain(headline: str, short: dict[Domain, dict[str, list[str]]]) -> str:
    lines = [
        f"In {domain.upper()}_DIR, classes with {reason}: {listed(names, MOST_CLASSES)}"
        for domain, reasons in short.items()
        for reason, names in reasons.items()
    ]
    return "\n  ".join([headline, *lines])


def pack_both(folders: Folders, listings: Listings, size: int, place: Path) -> dict[Domain, Pack]:
    """Decode every image, which finds unreadable files and duplicates."""
    packs = _pack(folders, listings, size, place)
    hashes = {domain: [hashlib.sha256(image.data).digest() for image in pack.images] for domain, pack in packs.items()}
    # An image in both folders belongs to neither domain, and could be trained on in one and tested in the other.
    if common := set(hashes["toy"]) & set(hashes["web"]):
        distinct = {}
        for domain, listing in listings.items():  # a pack stores its images in the order of the listing
            twins = {row.origin for row, pixels in zip(listing.rows, hashes[domain], strict=True) if pixels in common}
            if len(twins) > len(listing.rows) / 2:
                raise UserError(f"Most images in {folders[domain]} are in the other folder too: {listed(twins)}.")
            note = f"Left out as duplicates of images in the other folder ({len(twins)}): {listed(twins)}"
            distinct[domain] = keep(listing, lambda row, twins=twins: row.origin not in twins, note)  # type: ignore[misc]
        packs = _pack(folders, distinct, size, place)
    short = _shortfalls(pd.concat(pack.manifest for pack in packs.values()), shared_classes(listings))
    if any(short.values()):
        raise UserError(_explain("Too little is left of some classes once duplicate images are left out.", short))
    return packs


def _pack(folders: Folders, listings: Listings, size: int, place: Path) -> dict[Domain, Pack]:
    packs, faults = {}, []
    for domain, listing in listings.items():
        try:
            packs[domain] = write_pack(
                Chosen(path=folders[domain], domain=domain, size=size, kept=listing), place / domain
            )
        except UserError as error:  # go on, to list the other folder's bad files too
            faults.append(str(error))
    if faults:
        raise UserError("\n".join(faults))
    return packs


def counts(images: pd.DataFrame) -> Table:
    """Per class and domain: objects, and images to train and to test on."""

    def row(name: str, part: pd.DataFrame) -> dict[str, Any]:
        values: dict[str, Any] = {"class": name}
        for domain, own in part.groupby("domain"):
            tested = int((own["split"] == "test").sum())
            objects = len(own[["class", "object"]].drop_duplicates())
            values |= {f"{domain}_objects": objects, f"{domain}_train": len(own) - tested, f"{domain}_test": tested}
        return values

    columns = [Column("class", "Class")]
    for domain in DOMAINS:
        columns += [Column(f"{domain}_{key}", key, domain.capitalize(), ",.0f") for key in ("objects", "train", "test")]
    rows = [*(row(name, part) for name, part in images.groupby("class")), row("All classes", images)]
    legend = "Objects, and the images to train and to test on. No object has images on both sides."
    return Table(rows, columns, legend, "")
