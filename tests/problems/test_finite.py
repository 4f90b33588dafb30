from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import rlbounds as rb
from rlbounds import problems


def uniform(mdp):
    return np.full((mdp.n_states, mdp.n_actions), 1 / mdp.n_actions)


def dense(mdp):
    return mdp.transitions.toarray().reshape(mdp.n_states, mdp.n_actions, -1)


@pytest.mark.parametrize("name", problems.names())
def test_every_name_builds_with_its_own_or_a_given_discount(name):
    assert problems.build(name, rng=0).gamma == getattr(problems, name)().gamma < 1
    mdp = problems.build(name, gamma=0.5, rng=0)
    assert mdp.gamma == 0.5
    assert rb.solve(mdp.with_gamma(0)).values == pytest.approx(mdp.R.max(axis=1))
    features = problems.features_of(name)
    assert len(features) == mdp.n_states if name in ("baird_star", "two_state") else features is None


def test_the_hard_instance_is_tuned_to_the_discount_that_build_is_given():
    assert dense(problems.build("hard_instance", gamma=0.5))[1, 0, 1] == pytest.approx(2 / 3)


@pytest.mark.parametrize("branching", [1, 3, 12])
def test_garnet_has_distinct_successors_and_follows_its_seed(branching):
    mdp, again, other = (problems.garnet(12, 5, branching, rng=seed) for seed in (0, 0, 1))
    assert ((dense(mdp) > 0).sum(axis=2) == branching).all()
    assert 0 <= mdp.R.min() < mdp.R.max() <= 1
    assert np.array_equal(dense(mdp), dense(again))
    assert not np.array_equal(dense(mdp), dense(other))


def test_garnet_draws_every_set_of_successors_equally_often():
    successors = problems.garnet(states=5, actions=2000, branching=3, rng=0).outcomes.next_state
    counts = Counter(map(tuple, successors.reshape(-1, 3).tolist()))
    assert len(counts) == 10
    assert chisquare(list(counts.values())).pvalue > 1e-4


def test_chain_walk():
    mdp = problems.chain_walk(4, rewards={1: 1, 2: 1})
    assert dense(mdp)[:, 0].tolist() == [
        [0.9, 0.1, 0, 0],
        [0.9, 0, 0.1, 0],
        [0, 0.9, 0, 0.1],
        [0, 0, 0.9, 0.1],
    ]
    # Heading for the middle: inner = 1 + γm and outer = γm, where m = .9 inner + .1 outer = 9.
    assert rb.solve(mdp).values == pytest.approx([8.1, 9.1, 9.1, 8.1])
    assert np.flatnonzero(problems.chain_walk().R[:, 0]).tolist() == [9, 40]


def test_riverswim_has_the_known_values():
    solution = rb.solve(problems.riverswim())
    known = [6137.93146422, 7214.76154566, 8839.45254573, 10931.79736080, 13547.10481859, 16795.55902708]
    assert solution.values == pytest.approx(known, abs=1e-8)
    assert (solution.policy == 1).all()
    assert dense(problems.riverswim(2))[:, 1].tolist() == [[0.7, 0.3], [0.7, 0.3]]


def test_queue():
    assert dense(problems.queue(3))[:, 1].tolist() == [[0.8, 0.2, 0], [0.4, 0.4, 0.2], [0, 0.4, 0.6]]
    for states in (2, 5000):
        R = problems.queue(states).R
        assert (R.min(), R.max()) == (-1, -1 / 128)
    assert len(set(rb.solve(problems.queue(), tol=1e-9).policy)) > 1


def test_sutton_barto_gridworld_has_the_printed_values():
    mdp = problems.sutton_barto_gridworld()
    assert rb.solve(mdp).values[:5].round(1).tolist() == [22.0, 24.4, 22.0, 19.4, 17.5]
    assert rb.evaluate(mdp, uniform(mdp)).values[:5].round(1).tolist() == [3.3, 8.8, 4.4, 5.3, 1.5]


def test_a_random_walk_on_the_episodic_grid_takes_the_known_number_of_steps():
    mdp = problems.sutton_barto_episodic(gamma=1 - 1e-9)
    assert rb.evaluate(mdp, uniform(mdp)).values[:4] == pytest.approx([0, -14, -20, -22], abs=1e-4)


def test_the_cliff_takes_thirteen_steps():
    mdp = problems.cliff_walk(gamma=0.9)
    assert rb.solve(mdp).values @ mdp.initial == pytest.approx(-(1 - 0.9**13) / 0.1)
    assert mdp.R[mdp.states.index((3, 0)), mdp.actions.index("right")] == -100


def test_a_map_gives_the_well_known_four_by_three_values():
    layout = """
        ...G
        .#.X
        S...
    """
    mdp = problems.gridworld(layout, slip=0.2, step_reward=-0.04, gamma=1 - 1e-9)
    values = dict(zip(mdp.states, rb.solve(mdp).values.round(3), strict=True))
    assert [values[0, column] for column in range(4)] == [0.812, 0.868, 0.918, 0]
    assert values[2, 0] == 0.705
    assert mdp.states[mdp.initial.argmax()] == (2, 0)
    assert mdp.coordinates.tolist() == [list(cell) for cell in mdp.states]


def test_rewarding_cells_do_not_end_the_episode_unless_listed():
    options = {"size": (1, 3), "slip": 0, "rewards": {(0, 2): 1.0}, "gamma": 0.5}
    assert rb.solve(problems.gridworld(**options)).values == pytest.approx([1, 2, 2])
    assert rb.solve(problems.gridworld(**options, terminal=[(0, 2)])).values == pytest.approx([0.5, 1, 0])
    assert rb.solve(problems.gridworld(**options, walls=[(0, 1)])).values == pytest.approx([0, 2])


def test_probabilities_are_the_nearest_floats_of_their_fractions():
    assert set(problems.gridworld(3, slip=0.7).given_outcomes.probability) == {0.3, 0.35, 1}


def test_least_squares_steps_on_two_states_grow_by_six_fifths_gamma():
    mdp, setting = problems.two_state(gamma=0.9), problems.two_state_setting()
    theta = np.linalg.lstsq(setting.features, mdp.bellman(setting.features @ setting.theta))[0]
    assert theta == pytest.approx([1.08])


def test_expected_td_is_unstable_on_the_star_only_off_policy():
    mdp, setting = problems.baird_star(), problems.baird_star_setting()
    assert setting.weights @ mdp.policy_matrix(setting.behaviour) == pytest.approx(setting.weights)
    assert (setting.features @ setting.theta).tolist() == [3] * 6 + [12]

    def growth(policy):
        phi = setting.features
        drift = (phi.T * setting.weights) @ (mdp.gamma * mdp.policy_matrix(policy) @ phi - phi)
        return np.linalg.eigvals(drift).real.max()

    assert growth(setting.target) > 0.1
    assert growth(setting.behaviour) < 1e-12


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("garnet", {"states": 3, "branching": 4}, "only 3 states"),
        ("garnet", {"states": 10**10}, "the limit is"),
        ("queue", {"states": 10**10}, "the limit is"),
        ("gridworld", {"size": 10**6}, "the limit is"),
        ("gridworld", {"slip": 1.5}, "slip must be a number from 0 to 1"),
        ("gridworld", {"rewards": {(-1, 0): 1}}, r"rewards names \(-1, 0\)"),
        ("gridworld", {"terminal": (1, 1)}, "terminal names 1"),
        ("gridworld", {"walls": [(0, 0)], "start": (0, 0)}, "start names a cell that is a wall"),
        ("gridworld", {"layout": ["..", "."]}, "rows of one length"),
        ("gridworld", {"layout": ".?"}, r"holds '\?'"),
        ("gridworld", {"layout": "##"}, "every cell"),
        ("gridworld", {"layout": [[0, 1]]}, "a string for each row"),
        ("gridworld", {"step_reward": np.ones(100)}, "one number"),
        ("gridworld", {"rewards": {(0, 0): [1, 2]}}, "from a cell to one number"),
        ("chain_walk", {"rewards": np.zeros(50)}, "from a state to one number"),
        ("chain_walk", {"rewards": {50: 1}}, "rewards names 50"),
        ("riverswim", {"states": 1}, "at least 2"),
        ("build", {"name": "river"}, "choose from baird_star"),
    ],
)
def test_bad_arguments_are_named(name, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(problems, name)(**options)
