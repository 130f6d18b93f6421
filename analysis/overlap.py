# %% [markdown]
# # What can overlap see?
#
# The main paper scores alignment in a two-dimensional UMAP layout, by the *density* of each cluster and the *overlap*
# of a class's two clusters. This notebook first computes both for one class, step by step. It then asks how overlap
# answers to a shift whose size we know.
#
# ## From points to core, hull and overlap
#
# We take the first seed of plain joint training, and the class that pruning changes most. A cluster's *core* is the
# largest piece left when the unusually long edges of its minimum spanning tree are cut. Density is the core's points
# over the area of their convex hull. Overlap is the mean log density of each domain's points under a kernel estimate
# of the other's.

# %%
import numpy as np
from _figures import legend, look, overlap_scale, panels, point, show
from _notebook import latest, one, quote, recorded, rows, show_rows, show_table
from scipy.spatial import ConvexHull

from toyshift import load
from toyshift.domains import DOMAINS
from toyshift.measure import levels
from toyshift.measure.clusters import BANDWIDTHS, Density, core, fit_density, overlap, shuffled, spanning_tree
from toyshift.measure.plane import Plane
from toyshift.measure.records import Undefined
from toyshift.report.alignment_tables import UNPRUNED
from toyshift.report.intervals import Estimate
from toyshift.report.style import DOMAIN_COLOURS
from toyshift.report.table import number, shown

studies = recorded("experiment1", "clusters")
study = next(iter(studies.values()), None) or load("demo")
layout = study.rows_of(["joint"])[0].each[0].read("measures", "embedding.csv.gz").query("split == 'train'")
classes = {
    label: {domain: points[["x", "y"]].to_numpy() for domain, points in both.groupby("domain")}
    for label, both in layout.groupby("label")
}
label = max(classes, key=lambda name: sum(len(points) - len(core(points)) for points in classes[name].values()))
clusters = classes[label]
cores = {domain: core(points) for domain, points in clusters.items()}

# %%
# | label: steps
figure, (trees, hulls, kernels) = panels(3, 2.5, sharex=True, sharey=True)
grid = np.stack(np.meshgrid(*[np.linspace(-1.2, 1.2, 60)] * 2), axis=-1)
for domain, points in clusters.items():
    colour = DOMAIN_COLOURS[domain]
    edges, _ = spanning_tree(points)
    trees.plot(points[edges, 0].T, points[edges, 1].T, color=colour, linewidth=0.5)
    hulls.plot(*points.T, ".", color=colour, markersize=2, label=domain)
    hulls.fill(*cores[domain][ConvexHull(cores[domain]).vertices].T, color=colour, alpha=0.3)
    heights = fit_density(points).log_at(grid.reshape(-1, 2)).reshape(60, 60)
    kernels.contour(grid[..., 0], grid[..., 1], heights, [-6, -2, 1], colors=colour, linewidths=0.7, linestyles="-")
for axes, title in zip(figure.axes, ("Spanning trees", "Hulls of the cores", "Log density: 1, −2, −6"), strict=True):
    axes.set(title=title, aspect=1)
figure.suptitle(f"{study.name}, joint training, class {label}", fontsize=8)
legend(figure)
show(figure, "png")

# %%
steps = []
for name, pair in {"all points": clusters, "cores": cores}.items():
    row = {"Points": name} | {f"{domain}: count": len(points) for domain, points in pair.items()}
    row |= {f"{domain}: density": f"{len(points) / ConvexHull(points).volume:,.0f}" for domain, points in pair.items()}
    _, per_point = overlap(*map(fit_density, pair.values()))
    steps.append(row | {"Overlap per point": number(per_point)})
show_rows(steps)

# %% [markdown]
# A few stray points near the other domain hold the unpruned overlap up, so pruning them can move it far. A table's
# cell is this value's mean over classes, UMAP seeds and training seeds. The published values are unpruned.

# %%
# | label: clusters
show_table("clusters")

# %% [markdown]
# ## Chance and ceiling
#
# An accuracy is read between chance and 100%. For overlap, chance is its value with the classes paired at random, and
# the ceiling is that of two halves of one cluster. For density, chance is that of a cluster dealt at random from its
# domain's points. We compute them here from the first layout of three settings' first seed.


# %%
def plane_of(runs):
    points = runs.each[0].read("measures", "embedding.csv.gz").query("split == 'train'")
    return Plane(
        points[["x", "y"]].to_numpy(), points["label"].to_numpy(str), (points["domain"] == "web").to_numpy(int)
    )


def defined(value):
    """Very small clusters have no area or kernel."""
    return np.nan if isinstance(value, Undefined) else value


def with_levels(plane):
    found, chance, ceiling = plane.record(DOMAINS), levels.chance(plane, DOMAINS, 0), levels.ceiling(plane, 0)
    sections = {"Overlap": found, "its chance": chance, "its ceiling": ceiling}
    row = {label: defined(section[UNPRUNED]) for label, section in sections.items()}
    for domain in DOMAINS:
        row[f"{domain} density / chance"] = defined(found["density"][domain]) / defined(chance["density"][domain])
    return row


SHOWN = ["joint", "aligned", "diverged"]
planes = {name: {runs.name: plane_of(runs) for runs in study.rows_of(SHOWN)} for name, study in studies.items()}
scales = {name: {setting: with_levels(plane) for setting, plane in planes[name].items()} for name in studies}

# %%
# | label: levels
show_rows(
    [
        {"Study": name, "Setting": setting} | {key: number(value) for key, value in row.items()}
        for name, settings in scales.items()
        for setting, row in settings.items()
    ]
)

# %% [markdown]
# ## Overlap under a known shift
#
# Each audited run splits its web features in two, moves one half by a known distance, and embeds the result. The unit
# is a class's radius. A seed's value is the mean over its audited settings. On the right, each setting's overlap
# stands against its class mixing, which is measured in the full feature space. This view is descriptive: we chose it
# after seeing the records.


# %%
def under_shifts(study):
    """The overlap at each distance."""
    audited = study.rows_of(study.params.measure.audited)
    by_seed = np.mean([r.values(lambda run: run.measure.audit.shifts.overlap_all_points_per_point) for r in audited], 0)
    return dict(zip(audited[0].each[0].measure.audit.shifts.distance, map(Estimate, by_seed.T), strict=True))


shifts = {name: under_shifts(study) for name, study in studies.items() if study.params.measure.audited}

# %%
# | label: shifts
figure, (known, mixing) = panels(2, 2.4, sharey=True)
for name, curve in latest(shifts).items():
    known.plot(list(curve), [value.value for value in curve.values()], label=name, **look(name))
    for distance, value in curve.items():
        point(known, distance, value, **look(name))
for name, study in latest(studies).items():
    for runs in study.rows_of(study.params.measured):
        x = runs.mean(lambda run: run.measure.full_space.class_mixing.value)
        mixing.plot(x, runs.mean(lambda run: run.measure.overlap_all_points_per_point), **look(name))
overlap_scale(known, "y")
known.set(xlabel="Known shift, in class radii", ylabel="Overlap per point", ylim=(-150, 3.5))
known.set_xticks([0, 0.25, 0.5, 1, 2], ["0", "¼", "½", "1", "2"])
mixing.set(xlabel="Class mixing in the full feature space", xlim=(-0.03, 1))
legend(figure)
show(figure)

# %% [markdown]
# ## The same, without the bandwidth's floor
#
# Is UMAP to blame, or the kernel? Here nothing is embedded again. We halve the core of each web cluster in the stored
# layout of joint training, and move one half *in the plane*, by some multiple of the core's radius there. The paper's
# grid of bandwidths starts at 0.1, and the other goes on down to 0.001.

# %%
# | label: floor
GRIDS = {"with the floor": BANDWIDTHS, "without it": np.logspace(-3, 0, 13)}
RADII = (0, 0.25, 0.5, 1, 2)


def falls(points, grid):
    """The change in overlap at each shift."""
    first, second = np.array_split(shuffled(points, seed=0), 2)
    step = np.array([np.sqrt(points.var(axis=0).sum()), 0])
    still = fit_density(first, grid=grid)
    if isinstance(still, Undefined):
        return np.full(len(RADII), np.nan)
    values = [overlap(still, Density(second + radii * step, still.bandwidth))[1] for radii in RADII]
    return np.subtract(values, values[0])


in_the_plane = {}
for name in studies:
    cores = [core(web.points) for _, web in planes[name]["joint"].pairs]
    in_the_plane[name] = {kind: np.mean([falls(each, grid) for each in cores], axis=0) for kind, grid in GRIDS.items()}
show_rows(
    [
        {"Study": name, "Bandwidth": kind}
        | {f"{radii} radii": number(value, "+.2f") for radii, value in zip(RADII[1:], curve[1:], strict=True)}
        for name, curves in in_the_plane.items()
        for kind, curve in curves.items()
    ]
)

# %% [markdown]
# ## UMAP's neighbours, scaled to the cluster
#
# The paper's 200 neighbours are 13% of one of its clusters, but two thirds or more of one of ours. The second round
# takes 13%, and embeds each audited run once more with 200. Both columns are of the first UMAP seed, and each change
# is paired by run. Density is that of the web clusters over that of the toys. This is descriptive.


# %%
# | label: neighbours
def scaled_and_not(runs, metric):
    scaled = runs.values(lambda run: metric(run.measure.layout(0)))
    return Estimate(scaled), Estimate(runs.values(lambda run: metric(run.measure.audit.other_neighbours)))


METRICS = {
    "overlap": lambda plane: plane.overlap_all_points_per_point,
    "density": lambda plane: plane.density.web / plane.density.toy,
}
neighbours = {
    (name, runs.name, label): scaled_and_not(runs, metric)
    for name, study in studies.items()
    for label, metric in METRICS.items()
    for runs in study.rows_of(study.params.measure.audited)
    if study.params.round == 2
}
show_rows(
    [
        {"Study": name, "Setting": setting, "Metric": label, "13%": shown(scaled, ".2f"), "200": shown(fixed, ".2f")}
        | {"Change": shown(fixed - scaled, "+.2f")}
        for (name, setting, label), (scaled, fixed) in neighbours.items()
    ]
)

# %% [markdown]
# ## How to read it
#
# In the figure, a good ruler would fall steadily on the left and rise steadily on the right. Where a curve is level,
# overlap cannot tell those cases apart. Its ceiling comes from the kernel: `at_floor` is the share of recorded clusters
# whose bandwidth is the narrowest on offer. `floored` and `free` are the changes at one radius in the plane, with that
# floor and without it. `chance` and `ceiling` are those of joint training.


# %%
def findings(study):
    joint = one(rows(study, "clusters"), setting="joint")
    runs = [run for runs in study.rows_of(study.params.measured) for run in runs.each]
    pairs = [pair for run in runs for pair in run.measure.classes.values()]
    widths = [getattr(pair[domain], "bandwidth", np.nan) for pair in pairs for domain in ("toy", "web")]
    at_floor = np.isclose(widths, BANDWIDTHS[0]).mean()
    pruned, unpruned = float(joint["overlap_per_point"]), float(joint["overlap_all_points_per_point"])
    found = {"at_floor": f"{at_floor:.1%}", "floor_binds": at_floor > 0.95}
    found |= {"dropped": f"{1 - (joint['toy_share_kept'] + joint['web_share_kept']) / 2:.0%}"}
    found |= {"pruned": number(pruned), "unpruned": number(unpruned), "pruning_matters": pruned < 2 * unpruned < 0}
    found |= {
        key.replace("its ", ""): number(scales[study.name]["joint"][key]) for key in ("its chance", "its ceiling")
    }
    floored, free = (curve[RADII.index(1)] for curve in in_the_plane[study.name].values())
    found |= {"floored": number(floored, "+.1f"), "free": number(free, "+.1f"), "floor_blunts": free < 2 * floored < 0}
    if curve := shifts.get(study.name):
        found |= {"unshifted": number(curve[0].value), "two_radii": number(curve[2].value, ".0f")}
        found["half_radius"] = shown(curve[0.5] - curve[0], "+.2f")
        small, large = (abs((curve[distance] - curve[0]).value) for distance in (0.5, 2))
        found["cliff"] = small < large / 50 and curve[2].value < curve[0].value  # a ruler would give a quarter
    for label in METRICS:
        if pair := neighbours.get((study.name, "joint", label)):
            scaled, fixed = (number(each.value, ".2f") for each in pair)
            found[f"neighbours_{label}"] = f"from {scaled} to {fixed}"
    return found


quote("overlap", {name: findings(study) for name, study in studies.items()})
