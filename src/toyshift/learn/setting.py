"""A row of `settings` in params.yaml. The defaults are the main paper's plain joint training."""

import itertools
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from toyshift.domains import Domain
from toyshift.files import digest
from toyshift.identity import Parameters

Share = Annotated[float, Field(gt=0, le=1)]
Colour = tuple[Share, Share, Share]
Unit = Literal["class", "object", "image"]

# Each value of `alignment`, and its function in alignment.py, which also names its curve.
ALIGNMENTS = {
    "none": None,
    "global": "mmd",
    "class": "class_mmd",
    "coral": "coral",
    "diverged": "domain",
}


class Recipe(Parameters, frozen=True):
    """How to train: what a study holds still while its settings vary."""

    always_stored = """width stem steps batch optimizer learning_rate weight_decay warmup decay augmentation
        normalisation toy_images temperature probe_steps probe_learning_rate evaluations points precision threads"""

    encoder: str | None = None  # a pretrained timm model, frozen; a perceptron on its features replaces the ResNet
    width: PositiveInt = 64  # channels of the first stage
    stem: Literal["7x7-pool", "3x3-stride-2", "3x3"] = "7x7-pool"
    steps: NonNegativeInt = 50_000
    batch: int = Field(default=128, ge=2)  # images per domain
    optimizer: Literal["adam", "sgd", "muon"] = "adam"
    learning_rate: PositiveFloat = 0.05
    head_learning_rate: PositiveFloat = 0.003  # Muon moves the convolutions; Adam, at this rate, heads and batch norm
    weight_decay: float = Field(default=1e-5, ge=0)
    warmup: float = Field(default=0.02, ge=0, lt=1)  # share of the steps
    decay: Literal["cosine", "steps"] = "cosine"
    augmentation: Literal["lab", "none", "crop", "crop-flip", "shift-flip", "supcon"] = "lab"
    normalisation: dict[Domain, tuple[Colour, Colour]] = Field(default={})  # mean and std; else each pack's own
    toy_images: PositiveInt | None = None  # per class, spread evenly over objects; by default all
    alignment_weight: PositiveFloat = 1  # on top of the weight that the signal has
    temperature: PositiveFloat = 0.07  # of SupCon
    probe_steps: PositiveInt = 500  # of the linear classifier on SupCon's frozen encoder
    probe_learning_rate: PositiveFloat = 0.1
    evaluations: NonNegativeInt = 0  # held-out accuracies along the curve; nothing is chosen by them
    curve_images: PositiveInt | None = None  # per class, for each of those; then SupCon's encoder gets them too
    points: NonNegativeInt = 1500  # training images per class and domain whose features are kept
    precision: Literal["auto", "float32"] = "auto"  # auto is bfloat16 where the hardware has it
    threads: PositiveInt | None = None  # CPU sums depend on it, so it is part of the recipe; by default all cores

    @model_validator(mode="after")
    def _suits_its_encoder(self) -> Self:
        if self.encoder and (self.augmentation != "none" or self.normalisation):
            raise ValueError("an encoder sees each image once, normalised in its own way: set augmentation: none alone")
        if self.encoder and self.optimizer == "muon":
            raise ValueError("Muon moves convolutions, and the perceptron on an encoder has none")
        return self

    @property
    def features(self) -> int:
        """The length of the backbone's output."""
        return 8 * self.width


class Search(Parameters, frozen=True):
    """Recipe values to try on validation data before the final run."""

    always_stored = "grid shared"

    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(min_length=1)
    shared: bool = False  # search with plain joint training, so that several settings share one choice


class Setting(Parameters, frozen=True):
    """What the network sees, and which signals it gets."""

    always_stored = """domains labels alignment objective mmd permutation toy_pack split test_share objects views
        recipe search"""

    domains: tuple[Literal["toy"], Literal["web"]] | tuple[Domain] = ("toy", "web")
    labels: Literal["consistent", "different", "scrambled", "two-heads"] = "consistent"
    alignment: str = "none"
    objective: Literal["cross-entropy", "supcon"] = "cross-entropy"
    mmd: Literal["features", "joint"] = "features"  # `joint` is the lab's variant of global alignment
    permutation: Literal["derangement", "lab"] = "derangement"  # of the web labels
    toy_pack: str = "toy"
    # The unit that stays on one side, for toys. `rotated` is by object too, and each seed tests the next ones.
    split: Literal["object", "rotated", "clip", "frame"] = "object"
    # Of a split by clip or frame; by default the object split's.
    test_share: float | None = Field(default=None, gt=0, lt=1)
    objects: PositiveInt | None = None  # toy objects per class to train on
    views: PositiveInt | None = None  # images of each of them
    labelled: NonNegativeInt | None = None  # web images per class that have labels; the rest are seen without them
    positives: Unit = "class"  # what two images share, for the contrastive loss to pull them together
    recipe: Recipe = Recipe()
    search: Search | None = None

    @model_validator(mode="after")
    def _signals_fit_together(self) -> Self:
        plain = self.labels == "consistent" and self.alignment == "none" and self.labelled is None
        if not plain and (len(self.domains) == 1 or self.objective == "supcon"):
            raise ValueError("label and alignment signals need both domains and cross-entropy")
        if self.alignment == "class" and self.labels in ("different", "two-heads"):
            raise ValueError("class alignment needs labels that the domains share")
        if self.alignment == "class" and self.labelled == 0:
            raise ValueError("class alignment needs some labelled web images")
        if self.positives != "class" and self.objective != "supcon":
            raise ValueError("positives belong to the contrastive loss: set objective to supcon")
        if self.recipe.steps == 0 and self.objective != "supcon":
            raise ValueError("0 steps leave an untrained encoder, which only supcon gives a classifier")
        if self.mmd == "joint" and self.alignment != "global":
            raise ValueError("the joint MMD is a kind of global alignment")
        if self.test_share and self.tests_unseen_toys:
            raise ValueError("test_share needs a split by clip or frame; the pack fixes the split by object")
        if self.permutation == "lab" and self.labels in ("consistent", "different"):
            raise ValueError("a permutation needs scrambled labels or two heads")
        if "toy" not in self.domains and (self.objects or self.views or not self.tests_unseen_toys):
            raise ValueError("objects, views and split apply to training on toys")
        if self.search and not self.tests_unseen_toys:
            raise ValueError("a search needs the split by object: each seed's random split would test on its images")
        if self.search and self.split == "rotated" and self.labelled is not None:
            raise ValueError("rotated toys and scarce labels leave a search nothing to score: set the recipe's values")
        if self.search and not self._searched().validated_domains:
            raise ValueError("with rotated toys a search scores web images alone: give it shared: true")
        if self.search and self.labelled and not self.search.shared:
            raise ValueError("with scarce labels a search must be shared: its own trials would draw further labels")
        if self.search and self.search.shared and self.objective == "supcon":
            raise ValueError("a shared search trains with cross-entropy, so it cannot tune SupCon")
        return self

    @property
    def tests_unseen_toys(self) -> bool:
        return self.split in ("object", "rotated")

    @property
    def copies(self) -> int:
        """Augmented copies of each image in a batch."""
        return 2 if self.objective == "supcon" else 1

    @property
    def images_per_step(self) -> int:
        return self.recipe.batch * len(self.domains) * self.copies

    @property
    def validated_domains(self) -> tuple[Domain, ...]:
        """Those whose accuracy a search may use. Every rotated toy is a test toy, and scarce labels are too few."""
        has_spare = {"toy": self.split != "rotated", "web": self.labelled is None}
        return tuple(domain for domain in self.domains if has_spare[domain])

    def scarce_rows(self, domain: Domain) -> int | None:
        """Where a domain's labels are scarce, how many of its batch, from the first, are labelled images."""
        if domain == "toy" or self.labelled is None:
            return None
        return max(1, self.recipe.batch // 4) if self.labelled else 0

    def with_recipe(self, changes: dict[str, Any]) -> Self:
        return self.model_copy(update={"recipe": Recipe(**self.recipe.model_dump() | changes)})

    def trials(self) -> list[Trial]:
        """Those of its search. They are named by content, so that settings and seeds which need the same share it."""
        if not self.search:
            return []
        base, found = self._searched(), []
        for combination in itertools.product(*self.search.grid.values()):
            values = dict(zip(self.search.grid, combination, strict=True))
            setting = base.model_copy(update={"search": None}).with_recipe(values)
            found.append(Trial(f"trial-{digest(setting.model_dump())[:8]}", values, setting))
        return found

    def _searched(self) -> Setting:
        """What its search trains. Settings with scarce labels share one that uses none."""
        if not (self.search and self.search.shared):
            return self
        labelled = None if self.labelled is None else 0
        return Setting(recipe=self.recipe, toy_pack=self.toy_pack, split=self.split, labelled=labelled)


class Trial(NamedTuple):
    name: str
    values: dict[str, Any]
    setting: Setting
