"""What a learner is, and the options that all learners take."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import Simulator
from ...numerics.arrays import Ints, Seed, count, finite_array
from ...numerics.checkpoints import checkpoint_times, run_length
from .schedules import Rate, Schedule, as_exploration, as_step_size
from .state import NEVER, PREDICTION, Rule, Traces, Window

MAX_WINDOW = 2**20
DEFAULT_EPISODE_LIMIT = 10_000
_NEGLECTED = 1e-9
"""The discount at which a return that never ends is cut off."""
_DIVERGENCE = 1e6
_LARGEST_SCALE = 1e100


def horizon(discount: float) -> int:
    """The steps after which ``discount`` leaves a negligible share of a return."""
    if discount == 1:
        return NEVER
    return 1 if discount == 0 else math.ceil(math.log(_NEGLECTED) / math.log(discount))


@dataclass(frozen=True)
class Learner:
    method: int
    n: int | None = 1
    """The steps in a target. None is Monte Carlo's whole return."""
    trace_decay: float = 0.0
    exploration: float | Schedule = 0.0

    def __post_init__(self) -> None:
        if self.n is not None and count(self.n, "n") > MAX_WINDOW:
            raise ValueError(f"n is {self.n:,}; the limit is {MAX_WINDOW:,}")
        if self.trace_decay and self.n != 1:
            raise ValueError("n and trace_decay are two ways to look further ahead; choose one")
        as_exploration(self.exploration)

    @property
    def epsilon(self) -> Rate | None:
        return None if self.method == PREDICTION else as_exploration(self.exploration).numbers

    def reach(self, gamma: float) -> int:
        """The steps that one target depends on."""
        if self.n is None:
            return horizon(gamma)
        return horizon(gamma * self.trace_decay) if self.trace_decay else int(self.n)

    def window(self, gamma: float) -> Window | None:
        if self.n == 1:
            return None
        reach = self.reach(gamma)
        # Monte Carlo releases its steps in batches, which shares out the cost of summing their returns.
        batch = 0 if reach > MAX_WINDOW else reach // 4 + 1 if self.n is None else 1
        size = reach + batch - 1 if batch else MAX_WINDOW
        reward, ratio, target = np.empty((3, size))
        return Window(np.empty(size, np.int64), reward, ratio, target, batch, self.n is not None)

    def traces(self, size: int) -> Traces | None:
        if not self.trace_decay:
            return None
        trace, freshness = np.zeros((2, size))
        return Traces(self.trace_decay, trace, freshness, np.empty(size, np.int64), np.array([1.0, 0, 0]))


@dataclass(frozen=True, eq=False, kw_only=True)
class Options:
    """The keyword arguments of every learner.

    steps, episodes
        The length of each run. Give one of them.
    runs
        Independent runs. Each depends only on ``rng`` and its own position.
    step_size
        A number or a ``Schedule``. By default 0.1 over the largest squared length of a feature vector.
    start
        One number for all parameters, or an array of them. A table's parameters are its values.
    checkpoints
        When to save the parameters, in steps or episodes: a list, or a count of evenly spaced times after 0.
    max_steps
        Cut each episode short after so many steps and start another. ``math.inf`` never does.
    weights
        Draw each updated state independently from these weights, in place of following a trajectory.
    average
        Report the mean of θ_0, …, θ_{t−1} in place of θ_t.
    """

    steps: int | None = None
    episodes: int | None = None
    runs: int = 1
    step_size: float | Schedule | None = None
    start: ArrayLike = 0.0
    checkpoints: ArrayLike = 1
    max_steps: float | None = None
    weights: ArrayLike | None = None
    average: bool = False
    rng: Seed = None

    def __post_init__(self) -> None:
        if (self.steps is None) == (self.episodes is None):
            raise ValueError("give the length of a run as either steps= or episodes=")
        unit = "steps" if self.episodes is None else "episodes"
        vars(self).update({unit: run_length(getattr(self, unit), unit), "runs": count(self.runs, "runs")})
        if self.max_steps is not None:
            endless = isinstance(self.max_steps, Real) and self.max_steps >= NEVER
            vars(self).update(max_steps=NEVER if endless else count(self.max_steps, "max_steps"))
            if self.weights is not None:
                raise ValueError("weights= draws a new state for every update, so max_steps has no meaning")

    @property
    def length(self) -> int:
        return self.steps or self.episodes or 0

    def times(self) -> Ints:
        return checkpoint_times(self.checkpoints, self.length, self.runs)

    def episode_limit(self, otherwise: int = NEVER) -> int:
        if self.max_steps is not None:
            return int(self.max_steps)
        return otherwise if self.episodes is None or otherwise < NEVER else DEFAULT_EPISODE_LIMIT

    def parameters(self, shape: tuple[int, ...]) -> Any:
        start = finite_array(self.start, "start")
        if start.shape not in ((), shape):
            raise ValueError(f"start must be one number or have shape {shape}, not {start.shape}")
        return np.broadcast_to(start, shape).flatten()


def ceiling(options: Options, gamma: float, largest_reward: float, largest_start: float) -> float:
    """A million times the most that a value, or the start, can explain."""
    longest = options.steps or options.length * DEFAULT_EPISODE_LIMIT
    scale = largest_reward * (longest if gamma == 1 else 1 / (1 - gamma)) + largest_start
    if not scale <= _LARGEST_SCALE:
        raise ValueError(
            f"values could reach {scale:.3g}; rescale the rewards and start to below {_LARGEST_SCALE}"
        )
    return float(_DIVERGENCE * scale)


def make_rule(
    learner: Learner, options: Options, problem: Simulator, *, squared_length: float | None,
    fixed_behaviour: bool, episode_limit: int, ceiling: float,
) -> Rule:  # fmt: skip
    """``squared_length`` is that of the longest feature vector, or None for a table."""
    given = options.step_size
    if given is None:
        plain_mean = learner.n is None and learner.method == PREDICTION and squared_length is None
        given = Schedule.polynomial(1, by="visits") if plain_mean else 0.1 / (squared_length or 1)
    step_size = as_step_size(given, tabular=squared_length is None)
    independent = options.weights is not None
    credited = 1 if independent else episode_limit
    run_on = learner.reach(problem.gamma) - 1 if independent or learner.n is None else 0
    return Rule(
        learner.method, int(problem.n_actions), float(problem.gamma), step_size.numbers,
        step_size.by == "visits", fixed_behaviour, credited, credited + run_on, ceiling,
    )  # fmt: skip
