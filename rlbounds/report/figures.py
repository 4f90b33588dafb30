"""The figures on the page of ``rb.check``. They take plain data, so that another process can draw them."""

from collections.abc import Mapping, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import plots
from ..numerics.arrays import Floats, Ints
from ..numerics.forks import side_by_side
from .images import image


def images(drawings: Sequence[tuple[str, Mapping[str, Any]]]) -> list[str]:
    """Each drawing is a kind of figure and its arguments."""
    with plots.style(), side_by_side([partial(_drawn, *drawing) for drawing in drawings]) as finish:
        return finish()


def _drawn(kind: str, arguments: Mapping[str, Any]) -> str:
    kinds: dict[str, Any] = {"scan": _scan, "run": _run, "values": _values}
    return image(kinds[kind](**arguments))


def _scan(**scan: Any) -> Figure:
    """The page has one key for all of these."""
    figure, ax = _with_room_for_numbers()
    plots.scan(SimpleNamespace(**scan), ax, legend=False)
    return _above_legend(figure, rows=0)


def _run(columns: dict[str, Any], **options: Any) -> Figure:
    figure, ax = _with_room_for_numbers()
    labels = {"trivial": "worst policy's loss", "interval": "confidence interval"}
    plots.bound_vs_measured(pd.DataFrame(columns), labels=labels, ax=ax, **options)
    return _above_legend(figure, rows=-(-len(plots.shared_legend(figure, columns=2).get_texts()) // 2))


def _values(ranks: Ints, exact: Floats, estimate: Floats, earned: Floats | None, average: bool) -> Figure:
    best, kind = ("the best gain", "gain") if average else ("V*", "value")
    figure, ax = _with_room_for_numbers()
    ax.plot(ranks, exact, color="black", label=best.removeprefix("the "))
    ax.plot(ranks, estimate, "o", markersize=3, color="C0", label="estimate")
    if earned is not None:
        ax.plot(ranks, earned, "x", markersize=3.5, color="C1", label=f"its policy's {kind}")
    ax.set(xlabel=f"state, ranked by {best}", ylabel=kind)
    ax.locator_params(axis="x", integer=True)
    figure.legend(
        loc="lower center", ncols=3, columnspacing=0.8, handletextpad=0.3, handlelength=1.2, frameon=False
    )
    return _above_legend(figure, rows=1)


def _with_room_for_numbers() -> tuple[Figure, Axes]:
    """Margins are fixed, as a layout takes as long as the drawing. So long numbers get a common factor."""
    figure = Figure()
    figure.set_layout_engine("none")
    ax = figure.add_axes((0, 0, 0.71, 1))
    ax.ticklabel_format(axis="y", scilimits=(-3, 5))
    ax.xaxis.set_label_coords(0.5, -0.13)
    return figure, ax


def _above_legend(figure: Figure, rows: int) -> Figure:
    below = 0.55 + 0.15 * rows if rows else 0.45  # inches
    figure.set_size_inches(3.4, height := below + 2.3)
    figure.axes[0].set_position((0.26, below / height, 0.71, 2.14 / height))
    return figure
