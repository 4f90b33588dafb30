import numpy as np
import pytest
from scipy.sparse import eye_array

from rlbounds import MDP, features
from rlbounds.approximation import Projection, bases


def still(size, **options):
    return MDP(eye_array(size, format="csr"), np.zeros(size), gamma=0.9, **options)


def square(side):
    return still(side * side, coordinates=list(np.ndindex(side, side)))


def same_span(a, b):
    return len({np.linalg.matrix_rank(matrix) for matrix in (a, b, np.hstack([a, b]))}) == 1


@pytest.mark.parametrize("name", features.NAMES)
@pytest.mark.parametrize(
    "mdp",
    [still(1), still(1, terminal=[0]), still(30), square(5), still(9, terminal=[2], added_terminal=True)],
)
def test_every_family_holds_the_constants(name, mdp):
    matrix = features.parse(mdp, name, rng=0)
    ones = np.ones(mdp.n_states)
    assert type(matrix) is np.ndarray
    assert matrix @ np.linalg.lstsq(matrix, ones)[0] == pytest.approx(ones)
    assert Projection(matrix).spans_constants


@pytest.mark.parametrize("name", features.NAMES)
def test_an_added_terminal_state_adds_one_column_and_changes_nothing_else(name):
    places = np.arange(100.0, 120.0)
    plain = features.parse(still(20, coordinates=places), name, rng=0)
    ended = features.parse(still(21, coordinates=places, added_terminal=True), name, rng=0)
    assert np.array_equal(ended[:-1, :-1], plain)
    assert np.array_equal(ended[:, -1], np.arange(21) == 20)
    assert not ended[-1, :-1].any()


def test_polynomials_span_the_monomials_of_a_total_degree():
    x, y = square(5).coordinates.T
    assert same_span(features.polynomial(square(5), 2), np.column_stack([x**0, x, y, x * x, x * y, y * y]))


def test_fourier_features_are_the_cosine_transform():
    expected = np.cos(np.pi * np.outer(np.arange(12) + 0.5, np.arange(5)) / 12)
    assert features.fourier(still(12), 5) == pytest.approx(expected)
    second_order = np.cos(np.pi * (square(6).coordinates + 0.5) / 6 @ np.transpose(list(np.ndindex(3, 3))))
    assert same_span(features.fourier(square(6), 9), second_order)


def test_haar_wavelets_refine_a_grid():
    assert features.haar(still(4), 4).T.tolist() == [
        [1, 1, 1, 1],
        [1, 1, -1, -1],
        [1, -1, 0, 0],
        [0, 0, 1, -1],
    ]
    assert same_span(features.haar(square(8), 16), features.grid(square(8), 4))
    assert features.grid(square(8), 4).sum(axis=0).tolist() == [4] * 16


def test_radial_features_are_gaussians_at_cell_centres():
    points = np.array([[0.25, 0.25], [0.25, 0.75]])
    matrix = bases.radial(points, 2, width=0.5)
    for row in matrix:
        assert sorted(row) == pytest.approx(np.exp([-4, -2, -2, 0, 0]))


def test_each_tiling_covers_every_point_once_and_they_differ():
    points = np.linspace(0, 1, 101)[:, None]
    matrix = bases.tiles(points, 2, 4)
    assert (matrix.reshape(101, 4, 3).sum(axis=2) == 1).all()
    assert len(np.unique(matrix, axis=0)) == 8


@pytest.mark.parametrize("basis", [bases.grid, bases.polynomial, bases.fourier, bases.haar, bases.radial])
def test_a_point_has_the_same_row_in_any_batch(basis):
    box = bases.Box([-1.2, -0.07], [0.6, 0.07])
    points = np.random.default_rng(0).uniform(-1.5, 1, (20, 2)) * [1, 0.07]
    assert basis(box.unit(points[3:4]), 3)[0] == pytest.approx(basis(box.unit(points), 3)[3])


def test_aggregation_takes_cells_or_a_count():
    assert features.aggregation(still(3), [7, 2, 7]).tolist() == [[0, 1], [1, 0], [0, 1]]
    assert features.aggregation(still(3, added_terminal=True), [0, 0]).tolist() == [[1, 0], [1, 0], [0, 1]]
    assert same_span(features.aggregation(square(4), 4), features.grid(square(4), 2))
    assert same_span(features.aggregation(still(3), 50), np.eye(3))


@pytest.mark.parametrize("size", [2, 3, 6, 17, 100_000])
@pytest.mark.parametrize("added", [False, True])
def test_the_default_is_a_small_partition(size, added):
    matrix = features.default(still(size, added_terminal=added))
    assert matrix.shape[1] <= min(9, size - 1)
    assert Projection(matrix).cells is not None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wavelet", "choose from default, tabular, .*haar"),
        ("fourier:x", "whole number"),
        ("fourier:", "whole number"),
        ("fourier:0", "at least 1"),
        ("tabular:3", "no size"),
        ("polynomial:999999999", "limit"),
        ("tiles:999999999", "limit"),
        ("random:999999999", "limit"),
    ],
)
def test_bad_text_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        features.parse(square(3), text)


def test_only_occupied_tiles_count_toward_the_limit():
    assert np.array_equal(features.tiles(still(9, coordinates=np.eye(9))).sum(axis=1), np.full(9, 4))
    full = bases.tiles((square(3).coordinates + 0.5) / 3, 5, 4)
    assert np.array_equal(features.tiles(square(3), 5), full[:, full.any(axis=0)])


@pytest.mark.parametrize("basis", [bases.grid, bases.haar, lambda x, bins: bases.tiles(x, bins, 2)])
def test_a_point_outside_the_cube_gets_the_nearest_cell(basis):
    assert np.array_equal(basis([-0.3, 1.4], 4), basis([[0], [1]], 4))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bases.tiles([np.nan], 2, 2), "must be finite"),
        (lambda: bases.fourier(np.ones((2, 2, 2)), 2), "must have shape"),
        (lambda: bases.radial([0.5], 2, "wide"), "width must be a positive"),
        (lambda: bases.radial([0.5], 2, 1e-200), "width must be above"),
        (lambda: features.parse(square(2), 3), "must be a string"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_every_family_is_public():
    assert set(features.NAMES) < set(features.__all__)
