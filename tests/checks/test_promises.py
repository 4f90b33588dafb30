"""Promises on a single state, where every value is known by hand."""

from math import inf

import numpy as np
import pytest

import rlbounds as rb
from rlbounds.checks.promises import Promises

MDP = rb.MDP(np.ones((1, 3, 1)), [[4, 3, 0]], gamma=0.5)  # the three policies are worth 8, 6 and 0


@pytest.mark.parametrize("limit", [-1e-9, inf, np.nan, "1"])
def test_a_promise_is_a_finite_number(limit):
    with pytest.raises(ValueError, match="max_loss must be a finite number"):
        Promises(max_loss=limit)


def test_a_promise_that_the_worst_policy_keeps_cannot_fail():
    worst = rb.GroundTruth(MDP).loss([1]).known
    results = [rb.check(MDP, policy=[1], max_loss=limit)["max_loss"] for limit in (1, 3, worst, 9)]
    assert [(result.verdict, result.can_fail) for result in results] == [
        ("violated", True),
        ("holds", True),
        ("vacuous", False),
        ("vacuous", False),
    ]


def test_the_worst_step_is_named():
    # TV = 4 + V/2, so the steps of value iteration err by 1, 3 and 2.
    for limit, verdict in (1.5, "violated"), (5, "holds"):
        result = rb.check(MDP, iterates=[[0], [5], [9.5], [10.75]], max_step_error=limit)["max_step_error"]
        assert (result.verdict, result.iteration, result.measured) == (verdict, 2, 3)
        assert (result.curve.x.tolist(), result.curve.measured.tolist()) == ([1, 2, 3], [1, 3, 2])
    run = {"iterates": [[1], [11]], "policies": [[2], [0]], "algorithm": "api"}
    result = rb.check(MDP, **run, max_step_error=2)["max_step_error"]
    assert (result.iteration, result.curve.x.tolist()) == (1, [0, 1])


@pytest.mark.parametrize("scale", [2.0**-40, 2.0**40])
@pytest.mark.parametrize(
    ("gap", "steps", "verdict"),
    [(0, 2, "inconclusive"), (2.0**-50, 2, "inconclusive"), (1e-9, 2, "violated"), (0, 1, "violated")],
)
def test_only_a_tie_among_several_backups_excuses_a_step(scale, gap, steps, verdict):
    mdp = rb.MDP(np.ones((1, 2, 1)), [[scale, scale * (1 - gap)]], gamma=0.5)
    report = rb.check(mdp, iterates=[[0], [5 * scale]], steps=steps, max_step_error=scale)
    assert report["max_step_error"].verdict == verdict


@pytest.mark.parametrize(("error", "verdict"), [(7e-4, "holds"), (9e-4, "inconclusive")])
def test_a_promise_does_not_pass_on_an_error_past_a_ten_thousandth_of_the_values(monkeypatch, error, verdict):
    monkeypatch.setattr(rb.GroundTruth, "rounding", lambda *_: error)
    assert rb.check(MDP, values=[8], max_error=0)["max_error"].verdict == verdict


@pytest.mark.parametrize(("error", "verdict"), [(0.9, "holds"), (1.1, "inconclusive")])
def test_nor_on_an_error_past_the_promise(monkeypatch, error, verdict):
    monkeypatch.setattr(rb.GroundTruth, "rounding", lambda *_: error)
    assert rb.check(MDP, values=[8], max_error=1)["max_error"].verdict == verdict


@pytest.mark.parametrize(("rounding", "verdict"), [(0.5, "inconclusive"), (0.49, "violated")])
def test_actions_tie_within_the_rounding_of_both(monkeypatch, rounding, verdict):
    monkeypatch.setattr(rb.GroundTruth, "rounding", lambda *_: rounding)
    report = rb.check(MDP, iterates=[[0], [99]], steps=2, max_step_error=9)
    assert report["max_step_error"].verdict == verdict
