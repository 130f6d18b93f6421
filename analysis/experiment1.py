# %% [markdown]
# # Experiment 1: consistent labels, and five alignment signals

# %%
import math

from analysis._paper import Part, change, one
from toyshift.report import figures
from toyshift.report.table import number

# %% tags=["parameters"]
out = "paper/generated/experiment1"

# %%
part = Part(out)
part.table("experiment1", "Experiment 1.")
part.figure(
    "experiment1",
    "experiment1",
    lambda study: figures.experiment(study, "experiment1"),
    "**Experiment 1 at a glance.** Bars are 95% intervals over test objects, and over seeds where there are several.",
)


# %%
def sentences(study, rows):
    toy, joint = one(rows, setting="toy"), one(rows, setting="joint")
    signals = [row for row in rows if row["setting"] not in ("toy", "web", "joint")]
    if joint and signals:
        pairs = [(row["setting"], domain, row) for row in signals for domain in ("toy", "web")]
        changes = {(name, d): row[f"{d}_accuracy"] - joint[f"{d}_accuracy"] for name, d, row in pairs}
        moved = sum(abs(difference.sign) for difference in changes.values())
        yield f"An alignment signal moves accuracy beyond its interval in {moved} of {len(changes)} comparisons."
        (name, domain), largest = max(changes.items(), key=lambda item: abs(item[1].value))
        yield f"The largest change is under *{name}*, where {domain} accuracy is {change(largest)}."
    if joint and toy:
        toys, web = (change(joint[key] - toy[key]) for key in ("toy_accuracy", "web_accuracy"))
        yield f"Against training on toys alone, joint training is {toys} on toys and {web} on the web."
    key = "overlap_all_points_per_point"
    if joint and signals and not any(math.isnan(row[key]) for row in [joint, *signals]):
        ranked = sorted([joint, *signals], key=lambda row: -row[key])
        yield "From most overlap to least: " + ", ".join(f"*{r['setting']}* ({number(r[key])})" for r in ranked) + "."
        denser = sum(row["web_density_per_point"] > row["toy_density_per_point"] for row in ranked)
        yield f"Web clusters are the denser ones in {denser} of these {len(ranked)} settings."


part.findings("experiment1", sentences)
