"""Seeded samples that are spread over groups."""

import numpy as np
import pandas as pd


def codes(*columns: np.ndarray) -> np.ndarray:
    """One integer for each distinct combination of the columns, numbered in order of first appearance."""
    return pd.DataFrame(dict(enumerate(columns))).groupby(list(range(len(columns))), sort=False).ngroup().to_numpy()


def turns(keys: np.ndarray) -> np.ndarray:
    """For each row, how many earlier rows have its key."""
    return pd.Series(keys).groupby(keys).cumcount().to_numpy()


def capped(clusters: np.ndarray, groups: np.ndarray, cap: int, seed: int) -> np.ndarray:
    """Sorted row numbers, at most `cap` of each cluster. Its groups take turns to give a random row."""
    rows = np.random.default_rng(seed).permutation(len(clusters))
    rows = rows[np.argsort(turns(codes(clusters[rows], groups[rows])), kind="stable")]
    return np.sort(rows[turns(clusters[rows]) < cap])


def half(strata: np.ndarray, units: np.ndarray, seed: int) -> np.ndarray:
    """A mask of every other unit of each stratum, in a random order."""
    _, first, unit = np.unique(codes(strata, units), return_index=True, return_inverse=True)
    order = np.random.default_rng(seed).permutation(len(first))
    chosen = order[turns(strata[first][order]) % 2 == 0]
    return np.isin(unit, chosen)
