"""What `score` returns: one record, as text, HTML, data frames, JSON and plots."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
lazy from matplotlib import pyplot
lazy from matplotlib.figure import Figure

from toyshift.data.raw import natural
from toyshift.measure.detail import ACCURACIES, ALL_MEASURES
from toyshift.measure.plane import OVERLAPS, PER_DOMAIN
from toyshift.scoring.measuring import NOT_ASKED, Measured
from toyshift.scoring.output import Grid, Page, csv, interval, number, write_all
lazy from toyshift.report.embedding import draw_score
lazy from toyshift.report.style import rendered, styled

NUMBERS = ["value", "low", "high", "chance", "ceiling", "spread"]
TABLES = ("measures.csv", "classes.csv", "confusions.csv", "rows.csv", "embedding.csv")
FILES = ("score.json", *TABLES, "score.svg", "score.png")
MOST_CLASSES = 30  # that are printed


@dataclass(frozen=True, repr=False, eq=False)
class Score:
    record: dict[str, Any]  # docs/measures.md describes it
    embedding: pd.DataFrame  # label, domain, group, x, y (and file) of the points used, from the first UMAP seed
    measured: Measured

    def __getitem__(self, key: str) -> Any:
        return self.record[key]

    def to_json(self) -> str:
        return json.dumps(self.record, indent=1, allow_nan=False)

    def to_frame(self) -> pd.DataFrame:
        """A row for each measure. An accuracy's `domain` is the one tested. `reason` says why a value is missing."""
        table = pd.DataFrame(self._space_rows() + self._plane_rows(), columns=["measure", "domain", *NUMBERS, "reason"])
        return table.astype(dict.fromkeys(NUMBERS, float))

    def per_class(self) -> pd.DataFrame:
        """A row for each class in each domain. Its two rows share their mixing and overlaps."""
        space, plane, rows = self._space("classes"), self["classes"], []
        for name in sorted(space | plane):
            for domain in self["domains"]:
                row: dict[str, Any] = {}
                if name in space:
                    row |= space[name] | space[name][domain] | {"n": sum(space[name][domain]["predicted"].values())}
                if name in plane:
                    row |= plane[name] | plane[name][domain]
                rows.append(row | {"label": name, "domain": domain})
        columns = ["label", "domain", "n", *ACCURACIES, "class_mixing", "core", "hull_area", *PER_DOMAIN, *OVERLAPS]
        return pd.DataFrame(rows, columns=columns)

    def confusions(self) -> pd.DataFrame:
        """How many rows of each class in each domain the other domain's probe gives to each class."""
        rows = [
            (domain, name, answer, count)
            for domain in self["domains"]
            for name, row in self._space("classes").items()
            for answer, count in row[domain]["predicted"].items()
        ]
        return pd.DataFrame(rows, columns=["domain", "label", "predicted", "n"])

    def per_row(self) -> pd.DataFrame:
        """Each row with the probe's class for it, its margin and its nearest row in the other domain, worst first."""
        return self.measured.per_row()

    def plot(self, figure: Figure | None = None) -> Figure:
        """The embedding and the overlap matrix, and the probe's confusions. By default, a pyplot figure."""
        with styled():
            if figure is None:
                figure = pyplot.figure()
            draw_score(figure, self.record, self.embedding, self.confusions(), key=natural)
        return figure

    def save(self, folder: str | Path) -> None:
        """Write the record, the tables and the plot: all of them or none. Existing files are never replaced."""
        write_all(Path(folder), self.files())

    def files(self) -> dict[str, bytes]:
        tables = (self.to_frame(), self.per_class(), self.confusions(), self.per_row(), self.embedding)
        with styled():
            plots = [rendered(self.plot(Figure()), kind) for kind in ("svg", "png")]
        return dict(zip(FILES, [f"{self.to_json()}\n".encode(), *map(csv, tables), *plots], strict=True))

    def __repr__(self) -> str:
        return self._page().text()

    def _repr_html_(self) -> str:
        return self._page().html()

    def direction(self, tested: str) -> str:
        """Such as "sketch to photo"."""
        first, second = self["domains"]
        return f"{second if tested == first else first} to {tested}"

    def _space(self, key: str) -> dict[str, Any]:
        return (self["full_space"] or {}).get(key, {})

    def _space_rows(self) -> list[dict[str, Any]]:
        def row(measure: str, domain: str, entries: dict[str, Any]) -> dict[str, Any]:
            entry = entries.get(measure) or {}
            low, high = entry.get("interval") or (None, None)
            reason = entries.get(f"{measure}_reason", self.record.get("full_space_reason", ""))
            return {"measure": measure, "domain": domain, **entry, "low": low, "high": high, "reason": reason}

        rows = [row(key, "", self["full_space"] or {}) for key in ALL_MEASURES]
        return rows + [row(key, *direction) for key in ACCURACIES for direction in self._space("directions").items()]

    def _plane_rows(self) -> list[dict[str, Any]]:
        def row(measure: str, domain: str) -> dict[str, Any]:
            sections = {"value": self.record} | {name: self[name] or {} for name in ("spread", "chance", "ceiling")}
            if domain:
                sections = {name: section.get(measure, {}) for name, section in sections.items()}
            found = {name: section.get(domain or measure) for name, section in sections.items()}
            reason = sections["value"].get(f"{domain or measure}_reason", "")
            return {"measure": measure, "domain": domain, **found, "reason": reason}

        rows = [row(key, "") for key in (*OVERLAPS, "pooled_overlap_per_point")]
        return rows + [row(key, name) for key in PER_DOMAIN for name in self["domains"]]

    def _page(self) -> Page:
        title = (
            f"{' against '.join(self['domains'])}: {self['points']['used']:,} points, {self['dimensions']:,} features"
        )
        reasons = [row["reason"] for row in self._space_rows() + self._plane_rows()]
        for row in self["classes"].values():
            reasons += [row.get("overlap_reason"), *(row[domain].get("density_reason") for domain in self["domains"])]
        shown = [reason for reason in dict.fromkeys(reasons) if reason and reason != NOT_ASKED]
        notes = self["notes"] + [f"Some values are n/a: {reason}." for reason in shown]
        return Page(title, [self._space_grid(), self._class_grid(), self._plane_grid()], notes)

    def _space_grid(self) -> Grid:
        rows = [
            [
                f"{row['measure']}, {self.direction(row['domain'])}" if row["domain"] else row["measure"],
                number(row.get("value")),
                interval(row["low"], row["high"]),
                number(row.get("chance")),
                number(row.get("ceiling")),
            ]
            for row in self._space_rows()
        ]
        header = ["measure", "value", "95% interval", "chance", "ceiling"]
        return Grid("In the full feature space (higher is more aligned)", header, rows)

    def _class_grid(self) -> Grid:
        classes, domains = self._space("classes"), self["domains"]

        def cells(name: str, domain: str) -> list[str]:
            answers = classes[name][domain]["predicted"]
            wrong = [answer for answer in answers if answer != name]
            commonest = max(wrong, key=answers.get, default=None)
            mistake = f"{commonest} ({answers[commonest] / sum(answers.values()):.0%})" if wrong else ""
            return [number(classes[name][domain]["probe_accuracy"]), mistake]

        def worst(name: str) -> list[float]:
            return [min(classes[name][domain]["probe_accuracy"] for domain in domains), classes[name]["class_mixing"]]

        rows = [
            [name, *(cell for domain in domains for cell in cells(name, domain)), number(classes[name]["class_mixing"])]
            for name in sorted(classes, key=worst)[:MOST_CLASSES]
        ]
        header = [
            "class",
            *(cell for domain in domains for cell in (self.direction(domain), "taken for")),
            "class_mixing",
        ]
        shown = "worst first" if len(rows) == len(classes) else f"the worst {len(rows)} of {len(classes):,}"
        return Grid(f"The probe's accuracy by class ({shown})", header, rows)

    def _plane_grid(self) -> Grid:
        layouts = len(self["per_seed"]["overlap"])
        title, columns = "The paper's metrics, in 2-D", {"value": "value", "chance": "chance", "ceiling": "ceiling"}
        if layouts > 1:
            title, columns = f"{title} (mean of {layouts} UMAP seeds)", columns | {"spread": "sd over seeds"}
        rows = [
            [f"{row['measure']} {row['domain']}", *("" if row[key] is None else number(row[key]) for key in columns)]
            for row in self._plane_rows()
            if row["value"] is not None
        ]
        return Grid(title, ["measure", *columns.values()], rows)
