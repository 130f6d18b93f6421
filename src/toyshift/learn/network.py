"""ResNet-18 at any width or a perceptron on a frozen encoder, and the heads that a setting needs."""

from collections import OrderedDict

import torch
from torch import Tensor, nn

from toyshift.learn.setting import Recipe, Setting

STEMS = {"7x7-pool": (7, 2), "3x3-stride-2": (3, 2), "3x3": (3, 1)}  # kernel, stride


class UnitLength(nn.Module):
    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.normalize(features, dim=1)


class MeanPool(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        return maps.float().mean((2, 3))


class Shortcut(nn.Conv2d):
    """A 1x1 convolution with stride 2."""

    def forward(self, maps: Tensor) -> Tensor:
        # With fewer channels than a vector register holds, oneDNN's gradient writes past its buffer (its bug 6035).
        if self.in_channels < 16:
            return nn.functional.conv2d(maps[:, :, ::2, ::2], self.weight)
        return super().forward(maps)


class Convolution(nn.Conv2d):
    """A 3x3 convolution that keeps the size, or halves it with stride 2."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__(inputs, outputs, 3, stride, 1, bias=False)

    def forward(self, maps: Tensor) -> Tensor:
        # Striding over one pixel, oneDNN in bfloat16 leaves the gradient of the other eight weights unwritten.
        if maps.shape[2:] == (1, 1) and self.stride == (2, 2):
            return nn.functional.conv2d(maps, self.weight[:, :, 1:2, 1:2])
        if maps.shape[2:] == (2, 2) and self.stride == (1, 1) and maps.is_cpu and maps.dtype == torch.float32:
            return _on_four_pixels(maps, self.weight)
        return super().forward(maps)


def _on_four_pixels(maps: Tensor, weight: Tensor) -> Tensor:
    """Each pixel sees all four, so the convolution is one matrix product. That takes half of oneDNN's time."""
    for_each_pixel = [weight[:, :, 1 - y : 3 - y, 1 - x : 3 - x] for y in (0, 1) for x in (0, 1)]
    matrix = torch.cat(for_each_pixel).permute(0, 2, 3, 1).flatten(1)  # channels last, as the maps lie in memory
    return (maps.permute(0, 2, 3, 1).flatten(1) @ matrix.T).view(len(maps), 2, 2, -1).permute(0, 3, 1, 2)


class BasicBlock(nn.Module):
    """As torchvision's, which takes seconds to import."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, downsample: nn.Module | None = None) -> None:
        super().__init__()
        self.conv1, self.bn1 = Convolution(inputs, outputs, stride), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = Convolution(outputs, outputs), nn.BatchNorm2d(outputs)
        self.downsample = downsample or nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        residual = self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu_()))
        return residual.add_(self.downsample(maps)).relu_()


def resnet18(width: int, stem: str) -> nn.Sequential:
    """At width 64 with the 7x7 stem this is torchvision's network less `fc`, parameter names included."""
    kernel, stride = STEMS[stem]
    layers: OrderedDict[str, nn.Module] = OrderedDict(
        conv1=nn.Conv2d(3, width, kernel, stride, kernel // 2, bias=False),
        bn1=nn.BatchNorm2d(width),
        maxpool=nn.MaxPool2d(3, 2, 1) if stem == "7x7-pool" else nn.Identity(),
        relu=nn.ReLU(inplace=True),  # it commutes with the pooling, after which it has a quarter of the work
        layer1=nn.Sequential(BasicBlock(width, width), BasicBlock(width, width)),
    )
    for stage in (2, 3, 4):
        narrow, width = width, 2 * width
        shortcut = nn.Sequential(Shortcut(narrow, width, 1, 2, bias=False), nn.BatchNorm2d(width))
        layers[f"layer{stage}"] = nn.Sequential(BasicBlock(narrow, width, 2, shortcut), BasicBlock(width, width))
    return nn.Sequential(layers | {"avgpool": MeanPool()})


def backbone_for(recipe: Recipe, inputs: int) -> nn.Sequential:
    """`inputs` is the length of the encoder's features, if the recipe has one."""
    if not recipe.encoder:
        return resnet18(recipe.width, recipe.stem)
    # Batch norm undoes the encoder's own scale, so that one learning rate suits any of them.
    layers = []
    for before in (inputs, recipe.features):
        layers += [nn.Linear(before, recipe.features, bias=False), nn.BatchNorm1d(recipe.features), nn.ReLU()]
    return nn.Sequential(*layers)


class Network(nn.Module):
    def __init__(self, setting: Setting, classes: int, inputs: int = 3) -> None:
        super().__init__()
        features, self.inputs = setting.recipe.features, inputs
        # Initialised before the heads exist, so that every setting of a seed starts from the same backbone.
        self.backbone = backbone_for(setting.recipe, inputs).apply(_glorot)
        self.heads = nn.ModuleDict({"main": nn.Linear(features, classes * (2 if setting.labels == "different" else 1))})
        if setting.labels == "two-heads":
            self.heads["web"] = nn.Linear(features, classes)
        if setting.alignment == "diverged":
            self.heads["domain"] = _perceptron(features, 1000, 1)
        self.projection: nn.Module = nn.Identity()
        if setting.objective == "supcon":  # ToddlerNet normalises the encoder's output for both of its heads
            # Biases would swamp inputs this small, and start every projection at the same point.
            self.projection = nn.Sequential(UnitLength(), _perceptron(features, features, 128, bias=False))
            self.heads["main"] = nn.Sequential(UnitLength(), self.heads["main"])
        self.heads.apply(_glorot)
        self.projection.apply(_glorot)


def _perceptron(inputs: int, hidden: int, outputs: int, bias: bool = True) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden, bias), nn.ReLU(), nn.Linear(hidden, outputs, bias))


def _glorot(module: nn.Module) -> None:
    if isinstance(module, nn.Conv2d | nn.Linear):
        nn.init.xavier_uniform_(module.weight)
