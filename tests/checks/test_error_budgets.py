"""How numerical errors add up. The ground truth is blurred by known amounts, so each sum can be read off."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import rlbounds as rb
from rlbounds.checks import Measured, promises
from rlbounds.checks.deterministic import estimates, function_classes, policy_iteration, value_iteration
from rlbounds.checks.deterministic.greediness import Greediness
from rlbounds.checks.steps import step_errors
from rlbounds.checks.work import Work
from rlbounds.numerics.arrays import UNIT_ROUNDOFF

SOLVED, EVALUATED, ROUNDED = 3e-6, 5e-6, 7e-6
LOSS, ERROR = SOLVED + EVALUATED, SOLVED + ROUNDED
GAMMA, HORIZON = 0.75, 4
GREEDY = 2 * ROUNDED * HORIZON
"""Each of two action values is rounded, and a greedy gap is paid at every step."""
MDP = rb.MDP(np.ones((1, 3, 1)), [[4, 3, 0]], gamma=GAMMA)  # the three policies are worth 16, 12 and 0
BEST, SECOND = np.array([0]), np.array([1])


class Blurred(rb.GroundTruth):
    def __init__(self, mdp):
        super().__init__(mdp)
        self.optimal = replace(self.optimal, error=SOLVED)

    def evaluate(self, policy):
        return replace(super().evaluate(policy), error=EVALUATED)

    def rounding(self, *arrays):
        return ROUNDED


@pytest.fixture
def truth():
    return Blurred(MDP)


def near(x):
    return pytest.approx(x, rel=1e-5, abs=0)


def by_name(results):
    return {result.name: result for result in results}


def trace(*values):
    return [np.array([float(v)]) for v in values]


def test_measurements(truth):
    assert truth.loss(SECOND)[:2] == near((4, LOSS))
    assert 16 - truth.loss(SECOND).known == near(2 * SOLVED)
    assert truth.error([13])[:2] == near((3, ERROR))
    assert truth.distance(*trace(1, 4), "")[:2] == near((3, ROUNDED))
    assert truth.periodic_loss([SECOND]).error == near(2 * SOLVED)
    assert truth.greedy_gap(MDP.R, SECOND)[:2] == near((1, 2 * ROUNDED))
    assert Greediness(truth, [(MDP.R, BEST)], "").slack == near(GREEDY)
    (step,) = step_errors(truth, Work("", SECOND, policies=[BEST, SECOND], algorithm="pi"))
    assert step[:2] == near((1, 2 * EVALUATED))


def test_what_is_negligible(truth):
    assert truth.is_negligible(Measured(1 + 4 * SOLVED, 1))
    assert not truth.is_negligible(Measured(1 + 4.1 * SOLVED, 1))
    close = Blurred(rb.MDP(np.ones((1, 2, 1)), [[4, 4 - 1e-6]], gamma=GAMMA))
    assert close.loss(SECOND)[:2] == near((0, LOSS + 4e-6))
    assert close.loss(SECOND).known == 0


def test_rounding_grows_with_the_row_the_values_and_the_rewards_that_matter():
    # Two successors, so 3·2 + 16 roundings. V* = 8 and the best reward is 2.
    truth = rb.GroundTruth(rb.MDP(np.full((2, 2, 2), 0.5), [[2, -1000]] * 2, gamma=GAMMA))
    unit = 22 * UNIT_ROUNDOFF
    assert truth.rounding(np.array([5.0, -1])) == near(unit * (5 + 2 * 5 + 8 + 2))
    assert truth.rounding(np.array([5000.0, -1])) == near(unit * (5000 + 1000))
    assert truth.size(np.array([3.0, -5]), 0, "").error == near(8 * UNIT_ROUNDOFF * 5)
    # An entry answers for its own rounding only as far as it lies beyond the best ones.
    exact = np.array([[8.0, -1000]] * 2)
    assert truth.distance(exact + np.array([2.0**-30, 0]), exact, "").value == 2.0**-30
    excused = 2.0**-30 - truth.distance(exact + np.array([0, 2.0**-30]), exact, "").value
    assert excused == near(unit * 992)


def test_exact_value_iteration(truth):
    iterates = trace(0, 4, 7)
    contraction = value_iteration.check_contraction(truth, iterates)
    assert contraction.error == near(ERROR + HORIZON * ROUNDED + GAMMA**2 * ERROR)
    drifting = value_iteration.check_contraction(truth, iterates, drift=1e-5)
    assert drifting.error - contraction.error == near(HORIZON * 1e-5)
    truncation = value_iteration.check_truncation(truth, iterates)
    assert truncation.error == near(ERROR + HORIZON * ROUNDED + GAMMA**2 * HORIZON * ROUNDED)
    assert contraction.curve.x.tolist() == truncation.curve.x.tolist() == [0, 1, 2]


@pytest.mark.parametrize(("steps", "name"), [(1, "avi_loss_sharp"), (2, "ampi_loss")])
def test_approximate_value_iteration(truth, steps, name):
    work = Work("", BEST, iterates=trace(0, 9), algorithm="avi", steps=steps)
    result = by_name(value_iteration.check_propagation(truth, work))[name]
    # Only with several backups does a step depend on a greedy choice.
    step = (steps + GAMMA) * ROUNDED + (2 * ROUNDED if steps > 1 else 0)
    assert result.error == near(LOSS + GREEDY + 2 * GAMMA * HORIZON * (step + GAMMA * ERROR))
    assert result.curve.x.tolist() == [0, 1]


def test_the_span_of_a_residual(truth):
    result = by_name(estimates.check_residual(truth, Work("", BEST, *trace(8))))["residual_span_loss"]
    assert result.error == near(LOSS + GREEDY + GAMMA * HORIZON * 2 * ROUNDED)


def test_exact_policy_iteration(truth):
    slack = 4 * LOSS * HORIZON
    loss, monotone = policy_iteration.check_improvement(truth, [SECOND, BEST, BEST])
    assert loss.error == near(LOSS + 2 * slack + GAMMA**2 * LOSS)
    assert (monotone.verdict, monotone.measured, monotone.bound, monotone.error) == (
        "holds",
        0,
        0,
        near(slack),
    )
    _, monotone = policy_iteration.check_improvement(truth, [BEST, SECOND])
    assert (monotone.verdict, monotone.measured) == ("violated", near(4))


def test_approximate_policy_iteration(truth):
    work = Work("", BEST, iterates=trace(1, 18), policies=[SECOND, BEST, BEST], algorithm="api")
    rows = by_name(policy_iteration.check_propagation(truth, work))
    limit = rows["api_loss_limit"]
    assert limit.error == near(LOSS + GREEDY + 2 * GAMMA * HORIZON**2 * (EVALUATED + 2 * ROUNDED))
    drop = GREEDY + EVALUATED + 4 * (EVALUATED + ROUNDED) * HORIZON
    assert rows["api_gain_lemma"].error == near(drop)
    assert rows["api_loss_lemma"].error == near(2 * drop + 4 * SOLVED)
    assert (rows["api_gain_lemma"].iteration, rows["api_gain_lemma"].measured) == (1, 0)


def test_a_fixed_point(truth):
    projection = rb.approximation.Projection(np.ones((1, 1)), "l2")
    rows = by_name(function_classes.check_fixed_point(truth, Work("", BEST, *trace(16)), projection))
    missed = ROUNDED + 2 * ROUNDED + 2 * SOLVED
    assert rows["avi_fixed_point_loss"].error == near(LOSS + GREEDY + 2 * HORIZON**2 * missed)
    assert rows["aggregation_loss"].verdict == "holds"
    for other in Work("", BEST, MDP.R), Work("", BEST, *trace(16), algorithm="api"):
        assert not list(function_classes.check_fixed_point(truth, other, projection))


@pytest.mark.parametrize(("v", "infeasible"), [(20, 0), (16 - 4e-6, 1e-6), (8, 1e-7 * (8 + 4))])
def test_the_approximate_lp(truth, v, infeasible):
    fit = SimpleNamespace(values=np.array([float(v)]), weights=[1])
    result = function_classes.check_alp(truth, fit, Measured(0))
    assert result.error == near(ERROR + 2 * HORIZON * (infeasible + ROUNDED) + 1e-9 * v)


def test_a_search_that_stopped_early_adds_its_gap(truth):
    fit = SimpleNamespace(values=np.array([4.0]), policy=BEST, residual=3, lower_bound=1, optimal=False)
    assert [row.inputs["gap"] for row in function_classes.check_brm(truth, fit, Measured(0))] == [2, 2]


def test_rewards_that_cancel_leave_their_rounding():
    mdp = rb.MDP(np.full((2, 1, 2), 0.5), [[[9, -9]]] * 2, gamma=GAMMA)
    assert rb.GroundTruth(mdp).rounding(np.zeros(2)) == near(22 * UNIT_ROUNDOFF * 9)


def test_the_worst_step_is_the_one_that_is_surely_largest(truth, monkeypatch):
    monkeypatch.setattr(promises, "step_errors", lambda *_: [Measured(5, 2), Measured(4, 0.5)])
    (result,) = promises.Promises(max_step_error=1).check(truth, Work("", BEST, algorithm="avi"))
    assert (result.iteration, result.measured) == (2, 4)


class Averager(SimpleNamespace):
    """A projection on one cell, which moves V* = 16 by ``shift`` and leaves everything else at 0."""

    cells = np.zeros(1, int)

    def __call__(self, values):
        return values + self.shift if values[0] > 15 else 0 * values


def fixed_point_rows(truth, gain=1, shift=0):
    projection = Averager(sup_norm_gain=gain, shift=shift)
    return by_name(function_classes.check_fixed_point(truth, Work("", BEST, *trace(0)), projection))


@pytest.mark.parametrize(("stretch", "applies"), [(1e-12, True), (1.1e-12, False)])
def test_a_projection_may_stretch_by_rounding(truth, stretch, applies):
    row = fixed_point_rows(truth, gain=1 + stretch)["avi_fixed_point_loss"]
    assert (row.verdict != "not applicable") == applies


@pytest.mark.parametrize(("errors", "applies"), [(0.99, True), (1.01, False)])
def test_a_cell_is_averaged_to_within_the_error_of_the_projection(truth, errors, applies):
    row = fixed_point_rows(truth, shift=errors * (3 * ROUNDED + 2 * SOLVED))["aggregation_loss"]
    assert (row.verdict != "not applicable") == applies


@pytest.mark.parametrize(("slacks", "verdict"), [(0.99, "holds"), (1.01, "violated")])
def test_a_policy_may_get_worse_by_the_slack(slacks, verdict):
    drop = slacks * 4 * LOSS * HORIZON
    close = Blurred(rb.MDP(np.ones((1, 2, 1)), [[4, 4 - drop / HORIZON]], gamma=GAMMA))
    _, monotone = policy_iteration.check_improvement(close, [BEST, SECOND])
    assert (monotone.verdict, monotone.measured) == (verdict, near(drop * (verdict == "violated")))


@pytest.mark.parametrize(("excess", "state", "verdict"), [(1, 1, "holds"), (1.25, 0, "violated")])
def test_a_state_past_its_error_outranks_the_closest(excess, state, verdict):
    truth = rb.GroundTruth(rb.MDP(np.eye(2), [0, 0], gamma=GAMMA))
    _, row = policy_iteration._closest(truth, "", "", np.array([excess, 1]), np.array([0, 1.5]), 1, 0)
    assert (row.state, row.verdict) == (state, verdict)


def test_each_step_of_approximate_policy_iteration_may_be_greedy_only_to_rounding(truth):
    work = Work("", BEST, iterates=trace(12, 16), policies=[SECOND, BEST, BEST], algorithm="api")
    row = by_name(policy_iteration.check_propagation(truth, work))["api_loss"]
    carried = GAMMA**2 * LOSS + 2 * GAMMA * (1 + GAMMA) * HORIZON * EVALUATED
    assert row.error == near(LOSS + 2 * GREEDY + carried)


def test_a_periodic_policy_may_be_greedy_only_to_rounding(truth, monkeypatch):
    monkeypatch.setattr(value_iteration, "judge", lambda theorem, loss, *_, **__: loss)
    monkeypatch.setattr(value_iteration, "along_run", dict)
    work = Work("", BEST, iterates=trace(0, 9), algorithm="avi", period=2)
    *_, loss = value_iteration.check_propagation(truth, work)
    assert loss.error == near(2 * SOLVED + GREEDY)


def test_the_inputs_of_residual_minimisation_carry_their_errors(truth):
    distance = function_classes.best_error(truth, rb.approximation.Projection(np.ones((1, 1)), "sup"))
    assert distance.error == SOLVED
    fit = SimpleNamespace(values=np.array([4.0]), policy=BEST, residual=3, lower_bound=1, optimal=False)
    for row in function_classes.check_brm(truth, fit, Measured(0)):
        assert row.error == near(LOSS + GREEDY + row.bound * ROUNDED / 2)  # the bound is linear in the gap


def test_a_gap_that_is_negligible_is_still_paid_at_every_step():
    close = Blurred(rb.MDP(np.ones((1, 2, 1)), [[4, 4 - 3e-6]], gamma=GAMMA))
    assert Greediness(close, [(close.mdp.R, SECOND)], "").slack == near(GREEDY + 3e-6 * HORIZON)
    assert close.loss(SECOND)[:2] == near((3e-6 * HORIZON, LOSS))  # half as much again as its error


def test_steps_that_are_exact_but_for_a_drift_are_allowed_it(truth):
    exact, drifting = (
        next(value_iteration.check_propagation(truth, Work("", BEST, iterates=trace(0, v), algorithm="avi")))
        for v in (4, 4 + 1e-5)
    )
    assert drifting.error - exact.error == near(HORIZON * 1e-5)


def test_a_periodic_loss_carries_the_error_of_its_own_solve(truth, monkeypatch):
    monkeypatch.setattr("rlbounds.checks.truth.solve", lambda mdp: replace(rb.solve(mdp), error=EVALUATED))
    assert truth.periodic_loss([SECOND]).error == near(EVALUATED + 2 * SOLVED)
