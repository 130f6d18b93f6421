"""The one training loop. SupCon passes through it twice: the encoder, then a linear classifier on top."""

import math
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from torch import Tensor, nn
from tqdm import tqdm

from toyshift.domains import Domain
from toyshift.files import atomic
from toyshift.learn import objective
from toyshift.learn.batches import Batches
from toyshift.learn.evaluate import features_of, nearest_mean_accuracy, own_head_accuracy, predict
from toyshift.learn.hardware import Hardware, set_up
from toyshift.learn.network import Network
from toyshift.learn.optimizers import optimizers_for
from toyshift.learn.run import DivergedError, Run
from toyshift.learn.selection import select, spread_over_objects
from toyshift.learn.setting import Recipe, Unit

CURVE_POINTS = 50
TRAINING_SAMPLE = 100  # images of a class
LONGEST_UNCHECKED = 100  # steps; reading the losses makes the host wait for the device


def schedule(recipe: Recipe, step: int) -> float:
    """The share of the full learning rate at a step, counted from 0."""
    warmup = round(recipe.warmup * recipe.steps)
    if step < warmup:
        return 0.01 + 0.99 * step / warmup
    if recipe.decay == "steps":
        return 0.1 ** sum(step >= share * recipe.steps for share in (0.7, 0.8, 0.9))
    return (1 + math.cos(math.pi * (step - warmup) / (recipe.steps - warmup))) / 2


@dataclass
class Phase:
    name: str
    recipe: Recipe
    trained: nn.Module
    loss: Callable[[Run, Network, Tensor, Tensor, float], dict[str, Tensor]]
    copies: int = 1
    unit: Unit = "class"  # what the targets number

    def __post_init__(self) -> None:
        self.optimizers = optimizers_for(self.trained, self.recipe)


class Trainer:
    def __init__(self, run: Run, hardware: Hardware | None = None) -> None:
        setting, recipe = run.setting, run.setting.recipe
        self.run, self.hardware = run, hardware or set_up(recipe)
        self.selections = {domain: select(run, domain) for domain in run.packs}
        self.batches = Batches(run, self.selections, self.hardware.device)
        torch.manual_seed(run.seed)
        self.network = Network(setting, len(run.classes), self.batches.streams[0].images.shape[-1])
        self.hardware.place(self.network)
        if setting.objective == "supcon":
            probe = {"steps": recipe.probe_steps, "learning_rate": recipe.probe_learning_rate, "weight_decay": 0}
            self.phases = [
                Phase("encoder", recipe, self.network, objective.contrast, setting.copies, setting.positives),
                Phase("probe", setting.with_recipe(probe).recipe, self.network.heads, objective.classification),
            ]
        else:
            self.phases = [Phase("network", recipe, self.network, objective.classification)]
        self.optimizers = [optimizer for phase in self.phases for optimizer in phase.optimizers]
        self.done = 0  # steps, over all phases
        self.seconds = 0.0
        self.earlier_hardware: list[dict[str, Any]] = []  # where it ran before it was resumed here
        self.log: list[tuple[str, int, str, float]] = []  # phase, step, series, value

    def step(self, phase: Phase, step: int) -> dict[str, Tensor]:
        images, targets = self.batches.draw(self.done, phase.copies, phase.unit)
        learns_features = phase.trained is self.network
        if self.network.backbone.training != learns_features:
            self.network.backbone.train(learns_features)
        with torch.set_grad_enabled(learns_features):
            features = self.hardware.features(self.network.backbone, images)
        terms = phase.loss(self.run, self.network, features, targets, step / phase.recipe.steps)
        torch.stack(list(terms.values())).sum().backward()
        for optimizer, full_rate in phase.optimizers.items():
            optimizer.param_groups[0]["lr"] = full_rate * schedule(phase.recipe, step)
            optimizer.step()
            optimizer.zero_grad()  # now, since gradients left lying among freed activations fragment the heap
        self.done += 1
        return {name: term.detach() for name, term in terms.items()}

    def fit(self, states: Path) -> None:
        """Train to the end, from the state in `states` if one was made with the same parameters, data and code."""
        state = self.run.state(states)
        if state.exists():
            self._load(state)
            print(f"{self.run.name}: resuming after step {self.done}", file=sys.stderr)
        save_every = float(os.environ.get("TOYSHIFT_CHECKPOINT_SECONDS", 120))
        plan = [(phase, step) for phase in self.phases for step in range(phase.recipe.steps)][self.done :]
        unchecked: list[dict[str, Tensor]] = []
        saved = time.monotonic()
        for phase, step in tqdm(plan, self.run.name, self.done + len(plan), initial=self.done, delay=2, mininterval=2):
            unchecked.append(self.step(phase, step))
            finished, due = step + 1, time.monotonic() - saved > save_every
            if due or finished == phase.recipe.steps or len(unchecked) == LONGEST_UNCHECKED:
                self._log_losses(phase, finished, unchecked)
            if _is_milestone(finished, phase.recipe):
                self._log_accuracies(phase, finished)
            if due:
                self.seconds += time.monotonic() - saved
                self._save(state)
                saved = time.monotonic()
        self.seconds += time.monotonic() - saved

    def accuracy(self, domain: Domain) -> float:
        return self._accuracy_on(domain, self.selections[domain].test)

    def training_accuracy(self, domain: Domain) -> float | None:
        """On a sample of the images whose labels it was given, without augmentation."""
        labelled = self.selections[domain].train.query("labelled")
        sample = spread_over_objects(labelled, TRAINING_SAMPLE, self.run.rng(f"training accuracy {domain}"))
        return self._accuracy_on(domain, sample) if len(sample) else None

    def _accuracy_on(self, domain: Domain, rows: pd.DataFrame) -> float:
        features = features_of(self.run, self.network, self.hardware, domain, rows)
        return own_head_accuracy(self.run, domain, predict(self.run, self.network, domain, rows, features))

    def curves(self) -> pd.DataFrame:
        """phase, step, series, value. A loss is its mean since the point before."""
        log = pd.DataFrame(self.log, columns=["phase", "step", "series", "value"])
        steps = log["phase"].map({phase.name: phase.recipe.steps for phase in self.phases})
        points = log.groupby(["phase", "series", (log["step"] - 1) * CURVE_POINTS // steps], as_index=False)
        return points.agg(step=("step", "max"), value=("value", "mean"))[list(log)]

    def _log_accuracies(self, phase: Phase, finished: int) -> None:
        for domain in self.run.setting.domains:
            train, test, _ = self.selections[domain]
            if count := phase.recipe.curve_images:
                train, test = (spread_over_objects(rows, count, self.run.rng("curve")) for rows in (train, test))
            if phase.loss is objective.classification:
                self.log.append((phase.name, finished, f"{domain}_accuracy", self._accuracy_on(domain, test)))
            elif count:
                accuracy = nearest_mean_accuracy(self.run, self.network, self.hardware, domain, train, test)
                self.log.append((phase.name, finished, f"{domain}_accuracy", accuracy))

    def _log_losses(self, phase: Phase, finished: int, unchecked: list[dict[str, Tensor]]) -> None:
        values = torch.stack([torch.stack(list(terms.values())) for terms in unchecked]).tolist()
        for step, row in enumerate(values, finished - len(values) + 1):
            if not math.isfinite(sum(row)):
                raise DivergedError(
                    f"{self.run.name}: the loss is not finite at step {step}, so nothing was recorded. "
                    "Try a lower learning rate."
                )
            self.log += [(phase.name, step, name, value) for name, value in zip(unchecked[0], row, strict=True)]
        unchecked.clear()

    def _save(self, path: Path) -> None:
        optimizers = [optimizer.state_dict() for optimizer in self.optimizers]
        with atomic(path) as scratch, scratch.open("wb") as file:
            hardware = [*self.earlier_hardware, self.hardware.describe()]
            torch.save((self.network.state_dict(), optimizers, self.done, self.seconds, self.log, hardware), file)

    def _load(self, path: Path) -> None:
        weights, optimizers, self.done, self.seconds, self.log, hardware = torch.load(path, "cpu", weights_only=True)
        self.earlier_hardware = [each for each in hardware if each != self.hardware.describe()]
        self.network.load_state_dict(weights)
        for optimizer, state in zip(self.optimizers, optimizers, strict=True):
            optimizer.load_state_dict(state)


def _is_milestone(finished: int, recipe: Recipe) -> bool:
    return finished * recipe.evaluations // recipe.steps > (finished - 1) * recipe.evaluations // recipe.steps
