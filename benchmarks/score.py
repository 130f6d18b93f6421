"""Time and peak memory of `toyshift score` with its defaults, on synthetic features in 12 classes.

python benchmarks/score.py [ROWS ...] [--format npz|parquet|csv]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import Process
from pathlib import Path

import numpy as np
import pandas as pd

COMMAND = "import sys; from toyshift.cli import main; sys.exit(main())"


def write(path: Path, rows: int) -> None:
    """Like a network's features: overlapping classes near a subspace, a domain shift, and a rectifier."""
    rng = np.random.default_rng(0)
    labels, domains, groups = rng.integers(12, size=rows), rng.integers(2, size=rows), rng.integers(30, size=rows)
    hidden = rng.normal(size=(12, 32))[labels] + 0.3 * domains[:, None] + rng.normal(size=(rows, 32))
    features = np.maximum(hidden.astype(np.float32) @ rng.standard_normal((32, 512), dtype=np.float32), 0)
    if path.suffix == ".npz":
        np.savez(path, features=features, labels=labels, domains=domains, groups=groups)
        return
    table = pd.DataFrame(features).add_prefix("f").assign(label=labels, domain=domains, group=groups)
    (table.to_csv if path.suffix == ".csv" else table.to_parquet)(path, index=False)


def timed(rows: int, suffix: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"features.{suffix}"
        writer = Process(target=write, args=(path, rows))  # a child inherits its parent's peak memory
        writer.start()
        writer.join()
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, "-c", COMMAND, "score", path], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("toyshift score failed.")
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return f"{rows:>9,} x 512, {suffix}: {time.perf_counter() - start:.1f} s, {cpu:.1f} s of CPU, {peak:.2f} GB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[50_000, 500_000])
    parser.add_argument("--format", choices=["npz", "parquet", "csv"], default="npz")
    args = parser.parse_args()
    subprocess.run([sys.executable, "-c", "from toyshift.measure.embed import warm_up; warm_up()"], check=True)
    for rows in args.rows:
        print(timed(rows, args.format), flush=True)
