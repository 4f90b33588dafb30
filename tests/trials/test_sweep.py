import os
import pickle
import time
from fractions import Fraction

import joblib
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.sparse import csr_array

import rlbounds as rb
from rlbounds.trials import TrialError, replay, schedule
from rlbounds.trials.seeds import generators

GRID = {"gamma": [0.5, 0.9], "n": [3, 10]}


def closure(scale=2):
    return lambda rng, gamma, n: (scale * rng.random(n).mean() + rng.spawn(2)[1].normal(), gamma)


def test_fast_generators_are_numpys_own():
    seeds = np.r_[0, 1, 2**32 - 1, 2**32, 2**53 - 1, np.random.default_rng(0).integers(2**53, size=200)]
    for seed, fast in zip(seeds.tolist(), list(generators(seeds)), strict=True):
        plain = np.random.default_rng(seed)
        assert fast.bit_generator.state == plain.bit_generator.state
        for _ in range(2):
            assert fast.spawn(2)[1].random() == plain.spawn(2)[1].random()
        assert pickle.loads(pickle.dumps(fast)).spawn(1)[0].random() == plain.spawn(1)[0].random()


def test_streams_are_distinct_and_uncorrelated():
    frames = [rb.sweep(lambda rng, k: rng.normal(), {"k": [0, 1]}, trials=5000, rng=s) for s in (0, 1)]
    draws = pd.concat(frames).measured.to_numpy().reshape(4, -1)
    assert len(np.unique(draws)) == draws.size
    correlation = np.corrcoef(np.vstack([draws, np.roll(draws[0], 1)]))
    assert np.abs(correlation - np.eye(5)).max() < 4.5 / np.sqrt(5000)


@pytest.mark.parametrize("options", [{"block_size": 1}, {"block_size": 37}, {"workers": 2}])
def test_results_do_not_depend_on_blocks_or_workers(options):
    expected = rb.sweep(closure(), GRID, trials=60, rng=0, workers=1)
    assert_frame_equal(rb.sweep(closure(), GRID, trials=60, rng=0, **options), expected, check_exact=True)


def test_more_trials_keep_the_earlier_ones():
    few, many = (rb.sweep(closure(), GRID, trials=n, rng=0) for n in (5, 50))
    assert_frame_equal(many[many.trial < 5].reset_index(drop=True), few, check_exact=True)


def test_only_a_long_job_moves_to_workers(monkeypatch):
    def trial(rng):
        return {"pid": os.getpid(), "draw": rng.random()}

    short = rb.sweep(trial, trials=200, rng=0)
    assert set(short.pid) == {os.getpid()}
    monkeypatch.setattr(schedule, "cores", lambda: 2)
    monkeypatch.setattr(schedule, "WORTH_WORKERS_SECONDS", 0)
    monkeypatch.setattr(schedule, "_EVIDENCE_SECONDS", 0)
    long = rb.sweep(trial, trials=200, rng=0)
    assert long.pid.iloc[0] == os.getpid() != long.pid.iloc[-1]
    assert long.draw.equals(short.draw)
    with joblib.parallel_config(n_jobs=1):
        assert set(rb.sweep(trial, trials=200, rng=0).pid) == {os.getpid()}


def test_any_row_replays_even_from_a_file(tmp_path):
    frame = rb.sweep(closure(), GRID, trials=40, rng=None)
    frame.to_csv(tmp_path / "sweep.csv", index=False)
    for table in frame, frame[frame.n == 10], pd.read_csv(tmp_path / "sweep.csv"):
        assert replay(closure(), table, 75) == (frame.measured[75], 0.5)
    assert closure()(np.random.default_rng(frame.seed[159]), 0.9, 10)[0] == frame.measured[159]
    assert_frame_equal(rb.sweep(closure(), GRID, trials=40, rng=frame.attrs["rng"]), frame)
    with pytest.raises(ValueError, match="0 rows labelled 160"):
        replay(closure(), frame, 160)


def test_kinds_of_settings_and_results():
    def trial(rng, shape, size, name):
        return {"name": name, "won": np.True_, "steps": np.int8(3), "third": Fraction(1, 3), "word": "a"}

    frame = rb.sweep(trial, {"shape": [(1, 2), np.ones(2)], "size": [2**2000, None], "name": "x"})
    assert list(frame) == ["shape", "size", "name", "trial", "seed", "won", "steps", "third", "word"]
    assert frame["size"].tolist() == [2**2000, None] * 2
    assert [frame[name].dtype.kind for name in ("won", "steps", "third")] == ["b", "i", "f"]
    paired = rb.sweep(lambda rng, a, b: np.array(a * b), [{"a": 1, "b": 2}, {"b": 4, "a": 3}])
    assert paired.measured.tolist() == [2, 12]


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: (np.nan, 1), "NaN for measured"),
        (lambda: (0, np.nan), "NaN for bound"),
        (lambda: (None, 1), "returned None"),
        (lambda: ("0.5", 1), "returned '0.5'"),
        (lambda: (np.ones(3), 1), "curve"),
        (lambda: 0.5, "earlier trials returned"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"block_size": 1}, {"workers": 2, "block_size": 10}])
def test_a_bad_trial_is_an_error_that_names_its_seed(bad, words, options):
    good = rb.sweep(lambda rng, n: rng.random(), {"n": [7]}, trials=50, rng=0)
    seed, draw = good.seed[33], good.measured[33]
    with joblib.parallel_config(backend="threading"), pytest.raises(TrialError, match=words) as caught:
        rb.sweep(
            lambda rng, n: bad() if rng.random() == draw else (0, 1), {"n": [7]}, trials=50, rng=0, **options
        )
    assert (caught.value.seed, caught.value.settings) == (seed, {"n": 7})
    assert f"trial(np.random.default_rng({seed}), n=7)" in str(pickle.loads(pickle.dumps(caught.value)))


def test_an_error_in_a_worker_process_keeps_its_seed():
    with pytest.raises(TrialError, match="raised ZeroDivisionError") as caught:
        rb.sweep(lambda rng, n: 1 / n, {"n": [1, 0, 2]}, rng=0, workers=2)
    assert caught.value.seed == rb.sweep(lambda rng, n: n, {"n": [1, 0, 2]}, rng=0).seed[1]


def test_results_that_change_shape_cancel_the_workers_quietly():
    with joblib.parallel_config(backend="threading"), pytest.raises(TrialError, match="earlier trials"):
        rb.sweep(lambda rng, n: {f"x{n}": 1}, {"n": range(50)}, workers=2)


def test_a_stopped_sweep_finishes_the_trials_in_hand_and_starts_no_more(tmp_path):
    def trial(rng, n):
        (tmp_path / f"{n}.began").touch()
        time.sleep(0.05)
        (tmp_path / f"{n}.ended").touch()
        return {f"x{n}": 1}

    with pytest.raises(TrialError, match="earlier trials"):
        rb.sweep(trial, {"n": range(1000)}, workers=2)
    began, ended = ({path.stem for path in tmp_path.glob(f"*.{end}")} for end in ("began", "ended"))
    assert began == ended
    assert 2 < len(began) < 1000


def test_a_stopped_sweep_does_not_wait_for_slow_trials(tmp_path):
    def trial(rng, n):
        if n > 1:
            time.sleep(60)
            (tmp_path / "ended").touch()
        return {f"x{n}": 1}

    with pytest.raises(TrialError, match="earlier trials"):
        rb.sweep(trial, {"n": range(4)}, workers=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"grid": {"n": []}}, "empty"),
        ({"grid": {"n": {1, 2}}}, "set"),
        ({"grid": {"seed": [1]}}, "cannot be named"),
        ({"grid": [1, 2]}, "dict of lists"),
        ({"grid": [{"a": 1}, {"b": 1}]}, "same names"),
        ({"grid": {"a": range(10**6), "b": range(10**6)}}, "limit"),
        ({"trials": 10**9}, "limit"),
        ({"trials": 0}, "trials"),
        ({"workers": 0}, "workers"),
        ({"rng": -1}, "rng"),
    ],
)
def test_bad_arguments(options, words):
    with pytest.raises(ValueError, match=words):
        rb.sweep(lambda rng, **settings: 0, **options)


@pytest.mark.parametrize("build", [pd.DataFrame, csr_array])
def test_a_table_or_a_sparse_matrix_is_one_fixed_setting(build):
    table = build(np.eye(3))
    assert rb.sweep(lambda rng, data: data is table, {"data": table}).measured.tolist() == [True]
