# %% [markdown]
# # Does the network ignore an inconsistent alignment signal?
#
# In Experiment 2 every web class carries another class's label: a web car may be called a cup. Class alignment then
# pulls together the clusters that share a *label*. The main paper finds little overlap between the clusters that
# share a *name*, and concludes that the signal is ignored. A network that obeyed the signal would show just the same,
# so we measure both kinds of pair: *true* (toy car, web car) and *assigned* (toy cup, web car).
#
# ## Accuracy and overlap (the main paper's Figure 4)

# %%
from _figures import legend, panels, point, show
from _notebook import finished, latest, quote, recorded, show_table

from toyshift.report.alignment_tables import full_space
from toyshift.report.style import GREY, RED
from toyshift.report.table import number, shown

studies = recorded("experiment2")

# %%
# | label: experiment2
show_table("experiment2")

# %% [markdown]
# ## Class mixing of both kinds of pair
#
# Overlap cannot tell clusters apart once they touch, so the figure uses class mixing. It asks how often a point's
# nearest neighbour within the pair lies in the other domain: 0 is separate, and 1 is fully mixed.

# %%
# | label: pairs
SIGNALS = {"scrambled": "none", "scrambled-aligned": "global", "scrambled-class-aligned": "by class"}
ASSIGNED, TRUE = "assigned_full_space", "full_space"  # sections of a run's measures
PAIRS = {ASSIGNED: ("assigned pairs (toy cup, web car)", RED), TRUE: ("true pairs (toy car, web car)", GREY)}
settings = {name: finished(study, ["joint", *SIGNALS]) for name, study in studies.items()}


def mixing(study, setting, pairs):
    runs = settings[study.name].get(setting)
    return runs and full_space(runs, pairs, "class_mixing")["class_mixing"]


drawn = latest(studies)
figure, row = panels(len(drawn), 2.3, sharey=True)
for axes, study in zip(row, drawn.values(), strict=False):
    for pairs, (label, colour) in PAIRS.items():
        values = [mixing(study, setting, pairs) for setting in SIGNALS]
        if all(values):
            axes.plot([value.value for value in values], color=colour, marker="o", label=label)
            for place, value in enumerate(values):
                point(axes, place, value, color=colour)
    axes.set_xticks(range(3), SIGNALS.values())
    axes.set(title=study.name, xlabel="Alignment signal", xlim=(-0.3, 2.3))
row[0].set_ylabel("Class mixing")
legend(figure)
show(figure)

# %% [markdown]
# ## How to read it
#
# If the signal were ignored, the line of the assigned pairs would stay level. The step from global to class
# alignment is what the class signal itself adds. The intervals of these differences cover seeds. In the first round
# they are descriptive, and the test that was fixed beforehand is claim 6, on overlap. The second round fixed both, as
# [statement 6b and question H](../claims/notebook.html#cell-second). Statement 6a there is the paper's own contrast:
# the true pairs' overlap under global alignment less that under class alignment.


# %%
def findings(study):
    runs, found = settings[study.name], {}
    if {"joint", "scrambled"} <= runs.keys():
        plain, scrambled = runs["joint"].accuracy("web"), runs["scrambled"].accuracy("web")
        found |= {"accuracy": number(scrambled.value), "cost": scrambled - plain}
        found["generalises_at_a_cost"] = scrambled.value > 0.9 * plain.value and (scrambled - plain).sign == -1
    none, globally, by_class = (mixing(study, setting, ASSIGNED) for setting in SIGNALS)
    if none and globally and by_class:
        true = mixing(study, "scrambled-class-aligned", TRUE)
        found |= {"gain": shown(by_class - none, "+.2f"), "over_global": shown(by_class - globally, "+.2f")}
        found |= {"assigned": number(by_class.value, ".2f"), "true_pairs": number(true.value, ".2f")}
        found["obeyed"] = (by_class - none).sign == (by_class - globally).sign == (by_class - true).sign == 1
    return found


quote("scrambled", {name: findings(study) for name, study in studies.items()})
