"""The variance of a mean over seeds and test objects, in two ways. docs/claims.md says which study uses which."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd


class Variance(NamedTuple):
    value: float
    freedom: float


def added(parts: list[Variance]) -> Variance:
    """Of independent sources, with Welch and Satterthwaite's degrees of freedom."""
    if not (total := sum(part.value for part in parts)):
        return Variance(0, np.inf)
    return Variance(total, 1 / sum((part.value / total) ** 2 / part.freedom for part in parts))


def summed(values: np.ndarray, influences: Iterable[pd.DataFrame], seeds: int) -> Variance:
    """The seeds' variance plus the objects'. It errs on the wide side: both hold the noise that differs by both."""
    have = len(values)
    parts = [Variance(values.var(ddof=1) / seeds, seeds - 1)] if have > 1 else []
    for table in influences:
        influence = table.fillna(0).to_numpy()
        if (count := len(influence)) > 1:
            total = (influence.mean(axis=1) ** 2).sum()
            by_seed = min(total, influence.var(axis=1, ddof=1).sum() / have) if have > 1 else 0  # seeds average it out
            parts.append(Variance((total - by_seed * (1 - have / seeds)) * count / (count - 1), count - 1))
    return added(parts)


def crossed(values: np.ndarray, influences: Iterable[pd.DataFrame], seeds: int, rotation: float = 0) -> Variance:
    """Objects vary within their classes, and noise counts once. `rotation` is a seed's test toys over the others."""
    have, tables = len(values), [table for table in influences if len(table) > 1]
    by_seed = values.var(ddof=1) / have if have > 1 else 0
    classed = [(table, _classes(table)) for table in tables]
    by_object = added([_of_objects(table, classes) for table, classes in classed])
    in_both = min(by_seed, by_object.value, sum(_noise(table, classes) for table, classes in classed))

    # A toy that one seed tests is in the others' training sets. Nadeau and Bengio (2003) allow for that.
    shared_training = (by_seed - in_both) * have * rotation

    parts = [Variance(by_seed * have / seeds + shared_training, seeds - 1)] if have > 1 else []
    return added([*parts, Variance(by_object.value - in_both, by_object.freedom)])


def _classes(table: pd.DataFrame) -> np.ndarray:
    """Each object's class. Where too few objects show what varies within one, all count as a single class."""
    classes, _ = pd.factorize(np.array([str(name).partition("/")[0] for name in table.index]))
    spread = table.sum(axis=1).groupby(classes).std()
    return classes if spread.notna().all() and spread.max() > 1e-10 else np.zeros_like(classes)


def _of_objects(table: pd.DataFrame, classes: np.ndarray) -> Variance:
    influence = table.sum(axis=1) / table.shape[1]
    within = influence.groupby(classes).agg(["var", "size"])
    return added([Variance(size * variance, size - 1) for variance, size in within.to_numpy()])


def _noise(table: pd.DataFrame, classes: np.ndarray) -> float:
    """What is left of an object's influence once its own level, and its class's in that seed, are taken out."""
    by_class = table.groupby(classes)
    sizes = by_class.transform("count")
    centred = (table - by_class.transform("mean")) * np.sqrt(sizes / (sizes - 1).clip(lower=1))
    return float((centred.var(axis=1) * centred.count(axis=1)).sum() / table.shape[1] ** 2)
