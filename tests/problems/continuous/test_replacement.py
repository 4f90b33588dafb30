import numpy as np
import pytest
from scipy.integrate import quad

from rlbounds.mdp import Simulator
from rlbounds.problems import Replacement

PROBLEMS = [Replacement(), Replacement(gamma=0.9, rate=2, upkeep=1, price=5, limit=4)]


def expected_value(problem, wear):
    def integrand(y):
        return problem.rate * np.exp(-problem.rate * (y - wear)) * problem.optimal_values([y])[0]

    inside = quad(integrand, wear, problem.limit, points=[problem.threshold])[0]
    return (
        inside + np.exp(-problem.rate * (problem.limit - wear)) * problem.optimal_values([problem.limit])[0]
    )


def test_published_values():
    problem, x = Replacement(), np.linspace(0, 10, 41)
    published = np.where(x < 4.8665, -10 * x + 30 * np.expm1(0.2 * (x - 4.8665)), -48.665)
    assert problem.optimal_values(x) == pytest.approx(published, abs=1e-3)
    assert isinstance(problem, Simulator)
    assert (problem.low, problem.high, problem.sample_initial(2).tolist()) == (0, 10, [[0], [0]])


@pytest.mark.parametrize("problem", PROBLEMS)
def test_closed_form_solves_the_clipped_bellman_equation(problem):
    replace = -problem.price + problem.gamma * expected_value(problem, 0)
    for wear in np.linspace(0, problem.limit, 9):
        keep = -problem.upkeep * wear + problem.gamma * expected_value(problem, wear)
        assert problem.optimal_values([wear])[0] == pytest.approx(max(keep, replace), abs=1e-8)
        assert (keep > replace) == (wear < problem.threshold)


@pytest.mark.parametrize(("action", "reward", "after"), [(0, -12, 3), (1, -30, 0)])
def test_samples_follow_the_model(action, reward, after):
    problem = Replacement()
    step = problem.sample(np.full((100_000, 1), 3.0), action, rng=0)
    values = problem.optimal_values(step.next_state)
    assert set(step.reward) == {reward}
    assert not step.terminated.any()
    assert abs(values.mean() - expected_value(problem, after)) < 5 * values.std() / len(values) ** 0.5


def test_one_state_serves_a_batch_of_actions():
    step = Replacement().sample([[3]], [0, 1], rng=0)
    assert (step.reward.tolist(), step.next_state.shape) == ([-12, -30], (2, 1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Replacement(gamma=1), "gamma"),
        (lambda: Replacement(rate=0), "rate"),
        (lambda: Replacement(limit=3), "never pays"),
        (lambda: Replacement().sample([[11]], 0), "wear must lie"),
        (lambda: Replacement().sample([[1, 1]], 0), "shape"),
        (lambda: Replacement().sample([[1]], 2), "action"),
        (lambda: Replacement().sample([[1], [2]], [[0], [1]]), r"shape \(2,\)"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
