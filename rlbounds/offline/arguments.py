"""Policies and lists of labels, as users write them."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..io.names import Names
from ..numerics.arrays import SUM_TOLERANCE, Floats, Mask, finite_array


def listed(labels: Any, name: str) -> list[Any]:
    several = isinstance(labels, Iterable) and not isinstance(labels, str)
    items = (labels.tolist() if isinstance(labels, np.ndarray) else list(labels)) if several else []
    if not items:
        raise ValueError(f"{name} must be a list of labels, not {labels!r:.60}")
    return items


def read_policy(policy: Any, states: Names, actions: Names, available: Mask) -> Floats:
    """(S, A) probabilities, from a choice for each state's label. An array's index is the label."""
    if isinstance(policy, pd.DataFrame):
        if {"state", "action"} <= set(policy.columns):
            raise ValueError(
                "a policy's DataFrame has a row for each state and a column for each action; "
                'for this one, pass table.set_index("state").action'
            )
        policy = policy.to_dict("index")
    elif not isinstance(policy, Mapping | pd.Series):
        rows = enumerate(listed(policy, "policy"))
        policy = {s: dict(enumerate(row)) if isinstance(row, list | np.ndarray) else row for s, row in rows}
    weights = np.zeros(available.shape)
    for state, choice in policy.items():
        if (s := states.get(state)) is None:
            continue  # the log never reaches it, so any choice there is covered
        name = f"policy[{state!r}]"
        if weights[s].any():
            raise ValueError(f"{name} is given twice")
        if not isinstance(choice, Hashable | Mapping | pd.Series):
            raise ValueError(f"{name} must be an action or {{action: probability}}, not {choice!r:.60}")
        chances = dict(choice.items()) if isinstance(choice, Mapping | pd.Series) else {choice: 1}
        p = finite_array(list(chances.values()), name)
        if (p < 0).any() or abs(p.sum() - 1) > SUM_TOLERANCE:
            raise ValueError(f"{name} is {chances!r:.100}; probabilities are not negative, and sum to 1")
        for action, chance in zip(chances, p / p.sum(), strict=True):
            if chance:
                a = actions.get(action)
                if a is None or not available[s, a]:
                    raise ValueError(
                        f"{name} takes {action!r:.60}, no known action there; list it in actions"
                    )
                weights[s, a] += chance
    missing = ~weights.any(axis=1)
    if missing.any():
        raise ValueError(f"policy has no action for the state {states.labels[missing.argmax()]!r}")
    return weights
