"""Concentration inequalities against exact tails. Nothing is sampled."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from ... import bounds, pac
from ...pac.task import probabilities, probability
from ..judging import Measured, judge
from ..result import Result


def check_binomial_tails(*, n: int, deviation: float, mean: float) -> tuple[Result, ...]:
    """The two-sided tails of Hoeffding, Bernstein, Bennett and KL-Chernoff, on the mean of n coins.

    >>> [result.verdict for result in check_binomial_tails(n=100, deviation=0.05, mean=0.02)]
    ['vacuous', 'holds', 'holds', 'holds']
    """
    mean = probability(mean, "mean")
    exact, shared = pac.binomial_tail(n=n, deviation=deviation, mean=mean), {"n": n, "deviation": deviation}
    moments = {"variance": mean * (1 - mean), "amplitude": max(mean, 1 - mean)}
    return (
        _judge(bounds.hoeffding_tail, exact, **shared),
        _judge(bounds.bernstein_tail, exact, **shared, **moments),
        _judge(bounds.bennett_tail, exact, **shared, **moments),
        _judge(bounds.kl_chernoff_tail, exact, **shared, mean=mean),
    )


def check_weissman(*, n: int, deviation: float, chances: ArrayLike) -> Result:
    """``weissman_tail`` on n draws from ``chances``."""
    exact = pac.multinomial_tail(n=n, deviation=deviation, chances=chances)
    outcomes = len(probabilities(chances, "chances"))
    return _judge(bounds.weissman_tail, exact, n=n, deviation=deviation, outcomes=outcomes)


def check_dkw(*, n: int, deviation: float) -> Result:
    """``dkw_tail`` on n draws from a continuous distribution, which is the worst case."""
    exact = pac.kolmogorov_tail(n=n, deviation=deviation)
    return _judge(bounds.dkw_tail, exact, accuracy=1e-4, n=n, deviation=deviation)


def _judge(theorem: bounds.Bound[...], exact: Any, accuracy: float = 1e-10, **inputs: Any) -> Result:
    if not isinstance(exact, float):
        raise ValueError("a check takes one n and one deviation; the tails in rb.pac take arrays")
    measured = Measured(exact, accuracy * exact, quantity="tail", known=1.0, known_as="certainty")
    return judge(theorem, measured, inputs)
