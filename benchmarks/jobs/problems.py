"""Built-in problems, simulators and the ways to a small finite model."""

from functools import partial

import numpy as np

from rlbounds import problems

from .job import Job, grid, on

CAR, PUCK = problems.mountain_car(), problems.puck_world()
SIMULATORS = {
    "MountainCar": (CAR, 10**5),
    "PuckWorld": (PUCK, 10**5),
    "Replacement": (problems.Replacement(), 10**5),
    "ActionGrid": (problems.discretise_actions(PUCK), 10**5),
    "GymSimulator": (problems.gym_simulator("MountainCar-v0", gamma=0.99), 2000),
}
SIZELESS = {
    "baird_star": {},
    "baird_star_setting": {},
    "build": {"name": "garnet", "rng": 0},
    "cliff_walk": {},
    "features_of": {"name": "baird_star"},
    "gym_simulator": {"source": "MountainCar-v0", "gamma": 0.99},
    "mountain_car": {},
    "names": {},
    "puck_world": {},
    "sutton_barto_episodic": {},
    "sutton_barto_gridworld": {},
    "two_state": {},
    "two_state_setting": {},
}


def job(name, scaled, size, arguments, power=1):
    """``arguments`` maps a size to the keyword arguments of the call."""
    return Job(
        f"problems.{name}", scaled, size, lambda n: partial(getattr(problems, name), **arguments(n)), power
    )


def side(cells):
    return round(cells**0.5)


def maze(cells):
    return {
        "size": side(cells),
        "walls": np.argwhere(np.random.default_rng(0).random([side(cells)] * 2) < 0.2),
    }


def transitions(simulator, n):
    action = 1 if hasattr(simulator, "n_actions") else simulator.action_high
    return partial(simulator.sample, simulator.sample_initial(n, rng=0), action, rng=0)


def coasting(simulator, **options):
    return {"simulator": simulator, "policy": lambda states: np.ones(len(states), int), "rng": 0, **options}


def cells_of(n):
    return partial(problems.discretise(CAR, 20, rng=0).cell, CAR.sample_initial(n, rng=0))


JOBS = [
    *(job(name, "", None, lambda _, given=given: given) for name, given in SIZELESS.items()),
    *(job(name, "states", 10**5, lambda n: {"states": n}) for name in ("chain_walk", "queue", "riverswim")),
    job("garnet", "states", 20_000, lambda n: {"states": n, "rng": 0}),
    job("garnet", "successors, 1,000 states", 100, lambda n: {"states": 1000, "branching": n, "rng": 0}),
    job("queue", "actions", 1000, lambda n: {"actions": n}),
    job("gridworld", "cells", 40_000, lambda n: {"size": side(n)}),
    job("gridworld", "cells, a fifth of them walls", 40_000, maze),
    job("hard_instance", "starts, 4 actions", 10**4, lambda n: {"starts": n, "actions": 4}),
    *(
        Job(f"problems.{name}.sample", "transitions", size, partial(transitions, simulator))
        for name, (simulator, size) in SIMULATORS.items()
    ),
    Job(
        "problems.Replacement.optimal_values",
        "states",
        10**6,
        on(partial(np.linspace, 0, 10), problems.Replacement().optimal_values),
    ),
    job("rollout", "episodes of 200 steps", 1000, lambda n: coasting(CAR, episodes=n, max_steps=200)),
    job("rollout", "steps", 2000, lambda n: coasting(CAR, max_steps=n)),
    job("rollout", "Gymnasium episodes", 10, lambda n: coasting(SIMULATORS["GymSimulator"][0], episodes=n)),
    job("discretise", "cells", 10**4, lambda n: {"simulator": CAR, "bins": side(n), "rng": 0}),
    job(
        "discretise",
        "samples, 400 cells",
        200,
        lambda n: {"simulator": CAR, "bins": 20, "samples": n, "rng": 0},
    ),
    Job("problems.Discretisation.cell", "states", 10**5, cells_of),
    job("discretise_actions", "actions", 10**4, lambda n: {"simulator": PUCK, "levels": side(n)}),
    job("bucket", "states, 50 buckets", 10**4, lambda n: {"mdp": grid(n), "buckets": 50, "rng": 0}),
]
