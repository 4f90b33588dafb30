import numpy as np
import pytest

import rlbounds as rb
from rlbounds.mdp import Step
from rlbounds.problems import bucket, discretise, gym_simulator, mountain_car, rollout


class Slide:
    """Moves right by its action, for a reward of x, until it passes 4."""

    gamma, low, high = 0.5, np.zeros(1), np.full(1, 4.0)
    action_low, action_high = np.full(1, 0.25), np.ones(1)

    def sample(self, state, action, *, rng=None):
        return Step(state + action, state[:, 0], (state + action)[:, 0] >= 4)

    def sample_initial(self, size, *, rng=None):
        return np.full((size, 1), 1.5)


def test_a_model_by_hand():
    grid = discretise(Slide(), 4, levels=2, samples=400, rng=0)
    P = grid.mdp.transitions.toarray().reshape(5, 2, 5)[:4]
    np.testing.assert_allclose(P[:, 0], 0.75 * np.eye(4, 5) + 0.25 * np.eye(4, 5, 1))
    np.testing.assert_allclose(P[:, 1], np.eye(4, 5, 1))
    np.testing.assert_allclose(grid.mdp.R[:4], np.tile(grid.centres, 2), atol=1e-3)
    assert grid.mdp.initial.tolist() == [0, 1, 0, 0, 0]
    assert grid.mdp.terminal.tolist() == [0, 0, 0, 0, 1]
    assert grid.cell([-1, 0.99, 1, 4, 1e300]).tolist() == [0, 0, 1, 3, 3]
    assert grid.controller([0, 1, 0, 0])([0.5, 1.5]).tolist() == [[0.25], [1]]


def test_a_fine_grid_drives_the_real_car_and_predicts_its_time():
    car = mountain_car(gamma=1)
    grid = discretise(car, [150, 100], rng=0)
    assert (grid.cell(grid.centres) == np.arange(15_000)).all()
    solution = rb.solve(grid.mdp)
    steps = rollout(car, grid.controller(solution.policy), 200, rng=0).lengths.mean()
    assert steps < 110
    assert -grid.mdp.initial @ solution.values == pytest.approx(steps, rel=0.1)


def test_an_unbounded_box_needs_corners():
    pole = gym_simulator("CartPole-v1", gamma=0.9)
    with pytest.raises(ValueError, match="finite low= and high="):
        discretise(pole, 3)
    corner = np.array([2.4, 2, 0.21, 2])
    assert discretise(pole, 3, samples=4, low=-corner, high=corner, rng=0).mdp.n_states == 82


def test_too_large_a_grid_is_refused():
    with pytest.raises(ValueError, match="limit"):
        discretise(rb.problems.puck_world(), 10**6)
    with pytest.raises(ValueError, match="no box"):
        discretise(rb.problems.riverswim(), 3)


def test_buckets_of_copies_lose_nothing():
    small, rng = rb.problems.garnet(6, 2, 3, gamma=0.9, rng=0), np.random.default_rng(0)
    kind = rng.permutation(np.repeat(np.arange(6), 5))
    P = small.transitions.toarray().reshape(6, 2, 6)[kind][:, :, kind] / 5
    large = rb.MDP(P, small.R[kind], gamma=0.9)
    for features, wanted in ((kind + rng.normal(0, 0.01, 30), 6), (kind, 20)):
        buckets = bucket(large, wanted, features, rng=0)
        assert buckets.mdp.n_states == 6
        np.testing.assert_allclose(rb.solve(buckets.mdp).values[buckets.cells], rb.solve(large).values)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_buckets_do_not_depend_on_the_unit_of_the_features(unit):
    cells = bucket(rb.problems.chain_walk(4), 2, unit * np.array([0, 1, 8, 9]), rng=0).cells
    assert cells[0] == cells[1] != cells[2] == cells[3]


def test_buckets_respect_weights_masks_and_terminal_states():
    available = [[1, 1], [1, 1], [0, 1], [1, 1]]
    mdp = rb.MDP(np.full((4, 2, 4), 0.25), [4, 8, 1, 0], gamma=0.9, available=available, terminal=[3])
    buckets = bucket(mdp, 1, weights=[3, 1, 0, 0], rng=0)
    assert buckets.mdp.n_states == 3
    assert buckets.mdp.R[buckets.cells, 1].tolist() == [5, 5, 1, 0]
    assert (buckets.mdp.available[buckets.cells] == mdp.available).all()
    assert (buckets.mdp.terminal[buckets.cells] == mdp.terminal).all()


def test_a_bad_option_of_an_environment_is_named():
    with pytest.raises(ValueError, match="9x9"):
        rb.problems.gym_simulator("FrozenLake-v1", gamma=0.9, map_name="9x9")
