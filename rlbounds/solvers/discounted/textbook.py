"""Value iteration and policy iteration, step for step as textbooks have them."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from ...mdp import MDP
from ...mdp.operators import backup
from ...numerics.arrays import Array, Floats, Ints
from ...numerics.compile import WORK_PER_CALL, kernel
from .certificate import Certified, PrecisionError, Referee, Rounding, bracket, goal
from .corrections import solve_by_corrections
from .evaluation import evaluate_discounted

MAX_VI_ITERATIONS = 10**9


@kernel
def _iterate(
    indptr: Array, next_state: Array, probability: Floats, reward: Floats, n_actions: int, gamma: float,
    terms: int, reward_size: float, cancelled: float, tol: float, v: Floats, weight: float, limit: int,
) -> tuple[int, float]:  # fmt: skip
    """Move v toward Tv by ``weight`` until it is good enough. Returns the steps and the last half-width."""
    tv, policy = np.empty(len(v)), np.zeros(len(v), np.int64)
    for taken in range(limit):
        low, high, size, _ = backup(
            0, len(v), indptr, next_state, probability, reward, n_actions, gamma, v, tv, policy
        )
        _, half, rounding, usual = bracket(low, high, size, gamma, terms, reward_size, cancelled)
        if not half > goal(rounding, usual, tol):
            return taken, half
        for s in range(len(v)):
            v[s] = weight * tv[s] + (1 - weight) * v[s]
    return limit, half


def value_iteration(mdp: MDP, tol: float | None) -> Certified:
    referee, v = Referee(mdp.rows, Rounding.of(mdp), tol), np.zeros(mdp.n_states)
    limit = max(1, WORK_PER_CALL // (len(referee.rows.probability) + 50))
    steps, weight, best, best_at = 0, 1.0, np.inf, 0
    while steps < MAX_VI_ITERATIONS:
        taken, half = _iterate(*referee.rows, *referee.rounding, referee.tol, v, weight, limit)
        steps += taken
        best, best_at = (half, steps) if half < best / 2 else (best, best_at)
        stalled = (steps - best_at) * (1 - mdp.gamma) > 8  # exact arithmetic would have gained e⁸
        if taken < limit or stalled:
            if done := referee.review(v):
                return done._replace(rounds=steps + 1)
            if stalled and weight < 1 and (steps - best_at) * (1 - mdp.gamma) > 200:
                break
            # On a periodic chain rounding errors circle for ever, unless the steps are averaged.
            weight = 0.5 if stalled else weight
    raise PrecisionError(
        f"value iteration is still {half:.3g} from V* after {steps:,} steps; use the default method"
    )


def vi_iterates(mdp: MDP) -> Iterator[tuple[Floats, Ints]]:
    v = np.zeros(mdp.n_states)
    while True:
        yield v, mdp.greedy(v)
        v = mdp.bellman(v)


def pi_iterates(mdp: MDP) -> Iterator[tuple[Floats, Ints]]:
    """From the policy that is greedy for 0. An action stays unless beaten, so ties cannot cycle."""
    policy, seen = mdp.greedy(np.zeros(mdp.n_states)), set()
    while (key := hash(policy.tobytes())) not in seen:
        seen.add(key)
        evaluation = evaluate_discounted(mdp, policy, None)
        yield evaluation.values, policy
        q = evaluation.q
        gain = q.max(axis=1) - mdp.average(q, policy)
        policy = np.where(gain > evaluation.error * (1 - mdp.gamma), q.argmax(axis=1), policy)


def policy_iteration(mdp: MDP, tol: float | None) -> Certified:
    """Runs until the policy is stable, whatever ``tol``."""
    referee = Referee(mdp.rows, Rounding.of(mdp), tol)
    steps, (v, _) = deque(enumerate(pi_iterates(mdp)), maxlen=1).pop()
    return solve_by_corrections(referee, v)._replace(rounds=steps)
