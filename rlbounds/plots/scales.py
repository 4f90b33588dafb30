"""Axes on which nothing vanishes: a log scale keeps a place for 0, and NaN and inf are marked on the edge."""

from collections import Counter
from functools import cache
from typing import Any, Literal, get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import FixedLocator, NullLocator
from matplotlib.transforms import Bbox, offset_copy

from ..numerics.arrays import Floats, one_of
from .appearance import INK
from .ticks import label_log_axis

Scale = Literal["auto", "linear", "log"]
Direction = Literal["x", "y"]

LARGEST, SMALLEST = 1e150, 1e-100  # past these, Matplotlib's margins and ticks overflow
_WIDE = 30  # a ratio of largest to smallest that a linear axis cannot show
_MOST_ROWS = 6
_BREAK = "rlbounds-axis-break"


def require_scale(scale: str, name: str) -> None:
    one_of(scale, get_args(Scale), name)


def drawable(values: Floats) -> Floats:
    """NaN in place of what ``mark_undrawable`` shows."""
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def mark_undrawable(
    ax: Axes, x: Floats, y: Floats, colour: str, rows: Counter[int], missing_edge: int = 0
) -> dict[str, Line2D]:
    """Mark each x at which some y has no height, on the edge of the axes. Returns the legend's entries.

    ``rows`` counts the rows of marks at the bottom (0) and top (1), so that each lies inside the last.
    """
    kinds = [
        (y == np.inf, 1, r"$\infty$", "infinite"),
        (y == -np.inf, 0, r"$-\infty$", "minus infinity"),
        (np.isfinite(y) & (y > LARGEST), 1, r"$\uparrow$", f"above {LARGEST:g}"),
        (np.isfinite(y) & (y < -LARGEST), 0, r"$\downarrow$", f"below {-LARGEST:g}"),
        (np.isnan(y), missing_edge, "x", "no value"),
    ]
    entries: dict[str, Line2D] = {}
    for found, edge, marker, label in kinds:
        if found.any():
            at = np.unique(x[found])
            glyph: dict[str, Any] = {"marker": marker, "markersize": 4.5 if marker == "x" else 7}
            glyph |= {"markeredgewidth": 1 if marker == "x" else 0.4, "linestyle": "none", "color": colour}
            (marks,) = ax.plot(
                at, np.full(len(at), edge), transform=ax.get_xaxis_transform(), clip_on=False, zorder=4,
                **glyph,
            )  # fmt: skip
            shift(marks, up=(-6 if edge else 6) * (rows[edge] % _MOST_ROWS))
            rows[edge] += 1
            entries[label] = Line2D([], [], **glyph)
    return entries


def shift(artist: Any, right: float = 0, up: float = 0) -> None:
    """Draw it so many points from its place. Its data, and the limits of the axes, stay as they are."""
    if right or up:
        artist.set_transform(offset_copy(artist.get_transform(), artist.figure, right, up, "points"))


def is_geometric(x: Floats) -> bool:
    """Whether settings such as 10, 100, 1000 are spaced more evenly on a log axis than on a linear one."""
    x = np.unique(x[x != 0])
    if len(x) < 3 or x[0] < 0 or x[-1] < 8 * x[0]:
        return False
    steps, log_steps = np.diff(x), np.diff(np.log(x))
    return bool(log_steps.max() / log_steps.sum() < steps.max() / steps.sum())


def set_scale(ax: Axes, direction: Direction, scale: Scale = "log", floor: float | None = None) -> None:
    """Scale an axis to what is already drawn. A log scale is linear beyond a marked break, where zeros lie.

    So do values under ``floor``, rounded down to a power of ten, which would otherwise stretch the axis.
    "auto" is log if the axis already is, or if nothing is negative and the values differ thirtyfold.
    """
    require_scale(scale, f"{direction}scale")
    if floor is not None and not SMALLEST <= floor <= LARGEST:
        raise ValueError(f"floor must lie in [{SMALLEST:g}, {LARGEST:g}], not {floor}")
    floor = floor or SMALLEST
    index = "xy".index(direction)
    shared = ax.get_shared_y_axes() if index else ax.get_shared_x_axes()
    boxes: list[Bbox] = [other.dataLim for other in shared.get_siblings(ax)]
    low = min(box.get_points()[0, index] for box in boxes)
    high = max(box.get_points()[1, index] for box in boxes)
    least = min(box.minposy if index else box.minposx for box in boxes)
    if scale == "auto":
        current = ax.get_yscale() if index else ax.get_xscale()
        if current not in ("log", "symlog") and not (low >= 0 and high >= _WIDE * least):
            return
    for line in [line for line in ax.lines if line.get_gid() == _BREAK + direction]:
        line.remove()
    setter = ax.set_yscale if index else ax.set_xscale
    if scale == "linear" or not np.isfinite(least):  # with nothing positive there is no logarithm to take
        setter("linear")
    elif low >= floor:
        setter("log")
        label_log_axis(ax.yaxis if index else ax.xaxis)
    else:
        _log_with_zero(ax, direction, low, max(least, floor), max(high, floor))
        return
    ax.autoscale(axis=direction)


def _log_with_zero(ax: Axes, direction: Direction, low: float, least: float, high: float) -> None:
    first = int(np.floor(np.log10(least)))
    last = max(int(np.ceil(np.log10(max(high, -low)))), first + 1)
    floor, stride = 10.0**first, -(-(last - first) // 6)
    vertical = direction == "y"
    axis = ax.yaxis if vertical else ax.xaxis
    (ax.set_yscale if vertical else ax.set_xscale)("symlog", linthresh=floor, linscale=(last - first) / 9)
    powers = 10.0 ** np.arange(first + -first % stride, last + 1, stride)
    axis.set_major_locator(FixedLocator([*-powers[::-1], 0, *powers]))
    axis.set_minor_locator(NullLocator())
    transform = axis.get_transform()
    start, end = transform.transform(np.array([min(low, 0), max(high, powers[0])]))
    limits = transform.inverted().transform(np.array([start, end]) + 0.04 * (end - start) * np.array([-1, 1]))
    (ax.set_ylim if vertical else ax.set_xlim)(*limits)
    mark = Line2D(
        [0 if vertical else floor / 2], [floor / 2 if vertical else 0],
        transform=ax.get_yaxis_transform() if vertical else ax.get_xaxis_transform(),
        marker=_glyph("≈") if vertical else "$/\\!/$", markersize=8, markeredgewidth=0, color=INK,
        clip_on=False, zorder=4, gid=_BREAK + direction,
    )  # fmt: skip
    ax.add_artist(mark)


@cache
def _glyph(character: str) -> Path:
    """As a marker. Writing it between dollar signs would first build Matplotlib's math parser."""
    path = TextPath((0, 0), character, prop=FontProperties(family="DejaVu Sans"), usetex=False)
    box = path.get_extents()
    return Path(path.vertices - box.get_points().mean(axis=0), path.codes)
