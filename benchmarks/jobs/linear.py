"""Linear prediction: exact limits, least squares on samples, and their checks."""

from functools import partial

import numpy as np

import rlbounds as rb
from rlbounds.checks import linear as checks

from .job import Job, garnet, grid, with_features, with_policy

methods = rb.algorithms


def problem(mdp, dimension=8):
    """Features of norm at most 1, as T2 and T4 ask, and a policy with one reward in each state."""
    features = rb.features.fourier(mdp, dimension)
    return mdp, features / np.linalg.norm(features, axis=1).max(), np.zeros(mdp.n_states, int)


def by_states(call, *more, build=garnet, uniform=False, **options):
    def prepare(states):
        given = problem(build(states))
        weights = {"weights": np.ones(given[0].n_states)} if uniform else {}
        return partial(call, *given, *more, **weights, **options)

    return prepare


def by_length(call, **options):
    return lambda length: partial(call, *problem(garnet(100, gamma=0.5)), length, **options)


def by_policies(call, n):
    def prepare(policies):
        rng, actions = np.random.default_rng(11), round(policies**0.5)
        mdp = rb.MDP(rng.dirichlet([5, 5], (2, actions)), rng.random((2, actions)), gamma=0.5)
        return partial(call, mdp, [1, 2], n, iterations=5, trials=20, rng=0)

    return prepare


def by_features(dimension):
    return partial(methods.td_fixed_point, *problem(garnet(2_000), dimension), weights=np.ones(2_000))


def propagation(states):
    mdp, features, _ = problem(garnet(states))
    run = methods.lspi(mdp, features, 10**5, iterations=10, sampling="iid", rng=0)
    return partial(checks.check_residual_propagation, mdp, run)


def growth(dimension):
    return partial(methods.td_stability(*problem(garnet(200), dimension)).growth, 0.1)


LIMITS = "best_fit", "td_fixed_point", "residual_minimiser", "oblique_factor", "td_stability"
TRIALS = {"trials": 200, "rng": 0}
ALGORITHMS = [
    *((name, "states", 5_000, by_states(getattr(methods, name))) for name in LIMITS),
    ("td_fixed_point", "states, given weights", 10_000, by_states(methods.td_fixed_point, uniform=True)),
    ("td_fixed_point", "states, λ = ½", 5_000, by_states(methods.td_fixed_point, trace_decay=0.5)),
    ("td_fixed_point", "features", 50, by_features, 2),
    ("on_policy_weights", "states, Garnet", 1_000, with_policy(garnet, methods.on_policy_weights)),
    ("on_policy_weights", "states, grid", 2_500, with_policy(grid, methods.on_policy_weights), 2),
    ("Stability.growth", "features", 10, growth, 0),
    ("td_mean_path", "states, 1,000 steps", 5_000, by_states(methods.td_mean_path, 1_000, step_size=0.1)),
    ("td_mean_path", "steps", 100_000, by_length(methods.td_mean_path, step_size=0.1)),
    ("lstd", "states, a path of 10⁵", 10_000, by_states(methods.lstd, 10**5, rng=0)),
    ("lstd", "steps of a path", 10**6, by_length(methods.lstd, rng=0)),
    ("lstd", "independent samples", 10**6, by_length(methods.lstd, sampling="iid", rng=0), 0),
    ("sampled_brm", "states, n = 10⁹", 10_000, by_states(methods.sampled_brm, 10**9, uniform=True, rng=0)),
    ("sampled_brm", "samples", 10**6, by_length(methods.sampled_brm, rng=0), 0),
    *(
        (
            name,
            "states, n = 10⁵",
            1_000,
            with_features(garnet, partial(getattr(methods, name), n=10**5, rng=0)),
        )
        for name in ("lspi", "brm_pi", "lspi_q")
    ),
]
CHECKS = [
    ("check_td_limit", "states", 5_000, by_states(checks.check_td_limit)),
    ("check_oblique", "states", 5_000, by_states(checks.check_oblique, uniform=True)),
    ("check_mean_path", "states, 1,000 steps", 5_000, by_states(checks.check_mean_path, 1_000)),
    ("check_mean_path", "steps", 100_000, by_length(checks.check_mean_path)),
    ("check_iid_td", "steps, 200 runs", 5_000, by_length(checks.check_iid_td, rng=0)),
    ("check_iid_estimate", "states, 200 trials", 500, by_states(checks.check_iid_estimate, **TRIALS)),
    ("check_lstd_path", "states, 200 trials", 500, by_states(checks.check_lstd_path, 2_000, **TRIALS)),
    ("check_lstd_path", "steps, 200 trials", 10_000, by_length(checks.check_lstd_path, **TRIALS)),
    ("check_lstd", "states, to find n too small", 100, by_states(checks.check_lstd, 10**4), 3),
    (
        "check_sampled_brm",
        "states, 200 trials",
        100,
        by_states(checks.check_sampled_brm, build=partial(garnet, gamma=0.5), uniform=True, **TRIALS),
        3,
    ),
    ("check_lspi", "policies, to find n too small", 40, by_policies(checks.check_lspi, 10**4), 0),
    ("check_brm_pi", "policies", 40, by_policies(checks.check_brm_pi, None)),
    ("check_residual_propagation", "states", 1_000, propagation),
]
JOBS = [
    *(Job(f"algorithms.{name}", *rest) for name, *rest in ALGORITHMS),
    *(Job(f"checks.linear.{name}", *rest) for name, *rest in CHECKS),
]
