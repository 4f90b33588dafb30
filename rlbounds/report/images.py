"""A figure as an image inside a page. A page has dozens, so the slow parts of Matplotlib are avoided."""

from base64 import b64encode
from io import BytesIO
from itertools import compress
from typing import Any

from matplotlib import rc_context
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, NullLocator

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_WIDE = 100  # a log axis that spans this ratio has two labels, and needs no minor ticks


def image(figure: Figure) -> str:
    """As a data URL."""
    for ax in figure.axes:
        _simplify_ticks(ax.xaxis)
        _simplify_ticks(ax.yaxis)
    svg = BytesIO()
    options: dict[Any, Any] = {"svg.hashsalt": "rlbounds", "svg.fonttype": "path"}
    with rc_context(options | {"figure.constrained_layout.use": False, "figure.autolayout": False}):
        if (layout := figure.get_layout_engine()) is not None:
            layout.execute(figure)
        figure.set_layout_engine(None)  # or saving would draw it twice
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"


def _simplify_ticks(axis: Axis) -> None:
    """Powers of ten in plain text, since each of Matplotlib's labels goes through its math parser."""
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() == "symlog" or (axis.get_scale() == "log" and high >= _WIDE * low):
        axis.set_major_formatter(lambda value, _: power_of_ten(value))
        axis.set_tick_params(labelfontfamily="DejaVu Sans")  # many fonts lack raised digits
        axis.set_minor_locator(NullLocator())
    # A tick is five artists, which are made even if it is out of view or has no label.
    minor = list(axis.get_minorticklocs())
    minor = list(compress(minor, axis.get_minor_formatter().format_ticks(minor)))
    for places, put in (axis.get_majorticklocs(), axis.set_major_locator), (minor, axis.set_minor_locator):
        put(FixedLocator([x for x in places if low - 1e-10 * abs(low) <= x <= high + 1e-10 * abs(high)]))


def power_of_ten(value: float) -> str:
    """A tick's label.

    >>> [power_of_ten(value) for value in (0, 1, 1e-12, -100, 2e5)]
    ['0', '10⁰', '10⁻¹²', '−10²', '2×10⁵']
    """
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.3e}".split("e")
    factor = {1.0: "", -1.0: "-"}.get(float(mantissa), f"{float(mantissa):g}×")
    return f"{factor.replace('-', '−')}10{str(int(exponent)).translate(_RAISED)}"
