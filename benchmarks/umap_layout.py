"""UMAP at the paper's size: our seeded layout beside the unseeded call of umap-learn, with their trustworthiness."""

import argparse
import time

import numpy as np
from sklearn.manifold import trustworthiness
from umap import UMAP

from toyshift.measure.embed import layouts, standardised
from toyshift.measure.options import MeasureOptions


def features(count, rng):
    """24 clusters of non-negative features, each spread in a few directions of its own, as a network's are."""
    cluster = rng.integers(24, size=count)
    centres, axes = rng.normal(size=(24, 512)), rng.normal(size=(24, 8, 512)) / 5
    points = centres[cluster] + rng.normal(size=(count, 512)) / 5
    for number in range(24):
        points[cluster == number] += rng.normal(size=((cluster == number).sum(), 8)) @ axes[number]
    return points.clip(min=0).astype(np.float32)


def unseeded(points):
    return UMAP(n_neighbors=200, min_dist=0.1, init="random", compatibility_layout=True).fit_transform(points)


def ours(points):
    return layouts(standardised(points), 200, MeasureOptions(seeds=(0,)))[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=50_718)
    rng = np.random.default_rng(0)
    points, seconds = features(parser.parse_args().points, rng), []
    sample = rng.permutation(len(points))[:5000]
    for embed in (unseeded, ours):
        embed(points[:5000])  # compiles
        start = time.perf_counter()
        layout = embed(points)
        seconds.append(time.perf_counter() - start)
        trust = trustworthiness(points[sample], layout[sample], n_neighbors=15)
        print(f"{embed.__name__:9} {seconds[-1]:6.1f} s, trustworthiness {trust:.4f}")
    print(f"{len(points):,} x 512: {seconds[0] / seconds[1]:.2f} times as fast")
