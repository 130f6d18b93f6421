"""The two folders, listed and matched by class name. No image is opened here."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from toyshift.data.folders import Listing, check_outside, list_folder
from toyshift.data.raw import walk
from toyshift.data.source import Row
from toyshift.domains import Domain
from toyshift.errors import UserError
from toyshift.measure.records import listed

MOST_FILES = 250_000  # in each folder

Folders = dict[Domain, Path]
Listings = dict[Domain, Listing]


def list_both(folders: Folders, out: Path) -> Listings:
    """Both listings, each with a note on the classes that the other lacks. `out` must lie outside them."""
    for domain, folder in folders.items():
        if not folder.is_dir():
            raise UserError(
                f"{domain.upper()}_DIR {folder} {'is not a folder' if folder.exists() else 'does not exist'}."
            )
    toy, web = folders["toy"].resolve(), folders["web"].resolve()
    if toy.is_relative_to(web) or web.is_relative_to(toy):
        raise UserError(f"TOY_DIR and WEB_DIR must be separate folders, but they are {toy} and {web}.")
    for folder in folders.values():
        if len(files := list(islice(walk(folder), MOST_FILES + 1))) > MOST_FILES:
            raise UserError(f"{folder} holds more than {MOST_FILES:,} files, which is the limit. Use a sample of it.")
        check_outside(out, folder, files)
    listings = {domain: _without_validation(list_folder(folder, domain)) for domain, folder in folders.items()}
    if not (shared := shared_classes(listings)):
        found = (f"{folders[domain]} has {listed(classes(listing))}" for domain, listing in listings.items())
        raise UserError(f"The folders share no class: {'; '.join(found)}. Give a class's folder one name in both.")
    for listing in listings.values():
        if unmatched := classes(listing) - shared:
            names = listed(unmatched, len(unmatched))
            listing.notes.append(f"Classes that the other folder lacks ({len(unmatched)}): {names}")
    return listings


def _without_validation(listing: Listing) -> Listing:
    """Nothing is tuned here, so validation images are trained on and measured like the rest."""
    rows = [row._replace(split="train") if row.split == "val" else row for row in listing.rows]
    notes = [note.replace(", and validation is drawn from train", "") for note in listing.notes]
    return Listing(rows, listing.paths, notes)


def classes(listing: Listing) -> set[str]:
    return {row.label for row in listing.rows}


def shared_classes(listings: Listings) -> set[str]:
    return classes(listings["toy"]) & classes(listings["web"])


def keep(listing: Listing, wanted: Callable[[Row], bool], *notes: str) -> Listing:
    kept = [index for index, row in enumerate(listing.rows) if wanted(row)]
    return Listing([listing.rows[i] for i in kept], [listing.paths[i] for i in kept], [*listing.notes, *notes])
