"""Seeded UMAP layouts in 2-D, all from one graph of neighbours."""

import sys

import numpy as np
from numba.core.event import Event, Listener, install_listener
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from toyshift.measure.neighbours import nearest
from toyshift.measure.options import MeasureOptions


def standardised(features: np.ndarray) -> np.ndarray:
    """Shifted and scaled as a whole, which keeps every ratio of distances and makes float32 products safe."""
    centred = np.array(features, dtype=np.float64, order="C")
    # Medians, so that one wild row cannot push all the others into the last digits.
    centred -= np.median(centred[:: 1 + len(centred) // 2000], axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    centred /= max(np.median(lengths), 1e-12 * lengths.max()) or 1
    return centred.astype(np.float32)


class _CompileNotice(Listener):
    """Explains the long silence of UMAP's first use."""

    functions = 0

    def on_start(self, event: Event) -> None:
        self.functions += 1
        if self.functions == 20:  # the lab's layout compiles a few in every process, in a moment
            print("Compiling UMAP, which takes up to a few minutes. Later runs reuse it.", file=sys.stderr)

    def on_end(self, event: Event) -> None:
        pass


@install_listener("numba:compile", _CompileNotice())
def layouts(features: np.ndarray, neighbours: int, options: MeasureOptions) -> list[np.ndarray]:
    """One layout of the standardised features for each seed."""
    # Imported here: it takes seconds, and points that are already embedded never need it.
    from umap.umap_ import find_ab_params, fuzzy_simplicial_set, simplicial_set_embedding

    found, distances = nearest(features, neighbours)
    # umap-learn 0.5's way to the same graph uses SciPy, and so has far less to compile.
    graph, *_ = fuzzy_simplicial_set(
        features, neighbours, None, "euclidean", knn_indices=found, knn_dists=distances, compatibility_layout=True
    )
    a, b = find_ab_params(spread=1.0, min_dist=options.min_dist)
    adam = options.layout == "adam"

    def layout(seed: int) -> np.ndarray:
        return simplicial_set_embedding(
            features,
            graph.copy(),
            n_components=2,
            initial_alpha=1.0,
            a=a,
            b=b,
            gamma=1.0,
            negative_sample_rate=5,
            n_epochs=options.epochs,
            init="auto" if adam else "random",
            random_state=np.random.RandomState(seed),
            metric="euclidean",
            metric_kwds={},
            densmap=False,
            densmap_kwds={},
            output_dens=False,
            optimizer="adam" if adam else "compatibility",
        )[0]

    with threadpool_limits(1, "blas"):
        return [layout(seed) for seed in tqdm(options.seeds, "UMAP", leave=False, delay=2, disable=None)]


def scaled(points: np.ndarray) -> np.ndarray:
    """Each axis stretched to [-1, 1]."""
    points = points.astype(np.float64)
    span = np.ptp(points, axis=0)
    return 2 * (points - points.min(axis=0)) / np.where(span > 0, span, 1) - 1


def warm_up() -> None:
    """Compile UMAP into numba's cache, which later processes load. The size is enough to reach its coarse layouts."""
    features = np.random.default_rng(0).normal(size=(5000, 16))
    layouts(standardised(features), 200, MeasureOptions(seeds=(0,), epochs=20))
