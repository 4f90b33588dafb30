"""What the compiled loop reads and writes.

A *key* numbers what is estimated: a state in prediction, and the pair s·A + a in control. A part that a
learner lacks is passed as None, and numba then compiles the loop without it. Prediction lacks
``exploration``, and so all the code that chooses greedily.
"""

from typing import Any, NamedTuple

from ...numerics.arrays import Array, Floats, Ints, Mask
from .schedules import Rate

PREDICTION, SARSA, Q_LEARNING = range(3)
NEVER = 2**60
"""A step or an episode that no run reaches."""

TIME, EPISODE, AGE, STATE, CHOSEN, STATUS, HELD, TRACED, SAVED = range(9)
"""Places in ``Memory.counts``. A state or a chosen action of −1 has yet to be drawn."""
RATIO, EARNED, EARNED_BEFORE = range(3)
"""Places in ``Memory.totals``."""
RUNNING, DIVERGED, OVERFLOWED = range(3)


class Rule(NamedTuple):
    method: int
    n_actions: int
    gamma: float
    step_size: Rate
    by_visits: bool
    fixed_behaviour: bool
    credited: int
    """The steps of an episode whose keys are updated. Later ones only complete their returns."""
    max_steps: int
    ceiling: float
    """An estimate beyond this has diverged."""


class Table(NamedTuple):
    """One alias table. Its rows are the pairs, then the behaviour in each state, then the start law."""

    indptr: Array
    words: Array
    items: Array
    """For ``item_of``: a next state, an action or a start state."""
    amount: Any
    """By slot: a reward, or an action's importance ratio."""
    terminal: Mask


class Field(NamedTuple):
    """A continuous problem. The latest states take turns in a few rows of ``Features``, which number them."""

    is_car: bool
    """Otherwise the caller steps the problem, and fills in ``point`` and ``outcome``."""
    point: Floats
    outcome: Floats
    """Reward, terminated and truncated."""
    low: Floats
    width: Floats
    unit: Floats
    bins: int
    shifts: Floats
    slots: int
    columns: Array
    """The same array as ``Features.columns``."""


class Features(NamedTuple):
    """A sparse row for each key."""

    indptr: Array
    columns: Array
    entry: Floats


class Window(NamedTuple):
    """The steps whose returns are not yet complete. When it is full, the oldest ``batch`` are updated."""

    key: Ints
    reward: Floats
    ratio: Floats
    target: Floats
    batch: int
    bootstrap: bool


class Traces(NamedTuple):
    """The trace of weight i is scale · trace[i], and the weight is owed trace[i] · owed."""

    decay: float
    trace: Floats
    freshness: Floats
    """What is left of the latest visit, on the scale of ``trace``. It is 0 outside ``active``."""
    active: Ints
    sums: Floats
    """Scale, owed, and owed to the lag."""


class Memory(NamedTuple):
    weights: Floats
    """−∞ marks an unavailable action."""
    lag: Floats
    """Σ (t + 1) · change at step t, from which the mean iterate follows. Empty if none is wanted."""
    visits: Ints
    counts: Ints
    totals: Floats
    episodes: Floats
    """(episodes, 3): length, return and whether it was cut short. Empty if the budget is in steps."""
