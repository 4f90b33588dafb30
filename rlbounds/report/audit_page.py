"""The page of ``rb.audit``, and its figures."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from .. import plots
from ..checks.case import Case
from ..checks.oracle import Missing
from ..checks.result import Result
from ..checks.verdicts import judge_case
from ..numerics.printing import brief
from .images import image
from .pages import page

if TYPE_CHECKING:
    from ..bounds import Bound

_MOST_CURVES = 9


def render(audit: Any) -> str:
    judged = audit.to_frame().dropna(subset="ratio")
    with plots.style():
        on_case = audit.finding.result or judge_case(audit.theorem, audit.case, rng=0)[0]
        runs = [("this case", on_case), *((row.subject, row) for row in audit)]
        return page(
            "audit.html",
            image_of=image,
            title=f"Audit of {audit.theorem.name}",
            audit=audit,
            bound=audit.theorem.bound,
            formula=_formula(audit.theorem.bound),
            model=_model(audit.case),
            evidence={key: brief(_plain(x)) for key, x in _parts(audit.case).items()},
            on_case=on_case,
            curves=[(name, _curve(row)) for name, row in runs if row.curve is not None][:_MOST_CURVES],
            tightness=_tightness(judged) if len(judged) else None,
        )


def _parts(case: Case) -> dict[str, Any]:
    return case.evidence if case.draw is None else case.evidence[0]  # type: ignore[no-any-return]


def _plain(part: Any) -> Any:
    return part.tolist() if getattr(part, "size", 100) <= 24 else part


def _formula(bound: Bound[...]) -> Figure | None:
    with suppress(ValueError):  # it has no expression
        figure = Figure(figsize=(10.5, 0.9), layout="constrained")
        ax = figure.subplots()
        ax.set_axis_off()
        ax.text(0, 0.5, f"${bound.latex()}$", fontsize=15, va="center")
        return figure
    return None


def _model(case: Case) -> Figure | None:
    with suppress(ValueError, Missing):  # it is too large to draw, or there is none
        figure = Figure(figsize=(6, 3 if case.mdp.n_states < 3 else 5), layout="constrained")
        policy = case.get("policy")
        stationary = policy if policy is not None and len(policy) == case.mdp.n_states else None
        plots.graph(case.mdp, stationary, case.get("values"), ax=figure.subplots())
        return figure
    return None


def _curve(result: Result) -> Figure:
    figure = Figure(figsize=(3.4, 3.0), layout="constrained")
    plots.curve(result, ax=figure.subplots())
    return figure


def _tightness(frame: Any) -> Figure:
    figure = Figure(figsize=(10.5, 0.9 + 0.19 * len(frame)), layout="constrained")
    several = frame.name.nunique() > 1
    plots.tightness(
        frame.assign(name=frame.subject + (": " + frame.name if several else "")).drop(columns="subject"),
        ax=figure.subplots(),
    )
    return figure
