# %% [markdown]
# # Do the domains come to correspond with no label at all?
#
# ToddlerNet draws self-supervised contrast, and never trains it. We train one encoder on both domains, and vary only
# what makes two images a *positive* pair: being the same image, the same object, or the same class. The second is the
# signal that turning a toy in the hand gives for free. The first two use no labels, and all get equal compute.
#
# ## Probes on the frozen features
#
# A linear probe is fitted on one domain's training images, and tested on the same domain or on the other. An untrained
# network is the control, since even random features carry colour and shape.

# %%
from _figures import legend, panels, point, show
from _notebook import one, quote, recorded, rows, show_table

from toyshift.report.style import DOMAIN_COLOURS, GREY
from toyshift.report.table import number, shown

studies = recorded("selfsupervised")

# %%
# | label: table
show_table("selfsupervised")

# %%
# | label: probes
SIDE_STEP = {"toy": -0.12, "web": 0.12}

figure, row = panels(len(studies), 2.3, sharey=True)
for axes, study in zip(row, studies.values(), strict=False):
    cells = rows(study, "selfsupervised")
    for domain, other in (("toy", "web"), ("web", "toy")):
        colour = DOMAIN_COLOURS[domain]
        for place, cell in enumerate(cells):
            x = place + SIDE_STEP[domain]
            point(axes, x, cell[f"{domain}_across"], color=colour, marker="o", label=f"{other} → {domain}")
            axes.plot(x, cell[f"{domain}_probe"].value, "_", color=colour, markersize=9, label=f"{domain} → {domain}")
    axes.axhline(cells[0]["web_across_chance"], color=GREY, linewidth=0.8, linestyle=":", label="chance")
    axes.set_xticks(range(len(cells)), [cell["positives"].replace(" ", "\n") for cell in cells])
    axes.set(title=study.name, ylim=(0, 100))
row[0].set_ylabel("Accuracy of the probe (%)")
legend(figure)
show(figure)

# %% [markdown]
# ## The questions that we fixed beforehand

# %%
# | label: questions
show_table("selfsupervised-questions")

# %% [markdown]
# ## How to read it
#
# The classes *correspond* if a probe carries over in both directions, better than chance and better than with the
# untrained network. Positives by class use every label, so they show how far correspondence can go with this network
# and this much training. An untrained network mixes everything, so read its class mixing beside the chance value.
# For the others, class mixing says whether the two domains' clusters also lie in one place.


# %%
def findings(study):
    found, asked = {}, rows(study, "selfsupervised-questions")
    for cell in rows(study, "selfsupervised"):
        name = cell["positives"].removeprefix("same ")
        for score in ("web_probe", "web_across", "toy_across"):
            found[f"{name}_{score}"] = number(cell[score].value)
        found[f"{name}_mixing"] = shown(cell["class_mixing"], ".2f")
    to_web, to_toy = (one(asked, comparison=f"{way}, over untrained") for way in ("toy → web", "web → toy"))
    views = one(asked, comparison="across domains, same object − same image")
    for key, question in {"to_web": to_web, "to_toy": to_toy, "views": views}.items():
        if question:
            found[key] = question["effect"]
    for key, question in {"correspond": to_web, "views": views}.items():
        found |= {f"{key}_{word}": question.get("answer") == word for word in ("yes", "no", "open")}
    if views:
        found["views_hurt"] = views["effect"].sign == -1
    image, labelled = (one(rows(study, "selfsupervised"), positives=f"same {unit}") for unit in ("image", "class"))
    if image and labelled:
        found["far_from_labels"] = image["web_across"].value < labelled["web_across"].value / 2
    return found


quote("selfsupervised", {name: findings(study) for name, study in studies.items()})
