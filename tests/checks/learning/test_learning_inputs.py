"""What the learning checks hand to their theorems."""

from types import SimpleNamespace

import pytest

from rlbounds import pac
from rlbounds.checks import learning

TASK = pac.FiniteTask(pac.Intervals(4), [0, 1, 1, 0], noise=0.25)
FEW = {"delta": 0.2, "trials": 3, "rng": 0, "workers": 1}


@pytest.mark.parametrize("mean", [0.2, 0.8])
def test_the_moments_of_a_coin(mean):
    for row in learning.check_binomial_tails(n=50, deviation=0.15, mean=mean)[1:3]:
        assert (row.inputs["variance"], row.inputs["amplitude"]) == pytest.approx((0.16, 0.8))
        assert row.known == 1
        assert row.error / row.measured == pytest.approx(1e-10, rel=0.01)


def test_the_kolmogorov_tail_is_trusted_to_four_digits():
    row = learning.check_dkw(n=1, deviation=0.75)
    assert (row.measured, row.error) == pytest.approx((0.5, 0.5e-4))


@pytest.mark.parametrize(("estimate", "complexity"), [(-0.25, 0), (0.25, 0.25)])
def test_the_signs_are_drawn_as_often_as_the_theorem_asks(monkeypatch, estimate, complexity):
    asked = set()
    answer = SimpleNamespace(value=estimate)
    monkeypatch.setattr(pac, "empirical_rademacher", lambda *_, draws, rng: asked.add(draws) or answer)
    row = learning.check_uniform_deviation(TASK, n=50, by="empirical_rademacher", **FEW)
    assert asked == {7}  # 3 ln 10 = 6.9
    assert set(row.frame["complexity"]) == {complexity}


def test_the_posterior_has_temperature_one_by_default():
    default, given = (learning.check_pac_bayes(TASK, n=5, **FEW, **own) for own in ({}, {"beta": 1}))
    assert default.measured == given.measured


def test_as_many_examples_as_the_vc_dimension_are_enough():
    assert learning.check_uniform_deviation(TASK, n=2, by="vc", **FEW).verdict == "vacuous"


def test_delta_is_refused_before_any_assumption_is_tested():
    with pytest.raises(ValueError, match="delta"):
        learning.check_consistent(TASK, n=5, delta=1.5)


@pytest.mark.parametrize("label", [0, 1])
def test_a_deviation_is_at_most_the_furthest_that_a_risk_is_from_an_end(label):
    task = pac.FiniteTask(
        pac.Intervals(4), [label, 1 - label, label, 1 - label], weights=[0.1, 0.2, 0.3, 0.4]
    )
    ends = task.worst_risk, 1 - task.best_risk
    assert ends[0] != pytest.approx(ends[1])
    assert learning.check_uniform_deviation(task, n=5, **FEW).known == max(ends)
