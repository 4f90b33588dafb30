"""Certificates at γ = 1 and near it, and what a declared range may cut off."""

from itertools import product
from math import log2

import numpy as np
import pytest

import rlbounds as rb
from rlbounds.offline import robust, sample_log
from tests.offline.models import rows

LEAK = 1 - (0.05 / 2 * (1 - 1 / log2(3)) / 8 / 2) ** (1 / 100)
"""What 101 equal outcomes of a log's only pair leave unseen."""


def certify(data, **options):
    return rb.certify(data, **{"gamma": 1, "reward_range": (0, 1)} | options)


def test_only_a_range_of_returns_limits_a_single_outcome():
    """An unseen step may pay 1 and lead to a state worth 1, while every value stays in [0, 1]."""
    data, kept = rows(("s", "a", 0.5, "end", True), times=101), 0.5 * (1 - LEAK)
    assert certify(data, value_range=(0, 1)).interval == pytest.approx((kept, kept + 2 * LEAK))
    assert certify(data, return_range=(0, 1)).interval == pytest.approx((kept, kept + LEAK))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_support_keeps_what_a_range_of_returns_gives(sign):
    """The support alone lets an unseen step pay 1 and come back, which is worth more than 1."""
    data, kept = rows(("s", "a", sign * 0.5, "end", True), times=101), 0.5 * (1 - LEAK)
    limits = sorted((0, sign))
    found = certify(data, reward_range=limits, return_range=limits, support={("s", "a"): [None, "s"]})
    assert found.interval == pytest.approx(sorted((sign * kept, sign * (kept + LEAK))))


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_a_range_of_values_limits_each_pair(gamma):
    data = rows(("s", "a", 0.5, "end", True), times=101)
    mixed = {"actions": ["a", "b"], "policy": {"s": {"a": 0.5, "b": 0.5}}}
    tried = certify(data, gamma=gamma, value_range=(0, 1)).upper["s"]
    assert certify(data, gamma=gamma, value_range=(0, 1), **mixed).upper["s"] == pytest.approx(
        (tried + 1) / 2
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_loop_that_pays_nothing_is_not_worth_its_exit(sign):
    """Waiting ties with leaving in the backup, at any value, but waiting for ever is worth 0."""
    data = rows(("s", "wait", 0, "s"), ("s", "leave", sign, "end", True), times=3000)
    ends = sorted([0, sign])
    known = {"reward_range": ends, "value_range": ends, "support": {("s", "wait"): ["s"]}}
    low, high = certify(data, policy={"s": "wait"}, **known).interval
    assert low <= 0 <= high
    best = certify(data, **known)
    assert best.converged
    assert best.lower["s"] <= {"wait": 0, "leave": sign}[best.policy["s"]] <= max(ends) <= best.upper["s"]
    assert best.lower["s"] > 0.99 or sign < 0


def test_an_endless_loop_takes_the_blame():
    data = rows(("s", "a", 0, "t"), ("t", "a", 0, "t"), times=3000)
    cert = certify(data, reward_range=(-1, 1), value_range=(-1, 1))
    assert cert.interval == pytest.approx((-1, 1))
    assert cert.uncertainty.iloc[0].tolist() == ["t", "a", 3000, pytest.approx(1, abs=0.05)]


@pytest.mark.parametrize("reward", [0.5, -0.5])
@pytest.mark.parametrize("support", [None, {("s", "a"): ["s"]}])
def test_a_loop_that_pays_for_ever_contradicts_any_range(reward, support):
    data = rows(("s", "a", reward, "s"), times=5000)
    with pytest.raises(ValueError, match="contradicts value_range"):
        certify(data, reward_range=(-1, 1), value_range=(-5, 5), support=support)


@pytest.mark.parametrize("second", ["t", "elsewhere"])
def test_a_return_outside_its_range_is_refused_whether_or_not_rows_chain(second):
    data = rows(("s", "a", 0, second), ("t", "a", 1, "end", True), times=2)
    with pytest.raises(ValueError, match=r"row 1.*outside the range"):
        certify(data, return_range=(0, 0.5))


@pytest.mark.parametrize("declared", [{}, {"value_range": (0, 1)}, {"support": {("s", "a"): ["s", None]}}])
def test_no_width_is_lost_to_rounding_near_one(declared):
    data = rows(("s", "a", 0, "s"), ("s", "a", 1, "end", True), times=75)
    near, far = (certify(data, gamma=1 - gap, **declared) for gap in (1e-9, 1e-7))
    assert near.lower["s"] == pytest.approx(far.lower["s"], rel=1e-6)
    assert near.lower["s"] > 0.5
    if declared:
        assert near.upper["s"] == pytest.approx(far.upper["s"], rel=1e-6)


def looping_system(rng):
    """Random moves, many of them endless loops that pay nothing, with every deterministic policy's values."""
    S, A = rng.integers(2, 5), 2
    P = np.zeros((S + 1, A, S + 1))
    for s, a in product(range(S + 1), range(A)):
        targets = rng.choice(S + 1, rng.integers(1, 4), replace=False)
        P[s, a, targets] = rng.dirichlet(np.full(len(targets), 3))
    R = rng.uniform(-1, 1, P.shape) * (P[:, :, S:] > 0)
    mdp = rb.MDP(P, R, gamma=1, terminal=[S], terminal_reward="ignore")
    values = {pi: rb.evaluate(mdp, [*pi, 0]).values[:S] for pi in product(range(A), repeat=S)}
    return mdp, values


@pytest.mark.parametrize("changes", [{}, {"_MOST_DENSE_STATES": 0}, {"MAX_STEPS": 1}])
def test_systems_with_endless_loops_against_exact_values(changes, monkeypatch):
    for name, value in changes.items():
        monkeypatch.setattr(robust, name, value)
    rng, shares = np.random.default_rng(0), []
    for trial in range(24):
        mdp, values = looping_system(rng)
        table = np.array(list(values.values()))
        known = {
            "value_range": (table.min() - 1e-9, table.max() + 1e-9),
            "support": mdp if trial % 2 else None,
        }
        cert = certify(sample_log(mdp, 3000, rng=rng), reward_range=(-1, 1), delta=1e-3, **known)
        assert (cert.lower <= values[tuple(cert.policy)] + 1e-12).all()
        assert (cert.upper >= table.max(axis=0) - 1e-12).all()
        assert cert.converged or "MAX_STEPS" in changes
        shares.append(cert.width / np.ptp(known["value_range"]))
    assert np.median(shares) < 0.3 or "MAX_STEPS" in changes
