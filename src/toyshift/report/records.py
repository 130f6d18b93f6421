"""Reading a study's records. Runs are listed from its parameters, so a missing or stale one is an error."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from toyshift.domains import DOMAINS, Domain
from toyshift.errors import UserError
from toyshift.learn.setting import Setting
from toyshift.project import OWN_STUDY, ROOT_STUDY, find_study
from toyshift.report.intervals import Estimate, percent
from toyshift.store.packs import StoredPack, stored_packs
from toyshift.store.params import Kind, Study
from toyshift.store.schema import MeasureRecord, ProbeRecord, RunRecord
from toyshift.store.standing import Standing, differences, scoring_key, standing
from toyshift.text import listed

PAPERS_SOURCES = {"toybox", "in12", "lab", "cifar10"}
TEXT_COLUMNS = ("domain", "class", "object", "label", "group", "view", "assigned", "origin")


class NotRecordedError(UserError):
    """A run is missing, or was made with other parameters or data."""


class UntestableError(UserError):
    """A study's design does not allow a comparison."""


@dataclass(frozen=True)
class RecordedRun:
    records: Records
    setting: str
    seed: int
    table: str | None = None  # the one that needs it

    def __str__(self) -> str:
        return f"{self.setting}-{self.seed}"

    def path(self, kind: Kind, file: str) -> Path:
        return self.records.results / kind / str(self) / file

    @property
    def exists(self) -> bool:
        return self.path("runs", "record.json").exists()

    @cached_property
    def record(self) -> RunRecord:
        record = RunRecord.read(self._existing("runs", "record.json"))
        self._refuse_edits(standing(self.records.params, self.setting, record, self.records.packs).edits)
        return record

    @cached_property
    def measure(self) -> MeasureRecord:
        return self._scores("measures", MeasureRecord)

    @cached_property
    def probe(self) -> ProbeRecord:
        return self._scores("probes", ProbeRecord)

    @cached_property
    def standing(self) -> Standing:
        return standing(self.records.params, self.setting, self.record, self.records.packs)

    @cached_property
    def outdated(self) -> dict[str, str]:
        """Each part of the method that has moved on since, with what is known of the revision that the run had."""
        study = self.records.params
        found = dict(self.standing.outdated)
        for kind in set(study.kinds(self.setting)) - {"runs"}:
            with suppress(NotRecordedError):  # that is an error only where they are shown
                scores = self.measure if kind == "measures" else self.probe
                if scores.key != scoring_key(study, kind, self.path("runs", "")):
                    found["measuring"] = "earlier"
        return found

    @cached_property
    def curves(self) -> pd.DataFrame:
        return self.read("runs", "curves.csv")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self.read("runs", "predictions.csv.gz")

    @cached_property
    def answers(self) -> dict[str, pd.DataFrame]:
        """For each domain and test object: the images it got right (`part`), and all its images (`whole`)."""
        return _by_object(self.predictions.assign(part=self.predictions["correct"], whole=1), "domain")

    @cached_property
    def web_head_answers(self) -> pd.DataFrame:
        toys = self.predictions.query("domain == 'toy'")
        is_right = toys["web_head"] == np.array(self.record.web_labels)[toys["target"]]
        return _by_object(toys.assign(part=is_right, whole=1), "domain")["toy"]

    @cached_property
    def probe_answers(self) -> dict[str, pd.DataFrame]:
        """As `answers`, for each score of the probes. Empty for records that hold only the totals."""
        return _by_object(self.read("probes", "answers.csv.gz"), "score") if self.probe.answers else {}

    def read(self, kind: Kind, file: str) -> pd.DataFrame:
        path = self._existing(kind, file)
        try:
            table = pd.read_csv(path, dtype=dict.fromkeys(TEXT_COLUMNS, object), na_filter=False)
        except (ValueError, EOFError, OSError) as error:
            raise UserError(f"{path} is damaged: {error}") from error
        for column in table.columns.intersection(TEXT_COLUMNS):  # the mark that keeps a spreadsheet from running text
            table[column] = table[column].str.removeprefix("'")
        return table

    def fault(self, what: str, *options: str) -> NotRecordedError:
        study = self.records.params
        part = ["--table", self.table] if self.table else ["--settings", self.setting]
        if self.seed not in Study.load(study.folder).holding(self.setting).seeds:
            part += ["--seeds", *map(str, study.seeds)]
        return NotRecordedError(
            f"The run {self} of {study.study} {what}. Make it with: {study.command(*part, *options)}"
        )

    def _scores[Scores: (MeasureRecord, ProbeRecord)](self, kind: Kind, form: type[Scores]) -> Scores:
        """All NaN for a setting that the study does not list for this."""
        if kind not in self.records.params.kinds(self.setting):
            return form()
        scores = form.read(self._existing(kind, "record.json"))
        if scores.run != self.record.training:
            raise self.fault(f"has {kind} of an earlier training")
        self._refuse_edits(differences(scores.options, self.records.params.options(kind)))
        return scores

    def _existing(self, kind: Kind, file: str) -> Path:
        if not (path := self.path(kind, file)).is_file():
            raise self.fault(f"is missing ({kind}/{self}/{file})")
        return path

    def _refuse_edits(self, edits: list[str]) -> None:
        if edits:
            raise self.fault(f"disagrees with params.yaml ({'; '.join(edits)})")


Getter = Callable[[RecordedRun], Any]  # such as `lambda run: run.measure.density.toy`


def _by_object(table: pd.DataFrame, kind: str) -> dict[str, pd.DataFrame]:
    kinds, objects = table[kind].to_numpy(), (table["class"] + "/" + table["object"]).to_numpy()
    found = {}
    for name in pd.unique(kinds):
        rows = kinds == name
        places, names = pd.factorize(objects[rows])
        sums = {column: np.bincount(places, table[column].to_numpy()[rows]) for column in ("part", "whole")}
        found[name] = pd.DataFrame(sums, pd.Index(names, dtype=object))
    return found


@dataclass(frozen=True)
class Runs:
    """One setting, over seeds: a row of a table."""

    each: list[RecordedRun]

    @property
    def name(self) -> str:
        return self.each[0].setting

    @property
    def begun(self) -> bool:
        return any(run.exists for run in self.each)

    @property
    def whole(self) -> bool:
        return all(run.exists for run in self.each)

    @cached_property
    def alike(self) -> list[RecordedRun]:
        """The runs, checked to be of one method, which a mean over them needs."""
        first = self.each[0]
        for run in self.each:
            what = f"was not made by the same revision or search as {first}, so the two cannot be averaged"
            if (first.standing.outdated, first.record.chosen) != (run.standing.outdated, run.record.chosen):
                raise run.fault(what, "--retrain")
            if first.outdated != run.outdated:  # it needs only measuring again
                raise run.fault(what)
        return self.each

    @property
    def records(self) -> list[RunRecord]:
        return [run.record for run in self.alike]

    @property
    def setting(self) -> Setting:
        return self.records[0].setting

    def values(self, get: Getter) -> np.ndarray:
        """One value of each run; NaN where it is undefined."""
        return np.array([get(run) for run in self.alike], dtype=float)

    def mean(self, get: Getter) -> float:
        """NaN if any seed's value is undefined: never a mean over fewer seeds."""
        return float(self.values(get).mean())

    def percent(self, test_set: str, seeds: list[pd.DataFrame], least: float = 0) -> Estimate:
        """With the kind of interval that the study has chosen."""
        method, rotation = self.each[0].records.params.intervals, self._rotation() if test_set == "toy" else 0
        return replace(percent(test_set, seeds, least), method=method, rotation=rotation)

    def _rotation(self) -> float:
        if self.setting.split != "rotated" or "toy" not in self.setting.domains:
            return 0
        data, tested = self.records[0].data["toy"], {name for run in self.each for name in run.answers["toy"].index}
        others = max(data.train_objects, len(tested) - data.test_objects)  # with `objects`, only some of them train
        return data.test_objects / others

    def accuracy(self, domain: Domain) -> Estimate | None:
        if domain not in self.records[0].accuracy:
            return None
        return self.percent(domain, [run.answers[domain] for run in self.each])

    def tested_classes(self, domain: Domain) -> list[str]:
        return sorted({name.partition("/")[0] for name in self.each[0].answers[domain].index})

    def class_accuracy(self, domain: Domain, label: str) -> Estimate:
        seeds = [run.answers[domain] for run in self.alike]
        return self.percent(domain, [objects[objects.index.str.startswith(f"{label}/")] for objects in seeds])

    def web_head_on_toys(self) -> Estimate:
        """With two heads: how often the web head gives a toy the label that its class has on the web."""
        return self.percent("toy", [run.web_head_answers for run in self.alike])

    def probed(self, score: str) -> Estimate | None:
        """One score of the probes, in percent."""
        if not all(score in run.probe_answers for run in self.each):
            return None
        test_set = "web" if score.startswith("web") else "toy"
        least = -100 if score == "view_neighbour" else 0  # that one is a difference from chance
        return self.percent(test_set, [run.probe_answers[score] for run in self.each], least)

    def over_seeds(self, get: Getter) -> Estimate | None:
        """None if any seed's value is undefined."""
        values = self.values(get)
        return None if np.isnan(values).any() else Estimate(values)

    def points(self, domain: Domain) -> float:
        """The mean size of a measured cluster."""
        sizes = [pair[domain].n for run in self.each for pair in run.measure.classes.values() if pair[domain].n]
        return float(np.mean(sizes)) if sizes else np.nan


@dataclass(frozen=True)
class Records:
    """A study's records, as `toyshift.load` gives them."""

    params: Study

    @property
    def name(self) -> str:
        return self.params.study

    @cached_property
    def results(self) -> Path:
        return self.params.results

    @cached_property
    def packs(self) -> dict[str, StoredPack]:
        return stored_packs(self.params)

    @cached_property
    def optional(self) -> Records | None:
        return Records(self.params.optional) if self.params.optional else None

    def holding(self, setting: str) -> Records:
        """Its optional part if the setting is there, or else itself."""
        return self.optional if self.optional and setting in self.optional.params.settings else self

    def rows(self, table: str) -> list[Runs]:
        if self.optional and table in self.optional.params.tables:
            return self.optional.rows(table)
        if not self.params.tables.get(table):
            raise UserError(f"The study {self.name} has no table {table!r}.")
        return [self._runs(setting, table) for setting in self.params.tables[table]]

    def rows_of(self, settings: Iterable[str]) -> list[Runs]:
        rows = []
        for name in settings:
            part = self.holding(name)
            rows.append(part._runs(name, next((t for t, names in part.params.tables.items() if name in names), None)))
        return rows

    def needed(self, *settings: str) -> list[Runs]:
        """The rows of settings that a claim's test cannot do without."""
        if not settings or not set(settings) <= set(self.params.settings):
            raise UntestableError("the study lacks the settings")
        return self.rows_of(settings)

    @cached_property
    def _opened(self) -> dict[tuple[str, str | None], Runs]:
        return {}

    def _runs(self, setting: str, table: str | None) -> Runs:
        """Kept, so that tables which share a run read it once."""
        runs = Runs([RecordedRun(self, setting, seed, table) for seed in self.params.seeds])
        return self._opened.setdefault((setting, table), runs)

    @property
    def stand_in(self) -> bool:
        return not {pack.get("source") for pack in self.params.packs.values()} <= PAPERS_SOURCES

    @cached_property
    def begun(self) -> bool:
        return any((self.results / "runs").glob("*/record.json"))

    @cached_property
    def summary(self) -> str:
        """The data, scale and seeds of all that is recorded for its tables."""
        whole = []
        for runs in self.rows_of(dict.fromkeys(name for names in self.params.tables.values() for name in names)):
            with suppress(NotRecordedError):
                whole += [runs] if runs.records else []
        lack = "No setting has current records of every seed." if self.begun else "Not run."
        return self.describe(whole) if whole else f"{self.name} ({self.params.title}). {lack}"

    def describe(self, rows: list[Runs]) -> str:
        """The data, scale and seeds behind these rows."""
        records = [record for row in rows for record in row.records]
        recipes = [record.setting.recipe for record in records]
        parts, sizes = [], []
        for domain in DOMAINS:
            if not (data := [record.data[domain] for record in records if domain in record.data]):
                continue
            trained = [entry.train_images for entry in data if entry.train_images]
            tested = f"{_span(entry.test_images for entry in data)} test images"
            if any(entry.test_objects < entry.test_images for entry in data):
                tested += f" of {_span(entry.test_objects for entry in data)} objects"
            titles = " or ".join(sorted({entry.title for entry in data}))
            training = f"{_span(trained)} training images" if trained else "not trained on"
            parts.append(f"{self.params.heading(domain)}: {titles}, {training}, {tested}.")
            sizes += [entry.size for entry in data]
        if encoders := sorted({recipe.encoder for recipe in recipes if recipe.encoder}):
            parts.append(f"Frozen encoder: {' or '.join(encoders)}.")
        seeds = [run.seed for run in rows[0].each]
        parts.append(
            f"{len(records[0].classes)} classes, {_span(sizes)} px, width {_span(r.width for r in recipes)}, "
            f"{_span(r.steps for r in recipes)} steps, {'seeds' if seeds[1:] else 'seed'} {', '.join(map(str, seeds))}."
        )
        if outdated := [row for row in rows if row.each[0].outdated]:
            changed = " and ".join(sorted({part for row in outdated for part in row.each[0].outdated}))
            parts.append(f"OUTDATED by an upgrade of {changed}: {listed(row.name for row in outdated)}.")
        if self.name == OWN_STUDY:
            parts.append("Your images, not the papers' data.")
        elif self.stand_in:
            parts.append("Stand-in data, not the papers' own.")
        return " ".join([f"{self.name} ({self.params.title}).", *parts])


def load(study: str | Path = ROOT_STUDY, seeds: Iterable[int] | None = None) -> Records:
    """The records of a study, given by name or by folder; with `seeds`, of those in place of the listed ones."""
    return Records(Study.load(find_study(str(study))).with_seeds(seeds))


def summaries(studies: Iterable[Records]) -> str:
    return "\n".join(study.summary for study in studies)


def _span(values: Iterable[int]) -> str:
    numbers = list(values)
    low, high = min(numbers), max(numbers)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
