"""Everything computed over a class, against a list of its members."""

import math
from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import rel_entr, softmax

from rlbounds import bounds, pac

X = np.arange(8)
SIGNED_BITS = 2 * (X[:, None] >> np.arange(3) & 1) - 1
CLASSES = {
    "thresholds": (pac.Thresholds(8), [k <= X for k in range(9)]),
    "intervals": (pac.Intervals(8), [X < 0] + [(a <= X) & (b > X) for a, b in combinations(range(9), 2)]),
    "histograms": (pac.Histograms(8, 4), [np.repeat(row, 2) for row in product((0, 1), repeat=4)]),
    "conjunctions": (
        pac.Table.of_conjunctions(3),
        [X < 0] + [(SIGNED_BITS * signs >= 0).all(axis=1) for signs in product((-1, 0, 1), repeat=3)],
    ),
}


@pytest.fixture(params=CLASSES)
def listed(request):
    hypotheses, members = CLASSES[request.param]
    return hypotheses, np.array(members, dtype=float)


def losses(members, amounts):
    return (members[:, None, :] != np.array([[0], [1]])).reshape(len(members), -1) @ amounts.ravel()


def random_task(hypotheses, seed, **options):
    rng = np.random.default_rng(seed)
    return pac.FiniteTask(
        hypotheses, rng.random(8).round(seed % 2), weights=rng.random(8), noise=0.1, **options
    )


def test_size_and_vc_dimension(listed):
    hypotheses, members = listed
    assert hypotheses.size == len(np.unique(members, axis=0)) == pac.Table([*members, members[0]]).size
    shattered = max(
        k
        for k in range(1, 6)
        for points in combinations(X, k)
        if len(np.unique(members[:, points], axis=0)) == 2**k
    )
    assert hypotheses.vc_dimension == shattered + isinstance(hypotheses, pac.Table)


@pytest.mark.parametrize("seed", range(12))
def test_the_learner_and_the_deviation(listed, seed):
    hypotheses, members = listed
    task, n = random_task(hypotheses, seed, ties="worst"), 1 + 3 * seed
    counts = task.sample(n, seed)
    fit, risks, mistakes = task.fit(counts), losses(members, task.joint), losses(members, counts)
    assert (
        fit.training_error == random_task(hypotheses, seed).fit(counts).training_error == mistakes.min() / n
    )
    assert fit.risk == pytest.approx(risks[mistakes == mistakes.min()].max())
    assert fit.risk == task.risk(fit.hypothesis)
    assert fit.estimation == pytest.approx(fit.risk - risks.min())
    assert fit.excess == pytest.approx(fit.risk - task.joint.min(axis=0).sum())
    assert task.uniform_deviation(counts) == pytest.approx(np.abs(risks - mistakes / n).max())


@pytest.mark.parametrize(("n", "beta"), [(20, 0), (20, 0.7), (3, 30), (10**9, 1e-8), (10**9, 1)])
def test_the_gibbs_posterior(listed, n, beta):
    hypotheses, members = listed
    task = random_task(hypotheses, 1)
    counts = task.sample(n, 0)
    weights, found = softmax(-beta * losses(members, counts)), pac.gibbs_posterior(task, counts, beta=beta)
    assert found.risk == pytest.approx(weights @ losses(members, task.joint))
    assert found.training_error == pytest.approx(weights @ losses(members, counts) / n)
    assert found.divergence == pytest.approx(rel_entr(weights, 1 / len(members)).sum(), abs=1e-5)


def test_the_tightest_posterior_beats_the_ends_and_covers_its_risk():
    task = pac.FiniteTask(pac.Intervals(200), abs(np.arange(200) - 100) < 40, noise=0.2)
    counts = task.sample(300, 0)

    def bound(q):
        return bounds.pac_bayes_risk(
            n=300, training_error=q.training_error, divergence=q.divergence, delta=0.05
        )

    best = pac.tightest_posterior(task, counts, delta=0.05)
    assert (
        best.risk < bound(best) < min(bound(pac.gibbs_posterior(task, counts, beta=b)) for b in (0, 0.1, 30))
    )


def test_rademacher_complexity_against_every_sign(listed):
    hypotheses, members = listed
    task = random_task(hypotheses, 3)
    counts = task.sample(10, 0)
    labels, points = np.divmod(np.repeat(np.arange(16), counts.ravel()), 8)
    signs = np.array(list(product((-1, 1), repeat=10)))
    exact = (signs @ (members[:, points] != labels).T).max(axis=1).mean() / 10
    found = pac.empirical_rademacher(task, counts, draws=4000, rng=0)
    assert abs(found.value - exact) < found.radius < 0.01
    assert exact < bounds.massart_complexity(n=10, hypotheses=hypotheses.size, max_norm=math.sqrt(10) / 2)


def test_expected_rademacher_complexity_of_two_constants():
    # max(Σσ·loss, Σσ·(1 − loss)) has the expectation E|Σσ|/2, which is close to √(n/2π).
    found = pac.rademacher(
        pac.FiniteTask(pac.Histograms(5, 1), np.ones(5), noise=0.3), 10**6, draws=4000, rng=0
    )
    assert abs(found.value - 1 / math.sqrt(2e6 * math.pi)) < found.radius < found.value / 10


@pytest.mark.parametrize(
    "hypotheses",
    [pac.Thresholds(8), pac.Intervals(8), pac.Table([k <= X for k in range(9)]), pac.Histograms(8, 2)],
)
def test_the_worst_tie_is_found_beside_huge_counts(hypotheses):
    # Only the two heavy ends were seen, so any threshold between them makes no mistake.
    rare, counts = 1e-12, np.zeros((2, 8))
    counts[0, 0] = counts[1, 7] = 5e11
    task = pac.FiniteTask(hypotheses, X >= 2, weights=[1, *[2 * rare] * 6, 1], ties="worst")
    wrong = 2 if isinstance(hypotheses, pac.Histograms) else 5
    assert task.fit(counts).risk == pytest.approx(wrong * rare, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    "call",
    [
        lambda task: pac.rademacher(task, 10),
        lambda task: pac.empirical_rademacher(task, [[1], [1]]),
        lambda task: pac.gibbs_posterior(task, [[1], [1]]),
        lambda task: pac.tightest_posterior(task, [[1], [1]], delta=0.1),
    ],
)
def test_what_searches_a_class_needs_a_finite_task(call):
    with pytest.raises(ValueError, match="FiniteTask, not a UnitThreshold"):
        call(pac.UnitThreshold())
