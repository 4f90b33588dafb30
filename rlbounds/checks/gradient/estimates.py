"""Whether the mean of sampled gradients is what it should be."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ...numerics.arrays import between, finite_array
from ..claims.binomial import LEVEL
from ..result import Result, Verdict

_FEWEST_EFFECTIVE = 100
_ROUNDING = 1e-9


def check_unbiased(samples: ArrayLike, target: ArrayLike, *, level: float = LEVEL) -> Result:
    """Independent ``samples``, along the first axis, against the mean that they should have.

    Each entry gets Student's interval, and the entries share ``level``. Those intervals fail for rare large
    values, so an entry counts only if its runs number at least 100 times its kurtosis, or if it is constant
    and right. The row shows the entry that is furthest out.

    >>> coin = np.random.default_rng(0).integers(2, size=10_000)
    >>> check_unbiased(coin, 0.5).verdict, check_unbiased(coin, 0.45).verdict
    ('holds', 'violated')
    """
    between(level, "level", 0, 0.5)
    x, wanted = finite_array(samples, "samples"), finite_array(target, "target")
    if not x.ndim or len(x) < 2 or x.shape[1:] != wanted.shape or not wanted.size:
        raise ValueError(
            f"samples must be 2 or more arrays shaped like target, {wanted.shape}, not {x.shape}"
        )
    n, scale = len(x), max(np.abs(x).max(), np.abs(wanted).max()) or 1.0
    x = (x - wanted).reshape(n, -1) / scale
    gap, squares = np.abs(x.mean(axis=0)), (x - x.mean(axis=0)) ** 2
    total, constant = squares.sum(axis=0), squares.max(axis=0) <= _ROUNDING**2
    radius = _ROUNDING - stdtrit(n - 1, level / (2 * len(gap))) * np.sqrt(total / (n * (n - 1)))
    judged = np.where(constant, gap <= radius, total**2 >= _FEWEST_EFFECTIVE * (squares**2).sum(axis=0))
    k = int(np.where(judged, gap / radius, -1).argmax())
    if judged[k] and gap[k] > radius[k]:
        entry = [int(i) for i in np.unravel_index(k, wanted.shape)]
        verdict, reason = Verdict.VIOLATED, f"The mean{entry or ''} is outside its interval."
    elif not judged.all():
        verdict = Verdict.INCONCLUSIVE
        reason = f"{(~judged).sum():,} of {len(gap):,} entries vary too rarely in {n:,} runs; use more."
    else:
        verdict, reason = Verdict.HOLDS, f"No entry's bias exceeds {scale * (gap + radius).max():.3g}."
    measured, bound = float(scale * gap[k]), float(scale * radius[k])
    return Result(
        name="unbiased", verdict=verdict, reason=reason, measured=measured, bound=bound, quantity="bias"
    )
