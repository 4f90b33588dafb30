"""Random numbers and categorical draws in constant time, for the learning loop.

Unlike ``numerics.streams`` they have no state, so a step can skip a draw, or repeat one after an update.
"""

from typing import Any

import numpy as np

from ...numerics.arrays import Array, Floats, Ints
from ...numerics.compile import kernel

MOVE, NEXT_ACTION, RESTART, ACTION, PER_STEP = range(5)
"""Step t may need a random number for each of these, which is at position PER_STEP·t + the purpose."""


@kernel(inline=True)
def random_bits(seed: Any, position: int) -> Any:
    """The output of SplitMix64 at this position."""
    z = np.uint64(seed) + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel(inline=True)
def uniform(bits: Any) -> Any:
    return np.int64(bits >> np.uint64(11)) * 2.0**-53


@kernel(inline=True)
def below(bits: Any, size: Any) -> Any:
    """⌊bits · size / 2⁶⁴⌋, for a size below 2³²."""
    half, n = np.uint64(32), np.uint64(size)
    return np.int64(((bits >> half) * n + (((bits & np.uint64(0xFFFFFFFF)) * n) >> half)) >> half)


@kernel(inline=True)
def draw_slot(indptr: Array, words: Array, row: int, bits: Any) -> Any:
    """A slot of ``pack``. What ``below`` rounds away decides between an entry and its alias."""
    first = np.uint64(indptr[np.uint64(row)])
    size = np.uint64(indptr[np.uint64(row + 1)]) - first
    entry = (first + np.uint64(below(bits, np.int64(size)))) << np.uint64(2)
    return entry + np.uint64(bits * size >= words[entry + np.uint64(3)])


@kernel(inline=True)
def item_of(halves: Array, slot: Any) -> Any:
    return np.int64(halves[((slot | np.uint64(1)) << np.uint64(1)) + np.uint64(2) + (slot & np.uint64(1))])


def pack(threshold: Array, items: Ints, amounts: Floats) -> tuple[Array, Array, Floats]:
    """Three views of one array, in which an entry is its two amounts, its two items and its threshold.

    A draw from a large table then waits for memory once, and not three times.
    """
    words = np.empty((len(threshold), 4), np.uint64)
    halves, floats = words.view(np.uint32), words.view(np.float64)
    floats[:, :2], halves[:, 4:6], words[:, 3] = amounts.reshape(-1, 2), items.reshape(-1, 2), threshold
    return words.ravel(), halves.ravel(), floats.ravel()


@kernel
def alias_table(indptr: Array, probability: Floats) -> tuple[Array, Ints]:
    """Walker's alias method for each row: a threshold for each entry, and the entry that each slot means."""
    n = len(probability)
    threshold, meaning = np.zeros(n, np.uint64), np.empty(2 * n, np.int64)
    mass, waiting = np.empty(n), np.empty(n, np.int64)
    for row in range(len(indptr) - 1):
        first, last = np.int64(indptr[row]), np.int64(indptr[row + 1])
        light, heavy = first, last  # two stacks, which grow from the ends of the row
        for k in range(first, last):
            mass[k] = probability[k] * (last - first)
            meaning[2 * k] = meaning[2 * k + 1] = k
            if mass[k] < 1:
                waiting[light] = k
                light += 1
            else:
                heavy -= 1
                waiting[heavy] = k
        while light > first and heavy < last:
            small, large = waiting[light - 1], waiting[heavy]
            threshold[small], meaning[2 * small + 1] = np.uint64(mass[small] * 2.0**64), large
            mass[large] = (mass[large] - 1) + mass[small]
            if mass[large] < 1:
                waiting[light - 1] = large
                heavy += 1
            else:
                light -= 1
    return threshold, meaning
