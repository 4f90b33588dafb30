"""Files, Gymnasium and guarantees from logs."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

import rlbounds as rb

from .job import SCRATCH, Job, garnet, grid, on

certify = partial(rb.certify, gamma=0.95, reward_range=(0, 1))


def named(states):
    mdp = garnet(states)
    return rb.MDP(mdp.P, mdp.R, gamma=mdp.gamma, states=[f"room {s}" for s in mdp.states], actions="NESW")


def model_file(suffix, states, build=garnet):
    path = Path(SCRATCH.name, f"model{suffix}")
    if suffix == ".parquet":
        pd.read_csv(model_file(".csv", states, build)).to_parquet(path)
    else:
        rb.save(build(states), path)
    return path


def log(rows, states=1000):
    return rb.offline.simulate_log(garnet(states), rows, rng=0)


def log_frame(rows):
    """With noisy rewards, which are the usual kind and the longest to read."""
    frame = log(rows).to_frame()
    return frame.assign(reward=frame.reward * np.random.default_rng(1).random(rows))


def log_file(suffix, rows):
    path = Path(SCRATCH.name, f"log{suffix}")
    if suffix == ".parquet":
        log_frame(rows).to_parquet(path)
    else:
        pyarrow.csv.write_csv(pa.table(log_frame(rows)), path)
    return path


def lake(states):
    options = {"desc": generate_random_map(round(states**0.5), p=0.95, seed=0)}
    return partial(rb.from_gymnasium, "FrozenLake-v1", gamma=0.99, **options)


def saving(suffix, build):
    return on(build, lambda mdp: rb.save(mdp, Path(SCRATCH.name, f"saved{suffix}")))


def well_tried(states):
    """Every pair is tried often enough for pooling, which takes a solve for each state."""
    return rb.offline.sample_log(grid(states), 2000, rng=0)


def even_log(states):
    return rb.offline.sample_log(garnet(states), 50, rng=0)


def with_support(states):
    return partial(certify, even_log(states), support=garnet(states))


def with_given_policy(states):
    return partial(certify, even_log(states), policy=rb.policies.uniform(garnet(states)))


def from_certificate(use):
    """A certificate keeps what it has worked out, so each call gets a fresh copy."""
    return on(lambda states: certify(even_log(states)), lambda cert: use(replace(cert)))


load = partial(rb.load, gamma=0.95)
JOBS = [
    Job("save", "states, .npz", 50_000, saving(".npz", garnet)),
    Job("save", "states, .csv", 10_000, saving(".csv", garnet)),
    Job("save", "named states, .csv", 10_000, saving(".csv", named)),
    Job("load", "states, .npz", 50_000, on(partial(model_file, ".npz"), load)),
    Job("load", "states, .csv", 10_000, on(partial(model_file, ".csv"), load)),
    Job("load", "named states, .csv", 10_000, on(partial(model_file, ".csv", build=named), load)),
    Job("load", "states, .parquet", 10_000, on(partial(model_file, ".parquet"), load)),
    Job("from_gymnasium", "states", 2500, lake),
    Job("load_transitions", "rows, .csv", 500_000, on(partial(log_file, ".csv"), rb.load_transitions)),
    Job(
        "load_transitions", "rows, .parquet", 500_000, on(partial(log_file, ".parquet"), rb.load_transitions)
    ),
    Job("load_transitions", "rows, DataFrame", 500_000, on(log_frame, rb.load_transitions)),
    Job("offline.Transitions.to_frame", "rows", 500_000, on(log, rb.offline.Transitions.to_frame)),
    Job(
        "offline.simulate_log",
        "steps",
        500_000,
        lambda n: partial(rb.offline.simulate_log, garnet(1000), n, rng=0),
    ),
    Job(
        "offline.simulate_log",
        "states",
        10_000,
        on(garnet, partial(rb.offline.simulate_log, steps=100_000, rng=0)),
    ),
    Job(
        "offline.sample_log",
        "samples a pair",
        1000,
        lambda n: partial(rb.offline.sample_log, garnet(100), n, rng=0),
    ),
    Job("offline.sample_log", "states", 2000, on(garnet, partial(rb.offline.sample_log, samples=50, rng=0))),
    Job("certify", "rows", 500_000, on(lambda rows: rb.load_transitions(log_frame(rows)), certify)),
    Job("certify", "states", 1000, on(even_log, certify)),
    Job("certify", "states, with a policy", 1000, with_given_policy),
    Job("certify", "states, with a support", 1000, with_support),
    Job(
        "certify", "states, pooled", 14, lambda states: partial(certify, well_tried(max(states, 4))), power=2
    ),
    Job("offline.Certificate.to_frame", "states", 1000, from_certificate(lambda cert: cert.to_frame())),
    Job("offline.Certificate.uncertainty", "states", 1000, from_certificate(lambda cert: cert.uncertainty)),
    Job("offline.Certificate.worst_case", "states", 1000, from_certificate(lambda cert: cert.worst_case)),
    Job("offline.Certificate.forecast", "states", 300, from_certificate(lambda cert: cert.forecast())),
]
