"""Colour changes on a batch (n, 3, h, w) in 0..1, each image by its own amount (n, 1, 1, 1).

torchvision's versions take one amount for the whole batch.
"""

import torch
from torch import Tensor
from torchvision.transforms.v2 import functional


def brightness(images: Tensor, amount: Tensor) -> Tensor:
    return (images * (1 + amount)).clamp_(0, 1)


def contrast(images: Tensor, amount: Tensor) -> Tensor:
    return torch.lerp(functional.rgb_to_grayscale(images).mean((2, 3), keepdim=True), images, 1 + amount).clamp_(0, 1)


def saturation(images: Tensor, amount: Tensor) -> Tensor:
    return torch.lerp(functional.rgb_to_grayscale(images), images, 1 + amount).clamp_(0, 1)


def hue(images: Tensor, amount: Tensor) -> Tensor:
    """Turn the hue by `amount` of a full circle."""
    red, green, blue = images.split(1, dim=1)
    value = images.amax(1, keepdim=True)
    chroma = value - images.amin(1, keepdim=True)
    arc = torch.where(value == green, blue - red + 2 * chroma, red - green + 4 * chroma)
    sixths = torch.where(value == red, green - blue, arc) / chroma.clamp(min=1e-8) + 6 * amount
    from_primary = sixths - torch.arange(0, 6, 2, device=images.device).view(3, 1, 1)
    from_primary -= 6 * (from_primary / 6).round()
    return value - chroma * (from_primary.abs_() - 1).clamp_(0, 1)


def equalise(images: Tensor, amount: Tensor) -> Tensor:
    return functional.equalize(images)


def posterise(images: Tensor, amount: Tensor) -> Tensor:
    return functional.posterize(_bytes(images), bits=4) / 255


def autocontrast(images: Tensor, amount: Tensor) -> Tensor:
    low = images.amin((2, 3), keepdim=True)
    span = images.amax((2, 3), keepdim=True) - low
    return torch.where(span > 0, (images - low) / span, images)


def greyscale(images: Tensor, amount: Tensor) -> Tensor:
    return functional.rgb_to_grayscale(images, num_output_channels=3)


def _bytes(images: Tensor) -> Tensor:
    return (images * 255).round_().to(torch.uint8)
