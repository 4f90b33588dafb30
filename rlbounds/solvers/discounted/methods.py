"""The discounted solvers by name."""

from ...mdp import MDP
from ...numerics.arrays import one_of
from .adaptive import solve_adaptively
from .certificate import Referee, Rounding
from .corrections import solve_by_corrections
from .solution import Replay, Solution, midpoint
from .textbook import pi_iterates, policy_iteration, value_iteration, vi_iterates

METHODS = ("auto", "vi", "pi", "lp", "dual_lp")


def solve_discounted(mdp: MDP, tol: float | None, method: str) -> Solution:
    one_of(method, METHODS, "method")
    replay: Replay | None = None
    occupancy = None
    if method == "auto":
        done = solve_adaptively(mdp.rows, Rounding.of(mdp), tol)
    elif method == "vi":
        done, replay = value_iteration(mdp, tol), vi_iterates
    elif method == "pi":
        done, replay = policy_iteration(mdp, tol), pi_iterates
    else:
        from .linear_program import solve_linear_program

        referee = Referee(mdp.rows, Rounding.of(mdp), tol)
        values, occupancy = solve_linear_program(mdp, dual=method == "dual_lp")
        done = solve_by_corrections(referee, values)  # removes what the tolerances of HiGHS leave
    return Solution(
        midpoint(mdp, done), done.error, mdp, done, done.policy, method, done.rounds, occupancy, replay
    )
