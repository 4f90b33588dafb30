import numpy as np
import pytest
from scipy.sparse import csr_array

import rlbounds as rb

WEATHER = [[2 / 3, 1 / 3, 0], [1 / 2, 0, 1 / 2], [1 / 3, 1 / 3, 1 / 3]]


@pytest.mark.parametrize(("start", "sunny"), [(0, 0.620879), (1, 0.494505), (2, 0.478022)])
def test_discounted_weights_depend_on_the_start(start, sunny):
    mdp = rb.MDP(WEATHER, [0, 0, 0], gamma=0.9, initial=start)
    assert rb.occupancy(mdp, [0, 0, 0]).states[0] == pytest.approx(sunny, abs=1e-6)


@pytest.mark.parametrize("gamma", [0.0, 0.9, 1 - 1e-6])
@pytest.mark.parametrize("branching", [1, 3])
def test_occupancy_is_dual_to_value(gamma, branching):
    rng = np.random.default_rng(0)
    mdp = rb.problems.garnet(states=300, actions=2, branching=branching, gamma=gamma, rng=rng)
    start = rng.dirichlet(np.ones(300))
    for policy in (rng.dirichlet(np.ones(2), 300), rng.integers(2, size=300)):
        d, v = rb.occupancy(mdp, policy, start), rb.evaluate(mdp, policy)
        assert abs(d.pairs.sum() - 1) <= d.error < 1e-13 / (1 - gamma)
        assert (
            abs((d.pairs * mdp.R).sum() - (1 - gamma) * start @ v.values) <= d.error + (1 - gamma) * v.error
        )


def test_rare_states_keep_their_share():
    # A lock that resets half the time mixes at once, so sweeps settle long before they reach its end.
    S, gamma = 200, 0.9
    P = (np.eye(S, k=1) + np.eye(S)[0]) / 2
    P[-1, 0] = 1
    d = rb.occupancy(rb.MDP(csr_array(P), np.zeros(S), gamma=gamma, initial=0), np.zeros(S, int)).states
    np.testing.assert_allclose(d, (1 - gamma / 2) * (gamma / 2) ** np.arange(S), rtol=1e-10)
