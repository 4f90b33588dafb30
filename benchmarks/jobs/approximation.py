"""Features, projections, approximate and fitted dynamic programming, and planning from samples."""

from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeRegressor

import rlbounds as rb
from rlbounds.approximation import FiniteClass, GridTables, Projection, bases
from rlbounds.checks import fitted

from .job import Job, garnet, grid, on, with_features

ALGORITHMS = rb.algorithms
REPLACEMENT = rb.problems.Replacement()
REPEATS = {"iterations": 3, "trials": 10, "rng": 0, "workers": 1, "progress": False}
LEVELS = GridTables(0, 20, 1001)


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def points(size):
    return np.random.default_rng(0).random((size, 2))


def cosines(states):
    return rb.features.fourier(garnet(states), 8)


def quartic(wear):
    return bases.polynomial(wear / 10, 4)


def setting(call, name, states=100, **options):
    """The size is the argument so named, on a fixed model with features."""
    return lambda size: partial(call, garnet(states), cosines(states), **{name: size}, **options)


def projecting(norm, features=cosines, method="__call__"):
    """The object is new each time, since a used one would remember the answer."""

    def call(matrix, target):
        return getattr(Projection(matrix, norm), method)(target)

    return lambda size: partial(call, features(size), normal(size).cumsum())


def cells(states):
    return rb.features.aggregation(garnet(states))


def fitted_run(states):
    return ALGORITHMS.fvi(garnet(states), cosines(states), rng=0)


def simulated(method, **options):
    def prepare(size):
        run = ALGORITHMS.fvi(REPLACEMENT, quartic, 3, rng=0)
        return partial(getattr(run, method), np.linspace(0, 10, size), **options)

    return prepare


def listed(members):
    return FiniteClass(10 + normal(members, 100, 4))


def feature_jobs():
    for name in ("default", "aggregation", "grid", "polynomial", "fourier", "haar", "radial", "tiles"):
        yield Job(f"features.{name}", "states of a grid", 10_000, on(grid, getattr(rb.features, name)))
    yield Job("features.random", "states of a grid", 10_000, on(grid, partial(rb.features.random, rng=0)))
    yield Job(
        "features.parse", "states of a grid", 10_000, on(grid, lambda x: rb.features.parse(x, "haar:8"))
    )
    yield Job("features.tabular", "states", 300, on(garnet, rb.features.tabular), 2)
    for name in ("aggregation", "fourier", "haar"):
        family = getattr(rb.features, name)
        yield Job(f"features.{name}", "columns", 100, lambda d, f=family: partial(f, grid(2500), d))
    yield Job("features.TileCoding.active", "points", 100_000, on(points, rb.features.TileCoding().active))
    sizes = {"grid": [4], "tiles": [2, 4], "radial": [3], "polynomial": [3], "fourier": [8], "haar": [8]}
    for name, rest in sizes.items():
        basis = on(points, lambda x, name=name, rest=rest: getattr(bases, name)(x, *rest))
        yield Job(f"approximation.bases.{name}", "points", 10_000, basis)
    yield Job("approximation.bases.Box.around", "points", 10_000, on(points, bases.Box.around))
    yield Job("approximation.bases.Box.unit", "points", 10_000, on(points, bases.Box([0, 0], [2, 2]).unit))


def projection_jobs():
    name = "approximation.Projection"
    for norm, size in (("sup", 10_000), ("l2", 10_000), ("l1", 1000)):
        yield Job(name, f"states, {norm} norm", size, projecting(norm))
        yield Job(name, f"states in cells, {norm} norm", 10_000, projecting(norm, cells))
    yield Job(name, "features, l2 norm", 50, on(partial(normal, 2000), partial(Projection, norm="l2")), 2)
    for method in ("fit", "distance"):
        yield Job(f"{name}.{method}", "states", 10_000, projecting("sup", method=method))
    gain = on(cosines, lambda matrix: Projection(matrix, "l2").sup_norm_gain)
    yield Job(f"{name}.sup_norm_gain", "states", 2000, gain, 2)
    yield Job("approximation.FiniteClass", "members", 1000, on(lambda h: normal(h, 100, 4), FiniteClass))
    yield Job("approximation.GridTables.nearest", "entries", 100_000, on(normal, LEVELS.nearest))


def known_model_jobs():
    for name in ("avi", "modified_pi", "api", "alp"):
        yield Job(f"algorithms.{name}", "states", 1000, with_features(garnet, getattr(ALGORITHMS, name)))
    for name in ("avi", "modified_pi", "api"):
        yield Job(f"algorithms.{name}", "iterations", 200, setting(getattr(ALGORITHMS, name), "iterations"))
    yield Job("algorithms.modified_pi", "steps", 100, setting(ALGORITHMS.modified_pi, "steps"))
    brm = ALGORITHMS.brm
    yield Job("algorithms.brm", "states, local", 1000, with_features(garnet, partial(brm, method="local")))
    with_two = on(garnet, lambda mdp: brm(mdp, rb.features.fourier(mdp, 2)))
    yield Job("algorithms.brm", "states, global with 2 features", 100, with_two)
    one_policy = with_features(garnet, lambda mdp, matrix: brm(mdp, matrix, rb.policies.uniform(mdp)))
    yield Job("algorithms.brm", "states, one policy", 300, one_policy)


def fitted_jobs():
    fvi, fqi = (partial(call, rng=0) for call in (ALGORITHMS.fvi, ALGORITHMS.fqi))
    tree = DecisionTreeRegressor(max_depth=5)
    for name, call, size in (("fvi", fvi, "states"), ("fqi", fqi, "samples")):
        name = f"algorithms.{name}"
        yield Job(name, "states of the model", 1000, with_features(garnet, call))
        yield Job(name, "iterations", 100, setting(call, "iterations"))
        for what, options in (("least squares", {"features": quartic}), ("a tree", {"regressor": tree})):
            run = partial(call, REPLACEMENT, **options)
            yield Job(
                name, f"draws from a simulator, {what}", 1000, lambda n, f=run, x=size: partial(f, **{x: n})
            )
    yield Job("algorithms.fvi", "sampled states", 10_000, setting(fvi, "states"))
    yield Job("algorithms.fvi", "next states", 10_000, setting(fvi, "next_states"), 0)
    yield Job("algorithms.fqi", "samples", 10**7, setting(fqi, "samples"), 0)
    small = garnet(100)
    in_class = on(listed, lambda members: fqi(small, regressor=members))
    yield Job("algorithms.fqi", "members of a finite class", 1000, in_class)
    for method in ("bellman_errors", "noise_free"):
        call = getattr(ALGORITHMS.FittedRun, method)
        yield Job(f"algorithms.FittedRun.{method}", "states", 1000, on(fitted_run, call))
    yield Job("algorithms.SimulatedRun.values", "states", 10_000, simulated("values"))
    yield Job("algorithms.SimulatedRun.policy", "states", 1000, simulated("policy", rng=0))


def generative_jobs():
    plug_in, learn = (
        partial(call, rng=0) for call in (ALGORITHMS.plug_in, ALGORITHMS.synchronous_q_learning)
    )
    planning = {
        "plug_in": lambda mdp: plug_in(mdp, 1000),
        "Planner": ALGORITHMS.Planner,
        "empirical_model": lambda mdp: ALGORITHMS.empirical_model(mdp, 1000, rng=0),
        "synchronous_q_learning": lambda mdp: learn(mdp, 100),
    }
    for name, call in planning.items():
        yield Job(f"algorithms.{name}", "states", 1000, on(garnet, call))
    yield Job("algorithms.plug_in", "runs", 1000, lambda runs: partial(plug_in, garnet(20), 1000, runs=runs))
    yield Job("algorithms.plug_in", "samples", 10**6, lambda n: partial(plug_in, garnet(100), n), 0)
    yield Job(
        "algorithms.synchronous_q_learning", "iterations", 10_000, lambda k: partial(learn, garnet(100), k)
    )


def check_jobs():
    draws = {"states": 5000, "next_states": 100}
    checks = {
        "check_linear_fvi": with_features(garnet, partial(fitted.check_linear_fvi, **draws, **REPEATS)),
        "check_linear_fqi": with_features(garnet, partial(fitted.check_linear_fqi, samples=10**6, **REPEATS)),
        "check_bounded_fvi": on(
            garnet, partial(fitted.check_bounded_fvi, functions=LEVELS, **draws, **REPEATS)
        ),
        "WeightedSpan": on(fitted_run, fitted.WeightedSpan),
        "WeightedSpan.misses": lambda size: partial(fitted.WeightedSpan(run := fitted_run(size)).misses, run),
        "split_error": on(fitted_run, fitted.split_error),
    }
    for name, prepare in checks.items():
        yield Job(f"checks.fitted.{name}", "states", 1000, prepare)
    name, check = "checks.fitted.check_finite_fqi", partial(fitted.check_finite_fqi, samples=10**6, **REPEATS)
    yield Job(name, "states", 100, on(garnet, partial(check, functions=LEVELS)), 2)
    yield Job(name, "members", 100, on(listed, partial(check, garnet(100))), 2)


JOBS = [
    *feature_jobs(),
    *projection_jobs(),
    *known_model_jobs(),
    *fitted_jobs(),
    *generative_jobs(),
    *check_jobs(),
]
