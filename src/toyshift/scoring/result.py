"""What `score` returns: one record, as text, HTML, data frames, JSON and plots."""

import html
import json
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from tabulate import tabulate

from toyshift.data.raw import natural
from toyshift.errors import UserError
from toyshift.files import atomic, spreadsheet_safe, write_json
from toyshift.measure.fullspace import MEASURES
from toyshift.measure.plane import OVERLAPS, PER_DOMAIN

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLUMNS = ["measure", "domain", "value", "low", "high", "chance", "ceiling", "spread", "reason"]
FILES = ("score.json", "measures.csv", "classes.csv", "embedding.csv", "score.svg", "score.png")


def check_free(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file, not a folder.")
    if taken := [name for name in FILES if (folder / name).exists()]:
        raise UserError(f"{folder} already holds {', '.join(taken)}. Choose another folder, or delete them.")


@dataclass(frozen=True, repr=False, eq=False)
class Score:
    record: dict[str, Any]  # docs/measures.md describes it
    embedding: pd.DataFrame  # label, domain, group, x, y of the points used, from the first UMAP seed

    def __getitem__(self, key: str) -> Any:
        return self.record[key]

    def to_json(self) -> str:
        return json.dumps(self.record, indent=1, allow_nan=False)

    def to_frame(self) -> pd.DataFrame:
        """A row for each measure. `reason` says why a value is missing."""
        return pd.DataFrame(self._space_rows() + self._plane_rows(), columns=COLUMNS).astype(
            dict.fromkeys(COLUMNS[2:-1], float)
        )

    def per_class(self) -> pd.DataFrame:
        """A row for each class in each domain, from the first UMAP seed. A class's two rows share their overlaps."""
        rows = [
            {"label": name, "domain": domain, **row[domain], **{key: row[key] for key in OVERLAPS}}
            for name, row in self["classes"].items()
            for domain in self["domains"]
        ]
        return pd.DataFrame(rows, columns=["label", "domain", "n", "core", "hull_area", *PER_DOMAIN, *OVERLAPS])

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        """The embedding by class and by domain, and the class-by-class overlap matrix. By default, a pyplot figure."""
        from matplotlib import pyplot

        from toyshift.report.embedding import draw_embedding, draw_overlap_matrix
        from toyshift.report.style import colours, styled

        with styled():
            figure = figure or pyplot.figure()
            figure.set(size_inches=(12, 4.8), layout_engine="constrained")
            *scatters, matrix = figure.subplots(1, 3, width_ratios=(1, 1, 1.1))
            for axes, by, title in zip(scatters, ("label", "domain"), ("By class", "By domain"), strict=True):
                names = sorted(set(self.embedding[by]), key=natural)
                handles = draw_embedding(
                    axes, self.embedding, by, dict(zip(names, colours(names).values(), strict=True))
                )
                axes.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, columnspacing=1)
                axes.set_title(title)
            draw_overlap_matrix(matrix, self.record, key=natural)
            matrix.set_title("Overlap of each pair of classes")
        return figure

    def save(self, folder: str | Path) -> None:
        """Write the record, the tables and the plot. Existing files are never replaced."""
        from matplotlib.figure import Figure

        from toyshift.report.style import save

        check_free(Path(folder))
        record, measures, classes, embedding, *plots = (Path(folder) / name for name in FILES)
        write_json(record, self.record)
        for path, table in ((measures, self.to_frame()), (classes, self.per_class()), (embedding, self.embedding)):
            with atomic(path) as scratch:
                spreadsheet_safe(table).to_csv(scratch, index=False)
        for path in plots:
            save(self.plot(Figure()), path)

    def __repr__(self) -> str:
        parts = [_printable(self._title())]
        for title, header, rows in self._tables():
            cells = [list(map(_printable, row)) for row in (header, *rows)]
            align = ["left", *["right"] * (len(header) - 1)]
            parts.append(f"{title}\n{tabulate(cells, 'firstrow', disable_numparse=True, colalign=align)}")
        notes = [textwrap.fill(f"- {_printable(note)}", 100, subsequent_indent="  ") for note in self._notes()]
        return "\n\n".join([*parts, "\n".join(notes)]).rstrip()

    def _repr_html_(self) -> str:
        parts = [f"<p>{html.escape(self._title())}</p>"]
        for title, header, rows in self._tables():
            parts.append(f"<p><strong>{title}</strong></p>{tabulate(rows, header, 'html', disable_numparse=True)}")
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self._notes())
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}<ul>{notes}</ul></div>'

    def _space_rows(self) -> list[dict[str, Any]]:
        space, rows = self["full_space"] or {}, []
        for key in MEASURES:
            entry = space.get(key) or {}
            low, high = entry.get("interval") or (None, None)
            reason = space.get(f"{key}_reason", self.record.get("full_space_reason", ""))
            rows.append({"measure": key, "domain": "", **entry, "low": low, "high": high, "reason": reason})
        return rows

    def _plane_rows(self) -> list[dict[str, Any]]:
        def row(measure: str, domain: str, values: dict[str, Any], spreads: dict[str, Any]) -> dict[str, Any]:
            key = domain or measure
            reason = values.get(f"{key}_reason", "")
            return {
                "measure": measure,
                "domain": domain,
                "value": values[key],
                "spread": spreads[key],
                "reason": reason,
            }

        rows = [row(key, "", self.record, self["spread"]) for key in (*OVERLAPS, "pooled_overlap_per_point")]
        return rows + [row(key, name, self[key], self["spread"][key]) for key in PER_DOMAIN for name in self["domains"]]

    def _title(self) -> str:
        return (
            f"{' against '.join(self['domains'])}: {self['points']['used']:,} points, {self['dimensions']:,} features"
        )

    def _tables(self) -> list[tuple[str, list[str], list[list[str]]]]:
        space = [
            [
                row["measure"],
                _number(row.get("value")),
                "n/a" if row["low"] is None else f"{row['low']:.3f} to {row['high']:.3f}",
                _number(row.get("chance")),
                _number(row.get("ceiling")),
            ]
            for row in self._space_rows()
        ]
        plane = [
            [f"{row['measure']} {row['domain']}", _number(row["value"]), _number(row["spread"])]
            for row in self._plane_rows()
        ]
        classes = [
            [
                name,
                *(f"{row[domain]['core']:,} of {row[domain]['n']:,}" for domain in self["domains"]),
                *(_number(row[domain]["density"]) for domain in self["domains"]),
                _number(row["overlap_per_point"]),
            ]
            for name, row in self["classes"].items()
        ]
        layouts = len(self["per_seed"]["overlap"])
        per_domain = [f"{what} {domain}" for what in ("core", "density") for domain in self["domains"]]
        tables = [
            (
                "In the full feature space (higher is more aligned)",
                ["measure", "value", "95% interval", "chance", "ceiling"],
                space,
            ),
            (
                "The paper's metrics, in 2-D" + (f" (mean of {layouts} UMAP seeds)" if layouts > 1 else ""),
                ["measure", "value", "sd over seeds"],
                plane,
            ),
            (
                "By class" + (" (first seed)" if layouts > 1 else ""),
                ["class", *per_domain, "overlap per point"],
                classes,
            ),
        ]
        return [table for table in tables if table[2]]

    def _notes(self) -> list[str]:
        reasons = [row["reason"] for row in self._space_rows() + self._plane_rows()]
        for row in self["classes"].values():
            reasons += [row.get("overlap_reason"), *(row[domain].get("density_reason") for domain in self["domains"])]
        return self["notes"] + [f"Some values are n/a: {reason}." for reason in dict.fromkeys(reasons) if reason]


def _number(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}"


def _printable(text: str) -> str:
    """A name cannot then break a row, or send codes to the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
