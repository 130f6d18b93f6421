# %% [markdown]
# # What was trained, and how?
#
# A *study* is a choice of data, recipes and seeds, and a *setting* is one way to train within it. This notebook reads
# both from the parameters and the records.
#
# ## The studies
#
# The scale is that of each study's first table. Runs count every setting of the two papers, over all seeds.

# %%
import numpy as np
from _figures import show
from _notebook import quote, recorded, show_rows, show_table, studies
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch

from toyshift.report.style import BLUE, GREEN, GREY, ORANGE, RED, WIDTH


def scale(study):
    params = study.params
    recipes = [params.settings[name].recipe for name in next(iter(params.tables.values()))]
    steps = sorted(recipe.steps for recipe in recipes)
    runs = [run for row in study.rows_of(params.settings) for run in row.each]
    return {
        "Study": study.name,
        "Pixels": next(iter(params.packs.values())).get("size", "–"),
        "Width": recipes[0].width,
        "Steps": f"{steps[0]:,}" if steps[0] == steps[-1] else f"{steps[0]:,} to {steps[-1]:,}",
        "Seeds": len(params.seeds),
        "Runs recorded": f"{sum(run.exists for run in runs)} of {len(runs)}",
    }


# %%
# | label: studies
show_rows([scale(study) for study in studies().values()])

# %%
quote("design", {name: {"seeds": str(len(s.params.seeds)), "begun": s.begun} for name, s in studies().items()})

# %% [markdown]
# ## The settings (the main paper's Figure 2)

# %%
# | label: settings
show_table("design", next(iter(recorded("design")), "demo"))

# %% [markdown]
# ## The searches
#
# Learning rates were chosen on validation data. A choice at the edge of its grid may not be the best rate. The longest
# runs on CIFAR-10 have no search: their rates follow from those of shorter ones, and are set in `params.yaml`.

# %%
# | label: search
show_table("search")


# %%
def arrow(axes, start, end, colour="black", style="-|>", **options):
    axes.annotate("", end, start, arrowprops={"arrowstyle": style, "color": colour, "linewidth": 0.8} | options)


# %% [markdown]
# ## Two kinds of contrast (ToddlerNet's Figure 1)
#
# Solid lines pull points together, and dashed ones push them apart. This is a schematic, not data.

# %%
# | label: contrast
POINTS = {  # the angle of each in either panel, its marker and its colour
    "anchor": ((160, 160), "*", ORANGE),
    "its other copy": ((128, 132), "o", ORANGE),
    "same class": ((300, 192), "s", ORANGE),
    "other class": ((5, 5), "^", BLUE),
    "other class ": ((50, 320), "^", BLUE),
}
figure = Figure(figsize=(WIDTH, 1.85))
for side, (axes, title) in enumerate(zip(figure.subplots(1, 2), ("Self-supervised", "Supervised"), strict=True)):
    axes.set(xlim=(-2.4, 2.4), ylim=(-1.25, 1.15), aspect=1, title=f"{title} contrast")
    axes.set_axis_off()
    axes.add_patch(Circle((0, 0), 1, facecolor="#F6F6F6", edgecolor="#CCCCCC"))
    angles = {name: np.radians(point[0][side]) for name, point in POINTS.items()}
    places = {name: np.array([np.cos(angle), np.sin(angle)]) for name, angle in angles.items()}
    for name, (_, marker, colour) in POINTS.items():
        axes.plot(*places[name], marker, color=colour, markersize=12 if name == "anchor" else 7)
        axes.text(*1.17 * places[name], name, va="center", ha="left" if places[name][0] > 0 else "right")
        pulled = name == "its other copy" or (side == 1 and name == "same class")
        if name != "anchor":
            line = {"linewidth": 2} if pulled else {"linestyle": (0, (3, 2))}
            arrow(axes, places["anchor"], places[name], GREEN if pulled else RED, "-", shrinkA=6, shrinkB=5, **line)
show(figure)

# %% [markdown]
# ## The objectives (its Figures 2 and 3)
#
# Blue parts are trained, grey ones are fixed, and the loss is orange.

# %%
# | label: pipelines
PIPELINES = {
    "Cross-entropy": ["image", "encoder", "linear\nhead", "cross-entropy\nwith the label"],
    "Self-supervised": ["two copies", "encoder", "projection\nhead", "positive:\nthe other copy"],
    "SupCon,\nstage 1": ["two copies", "encoder", "projection\nhead", "positives:\nthe whole class"],
    "SupCon,\nstage 2": ["image", "frozen\nencoder", "linear\nhead", "cross-entropy\nwith the label"],
}
figure = Figure(figsize=(WIDTH, 2.2))
axes = figure.subplots()
axes.set(xlim=(-1.3, 3.5), ylim=(3.5, -0.5))
axes.set_axis_off()
for y, (name, steps) in enumerate(PIPELINES.items()):
    axes.text(-1.3, y, name, va="center", weight="bold", fontsize=7.5)
    for x, step in enumerate(steps):
        colour = ORANGE if x == 3 else GREY if x == 0 or "frozen" in step else BLUE
        shape = {"boxstyle": "round,pad=0,rounding_size=0.04", "mutation_aspect": 2.2, "linewidth": 0.8}
        axes.add_patch(FancyBboxPatch((x - 0.39, y - 0.36), 0.78, 0.72, fc=(colour, 0.12), ec=colour, **shape))
        axes.text(x, y, step, ha="center", va="center", fontsize=7.5)
        if x:
            arrow(axes, (x - 0.61, y), (x - 0.39, y))
show(figure)
