"""The families of checks that ``rb.check`` draws on."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module

import numpy as np

from ..approximation import Projection
from . import deterministic, fitted, linear
from .stage import Findings, Setup, Stages, findings
from .truth import GroundTruth
from .work import Work

FAMILIES = {
    "dp": ("Approximate dynamic programming", ".deterministic"),
    "generative": ("Learning from a generative model", ".generative"),
    "fitted": ("Fitted iteration", ".fitted"),
    "linear": ("Linear prediction", ".linear"),
    "gradient": ("Policy gradient", ".gradient"),
}
"""Each family's title, and the package with its ``stages``, which is imported only if they run."""
_CHECKS = (*deterministic.CHECKS, *fitted.CHECKS, *linear.CHECKS)


def check_work(truth: GroundTruth, work: Work, projection: Projection | None) -> Findings:
    """Every theorem that is about this kind of work."""
    results = [result for check in _CHECKS for result in check(truth, work)]
    if projection is not None:
        results += deterministic.check_fixed_point(truth, work, projection)
    return findings(work, results)


def built_in_stages(setup: Setup, only: str | Iterable[str] | None) -> dict[str, Stages]:
    """By the title of their family. Each has its own random stream, whichever others run."""
    wanted = list(FAMILIES) if only is None else [only] if isinstance(only, str) else only
    wanted = list(wanted) if np.iterable(wanted) else []
    if not wanted or not set(wanted) <= FAMILIES.keys():
        raise ValueError(f"only must name some of {', '.join(FAMILIES)}, not {only!r}")
    streams = zip(FAMILIES.items(), setup.rng.spawn(len(FAMILIES)), strict=True)
    return {
        title: import_module(package, __package__).stages(replace(setup, rng=rng))
        for (name, (title, package)), rng in streams
        if name in wanted
    }
