"""The baseline: JPEG decoding and per-image torchvision transforms in a DataLoader, float32, default settings.

It imports nothing from toyshift, which would change the process's memory settings.
"""

import time
from io import BytesIO

import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset, RandomSampler
from torchvision import models, transforms

BATCH = 128


def augmentation(size, mean, std, enlarge=True):
    colours = [transforms.ColorJitter(**{name: 0.2}) for name in ("brightness", "hue", "saturation", "contrast")]
    colours += [transforms.RandomEqualize(1), transforms.RandomPosterize(4, 1), transforms.RandomAutocontrast(1)]
    return transforms.Compose(
        [
            transforms.Resize(size * 8 // 7 if enlarge else size),
            transforms.RandomResizedCrop(size, (0.5, 1), interpolation=transforms.InterpolationMode.BICUBIC),
            transforms.RandomOrder([transforms.RandomApply([change], 0.2) for change in colours]),
            transforms.RandomHorizontalFlip(),
            transforms.ToTensor(),
            transforms.Normalize(mean, std),
            transforms.RandomErasing(0.5),
        ]
    )


class Jpegs(Dataset):
    def __init__(self, files):
        self.files, self.transform = files, augmentation(224, [0.5] * 3, [0.25] * 3)

    def __len__(self):
        return len(self.files)

    def __getitem__(self, index):
        return self.transform(Image.open(BytesIO(self.files[index])).convert("RGB")), index % 12


def step_times(jpegs_per_domain, steps):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = models.resnet18(num_classes=12).to(device)
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-3, weight_decay=1e-5)
    workers = max(1, torch.get_num_threads() // 2)
    # Longer than the timed steps, so that the loaders are still at work during the last of them.
    loaders = [
        DataLoader(Jpegs(files), BATCH, sampler=RandomSampler(files, True, 9 * steps * BATCH), num_workers=workers)
        for files in jpegs_per_domain
    ]
    times, batches = [], zip(*loaders, strict=True)
    for _ in range(steps):
        start = time.perf_counter()
        (toy, toy_labels), (web, web_labels) = next(batches)
        logits = network(torch.cat([toy, web]).to(device))
        loss = 2 * torch.nn.functional.cross_entropy(logits, torch.cat([toy_labels, web_labels]).to(device))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        loss.item()
        times.append(time.perf_counter() - start)
    return times
