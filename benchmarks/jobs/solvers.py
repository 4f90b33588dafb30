"""Models, chains and ground truth."""

from functools import partial
from operator import attrgetter, methodcaller

import models
import numpy as np

import rlbounds as rb

from .job import Job, fixed, garnet, grid, on, with_policy

GRID_POWER = 1.5
"""News crosses a square grid in √states sweeps, and eliminating one costs as much at best."""


def maze(states):
    side = round(states**0.5)
    return rb.problems.gridworld(side, slip=0.2, terminal=[(side - 1, side - 1)], step_reward=-1, gamma=1)


def queue(states):
    return models.queue(states, 0.995)


def river(states):
    return rb.problems.riverswim(states=states, gamma=0.999)


def noise(size):
    return np.random.default_rng(11).random(size)


def with_values(call):
    return on(lambda size: (garnet(size), noise(size)), lambda given: call(*given))


def with_q(call):
    return on(lambda size: (garnet(size), noise((size, 4))), lambda given: call(*given))


def from_outcomes(size):
    table = garnet(size).outcomes
    columns = (*np.divmod(table.row, 4), table.next_state, table.probability, table.reward)
    return partial(rb.MDP.from_outcomes, *columns, gamma=0.9)


def from_action_matrices(size):
    mdp = garnet(size)
    return partial(rb.MDP.from_action_matrices, [mdp.P[a::4] for a in range(4)], mdp.R, gamma=0.9)


def of_chain(build, ask):
    """A chain keeps its answers, so each call makes a new one."""
    return with_policy(build, lambda mdp, policy: ask(rb.MarkovChain.of(mdp, policy)))


def along_chain(method, **options):
    mdp = garnet(30)
    chain = rb.MarkovChain.of(mdp, rb.policies.uniform(mdp))
    return lambda steps: partial(getattr(chain, method), steps, **options)


def batch(size):
    return models.dense_arrays(size, 10, 4, rng=11)


SHAPES = {"Garnet": (garnet, 1), "grid": (grid, GRID_POWER), "queue": (queue, 1), "RiverSwim": (river, 1)}
SOLVERS = {
    "solve": (10_000, on, rb.solve),
    "evaluate": (10_000, with_policy, rb.evaluate),
    "occupancy": (10_000, with_policy, rb.occupancy),
    "solve_average": (2_500, on, rb.solve_average),
    "evaluate_average": (2_500, with_policy, rb.evaluate_average),
    "MarkovChain.stationary": (2_500, of_chain, attrgetter("stationary")),
}
JOBS = [
    Job(call, f"states, {shape}", size, given(build, run), power)
    for call, (size, given, run) in SOLVERS.items()
    for shape, (build, power) in SHAPES.items()
]
JOBS += [
    Job("solve", f'states, method="{method}"', size, on(garnet, partial(rb.solve, method=method)), power)
    for method, size, power in [("vi", 10_000, 1), ("pi", 10_000, 1), ("lp", 100, 3), ("dual_lp", 100, 3)]
]
JOBS += [
    Job("solve", "states, 100 steps", 10_000, on(garnet, partial(rb.solve, horizon=100))),
    Job("solve", "steps, 100 states", 10_000, lambda size: partial(rb.solve, garnet(100), horizon=size)),
    Job("solve", "states, γ = 1, grid", 2_500, on(maze, rb.solve), GRID_POWER),
    Job("solve", "states, dense", 200, on(lambda size: models.dense(size, 4, 0.99), rb.solve), 2),
    Job("solve", "states, exact", 30, on(garnet, partial(rb.solve, exact=True)), 3),
    Job("evaluate", "states, 100 steps", 10_000, with_policy(garnet, partial(rb.evaluate, horizon=100))),
    Job("evaluate", "states, exact", 30, with_policy(garnet, partial(rb.evaluate, exact=True)), 3),
    Job("solve_many", "models", 10_000, on(batch, lambda given: rb.solve_many(*given, gamma=0.9))),
    Job("evaluate_many", "models", 10_000, on(batch, lambda x: rb.evaluate_many(*x, [0] * 10, gamma=0.9))),
    Job("concentrability", "states", 100, on(garnet, rb.concentrability), 2),
    Job(
        "solvers.one_step_concentrability", "states", 10_000, on(garnet, rb.solvers.one_step_concentrability)
    ),
    Job(
        "solvers.discounted_sum",
        "states",
        10_000,
        with_values(lambda mdp, v: rb.solvers.discounted_sum(mdp, np.zeros(len(v), int), v)),
    ),
    fixed("solvers.as_fraction", partial(rb.solvers.as_fraction, 0.37)),
    Job("solvers.as_fractions", "entries", 10_000, on(noise, rb.solvers.as_fractions)),
    Job("MDP", "states, sparse", 10_000, on(garnet, lambda mdp: rb.MDP(mdp.P, mdp.R, gamma=0.9))),
    Job("MDP", "states, dense", 200, lambda S: partial(rb.MDP, *models.dense_arrays(S, 4), gamma=0.9), 2),
    Job("MDP.from_outcomes", "states", 10_000, from_outcomes),
    Job("MDP.from_action_matrices", "states", 10_000, from_action_matrices),
    Job("MDP.bellman", "states", 10_000, with_values(rb.MDP.bellman)),
    Job("MDP.q_values", "states", 10_000, with_values(rb.MDP.q_values)),
    Job("MDP.policy_matrix", "states", 10_000, with_policy(garnet, rb.MDP.policy_matrix)),
    Job("MDP.sample", "draws", 100_000, lambda size: partial(garnet(100).sample, 0, 0, size, rng=0)),
    Job("policies.uniform", "states", 10_000, on(garnet, rb.policies.uniform)),
    Job("policies.probabilities", "states", 10_000, with_policy(garnet, rb.policies.probabilities)),
    Job("policies.softmax", "states", 10_000, with_q(rb.policies.softmax)),
    Job(
        "policies.epsilon_greedy",
        "states",
        10_000,
        with_q(partial(rb.policies.epsilon_greedy, exploration=0.1)),
    ),
    Job("norm", "entries", 100_000, on(noise, partial(rb.norm, p=2))),
    Job("span", "entries", 100_000, on(noise, rb.span)),
    Job("MarkovChain.of", "states", 10_000, with_policy(garnet, rb.MarkovChain.of)),
    Job("MarkovChain.periods", "states", 10_000, of_chain(garnet, attrgetter("periods"))),
    Job("MarkovChain.limit", "states, grid", 2_500, of_chain(maze, methodcaller("limit")), GRID_POWER),
    Job("MarkovChain.law", "states, 100 steps", 10_000, of_chain(garnet, methodcaller("law", 100))),
    Job("MarkovChain.laws", "steps", 10_000, along_chain("laws")),
    Job("MarkovChain.simulate", "steps", 100_000, along_chain("simulate", rng=0)),
    Job("MarkovChain.power", "states", 100, of_chain(garnet, methodcaller("power", 100)), 3),
    Job("MarkovChain.mixing_time", "states", 100, of_chain(grid, methodcaller("mixing_time")), 3),
    Job("MarkovChain.spectral_gap", "states", 100, of_chain(garnet, attrgetter("spectral_gap")), 3),
]
