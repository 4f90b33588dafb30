from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import rlbounds as rb
from rlbounds.mdp.chain import elimination, iteration, long_run
from rlbounds.mdp.chain.envelope import narrow_envelope
from tests.rational import random_distribution, solve_linear


def exact_stationary(P):
    balance = (P - np.eye(len(P), dtype=int)).T
    balance[-1] = 1
    return solve_linear(balance, [0] * (len(P) - 1) + [1])


def with_diagonal(moves):
    return sparse.csr_array(moves + sparse.diags_array(1 - moves.sum(axis=1)))


def birth_death(up, down):
    return with_diagonal(sparse.diags_array([up, down], offsets=[1, -1]).tocsr())


def shuffles(n, rng):
    """Doubly stochastic, and as widely linked as a random graph."""
    return sum(sparse.eye_array(n, format="csr")[rng.permutation(n)] for _ in range(4)) / 4


def test_two_stationary_laws():
    chain = rb.MarkovChain([[0, 0.25, 0.75], [0, 1, 0], [0, 0, 1]])
    assert chain.stationary.tolist() == [[0, 1, 0], [0, 0, 1]]
    assert [chain.limit(s) @ [0, 4, 8] for s in range(3)] == [7, 4, 8]
    assert (chain.mixing_time(), chain.spectral_gap, chain.is_irreducible) == (np.inf, 0, False)


@pytest.mark.parametrize("e", [1e-17, 1e-200, 5e-324])
def test_nearly_split(e):
    assert_allclose(rb.MarkovChain([[1 - e, e], [3 * e, 1 - 3 * e]]).stationary, [[0.75, 0.25]], rtol=1e-15)
    assert_allclose(
        rb.MarkovChain([[1, e, 3 * e], [0, 1, 0], [0, 0, 1]]).limit(0), [0, 0.25, 0.75], rtol=1e-15
    )


@pytest.mark.parametrize("seed", range(60))
def test_every_entry_against_rationals(seed):
    rng = np.random.default_rng(seed)
    S = int(rng.integers(3, 10))
    P = np.array([random_distribution(rng, S, rng.integers(1, 4)) for _ in range(S)])
    P *= rng.choice([Fraction(1, 10**k) for k in (0, 0, 17, 100, 250)], (S, S))
    P[range(S), range(S)] += 1 - P.sum(axis=1)
    chain = rb.MarkovChain(P)
    transient, limits = chain.transient_states, np.zeros((S, S), object)
    for row, states in zip(chain.stationary, chain.recurrent_classes, strict=True):
        law, ending = np.zeros(S, object), np.zeros(S, object)
        law[states], ending[states] = exact_stationary(P[np.ix_(states, states)]), 1
        assert_allclose(row, law.astype(float), rtol=1e-14, atol=1e-320)
        staying = (np.eye(S, dtype=int) - P)[np.ix_(transient, transient)]
        ending[transient] = solve_linear(staying, P[np.ix_(transient, states)].sum(axis=1))
        limits += np.outer(ending, law)
    assert_allclose([chain.limit(s) for s in range(S)], limits.astype(float), rtol=1e-14, atol=1e-320)


@pytest.mark.parametrize("shuffled", [False, True])
def test_two_wells_behind_a_barrier_far_below_the_smallest_float(shuffled):
    half = 20_000
    up = np.r_[np.full(half, 0.125), np.full(half, 0.5)]
    order = np.random.default_rng(0).permutation(2 * half + 1) if shuffled else np.arange(2 * half + 1)
    law = rb.MarkovChain(birth_death(up, up[::-1])[order][:, order]).stationary[0][np.argsort(order)]
    for side in law, law[::-1]:
        assert_allclose(side[:400], 0.375 * 0.25 ** np.arange(400), rtol=1e-12)
    assert law[half] == 0


def test_a_ring_with_drift_and_a_chain_that_resets():
    n = 100_000
    ring = sparse.diags_array([0.9, 0.1, 0.9, 0.1], offsets=[1, -1, 1 - n, n - 1], shape=(n, n))
    assert_allclose(rb.MarkovChain(ring).stationary, 1 / n, rtol=1e-10)
    age, order = np.arange(n), np.random.default_rng(0).permutation(n)
    targets = np.r_[np.minimum(age + 1, n - 1), 0 * age]
    resets = sparse.csr_array((np.full(2 * n, 0.5), (order[np.r_[age, age]], order[targets])))
    assert_allclose(rb.MarkovChain(resets).stationary[0, order[:1000]], 0.5 ** (age[:1000] + 1), rtol=1e-12)


def test_a_pair_of_queues_has_the_product_law(monkeypatch):
    monkeypatch.setattr(elimination, "_WORK_BETWEEN_INTERRUPTS", 1e5)
    queue = birth_death(np.full(39, 1e-4), np.full(39, 0.5))
    single = 2e-4 ** np.arange(40) * (1 - 2e-4)
    law = rb.MarkovChain(sparse.kron(queue, queue)).stationary[0]
    assert_allclose(law, np.kron(single, single), rtol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_flows_balance_in_every_state_of_an_irregular_chain(seed):
    rng, n = np.random.default_rng(seed), 150
    linked = (rng.random((n, n)) < 0.005) | np.roll(np.eye(n, dtype=bool), 1, axis=1)
    linked[:, rng.integers(n, size=seed % 3)] = True
    np.fill_diagonal(linked, False)
    moves = linked * 10.0 ** -rng.uniform(3, 12, (n, n))
    law = rb.MarkovChain(with_diagonal(sparse.csr_array(moves))).stationary[0]
    assert_allclose(law @ moves, law * moves.sum(axis=1), rtol=1e-13, atol=1e-300)


def test_gamblers_ruin():
    n, up = 5000, np.r_[0, np.full(4999, 0.5)]
    limit = rb.MarkovChain(birth_death(up, up[::-1])).limit(1000)
    assert_allclose(limit[[0, n]], [0.8, 0.2], rtol=1e-12)


def test_a_large_random_chain_is_iterated_with_a_proved_error():
    rng = np.random.default_rng(0)
    pace = rng.uniform(0.3, 1, 30_000)  # slowing a state by a factor multiplies its weight by it
    chain = rb.MarkovChain(with_diagonal(sparse.diags_array(pace) @ shuffles(30_000, rng)))
    assert np.abs(chain.stationary[0] - (1 / pace) / (1 / pace).sum()).sum() <= chain.stationary_error < 1e-8


def test_iteration_is_right_or_refuses(monkeypatch):
    rng = np.random.default_rng(0)

    def halves(e):
        link = sparse.coo_array(([e, 3 * e], ([0, 50], [50, 0])), shape=(100, 100))
        return rb.MarkovChain(with_diagonal(sparse.block_diag([shuffles(50, rng) / 2] * 2) + link))

    assert halves(1e-17).stationary[0, :50].sum() == pytest.approx(0.75, rel=1e-13)
    monkeypatch.setattr(elimination, "MAX_WORK", 0)
    linked = halves(0.1)
    assert np.abs(linked.stationary[0] - np.repeat([0.015, 0.005], 50)).sum() <= linked.stationary_error
    with pytest.raises(ValueError, match="mix too slowly"):
        halves(1e-17).limit()  # the uniform law has a residual of 1e-19, and is wrong
    up = np.r_[0, np.full(9, 0.5)]
    assert_allclose(rb.MarkovChain(birth_death(up, up[::-1])).limit(2)[[0, 10]], [0.8, 0.2], rtol=1e-12)
    with pytest.raises(ValueError, match="mix too slowly"):
        rb.MarkovChain([[0, 1, 1e-17, 0], [1, 0, 0, 1e-17], [0, 0, 1, 0], [0, 0, 0, 1]]).limit(0)


def test_very_many_classes():
    chain = rb.MarkovChain(sparse.eye_array(100_000))
    assert chain.limit(7)[7] == 1
    with pytest.raises(ValueError, match="limit"):
        _ = chain.stationary


def test_a_class_that_is_slow_to_eliminate_is_iterated_if_every_entry_stays_accurate(monkeypatch):
    mdp = rb.problems.garnet(states=1500, actions=1, branching=2, rng=0)
    iterated, eliminated = (rb.MarkovChain(mdp.P) for _ in range(2))
    (law,) = iterated.stationary
    monkeypatch.setattr(long_run, "iterate_every_entry", lambda *_: None)
    assert 0 == eliminated.stationary_error < iterated.stationary_error < 1e-8
    assert_allclose(law, eliminated.stationary[0], rtol=1e-12)


@pytest.mark.parametrize("link", [1e-17, 1e-12, 1e-6])
def test_a_settled_law_of_a_split_chain_is_not_taken_for_the_answer(link):
    halves = sparse.block_diag([shuffles(1000, np.random.default_rng(0)) / 2] * 2)
    bridge = sparse.coo_array(([link, 3 * link], ([0, 1000], [1000, 0])), shape=(2000, 2000))
    chain = rb.MarkovChain(with_diagonal(halves + bridge))
    assert chain.stationary[0, :1000].sum() == pytest.approx(0.75, rel=1e-12)


def test_the_bound_on_every_entry_equals_a_worked_number(monkeypatch):
    # Two pairs, whose law is tilted. With a paced link a, ε = 2a·tilt. The far pair has half its
    # share after t = ln 2/a steps, and the largest entry is 1/4. So 4tε/x[j] = 32 ln 2·tilt.
    rates, tilt = [0.5, 1e-3, 0.5], 1e-11
    moves = sparse.diags_array([rates, rates], offsets=[1, -1]).tocsr()
    monkeypatch.setattr(iteration, "_settle", lambda *_: (1 + tilt * np.array([1, 1, -1, -1])) / 4)
    assert iteration.iterate_every_entry(moves, 1000)[1] / tilt == pytest.approx(32 * np.log(2), rel=0.03)
    assert iteration.iterate_every_entry(moves, 300) is None


@pytest.mark.parametrize("kind", ["nearly split", "periodic", "heavy tailed", "badly scaled"])
def test_every_entry_is_within_its_bound(kind):
    rng, i, proved = np.random.default_rng(0), np.arange(12), 0
    for digits in (1, 2, 5, 20):
        rates = rng.random((12, 12)) * (i[:, None] != i) / 12
        factors = {
            "nearly split": np.where(i[:, None] // 6 == i // 6, 1, 10.0**-digits),
            "periodic": (i[:, None] + 1 - i) % 3 == 0,
            "heavy tailed": 10.0 ** (-digits * i),
            "badly scaled": 10.0 ** (-digits * rng.random((12, 1)) - 200),
        }
        moves = sparse.csr_array(rates * factors[kind])
        if found := iteration.iterate_every_entry(moves, 5000):
            assert_allclose(found[0], elimination.eliminate(moves, narrow_envelope(moves)).shares(), found[1])
            proved += 1
    assert proved >= 2
