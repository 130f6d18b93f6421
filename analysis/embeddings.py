# %% [markdown]
# # What does each setting do to the feature space?
#
# Every measured run keeps the UMAP layout of its features. We take the training points of the first seed of each
# study's last round, forty from each cluster, and round them to hundredths.

# %%
import json
import math

from _figures import legend, show
from _notebook import keep, latest, recorded, show_table
from matplotlib.figure import Figure

from toyshift.report.style import DOMAIN_COLOURS, WIDTH, colours

studies = latest(recorded("alignment"))


def clusters(run):
    points = run.read("measures", "embedding.csv.gz").query("split == 'train'").sample(frac=1, random_state=0)
    points = points.assign(x=(100 * points["x"]).round().astype(int), y=(100 * points["y"]).round().astype(int))
    return [
        {"label": label, "domain": domain, "x": cluster["x"].tolist()[:40], "y": cluster["y"].tolist()[:40]}
        for (label, domain), cluster in points.groupby(["label", "domain"])
    ]


layouts = {
    name: {runs.name: clusters(runs.each[0]) for runs in study.rows_of(study.params.measured)}
    for name, study in studies.items()
}

# %% [markdown]
# ## The layouts, by domain
#
# Trust what they say about which clusters touch, and not the distances between those that do not. The
# [article](../../paper.html#explorer) has the same points by class, in a view that you can explore.

# %%
# | label: umaps
for name, settings in layouts.items():
    lines = math.ceil(len(settings) / 4)
    figure = Figure(figsize=(WIDTH, 1.7 * lines + 0.5))
    for place, (setting, layout) in enumerate(settings.items()):
        axes = figure.add_subplot(lines, 4, place + 1, title=setting, frame_on=False, xticks=[], yticks=[])
        for domain, colour in DOMAIN_COLOURS.items():
            x, y = ([value for each in layout if each["domain"] == domain for value in each[key]] for key in "xy")
            axes.plot(x, y, ".", color=colour, markersize=3, alpha=0.5, markeredgewidth=0, label=domain)
    figure.suptitle(name)
    legend(figure)
    show(figure, "png")

palettes = {name: colours(c["label"] for each in settings.values() for c in each) for name, settings in layouts.items()}
keep("points.json", json.dumps({"layouts": layouts, "colours": palettes}, separators=(",", ":")) + "\n")

# %% [markdown]
# ## Without UMAP
#
# These measures use distances between the features themselves. *Class mixing* asks whether a point's nearest
# neighbour of its own class lies in the other domain as often as in its own, and *domain mixing* asks the same of any
# class. *Neighbour accuracy* is how often its nearest neighbour in the other domain has its class. Read each against
# its chance or its ceiling.

# %%
# | label: alignment
show_table("alignment")
