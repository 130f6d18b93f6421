"""Bootstrap intervals that resample test objects, and seeds where there are several."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

DRAWS = 1000


@dataclass(frozen=True)
class Estimate:
    value: float
    draws: np.ndarray

    @property
    def interval(self) -> tuple[float, float]:
        """The central 95% of the draws."""
        low, high = np.quantile(self.draws, [0.025, 0.975])
        return float(low), float(high)

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval is on that side of zero, else 0."""
        low, high = self.interval
        return (low > 0) - (high < 0)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.draws - other.draws)


@lru_cache(maxsize=8)
def _weights(units: tuple[Any, ...]) -> np.ndarray:
    """How often each draw holds each unit. The same units get the same draws, which pairs their differences."""
    count = len(units)
    picks = np.random.default_rng(zlib.crc32(repr(units).encode())).integers(count, size=(DRAWS, count))
    return np.array([np.bincount(row, minlength=count) for row in picks], dtype=float)


def accuracy(seeds: Sequence[Mapping[Any, Sequence[int]]]) -> Estimate:
    """Percent of images right, as a mean over seeds. Each seed maps its test objects to (right, all) images."""
    objects = tuple(sorted({name for answers in seeds for name in answers}))
    right, total = np.array([[answers.get(name, (0, 0)) for name in objects] for answers in seeds], dtype=float).T
    by_object, by_seed = _weights(objects), _weights(tuple(range(len(seeds))))
    shown = by_object @ total
    by_seed = by_seed * (shown > 0)  # with a split by frame, a draw may hold none of one seed's few objects
    shares = by_object @ right / shown.clip(min=1)
    draws = (shares * by_seed).sum(axis=1) / by_seed.sum(axis=1).clip(min=1)
    return Estimate(100 * float((right.sum(axis=0) / total.sum(axis=0)).mean()), 100 * draws)


def slopes(design: np.ndarray, outcomes: Sequence[Estimate]) -> list[Estimate] | None:
    """Least-squares slopes on the design's columns, fitted to every draw. None if it cannot tell them apart."""
    full = np.column_stack([design, np.ones(len(design))])
    if np.linalg.matrix_rank(full) < full.shape[1]:
        return None
    fit = np.linalg.pinv(full)[:-1]
    values, draws = fit @ [e.value for e in outcomes], fit @ np.array([e.draws for e in outcomes])
    return [Estimate(float(value), row) for value, row in zip(values, draws, strict=True)]
