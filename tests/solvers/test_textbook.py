import numpy as np
import pytest

import rlbounds as rb
from rlbounds.numerics import highs


@pytest.fixture
def mdp():
    return rb.problems.garnet(states=60, actions=3, branching=2, gamma=0.9, rng=0)


def test_value_iteration_returns_its_iterates(mdp):
    solution = rb.solve(mdp, method="vi", tol=1e-4)
    assert solution.iterates.shape == solution.policies.shape == (solution.iterations + 1, 60)
    assert not solution.iterates[0].any()
    assert solution.iterates[1] == pytest.approx(mdp.R.max(axis=1))
    assert np.ptp(solution.values - solution.iterates[-1]) < 1e-12  # the answer is the last iterate, shifted


def test_policy_iteration_improves_until_it_is_optimal(mdp):
    solution = rb.solve(mdp, method="pi")
    assert solution.iterations >= 2
    assert (np.diff(solution.iterates, axis=0) >= -1e-11).all()
    assert solution.iterates[-1] == pytest.approx(solution.values)
    assert (solution.policies[1] == mdp.greedy(solution.iterates[0])).all()


def test_other_methods_say_that_they_have_no_iterates(mdp):
    with pytest.raises(ValueError, match='method="vi"'):
        _ = rb.solve(mdp).iterates


def test_value_iteration_converges_on_a_periodic_chain():
    solution = rb.solve(rb.MDP([[0, 1], [1, 0]], [1, -1], gamma=0.9999), method="vi")
    assert solution.values == pytest.approx([1 / 1.9999, -1 / 1.9999], abs=solution.error)
    assert solution.error < 1e-10


@pytest.mark.parametrize("method", ["lp", "dual_lp"])
def test_the_linear_programmes_give_values_and_the_optimal_occupancy(mdp, method):
    from rlbounds.solvers.discounted.linear_program import solve_linear_program

    values, _ = solve_linear_program(mdp, dual=method == "dual_lp")
    assert values == pytest.approx(rb.solve(mdp).values)
    solution = rb.solve(mdp, method=method)
    assert solution.occupancy == pytest.approx(rb.occupancy(mdp, solution.policy).pairs, abs=1e-9)


def test_a_failure_of_the_lp_solver_is_not_blamed_on_the_model(monkeypatch):
    def give_up(*_, **__):
        raise highs.LPError("unbounded")

    monkeypatch.setattr(highs.LinearProgram, "solve", give_up)
    with pytest.raises(rb.solvers.PrecisionError, match="use the default method"):
        rb.solve(rb.problems.queue(), method="dual_lp")
