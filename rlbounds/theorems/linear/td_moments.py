"""The exact mean squared error of TD(0) on independent states, from a recursion for its second moments.

z = (θ − θ*, 1) moves to z + α·u·(v·z), where u = (φ(s), 0) and v = (γφ(s′) − φ(s), the TD error at θ*) are
independent of z. So M = E zzᵀ moves to M + α(BM + MBᵀ) + α²·E[(vᵀMv)·uuᵀ], with B = E uvᵀ.
"""

import numpy as np

from ...algorithms import Schedule
from ...numerics.arrays import Floats
from .descent import Descent

MAX_FEATURES = 16
"""The recursion is a matrix with about d⁴ entries."""
_OUTCOMES_AT_ONCE = 10_000


def exact_mean(descent: Descent, rule: str, schedule: Schedule, steps: int) -> float:
    """E‖θ − θ*‖² after the last step; or for "averaged", E‖V_θ̄ − V_θ*‖²_μ for the mean θ̄ before it."""
    drift, noise = _expectations(descent)
    one, start = np.eye(len(drift)), np.append(descent.start - descent.goal, 1)
    linear, moments = np.kron(drift, one) + np.kron(one, drift), np.kron(start, start)
    if rule == "decaying":
        return _after_each(schedule(np.arange(steps)), linear, noise, np.outer(start, start))
    step = schedule(0)
    update = np.eye(len(moments)) + step * linear + step**2 * noise
    if rule == "averaged":
        return _of_the_average(descent, update, np.kron(one, one + step * drift), moments, steps)
    moments = np.linalg.matrix_power(update, steps) @ moments
    return float(np.trace(moments.reshape(one.shape)[:-1, :-1]))


def _after_each(steps: Floats, linear: Floats, noise: Floats, start: Floats) -> float:
    """M is symmetric, so only one triangle is carried."""
    row, column = np.triu_indices(len(start))
    upper, lower = row * len(start) + column, column * len(start) + row
    both = np.vstack([x[upper][:, upper] + x[upper][:, lower] * (row != column) for x in (linear, noise)])
    moments = start[row, column]
    for powers in np.column_stack([steps, steps**2]):
        moments += powers.dot(both.dot(moments).reshape(2, -1))
    return float(moments[row == column][:-1].sum())


def _expectations(descent: Descent) -> tuple[Floats, Floats]:
    """B, and the matrix that takes M to E[(vᵀMv)·uuᵀ] when both are flattened."""
    problem, moves = descent.problem, descent.problem.transitions
    phi, errors = problem.features, problem.td_errors(problem.features @ descent.goal)
    size = phi.shape[1] + 1
    drift, noise = np.zeros((size, size)), np.zeros((size**2, size**2))
    for first in range(0, len(errors), _OUTCOMES_AT_ONCE):
        part = slice(first, first + _OUTCOMES_AT_ONCE)
        here, chance = phi[moves.state[part]], moves.chance[part]
        u = np.column_stack([here, np.zeros(len(here))])
        v = np.column_stack([problem.mdp.gamma * phi[moves.next_state[part]] - here, errors[part]])
        uu, vv = ((x[:, :, None] * x[:, None]).reshape(len(x), -1) for x in (u, v))
        drift += (u.T * chance) @ v
        noise += (uu.T * chance) @ vv
    return drift, noise


def _of_the_average(descent: Descent, update: Floats, carry: Floats, moments: Floats, steps: int) -> float:
    """The sum s of earlier z has C = E szᵀ, which moves to (C + M)(I + αB)ᵀ. E ssᵀ gains C + Cᵀ + M."""
    phi, n = descent.problem.features, len(moments)
    gram = np.pad((phi.T * descent.problem.weights) @ phi, (0, 1)).reshape(1, n)
    whole = np.block([[update, np.zeros((n, n + 1))], [carry, carry, np.zeros((n, 1))], [gram, 2 * gram, 1]])
    return float(np.linalg.matrix_power(whole, steps)[-1, :n] @ moments) / steps**2
