"""A study: one params.yaml, checked, and where its files go."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, model_validator

from toyshift.domains import Domain, are_distinct
from toyshift.errors import UserError
from toyshift.learn.setting import ALIGNMENTS, Setting
from toyshift.measure.options import ProbeOptions, RunOptions
from toyshift.project import OWN_STUDY, read_params

Kind = Literal["runs", "measures", "probes"]  # what a run leaves; each has a folder in results/ and in artifacts/
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]  # names enter paths and commands
OPTIONAL_KEYS = ("settings", "tables", "measured", "probed", "seeds", "measure", "probe")


class Study(BaseModel, frozen=True, extra="forbid"):
    folder: Path
    study: Name
    title: str
    names: dict[Domain, str] = {"toy": "toy", "web": "web"}  # of the domains, in tables and plots; records keep these
    root: Path  # from the folder to the one that holds results/
    seeds: list[NonNegativeInt] = Field(min_length=1)
    packs: dict[Name, dict[str, Any]]
    matched: bool = False  # toy and web are folders, packed together: shared classes only, and no image in both
    recipes: dict[str, Any] = {}  # what a setting's `recipe` or `search` names with `from`
    settings: dict[Name, Setting]
    measured: list[Name] = []  # settings whose alignment is measured
    probed: list[Name] = []  # settings whose features are probed
    measure: RunOptions = RunOptions()
    probe: ProbeOptions = ProbeOptions()
    tables: dict[Name, list[Name]]
    # Part of a study's tests, so one that never named it keeps the kind that it began with.
    intervals: Literal["summed", "crossed"] = "summed"
    round: Literal[1, 2] = 1  # whose tests judge the claims
    analyses: dict[Name, str] | list[Name] = []  # for dvc.yaml
    slurm: dict[str, Any] = {}
    optional: Study | None = None  # more experiments on the same packs, which run only when they are named

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, params: dict[str, Any]) -> dict[str, Any]:
        recipes, settings = params.get("recipes", {}), params["settings"]
        if isinstance(recipes, dict) and isinstance(settings, dict):  # else their fields say what is wrong
            settings = {name: _with_recipes(row, recipes) for name, row in settings.items()}
        params = {"matched": params["study"] == OWN_STUDY} | params | {"settings": settings}
        return params | {"optional": _optional(params)}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        listed = {*self.measured, *self.probed, *(name for names in self.tables.values() for name in names)}
        if unknown := listed - set(self.settings):
            raise ValueError(f"{', '.join(sorted(unknown))} is listed, but is not a row of settings")
        if unmeasured := set(self.measure.audited) - set(self.measured):
            raise ValueError(f"{', '.join(sorted(unmeasured))} is audited, but is not listed under measured")
        if not are_distinct(self.names.values()):
            raise ValueError("names needs two different names, as in {toy: sketches, web: photos}")
        if (extra := self.optional) and (
            twice := self.settings.keys() & extra.settings.keys() or self.tables.keys() & extra.tables.keys()
        ):
            raise ValueError(f"{min(twice)} is named both under optional and outside it")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is listed twice")
        if bare := [name for name in self.measured + self.probed if not self.settings[name].recipe.points]:
            raise ValueError(f"{bare[0]} is measured or probed, so its recipe needs points above 0")
        if self.measured and not {"toy", "web"} <= set(self.packs):
            raise ValueError("measuring alignment needs a toy pack and a web pack")
        if self.matched and {self.packs.get(name, {}).get("source") for name in ("toy", "web")} != {"folders"}:
            raise ValueError("the toy and web packs are not both folders, so set matched: false")
        for name, setting in self.settings.items():
            if setting.alignment not in ALIGNMENTS:  # here, so that the record of a loss that has gone still opens
                raise ValueError(f"{name} has the alignment {setting.alignment}; choose from {', '.join(ALIGNMENTS)}")
            if lacking := set(setting.domains) - set(self.pack_names(name)):
                raise ValueError(f"{name} trains on the {lacking.pop()} domain, for which there is no pack")
            setting.trials()  # a bad grid should fail now, not on a cluster
        named = {(setting.toy_pack, setting.split): name for name, setting in self.settings.items()}
        for pack in self.packs:
            if (rotated := named.get((pack, "rotated"))) and (fixed := named.get((pack, "object"))):
                raise ValueError(f"{rotated} has split: rotated and {fixed} has not, so they would test different toys")
        return self

    @model_validator(mode="after")
    def _shows_convergence(self) -> Self:
        """The second round withholds a verdict without curves, which only another training could add."""
        for name, setting in self.settings.items() if self.round == 2 else ():
            recipe = setting.recipe
            if not recipe.evaluations or recipe.evaluations % 5:
                raise ValueError(f"round 2 needs accuracy after each fifth: give {name} evaluations: 5, or a multiple")
            if setting.objective == "supcon" and not recipe.curve_images:
                raise ValueError(f"round 2 needs a curve of SupCon's encoder: give {name} curve_images, such as 100")
        return self

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.of(read_params(folder), folder)

    @classmethod
    def of(cls, params: dict[str, Any], folder: Path) -> Self:
        try:
            return cls.model_validate(params | {"folder": folder.resolve()})
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".lstrip(": ") for fault in error.errors()]
            distinct = list(dict.fromkeys(fault.replace("Value error, ", "") for fault in faults))
            raise UserError("\n  ".join([f"{folder / 'params.yaml'} has faults:", *distinct[:10]])) from error

    def with_seeds(self, seeds: Iterable[int] | None) -> Self:
        if not (chosen := list(dict.fromkeys(seeds or ()))):
            return self
        return self.model_copy(update={"seeds": chosen, "optional": self.optional and self.optional.with_seeds(chosen)})

    @property
    def every_setting(self) -> list[str]:
        """The optional ones too."""
        return [*self.settings, *(self.optional.settings if self.optional else ())]

    def holding(self, setting: str) -> Study:
        """Its optional part if the setting is there, or else itself."""
        return self.optional if self.optional and setting in self.optional.settings else self

    @property
    def results(self) -> Path:
        return (self.folder / self.root).resolve() / "results" / self.study

    @property
    def artifacts(self) -> Path:
        return self.folder / "artifacts"

    @property
    def encodings(self) -> Path:
        return self.artifacts / "encodings"

    def receipt(self, run: str) -> Path:
        """Exists if the run was trained again here, and gave the very numbers that results/ held."""
        return self.artifacts / "repeated" / f"{run}.json"

    def command(self, *options: str) -> str:
        """The command that runs it, for messages. A checkout's own studies go by name."""
        root = self.results.parents[1]
        by_name = (root / "studies").is_dir() and self.folder in (root, root / "studies" / self.study)
        return shlex.join(["toyshift", "run", "--study", self.study if by_name else str(self.folder), *options])

    def heading(self, domain: Domain) -> str:
        """A domain's name where a capital is due. A user's own stays as it was written."""
        return domain.capitalize() if self.names[domain] == domain else self.names[domain]

    def label(self, setting: str) -> str:
        """A setting's name for a reader, to whom `toy` and `web` mean nothing once the domains have other names."""
        first, *others = self.settings[setting].domains
        is_renamed = setting == first != self.names[first]
        return f"{self.names[first]} only" if is_renamed and not others else setting

    def pack_names(self, setting: str) -> dict[Domain, str]:
        names: dict[Domain, str] = {"toy": self.settings[setting].toy_pack, "web": "web"}
        return {domain: name for domain, name in names.items() if name in self.packs}

    def kinds(self, setting: str) -> list[Kind]:
        listed: dict[Kind, Iterable[str]] = {"runs": self.settings, "measures": self.measured, "probes": self.probed}
        return [kind for kind, settings in listed.items() if setting in settings]

    def options(self, kind: Kind) -> RunOptions | ProbeOptions:
        return self.measure if kind == "measures" else self.probe


def _optional(params: dict[str, Any]) -> dict[str, Any] | None:
    """The parameters of a second study, which takes from the first all but its settings and tables."""
    if (own := params.get("optional")) is None:
        return None
    if not isinstance(own, dict) or set(own) - set(OPTIONAL_KEYS):
        raise ValueError(f"optional can have only the keys {', '.join(OPTIONAL_KEYS)}")
    shared: dict[str, Any] = params | {"settings": {}, "tables": {}, "measured": [], "probed": [], "optional": None}
    shared["round"] = 1  # no claim is tested on it
    if isinstance(measure := shared.get("measure"), dict):
        shared["measure"] = measure | {"audited": []}
    return shared | own


def _with_recipes(row: Any, recipes: dict[str, Any]) -> Any:
    if not isinstance(row, dict):
        return row
    return row | {key: _inherited(row[key], recipes, ()) for key in ("recipe", "search") if key in row}


def _inherited(values: Any, recipes: dict[str, Any], passed: tuple[str, ...]) -> Any:
    """The values, over those of the recipe that they name with `from`. YAML's anchors would defeat `dvc exp run -S`."""
    if not isinstance(values, dict) or "from" not in values:
        return values
    own = dict(values)
    name = str(own.pop("from"))
    if not isinstance(recipes.get(name), dict):
        raise ValueError(f"from: {name} names no row of recipes")
    if name in passed:
        raise ValueError(f"the recipe {name} comes from itself")
    return _inherited(recipes[name], recipes, (*passed, name)) | own
