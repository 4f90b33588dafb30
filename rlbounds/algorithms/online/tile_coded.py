"""A learner on continuous states, with tile coding. Mountain car is compiled in; Python steps any other."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ...approximation.bases import Box
from ...approximation.tiling import TileCoding
from ...mdp import Simulator
from ...numerics.arrays import finite_array, require_room
from ...problems.continuous import MountainCar, batches
from ...problems.continuous.episodes import walk
from .results import TileCodedRuns
from .running import Experiment, Run, World
from .settings import Learner, Options, ceiling, make_rule
from .state import CHOSEN, EPISODE, Features, Field


def learn_tile_coded(simulator: Any, learner: Learner, options: Options, coding: Any) -> TileCodedRuns:
    if not isinstance(simulator, Simulator):
        raise ValueError(
            f"pass an MDP or a simulator with numbered actions, not {type(simulator).__name__}; "
            "see problems.discretise_actions and problems.gym_simulator"
        )
    if options.weights is not None:
        raise ValueError("weights= needs a finite MDP")
    coding, box = _coding(simulator, coding)
    A, size = simulator.n_actions, coding.size(len(box.low))
    require_room((size, A), "the tiles × actions")
    slots = int(learner.n or 1) + 2
    require_room((slots, A, coding.tilings), "the features of n steps")
    start, is_car = options.parameters((size, A)), type(simulator) is MountainCar
    limit = partial(ceiling, options, simulator.gamma, largest_start=coding.tilings * np.abs(start).max())
    rule = make_rule(
        learner, options, simulator, squared_length=coding.tilings, fixed_behaviour=False,
        episode_limit=options.episode_limit(), ceiling=limit(1.0 if is_car else 0.0),
    )  # fmt: skip
    world = partial(_world, coding, box, slots, A, is_car)
    experiment = Experiment(
        learner, options, rule, start, (size, A), slots * A, 3 * A * coding.tilings, world
    )
    fields, _ = experiment.perform(None if is_car else partial(_drive, simulator, limit))
    return TileCodedRuns(**fields, coding=coding, box=box)


def _coding(simulator: Any, coding: Any) -> tuple[TileCoding, Box]:
    if coding is None and hasattr(simulator, "n_states"):  # one tile for each numbered state is a table
        return TileCoding(simulator.n_states, 1), Box(-0.5, simulator.n_states - 0.5)
    coding = TileCoding() if coding is None else coding
    if not isinstance(coding, TileCoding):
        raise ValueError(f"the features of a simulator must be a TileCoding, not {type(coding).__name__}")
    return coding, Box(*batches.state_box(simulator, coding.low, coding.high))


def _world(coding: TileCoding, box: Box, slots: int, A: int, is_car: bool) -> World:
    k, entries = len(box.low), slots * A * coding.tilings
    index = np.zeros(entries, np.uint32)
    field = Field(
        is_car, np.zeros(k), np.zeros(3), box.low, box.high - box.low, np.zeros(k), coding.bins,
        coding.shifts(k), slots, index,
    )  # fmt: skip
    indptr = np.arange(0, entries + 1, coding.tilings, dtype=np.uint32)
    return None, field, Features(indptr, index, np.ones(entries))


def _drive(simulator: Simulator, limit: Any, run: Run) -> Iterator[None]:
    """Hand the loop one transition at a time. Its ceiling follows the largest reward seen so far."""
    field, counts, rng, largest = run.world[1], run.memory.counts, np.random.default_rng(int(run.seed)), 0.0
    assert field is not None

    def act(state: Any) -> Any:
        if counts[CHOSEN] < 0:
            field.point[:] = finite_array(state, "the start state").ravel()
            run.advance(run.time, int(counts[EPISODE]) + 1)
        return counts[CHOSEN : CHOSEN + 1]

    while not run.finished:
        last_episode = int(counts[EPISODE]) + 1
        for step in walk(simulator, act, 1, run.rule.max_steps, rng):
            field.point[:] = finite_array(step.next_state, "the next state").ravel()
            reward = finite_array(step.reward, "the reward")[0]
            field.outcome[:] = reward, step.terminated[0], step.truncated[0]
            if abs(reward) > largest:
                largest = abs(reward)
                run.rule = run.rule._replace(ceiling=limit(largest))
            run.advance(run.time + 1, last_episode)
            if run.finished:
                return
            yield
