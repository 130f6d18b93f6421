"""The alignment and contrastive losses. Each works in float32, and none makes the host wait for the device."""

import torch
from torch import Tensor
from torch.nn import functional

KERNEL_SCALES = (1 / 8, 1 / 4, 1 / 2, 1, 2)
SOFTMAX_SIGMA = 0.92


def squared_distances(points: Tensor) -> Tensor:
    """(n, d) -> (n, n)."""
    points = points.float() - points[:1].detach().float()  # near the origin, less cancels below
    gram = points @ points.T
    return (gram.diagonal()[:, None] + gram.diagonal()[None] - 2 * gram).clamp(min=0)


def feature_kernel(features: Tensor) -> Tensor:
    """k(x, y) = sum over s of exp(-|x - y|^2 / (2 s m)), with m the batch's mean squared distance."""
    distances = squared_distances(features)
    relative = distances / distances.detach().mean().clamp(min=1e-12)
    return torch.stack([torch.exp(relative * (-0.5 / scale)) for scale in KERNEL_SCALES]).sum(0)


def class_mmd(toy: Tensor, web: Tensor, toy_labels: Tensor, web_labels: Tensor, classes: int) -> Tensor:
    """The sum over classes of w' K w, with w = 1/n on the class's toy rows and -1/m on its web rows."""
    ids = torch.arange(classes, device=toy.device)
    in_toy, in_web = (toy_labels[:, None] == ids).float(), (web_labels[:, None] == ids).float()
    n, m = in_toy.sum(0), in_web.sum(0)
    weights = torch.cat([in_toy / n.clamp(min=1), -in_web / m.clamp(min=1)]) * (n * m > 0)
    return (weights * (feature_kernel(torch.cat([toy, web])) @ weights)).sum().clamp(min=0)


def mmd(toy: Tensor, web: Tensor) -> Tensor:
    """mean k(toy, toy) + mean k(web, web) - 2 mean k(toy, web): class MMD with a single class."""
    return class_mmd(toy, web, toy.new_zeros(len(toy)), web.new_zeros(len(web)), classes=1)


def joint_mmd(toy: Tensor, web: Tensor, toy_logits: Tensor, web_logits: Tensor) -> Tensor:
    """The lab's variant: the kernel times a Gaussian on the softmax outputs, and no point paired with itself.

    Leaving those pairs out removes the bias, so the value can be slightly negative.
    """
    outputs = torch.cat([toy_logits, web_logits]).float().softmax(1)
    kernel = feature_kernel(torch.cat([toy, web])) * torch.exp(-squared_distances(outputs) / (2 * SOFTMAX_SIGMA**2))
    n = len(toy)
    return _off_diagonal_mean(kernel[:n, :n]) + _off_diagonal_mean(kernel[n:, n:]) - 2 * kernel[:n, n:].mean()


def supcon(projections: Tensor, labels: Tensor, temperature: float) -> Tensor:
    """-mean_p log(exp(z_i.z_p / t) / sum_{a != i} exp(z_i.z_a / t)), averaged over anchors i with a positive p."""
    unit = functional.normalize(projections.float(), dim=1)
    itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    log_probability = (unit @ unit.T / temperature).masked_fill(itself, -1e9).log_softmax(1)
    positive = (labels[:, None] == labels[None]) & ~itself
    per_anchor = -(log_probability * positive).sum(1) / positive.sum(1).clamp(min=1)
    return per_anchor.sum() / positive.any(1).sum().clamp(min=1)


def _off_diagonal_mean(square: Tensor) -> Tensor:
    return (square.sum() - square.diagonal().sum()) / max(len(square) * (len(square) - 1), 1)
