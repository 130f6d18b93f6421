"""What the records hold. A value that is undefined, or that was not measured, is NaN. docs/measures.md has the rest."""

from math import nan
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ValidationError, model_validator

from toyshift.domains import Domain
from toyshift.errors import UserError
from toyshift.files import digest, read_json
from toyshift.learn.setting import Setting
from toyshift.measure.options import ProbeOptions, RunOptions

Number = Annotated[float, BeforeValidator(lambda value: nan if value is None else value)]


class Section(BaseModel, frozen=True, extra="allow"):
    @model_validator(mode="before")
    @classmethod
    def _null_takes_the_default(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {key: value for key, value in values.items() if value is not None}


class Record(Section, frozen=True):
    key: str = ""  # a hash of what made it

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(read_json(path))
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise UserError(f"{path} is damaged, or is from a later toyshift ({place}: {fault['msg']}).") from error


class ByDomain[T](Section, frozen=True):
    toy: T
    web: T

    def __getitem__(self, domain: Domain) -> T:
        return {"toy": self.toy, "web": self.web}[domain]


class Numbers(ByDomain[float], frozen=True):
    toy: float = nan
    web: float = nan


class Data(Section, frozen=True):
    """What a run saw of one domain."""

    title: str
    digest: str
    size: int
    train_images: int
    train_objects: int
    test_images: int
    test_objects: int
    test_objects_seen: int


class TrialScore(Section, frozen=True):
    values: dict[str, Any]
    validation_accuracy: dict[Domain, float] = {}  # empty if it diverged


class SearchSummary(Section, frozen=True):
    chosen: dict[str, Any]
    trials: list[TrialScore]


class Code(Section, frozen=True):
    digest: str  # the revision of training
    commit: str | None = None


class Processor(Section, frozen=True):
    device: str


class RunRecord(Record, frozen=True):
    accuracy: dict[Domain, float]
    own_head_accuracy: dict[Domain, float]
    training_accuracy: Numbers = Numbers()
    classes: list[str]
    web_labels: list[int] = []  # the class that each web class is labelled as
    data: dict[Domain, Data]
    setting: Setting  # with the values that its search chose
    search: SearchSummary | None = None
    code: Code
    hardware: Processor

    @property
    def chosen(self) -> dict[str, Any]:
        return self.search.chosen if self.search else {}

    @property
    def training(self) -> str:
        """Ties a measure to the run that it measured, which a rerun on other hardware replaces."""
        return digest(self.key, self.accuracy)


class PlaneMetrics(Section, frozen=True):
    """The paper's metrics of a 2-D layout."""

    density: Numbers = Numbers()
    share_kept: Numbers = Numbers()
    overlap: float = nan
    overlap_per_point: float = nan
    overlap_all_points: float = nan
    overlap_all_points_per_point: float = nan
    assigned_overlap_per_point: float = nan
    assigned_overlap_all_points_per_point: float = nan
    pooled_overlap_per_point: float = nan


class EachLayout(Section, frozen=True):
    density: ByDomain[list[Number]]
    overlap_all_points_per_point: list[Number]


class ClusterSize(Section, frozen=True):
    n: int


class Measured(Section, frozen=True):
    value: float = nan
    interval: tuple[Number, Number] = (nan, nan)
    chance: float = nan
    ceiling: float = nan


class FullSpace(Section, frozen=True):
    class_mixing: Measured = Measured()
    neighbour_accuracy: Measured = Measured()
    domain_mixing: Measured = Measured()
    domain_probe_error: Measured = Measured()


class Shifts(Section, frozen=True):
    distance: list[float] = []
    overlap_all_points_per_point: list[Number] = []


class Audit(Section, frozen=True):
    other_layout: PlaneMetrics = PlaneMetrics()
    half_points: PlaneMetrics = PlaneMetrics()
    other_neighbours: PlaneMetrics = PlaneMetrics()
    shifts: Shifts = Shifts()


class MeasureRecord(Record, PlaneMetrics, frozen=True):
    """Its own plane metrics are means over the layouts."""

    run: str = ""  # the `training` of the run's record
    options: RunOptions = RunOptions()
    neighbours_used: int | None = None  # fewer than the options ask for, if the points are few
    spread: PlaneMetrics = PlaneMetrics()
    chance: PlaneMetrics = PlaneMetrics()
    ceiling: PlaneMetrics = PlaneMetrics()
    per_seed: EachLayout | None = None
    classes: dict[str, ByDomain[ClusterSize]] = {}
    overlap_matrix: dict[str, Any] | None = None
    full_space: FullSpace = FullSpace()
    full_space_reason: str = ""
    assigned_full_space: FullSpace = FullSpace()
    audit: Audit = Audit()
    notes: list[str] = []

    def layout(self, place: int) -> PlaneMetrics:
        """Density and unpruned overlap with one of the UMAP seeds."""
        if not self.per_seed or not self.per_seed.overlap_all_points_per_point:  # collapsed features have no layout
            return PlaneMetrics()
        density = Numbers(toy=self.per_seed.density.toy[place], web=self.per_seed.density.web[place])
        return PlaneMetrics(
            density=density, overlap_all_points_per_point=self.per_seed.overlap_all_points_per_point[place]
        )


class Probe(Section, frozen=True):
    accuracy: float = nan
    chance: float = nan


class Probes(ByDomain[Probe], frozen=True):
    toy: Probe = Probe()
    web: Probe = Probe()


class Variance(Section, frozen=True):
    within: float = nan
    between: float = nan
    within_share: float = nan


class Variances(ByDomain[Variance], frozen=True):
    toy: Variance = Variance()
    web: Variance = Variance()


class ProbeRecord(Record, frozen=True):
    run: str = ""
    options: ProbeOptions = ProbeOptions()
    probe: Probes = Probes()
    across: Probes = Probes()  # on each domain, fitted on the other; of settings that train on both
    variance: Variances = Variances()
    object: Probe = Probe()
    view: Probe = Probe()
    answers: list[str] = []  # the scores that answers.csv.gz has for each object
