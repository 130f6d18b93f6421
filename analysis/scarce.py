# %% [markdown]
# # What is alignment worth when labels are scarce?
#
# The main paper starts from an infant who rarely hears a real thing named, and then labels every web image. Here every
# toy keeps its label, but only a few web images of each class do. The others are still seen, without labels. With
# none, this is unsupervised domain adaptation. The question is ours: neither paper ran it.
#
# ## Accuracy by the number of labels
#
# Within a seed, the settings share their starting weights, batches and labelled images.

# %%
import numpy as np
from _figures import legend, look, panels, point, show
from _notebook import one, quote, recorded, rows, show_table

from toyshift.report.style import GREEN, GREY
from toyshift.report.table import number

studies = recorded("labels")

# %%
# | label: table
show_table("labels")

# %% [markdown]
# ## The gain from alignment
#
# A gain is the web accuracy with alignment less that without, at the same labels. It is taken seed by seed and image
# by image, so it is far better known than either accuracy. Class alignment needs at least one label a class.

# %%
# | label: gains
SIGNALS = {"global": ("global alignment", "#000000", -0.09), "class": ("class alignment", GREEN, 0.09)}


def line(study, signal):
    """A signal's cells, and their places along the axis."""
    cells = [cell for cell in rows(study, "labels") if cell["alignment"] == signal]
    return cells, np.log1p([cell["labels_per_class"] for cell in cells])


figure, (accuracy, *gains) = panels(1 + len(studies), 2.3)
for (name, study), gain in zip(studies.items(), gains, strict=True):
    gain.sharey(gains[0])
    plain, ticks = line(study, "none")
    accuracy.plot(ticks, [cell["web_accuracy"].value for cell in plain], label=name, **look(name))
    for signal, (label, colour, side_step) in SIGNALS.items():
        for cell, place in zip(*line(study, signal), strict=True):
            point(gain, place + side_step, cell["gain"], color=colour, marker="o", label=label)
    gain.axhline(0, color=GREY, linewidth=0.8, zorder=0)
    gain.set(title=f"Gain on {name} (points)")
    for axes in (accuracy, gain):
        axes.set_xticks(ticks, [str(cell["labels"]) for cell in plain])
        axes.set_xlabel("Labelled web images a class")
accuracy.set_title("Web accuracy, unaligned (%)")
legend(figure)
show(figure)

# %% [markdown]
# ## The questions that we fixed beforehand

# %%
# | label: questions
show_table("labels-questions")

# %% [markdown]
# ## How to read it
#
# If alignment stood in for labels, the gains would be highest on the left and fade to the right. The table also gives
# each gain in labels: how many more a class would need to match it without alignment. The row with no labels and no
# alignment has seen web images, which affect only its batch normalisation. It is thus the control that Experiment 3
# lacks, though with another recipe: `seen` is its web accuracy, beside that of training on toys alone and with two
# heads.


# %%
def findings(study):
    cells, found = rows(study, "labels"), {}
    for count in (0, 1, 4, 16, 64, "all"):
        if plain := one(cells, labels=count, alignment="none"):
            found[f"plain_{count}"] = number(plain["web_accuracy"].value)
        if aligned := one(cells, labels=count, alignment="global"):
            found |= {f"gain_{count}": aligned["gain"], f"worth_{count}": aligned.get("worth_text", "–")}
    for key, asked in zip(("none", "few", "scarcer", "by_class"), rows(study, "labels-questions"), strict=False):
        found |= {key: asked["effect"]} | {f"{key}_{word}": asked["answer"] == word for word in ("yes", "no", "open")}
    if "none" in found and "gain_all" in found:
        found["gain_fades"] = found["none"].sign == 1 and found["gain_all"].sign == 0
    if at_zero := one(cells, labels=0, alignment="global"):
        found["worth_a_handful"] = 0 < at_zero.get("worth", 0) < 6
    if "gain_4" in found:
        found["gone_at_four"] = found["gain_4"].sign == 0
    if study.name in recorded("experiment1", "experiment3") and (seen := one(cells, labels=0, alignment="none")):
        alone, heads = (runs.accuracy("web").value for runs in study.rows_of(["toy", "two-heads"]))
        found |= {"toys_alone": number(alone), "seen": number(seen["web_accuracy"].value), "two_heads": number(heads)}
        found["seeing_is_little"] = seen["web_accuracy"].value - alone < (heads - alone) / 3
    return found


quote("scarce", {name: findings(study) for name, study in studies.items()})
