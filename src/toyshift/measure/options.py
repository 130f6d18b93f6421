"""What can be chosen about the measures. Light to import, so that reading a study's parameters stays fast."""

from typing import Annotated, Literal

from pydantic import Field

from toyshift.identity import Parameters

Seed = Annotated[int, Field(ge=0, lt=2**32)]


class MeasureOptions(Parameters, frozen=True):
    always_stored = "neighbours min_dist layout epochs seeds cap sample_seed audited"

    neighbours: int = Field(default=200, ge=2)
    min_dist: float = Field(default=0.1, ge=0, le=1)
    layout: Literal["adam", "lab"] = "adam"  # "lab" is umap-learn 0.5's optimiser, from a random start
    epochs: int | None = Field(default=None, ge=20)  # UMAP's own choice is 500, or 200 above 10,000 points
    seeds: tuple[Seed, ...] = Field(default=(0, 1, 2), min_length=1)  # one UMAP layout each
    cap: int = Field(default=1500, ge=5)  # most points measured per class and domain
    sample_seed: Seed = 0  # for every random draw but UMAP's
    shuffle_folds: bool = False  # of the search for a bandwidth, so that the order of rows does not matter

    @property
    def fold_seed(self) -> int | None:
        """None for folds in the order of the rows, which the lab's layout always has."""
        return self.sample_seed if self.shuffle_folds and self.layout != "lab" else None


class RunOptions(MeasureOptions, frozen=True):
    audited: tuple[str, ...] = ()  # settings on whose features the cluster metrics themselves are tested
    test_cap: int | None = Field(default=None, ge=0)  # most test points embedded per class and domain; by default all


class ProbeOptions(Parameters, frozen=True):
    always_stored = "tsne_points seed"

    tsne_points: int = Field(default=1000, ge=0)  # 0 for no t-SNE
    seed: Seed = 0
