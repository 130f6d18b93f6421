"""Drawing a 2-D embedding, and the class-by-class overlap matrix, onto given axes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import SymLogNorm, to_rgba_array
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from toyshift.report.style import CLASS_COLOURS, GREY, RED, SEQUENTIAL, colours

MARKERS = ("o", "x")  # of the first and the second domain
MOST_NAMED = 36  # more names than this cannot be read along an axis


def short(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:14]}…{name[-9:]}"


def draw_embedding(
    axes: Axes, embedding: pd.DataFrame, by: str = "label", palette: Mapping[str, Any] | None = None
) -> list[Line2D]:
    """Colour the points (x, y) by a column, with a marker for each domain. Returns the handles for a legend."""
    axes.set(xticks=[], yticks=[], box_aspect=1)
    axes.spines[:].set(visible=True, color="#CCCCCC")
    if embedding.empty:
        axes.text(0.5, 0.5, "no embedding", ha="center", color=GREY, transform=axes.transAxes)
        return []
    points = embedding.astype({by: str}).sample(frac=1, random_state=0)
    palette = palette or colours(points[by])
    markers = dict(zip(sorted(set(points["domain"])), MARKERS, strict=False))
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    size = float(np.clip(2000 * inches / len(points), 1, 14))
    for layer in np.array_split(np.arange(len(points)), 8):  # domains take turns, so that neither hides the other
        for domain, part in points.iloc[layer].groupby("domain"):
            colour = to_rgba_array([palette[name] for name in part[by]], alpha=0.75)
            marker = markers[domain]
            width = 0 if marker == "o" else size**0.5 / 4
            axes.scatter(part["x"], part["y"], s=size, c=colour, marker=marker, linewidths=width, rasterized=True)

    def handle(name: str, colour: Any, marker: str) -> Line2D:
        return Line2D([], [], linestyle="", marker=marker, color=colour, label=short(name))

    if by == "domain":
        return [handle(name, palette[name], marker) for name, marker in markers.items()]
    handles = [handle(name, colour, "s") for name, colour in palette.items() if len(palette) <= len(CLASS_COLOURS)]
    return handles + [handle(name, GREY, marker) for name, marker in markers.items() if len(markers) > 1]


def draw_overlap_matrix(
    axes: Axes, record: Mapping[str, Any], colour_bar: bool = True, key: Callable[[str], Any] | None = None
) -> None:
    """Overlap per point of each pair of classes. The scale is fixed, so that matrices can be compared."""
    matrix = record["overlap_matrix"]
    if matrix is None:
        axes.set_axis_off()
        axes.text(0.5, 0.5, record["overlap_matrix_reason"], ha="center", color=GREY, transform=axes.transAxes)
        return
    classes = sorted(matrix["classes"], key=key) if key else matrix["classes"]
    order = [matrix["classes"].index(name) for name in classes]
    values = np.array(matrix["values"], dtype=float)[np.ix_(order, order)]
    norm = SymLogNorm(linthresh=3, vmin=-200, vmax=3)
    image = axes.imshow(values, cmap=SEQUENTIAL, norm=norm, interpolation="none")
    names = [short(name) for name in classes] if len(values) <= MOST_NAMED else []
    text: dict[str, Any] = {"parse_math": False, "fontsize": 8 if len(names) <= 16 else 5}
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor", **text)
    axes.set_yticks(range(len(names)), names, **text)
    axes.set_ylabel(short(record["domains"][0]), parse_math=False)
    axes.set_xlabel(short(record["domains"][1]), parse_math=False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for place in range(len(names)):
        axes.add_patch(Rectangle((place - 0.5, place - 0.5), 1, 1, fill=False, edgecolor=RED, linewidth=0.6))
    if colour_bar:
        draw_overlap_scale(image, axes, shrink=0.8)


def draw_overlap_scale(image: AxesImage, beside: Any, shrink: float) -> None:
    bar = image.figure.colorbar(image, ax=beside, shrink=shrink, label="overlap per point", extend="min")
    bar.set_ticks([-100, -30, -10, -3, 0, 3], labels=["−100", "−30", "−10", "−3", "0", "3"])
    bar.minorticks_off()
