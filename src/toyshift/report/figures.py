"""Figures of one study. Each names its data, scale and seeds at its top."""

import math
import textwrap
from dataclasses import replace
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from toyshift.domains import DOMAINS
from toyshift.report import alignment_tables
from toyshift.report.embedding import MOST_NAMED, draw_embedding, draw_overlap_matrix, draw_overlap_scale, short
from toyshift.report.records import NotRecordedError, Records
from toyshift.report.style import BLUE, DOMAIN_COLOURS, GREEN, GREY, PURPLE, SKY, STYLE, WIDTH, colours
from toyshift.report.table import number
from toyshift.report.tables import build

OBJECTIVES = {"cross-entropy": ("Cross-entropy", GREEN), "supcon": ("SupCon", PURPLE)}
BUDGET_COLOURS = (SKY, BLUE, "#000000", GREEN, PURPLE)
TESTED_ON = {"toy": "unseen toys", "web": "web"}
KEY_LETTERS = 105  # that fit in a line of a key, where a marker takes the room of five


def canvas(source: str, height: float, rows: int = 1, columns: int = 1, **options: Any) -> tuple[Figure, np.ndarray]:
    lines = [line for part in source.splitlines() for line in textwrap.wrap(part, 132, break_on_hyphens=False)]
    figure = Figure(figsize=(WIDTH, height + 0.11 * len(lines)))
    figure.suptitle("\n".join(lines), x=0.005, ha="left", fontsize=6.3, color="#555555")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def key_below(figure: Figure, handles: list[Any], **options: Any) -> None:
    layout = {"ncols": min(len(handles), 7) or 1, "fontsize": 7, "handletextpad": 0.3, "columnspacing": 1.2}
    figure.legend(handles=handles, loc="outside lower center", **layout | options)


def dots(axes: Axes, data: Any, key: str, places: Any, colour: str) -> None:
    """Values with their intervals, along x."""
    if f"{key}_low" in data:
        axes.hlines(places, data[f"{key}_low"], data[f"{key}_high"], color=colour, alpha=0.5, linewidth=2)
    axes.plot(data[key].astype(float), places, "o", color=colour, clip_on=False)
    axes.grid(axis="x")
    axes.set_axisbelow(True)


def name_rows(axes: Axes, names: Any) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)


@mpl.rc_context(STYLE)
def experiment(study: Records, name: str) -> Figure:
    """Accuracy and overlap of each setting, with the published values."""
    table = build(study, name)
    data, places = table.data, np.arange(len(table.data))
    figure, (panels,) = canvas(table.source, 0.75 + 0.15 * len(data), columns=3, sharey=True)
    keys = {f"{d}_accuracy": (f"{d.capitalize()} accuracy (%)", DOMAIN_COLOURS[d]) for d in DOMAINS}
    keys["overlap_all_points_per_point"] = ("Overlap per point, unpruned", GREEN)
    for axes, (key, (label, colour)) in zip(panels, keys.items(), strict=True):
        dots(axes, data, key, places, colour)
        if f"published_{key}" in data:
            axes.plot(data[f"published_{key}"], places, "D", color="black", fillstyle="none", markeredgewidth=0.6)
        axes.set(xlabel=label, xlim=(0, 100) if key.endswith("accuracy") else None)
    name_rows(panels[0], data["setting"])
    handles = [Line2D([], [], marker="o", color=GREY, label="this study")]
    if "published_toy_accuracy" in data:
        hollow = {"marker": "D", "fillstyle": "none", "markeredgewidth": 0.6, "linestyle": ""}
        handles.append(Line2D([], [], color="black", label="published, on Toybox and IN-12", **hollow))  # type: ignore[arg-type]
    key_below(figure, handles)
    return figure


@mpl.rc_context(STYLE)
def settings(study: Records) -> Figure:
    """Accuracy and alignment of every setting."""
    rows = study.rows_of(study.params.settings)
    table = alignment_tables.experiment(study, rows)
    mixing = (alignment_tables.full_space(runs, "full_space", "class_mixing") for runs in rows)
    data = replace(table, rows=[row | more for row, more in zip(table.rows, mixing, strict=True)]).data
    figure, (panels,) = canvas(table.source, 0.75 + 0.17 * len(rows), columns=3, sharey=True)
    for axes, domain in zip(panels, DOMAINS, strict=False):
        dots(axes, data, f"{domain}_accuracy", range(len(rows)), DOMAIN_COLOURS[domain])
        axes.set(xlabel=f"Accuracy (%) on\n{short(study.params.names[domain])}", xlim=(0, 100))
    dots(panels[2], data, "class_mixing", range(len(rows)), GREEN)
    panels[2].set(xlabel="Class mixing\nof the true classes", xlim=(0, 1))
    name_rows(panels[0], [short(study.params.label(runs.name)) for runs in rows])
    return figure


@mpl.rc_context(STYLE)
def umaps(study: Records, by: str = "label") -> Figure:
    """The training points of every measured setting's first seed, coloured by "label" or "domain"."""
    rows, names = study.rows_of(study.params.measured), study.params.names
    source = f"{study.describe(rows)} Shown: seed {rows[0].each[0].seed}."
    columns = 4 if by == "label" else 6
    lines = math.ceil(len(rows) / columns)
    figure, panels = canvas(source, 0.5 + lines * (WIDTH / columns + 0.14), lines, columns)
    palette = colours(rows[0].records[0].classes) if by == "label" else {names[d]: DOMAIN_COLOURS[d] for d in DOMAINS}
    handles: list[Line2D] = []
    for axes, runs in zip(panels.flat, rows, strict=False):
        points = runs.each[0].read("measures", "embedding.csv.gz")
        points = points.assign(domain=points["domain"].map(names))
        handles = draw_embedding(axes, points[points["split"] == "train"], by, palette) or handles
        axes.set_title(short(study.params.label(runs.name)), fontsize=32 / columns, pad=3)
    for axes in panels.flat[len(rows) :]:
        axes.set_axis_off()
    longest = max((len(str(handle.get_label())) for handle in handles), default=0)
    key_below(figure, handles, ncols=min(7, KEY_LETTERS // (longest + 5)))
    return figure


@mpl.rc_context(STYLE)
def overlaps(study: Records) -> Figure:
    """Each class of one domain against each of the other, in every measured setting's first seed."""
    rows = study.rows_of(study.params.measured)
    classes = rows[0].records[0].classes
    named = [short(name) for name in classes] if len(classes) <= MOST_NAMED else []
    margin = 0.2 + 0.055 * max(map(len, named), default=0)  # inches, of the names beside the outer panels
    room = WIDTH - margin - 0.9  # less the colour bar
    columns = min(len(rows), max(1, int(room / max(1.3, 0.115 * len(named)))))
    lines, side = math.ceil(len(rows) / columns), min(room / columns, max(2, 0.115 * len(named)))
    first, second = (study.params.names[domain] for domain in DOMAINS)
    source = f"{study.describe(rows)} Shown: seed {rows[0].each[0].seed}. Rows: {first}. Columns: {second}."
    figure, panels = canvas(source, margin + lines * (side + 0.25), lines, columns)
    for place, (axes, runs) in enumerate(zip(panels.flat, rows, strict=False)):
        draw_overlap_matrix(axes, runs.each[0].measure.model_dump(), colour_bar=False)
        axes.set_title(short(study.params.label(runs.name)), fontsize=7)
        axes.set(xlabel="", ylabel="")  # long names would run into the next panel's
        axes.tick_params(labelsize=6)
        for text in axes.get_xticklabels():
            text.set(rotation=90, va="center")
        axes.yaxis.set_visible(place % columns == 0)
        axes.xaxis.set_visible(place + columns >= len(rows))
    for axes in panels.flat[len(rows) :]:
        axes.set_axis_off()
    if images := [image for axes in panels.flat for image in axes.images]:
        draw_overlap_scale(images[0], panels, shrink=1 / lines)
    figure.set_layout_engine("compressed")
    return figure


@mpl.rc_context(STYLE)
def tsnes(study: Records, objective: str, table: str = "toddlernet") -> Figure:
    """One objective's first seed: each domain by class, and toys also by object and by view."""
    rows = [runs for runs in study.rows(table) if runs.setting.objective == objective]
    if not rows:
        raise NotRecordedError(f"The table {table} of {study.name} has no setting with the objective {objective}.")
    rows.sort(key=lambda runs: runs.setting.domains, reverse=True)
    figure, (panels,) = canvas(f"{study.describe(rows)} Shown: seed {rows[0].each[0].seed}.", 2.45, columns=4)
    palette, classes, free = colours(rows[0].records[0].classes), [], list(panels)
    for runs in rows:
        points, domain = runs.each[0].read("probes", "embedding.csv.gz"), runs.setting.domains[0]
        kinds = {"label": "class"}
        if domain == "toy":
            kinds |= {"group": "object"} | ({"view": "view"} if (points["view"] != "").any() else {})
        for column, kind in kinds.items():
            axes = free.pop(0)
            handles = draw_embedding(axes, points, column, palette if column == "label" else None)
            axes.set_title(f"{domain.capitalize()}, by {kind}", fontsize=8, pad=3)
            if column == "label":
                classes = handles
            elif column == "view" and 0 < len(handles) <= 12:
                tight = {"fontsize": 5.5, "handletextpad": 0, "columnspacing": 0.3, "borderaxespad": 0}
                axes.legend(handles=handles, ncols=3, loc="upper center", bbox_to_anchor=(0.5, 0), **tight)
    for axes in free:
        axes.set_axis_off()
    key_below(figure, classes)
    return figure


@mpl.rc_context(STYLE)
def curves(study: Records, table: str = "toddlernet") -> Figure:
    """Training loss and held-out accuracy along the steps, with a line for each seed."""
    rows = study.rows(table)
    figure, (panels,) = canvas(study.describe(rows), 1.65, columns=4)
    titles = ("Cross-entropy loss", "Accuracy (%)", "SupCon loss", "Probe accuracy (%)")
    for runs in rows:
        domain, contrastive = runs.setting.domains[0], runs.setting.objective == "supcon"
        wanted = ("supcon" if contrastive else f"{domain}_cross_entropy", f"{domain}_accuracy")
        for run in runs.each:
            log = run.curves.query("phase != 'encoder' or series == 'supcon'")  # accuracy is the probe's
            for axes, series in zip(panels[2:] if contrastive else panels[:2], wanted, strict=True):
                line = log[log["series"] == series]
                marker = "." if series.endswith("accuracy") else ""
                axes.plot(line["step"], line["value"], color=DOMAIN_COLOURS[domain], marker=marker, linewidth=0.9)
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, fontsize=8)
        axes.set(xlabel="step", xlim=(0, None))
        axes.locator_params(nbins=3)
    panels[0].legend(handles=[Line2D([], [], color=DOMAIN_COLOURS[d], label=d) for d in DOMAINS], fontsize=7)
    return figure


@mpl.rc_context(STYLE)
def objectives(study: Records) -> Figure:
    table = build(study, "objectives")
    other = {"toy": "web_probe", "web": "toy_probe"}
    data = replace(table, rows=[row | {"other": row[other[row["domain"]]]} for row in table.rows]).data
    figure, (panels,) = canvas(table.source, 1.7, columns=5, sharey=True)
    labels = {"accuracy": "Accuracy (%)", "other": "Other domain's\nclass probe (%)"}
    labels |= {"within_percent": "Variance within\nclasses (%)", "object_accuracy": "Object\nprobe (%)"}
    labels |= {"view_neighbour": "Same view, over\nchance (points)"}
    for axes, (key, label) in zip(panels, labels.items(), strict=True):
        for shift, (objective, (_, colour)) in zip((-0.15, 0.15), OBJECTIVES.items(), strict=True):
            part = data[data["objective"] == objective]
            dots(axes, part, key, part["domain"].map(DOMAINS.index) + shift, colour)
        axes.set(xlabel=label, xlim=None if key == "view_neighbour" else (0, 100))
    name_rows(panels[0], [f"trained\non {domain}" for domain in DOMAINS])
    key_below(figure, [Line2D([], [], marker="o", color=colour, label=name) for name, colour in OBJECTIVES.values()])
    return figure


@mpl.rc_context(STYLE)
def leakage(study: Records) -> Figure:
    table = build(study, "leakage")
    figure, ((axes,),) = canvas(table.source, 0.5 + 0.22 * len(table.rows))
    dots(axes, table.data, "accuracy", range(len(table.rows)), DOMAIN_COLOURS["toy"])
    name = "by {split}: {test_objects_seen:.0f} of {test_objects:.0f} test objects seen"
    name_rows(axes, [name.format(**row) for row in table.rows])
    axes.set(xlabel="Toy accuracy (%)", xlim=(None, 100))
    return figure


def _doublings(axis: Any, values: Any) -> None:
    """Name the counts along an axis of their logarithms."""
    ticks = sorted(set(values))
    if len(ticks) > 6:
        ticks = ticks[::2]
    axis.set_ticks(np.log2(ticks), map(str, ticks))


@mpl.rc_context(STYLE)
def views(study: Records) -> Figure:
    """Accuracy as a fixed budget of images is spread over more objects."""
    table = build(study, "views")
    data = table.data
    figure, (panels,) = canvas(table.source, 2.1, columns=4, sharex=True)
    budgets = dict(zip(sorted(set(data["images"])), cycle(BUDGET_COLOURS)))
    for pair, domain in zip((panels[:2], panels[2:]), DOMAINS, strict=True):
        pair[1].sharey(pair[0])
        key = f"{domain}_accuracy"
        for axes, (objective, (name, _)) in zip(pair, OBJECTIVES.items(), strict=True):
            for images, line in data[data["objective"] == objective].groupby("images"):
                x, colour = np.log2(line["objects"]), budgets[images]
                axes.fill_between(x, line[f"{key}_low"], line[f"{key}_high"], color=colour, alpha=0.12, linewidth=0)
                axes.plot(x, line[key], "o-", color=colour, markersize=2.5)
            axes.set_title(f"{name}\ntested on {TESTED_ON[domain]}", fontsize=8)
            axes.set_xlabel("objects per class")
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    _doublings(panels[0].xaxis, data["objects"])
    panels[0].set_ylabel("Accuracy (%)")
    key_below(figure, [Line2D([], [], color=colour, label=f"{n} images a class") for n, colour in budgets.items()])
    return figure


@mpl.rc_context(STYLE)
def worth(study: Records) -> Figure:
    """Accuracy on unseen toys over the plane of objects and views, with the fit's lines of equal accuracy."""
    table, fits = build(study, "views"), [row for row in build(study, "worth").rows if row["tested_on"] == "toy"]
    figure, (panels,) = canvas(table.source, 2.6, columns=len(fits), sharex=True, sharey=True)
    low, high = table.data["toy_accuracy"].agg(["min", "max"])
    for axes, fit in zip(panels, fits, strict=True):
        cells = table.data[table.data["objective"] == fit["objective"]]
        x, y, value = np.log2(cells["objects"]), np.log2(cells["views"]), cells["toy_accuracy"]
        axes.scatter(x, y, s=170, c=value, vmin=low, vmax=high, zorder=3)
        for *place, accuracy in zip(x, y, value, strict=True):
            ink = "black" if accuracy > (low + high) / 2 else "white"
            axes.text(*place, f"{accuracy:.0f}", ha="center", va="center_baseline", fontsize=6.5, color=ink)
        title = OBJECTIVES[fit["objective"]][0]
        if "objects_gain" in fit:
            by_objects, by_views = fit["objects_gain"].value, fit["views_gain"].value
            across, up = np.meshgrid([-0.6, x.max() + 0.6], [-0.6, y.max() + 0.6])
            axes.contour(
                across, up, by_objects * across + by_views * up, 9, colors="#CCCCCC", linestyles="-", linewidths=0.7
            )
            note = f"Twice the objects: {number(by_objects, '+.1f')} points\n"
            note += f"Twice the views: {number(by_views, '+.1f')} points"
            axes.text(0.98, 0.98, note, transform=axes.transAxes, ha="right", va="top", backgroundcolor="white")
            if fit["exchange_rate"] > 0:
                title += f"\ndoubling the objects = {fit['exchange_rate']:.1f} doublings of views"
        axes.set_title(title, fontsize=8)
        axes.set_xlabel("objects per class")
    _doublings(panels[0].xaxis, table.data["objects"])
    _doublings(panels[0].yaxis, table.data["views"])
    panels[0].set_ylabel("views of each object")
    return figure
