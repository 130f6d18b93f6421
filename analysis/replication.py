# %% [markdown]
# # Do the main paper's three experiments replicate?
#
# The main paper reports twelve settings, each with two accuracies, two densities and an overlap. We set our values
# beside its own. On stand-in data the levels are bound to differ, so the question is whether the settings fall in the
# same order, and whether the differences between them have the same sign and a like size.

# %%
import numpy as np
import pandas as pd
from _figures import legend, look, overlap_scale, panels, point, show
from _notebook import keep, latest, quote, recorded, rows, show_rows, show_table

from toyshift.report.alignment_tables import EXPERIMENTS, UNPRUNED
from toyshift.report.comparisons import SIGNALS
from toyshift.report.intervals import Estimate
from toyshift.report.style import rendered
from toyshift.report.table import number, shown

studies = recorded(*EXPERIMENTS)
cells = {
    name: {
        row["setting"]: row for table in EXPERIMENTS for row in rows(study, table) if "published_web_accuracy" in row
    }
    for name, study in studies.items()
}

# %% [markdown]
# ## Published against ours
#
# A point is one setting, with its 95% interval. The grey line is exact agreement. The figure has each study's last
# round, and the tables have both.

# %%
# | label: scatter
figure, (accuracy, overlap) = panels(2, 2.9)
for axes, key in ((accuracy, "web_accuracy"), (overlap, UNPRUNED)):
    for name, settings in latest(cells).items():
        for row in settings.values():
            ours = row[key] if isinstance(row[key], Estimate) else Estimate(np.array([row[key]]))
            label = f"{name} (stand-in data)" if studies[name].stand_in else name
            point(axes, row[f"published_{key}"], ours, label=label, **look(name))
    axes.set(xlabel="Published, on Toybox and IN-12", ylabel="Ours")
accuracy.plot([15, 95], [15, 95], color="#BBBBBB", linewidth=0.7, zorder=0)
for x, text in ((23, "toys\nonly"), (47, "two heads,\n± alignment"), (85, "with web\nlabels")):
    accuracy.text(x, 1, text, ha="center", va="bottom", fontsize=7.5, color="#555555")
accuracy.set(title="Web accuracy (%)", ylim=(0, 100))
overlap.plot([-100, 3], [-100, 3], color="#BBBBBB", linewidth=0.7, zorder=0)
overlap_scale(overlap, "x")
overlap_scale(overlap, "y")
overlap.set(title="Overlap of the domains, per point", xlim=(-110, 3.5), ylim=(-110, 3.5))
legend(figure)
show(figure)
keep("scatter.svg", rendered(figure, "svg").decode())  # for the README

# %% [markdown]
# ## Agreement, column by column
#
# For each column of the published table, this is Spearman's correlation of its twelve values with ours. It is taken
# for each seed, so the interval covers seeds alone. It is descriptive: we computed it after seeing the records. The
# nine settings with web labels differ little in accuracy, so much of their order there is noise, on both sides.

# %%
# | label: agreement
COLUMNS = {
    "toy_accuracy": ("Toy accuracy", lambda run: run.record.accuracy["toy"]),
    "web_accuracy": ("Web accuracy", lambda run: run.record.accuracy["web"]),
    "toy_density": ("Toy density", lambda run: run.measure.density.toy),
    "web_density": ("Web density", lambda run: run.measure.density.web),
    UNPRUNED: ("Overlap", lambda run: run.measure.overlap_all_points_per_point),
}


def agreement(study, column):
    settings, (_, value) = cells[study.name], COLUMNS[column]
    ours = pd.DataFrame([runs.values(value) for runs in study.rows_of(settings)])
    theirs = pd.Series([row[f"published_{column}"] for row in settings.values()])
    return Estimate(ours.rank().corrwith(theirs.rank()).to_numpy(), limits=(-1, 1))


show_rows(
    [
        {"Column": label} | {name: shown(agreement(study, column), ".2f") for name, study in studies.items()}
        for column, (label, _) in COLUMNS.items()
    ]
)

# %% [markdown]
# ## Experiment 1: consistent labels (the main paper's Figure 3)
#
# Compare each signal with `joint`. The intervals of two cells overlap even where their paired difference is clear,
# so take differences from the [claims](../claims/notebook.html).

# %%
# | label: experiment1
show_table("experiment1")

# %% [markdown]
# The public code aligns the domains with a joint MMD, whose kernel also sees the predicted classes. The paper prints
# the plain one. Here are both.

# %%
# | label: mmd
show_table("mmd")

# %% [markdown]
# ## Experiment 3: a head for each domain (its Figure 5)
#
# Web accuracy is that of the *toy* head, so its baseline is the row `toy` above. The column `web head` is the other
# direction, which the paper leaves out, and its baseline is the row `web`. Experiment 2 has
# [a notebook of its own](../scrambled/notebook.html).

# %%
# | label: experiment3
show_table("experiment3")

# %% [markdown]
# ## Class by class
#
# A mean can hide one class that fails. On `photos`, with three test toys a class, their intervals are very wide.

# %%
# | label: classes
show_table("classes")

# %% [markdown]
# ## How to read it
#
# The values that start with `rho` are the correlations above. The others are paired differences in points of accuracy:
# `heads` is the transfer from toys to the web, and `back` that in the other direction. Of the four signals' eight
# differences from `joint`, `largest` is the largest in size, and `outermost` the farthest end of an interval.


# %%
def findings(study):
    row = cells[study.name]

    def gain(setting, baseline, domain="web"):
        return row[setting][f"{domain}_accuracy"] - row[baseline][f"{domain}_accuracy"]

    def published_gain(setting, baseline, domain="web"):
        column = f"published_{domain}_accuracy"
        return number(row[setting][column] - row[baseline][column], "+.1f")

    rho = agreement(study, UNPRUNED)
    signals = [gain(signal, "joint", domain) for signal in SIGNALS for domain in ("toy", "web")]
    largest = max(abs(each.value) for each in signals)
    found = {"rho": shown(rho, ".2f"), "same_order": rho.value > 0.7}
    others = {column: agreement(study, column) for column in COLUMNS if column != UNPRUNED}
    found |= {f"rho_{column}": number(each.value, ".2f") for column, each in others.items()}
    found["all_columns_agree"] = all(each.sign == 1 for each in others.values())
    found["back"] = row["two-heads"]["toy_accuracy_of_web_head"] - row["web"]["toy_accuracy"]
    found["both_ways"] = found["back"].sign == 1
    found |= {"largest": number(largest), "signals_matter_little": largest < 2.5}
    found["outermost"] = number(np.abs([each.interval for each in signals]).max())
    gains = {"aligned": ("aligned", "joint"), "heads": ("two-heads", "toy"), "more": ("two-heads-aligned", "two-heads")}
    gains["toy_gain"] = ("joint", "toy", "toy")
    for key, compared in gains.items():
        found |= {key: gain(*compared), f"{key}_published": published_gain(*compared)}
    found["classes_correspond"] = found["heads"].sign == found["more"].sign == 1
    found["joint_overlap"] = number(float(row["joint"][UNPRUNED]))
    found["joint_apart"] = float(row["joint"][UNPRUNED]) < np.log(1 / 4)
    found["toys_denser"] = row["joint"]["toy_density_per_point"] > row["joint"]["web_density_per_point"]
    return found


quote("replication", {name: findings(study) for name, study in studies.items()})
