"""Reading a study's records. Runs are listed from its parameters, so a missing or stale one is an error."""

import shlex
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from toyshift.domains import DOMAINS
from toyshift.errors import UserError
from toyshift.files import read_json, run_digest
from toyshift.project import OWN_STUDY
from toyshift.report.intervals import Estimate, percent

PAPERS_SOURCES = {"toybox", "in12", "lab", "cifar10"}
TEXT_COLUMNS = ("domain", "class", "object", "label", "group", "view")


class NotRecordedError(UserError):
    """A run is missing, or was made with other parameters."""


class UntestableError(UserError):
    """A study's design does not allow a comparison."""


def differences(recorded: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    """Where two settings disagree. A parameter that is newer than one of them does not count."""
    found = []
    for key, value in recorded.items():
        if key == "recipe":
            found += differences(value, wanted[key])
        elif value != wanted.get(key, value):
            found.append(f"{key} is {value}, not {wanted[key]}")
    return found


@dataclass(frozen=True)
class Run:
    study: "Records"
    setting: str
    seed: int
    table: str | None = None  # the one that needs it

    def __str__(self) -> str:
        return f"{self.setting}-{self.seed}"

    def path(self, kind: str, file: str) -> Path:
        return self.study.results / kind / str(self) / file

    @cached_property
    def record(self) -> dict[str, Any]:
        record = read_json(self._existing("runs", "record.json"))
        wanted = self.study.params["settings"][self.setting]
        chosen = record["search"]["chosen"] if record["search"] else {}
        self._agree(record["setting"], wanted | {"recipe": wanted["recipe"] | chosen})
        return record

    @cached_property
    def measure(self) -> dict[str, Any]:
        return self._scored("measures", "measured", "measure")

    @cached_property
    def probe(self) -> dict[str, Any]:
        return self._scored("probes", "probed", "probe")

    @cached_property
    def answers(self) -> dict[str, pd.DataFrame]:
        """For each domain and test object: the images it got right (`part`), and all its images (`whole`)."""
        table = self.read("runs", "predictions.csv.gz")
        return _by_object(table.assign(part=table["correct"], whole=1), "domain")

    @cached_property
    def probe_answers(self) -> dict[str, pd.DataFrame]:
        """The same for each score of the probes. Empty for records that hold only the totals."""
        return _by_object(self.read("probes", "answers.csv.gz"), "score") if self.probe.get("answers") else {}

    def read(self, kind: str, file: str) -> pd.DataFrame:
        path = self._existing(kind, file)
        try:
            return pd.read_csv(path, dtype=dict.fromkeys(TEXT_COLUMNS, object), na_filter=False)
        except (ValueError, EOFError, OSError) as error:
            raise UserError(f"{path} is damaged: {error}") from error

    def _scored(self, kind: str, listed: str, options: str) -> dict[str, Any]:
        """Empty for a setting that the study does not list for this."""
        if self.setting not in self.study.params[listed]:
            return {}
        record = read_json(self._existing(kind, "record.json"))
        if record["run"] != run_digest(self.record):
            raise self._fault(f"has {kind} of an earlier training")
        self._agree(record["options"], self.study.params[options])
        return record

    def _existing(self, kind: str, file: str) -> Path:
        if not (path := self.path(kind, file)).is_file():
            raise self._fault(f"is missing ({kind}/{self}/{file})")
        return path

    def _agree(self, recorded: dict[str, Any], wanted: dict[str, Any]) -> None:
        if found := differences(recorded, wanted):
            raise self._fault(f"disagrees with params.yaml ({'; '.join(found)})")

    def _fault(self, what: str) -> NotRecordedError:
        part = f"--table {self.table}" if self.table else f"--settings {self.setting}"
        command = f"toyshift run --study {shlex.quote(self.study.address)} {part}"
        if self.study.name == OWN_STUDY:
            folders = [self.study.params["packs"][domain]["path"] for domain in DOMAINS]
            command = shlex.join(["toyshift", "study", *folders, "--out", str(self.study.folder)])
        return NotRecordedError(f"The run {self} of {self.study.name} {what}. Make it with: {command}")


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

    each: list[Run]

    @property
    def name(self) -> str:
        return self.each[0].setting

    @property
    def setting(self) -> dict[str, Any]:
        return self.each[0].record["setting"]

    def values(self, kind: str, *keys: str | int) -> np.ndarray:
        """One value of each run's `record`, `measure` or `probe`; NaN where it is undefined."""
        found = []
        for run in self.each:
            value = getattr(run, kind)
            for key in keys:
                value = value.get(key) if isinstance(value, dict) else value[key] if value else None
            found.append(value)
        return np.array(found, dtype=float)

    def mean(self, kind: str, *keys: str | int) -> float:
        """NaN if any seed's value is undefined: never a mean over fewer seeds."""
        return float(self.values(kind, *keys).mean())

    def accuracy(self, domain: str) -> Estimate | None:
        if domain not in self.each[0].record["accuracy"]:
            return None
        return percent(domain, [run.answers[domain] for run in self.each])

    def probed(self, score: str) -> Estimate | None:
        """One score of the probes, in percent."""
        if not all(score in run.probe_answers for run in self.each):
            return None
        test_set, least = "web" if score.startswith("web") else "toy", -100 * (score == "view_neighbour")
        return percent(test_set, [run.probe_answers[score] for run in self.each], least)

    def over_seeds(self, kind: str, *keys: str | int) -> Estimate | None:
        """None if any seed's value is undefined."""
        values = self.values(kind, *keys)
        return None if np.isnan(values).any() else Estimate(values)

    def points(self, domain: str) -> float:
        """The mean size of a measured cluster."""
        classes = [entry for run in self.each for entry in (run.measure.get("classes") or {}).values()]
        return float(np.mean([n for entry in classes if (n := entry.get(domain, {}).get("n"))] or [np.nan]))


@dataclass(frozen=True)
class Records:
    """A study's records. `params` has every default filled in: `Study.load(folder).model_dump(mode="json")`."""

    params: dict[str, Any]

    @property
    def name(self) -> str:
        return self.params["study"]

    @property
    def folder(self) -> Path:
        return Path(self.params["folder"])

    @cached_property
    def results(self) -> Path:
        return (self.folder / self.params["root"]).resolve() / "results" / self.name

    @property
    def address(self) -> str:
        """What to give `--study`: a checkout's own studies go by name."""
        return self.name if (self.results.parents[1] / "studies").is_dir() else str(self.folder)

    def rows(self, table: str) -> list[Runs]:
        if not self.params["tables"].get(table):
            raise UserError(f"The study {self.name} has no table {table!r}.")
        return [self._runs(setting, table) for setting in self.params["tables"][table]]

    def rows_of(self, settings: Iterable[str]) -> list[Runs]:
        tables = self.params["tables"]
        return [self._runs(name, next((t for t in tables if name in tables[t]), None)) for name in settings]

    def needed(self, *settings: str) -> list[Runs]:
        """The rows of settings that a claim's test cannot do without."""
        if not settings or not set(settings) <= set(self.params["settings"]):
            raise UntestableError("the study lacks the settings")
        return self.rows_of(settings)

    @cached_property
    def _opened(self) -> dict[tuple[str, str | None], Runs]:
        return {}

    def _runs(self, setting: str, table: str | None) -> Runs:
        """Kept, so that tables which share a run read it once."""
        runs = Runs([Run(self, setting, seed, table) for seed in self.params["seeds"]])
        return self._opened.setdefault((setting, table), runs)

    @property
    def stand_in(self) -> bool:
        return not {pack.get("source") for pack in self.params["packs"].values()} <= PAPERS_SOURCES

    @cached_property
    def begun(self) -> bool:
        return any((self.results / "runs").glob("*/record.json"))

    @cached_property
    def summary(self) -> str:
        """The data, scale and seeds of all that is recorded for its tables."""
        whole = []
        for runs in self.rows_of(dict.fromkeys(name for names in self.params["tables"].values() for name in names)):
            with suppress(NotRecordedError):
                whole += [runs] if all(run.record for run in runs.each) else []
        return self.describe(whole) if whole else f"{self.name} ({self.params['title']}). Not run."

    def describe(self, rows: list[Runs]) -> str:
        """The data, scale and seeds behind these rows."""
        records = [run.record for row in rows for run in row.each]
        recipes = [record["setting"]["recipe"] for record in records]
        parts, sizes = [], []
        for domain in DOMAINS:
            if not (data := [record["data"][domain] for record in records if domain in record["data"]]):
                continue
            trained = [entry["train_images"] for entry in data if entry["train_images"]]
            tested = f"{_span(entry['test_images'] for entry in data)} test images"
            if any(entry["test_objects"] < entry["test_images"] for entry in data):
                tested += f" of {_span(entry['test_objects'] for entry in data)} objects"
            titles = " or ".join(sorted({entry["title"] for entry in data}))
            training = f"{_span(trained)} training images" if trained else "not trained on"
            parts.append(f"{domain.capitalize()}: {titles}, {training}, {tested}.")
            sizes += [entry["size"] for entry in data]
        seeds = self.params["seeds"]
        parts.append(
            f"{len(records[0]['classes'])} classes, {_span(sizes)} px, width {_span(r['width'] for r in recipes)}, "
            f"{_span(r['steps'] for r in recipes)} steps, seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}."
        )
        if self.name == OWN_STUDY:
            parts.append("Your images, not the papers' data.")
        elif self.stand_in:
            parts.append("Stand-in data, not the papers' own.")
        return " ".join([f"{self.name} ({self.params['title']}).", *parts])


def summaries(studies: Iterable[Records]) -> str:
    return "\n".join(study.summary for study in studies)


def _span(values: Iterable[int]) -> str:
    low, *_, high = sorted(list(values) * 2)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
