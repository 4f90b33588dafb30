"""The default solver, which picks its method from what it observes.

A small model gets policy iteration in one kernel. One whose moves reach far starts with modified policy
iteration, whose sweeps shrink the span of the residual as fast as the chain mixes. If they are slow, or bound
to be, the states are renumbered, and Gauss–Seidel improvement alternates with a linear solver.
"""

from math import log, ulp

import numpy as np

from ...mdp.operators import Rows
from ...numerics.arrays import Floats
from .banded import solve_small
from .certificate import DONE, Certified, Referee, Rounding, checked_tolerance, refusal
from .chains import SHORT_SIGHTED, Chains, Sweeps
from .corrections import ROUNDS_TO_PROGRESS, SETTLING, solve_by_corrections
from .linear import NARROW, band_of
from .ordering import breadth_first

SMALL = 40
"""States up to which dense elimination is the fastest method."""
# Sweeps that cost about as much as the second stage. It is at its best on chains with a structure to follow,
# which show themselves by converging at little more than the rate of the discount.
_MIXING_BUDGET, _UNMIXED_BUDGET = 250, 50
_SWEEPS_TO_JUDGE = 6
# Moves that reach under a twelfth of the states cannot mix, so sweeps gain only what the discount gives.
_LOCAL = 12
_SLOW_ROUNDS = 3  # a passing policy may mix slowly where the optimal one does not


def solve_adaptively(rows: Rows, rounding: Rounding, tol: float | None) -> Certified:
    S = rows.n_states
    if S <= SMALL:
        return _solve_small(rows, rounding, checked_tolerance(tol, rows.gamma, rounding.terms))
    referee, reach = Referee(rows, rounding, tol), band_of(rows, max(NARROW, S // _LOCAL))
    if reach is not None and sum(reach) <= NARROW:
        return solve_by_corrections(referee, np.zeros(S))
    if reach is not None and rows.gamma > SHORT_SIGHTED:
        best = int(rows.reward.argmax()) // rows.n_actions
        return _solve_renumbered(referee, np.zeros(S), best)
    v, slow_rounds, chains, sweeps = np.zeros(S), 0, Chains(rows), Sweeps()
    for _ in range(ROUNDS_TO_PROGRESS):
        changed_before = referee.changed
        if done := referee.review(v):
            return done
        v, quick = _sweep_policy(referee, chains, sweeps, v)
        settling = referee.changed <= SETTLING * changed_before or referee.rounds == 1
        slow_rounds = 0 if quick and settling else slow_rounds + 1
        if slow_rounds == _SLOW_ROUNDS or (slow_rounds and not referee.unsettled):
            break
    del chains
    if not len(rows.next_state):
        return solve_by_corrections(referee, v)
    return _solve_renumbered(referee, v, int(v.argmax()))


def _solve_renumbered(referee: Referee, v: Floats, root: int) -> Certified:
    rows, order, rank = breadth_first(referee.rows, root)
    referee.renumber(rows, order)
    done = solve_by_corrections(referee, v[order])
    return done._replace(v=done.v[rank], tv=done.tv[rank], policy=done.policy[rank])


def _solve_small(rows: Rows, rounding: Rounding, tol: float) -> Certified:
    S = rows.n_states
    v, tv, policy = np.empty(S), np.empty(S), np.zeros(S, np.int64)
    status, shift, error, rounds = solve_small(*rows, *rounding, tol, np.empty((S, 2 * S - 1)), v, tv, policy)
    if status != DONE:
        raise refusal(status, error, tol)
    return Certified(v, tv, policy, shift, error, rounds)


def _sweep_policy(referee: Referee, chains: Chains, sweeps: Sweeps, v: Floats) -> tuple[Floats, bool]:
    """Partly evaluate the greedy policy. Also says whether such sweeps will finish the job soon.

    ``v`` and ``referee.tv`` trade places, so that nothing is allocated.
    """
    v, referee.tv = referee.tv, v
    goal = max(referee.span_goal, ulp(0))
    enough = max(goal, referee.span * referee.unsettled)
    if enough >= referee.span:
        return v, True
    spans, steps = [referee.span], sweeps(chains(referee.policy), v, referee.tv)
    # Two more sweeps that would reach the goal cost less than another round.
    while spans[-1] > enough or spans[-1] * min(spans[-1] / spans[-2], 1) ** 2 < goal < spans[-1]:
        span, v, referee.tv = next(steps)
        spans.append(span)
        if len(spans) > _SWEEPS_TO_JUDGE and span > enough:
            shrinkage = log(spans[-1 - _SWEEPS_TO_JUDGE] / span) / _SWEEPS_TO_JUDGE
            budget = _MIXING_BUDGET if shrinkage > 2 * (1 - referee.rows.gamma) else _UNMIXED_BUDGET
            if not shrinkage * budget > log(span) - log(goal):
                return v, False
    return v, True
