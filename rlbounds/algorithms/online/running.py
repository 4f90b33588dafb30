"""Many runs of the loop, spread over threads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...numerics.arrays import Floats, Ints, require_room
from ...numerics.compile import WORK_PER_CALL
from .interruption import spread_interruptibly
from .loop import advance, advance_plainly
from .schedules import Rate
from .settings import MAX_WINDOW, Learner, Options
from .state import (
    CHOSEN,
    DIVERGED,
    NEVER,
    OVERFLOWED,
    Q_LEARNING,
    SAVED,
    STATE,
    STATUS,
    TIME,
    Features,
    Field,
    Memory,
    Rule,
    Table,
    Traces,
    Window,
)

World = tuple[Table | None, Field | None, Features | None]


@dataclass(eq=False)
class Run:
    """One run under way."""

    seed: np.uint64
    rule: Rule
    exploration: Rate | None
    memory: Memory
    world: World
    credit: tuple[Window | None, Traces | None]
    record: tuple[Ints, Floats, Floats]
    """The checkpoints, and the parameters and progress at each."""

    def advance(self, last_step: int, last_episode: int = NEVER) -> None:
        shared = last_step, last_episode, *self.record, self.seed, self.rule, self.exploration, self.memory
        if self.is_plain:
            advance_plainly(*shared, self.world[0])
        else:
            advance(*shared, *self.world, *self.credit)

    @cached_property
    def is_plain(self) -> bool:
        """The commonest case: Q-learning with a table, constant rates and no other option."""
        rule, features = self.rule, self.world[2]
        if rule.method != Q_LEARNING or features is not None or rule.fixed_behaviour or len(self.memory.lag):
            return False
        assert self.exploration is not None
        return rule.step_size[2] == 0 and self.exploration[2] == 0

    @property
    def time(self) -> int:
        return int(self.memory.counts[TIME])

    @property
    def finished(self) -> bool:
        return bool(self.memory.counts[SAVED] == len(self.record[0]))


@dataclass(frozen=True, eq=False)
class Experiment:
    learner: Learner
    options: Options
    rule: Rule
    start: Floats
    """The weights. Any beyond ``shape`` are not reported."""
    shape: tuple[int, ...]
    keys: int
    cost: int
    """Roughly the multiply-adds of a step."""
    world: Callable[[], World]

    def perform(self, driver: Callable[[Run], Iterator[None]] | None = None) -> tuple[dict[str, Any], Ints]:
        """The fields of ``OnlineRuns``, and the visits.

        A ``driver`` steps a problem that is written in Python, so its runs share one thread.
        """
        options, times, size = self.options, self.options.times(), int(np.prod(self.shape))
        runs, logged = options.runs, options.episodes or 0
        require_room((runs, len(times), size + 3), "the saved parameters (runs × checkpoints × size)")
        require_room((runs, self.keys + 3 * logged), "the visits and episodes of all runs")
        saved, progress = np.empty((runs, len(times), size)), np.empty((runs, len(times), 3))
        visits, episodes = np.zeros((runs, self.keys), np.int64), np.zeros((runs, logged, 3))
        episodes[..., :2] = np.inf, -np.inf  # zeros would make a diverged run look the best
        diverged_at = np.full(runs, -1)
        seeds = np.random.default_rng(options.rng).integers(2**64, size=runs, dtype=np.uint64)

        def perform_one(i: int) -> Iterator[None]:
            run = self._prepare(seeds[i], times, saved[i], progress[i], episodes[i])
            yield from (driver or self._in_stretches)(run)
            if run.memory.counts[STATUS] == OVERFLOWED:
                raise ValueError(
                    f"an episode lasted {MAX_WINDOW:,} steps, which is the limit for a whole return; "
                    "use a smaller gamma, or a method that bootstraps"
                )
            visits[i] = run.memory.visits
            diverged_at[i] = run.time if run.memory.counts[STATUS] == DIVERGED else -1

        work = 0 if driver else runs * self.cost * (options.steps or 100 * logged)
        spread_interruptibly(perform_one, runs, work)
        limited = self.rule.credited < NEVER and options.weights is None
        return {
            "checkpoints": times,
            "parameter_history": saved.reshape(runs, len(times), *self.shape),
            "steps": progress[..., 0].astype(np.int64),
            "episodes": progress[..., 1].astype(np.int64),
            "total_reward": progress[..., 2],
            "diverged_at": diverged_at,
            "lengths": episodes[..., 0],
            "returns": episodes[..., 1],
            "truncated": episodes[..., 2] > 0,
            "max_steps": self.rule.credited if limited else None,
        }, visits

    def _prepare(
        self, seed: np.uint64, times: Ints, saved: Floats, progress: Floats, episodes: Floats
    ) -> Run:
        size, counts = len(self.start), np.zeros(SAVED + 1, np.int64)
        counts[[STATE, CHOSEN]] = -1
        lag, visits = np.zeros(size if self.options.average else 0), np.zeros(self.keys, np.int64)
        memory = Memory(self.start.copy(), lag, visits, counts, np.zeros(3), episodes)
        credit = self.learner.window(self.rule.gamma), self.learner.traces(size)
        return Run(
            seed, self.rule, self.learner.epsilon, memory, self.world(), credit, (times, saved, progress)
        )

    def _in_stretches(self, run: Run) -> Iterator[None]:
        """Compiled code cannot be interrupted, so it returns to Python many times a second."""
        stretch = WORK_PER_CALL // (self.cost + (self.learner.n or 1)) + 1
        while not run.finished:
            run.advance(run.time + int(stretch))
            yield
