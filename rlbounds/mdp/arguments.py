"""Users' arrays, checked against a model. All of them may leave out an added terminal state."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import SUM_TOLERANCE, Array, Floats, Ints, Mask, distribution, finite_array
from .labels import positions
from .layouts import is_sparse, real_array
from .validation import inspect_rows, rescale_rows

if TYPE_CHECKING:
    from .model import MDP


def by_state(mdp: "MDP", array: Array, rest: tuple[int, ...], name: str, fill: Any = 0) -> Array:
    """An array of shape (S, *rest), with ``fill`` for an added terminal state that it leaves out."""
    if array.shape == (mdp.n_states, *rest):
        return array
    own = (mdp.n_states - mdp.added_terminal, *rest)
    if array.shape == own:
        return np.concatenate([array, np.full((1, *rest), fill, array.dtype)])
    raise ValueError(f"{name} must have shape {own}, not {array.shape}")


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
    if not valid.all():
        where = np.argwhere(~valid)[0].tolist()
        limit = "" if size is None else f" to {size - 1}"
        raise ValueError(
            f"{name}{where or ''} is {array[tuple(where)]}; it must be a whole number from 0{limit}"
        )
    return array.astype(np.int64)


def require_available(mdp: "MDP", state: Ints, action: Ints, name: str) -> None:
    usable = np.ravel(mdp.available[state, action])
    if not usable.all():
        s, a = int(state.flat[usable.argmin()]), int(action.flat[usable.argmin()])
        raise ValueError(
            f"{name} takes action {mdp.actions[a]!r} in state {mdp.states[s]!r}, where it is unavailable"
        )


def policy(mdp: "MDP", given: ArrayLike, name: str) -> Array:
    S, A = mdp.n_states, mdp.n_actions
    if np.ndim(given) != 2:
        actions = by_state(mdp, indices(given, A, name), (), name)
        require_available(mdp, np.arange(S), actions, name)
        return actions
    weights = by_state(mdp, finite_array(given, name), (A,), name, 1 / A)
    indptr = np.arange(0, S * A + 1, A, dtype=np.uint32)
    bad = inspect_rows(indptr, weights.ravel(), np.zeros(S), np.ones(S, bool))[0]
    if bad >= 0:
        raise ValueError(
            f"{name} in state {mdp.states[bad]!r} is {weights[bad].tolist()}, which is not a distribution"
        )
    rescale_rows(indptr, weights.ravel())
    state, action = np.nonzero(weights)
    require_available(mdp, state, action, name)
    return weights


def action_values(mdp: "MDP", given: ArrayLike, name: str) -> Floats:
    q = by_state(mdp, real_array(given, name).astype(np.float64), (mdp.n_actions,), name)
    finite_array(np.where(mdp.available, q, 0), name)
    return np.where(mdp.available, q, -np.inf)


def features(mdp: "MDP", given: Any, name: str) -> Floats:
    matrix = finite_array(given.toarray() if is_sparse(given) else given, name)
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise ValueError(
            f"{name} must have one row for each state and at least one column, not shape {matrix.shape}"
        )
    return by_state(mdp, matrix, matrix.shape[1:], name)


def pair_features(mdp: "MDP", given: Any) -> Floats:
    """(S, A, d), from an array with three axes."""
    array = finite_array(given, "features")
    return by_state(mdp, array, (mdp.n_actions, max(array.shape[2], 1)), "features")


def weights(mdp: "MDP", given: ArrayLike | None, name: str) -> Floats:
    own = np.ones(mdp.n_states - mdp.added_terminal) if given is None else given
    return distribution(mdp.as_values(own, name), mdp.n_states, name)


def start_distribution(mdp: "MDP", given: Any, name: str = "initial") -> Floats:
    if np.isscalar(given) or (isinstance(given, tuple) and given in mdp.states):
        return np.bincount(positions([given], mdp.states, name), minlength=mdp.n_states).astype(np.float64)
    total = mdp.as_values(given, name).sum()
    if abs(total - 1) > SUM_TOLERANCE:
        raise ValueError(f"{name} sums to {total:.8g}, not 1; pass a distribution or one state")
    return weights(mdp, given, name)


def terminal_mask(given: Iterable[Any] | None, states: Sequence[Any], added: bool) -> Mask | None:
    """None if no state is terminal."""
    if given is None and not added:
        return None
    flags = isinstance(given, np.ndarray) and given.dtype == bool and given.ndim == 1
    listed: Any = given  # a large mask is not unpacked
    if not flags:
        listed = [] if given is None else [given] if np.isscalar(given) else list(given)
    mask = np.zeros(len(states), bool)
    if len(listed) and (flags or all(isinstance(item, bool | np.bool_) for item in listed)):
        if len(listed) not in (len(states), len(states) - added):
            raise ValueError(
                f"terminal is a mask of length {len(listed)}, but there are {len(states)} states"
            )
        mask[: len(listed)] = listed
    elif len(listed) >= max(len(states) - added, 3) and all(item in (0, 1) for item in listed):
        raise ValueError(
            "terminal lists states, but this looks like a mask of 0 and 1; "
            "pass True and False, or name each terminal state once"
        )
    elif len(listed):
        mask[positions(listed, states, "terminal")] = True
    mask[-1] |= added
    return mask if mask.any() else None
