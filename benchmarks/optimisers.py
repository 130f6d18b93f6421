"""Does Muon reach Adam's validation accuracy in 0.4 of its CPU time? Both objectives, on two sets of web images."""

import argparse
import tempfile
import time
from itertools import product
from pathlib import Path

import joblib
import pandas as pd

from toyshift.data.catalog import parse_source
from toyshift.data.packer import write_pack
from toyshift.learn.loop import Trainer
from toyshift.learn.run import Run
from toyshift.learn.setting import Setting

SOURCES = {
    "photos": {"source": "photos"},
    "world": {"source": "world", "objects": 500, "val_objects": 250, "test_objects": 1},
}
RECIPE = {"width": 16, "stem": "3x3-stride-2", "warmup": 0.05, "augmentation": "supcon", "threads": 1}
OBJECTIVES = {
    "cross-entropy": {"batch": 128},
    "supcon": {"batch": 64, "temperature": 0.1, "probe_steps": 100, "probe_learning_rate": 1.0},
}
# Adam's are the choices of the studies' own searches, and Muon's comes from pilots. All of those had seed 0.
RATES = {"cross-entropy": {"adam": 0.01, "muon": 0.05}, "supcon": {"adam": 0.003, "muon": 0.05}}


def side_by_side(name, pack, objective, seed, steps, states):
    """One after the other on one core, so that both meet the same machine."""
    row = {"data": name, "objective": objective}
    for optimizer, count in {"adam": steps, "muon": steps // 3}.items():
        recipe = {"optimizer": optimizer, "steps": count, "learning_rate": RATES[objective][optimizer]}
        setting = Setting(domains=["web"], objective=objective, recipe=RECIPE | OBJECTIVES[objective] | recipe)
        trainer = Trainer(Run(f"{name}-{objective}-{optimizer}-{seed}", setting, seed, {"web": pack}, validating=True))
        start = time.process_time()
        trainer.fit(states)
        row |= {f"{optimizer} seconds": time.process_time() - start, optimizer: trainer.accuracy("web")}
    row |= {"time ratio": row["muon seconds"] / row["adam seconds"], "muon − adam": row["muon"] - row["adam"]}
    print(f"seed {seed}:", row, flush=True)
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2400, help="of Adam; Muon gets a third")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        sources = {name: parse_source(row | {"domain": "web", "size": 32}) for name, row in SOURCES.items()}
        packs = {name: write_pack(source, scratch / name) for name, source in sources.items()}
        rows = joblib.Parallel(-1)(
            joblib.delayed(side_by_side)(name, packs[name], objective, seed, args.steps, scratch)
            for name, objective, seed in product(packs, OBJECTIVES, args.seeds)
        )
    print(pd.DataFrame(rows).groupby(["data", "objective"]).mean().round(2).to_string())
