"""Learners on trajectories, networks and sequence generation."""

from functools import partial

import numpy as np

import rlbounds as rb
from rlbounds.checks.neural import check_neural_fqi, check_neural_q_learning

from .job import Job, garnet, on

algorithms = rb.algorithms
CAR = rb.problems.mountain_car(gamma=1)


def learner(name, states, steps, features=False, **options):
    mdp = garnet(states)
    given = [rb.policies.uniform(mdp)] if name in ("td", "monte_carlo") else []
    given += [rb.features.fourier(mdp, 8)] if features else []
    return partial(getattr(algorithms, name), mdp, *given, steps=steps, rng=0, **options)


def by_steps(name, size, setting="", **options):
    return Job(f"algorithms.{name}", f"steps{setting}", size, partial(learner, name, 100, **options))


def by_states(name, size, steps, setting="", **options):
    scaled = f"states, {steps:,} steps{setting}"
    return Job(f"algorithms.{name}", scaled, size, partial(learner, name, steps=steps, **options))


def drive(simulator, steps):
    return algorithms.sarsa(simulator, steps=steps, rng=0)


def read_tiles(n):
    return partial(drive(CAR, 1000).q_values, CAR.sample_initial(n, rng=0))


def points(n):
    x = np.random.default_rng(0).random((n, 4))
    return x, np.sin(x.sum(axis=1))


def regressor(steps=1000):
    return algorithms.ReluRegressor(steps=steps, random_state=0)


def fitted_check(iterations):
    mdp = garnet(20)
    return partial(check_neural_fqi, mdp, rb.features.tabular(mdp), iterations, rng=0)


def rate_check(steps):
    return partial(check_neural_q_learning, garnet(10), steps=[steps // 16, steps // 4, steps], rng=0)


def oracle(length=10, rng=0):
    return algorithms.SequenceNetwork(10, length, sharpness=2, rng=rng)


def sample(n, length=10):
    return oracle(length).sample(n, rng=1)


def trainer(name, iterations, length=10):
    data = sample(1000, length)
    target = algorithms.Bleu(data) if name == "sequence_reinforce" else data
    return partial(getattr(algorithms, name), oracle(length, rng=1), target, iterations, rng=0)


def with_sample(call):
    return lambda n: partial(call, sample(n))


TRAINERS = {"sequence_mle": 500, "scheduled_sampling": 200, "sequence_reinforce": 50, "seqgan": 50}
ORACLE, BLEU, JUDGE = oracle(), algorithms.Bleu(sample(1000)), algorithms.NgramDiscriminator(10)

JOBS = [
    *(
        job
        for name in ("td", "monte_carlo", "q_learning", "sarsa", "monte_carlo_control")
        for job in (
            by_steps(name, 10**6),
            by_steps(name, 10**6, ", 8 features", features=True),
            by_states(name, 10**4, 10**4),
        )
    ),
    *(by_steps(name, 10**6, ", λ = 0.9", trace_decay=0.9) for name in ("td", "sarsa")),
    *(by_steps(name, 10**6, ", n = 8", n=8) for name in ("td", "sarsa")),
    by_states("q_learning", 10**4, 10**4, ", 8 features", features=True),
    Job(
        "algorithms.q_learning",
        "runs of 1,000 steps",
        1000,
        lambda n: learner("q_learning", 100, 1000, runs=n),
    ),
    Job("algorithms.sarsa", "steps of mountain car", 500_000, lambda n: partial(drive, CAR, n)),
    Job(
        "algorithms.sarsa",
        "steps of Gymnasium's car",
        1000,
        lambda n: partial(drive, rb.problems.gym_simulator("MountainCar-v0", gamma=1), n),
    ),
    Job("algorithms.TileCodedRuns.q_values", "states", 10**5, read_tiles),
    Job("algorithms.sarsa_fixed_point", "states", 5000, on(garnet, algorithms.sarsa_fixed_point)),
    Job("algorithms.Schedule", "times", 10**6, on(np.arange, algorithms.Schedule.polynomial(0.7))),
    by_steps("neural_q_learning", 10**4),
    by_states("neural_q_learning", 200, 1000),
    Job("algorithms.ReluRegressor.fit", "points", 10**4, lambda n: partial(regressor().fit, *points(n))),
    Job("algorithms.ReluRegressor.fit", "steps", 1000, lambda n: partial(regressor(n).fit, *points(1000))),
    Job(
        "algorithms.ReluRegressor.predict",
        "points",
        10**5,
        lambda n: partial(regressor().fit(*points(1000)).predict, points(n)[0]),
    ),
    Job("checks.neural.check_neural_fqi", "iterations", 10, fitted_check),
    Job("checks.neural.check_neural_q_learning", "steps", 1600, rate_check),
    Job(
        "algorithms.SequenceModel",
        "tokens, memory 1",
        200,
        lambda n: partial(algorithms.SequenceModel, np.zeros((n + 1, n)), 10),
        power=2,
    ),
    Job(
        "algorithms.SequenceNetwork",
        "tokens, memory 1",
        200,
        lambda n: partial(algorithms.SequenceNetwork, n, 10, memory=1, rng=0),
        power=2,
    ),
    Job("algorithms.SequenceModel.sample", "sequences", 10**5, lambda n: partial(ORACLE.sample, n, rng=0)),
    Job("algorithms.SequenceModel.log_likelihood", "sequences", 10**5, with_sample(ORACLE.log_likelihood)),
    Job(
        "algorithms.sequence_scores",
        "tokens in a sequence",
        1000,
        lambda n: partial(algorithms.sequence_scores, oracle(n, rng=1), oracle(n)),
    ),
    Job(
        "algorithms.prefix_values",
        "sequences",
        1000,
        with_sample(partial(algorithms.prefix_values, ORACLE, BLEU, rng=0)),
    ),
    Job("algorithms.Bleu", "references", 10**4, with_sample(algorithms.Bleu)),
    Job("algorithms.Bleu", "sequences scored", 10**4, with_sample(BLEU)),
    Job(
        "algorithms.NgramDiscriminator.update",
        "sequences",
        10**4,
        with_sample(lambda y: JUDGE.update(y, y[:, ::-1])),
    ),
    *(
        Job(f"algorithms.{name}", "iterations", size, partial(trainer, name))
        for name, size in TRAINERS.items()
    ),
    Job("algorithms.seqgan", "tokens in a sequence, 1 iteration", 30, partial(trainer, "seqgan", 1), power=2),
]
