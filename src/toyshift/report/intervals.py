"""Estimates whose intervals cover both seeds and test objects. Differences stay paired in both."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from toyshift.report.variance import Variance, crossed, summed


@dataclass(frozen=True)
class Estimate:
    seeds: np.ndarray  # each seed's value
    # For each test set, how far each object (row) moves each seed's value (column) from where the others put it.
    # A row is named class/object, and is NaN where that seed did not test it.
    influence: dict[str, pd.DataFrame] = field(default_factory=dict)
    limits: tuple[float, float] = (-math.inf, math.inf)  # of the quantity itself
    extra_reach: float = 0  # half the width of an interval from another source, which does not carry into sums
    method: str = "summed"  # of the variance; without test objects, both give the same
    rotation: float = 0  # where the seeds trade test toys, the ratio of a seed's test toys to the others

    @property
    def value(self) -> float:
        return float(self.seeds.mean())

    def __float__(self) -> float:
        return self.value

    @cached_property
    def interval(self) -> tuple[float, float]:
        return self.bounds(0.95)

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval is on that side of zero, else 0."""
        low, high = self.interval
        return (low > 0) - (high < 0)

    def bounds(self, level: float) -> tuple[float, float]:
        reach = self.reach(level, len(self.seeds))
        low, high = np.clip([self.value - reach, self.value + reach], *self.limits)
        return float(low), float(high)

    def reach(self, level: float, seeds: int) -> float:
        """Half the width of Student's interval, or with another number of seeds a forecast of it."""
        variance, freedom = self.variance(seeds)
        if variance < 1e-20:
            could_vary = len(self.seeds) > 1 or any(len(table) > 1 for table in self.influence.values())
            return self.extra_reach or (0.0 if could_vary else math.nan)
        return math.hypot(stdtrit(freedom, (1 + level) / 2) * math.sqrt(variance), self.extra_reach)

    def variance(self, seeds: int) -> Variance:
        if self.method == "crossed":
            return crossed(self.seeds, self.influence.values(), seeds, self.rotation)
        return summed(self.seeds, self.influence.values(), seeds)

    def __sub__(self, other: Estimate) -> Estimate:
        return combined([1, -1], [self, other])


def combined(weights: Sequence[float] | np.ndarray, estimates: Sequence[Estimate]) -> Estimate:
    """The weighted sum, seed by seed and object by object."""
    influence: dict[str, pd.DataFrame] = {}
    method = next((estimate for estimate in estimates if estimate.influence), estimates[0]).method
    for weight, estimate in zip(weights, estimates, strict=True):
        for name, table in estimate.influence.items():
            influence[name] = influence[name].add(weight * table, fill_value=0) if name in influence else weight * table
    seeds = np.asarray(weights) @ np.array([estimate.seeds for estimate in estimates])
    return Estimate(seeds, influence, method=method, rotation=max(estimate.rotation for estimate in estimates))


def percent(test_set: str, seeds: Sequence[pd.DataFrame], least: float = 0) -> Estimate:
    """A ratio of sums, such as right answers over images. Each seed's table has `part` and `whole` for each object."""
    values, influence = [], []
    for table in seeds:
        part, whole = table["part"].to_numpy(), table["whole"].to_numpy()
        values.append(100 * part.sum() / whole.sum())
        influence.append(pd.Series((100 * part - values[-1] * whole) / whole.sum(), table.index))
    objects = pd.concat(influence, axis=1)
    # Objects that are all right or all wrong show no variance, so Clopper and Pearson's bound stands in for it.
    unanimous = 100 * (1 - 0.025 ** (1 / len(objects))) if set(values) in ({least}, {100}) else 0
    return Estimate(np.array(values), {test_set: objects}, (least, 100), unanimous)


def slopes(design: np.ndarray, outcomes: Sequence[Estimate]) -> list[Estimate] | None:
    """Least-squares slopes on the design's columns. None if it cannot tell them apart."""
    full = np.column_stack([design, np.ones(len(design))])
    if np.linalg.matrix_rank(full) < full.shape[1]:
        return None
    return [combined(weights, outcomes) for weights in np.linalg.pinv(full)[:-1]]
