"""Whether a setting had stopped learning when its training ended."""

import numpy as np

from toyshift.domains import Domain
from toyshift.report.alignment_tables import start, whole
from toyshift.report.intervals import Estimate
from toyshift.report.records import Records, Runs
from toyshift.report.table import Column, Table

FIFTHS = (0.2, 0.4, 0.6, 0.8, 1)
FAST = 2  # points of held-out accuracy in the last fifth of the steps, as a mean over seeds


def curves(runs: Runs, domain: Domain) -> np.ndarray:
    """Held-out accuracy while the features learn: [seed, fifth of the steps]. NaN where it was not taken."""
    steps = np.ceil(np.multiply(FIFTHS, runs.setting.recipe.steps).round(6))
    found = []
    for run in runs.alike:
        log = run.curves[(run.curves["phase"] != "probe") & (run.curves["series"] == f"{domain}_accuracy")]
        found.append(log.set_index("step")["value"].reindex(steps))
    return np.array(found, dtype=float)


def late_rise(runs: Runs, domain: Domain) -> Estimate | None:
    before, last = curves(runs, domain).T[-2:]
    return None if np.isnan(before).any() else Estimate(last - before)


def still_needs(runs: Runs) -> str:
    """What a setting lacks for a verdict to rest on it, or nothing."""
    rises = [late_rise(runs, domain) for domain in runs.setting.domains]
    if None in rises:
        return f"curves of held-out accuracy for {runs.name}"
    return f"longer training of {runs.name}" if any(rise and rise.value > FAST for rise in rises) else ""


def convergence(study: Records, rows: list[Runs]) -> Table:
    rows, values = whole(rows), []
    for runs in rows:
        for domain in runs.setting.domains:
            row = start(runs) | {"domain": study.params.names[domain], "rise": late_rise(runs, domain)}
            means = curves(runs, domain).mean(axis=0)
            values.append(row | {f"at_{share:.0%}": mean for share, mean in zip(FIFTHS, means, strict=True)})
    columns = [Column("setting", "Setting"), Column("domain", "Domain")]
    columns += [Column(f"at_{share:.0%}", f"{share:.0%}", "After", ".1f") for share in FIFTHS]
    legend = (
        "For the settings that have evaluations and every seed: held-out accuracy of each domain's own head in "
        "percent, after a share of the steps, and its rise in the last fifth, with a 95% interval over seeds. With "
        "curve_images, SupCon's encoder is scored by the nearest class mean. "
        f"In the second round, a rise above {FAST} points withholds the verdicts that rest on a setting."
    )
    return Table(values, [*columns, Column("rise", "Late rise", "", "+.1f")], legend, study.describe(rows))
