"""How often the 95% interval of `compare` covers zero, for two noisy copies of one model.

python benchmarks/ranking.py [TRIALS]
"""

import sys

import numpy as np
import pandas as pd
from tqdm import trange

import toyshift


def trial(seed: int) -> pd.DataFrame:
    """Six classes of 20 objects in each domain, with two views of each, and a shift between the domains."""
    rng = np.random.default_rng(seed)
    domains, labels, _, _ = np.indices((2, 6, 20, 2)).reshape(4, -1)
    groups = np.arange(len(labels)) // 2
    model = 0.7 * rng.normal(size=(6, 16))[labels] + rng.normal(size=(240, 16))[groups] + 0.5 * domains[:, None]
    copies = {name: model + rng.normal(0, 0.5, model.shape) for name in "ab"}
    return toyshift.compare(copies, labels, domains, groups, umap=False).to_frame().query("rank == 2")


if __name__ == "__main__":
    trials = pd.concat(trial(seed) for seed in trange(int(sys.argv[1]) if sys.argv[1:] else 200, disable=None))
    trials = trials.assign(
        covered=(trials["low"] <= 0) & (trials["high"] >= 0), reach=trials["high"] - trials["difference"]
    )
    summary = trials.groupby("measure", sort=False).agg(
        covered=("covered", "mean"),
        reach=("reach", "mean"),
        needed=("difference", lambda differences: differences.abs().quantile(0.95)),
    )
    print(summary.round(3))
