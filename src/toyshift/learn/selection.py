"""Which of a pack's images a run trains on, is tested on, and keeps the features of."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from toyshift.data.splits import shuffled
from toyshift.domains import Domain
from toyshift.errors import UserError
from toyshift.learn.run import Run

OBJECT = ["class", "object"]


class Selection(NamedTuple):
    """Manifest rows, each with its `class_id` in the run's vocabulary. `train` says which are `labelled`."""

    train: pd.DataFrame
    test: pd.DataFrame
    points: pd.DataFrame


def select(run: Run, domain: Domain) -> Selection:
    setting, rng = run.setting, run.rng(f"select {domain}")
    rows = run.packs[domain].manifest
    rows = rows.assign(class_id=pd.Index(run.classes).get_indexer(rows["class"]))
    if domain == "toy" and setting.split == "rotated":
        rows = rotate(rows, run.seed)
    if domain == "toy" and not setting.tests_unseen_toys:
        share = setting.test_share or (rows["split"] == "test").mean()
        rows = resplit(rows, setting.split, share, rng)
    held_out = "val" if run.validating else "test"
    train, test = rows[~rows["split"].isin([held_out, "test"])], rows[rows["split"] == held_out]
    if train.empty or test.empty:
        raise UserError(f"{run.name}: the {domain} domain has no {'train' if train.empty else held_out} images.")
    if domain == "toy" and (setting.objects or setting.views):
        train = objects_by_views(train, setting.objects, setting.views, rng)
    points = spread_over_objects(train[train["split"] == "train"], setting.recipe.points, run.rng(f"points {domain}"))
    if domain == "toy" and setting.recipe.toy_images:
        train = spread_over_objects(train, setting.recipe.toy_images, rng)
    labelled = train
    if domain == "web" and setting.labelled is not None:  # within a seed, more labels include the fewer
        labelled = spread_over_objects(train, setting.labelled, run.rng("labelled"))
    return Selection(train.assign(labelled=train.index.isin(labelled.index)), test, points)


def rotate(rows: pd.DataFrame, turn: int) -> pd.DataFrame:
    """Each class's objects stand in a ring, and each turn moves the splits on by as many objects as are tested."""
    splits: dict[tuple[object, str], str] = {}
    for label, objects in rows.drop_duplicates(OBJECT).groupby("class"):
        counts = objects["split"].value_counts().reindex(["test", "val", "train"], fill_value=0)
        places = np.roll(counts.index.repeat(counts), turn * counts["test"])
        ring = shuffled(objects["object"], "ring", str(label))  # neighbours by name are often alike
        splits |= {(label, name): split for name, split in zip(ring, places, strict=True)}
    return rows.assign(split=[splits[key] for key in zip(rows["class"], rows["object"], strict=True)])


def resplit(rows: pd.DataFrame, unit: str, test_share: float, rng: np.random.Generator) -> pd.DataFrame:
    """Hold out a random share of each class's clips or frames, whatever object they show."""
    if unit == "clip" and (rows["clip"] == "").any():
        raise UserError("These toy images come from no clips, so they cannot be split by clip.")
    keys = [*OBJECT, "clip" if unit == "clip" else "row"]
    units = rows[keys].drop_duplicates().sample(frac=1, random_state=rng)
    by_class = units.groupby("class")["class"]
    held_out = by_class.cumcount() < (by_class.transform("size") * test_share).round().clip(lower=1)
    return rows.drop(columns="split").merge(units.assign(split=np.where(held_out, "test", "train")), on=keys)


def objects_by_views(
    rows: pd.DataFrame, objects: int | None, views: int | None, rng: np.random.Generator
) -> pd.DataFrame:
    """Exactly `objects` random objects of each class, with `views` random images of each."""
    sizes = rows.groupby(OBJECT).size()
    eligible = sizes[sizes >= (views or 1)].index.to_frame(index=False)
    available = eligible["class"].value_counts().reindex(rows["class"].unique(), fill_value=0)
    if available.min() < (objects or 1):
        raise UserError(
            f"Class {available.idxmin()} has {available.min()} training objects with {views or 1} or more views; "
            f"the setting asks for {objects or 1}."
        )
    rows = rows.merge(eligible.groupby("class").sample(objects, random_state=rng) if objects else eligible)
    return rows.groupby(OBJECT).sample(views, random_state=rng) if views else rows


def spread_over_objects(rows: pd.DataFrame, per_class: int, rng: np.random.Generator) -> pd.DataFrame:
    """Up to `per_class` random images of each class, taken from its objects in turn."""
    mixed = rows.sample(frac=1, random_state=rng)
    turn = mixed.groupby(OBJECT).cumcount().to_numpy()
    return mixed.iloc[np.argsort(turn, kind="stable")].groupby("class").head(per_class).sort_index()
