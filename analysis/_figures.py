"""The notebooks' figures: their style, a look for each study, and showing one."""

from io import BytesIO

import matplotlib as mpl
from IPython.display import Image, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from PIL import Image as Pixels

from toyshift.report.intervals import Estimate
from toyshift.report.style import BLUE, GREEN, GREY, PURPLE, RED, STYLE, WIDTH, rendered
from toyshift.report.table import number

mpl.rcParams.update(STYLE)
LOOKS = {
    "toybox": ("#000000", "D"),
    "photos": (RED, "o"),
    "world": (BLUE, "s"),
    "cifar10": (GREEN, "^"),
    "cifar10-budget": (PURPLE, "v"),
}


def look(study: str) -> dict:
    colour, marker = LOOKS.get(study.removesuffix("-2"), (GREY, "P"))
    return {"color": colour, "marker": marker}


def panels(count: int, height: float, **options) -> tuple[Figure, list[Axes]]:
    """A row of panels as wide as the article's text, so that a point in the figure is a point on the page."""
    figure = Figure(figsize=(WIDTH, height))
    return figure, list(figure.subplots(1, max(count, 1), squeeze=False, **options)[0])


def point(axes: Axes, x: float, y: Estimate, **marks) -> None:
    """A value with its 95% interval."""
    axes.vlines(x, *y.interval, color=marks["color"], linewidth=1, alpha=0.5)
    axes.plot(x, y.value, linestyle="", **marks)


def legend(figure: Figure) -> None:
    """One key under the figure, with each label once."""
    named = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        named |= dict(zip(labels, handles, strict=True))
    if named:
        figure.legend(named.values(), named.keys(), loc="outside lower center", ncols=min(len(named), 5))


def overlap_scale(axes: Axes, along: str) -> None:
    """Linear near zero and logarithmic far from it, since separate clusters give anything from −5 to −100."""
    ticks = [-100, -10, -2, 0, 2]
    axes.set(**{f"{along}scale": "asinh"})
    axis = axes.xaxis if along == "x" else axes.yaxis
    axis.set_ticks(ticks, [number(tick, ".0f") for tick in ticks])
    axis.set_minor_locator(NullLocator())


def show(figure: Figure, kind: str = "svg") -> None:
    """As "svg"; "png" for thousands of points; "jpg" for pictures."""
    data = rendered(figure, kind)
    if kind == "svg":
        display({"image/svg+xml": data.decode()}, raw=True)
        return
    if kind == "png":  # these go into git, and a palette makes them several times smaller
        small = Pixels.open(BytesIO(data)).convert("RGB").quantize(256, Pixels.Quantize.MAXCOVERAGE)
        small.putpalette([255 if value > 245 else value for value in small.getpalette()])  # keep the page white
        small.save(buffer := BytesIO(), "png")
        data = buffer.getvalue()
    display(Image(data))
