"""`solve_for` on an array gives what it gives entry by entry, with far fewer evaluations."""

import math

import numpy as np
import pytest

from rlbounds import bounds
from rlbounds.bounds import Bound, Condition, Parameter
from rlbounds.bounds.definition.search import Search
from rlbounds.bounds.maths import log

COUNT = Parameter(low=1, count=True)


@pytest.fixture
def alone(monkeypatch):
    """The targets of the entries that got a search of their own."""
    targets, answer = [], Search.answer
    monkeypatch.setattr(Search, "answer", lambda search: targets.append(search.target) or answer(search))
    return targets


def solve(formula, domain, target, **metadata):
    return Bound(formula, parameters={"x": domain}, **metadata).solve_for("x", target=target).tolist()


@pytest.mark.parametrize(
    ("name", "argument", "targets", "others"),
    [
        ("pac_agnostic", "n", [0.3, 0.011, 1e-5], {"hypotheses": [1, 50, 10**9], "delta": 0.05}),
        ("pac_agnostic", "hypotheses", [0.051, 0.07], {"n": [1000, 900], "delta": 0.05}),
        ("greedy_loss", "gamma", [1e-200, 0.7, 1e9], {"error": [0.1, 0.3, 5]}),
        ("greedy_loss", "error", [1e-200, 0.7, 1e300], {"gamma": [0.1, 0.3, 0.9]}),
        ("performance_difference", "advantage", [-3.3, 3.3, -1e-320], {"gamma": [0.1, 0.3, 0.9]}),
        ("avi_loss_sharp", "iterations", [3.2, 7], {"error": 1, "gamma": 0.5, "initial_error": [0, 10]}),
        ("vc_gap", "n", [0.1, 0.2], {"dimension": [10, 300], "delta": 0.05}),
        ("necessary_samples", "epsilon", [1e5, 1e7], {"gamma": [0.9, 0.95], "delta": 0.05}),
    ],
)
def test_entries_solved_together_equal_those_solved_alone(name, argument, targets, others, alone):
    bound = getattr(bounds, name)
    together = bound.solve_for(argument, target=targets, **others)
    assert not alone
    for i, target in enumerate(targets):
        own = {key: x[i] if np.ndim(x) else x for key, x in others.items()}
        assert together[i] == bound.solve_for(argument, target=target, **own)


def test_a_long_table_takes_two_scalar_evaluations_an_entry():
    shapes = []

    def ratio(n, scale):
        shapes.append(np.shape(n))
        return scale / n

    scales, targets = np.arange(1, 502)[:, None] + 0.25, [0.5, 1 / 1025.5]
    answers = Bound(ratio).solve_for("n", target=targets, scale=scales)
    assert answers.tolist() == np.ceil(scales / targets).tolist()
    assert shapes.count(()) == 2 * answers.size
    assert len(shapes) - shapes.count(()) < 50


def test_one_entry_is_searched_alone(alone):
    assert solve(lambda x: 1 / x, COUNT, [0.3]) == [4]
    assert alone == [0.3]


@pytest.mark.parametrize(
    ("values", "answer"),
    [([0, 1, 1, 0], 3), ([0, 1, 0, 1], 0), ([0, 1, 0, 0], 2), ([1, 1, 0, 1], 2), ([1, 0, 1, 0], 3)],
)
def test_the_last_count_decides_the_crossing_of_each_entry(values, answer, alone):
    domain = Parameter(low=0, high=3, count=True)
    assert solve(lambda x: values[int(x)], domain, [0.4, 0.6]) == [answer] * 2
    assert not alone


def test_only_doubtful_entries_are_searched_alone(alone):
    # Met everywhere; tied with a point of the scan; clear; just below, and then just above, 2⁴⁰.
    targets = [2, 1 / 8, 0.3, 1 / (2**39 + 9.5), 1 / (2**40 - 9.5), 1 / (2**40 + 9.5)]
    assert solve(lambda x: 1 / x, COUNT, targets) == [1, 8, 4, 2**39 + 10, 2**40 - 9, 2**40 + 10]
    assert alone == [2, 1 / 8, *targets[-2:]]


def test_a_rising_bound_crosses_at_a_large_count_exactly(alone):
    assert solve(lambda x: x, COUNT, [2.0**40 - 9.5, 2.0**70, 5.5]) == [2**40 - 10, 2**70, 5]
    assert alone == [2.0**40 - 9.5, 2.0**70]


def test_an_unreachable_entry_is_named():
    with pytest.raises(ValueError, match=r"to 3; .* is 4$"):
        bounds.avi_loss_sharp.solve_for("iterations", target=[5, 3], error=1, gamma=0.5, initial_error=10)


@pytest.mark.parametrize("power", [1, 3])
def test_an_overflow_at_huge_counts_does_not_turn_the_search_round(power, alone):
    # In floats this is infinite at the top, which would choose the crossing before the hump, at 1.
    def hump(x):
        return (log(4 * x**power) - log(4)) / (power * x)

    assert solve(hump, COUNT, [0.3, 0.01]) == [6, 648]
    assert not alone


def test_a_formula_that_raises_on_overflow_is_still_solved():
    assert solve(lambda x: 1 / math.pow(x, 2), COUNT, [0.1, 0.011]) == [4, 10]


@pytest.mark.parametrize("shift", [1, -1])
def test_scalars_overrule_arrays_on_either_side(shift):
    assert solve(lambda x: -x - shift * (np.ndim(x) > 0), COUNT, [-1000.5, -2000.5]) == [1001, 2001]


def test_a_point_that_rounds_either_way_does_not_choose_the_crossing():
    # For a scalar, 5 misses the target of 1 by a rounding error, so it is met only from 6 on.
    def uneven(x):
        return np.where(x == 5, 1 - 1e-15 if np.ndim(x) else 1 + 1e-15, np.where(x < 3, 2, 0))

    assert solve(uneven, COUNT, [1, 1.5]) == [6, 3]


def test_a_condition_hides_its_points_from_the_formula():
    def ratio(x, n):
        assert np.all(x <= n)
        return x / n

    bound = Bound(ratio, parameters={"x": COUNT}, conditions=[Condition("x ≤ n", lambda x, n: x <= n)])
    assert bound.solve_for("n", target=[0.3, 2], x=[100, 777]).tolist() == [334, 777]
    assert bound.solve_for("x", target=[0.3, 2], n=[105, 777]).tolist() == [31, 777]


def test_the_edge_of_a_condition_at_the_top_decides_the_crossing():
    # The target is met up to 3, and again from 1030 to the edge, between two points of the scan.
    def window(x):
        return 1.0 * ((x > 3) & (x < 1030))

    edge = [Condition("x ≤ 1039", lambda x: x <= 1039)]
    assert solve(window, COUNT, [0.4, 0.6], conditions=edge) == [1030, 1030]


@pytest.mark.parametrize(("differences", "norms"), [([2, 3, 6], [7, 7]), ([[3, 4], [5, 12]], [5, 13])])
def test_a_vector_is_shared_and_a_stack_is_taken_apart(differences, norms, alone):
    found = bounds.azuma_tail_one_sided.solve_for(
        "deviation", target=np.exp([-2, -4.5]), differences=differences
    )
    assert found == pytest.approx(np.multiply(norms, [2, 3]), rel=1e-14)
    assert np.ndim(differences) == 1 or len(alone) == 2


@pytest.mark.parametrize(("high", "answer"), [(1.5, 1), (2, 2)])
def test_a_domain_of_one_or_two_counts(high, answer):
    assert solve(lambda x: x, Parameter(low=1, high=high, count=True), [5, 6]) == [answer] * 2


def test_no_targets_give_no_answers():
    assert solve(lambda x: x, COUNT, []) == []


def test_no_value_at_the_last_count_alone_leaves_the_one_before_to_decide():
    values = [0, 1, 0, math.nan]
    assert solve(lambda x: values[int(x)], Parameter(low=0, high=3, count=True), [0.4, 0.6]) == [2, 2]
