"""Training rates, with loading and augmentation: ours beside the conventional pipeline, each in a fresh process."""

import argparse
import multiprocessing
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from io import BytesIO
from pathlib import Path

import joblib
import numpy as np
from PIL import Image

WARM_UP = 2  # steps that are not counted
SMALL = {"width": 16, "stem": "3x3-stride-2", "batch": 64, "threads": 1}


def pack(folder, size, objects):
    from toyshift.data.packer import write_pack
    from toyshift.data.world import World

    for domain in ("toy", "web"):
        write_pack(World(domain=domain, size=size, objects=objects, val_objects=0, test_objects=1), folder / domain)


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def conventional(folder, steps):
    from conventional import step_times

    def jpeg(image):
        Image.fromarray(image).save(file := BytesIO(), "JPEG", quality=95)
        return file.getvalue()

    domains = [np.fromfile(folder / name / "images.u8", np.uint8).reshape(-1, 224, 224, 3) for name in ("toy", "web")]
    times = step_times([[jpeg(image) for image in images] for images in domains], WARM_UP + steps)
    return 256 / statistics.median(times[WARM_UP:]), peak_memory()


def ours(folder, rows, steps, group=1):
    """Images a second for each row of settings. They take turns, so that a drift in speed falls on all alike."""
    from toyshift.data.pack import Pack
    from toyshift.learn.loop import Trainer
    from toyshift.learn.run import Run
    from toyshift.learn.setting import Setting

    packs = {domain: Pack(folder / domain) for domain in ("toy", "web")}
    trainers = [Trainer(Run("benchmark", Setting(**row), 0, packs)) for row in rows]
    rates = [[] for _ in rows]
    for step in range(WARM_UP + steps):
        for trainer, found in zip(trainers, rates, strict=True):
            start = time.perf_counter()
            terms = [trainer.step(trainer.phases[0], step) for _ in range(group)]
            sum(terms[-1].values()).item()  # waits for a GPU
            found.append(group * trainer.run.setting.images_per_step / (time.perf_counter() - start))
    return [statistics.median(found[WARM_UP:]) for found in rates], peak_memory(), trainers[0].hardware.describe()


def fresh(function, *arguments, copies=1):
    with ProcessPoolExecutor(copies, multiprocessing.get_context("spawn")) as pool:
        return [future.result() for future in [pool.submit(function, *arguments) for _ in range(copies)]]


def large(folder, steps, float32):
    pack(folder, 224, objects=11)
    rows = [{}, {"alignment": "global"}, {"alignment": "class"}]
    [(base, base_memory)] = fresh(conventional, folder, max(3, steps // 3))  # each takes five times as long
    [((joint, *aligned), memory, hardware)] = fresh(ours, folder, rows, steps, 1 if base < 100 else 20)
    print(f"ResNet-18, 224 px, 128 + 128, on {hardware}")
    print(f"  conventional {base:8.1f} images/s, peak {base_memory:.1f} GB")
    print(f"  joint        {joint:8.1f} images/s, peak {memory:.1f} GB: {joint / base:.2f} times the conventional")
    for name, rate in zip(("MMD", "class MMD"), aligned, strict=True):
        print(f"  {name:12} {rate:8.1f} images/s: {rate / joint:.3f} of joint")
    if float32:
        [([rate], memory, _)] = fresh(ours, folder, [{"recipe": {"precision": "float32"}}], steps)
        print(f"  float32      {rate:8.1f} images/s, peak {memory:.1f} GB: {rate / base:.2f} times the conventional")


def small(folder):
    pack(folder, 32, objects=200)
    cores = joblib.cpu_count()
    results = fresh(ours, folder, [{"recipe": SMALL}], 15, 20, copies=cores)
    total = sum(rates[0] for rates, _, _ in results)
    print(f"Width 16, 32 px, 64 + 64: {total:.0f} images/s over {cores} runs at once, peak {results[0][1]:.1f} GB each")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["large", "small"])
    parser.add_argument("--steps", type=int, default=9, help="timed steps at 224 px")
    parser.add_argument("--float32", action="store_true", help="also time the path for CPUs without bfloat16")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.only != "small":
            large(Path(scratch) / "large", args.steps, args.float32)
        if args.only != "large":
            small(Path(scratch) / "small")
