"""Comparing reruns with recorded runs, setting by setting."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import stdtrit

from toyshift.domains import DOMAINS
from toyshift.errors import UserError
from toyshift.report.records import Records, Run, Runs, differences

FEWEST_SEEDS = 3  # for a tolerance from the recorded spread
FALSE_ALARM = 0.001  # for each value of an honest rerun
# Each value's place in the records, its fixed tolerance, and the least one. UMAP's metrics are too unsteady to check.
CHECKED: dict[str, tuple[tuple[str, ...], float, float]] = {
    "toy accuracy": (("record", "accuracy", "toy"), 8, 1),
    "web accuracy": (("record", "accuracy", "web"), 5, 1),
    "neighbour accuracy": (("measure", "full_space", "neighbour_accuracy", "value"), 0.10, 0.02),
    "class mixing": (("measure", "full_space", "class_mixing", "value"), 0.15, 0.03),
    "domain mixing": (("measure", "full_space", "domain_mixing", "value"), 0.15, 0.03),
}


@dataclass(frozen=True)
class Check:
    setting: str
    value: str
    recorded: float
    rerun: float
    tolerance: float
    basis: str

    @property
    def passed(self) -> bool:
        return abs(self.rerun - self.recorded) <= self.tolerance  # false too if the rerun's value is undefined


@dataclass
class Comparison:
    checks: list[Check] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)  # why a rerun cannot be compared
    left_out: list[str] = field(default_factory=list)  # settings with no rerun, or nothing recorded


def compare(current: Records, recorded: Records) -> Comparison:
    result, pairs = Comparison(), []
    for runs in current.rows_of(current.params["settings"]):
        reruns = Runs([run for run in runs.each if _timing(run) not in (None, _timing(_twin(run, recorded)))])
        known = runs.name in recorded.params["settings"]
        before = recorded.rows_of([runs.name])[0] if known else Runs([])
        if not reruns.each or not any(map(_timing, before.each)):
            result.left_out.append(runs.name)
        elif faults := [fault for run in reruns.each for fault in _faults(run, before)]:
            result.rejected += faults
        else:
            pairs.append((before, reruns))
    for name, (keys, fixed, least) in CHECKED.items():
        values = [(old.name, old.values(*keys), new.values(*keys)) for old, new in pairs]
        values = [(setting, old, new) for setting, old, new in values if not np.isnan(old).any()]
        for setting, old, new in values:
            tolerance, basis = fixed, "fixed"
            if len(old) >= FEWEST_SEEDS:  # a few seeds can agree by luck, so the other settings' spread is a floor
                variance = max(old.var(ddof=1), np.mean([other.var(ddof=1) for _, other, _ in values]))
                error = np.sqrt(variance * (1 / len(old) + 1 / len(new)))
                reach = stdtrit(len(values) * (len(old) - 1), 1 - FALSE_ALARM / 2) * error
                tolerance, basis = max(least, reach), f"{len(old)} seeds"
            result.checks.append(Check(setting, name, old.mean(), new.mean(), tolerance, basis))
    order = [old.name for old, _ in pairs]
    result.checks.sort(key=lambda check: order.index(check.setting))
    return result


def _twin(run: Run, study: Records) -> Run:
    return Run(study, run.setting, run.seed)


def _timing(run: Run) -> list[bytes] | None:
    path = run.path("runs", "timing.json")
    return path.read_bytes().split() if path.is_file() else None  # git may have changed the line ends


def _faults(run: Run, before: Runs) -> list[str]:
    old = before.each[0].record
    try:
        new, _ = run.record, run.measure
    except UserError as error:
        return [str(error)]
    faults = differences(_without_choice(new), _without_choice(old))
    packs = run.study.params["packs"]
    # The same parameters can render a few pixels differently with another maths library.
    rendered = packs == before.each[0].study.params["packs"] and {p.get("source") for p in packs.values()} == {"world"}
    for domain in () if rendered else DOMAINS:
        digests = [record["data"].get(domain, {}).get("digest") for record in (new, old)]
        if digests[0] != digests[1]:
            faults.append(f"the {domain} data's digest is {digests[0]}, not {digests[1]}")
    return [f"{run} is not a rerun of what was recorded: {'; '.join(faults)}."] if faults else []


def _without_choice(record: dict[str, Any]) -> dict[str, Any]:
    """The setting without the values that its search chose: a rerun may choose others."""
    setting = record["setting"]
    return setting | {
        "recipe": setting["recipe"] | dict.fromkeys(record["search"]["chosen"] if record["search"] else [])
    }
