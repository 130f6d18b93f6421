"""Alignment in the full feature space, measured in few-shot episodes.

A nearest neighbour or a probe improves with every point it is given, so its score grows with n. An episode instead
draws a gallery of fixed size (one point from each of a few groups of every cluster) and asks about points of other
groups. More data then narrows the interval and leaves the expected value where it was.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import solve
from scipy.special import stdtrit

from toyshift.measure.records import Undefined
from toyshift.measure.threads import in_threads

MEASURES = ("class_mixing", "neighbour_accuracy", "domain_mixing", "domain_probe_error")
SHOTS = 5  # gallery points of each cluster
FOLDS = 10  # of the jackknife over groups
RIDGE = 0.1  # the probe's penalty, as a share of the gallery's total variance
# What is asked about each query.
SAME_CLASS, RANDOM_CLASS, ANY_CLASS, RIGHT_ACROSS, RIGHT_WITHIN, PROBE_WRONG, ASKED = range(7)


class Cluster:
    """The rows of one class in one domain, by group."""

    def __init__(self, rows: np.ndarray, groups: np.ndarray, shuffle: np.ndarray) -> None:
        self.rows = rows[np.argsort(groups[rows], kind="stable")]
        self.groups, self.starts, self.sizes = np.unique(groups[self.rows], return_index=True, return_counts=True)
        self.folds = shuffle[self.groups].argsort().argsort() % FOLDS

    def draw(self, places: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A random row of each of these groups, and its fold."""
        return self.rows[self.starts[places] + rng.integers(self.sizes[places])], self.folds[places]


def _probe(gallery: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Ridge regression's score, positive for the second domain. The gallery holds the first, then the second."""
    centre = gallery.mean(axis=0)
    x, y = gallery - centre, np.repeat([-1.0, 1.0], len(gallery) // 2)
    wide = x.shape[1] > len(x)  # solve the smaller of two equivalent systems
    gram = x @ x.T if wide else x.T @ x
    gram[np.diag_indices_from(gram)] += RIDGE * np.trace(gram) / len(x) or 1
    solution = solve(gram, y if wide else x.T @ y, assume_a="pos", check_finite=False)
    weights = x.T @ solution if wide else solution
    return queries @ weights - centre @ weights


def _less(first: np.ndarray, second: np.ndarray | float) -> np.ndarray:
    return (1 + np.sign(second - first)) / 2  # a tie counts half


def _episode(
    features: np.ndarray, groups: np.ndarray, clusters: list[Cluster], shots: int, seed: Sequence[int]
) -> np.ndarray:
    """Counts [fold left out, question, domain, class]. The last fold is empty: it gives the estimate itself."""
    rng = np.random.default_rng(seed)
    classes = len(clusters) // 2
    each = np.clip(2000 // classes, 5, 40)
    priority = rng.random(groups.max() + 1)  # one for all clusters, so a group that spans several is drawn as a whole
    galleries, drawn = [], []
    for cluster in clusters:
        rows, folds = cluster.draw(priority[cluster.groups].argsort(), rng)
        galleries.append(rows[np.argsort(folds == np.arange(FOLDS + 1)[:, None], axis=1, kind="stable")[:, :shots]])
        drawn.append(cluster.draw(rng.integers(len(cluster.groups), size=each), rng))
    rows, folds = np.concatenate(drawn, axis=1)
    used, places = np.unique(np.hstack(galleries), return_inverse=True)
    known, queries = features[used].astype(float), features[rows].astype(float)  # tight clusters need the digits
    distances = (known**2).sum(axis=1, keepdims=True) / 2 - known @ queries.T  # in each query's order of distance
    query = np.arange(len(rows))
    side, label = np.divmod(query // each, classes)

    counts = []
    for fold, gallery in enumerate(places.reshape(FOLDS + 1, -1)):
        nearest = distances[gallery].reshape(2, classes, shots, -1).min(axis=2)
        within, across = np.where(side == 0, nearest, nearest[::-1])  # each [class, query]
        closer = _less(across, within[label, query])
        answers = np.array(
            [
                closer[label, query],
                closer.mean(axis=0),
                _less(across.min(axis=0), within.min(axis=0)),
                across.argmin(axis=0) == label,
                within.argmin(axis=0) == label,
                _less(_probe(known[gallery], queries) * (2 * side - 1), 0),
                np.ones(len(rows)),
            ]
        )
        held_out = (folds != fold) & ~np.isin(groups[rows], groups[used[gallery]])
        counts.append((answers * held_out).reshape(-1, 2, classes, each).sum(axis=-1))
    return np.array(counts)


def _mixing(shares: np.ndarray) -> np.ndarray:
    """Twice the harmonic mean of the two directions. A plain mean would call a tight cluster in a wide one mixed."""
    first, second = shares
    return 4 * first * second / np.maximum(first + second, 1e-12)


def full_space(
    features: np.ndarray, labels: np.ndarray, sides: np.ndarray, groups: np.ndarray, seed: int
) -> dict[str, Any] | Undefined:
    """Every measure with its chance level, ceiling and 95% interval. `sides` are 0 or 1, and `groups` integers."""
    names, numbers = np.unique(labels, return_inverse=True)
    groups = np.unique(groups, return_inverse=True)[1]
    shuffle = np.random.default_rng(seed).permutation(groups.max() + 1)
    pairs = {
        name: [Cluster(np.flatnonzero((numbers == number) & (sides == side)), groups, shuffle) for side in (0, 1)]
        for number, name in enumerate(names.tolist())
    }
    fewest = {name: min(len(cluster.groups) for cluster in pair) for name, pair in pairs.items()}
    classes = [name for name in pairs if fewest[name] >= 2]
    if not classes:
        return Undefined("no class has two groups in each domain")
    spare = min(fewest[name] for name in classes) - 2  # one group to ask about, and one for the jackknife to drop
    shots = int(np.clip(spare, 1, SHOTS))
    clusters = [pairs[name][side] for side in (0, 1) for name in classes]
    episodes = range(max(8, 600 // len(classes)))
    counts = np.sum(in_threads(lambda i: _episode(features, groups, clusters, shots, (seed, i)), episodes, "mixing"), 0)

    asked = counts[:, [ASKED]]
    by_class = counts / np.maximum(asked, 1)
    share = (by_class.sum(axis=-1) / np.maximum((asked > 0).sum(axis=-1), 1)).transpose(
        1, 2, 0
    )  # [question, side, fold]

    def entry(values: np.ndarray, chance: float, ceiling: float, most: float = 1) -> dict[str, Any]:
        margin = stdtrit(FOLDS - 1, 0.975) * np.sqrt((FOLDS - 1) * values[:-1].var())
        interval = np.clip([values[-1] - margin, values[-1] + margin], 0, most)
        return {
            "value": min(values[-1], most),
            "interval": interval if spare else Undefined("a class has only two groups in one domain"),
            "chance": chance,
            "ceiling": ceiling,
        }

    accuracy = entry(share[RIGHT_ACROSS].mean(axis=0), 1 / len(classes), share[RIGHT_WITHIN, :, -1].mean())
    return {
        "class_mixing": entry(_mixing(share[SAME_CLASS]), min(_mixing(share[RANDOM_CLASS])[-1], 1.0), 1.0),
        "neighbour_accuracy": accuracy if len(classes) > 1 else Undefined("it needs two classes"),
        "domain_mixing": entry(_mixing(share[ANY_CLASS]), 1.0, 1.0),
        "domain_probe_error": entry(share[PROBE_WRONG].mean(axis=0), 0.5, 0.5, most=0.5),
        "shots": shots,
        "classes_left_out": [name for name in pairs if name not in classes],
    }
