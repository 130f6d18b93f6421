"""From intervals to verdicts: the rule for one comparison, and for a claim that rests on several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from toyshift.report.intervals import Estimate
from toyshift.report.table import number

SUPPORTED, CONTRADICTED, INCONCLUSIVE, NOT_TESTED = "supported", "contradicted", "inconclusive", "not tested"
WITHHELD = "withheld"
ERROR = 0.05
MOST_SEEDS = 100  # past this, seeds are no practical remedy


@dataclass(frozen=True)
class Rule:
    kind: Literal["gain", "at least", "within"]
    margin: float
    error: float = ERROR  # of the interval that must meet it

    def __str__(self) -> str:
        words = {"gain": "above 0, reaching ", "at least": "above ", "within": "within ±"}[self.kind]
        return words + number(self.margin, "g") + ("" if self.error == ERROR else f" at {1 - self.error:.0%}")

    def holds(self, low: float, high: float) -> bool:
        if self.kind == "within":
            return -self.margin < low and high < self.margin
        return low > self.margin if self.kind == "at least" else low > 0 and high >= self.margin

    def fails(self, low: float, high: float) -> bool:
        """A gain fails if it is surely under the margin: reversed, absent, or too small to matter."""
        return (low > self.margin or high < -self.margin) if self.kind == "within" else high < self.margin


@dataclass(frozen=True)
class Comparison:
    name: str
    estimate: Estimate | None  # None where the study cannot make it
    rule: Rule
    unit: str = "points"
    unfinished: str = ""  # what its runs lack, if they are not seen to have stopped learning
    out_of_reach: str = ""  # what it lacks, if the margin is not seen to lie under the quantity's ceiling

    @property
    def made(self) -> bool:
        return self.estimate is not None and math.isfinite(self.estimate.value)

    @property
    def slack(self) -> float:
        """How far the estimate is on the right side of the margin."""
        value = self.estimate.value if self.estimate else math.nan
        return self.rule.margin - abs(value) if self.rule.kind == "within" else value - self.rule.margin

    def verdict(self, among: int = 1, seeds: int | None = None) -> str:
        """With `seeds`, the verdict to expect from that many, if the estimate and its spread stay as they are."""
        if not (estimate := self.estimate) or not self.made:
            return NOT_TESTED
        if self.unfinished:
            return WITHHELD
        if len(estimate.seeds) < 2:
            return INCONCLUSIVE

        def bounds(error: float) -> tuple[float, float]:
            reach = estimate.reach(1 - error, seeds or len(estimate.seeds))
            return estimate.value - reach, estimate.value + reach

        low, high = bounds(ERROR / among)  # any one can sink the claim, so they share the error
        if self.out_of_reach:  # a ceiling can hide a rise, but cannot cause a fall
            return CONTRADICTED if high < 0 and self.rule.fails(low, high) else WITHHELD
        if self.rule.fails(low, high):
            return CONTRADICTED
        return SUPPORTED if self.rule.holds(*bounds(self.rule.error)) else INCONCLUSIVE


def verdicts(comparisons: Sequence[Comparison], seeds: int | None = None) -> list[str]:
    made = sum(comparison.made for comparison in comparisons)
    return [comparison.verdict(made, seeds) for comparison in comparisons]


def verdict(comparisons: Sequence[Comparison], seeds: int | None = None) -> str:
    """Supported only if every comparison is, and contradicted if any is."""
    found = set(verdicts(comparisons, seeds)) or {NOT_TESTED}
    for decisive in (CONTRADICTED, WITHHELD):
        if decisive in found:
            return decisive
    return found.pop() if len(found) == 1 else INCONCLUSIVE


def remedy(comparisons: Sequence[Comparison]) -> str:
    """What would settle a claim that is inconclusive or withheld."""
    made = [each for each in comparisons if each.made]
    needs = list(dict.fromkeys(need for each in made for need in (each.unfinished, each.out_of_reach) if need))
    if verdict(made) == INCONCLUSIVE:
        needs.append(_more_data(made))
    if absent := [each.name for each in comparisons if not each.made]:
        needs.append(f"a study that can measure {'; '.join(absent)}")
    return ", and ".join(needs)


def _more_data(comparisons: Sequence[Comparison]) -> str:
    judged = zip(comparisons, verdicts(comparisons), strict=True)
    unsettled = [each.estimate for each, found in judged if each.estimate and found == INCONCLUSIVE]
    if (have := len(unsettled[0].seeds)) < 2:
        return "more than one seed"
    for seeds in range(have + 1, MOST_SEEDS + 1):
        if verdict(comparisons, seeds) != INCONCLUSIVE:
            return f"about {seeds} seeds"
    return "more test objects" if any(each.influence for each in unsettled) else f"over {MOST_SEEDS} seeds"
