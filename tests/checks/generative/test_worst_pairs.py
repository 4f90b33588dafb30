"""Where pairs, states or bounds differ, the checks of sampled models take the right one."""

import numpy as np
import pytest

import rlbounds as rb
from rlbounds.checks import generative
from rlbounds.checks.generative.scales import Scales

STAY = rb.MDP(np.eye(2), [1, 3], gamma=0.5)  # V* = (2, 6)


def test_the_widest_pair_sets_the_scales():
    mdp = rb.MDP([[0.5, 0.25, 0.25], [0, 1, 0], [0, 0, 1]], [0, 1, 2], gamma=0.5)
    scales = Scales(mdp, known_rewards=True)
    assert (scales.outcomes, scales.widest(np.array([1.0, 5, 2, 9, 0]))) == (3, 4)


@pytest.mark.parametrize("other", [STAY.with_gamma(0.6), rb.MDP(np.eye(3), [1, 3, 0], gamma=0.5)])
def test_the_simulation_lemma_needs_the_same_discount_and_the_same_pairs(other):
    assert generative.check_simulation(STAY, other).verdict == "not applicable"


def test_the_simulation_lemma_knows_the_range_of_both_models():
    assert generative.check_simulation(STAY, rb.MDP(np.eye(2), [0, 2], gamma=0.5)).known == pytest.approx(6)


def test_a_vacuous_row_names_the_least_bound_that_holds():
    mdp = rb.problems.garnet(states=5, actions=2, branching=2, gamma=0.9, rng=0)
    rows = generative.check_plug_in(mdp, 1500, delta=0.3, rng=0)[:-1]
    useful = sorted((row for row in rows if row.verdict == "holds"), key=lambda row: row.bound)
    vacuous = [row for row in rows if row.verdict == "vacuous"]
    assert len(useful) > 1
    assert f"The usable bound here is {useful[0].name}," in vacuous[0].reason
    assert not any("falls below" in row.reason for row in useful)
