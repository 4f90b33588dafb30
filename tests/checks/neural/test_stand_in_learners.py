"""The checks on networks, with learners whose errors are known in advance."""

from types import SimpleNamespace

import numpy as np
import pytest

import rlbounds as rb
from rlbounds.checks.neural import check_neural_fqi, check_neural_q_learning, fitted, rates

# Q* is (2, 1).
MODEL = rb.MDP([[[1], [1]]], [[1, 0]], gamma=0.5)


def stand_in(monkeypatch, in_steps=-1 / 2, in_width=-1 / 6, diverges=()):
    """Make the error a power of the steps times a power of the width, and list the learner's calls."""
    calls = []

    def learn(mdp, features, *, steps, width, runs, **options):
        calls.append(SimpleNamespace(steps=steps, width=width, runs=runs, **options))
        error = np.full(runs, steps**in_steps * width**in_width)
        diverged = (np.arange(runs) == 0) & ((steps, width) in diverges)
        return SimpleNamespace(trajectory_error=lambda q: error * q[0, 0], diverged=diverged)

    monkeypatch.setattr(rates, "neural_q_learning", learn)
    return calls


def test_the_default_runs_lie_along_two_edges_with_steps_of_four_over_root_k(monkeypatch):
    calls = stand_in(monkeypatch)
    found = check_neural_q_learning(MODEL)
    grid = [(1000, 64), (4000, 64), (16_000, 64), (16_000, 4), (16_000, 16)]
    assert [(call.steps, call.width, call.runs) for call in calls] == [(k, m, 8) for k, m in grid]
    assert [call.step_size**2 * call.steps for call in calls] == pytest.approx([16] * 5)
    assert found.frame.measured[0] == pytest.approx(2 / 1000**0.5 / 2)
    for result, exponent in [(found.in_steps, -1 / 2), (found.in_width, -1 / 6)]:
        assert (result.exponent, result.fit.exponent) == pytest.approx((exponent, exponent))
        assert (result.tight, result.can_fail) == (True, False)
        assert "refutes nothing" not in result.reason


@pytest.mark.parametrize(("slower", "consistent"), [(0.049, True), (0.051, False)])
def test_a_decay_may_be_slower_by_a_twentieth_and_never_refutes(monkeypatch, slower, consistent):
    stand_in(monkeypatch, -1 / 2 + slower, -1 / 6 + slower)
    found = check_neural_q_learning(MODEL, runs=2)
    for result in found.in_steps, found.in_width:
        assert (result.verdict, result.consistent) == ("inconclusive", consistent)
        assert ("refutes nothing" in result.reason) != consistent


def test_one_diverged_run_spoils_only_its_own_edge(monkeypatch):
    stand_in(monkeypatch, diverges=[(40, 1)])
    found = check_neural_q_learning(MODEL, steps=[40, 10, 30, 20], widths=[4, 3, 2, 1], runs=2)
    assert found.in_steps.tight
    assert found.in_width.verdict == "not applicable"
    assert "1 of 8 runs" in found.in_width.reason


def test_the_behaviour_is_uniform_unless_another_is_given(monkeypatch):
    calls = stand_in(monkeypatch)
    check_neural_q_learning(MODEL, runs=2)
    assert calls[-1].behaviour.tolist() == [[0.5, 0.5]]
    check_neural_q_learning(MODEL, runs=2, behaviour=[1])
    assert calls[-1].behaviour == [1]
    check_neural_q_learning(MODEL, runs=2, exploration=0.1)
    assert not hasattr(calls[-1], "behaviour")


def test_fitted_iteration_takes_twenty_steps_and_names_divergence(monkeypatch):
    def diverge(mdp, features, iterations, **_):
        return SimpleNamespace(diverged=True, iterates=[None] * iterations)

    monkeypatch.setattr(fitted, "fqi", diverge)
    result = check_neural_fqi(MODEL, regressor=object())
    assert (result.verdict, result.reason) == ("not applicable", "The iterates diverged in step 20.")


@pytest.mark.parametrize("option", ["step_size", "width"])
def test_what_the_check_varies_cannot_be_given(monkeypatch, option):
    stand_in(monkeypatch)
    with pytest.raises(ValueError, match="step_scale and widths"):
        check_neural_q_learning(MODEL, **{option: 1})
