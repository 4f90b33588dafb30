import threading

import numpy as np
import pytest

import rlbounds as rb
from rlbounds.algorithms import Schedule, q_learning, sarsa
from rlbounds.algorithms.online import draws, running
from rlbounds.algorithms.online.interruption import spread_interruptibly
from rlbounds.numerics import threads
from tests.algorithms.online.models import awkward

MDP = awkward()


@pytest.mark.parametrize("way", [{}, {"n": 3}, {"trace_decay": 0.7}], ids=str)
def test_threads_pauses_and_checkpoints_change_nothing(way, monkeypatch):
    whole = sarsa(MDP, steps=20_000, runs=5, rng=3, checkpoints=7, **way)
    assert len(np.unique(whole.q[:, 0, 1])) == 5
    monkeypatch.setattr(threads, "cores", lambda: 1)
    monkeypatch.setattr(running, "WORK_PER_CALL", 1000)
    np.testing.assert_array_equal(sarsa(MDP, steps=20_000, runs=3, rng=3, **way).q, whole.q[:3])
    shorter = sarsa(MDP, steps=whole.checkpoints[2], runs=5, rng=3, **way)
    np.testing.assert_array_equal(shorter.q, whole.q_history[:, 2])


def test_the_plain_loop_takes_the_same_steps_as_the_general_one(monkeypatch):
    options = {"steps": 5000, "runs": 2, "checkpoints": 3, "step_size": 0.3, "exploration": 0.2, "rng": 0}
    with monkeypatch.context() as patch:
        patch.delattr(running, "advance")
        plain = q_learning(MDP, **options)
    monkeypatch.setattr(running.Run, "is_plain", False)
    np.testing.assert_array_equal(q_learning(MDP, **options).q_history, plain.q_history)


def test_a_schedule_takes_an_array_of_times_and_overflows_to_its_limit():
    assert Schedule.harmonic(6, 2)([0, 1, 4]).tolist() == [3, 2, 1]
    assert Schedule.polynomial(400)(10**9) == 0


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ValueError])
def test_a_failure_stops_every_thread(failure):
    caller = threading.current_thread()

    def endless(i):
        while threading.current_thread() is not caller:
            yield
        raise failure

    with pytest.raises(failure):
        spread_interruptibly(endless, 64, 1e12)


def test_the_generator_is_splitmix64():
    state, mask = 1234567, 2**64 - 1
    for position in range(8):
        z = state = (state + 0x9E3779B97F4A7C15) & mask
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & mask
        z = (z ^ z >> 27) * 0x94D049BB133111EB & mask
        bits = draws.random_bits(np.uint64(1234567), position)
        assert bits == z ^ z >> 31
        assert draws.below(np.uint64(bits), 2**32 - 5) == bits * (2**32 - 5) >> 64


def test_alias_tables_hold_the_given_probabilities():
    rng = np.random.default_rng(0)
    rows = [
        [1.0],
        [1e-15, 1 - 1e-15],
        np.full(7, 1 / 7),
        [],
        *(rng.dirichlet(np.full(n, 0.3)) for n in (3, 200)),
    ]
    sizes, probability = [len(row) for row in rows], np.concatenate(rows)
    threshold, meaning = draws.alias_table(np.cumsum([0, *sizes]).astype(np.uint32), probability)
    shares = np.column_stack([threshold / 2**64, 1 - threshold / 2**64]) / np.repeat(sizes, sizes)[:, None]
    np.testing.assert_allclose(np.bincount(meaning, shares.ravel()), probability, rtol=1e-10, atol=1e-19)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": None}, "either steps= or episodes="),
        ({"episodes": 3}, "either steps= or episodes="),
        ({"steps": 0}, "steps must be a whole number"),
        ({"runs": 10**9}, "limit"),
        ({"step_size": 0}, "step_size must be positive"),
        ({"step_size": np.nan}, "step_size must be"),
        ({"exploration": 1.5}, "from 0 to 1"),
        ({"exploration": Schedule(1, 1, 1, "visits")}, "by steps"),
        ({"checkpoints": [11]}, "from 0 to 10"),
        ({"start": np.zeros(4)}, "start must have shape"),
        ({"start": 1e200}, "rescale"),
        ({"features": 1e60 * np.eye(6)}, "rescale"),
        ({"features": 1e-170 * np.eye(6)}, "rescale"),
        ({"features": np.eye(4)}, "features must have shape"),
        ({"features": np.eye(6), "step_size": Schedule.polynomial(1, by="visits")}, "needs a table"),
        ({"weights": np.ones(6), "max_steps": 4}, "max_steps has no meaning"),
        ({"behaviour": np.zeros(6)}, "unavailable"),
        ({"n": 2, "trace_decay": 0.5}, "choose one"),
        ({"n": 10**9}, "limit"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        sarsa(MDP, **{"steps": 10} | options)


def test_arrays_need_no_row_for_an_added_terminal_state():
    lake = rb.from_gymnasium("FrozenLake-v1", gamma=0.9)
    for features, start in ((None, np.ones((16, 4))), (np.eye(16), 1), (np.ones((16, 4, 2)), 1)):
        q = q_learning(lake, features, start=start, steps=100, rng=0).q
        assert q.shape == (1, 17, 4)
        assert not q[0, -1].any()
