"""The numbers of a domain by rank, so that counts and floats can both be bisected as integers.

A count is its own rank. The rank of a float is its place among all floats, which its bits give.
"""

import math
import struct
import sys
from functools import cache

import numpy as np

from rlbounds.numerics.arrays import Floats, Ints

from .parameters import Parameter

LARGEST_COUNT = 2**1023


def number(domain: Parameter, rank: int) -> float | int:
    if domain.count:
        return rank
    return math.copysign(struct.unpack("d", struct.pack("q", abs(rank)))[0], rank)


def numbers(domain: Parameter, ranks: Ints) -> Floats:
    """`number` for an array of ranks, as floats."""
    return ranks.astype(np.float64) if domain.count else np.copysign(abs(ranks).view(np.float64), ranks)


@cache
def grid(domain: Parameter) -> tuple[int, ...]:
    """Ranks that cover the domain in order, densely at ordinary sizes and near its ends."""
    if domain.count:
        sizes = {*range(64), *(int(2 ** (k / 4)) for k in range(24, 160)), LARGEST_COUNT}
        sizes |= {2**k for k in (40, 44, 48, 56, 64, 96, 128, 256, 512)}
        ends = [
            int(end) + step for end in (domain.low, domain.high) if math.isfinite(end) for step in (-1, 0, 1)
        ]
        counts = np.array(sorted({*sizes, *(-size for size in sizes), *ends}), dtype=object)
        return tuple(counts[domain.contains(counts)])
    steps = 2.0 ** np.r_[-1000:-64:52, -64:64, 64:1001:52]
    low, high = np.clip([domain.low, domain.high], -sys.float_info.max, sys.float_info.max)
    parts = [steps, -steps, [0, low, high, math.nextafter(low, high), math.nextafter(high, low)]]
    if math.isfinite(domain.high - domain.low):
        parts += [np.linspace(low, high, 65), low + steps, high - steps]
    points = np.unique(np.concatenate(parts))
    points = points[domain.contains(points)]
    return tuple((np.sign(points).astype(np.int64) * abs(points).view(np.int64)).tolist())
