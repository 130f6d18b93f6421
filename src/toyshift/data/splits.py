"""Deciding which objects are held out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from toyshift.data.source import SPLITS, Row, Split
from toyshift.data.tables import one_of, read_table
from toyshift.files import digest
from toyshift.project import definition

TOYBOX_GROUPS = {
    "animals": ("cat", "duck", "giraffe", "horse"),
    "households": ("ball", "cup", "mug", "spoon"),
    "vehicles": ("airplane", "car", "helicopter", "truck"),
}
TOYBOX_CLASSES = sorted(label for labels in TOYBOX_GROUPS.values() for label in labels)
TOYBOX_OBJECTS = definition("toybox_objects.csv")


def toybox_row(label: str, number: int, origin: str, clip: str) -> Row:
    """A frame of a Toybox object, in the split that the paper's lab gave that object."""
    return Row(label, "toy", f"{label}_{number:02d}", _held_out().get((label, number), "train"), origin, clip)


@cache
def _held_out() -> dict[tuple[str, int], Split]:
    table = read_table(TOYBOX_OBJECTS, {"class": str, "object": int, "split": one_of(*SPLITS)})
    return {(label, number): split for label, number, split in table}


def shuffled(names: Iterable[str], *seed: int | str) -> list[str]:
    """A seeded order that is the same on every machine, whatever the order given, letter case or folder."""
    return sorted(names, key=lambda name: (digest(*seed, name.casefold().rpartition("/")[2]), name))


def hold_out(rows: list[Row], shares: Mapping[Split, float], seed: int) -> list[Row]:
    """Move a share of each class's training objects, at least one, to each given split. One always stays."""
    objects = defaultdict(set)
    for row in rows:
        if row.split == "train":
            objects[row.label].add(row.object)
    moved: dict[tuple[str, str], Split] = {}
    for label, names in objects.items():
        left = shuffled(names, seed, label)
        for split, share in shares.items():
            for _ in range(min(max(1, round(share * len(names))), len(left) - 1)):
                moved[label, left.pop()] = split
    return [row._replace(split=moved.get((row.label, row.object), row.split)) for row in rows]
