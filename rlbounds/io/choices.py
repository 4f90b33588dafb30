"""Policies, action sets and supports, from small tables."""

from pathlib import Path
from typing import Any

import numpy as np

from .files import naming
from .tables import Table, open_table, read_flags, read_labels, read_numbers
from .tables.header import require_columns, require_known_ends


def load_policy(path: Path) -> dict[Any, dict[Any, float]]:
    """From the columns ``state, action`` and, for a random policy, ``probability``."""
    policy: dict[Any, dict[Any, float]] = {}
    with naming(path):
        titles, read = open_table(path)
        require_columns(titles, ("state", "action"))
        table = read()
        states, actions = _cells(table, "state"), _cells(table, "action")
        random = "probability" in table.columns
        chances = read_numbers(table, ["probability"])[0] if random else np.ones(len(states))
        for row, (state, action) in enumerate(zip(states, actions, strict=True)):
            if state in policy and (action in policy[state] or not random):
                raise table.error(
                    "state", row, "which has a row already; a random policy needs probabilities"
                )
            policy.setdefault(state, {})[action] = float(chances[row])
    return policy


def load_support(path: Path) -> dict[tuple[Any, Any], list[Any]]:
    """From the columns ``state, action, next_state`` and optionally ``terminated``."""
    support: dict[tuple[Any, Any], list[Any]] = {}
    with naming(path):
        titles, read = open_table(path)
        require_columns(titles, ("state", "action", "next_state"))
        require_known_ends(titles, "remove the other columns")
        table = read()
        labels, (state, following) = read_labels(table.columns["state"], table.columns["next_state"])
        ends = read_flags(table, "terminated")
        for s, action, t, end in zip(state, _cells(table, "action"), following, ends, strict=True):
            support.setdefault((labels[s], action), []).append(None if end else labels[t])
    return support


def _cells(table: Table, name: str) -> list[Any]:
    labels, (positions,) = read_labels(table.columns[name])
    return [labels[position] for position in positions]
