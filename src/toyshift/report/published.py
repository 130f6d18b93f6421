"""The papers' own values, from data/published."""

import csv
from functools import cache

from toyshift.project import definition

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
    return {f"published_{key}": value for key, value in found.items()}


def toddlernet(objective: str, domain: str) -> dict[str, float | str]:
    for row in _read("toddlernet.csv"):
        if (row["objective"], row["domain"]) == (objective, domain):
            return {"published_accuracy": float(row["accuracy"]), "published_dataset": row["dataset"]}
    return {}
