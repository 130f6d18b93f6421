"""The papers' own values, from data/published."""

import csv
from collections.abc import Iterable
from functools import cache

from toyshift.project import definition
from toyshift.report.table import number

POINTS = 1500  # in each published cluster


@cache
def _read(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(definition(f"published/{name}").read_text(encoding="utf-8").splitlines()))


def experiment(setting: str) -> dict[str, float]:
    """The main paper's row. Density and overlap grow with the points, so they come per point too."""
    found = {}
    for row in _read("feature-alignment.csv"):
        if row["setting"] == setting:
            found = {key: float(row[key]) for key in ("toy_accuracy", "web_accuracy")}
            for key in ("toy_density", "web_density", "overlap_all_points"):
                found |= {key: float(row[key]), f"{key}_per_point": float(row[key]) / POINTS}
            found["density_ratio"] = found["web_density"] / found["toy_density"]
    return {f"published_{key}": value for key, value in found.items()}


def toddlernet(objective: str, domain: str) -> dict[str, float | str]:
    for row in _read("toddlernet.csv"):
        if (row["objective"], row["domain"]) == (objective, domain):
            return {"published_accuracy": float(row["accuracy"]), "published_dataset": row["dataset"]}
    return {}


def _range(values: list[float], form: str) -> str:
    return " to ".join(dict.fromkeys(number(value, form) for value in (min(values), max(values))))


def levels(key: str, settings: Iterable[str]) -> str:
    return _range([experiment(name)[f"published_{key}"] for name in settings], ".1f")


def gains(key: str, settings: Iterable[str], baseline: str) -> str:
    key = f"published_{key}"
    return _range([experiment(name)[key] - experiment(baseline)[key] for name in settings], "+.1f")


def lead(first: tuple[str, str], second: tuple[str, str]) -> str:
    """The difference of two of ToddlerNet's cells, each an objective and a domain."""
    ahead, behind = (float(toddlernet(*cell)["published_accuracy"]) for cell in (first, second))
    return number(ahead - behind, "+.1f")
