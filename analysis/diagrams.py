# %% [markdown]
# # The method diagrams (ToddlerNet's Figures 1 to 3)

# %%
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch

from analysis._paper import Part
from toyshift.report.style import BLUE, GREEN, GREY, ORANGE, RED, WIDTH, styled

# %% tags=["parameters"]
out = "paper/generated/diagrams"

# %%
part = Part(out)


def arrow(axes, start, end, colour="black", style="-|>", **options):
    axes.annotate("", end, start, arrowprops={"arrowstyle": style, "color": colour, "linewidth": 0.8} | options)


# %% [markdown]
# ## Which points attract an anchor

# %%
POINTS = {  # the angle of each in either panel, its marker and its colour
    "anchor": ((160, 160), "*", ORANGE),
    "its other copy": ((128, 132), "o", ORANGE),
    "same class": ((300, 192), "s", ORANGE),
    "other class": ((5, 5), "^", BLUE),
    "other class ": ((50, 320), "^", BLUE),
}
with styled():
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
caption = "**What a contrastive loss pulls together** (solid) and pushes apart (dashed). A schematic, not data."
part.images("contrast", {"contrast.svg": figure}, caption)

# %% [markdown]
# ## The objectives

# %%
PIPELINES = {
    "Cross-entropy": ["image", "encoder", "linear\nhead", "cross-entropy\nwith the label"],
    "Self-supervised\n(not trained here)": ["two copies", "encoder", "projection\nhead", "positive:\nthe other copy"],
    "SupCon,\nstage 1": ["two copies", "encoder", "projection\nhead", "positives:\nthe whole class"],
    "SupCon,\nstage 2": ["image", "frozen\nencoder", "linear\nhead", "cross-entropy\nwith the label"],
}
with styled():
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
caption = "**The objectives.** Blue parts are trained, grey ones are fixed, and the loss is orange."
part.images("pipelines", {"pipelines.svg": figure}, caption)
