"""Every calculator on arrays, their inverses, their symbolic forms and the catalogue."""

import runpy
from fractions import Fraction
from functools import partial
from inspect import signature
from pathlib import Path

import numpy as np
from sympy.core.cache import clear_cache

import rlbounds as rb

from .job import SCRATCH, Job, fixed

example = runpy.run_path(Path(__file__).parents[2] / "tests" / "bounds" / "arguments.py")["example"]

BISECTED = ("kl_chernoff_radius", "kl_lower", "kl_upper", "bennett_radius", "pac_bayes_risk")
BISECTED += ("empirical_bernstein_samples",)
"""How the names begin of the calculators that have no closed form."""


def on_arrays(bound, size):
    arguments = {name: x if np.ndim(x) else np.full(size, x) for name, x in example(bound).items()}
    return partial(bound, **arguments)


def calculator(bound):
    size = 200 if bound.name.startswith(BISECTED) else 10_000
    return Job(f"bounds.{bound.name}", "entries", size, partial(on_arrays, bound))


def called(name, scaled, size, arguments):
    bound = getattr(rb.bounds, name)
    return Job(f"bounds.{name}", scaled, size, lambda size: partial(bound, **arguments(size)))


def solved(bound, name, size, low, high, **others):
    def prepare(size):
        return partial(bound.solve_for, name, target=np.geomspace(low, high, size), **others)

    return Job("Bound.solve_for", f"targets, for {name} of {bound.name}", size, prepare)


def uncached(bound):
    """A copy that has no expression yet."""
    clear_cache()
    return rb.Bound(bound.formula, parameters=bound.parameters)


def listed(method, call):
    def prepare(size):
        formula = rb.bounds.avi_loss.formula
        return partial(call, rb.bounds.Catalogue(rb.Bound(formula, name=f"b{i}") for i in range(size)))

    return Job(f"bounds.Catalogue.{method}", "bounds", 20, prepare)


def helper(name):
    function = getattr(rb.bounds.maths, name)
    arguments = 2 if name in ("minimum", "maximum") else len(signature(function).parameters)

    def prepare(size):
        return partial(function, *np.random.default_rng(0).random((arguments, size)))

    return Job(f"bounds.maths.{name}", "entries", 10_000, prepare)


AVI = rb.bounds.avi_loss_sharp
JOBS = [
    *map(calculator, rb.bounds.catalogue().values()),
    *(helper(name) for name in rb.bounds.maths.__all__ if name.islower() and name != "numerical"),
    fixed("bounds.maths.numerical", partial(rb.bounds.maths.numerical, np.cbrt), "a definition"),
    called(
        "mcdiarmid_tail", "differences", 10_000, lambda n: {"deviation": 1, "differences": np.ones(n) / n}
    ),
    called("azuma_radius", "vectors of 10", 200, lambda n: {"delta": 0.05, "differences": np.ones((n, 10))}),
    called("greedy_loss", "Fractions", 100, lambda n: {"error": [Fraction(1, 3)] * n, "gamma": 0.9}),
    solved(rb.bounds.pac_agnostic, "n", 100, 1e-3, 0.1, hypotheses=100, delta=0.05),
    solved(rb.bounds.greedy_loss, "gamma", 100, 0.11, 99, error=0.1),
    solved(rb.bounds.vc_gap, "dimension", 10, 0.1, 0.5, n=10**4, delta=0.05),
    fixed("Bound", lambda: rb.Bound(AVI.formula), "a definition"),
    fixed("Bound.__call__", partial(AVI, **example(AVI)), "scalars"),
    fixed(
        "Bound.solve_for",
        partial(rb.bounds.vi_error.solve_for, "iterations", target=1e-6, gamma=0.99, initial_error=100),
        "one target",
    ),
    fixed("Bound.symbols", lambda: AVI.symbols, "avi_loss_sharp"),
    fixed("Bound.expr", lambda: uncached(AVI).expr, "avi_loss_sharp, with no cache"),
    fixed("Bound.latex", AVI.latex, "avi_loss_sharp"),
    fixed("bounds.Parameter", partial(rb.bounds.Parameter, "d", low=1, count=True), "a definition"),
    fixed("bounds.Condition", partial(rb.bounds.Condition, "n > 1", lambda n: n > 1), "a definition"),
    fixed("bounds.catalogue", rb.bounds.catalogue, "all bounds"),
    listed("__repr__", repr),
    listed("to_frame", lambda table: table.to_frame()),
    listed("to_markdown", lambda table: table.to_markdown()),
    listed("save", lambda table: table.save(Path(SCRATCH.name, "catalogue.md"))),
]
