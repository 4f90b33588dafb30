"""Solving (I − γP^π)x = b by whichever of banded LU, dense LU, Krylov and sparse LU suits the model."""

import numpy as np

from ...mdp.operators import Rows
from ...numerics.arrays import Floats, Ints
from .banded import bandwidths, solve_banded
from .chains import Chains, step
from .krylov import bicgstab, split

NARROW = 24
"""Band width up to which elimination beats a few Krylov steps."""
_KRYLOV_STEPS = (25, 400)
_KRYLOV_WORK = 3e8  # multiply-adds in one call, which Ctrl-C cannot interrupt
_KRYLOV_FAILURES = 4
FINE, FINEST = 0.01, 1e-10
"""Reductions of the residual: one that is checked, and the most that is ever asked for."""


def band_of(rows: Rows, widest: int = NARROW) -> tuple[int, int] | None:
    """How far sparse rows reach below and above their state, unless that is more than ``widest`` in all."""
    if not len(rows.next_state):
        return None
    below, above = bandwidths(rows.indptr, rows.next_state, rows.n_actions, widest)
    return (below, above) if below + above <= widest else None


class LinearSolver:
    """For the policies of one model. It moves from Krylov steps to sparse LU if they keep failing."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.band, self.failures, self.misled = rows, band_of(rows), 0, False
        self.chains = Chains(rows)

    def solve(self, policy: Ints, b: Floats, reduction: float) -> Floats:
        """An x whose residual is about ``reduction`` times b, or better. Overwrites b."""
        rows, size = self.rows, max(b.max(), -b.min())
        if size == 0:
            return b
        if self.band is not None:
            scratch = np.empty((len(b), sum(self.band) + 1))
            solve_banded(*rows[:3], rows.n_actions, rows.gamma, policy, self.band[0], scratch, b)
            return b
        chain = self.chains(policy)
        if not len(rows.next_state):
            return np.linalg.solve(np.eye(len(b)) - rows.gamma * chain.probability.reshape(len(b), -1), b)  # type: ignore[return-value]
        if self.failures >= _KRYLOV_FAILURES:
            return _sparse_lu(chain, b)
        b /= size
        x = self._krylov(chain._replace(reward=b), reduction)
        x *= size
        return x

    def _krylov(self, chain: Rows, reduction: float) -> Floats:
        """For b = ``chain.reward``. BiCGSTAB sees a preconditioned residual, which can mislead."""
        steps = int(min(max(_KRYLOV_WORK // len(chain.probability), _KRYLOV_STEPS[0]), _KRYLOV_STEPS[1]))
        x, aim = chain.reward.copy(), FINEST if self.misled else reduction
        reached = bicgstab(*split(*chain[:3], chain.gamma), x, aim, steps, np.zeros((9, len(x))))
        failed = not reached <= max(reduction, 0.1)
        if reduction <= FINE and not failed:
            backed_up = np.empty_like(x)
            step(chain, x, backed_up)
            if np.square(backed_up - x).sum() > np.square(chain.reward).sum() / 4:
                failed, self.misled = self.misled, True
        self.failures += failed
        return x


def _sparse_lu(chain: Rows, b: Floats) -> Floats:
    from scipy.sparse import csr_array, eye_array
    from scipy.sparse.linalg import splu

    P = csr_array((chain.probability, chain.next_state, chain.indptr), shape=(len(b), len(b)))
    factors = splu(
        (eye_array(len(b)) - chain.gamma * P).tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0.0
    )
    return factors.solve(b)  # type: ignore[no-any-return]
