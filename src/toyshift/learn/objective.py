"""A setting's loss terms on one batch."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from toyshift.learn import losses
from toyshift.learn.network import Network
from toyshift.learn.run import Run

CLASS_MMD_WEIGHT = 0.05


def ramp(progress: float) -> float:
    """The weight of the MMD terms, which rises from 0 so that the classes form first."""
    return 2 / (1 + math.exp(-10 * progress)) - 1


def classification(run: Run, network: Network, features: Tensor, targets: Tensor, progress: float) -> dict[str, Tensor]:
    """Cross-entropy per domain and the alignment signal, weighted. Rows are the domains' batches in turn."""
    setting = run.setting
    parts, labels = features.chunk(len(setting.domains)), targets.chunk(len(setting.domains))
    logits = [network.heads[run.head(domain)](part) for domain, part in zip(setting.domains, parts, strict=True)]
    terms = {
        f"{domain}_cross_entropy": functional.cross_entropy(logits[i], labels[i])
        for i, domain in enumerate(setting.domains)
    }
    if setting.alignment == "global":
        distance = losses.joint_mmd(*parts, *logits) if setting.mmd == "joint" else losses.mmd(*parts)
        terms["mmd"] = ramp(progress) * distance
    elif setting.alignment == "class":
        distance = losses.class_mmd(parts[0], parts[1], labels[0], labels[1], len(run.classes))
        terms["class_mmd"] = CLASS_MMD_WEIGHT * ramp(progress) * distance
    elif setting.alignment == "diverged":
        is_web = (torch.arange(len(features), device=features.device) >= len(parts[0])).float()
        terms["domain"] = functional.binary_cross_entropy_with_logits(network.heads["domain"](features)[:, 0], is_web)
    return terms


def contrast(run: Run, network: Network, features: Tensor, targets: Tensor, progress: float) -> dict[str, Tensor]:
    return {"supcon": losses.supcon(network.projection(features), targets, run.setting.recipe.temperature)}
