"""What the notebooks share: finding the recorded studies, showing tables, and handing values to the article."""

import json
import os
import re
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from IPython.display import Markdown, display
from tabulate import tabulate

from toyshift import load, project
from toyshift.report import tables
from toyshift.report.intervals import Estimate
from toyshift.report.records import NotRecordedError, Records, Runs
from toyshift.report.table import Table, shown


@cache
def studies() -> dict[str, Records]:
    """Every study but the demo. `toybox` comes first, and the stand-ins before CIFAR-10."""
    found = [load(folder) for name, folder in project.studies().items() if name != project.ROOT_STUDY]
    found.sort(key=lambda study: (study.name != "toybox", "toy" not in study.params.packs))
    return {study.name: study for study in found}


@cache
def _built(name: str, table: str) -> Table | str:
    """A study's table, or why there is none."""
    study = studies().get(name) or load(name)
    if table not in tables.available(study):
        return ""
    try:
        return tables.build(study, table)
    except NotRecordedError as error:
        needed = study.rows_of(tables.find(study, table).settings)
        return f"{name}: incomplete. {error}" if any(runs.begun for runs in needed) else f"{name}: not run."


def recorded(*wanted: str) -> dict[str, Records]:
    """The studies that have every run of these tables."""
    return {name: study for name, study in studies().items() if all(isinstance(_built(name, t), Table) for t in wanted)}


def second_round() -> dict[str, Records]:
    return {name: study for name, study in studies().items() if study.begun and study.params.round == 2}


def last_round(name: str, among: Container[str]) -> str:
    """The study's second round if that is among these, or else itself."""
    return f"{name}-2" if f"{name}-2" in among else name


def latest[Value](by_study: dict[str, Value]) -> dict[str, Value]:
    """Without the studies whose second round is here too."""
    return {name: value for name, value in by_study.items() if last_round(name, by_study) == name}


def finished(study: Records, settings: Iterable[str]) -> dict[str, Runs]:
    """Those of these settings that have every run and its measures."""
    found = {}
    for runs in study.rows_of(name for name in settings if name in study.params.settings):
        with suppress(NotRecordedError):
            if all(run.measure for run in runs.alike):
                found[runs.name] = runs
    return found


def rows(study: Records, table: str) -> list[dict]:
    return _built(study.name, table).rows


def one(found: list[dict], **wanted) -> dict:
    """The first row with these values, or an empty one."""
    return next((row for row in found if wanted.items() <= row.items()), {})


def escaped(text: str) -> str:
    """Markdown that shows this text and does nothing else."""
    return re.sub(r"([\\`*_{}\[\]<>#|$@~^&])", r"\\\1", " ".join(text.split()))


def _markdown(lines: list[list[str]], header: list[str]) -> str:
    cells = [[escaped(cell) for cell in line] for line in lines]
    return tabulate(cells, [escaped(label) for label in header], "pipe", disable_numparse=True)


def show_rows(found: list[dict]) -> None:
    """Rows of text as a table, whose header is their keys."""
    header = list(dict.fromkeys(key for row in found for key in row))
    lines = [[str(row.get(key, "–")) for key in header] for row in found]
    display(Markdown(_markdown(lines, header) if found else "No study has recorded this."))


def show_table(table: str, *names: str) -> None:
    """One of `toyshift table`'s tables, for each study that has it, under the command that prints it."""
    parts, legends = [], []
    for name in names or studies():
        built = _built(name, table)
        if isinstance(built, Table):
            header = [f"{column.group}: {column.label}".strip(": ") for column in built.shown]
            parts += [f"`toyshift table {table} --study {name}`", _markdown(built.cells(built.shown), header)]
            parts.append(f"<small>{escaped(built.source)}</small>")
            legends.append(built.legend)
        elif built:
            parts.append(f"*{escaped(built)}*")
    display(Markdown("\n\n".join([*parts, escaped(max(legends, key=len, default=""))])))


def keep(file: str, text: str) -> None:
    """Leave a file for the article. Only the pipeline does, so trying things in Jupyter changes nothing."""
    if folder := os.environ.get("TOYSHIFT_KEEP"):
        (Path(folder) / file).write_text(text, encoding="utf-8", newline="\n")


def quote(notebook: str, by_study: dict[str, dict]) -> None:
    """Show and keep the values that the article quotes, and the checks (true or false) that guard its sentences.

    The article reaches one as NOTEBOOK.STUDY.KEY. The two leading studies with toys are also `first` and `second`,
    each in its last round, with a `mark` for the second. A check is true of `all` if it is of every study that can
    make it.
    """

    def plain(value):
        if isinstance(value, Estimate):
            return shown(value, "+.1f")
        return value if isinstance(value, str) else bool(value)

    values = {name: {key: plain(value) for key, value in found.items()} for name, found in by_study.items()}
    keys = list(dict.fromkeys(key for found in values.values() for key in found))
    show_rows([{"": key} | {name: found.get(key, "–") for name, found in values.items()} for key in keys])

    checks = {key: [found[key] for found in values.values() if isinstance(found.get(key), bool)] for key in keys}
    leading = [name for name, study in studies().items() if study.begun and "toy" in study.params.packs]
    for place, name in zip(("first", "second"), leading, strict=False):
        last = last_round(name, values)
        values[place] = values.get(last, {}) | {"name": name, "mark": "" if last == name else "‡"}
    values["all"] = {key: all(made) for key, made in checks.items() if made}
    keep("values.yml", json.dumps({notebook: values}, indent=1, ensure_ascii=False) + "\n")
