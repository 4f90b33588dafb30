import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from rlbounds.algorithms import fqi, fvi
from rlbounds.approximation import bases
from rlbounds.mdp import Step
from rlbounds.problems import Replacement

PROBLEM, WEAR = Replacement(), np.linspace(0, 10, 21)[:, None]
BEST = PROBLEM.optimal_values(WEAR)


def polynomials(states):
    return bases.polynomial(states / 10, 8)


class Exit:
    """Action 0 pays x₀ and stays. Action 1 pays 1.2 + x₁ and ends. It has no box."""

    gamma, n_actions = 0.5, 2

    def sample(self, state, action, *, rng=None):
        return Step(state, np.where(action == 0, state[:, 0], 1.2 + state[:, 1]), action == 1)

    def sample_initial(self, size, *, rng=None):
        return np.zeros((size, 2))


@pytest.mark.parametrize("reuse", [False, True])
def test_both_approach_the_closed_form_and_its_threshold(reuse):
    values = fvi(PROBLEM, polynomials, states=1000, next_states=10, reuse=reuse, rng=0)
    actions = fqi(PROBLEM, polynomials, samples=20_000, reuse=reuse, rng=0)
    clear = np.abs(WEAR[:, 0] - PROBLEM.threshold) > 0.5
    for run in (values, actions):
        assert len(run.iterates) == 21
        assert run.values(WEAR) == pytest.approx(BEST, abs=1.5)
        policy = run.policy(WEAR, next_states=1000, rng=0)
        assert (policy == (WEAR[:, 0] > PROBLEM.threshold))[clear].all()


@pytest.mark.parametrize("algorithm", [fvi, fqi])
def test_least_squares_equals_scikit_learn(algorithm):
    ours = algorithm(PROBLEM, polynomials, 3, rng=0)
    theirs = algorithm(PROBLEM, polynomials, 3, regressor=LinearRegression(fit_intercept=False), rng=0)
    assert ours.values(WEAR) == pytest.approx(theirs.values(WEAR))


NETWORK = TransformedTargetRegressor(
    make_pipeline(StandardScaler(), MLPRegressor(hidden_layer_sizes=(16,), solver="lbfgs", tol=0.01)),
    transformer=StandardScaler(),
)


@pytest.mark.parametrize("regressor", [DecisionTreeRegressor(max_depth=6), NETWORK])
def test_trees_and_networks(regressor):
    run = fvi(PROBLEM, regressor=regressor, iterations=8, states=300, rng=0)
    assert np.abs(run.values(WEAR) - BEST).mean() < 1.5  # the best straight line is off by 4


@pytest.mark.parametrize("algorithm", [fvi, fqi])
def test_nothing_is_earned_after_the_end(algorithm):
    corners = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    options = {"sampling": lambda size, rng: rng.choice(corners, size), "reuse": True, "rng": 0}
    run = algorithm(Exit(), lambda x: np.c_[np.ones(len(x)), x, x.prod(axis=1)], 40, **options)
    assert run.values(corners) == pytest.approx([1.2, 2.2, 2, 2.2])
    assert run.policy(corners[:3]).tolist() == [1, 1, 0]


def test_start_and_clipping():
    run = fvi(PROBLEM, polynomials, 1, start=PROBLEM.optimal_values, next_states=100, clip=(-40, 0), rng=0)
    assert run.values(WEAR, 0) == pytest.approx(BEST)
    assert run.values(WEAR) == pytest.approx(np.maximum(BEST, -40), abs=1)
    assert run.values(WEAR).min() == -40
    assert fvi(PROBLEM, polynomials, 1, rng=0).iterates[1].clip == pytest.approx((-100, 0), abs=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": Exit()}, "sampling must be"),
        ({"features": np.eye(3)}, "function of states"),
        ({"features": lambda x: x[:1]}, "features must map"),
        ({"features": lambda x: x + np.inf}, "finite"),
        ({"sampling": lambda size, rng: np.ones((1, 1))}, "asked for"),
        ({"start": [0]}, "start must be a function"),
        ({"next_states": 10**9}, "limit"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        fvi(**{"model": PROBLEM, "features": polynomials} | options)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("regressor", [None, DecisionTreeRegressor()])
def test_features_must_be_finite_at_the_next_states_too(bad, regressor):
    def features(wear):  # only next states land exactly on the limit
        return np.c_[np.ones(len(wear)), np.where(wear == 10, bad, 0)]

    with pytest.raises(ValueError, match="must be finite"):
        fvi(PROBLEM, features, 2, states=100, regressor=regressor, rng=0)
