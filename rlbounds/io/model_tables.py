"""A model from a table with one row for each outcome."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..mdp import MDP
from ..mdp.arguments import terminal_mask
from ..numerics.arrays import Array, Ints
from .added_state import ADDED_STATE
from .limits import require_pairs
from .names import named_states
from .tables import Table, open_table, read_labels, read_numbers
from .tables.flags import marks_some_rows
from .tables.header import named_columns, require_columns, simplified

COLUMNS = ("state", "action", "next_state", "probability", "reward")
_CHANGES_THE_MEANING = re.compile(
    r"(id|is)?(outcome|model|scenario|observation|truncated|available|discount|discountfactor|gamma|cost"
    r"|penalty|weight|duration|time|timestep|step|stage|epoch)s?(id)?"
)
_ENDS_EPISODES = re.compile(
    r"(id|is|has|not|next|ep|episode|game)*"
    r"(done|term|terminal(state)?|terminated|termination|absorbing|end|ended|over|finished|final|last)s?"
    r"(id|flag|mask|ofepisode)?"
)
_NOTES = re.compile(r"(note|comment|remark)s?")


def read_model(path: Path, gamma: Any, terminal: Iterable[Any] | None, initial: Any) -> MDP:
    titles, read = open_table(path)
    _require_model_columns(titles)
    if gamma is None:
        raise ValueError("a table holds no discount, so gamma must be given")
    table = read()
    _refuse_flags(table)
    probability, reward = read_numbers(table, ("probability", "reward"))
    states, (s, t) = _in_given_order(table, "state", "next_state")
    actions, (a,) = _in_given_order(table, "action")
    require_pairs(len(states), len(actions), len(s))

    terminal, initial = named_states(states, terminal, initial)
    ends = terminal_mask(terminal, states, added=False)
    ends = np.zeros(len(states), bool) if ends is None else ends

    stranded = (~ends & (np.bincount(s, minlength=len(states)) == 0))[t]
    if stranded.any():
        row = int(stranded.argmax())
        fix = f"Check its spelling or, if the episode ends there, pass terminal=[{states[t[row]]!r:.60}]."
        raise table.error("next_state", row, f"a state with no rows of its own. {fix}")
    negative = (probability < 0) & ~ends[s]
    if negative.any():
        raise table.error("probability", int(negative.argmax()), "but it cannot be negative")
    return MDP.from_outcomes(
        *(s, a, t, probability, reward),
        gamma=gamma,
        n_states=len(states),
        n_actions=len(actions),
        states=states,
        actions=actions,
        terminal=terminal,
        initial=initial,
        added_terminal=_ends_with_added_state(states, len(actions), s, a, t, reward),
    )


def _require_model_columns(titles: Sequence[str]) -> None:
    found = named_columns(titles)
    if set(COLUMNS) - set(found) == {"probability"}:
        raise ValueError(
            "it has no column for probability. For a log of transitions, use rb.load_transitions "
            "or `rlbounds certify`."
        )
    require_columns(titles, COLUMNS)
    for title in titles:
        name = simplified(title)
        if _CHANGES_THE_MEANING.fullmatch(name) or _ENDS_EPISODES.fullmatch(name):
            raise ValueError(
                f"the column {title!r} changes what the rows mean; a model has only {', '.join(COLUMNS)}. "
                "Work it into those columns, or remove it."
            )


def _refuse_flags(table: Table) -> None:
    """A flag under any name may mark the ends, and ignoring it would then give another model."""
    for title, column in table.unknown():
        if not _NOTES.fullmatch(simplified(title)) and marks_some_rows(column):
            raise ValueError(
                f"the column {title!r:.60} holds only true and false, or 1 and 0, so it may mark where "
                "episodes end. If it does, send those rows to a next_state such as 'end', remove the column, "
                "and pass terminal=['end'], or --terminal end. If it does not, remove it or name it 'note'."
            )


def _in_given_order(table: Table, *names: str) -> tuple[Sequence[Any], list[Ints]]:
    """Labels and positions, sorted by the column state_order or action_order if there is one."""
    labels, columns = read_labels(*(table.columns[name] for name in names))
    order_column = f"{names[0]}_order"
    if order_column not in table.columns:
        return labels, columns
    given = read_numbers(table, [order_column])[0].astype(np.float64)
    rank = np.full(len(labels), np.inf)
    rank[columns[0]] = given
    differs = rank[columns[0]] != given
    if differs.any():
        raise table.error(order_column, int(differs.argmax()), f"unlike other rows of the same {names[0]}")
    order = np.argsort(rank, kind="stable")
    position = np.argsort(order)
    return [labels[index] for index in order], [position[column] for column in columns]


def _ends_with_added_state(states: Sequence[Any], A: int, s: Ints, a: Ints, t: Ints, reward: Array) -> bool:
    if states[-1] != ADDED_STATE or len(states) == 1:
        return False
    own = s == len(states) - 1
    return len(np.unique(a[own])) == A and bool((t[own] == s[own]).all()) and not reward[own].any()
