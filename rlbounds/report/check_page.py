"""The page of ``rb.check``, and which figures it shows."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, partial
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np

from ..checks import Result, Verdict
from ..experiments.scans import Scan
from ..numerics.arrays import Floats
from ..numerics.forks import called, side_by_side
from .contents import Contents, Section
from .overview import model_facts, summaries
from .pages import page

_MOST_POINTS = 400


class _Panel(NamedTuple):
    about: Any
    """Its scan, or its caption."""
    kind: str
    arguments: dict[str, Any]


def render(report: Contents, title: str) -> str:
    """In the command, other processes explain the rows and draw the figures meanwhile."""
    with ExitStack() as others:
        explained = others.enter_context(side_by_side([partial(_explained, report)], shared=report))
        scans = [_scan(scan) for scan in report.scans if scan.ceiling is not None]
        sections, values = [_section(report, section) for section in report.sections], list(_values(report))
        panels = [*chain(values, *(x["runs"] for x in sections), scans, *(x["scans"] for x in sections))]
        drawn = others.enter_context(called(f"{__package__}.figures:images", [x[1:] for x in panels]))
        images = cache(lambda: dict(zip(map(id, panels), drawn(), strict=True)))
        ((explanations, advice),) = explained()
        report._explained.update(explanations)
        for row, words in zip(report, advice, strict=True):
            vars(row)["advice"] = words
        return page(
            "check.html",
            title=title or "Bounds against ground truth",
            report=report,
            mdp=report.truth.mdp,
            best="The best gain" if report.truth.average else "V*",
            facts=model_facts(report),
            summaries=list(summaries(report)),
            scans=scans,
            sections=[x | {"gaps": _gaps(report, x["rows"])} for x in sections],
            values=values,
            theorems=list({r.name: r.theorem for r in report if r.theorem is not None}.values()),
            image_of=lambda panel: images()[id(panel)],
        )


def _explained(report: Contents) -> tuple[dict[Result, Any], list[str]]:
    """Every explanation that the page needs, and each row's advice."""
    _ = [*summaries(report), *(_gaps(report, section) for section in report.sections)]
    return report._explained, [row.advice for row in report]


def _gaps(report: Contents, section: Section) -> list[tuple[Result, Any]]:
    """Each loose bound with its explanation. A sharp form speaks for its textbook one."""
    names = {(result.subject, result.name) for result in section}
    loose = (
        r for r in section if r.bound > r.measured + r.error and (r.subject, f"{r.name}_sharp") not in names
    )
    return [(result, found) for result in loose if (found := report.explain(result)) is not None]


def _section(report: Contents, section: Section) -> dict[str, Any]:
    """A built-in run is shown by its scan. Without one, by its first curve under a useful bound."""
    subjects, scanned = {row.subject for row in section}, {scan.subject for scan in report.scans}
    curves = (
        row
        for row in section
        if row.curve and row.subject not in scanned and not (scanned and row.verdict == Verdict.VACUOUS)
    )
    scans = [_scan(scan) for scan in report.scans if scan.subject in subjects and scan.ceiling is None]
    panels = [list(rows) for _, rows in groupby(curves, _measurement)]
    panels = [next(own) for _, own in groupby(panels, lambda rows: rows[0].subject)] if scanned else panels
    runs = [_run(report, rows) for rows in panels]
    return {"rows": section, "scans": scans, "runs": runs}


def _scan(scan: Scan) -> _Panel:
    return _Panel(scan, "scan", vars(scan))


def _measurement(result: Result) -> tuple[str, str, str, bytes, str]:
    assert result.curve is not None
    alone = "" if result.curve.lower is None else result.name  # each has its own confidence limits
    return result.subject, result.quantity, result.curve.x_name, result.curve.measured.tobytes(), alone


def _run(report: Contents, results: list[Result]) -> _Panel:
    """Bounds on the same measurement share a panel."""
    first = results[0]
    assert first.curve is not None
    bounds: dict[str, Any] = {
        result.name + " (from below)" * (result.side == "lower"): result.curve.bound
        for result in results
        if result.curve
    }
    limits = {"lower": first.curve.lower, "upper": first.curve.upper}
    is_loss = first.quantity.startswith("loss") and first.side == "upper"
    arguments = {
        "columns": {first.curve.x_name: first.curve.x, "measured": first.curve.measured} | limits | bounds,
        "x": first.curve.x_name,
        "bound": list(bounds),
        "trivial": float(first.known) if is_loss and 0 < first.known < np.inf else None,
        "limits": None if any(x is None for x in limits.values()) else ("lower", "upper"),
        "floor": 4 * report.solution.error or None,
        "ylabel": first.quantity,
    }
    names = " and ".join(result.name for result in results)
    return _Panel(f"{first.subject}: {first.quantity or 'measured'} against {names}", "run", arguments)


def _values(report: Contents) -> Iterator[_Panel]:
    """Each distinct estimate beside V*, with the states in order of V*. The built-in ones look alike."""
    exact, shown = report.truth.numbers.values().values, list[Floats]()
    ranks = np.unique(np.linspace(0, len(exact) - 1, _MOST_POINTS).round().astype(int))
    states = np.argsort(exact, kind="stable")[ranks]
    for outcome in report.outcomes[: 1 if report.scanned else None]:
        if (estimate := outcome.estimate) is None or any(np.array_equal(estimate, x) for x in shown):
            continue
        shown.append(estimate)
        lines = {"exact": exact, "estimate": estimate if estimate.ndim == 1 else estimate.max(axis=1)}
        arguments: dict[str, Any] = {name: line[states] for name, line in lines.items()}
        arguments["earned"] = None if outcome.values is None else outcome.values[states]
        yield _Panel(outcome.subject, "values", arguments | {"ranks": ranks, "average": report.truth.average})
