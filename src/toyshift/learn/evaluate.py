"""Features, every head's predictions, and accuracy."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from toyshift.domains import Domain
from toyshift.learn.batches import inputs_of, plain_batches
from toyshift.learn.hardware import Hardware
from toyshift.learn.network import Network
from toyshift.learn.run import Run
from toyshift.learn.setting import Colour


@torch.no_grad()
def extract(
    backbone: nn.Module, images: np.ndarray, rows: np.ndarray, normalisation: tuple[Colour, Colour], hardware: Hardware
) -> Tensor:
    """The backbone's output in evaluation mode, without augmentation."""
    backbone.eval()
    batches = plain_batches(images, rows, normalisation, hardware.device)
    return torch.cat([hardware.features(backbone, batch) for batch in batches])


def features_of(run: Run, network: Network, hardware: Hardware, domain: Domain, rows: pd.DataFrame) -> Tensor:
    images = inputs_of(run, domain)
    return extract(network.backbone, images, rows["row"].to_numpy(), run.normalisation(domain), hardware)


@torch.no_grad()
def predict(run: Run, network: Network, domain: Domain, rows: pd.DataFrame, features: Tensor) -> pd.DataFrame:
    """Per image: each head's output, the `target` of the domain's own head, and whether it counts as `correct`."""
    classes = rows["class_id"].to_numpy()
    table = rows[["domain", "class", "object", "origin"]].assign(target=run.targets(domain, classes))
    for name, head in network.heads.items():
        logits = head(features)
        table[f"{name}_head"] = ((logits[:, 0] > 0).long() if name == "domain" else logits.argmax(1)).cpu().numpy()
    # With two heads the paper asks whether the toy head knows the true class of a web image.
    expected = classes if run.setting.labels == "two-heads" else table["target"]
    return table.assign(correct=(table["main_head"] == expected).astype(int))


def own_head_accuracy(run: Run, domain: Domain, predictions: pd.DataFrame) -> float:
    """In percent, on the task that the domain's head was trained for."""
    return 100 * float((predictions[f"{run.head(domain)}_head"] == predictions["target"]).mean())


def nearest_mean_accuracy(
    run: Run, network: Network, hardware: Hardware, domain: Domain, train: pd.DataFrame, test: pd.DataFrame
) -> float:
    """In percent, for an encoder that has no classifier yet: the class whose mean direction is nearest."""
    known, asked = (normalize(features_of(run, network, hardware, domain, rows)).cpu() for rows in (train, test))
    classes = np.unique(train["class_id"])
    means = torch.stack([known[train["class_id"].to_numpy() == number].mean(0) for number in classes])
    nearest = (asked @ normalize(means).T).argmax(1).numpy()
    return 100 * float((classes[nearest] == test["class_id"]).mean())
