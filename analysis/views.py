# %% [markdown]
# # How many views of an object are worth having?
#
# ToddlerNet concludes that views matter more than objects, but varies neither. We train on a grid of objects a class
# and views of each, and test on toys that the run has not seen. Each seed draws its own training objects, though on
# `world-2` only four objects a class have 32 views, and eight have 16.
#
# The second round (`photos-2` and `world-2`) trains without augmentation, as ToddlerNet's cross-entropy does on toys.
# The first used the main paper's augmentation, and its larger cells were far from converged.

# %%
from itertools import pairwise

import numpy as np
from _figures import panels, point, show
from _notebook import latest, one, quote, recorded, rows, show_rows, show_table

from toyshift.report import convergence, effects
from toyshift.report.intervals import combined
from toyshift.report.records import UntestableError
from toyshift.report.saturation import Fit, effective_objects, fits
from toyshift.report.style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from toyshift.report.table import number, shown

PLAIN = "cross-entropy"
studies = recorded("views")
grids = {name: [row for row in rows(study, "views") if row["objective"] == PLAIN] for name, study in studies.items()}
fitted = {name: fits(study, study.rows("views")).get(PLAIN) for name, study in studies.items()}

# %%
# | label: cells
show_table("views")

# %% [markdown]
# ## A fit that can saturate
#
# Views of one object repeat each other, as members of one household do in a survey. If they share a part *r* of what
# they teach, then *O* objects with *V* views each are worth *OV* / (1 + (*V* − 1) *r*) objects seen once. We call *r*
# the redundancy, and fit it together with a logistic curve from the logarithm of that number to accuracy.

# %%
# | label: grid
drawn = latest(studies)
figure, row = panels(len(drawn), 2.5)
for axes, name in zip(row, drawn, strict=False):
    grid, fit = grids[name], fitted[name]
    counts = sorted({cell["views"] for cell in grid})
    views = np.union1d(np.geomspace(1, counts[-1]), counts)
    colours = (RED, ORANGE, GREEN, BLUE, PURPLE, GREY)
    for objects, colour in zip(sorted({cell["objects"] for cell in grid}), colours, strict=False):
        for cell in (cell for cell in grid if cell["objects"] == objects):
            point(axes, np.log2(cell["views"]), cell["toy_accuracy"], color=colour, marker="o")
        if isinstance(fit, Fit):
            curve = fit.accuracy(effective_objects(objects, views, fit.redundancy.value))
            within = objects * views <= max(cell["images"] for cell in grid)
            axes.plot(np.log2(views), curve, ":", color=colour, linewidth=1)
            axes.plot(np.log2(views[within]), curve[within], color=colour, linewidth=1)
            label = f" {objects} object{'s' * (objects > 1)}"
            axes.text(np.log2(views[-1]) + 0.1, curve[-1], label, color=colour, va="center")
    axes.set_xticks(np.log2(counts), map(str, counts))
    axes.set(title=name, xlabel="Views of each object", xlim=(-0.3, 1.33 * np.log2(counts[-1])))
row[0].set_ylabel("Accuracy on unseen toys (%)")
show(figure)

# %% [markdown]
# In this fit, no number of views makes an object worth more than 1 / *r*. All that is still to gain after *V* views
# falls under one image of a new object at *V* = (1 / *r* − 1)², which the table calls *enough*. Both can reach past the
# grid, which shows that returns diminish but not that they end. We fixed the fit before the second round's runs; for
# the first it is descriptive. The rounds differ, so redundancy belongs to a recipe and a grid as well as to the data.

# %%
# | label: saturation
show_table("saturation")

# %% [markdown]
# ## The same images, spent in different ways
#
# Cells with equal images need no fit. Each row is one step along such a line, from fewer objects to more, with the
# paired gain in points. These rows are descriptive.


# %%
# | label: steps
def steps_of(grid):
    neighbours = [(few, more) for few, more in pairwise(grid) if few["images"] == more["images"]]
    return {f"{size(few)} → {size(more)}": more["toy_accuracy"] - few["toy_accuracy"] for few, more in neighbours}


def size(cell):
    return f"{cell['objects']} × {cell['views']}"


steps = {name: steps_of(grid) for name, grid in grids.items()}
show_rows(
    [
        {"Study": name, "Objects × views": step, "Gain": shown(gain, "+.1f")}
        for name in drawn
        for step, gain in steps[name].items()
    ]
)

# %% [markdown]
# The effect that we fixed beforehand goes from one end of a line to the other, for each doubling of the objects, and is
# a mean over the lines. With the sign reversed it is that of statement 11.


# %%
def trade(study):
    try:
        found = effects.views_for_objects(study).get(PLAIN)
    except UntestableError:  # the table `saturation` says why
        return None
    return found and combined([-1], [found.estimate])


trades = {name: found for name, study in studies.items() if (found := trade(study))}
show_rows([{"Study": name, "Gain": shown(gain, "+.1f")} for name, gain in trades.items()])

# %% [markdown]
# The first round's claim 11 rests on a plane over the logarithms of objects and views, which cannot saturate.

# %%
# | label: worth
show_table("worth")

# %% [markdown]
# ## Had the runs stopped learning?
#
# Statement 11 gets no verdict if one of its cells gained over 2 points in the last fifth of its steps, and some did.
# The [claims notebook](../claims/notebook.html#cell-curves) has their whole curves.

# %%
# | label: rises
cells = {name: study.rows("views") for name, study in studies.items() if study.params.round == 2}
show_rows(
    [
        {"Study": name, "Cell": runs.name, "Late rise": shown(convergence.late_rise(runs, "toy"), "+.1f")}
        for name, grid in cells.items()
        for runs in grid
    ]
)

# %% [markdown]
# A late rise can also come from the decay of a high learning rate, which more steps would only postpone. To tell the
# two apart, we trained two cells again with twice the steps. These are the paired gains, in points.


# %%
# | label: longer
def gains_from_steps(study):
    accuracy = {row["setting"]: row["toy_accuracy"] for row in rows(study, "longer")}
    return {name: accuracy[f"{name}-long"] - accuracy[name] for name in accuracy if f"{name}-long" in accuracy}


longer = {name: gains_from_steps(study) for name, study in recorded("longer").items()}
show_rows(
    [{"Study": name} | {cell: shown(gain, "+.1f") for cell, gain in each.items()} for name, each in longer.items()]
)

# %% [markdown]
# ## The values that the article quotes


# %%
def findings(name):
    found = {}
    if name in trades:
        found |= {"trade": trades[name], "objects_win": trades[name].sign == 1}
    if isinstance(fit := fitted[name], Fit):
        row = one(rows(studies[name], "saturation"), objective=PLAIN)
        found |= {"redundancy": shown(fit.redundancy, ".2f"), "misfit": number(fit.misfit)}
        found |= {"worth": row["object_worth_text"], "enough": row["enough_views_text"]}
        found["dozens"] = 24 <= row["enough_views"] < 100
    tie, later = (steps[name].get(step) for step in ("16 × 4 → 64 × 1", "4 × 16 → 16 × 4"))
    if tie and later:
        found |= {"fourth_view": tie, "later_views": later, "four_views_tie": tie.sign == 0 and later.sign == 1}
    if gains := longer.get(name):
        found |= {f"longer-{cell}": gain for cell, gain in gains.items()}
        found["converged"] = all(gain.interval[1] < convergence.FAST for gain in gains.values())
    return found


quote("views", {name: findings(name) for name in studies})
