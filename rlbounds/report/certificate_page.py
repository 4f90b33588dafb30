"""The page of ``rb.certify``. Plotting loads only when a page is made."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from ..offline import Certificate, Forecast, Summary

_MOST_STATES, _MOST_PAIRS, _MOST_UNTRIED, _MOST_POINTS = 200, 10, 30, 400


def certificate_html(
    cert: "Certificate | Summary", title: str = "", forecast: "Forecast | None" = None
) -> str:
    """A page that needs no other file and no network. The forecast is for half the width, unless given."""
    from .. import plots
    from ..offline.printing import briefly, outward
    from .images import image
    from .pages import page

    summary = _summary(cert)
    cert = summary.certificate.headline
    frame, blamed, untried = cert.to_frame(), cert.uncertainty.head(_MOST_PAIRS), cert.untried
    with plots.style():
        return page(
            "certificate.html",
            image_of=image,
            title=title or "A guarantee from logged transitions",
            summary=summary,
            advice=summary.advice.to_dict("records"),
            cert=cert,
            setting=cert.setting,
            outward=outward,
            briefly=briefly,
            states=frame.head(_MOST_STATES)
            .assign(action=lambda rows: rows.action.astype(object).where(rows.action.notna(), "–"))
            .to_dict("records"),
            figure=_intervals(frame),
            blamed=blamed[blamed.share > 0].to_dict("records"),
            untried=untried.head(_MOST_UNTRIED).to_dict("records"),
            n_untried=len(untried),
            forecast=forecast or cert.forecast(),
            calculators=cert.worst_case.to_dict("records"),
            widest=float((frame.upper - frame.lower).max()),
        )


def save_certificate(
    cert: "Certificate | Summary",
    folder: str | os.PathLike[str],
    title: str = "",
    forecast: "Forecast | None" = None,
) -> Path:
    """Write ``report.html``, and ``results.csv`` with every state, and return the page's path."""
    from .pages import save

    return save(folder, certificate_html(cert, title, forecast), _summary(cert).certificate.to_frame())


def _summary(cert: "Certificate | Summary") -> "Summary":
    from ..offline import Summary

    return cert if isinstance(cert, Summary) else Summary.of(cert)


def _intervals(frame: "pd.DataFrame") -> "Figure":
    from matplotlib.figure import Figure

    from ..plots import literal

    ranks = np.unique(np.linspace(0, len(frame) - 1, _MOST_POINTS).round().astype(int))
    shown = frame.sort_values(["lower", "upper"]).iloc[ranks]
    figure = Figure(figsize=(8.6, 2.8), layout="constrained")
    ax = figure.subplots()
    thickness = float(np.clip(250 / len(ranks), 0.8, 6))
    ax.vlines(ranks, shown.lower, shown.upper, color="C0", alpha=0.6, linewidth=thickness, label="guarantee")
    ax.plot(ranks, shown.estimate, ".", color="black", markersize=4, label="counted model, with no guarantee")
    ax.set(xlabel="state, ranked by its lower bound", ylabel="value")
    names = [str(state) for state in shown.state]
    if sum(len(name) + 2 for name in names) <= 110 and all(n.isascii() and n.isprintable() for n in names):
        ax.set_xticks(ranks, [literal(name) for name in names])
    else:
        ax.locator_params(axis="x", integer=True)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure
