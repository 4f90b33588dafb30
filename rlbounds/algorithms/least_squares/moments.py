"""The sums of a least-squares system over sampled transitions, compiled.

Each loop adds up an (S, k) array ``sums`` with Σ zψᵀ = basisᵀ·sums (or its transpose), where
ψ = φ(s) − γφ(s′). So a transition costs k operations, not k². The model has one action.
"""

from typing import Any

import numpy as np

from ...mdp.counts import count_row
from ...mdp.operators import draw_outcome
from ...numerics.arrays import Array, Floats, Ints, Mask, read_only
from ...numerics.compile import kernel
from ...numerics.multinomial import multinomial
from ...numerics.streams import uniform


def split(stream: Array, n: int, probability: Floats) -> Floats:
    """Multinomial counts."""
    counts = np.empty(len(probability))
    # Read-only like a model's, so that the kernel is not compiled again.
    multinomial(stream, n, read_only(probability), 0, len(probability), counts, 0)
    return counts


@kernel
def sum_along_path(
    indptr: Array, next_state: Array, cumulative: Floats, reward: Floats, ends: Mask, starts: Ints,
    start_indptr: Array, start_totals: Floats, basis: Floats, gamma: float, decay: float, state: Any,
    steps: int, left: int, stream: Array, z: Floats, sums: Floats, target: Floats, visits: Floats,
) -> Any:  # fmt: skip
    """Take ``steps`` of the ``left`` that remain, and return the state reached.

    z is the eligibility trace. The path's last step, like the end of an episode, has no successor.
    """
    for t in range(steps):
        drawn = draw_outcome(indptr, cumulative, state, uniform(stream))
        after, r = np.int64(next_state[drawn]), reward[drawn]
        onward = gamma if t < left - 1 else 0.0
        visits[state] += 1
        for i in range(len(z)):
            z[i] = gamma * decay * z[i] + basis[state, i]
            sums[state, i] += z[i]
            sums[after, i] -= onward * z[i]
            target[i] += r * z[i]
        state = after
        if ends[after]:
            for i in range(len(z)):
                z[i] = 0
            state = starts[draw_outcome(start_indptr, start_totals, 0, uniform(stream))]
    return state


@kernel
def sum_over_states(
    indptr: Array, next_state: Array, probability: Floats, cumulative: Floats, reward: Floats, longest: int,
    basis: Floats, gamma: float, lookahead: float, double: bool, visits: Floats, stream: Array, sums: Floats,
    target: Floats,
) -> None:  # fmt: skip
    """z = φ(s) − lookahead·φ(s″), where s″ is a second successor if ``double``, and s′ if not.

    Σ zr = basisᵀ·target. With two successors, each reward goes half with each z.
    """
    firsts, seconds = np.empty(longest, np.int64), np.empty(longest, np.int64)
    first_counts, second_counts = np.empty(longest), np.empty(longest)
    table = indptr, probability, cumulative
    for s in range(len(visits)):
        for f in range(count_row(*table, s, np.int64(visits[s]), stream, firsts, first_counts)):
            one, drawn = firsts[f], 1
            seconds[0], second_counts[0] = one, first_counts[f]
            if double:
                drawn = count_row(*table, s, np.int64(first_counts[f]), stream, seconds, second_counts)
            for g in range(drawn):
                two, c = seconds[g], second_counts[g]
                y, other = next_state[one], next_state[two]
                for i in range(basis.shape[1]):
                    psi = c * (basis[s, i] - gamma * basis[y, i])
                    sums[s, i] += psi
                    sums[other, i] -= lookahead * psi
                target[s] += c * (reward[one] + reward[two]) / 2
                target[other] -= lookahead * c * reward[one] / 2
                target[y] -= lookahead * c * reward[two] / 2
