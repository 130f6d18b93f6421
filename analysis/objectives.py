# %% [markdown]
# # Does SupCon beat cross-entropy, and at what compute?
#
# We pass equally many images through both encoders, with the same augmentation. SupCon spends them on two copies of
# each image, and its linear classifier comes on top. Linear probes then ask what else each frozen encoder holds.

# %%
from itertools import pairwise

from _figures import legend, look, panels, point, show
from _notebook import one, quote, recorded, rows, show_table

from toyshift.report import published
from toyshift.report.convergence import FIFTHS, curves
from toyshift.report.style import GREY
from toyshift.report.table import number, shown
from toyshift.report.toddlernet_tables import NAMES, images_seen

studies = recorded("objectives")

# %%
# | label: objectives
show_table("objectives")

# %% [markdown]
# ## The gap against compute
#
# The table `budget` holds the data, the network, the augmentation and the optimiser still, and gives both objectives
# 1, 4 and 16 times the steps, each at its own learning rate. Only its points are joined in the figure, since the other
# studies differ in more.

# %%
# | label: budget
show_table("budget")


# %%
def rivals(study, domain="web"):
    """Cross-entropy's row and SupCon's."""
    return [one(rows(study, "objectives"), domain=domain, objective=name) for name in NAMES]


ladders = {name: rows(study, "budget") for name, study in recorded("budget").items()}
COLOURS = {"cross-entropy": GREY, "supcon": "#000000"}

# %%
# | label: compute
figure, (levels, gaps) = panels(2, 2.4)
for name, ladder in ladders.items():
    images = [rung["images"] for rung in ladder]
    for objective, label in NAMES.items():
        values = [rung[objective].value for rung in ladder]
        levels.plot(images, values, "o-", color=COLOURS[objective], label=label)
    gaps.plot(images, [rung["gap"].value for rung in ladder], label=name, **look(name))
    for rung in ladder:
        point(gaps, rung["images"], rung["gap"], **look(name))
for name, study in studies.items():
    if name not in ladders:
        plain, supcon = rivals(study)
        images = images_seen(study.rows_of([plain["setting"]])[0])
        point(gaps, images, supcon["accuracy"] - plain["accuracy"], label=name, **look(name))
gaps.axhline(0, color=GREY, linewidth=0.6)
gaps.set(xscale="log", xlabel="Images through the encoder", ylabel="SupCon's lead (points)")
gaps.set_xticks([1e5, 3e5, 1e6], ["100,000", "300,000", "1 million"])
levels.set(xscale="log", xlabel="Compute", ylabel="CIFAR-10 accuracy (%)", title=", ".join(ladders))
for ladder in ladders.values():
    levels.set_xticks([rung["images"] for rung in ladder], [f"{rung['times']:g} ×" for rung in ladder])
for axes in (levels, gaps):
    axes.minorticks_off()
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower right", handlelength=1.4)
show(figure)

# %% [markdown]
# ## Had they stopped learning?
#
# Each line is one setting's held-out accuracy along its steps, as a mean over seeds. SupCon's encoder has no classifier
# yet, so it is scored by the nearest class mean. The decay of the learning rate flattens every line at its end, and so
# the rise from one panel to the next says more: as long as it is large, more compute would still help.

# %%
# | label: curves
rungs = [(study, rung) for name, study in recorded("budget").items() for rung in ladders[name]]
figure, row = panels(len(rungs), 2.4, sharey=True)
for axes, (study, rung) in zip(row, rungs, strict=False):
    for runs in study.rows("budget"):
        if images_seen(runs) == rung["images"]:
            objective, heights = runs.setting.objective, curves(runs, rung["domain"]).mean(axis=0)
            axes.plot(FIFTHS, heights, ".-", color=COLOURS[objective], label=NAMES[objective])
    axes.set(title=f"{study.name}, {rung['times']:g} ×", xlabel="Share of the steps", xticks=FIFTHS)
row[0].set_ylabel("Held-out accuracy (%)")
legend(figure)
show(figure)

# %%
# | label: convergence
show_table("convergence", *ladders)

# %% [markdown]
# ## How to read it
#
# `gap` is SupCon's web accuracy less cross-entropy's, and `gap_4` the same at four times the least compute.
# `plain_gain` and `supcon_gain` come from the last fourfold increase. `tighter` is how much smaller SupCon's share of
# variance within classes is, on the web. `view_control` is how much more toy-trained features group by view than
# web-trained ones do, with cross-entropy; we added that comparison after seeing the records.


# %%
def findings(study):
    plain, supcon = rivals(study)
    gap = supcon["accuracy"] - plain["accuracy"]
    found = {"plain": number(plain["accuracy"].value), "supcon": number(supcon["accuracy"].value), "gap": gap}
    found |= {"published": published.lead(("supcon", "web"), ("cross-entropy", "web")), "trails": gap.sign == -1}
    tighter = plain["within_percent"] - supcon["within_percent"]
    found |= {"tighter": shown(tighter), "looser": tighter.sign == -1}
    if (on_toys := rivals(study, "toy")[0].get("view_neighbour")) and plain["view_neighbour"]:
        control = on_toys - plain["view_neighbour"]
        found |= {"view_control": control, "toys_group_more": control.sign == 1, "toys_group_less": control.sign == -1}
    if ladder := ladders.get(study.name):
        found |= {f"gap_{rung['times']:g}": rung["gap"] for rung in ladder}
        found["narrows"] = all((more["gap"] - less["gap"]).sign == 1 for less, more in pairwise(ladder))
        gains = [ladder[-1][objective] - ladder[-2][objective] for objective in NAMES]
        found |= {"plain_gain": gains[0], "supcon_gain": gains[1], "still_gain": all(gain.sign == 1 for gain in gains)}
    return found


quote("objectives", {name: findings(study) for name, study in studies.items()})
