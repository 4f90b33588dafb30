"""Supervised learners, complexities, posteriors and exact tails."""

from functools import partial

import numpy as np

from rlbounds import pac

from .job import Job, on

EXAMPLES = 10_000


def table(hypotheses):
    return np.random.default_rng(0).integers(2, size=(hypotheses, 100))


def task(points, kind=pac.Intervals, **options):
    members = kind(points)
    x = np.arange(members.points) / members.points
    return pac.FiniteTask(members, (x > 0.2) & (x < 0.7), noise=0.1, **options)


def learning(build):
    return on(build, lambda given: given.learn(EXAMPLES, rng=0))


def on_sample(call, **options):
    return lambda points: partial(call, given := task(points), given.sample(EXAMPLES, rng=0), **options)


def by_examples(given):
    return lambda n: partial(given.learn, n, rng=0)


def conjunction(bits):
    return pac.Conjunction(np.arange(bits) < 2)


def task_jobs():
    for kind in (pac.Thresholds, pac.Intervals, pac.Histograms):
        yield Job(f"pac.{kind.__name__}", "points, learned", 10_000, learning(partial(task, kind=kind)))
    listed = partial(task, kind=lambda hypotheses: pac.Table(table(hypotheses)))
    yield Job("pac.Table", "hypotheses", 10_000, on(table, pac.Table))
    yield Job("pac.Table", "hypotheses, learned", 10_000, learning(listed))
    yield Job(
        "pac.Table.of_conjunctions", "6 variables", None, lambda _: partial(pac.Table.of_conjunctions, 6)
    )
    yield Job("pac.FiniteTask", "points", 10_000, on(int, task))
    yield Job("pac.FiniteTask.learn", "points, worst ties", 10_000, learning(partial(task, ties="worst")))
    yield Job(
        "pac.FiniteTask.sample", "points", 10_000, on(task, lambda given: given.sample(EXAMPLES, rng=0))
    )
    yield Job("pac.FiniteTask.risk", "points", 10_000, on(task, lambda given: given.risk(given.best)))
    for method in ("fit", "uniform_deviation"):
        yield Job(f"pac.FiniteTask.{method}", "points", 10_000, on_sample(getattr(pac.FiniteTask, method)))
    yield Job("pac.Conjunction", "bits", 10_000, on(int, conjunction))
    yield Job("pac.Conjunction.learn", "bits", 10_000, learning(conjunction))
    for given in (task(100), conjunction(100), pac.UnitThreshold(), pac.UnitInterval()):
        yield Job(f"pac.{type(given).__name__}.learn", "examples", 10**6, by_examples(given), 0)


def capacity_jobs():
    yield Job("pac.rademacher", "points", 1000, on(task, partial(pac.rademacher, n=EXAMPLES, rng=0)))
    yield Job(
        "pac.rademacher", "draws", 1000, lambda k: partial(pac.rademacher, task(100), 1000, draws=k, rng=0)
    )
    yield Job("pac.empirical_rademacher", "points", 1000, on_sample(pac.empirical_rademacher, rng=0))
    yield Job("pac.gibbs_posterior", "points", 10_000, on_sample(pac.gibbs_posterior))
    yield Job("pac.tightest_posterior", "points", 1000, on_sample(pac.tightest_posterior, delta=0.05))


def tail_jobs():
    tails = {
        "binomial_tail": {"mean": 0.3},
        "binomial_tail_one_sided": {"mean": 0.3},
        "kolmogorov_tail": {},
        "kolmogorov_tail_one_sided": {},
    }
    for name, options in tails.items():
        tail = partial(getattr(pac, name), **options)
        curve = on(partial(np.linspace, 0, 0.5), lambda t, tail=tail: tail(n=100, deviation=t))
        yield Job(f"pac.{name}", "deviations", 100, curve)
        by_draws = on(int, lambda n, tail=tail: tail(n=n, deviation=n**-0.5))
        yield Job(f"pac.{name}", "draws", 10_000, by_draws, 1 if name == "kolmogorov_tail_one_sided" else 0)
    tail = partial(pac.multinomial_tail, deviation=0.1, chances=[0.2, 0.3, 0.5])
    yield Job("pac.multinomial_tail", "draws of 3 outcomes", 100, lambda n: partial(tail, n=n), 2)


JOBS = [*task_jobs(), *capacity_jobs(), *tail_jobs()]
