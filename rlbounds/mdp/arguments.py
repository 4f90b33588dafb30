"""Users' arrays, checked against a model.

Plain arrays go by position, and may leave out an added terminal state. Labelled input goes by label, and may
leave out every terminal state.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.alignment import (
    Axis,
    aligned,
    entries,
    goes_by_pair,
    is_blank,
    is_labelled,
    is_numbered,
    places,
)
from ..numerics.arrays import SUM_TOLERANCE, Array, Floats, Ints, distribution, finite_array, real_array
from .endings import settled
from .interface import Model
from .labels import positions
from .layouts import is_sparse
from .validation import inspect_rows, rescale_rows


def by_state(mdp: Model, array: Array, rest: tuple[int, ...], name: str, fill: Any = 0) -> Array:
    """An array of shape (S, *rest), with ``fill`` for an added terminal state that it leaves out."""
    if array.shape == (mdp.n_states, *rest):
        return array
    own = (mdp.n_states - mdp.added_terminal, *rest)
    if array.shape == own:
        return np.concatenate([array, np.full((1, *rest), fill, array.dtype)])
    raise ValueError(f"{name} must have shape {own}, not {array.shape}")


def by_label(mdp: Model, given: Any, name: str, *, pairs: bool = False, fill: Any = None) -> Any:
    """Labelled numbers as an array over states, or over states and actions. Plain input is left as it is.

    It may leave out unavailable actions and ``actionless`` states, which get ``fill``. Without one they get
    0, and a state that pays once must be listed.
    """
    if not is_labelled(given):
        return given
    optional = mdp.actionless & ~mdp.R.any(axis=1) if fill is None else mdp.actionless
    optional = optional[:, None] | ~mdp.available if pairs else optional
    return aligned(given, name, *mdp.axes[: 1 + pairs], optional=optional, fill=0 if fill is None else fill)


def values(mdp: Model, given: Any, name: str) -> Floats:
    if is_labelled(given):
        given = by_label(mdp, given, name, fill=mdp.R[:, 0])
    return by_state(mdp, finite_array(given, name), (), name)


def has_actions(mdp: Model, given: Any, axes: int = 2) -> bool:
    """Whether input that goes by state or by pair goes by pair, and so has this many ``axes``."""
    if not is_labelled(given):
        return np.ndim(given) == axes
    if isinstance(given, list | tuple):
        return True
    keys, data = entries(given)
    if goes_by_pair(keys, mdp.axes[0]):
        return True
    if isinstance(data, np.ndarray):
        return data.ndim == axes
    return any(is_labelled(row) or np.ndim(row) == axes - 1 for row in data)


def weights_by_label(mdp: Model, given: Any, name: str, *, pairs: bool = False) -> Any:
    """``by_label``, except that weights which sum to 1 need not list their zeros."""
    if not is_labelled(given):
        return given
    listed = aligned(given, name, *mdp.axes[: 1 + pairs], optional=True)
    return (
        listed if abs(listed.sum() - 1) <= SUM_TOLERANCE else by_label(mdp, given, name, pairs=pairs, fill=0)
    )


def indices(values: ArrayLike, size: int | None, name: str) -> Ints:
    """Whole numbers from 0 to below ``size``."""
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise ValueError(
            f"{name} must hold positions, which are whole numbers from 0, not entries of type {array.dtype}"
        )
    valid = (array >= 0) & (array < (2**31 if size is None else size))
    if array.dtype.kind == "f":
        valid &= array == np.floor(array)
    if np.count_nonzero(valid) < valid.size:
        where = np.argwhere(~valid)[0].tolist()
        limit = "" if size is None else f" to {size - 1}"
        raise ValueError(
            f"{name}{where or ''} is {array[tuple(where)]}; it must be a whole number from 0{limit}"
        )
    return array.astype(np.int64)


def require_available(mdp: Model, state: Ints, action: Ints, name: str) -> None:
    usable = mdp.available[state, action].ravel()
    if np.count_nonzero(usable) < usable.size:
        s, a = int(state.flat[usable.argmin()]), int(action.flat[usable.argmin()])
        raise ValueError(
            f"{name} takes action {mdp.actions[a]!r} in state {mdp.states[s]!r}, where it is unavailable"
        )


def policy(mdp: Model, given: Any, name: str) -> Array:
    S, A = mdp.n_states, mdp.n_actions
    given = policy_by_label(mdp, given, name)
    if np.ndim(given) != 2:
        actions = by_state(mdp, indices(given, A, name), (), name)
        require_available(mdp, np.arange(S), actions, name)
        return actions
    weights = by_state(mdp, real_array(given, name), (A,), name, 1 / A).astype(np.float64, copy=False)
    rows = np.arange(0, S * A + 1, A, dtype=np.uint32)
    if inspect_rows(rows, weights.ravel(), np.zeros(S), np.ones(S, bool))[0] >= 0:
        weights = finite_array(with_every_row(mdp, weights, name), name)
        if (bad := inspect_rows(rows, weights.ravel(), np.zeros(S), np.ones(S, bool))[0]) >= 0:
            raise ValueError(
                f"{name} in state {mdp.states[bad]!r} is {weights[bad].tolist()}, which is not a distribution"
            )
    rescale_rows(rows, weights.ravel())
    state, action = np.nonzero(weights)
    require_available(mdp, state, action, name)
    return weights


def with_every_row(mdp: Model, given: Any, name: str) -> Array:
    """(S, A) probabilities, Fractions kept. An empty row where no choice is left becomes uniform."""
    table = by_state(mdp, real_array(given, name), (mdp.n_actions,), name)
    empty = ~np.nan_to_num(table.astype(np.float64)).any(axis=1)
    if empty.any():
        empty &= settled(mdp)
        table[empty] = mdp.available[empty] / mdp.available[empty].sum(axis=1, keepdims=True)
    return table


def policy_by_label(mdp: Model, given: Any, name: str) -> Any:
    """A labelled policy as (S,) actions or (S, A) probabilities, unchecked. A plain one is left as it is."""
    if not is_labelled(given):
        return given
    states, actions = mdp.axes
    if not isinstance(given, list | tuple) and getattr(given, "ndim", 1) == 1:
        keys, data = entries(given)
        if not goes_by_pair(keys, states):
            data = data.tolist() if isinstance(data, np.ndarray) else data
            at = places(keys, data, states, name)
            if not any(map(_is_random, data)):
                return _chosen_actions(mdp, at, data, is_numbered(keys), name)
            given = {
                mdp.states[s]: row if _is_random(row) or is_blank(row) else {row: 1}
                for s, row in zip(at, data, strict=True)
            }
    table = aligned(given, name, states, actions, optional=True)
    _require_choices(mdp, (table != 0).reshape(len(table), -1).any(axis=1), name)
    return table


def _is_random(choice: Any) -> bool:
    return isinstance(choice, Mapping | list) or getattr(choice, "ndim", 0) > 0


def _chosen_actions(mdp: Model, at: Ints, choices: list[Any], numbered: bool, name: str) -> Ints:
    axis = mdp.axes[1]
    at, choices = at[[not is_blank(x) for x in choices]], [x for x in choices if not is_blank(x)]
    _require_choices(mdp, np.bincount(at, minlength=mdp.n_states) > 0, name)
    actions = mdp.available.argmax(axis=1)
    # A Series with no index of its own may be an array of positions in a wrapper.
    if not (numbered and set(choices) <= set(range(len(axis)))):
        actions[at] = axis.find(choices, name)
    elif set(choices) <= axis.position.keys() and axis.find(choices, name).tolist() != choices:
        raise ValueError(
            f"{name} has pandas' default index, and its entries could be the labels of actions or their "
            "positions. Pass .to_numpy() for positions, or .to_dict() for labels."
        )
    else:
        actions[at] = choices
    return actions  # type: ignore[no-any-return]


def _require_choices(mdp: Model, chosen: Array, name: str) -> None:
    if not chosen.all() and not (covered := chosen | settled(mdp)).all():
        raise ValueError(f"{name} has no action for state {mdp.states[int(covered.argmin())]!r}")


def action_values(mdp: Model, given: Any, name: str) -> Floats:
    given = by_label(mdp, given, name, pairs=True, fill=mdp.R)
    q = by_state(mdp, real_array(given, name).astype(np.float64), (mdp.n_actions,), name)
    finite_array(np.where(mdp.available, q, 0), name)
    return np.where(mdp.available, q, -np.inf)


def features(mdp: Model, given: Any, name: str) -> Floats:
    matrix = finite_array(given.toarray() if is_sparse(given) else by_label(mdp, given, name), name)
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise ValueError(
            f"{name} must have one row for each state and at least one column, not shape {matrix.shape}"
        )
    return by_state(mdp, matrix, matrix.shape[1:], name)


def pair_features(mdp: Model, given: Any) -> Floats:
    """(S, A, d), from input that ``has_actions`` and three axes."""
    array = finite_array(by_label(mdp, given, "features", pairs=True), "features")
    if array.ndim != 3 or not array.shape[2]:
        raise ValueError("features must have at least one entry for each pair, as an (S, A, d) array has")
    return by_state(mdp, array, (mdp.n_actions, array.shape[2]), "features")


def parameters(given: Any, name: str, mdp: Model, shape: tuple[int, ...]) -> Floats:
    """(d,) or (d, A) weights of features, whose shape is not checked. Features are known by their numbers."""
    if is_labelled(given):
        given = aligned(given, name, Axis("feature", range(shape[0])), *mdp.axes[1 : len(shape)])
    return finite_array(given, name)


def weights(mdp: Model, given: Any, name: str) -> Floats:
    own = np.ones(mdp.n_states - mdp.added_terminal) if given is None else weights_by_label(mdp, given, name)
    return distribution(mdp.as_values(own, name), mdp.n_states, name)


def is_one_state(mdp: Model, given: Any) -> bool:
    return np.isscalar(given) or (isinstance(given, tuple) and given in mdp.states)


def start_distribution(mdp: Model, given: Any, name: str = "initial") -> Floats:
    if is_one_state(mdp, given):
        return np.bincount(positions([given], mdp.states, name), minlength=mdp.n_states).astype(np.float64)
    given = aligned(given, name, mdp.axes[0], optional=True)
    total = mdp.as_values(given, name).sum()
    if abs(total - 1) > SUM_TOLERANCE:
        raise ValueError(f"{name} sums to {total:.8g}, not 1; pass a distribution or one state")
    return weights(mdp, given, name)
