import numpy as np
import pytest

from rlbounds.numerics.checkpoints import checkpoint_times, recorded


def test_a_bare_number_is_a_count_for_every_learner():
    assert checkpoint_times(2, 50).tolist() == [25, 50]
    assert recorded(50, 2).tolist() == [0, 25, 50]
    assert checkpoint_times(9, 3).tolist() == [1, 2, 3]
    assert recorded(0, 9).tolist() == [0]


def test_a_list_is_sorted_and_gains_the_end():
    assert checkpoint_times([7.0, 3, 7], 9).tolist() == [3, 7, 9]
    assert recorded(9, []).tolist() == [0, 9]


def test_the_default_is_every_step_of_a_short_run_and_geometric_in_a_long_one():
    assert recorded(100, None).tolist() == list(range(101))
    assert recorded(10**11, None)[[0, 1, -10, -1]].tolist() == [0, 1, 10**10, 10**11]


@pytest.mark.parametrize(
    ("iterations", "checkpoints", "message"),
    [
        (10, [11], "from 0 to 10, not 11"),
        (10, [-1], "not -1"),
        (10, [2.5], "not 2.5"),
        (10, [np.nan], "finite"),
        (10, [[1, 2]], "flat list"),
        (10, 0, "at least 1"),
        (10**12, 10**10, "limit"),
        (2**53 + 1, None, "limit"),
    ],
)
def test_bad_checkpoints(iterations, checkpoints, message):
    with pytest.raises(ValueError, match=message):
        recorded(iterations, checkpoints)
