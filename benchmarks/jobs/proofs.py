"""The prover, and the search for counterexamples."""

from functools import partial
from operator import attrgetter, methodcaller
from pathlib import Path

import numpy as np

import rlbounds as rb

from .job import SCRATCH, Job, garnet, on

FILE = Path(SCRATCH.name) / "proof.json"


def loop(name, **given):
    return lambda iterations: rb.proofs.theorem(name, iterations=iterations, **given)


def described(iterations):
    """AVI with errors of bounded span. Unlike distances, spans need the linear programme."""
    a = rb.proofs.Analysis()
    v = a.function()
    a.assume(a.distance(v, a.optimal) <= 1)
    for _ in range(iterations):
        before, v = v, a.function()
        a.assume(a.span(v, a.T(before)) <= a.parameter("error"))
    return a, a.loss(a.greedy(v))


def solved(iterations):
    a, goal = described(iterations)
    return partial(a.worst_case, goal)


def saved(iterations):
    proof(iterations).save(FILE)
    return FILE


def explained(states, iterations=5, exact=False):
    mdp, rng = garnet(states), np.random.default_rng(0)
    iterates = {f"V_{k}": rng.random(mdp.n_states).round(3) for k in range(iterations + 1)}
    return partial(avi(iterations).explain, mdp, iterates, exact=exact)


def greedy_claim(share):
    def claim(case):
        error = abs(case.values - case.optimal_values).max()
        return case.loss(case.greedy(case.values)), share * 2 * case.gamma * error / (1 - case.gamma)

    return claim


def search(share=1, **settings):
    return partial(rb.falsify, greedy_claim(share), rng=0, **settings)


def proof(iterations):
    return avi(iterations).proof


avi = loop("avi_loss")
JOBS = [
    Job("proofs.Analysis", "iterations described", 14, on(int, described)),
    Job("proofs.Analysis.worst_case", "iterations, with spans", 10, solved, 2),
    Job("proofs.theorem", "iterations of AVI", 14, on(int, avi), 3),
    Job("proofs.theorem", "iterations of AVI, γ = 0.9", 14, on(int, loop("avi_loss", gamma=0.9)), 3),
    Job("proofs.theorem", "iterations of VI", 14, on(int, loop("vi_error")), 3),
    Job("proofs.theorem", "iterations of API", 9, on(int, loop("api_loss")), 3),
    Job("proofs.WorstCase.at", "iterations", 14, on(avi, methodcaller("at", gamma=0.9, error=1)), 3),
    Job(
        "proofs.WorstCase.best_everywhere",
        "iterations",
        14,
        on(avi, lambda worst: rb.proofs.WorstCase(worst.statement, worst.proof).best_everywhere),  # uncached
        3,
    ),
    Job(
        "proofs.WorstCase.witness",
        "iterations",
        10,
        on(loop("avi_loss", gamma=0.9, error=1, initial_error=1), methodcaller("witness")),
        2,
    ),
    Job("proofs.WorstCase.explain", "states", 10_000, explained),
    Job("proofs.WorstCase.explain", "iterations", 14, partial(explained, 100)),
    Job("proofs.WorstCase.explain", "states, exact", 20, partial(explained, exact=True), 3),
    Job("proofs.Explanation.parts", "iterations", 14, on(lambda k: explained(100, k)(), attrgetter("parts"))),
    *(
        Job(f"proofs.Proof.{method}", "iterations", 14, on(proof, methodcaller(method, *arguments)), 2)
        for method, *arguments in [["verify"], ["flaw"], ["latex"], ["to_json"], ["save", FILE]]
    ),
    Job(
        "proofs.Proof.from_json",
        "iterations",
        14,
        on(lambda k: proof(k).to_json(), rb.proofs.Proof.from_json),
        2,
    ),
    Job("proofs.Proof.load", "iterations", 14, on(saved, rb.proofs.Proof.load), 2),
    Job("falsify", "evaluations, true claim", 300, lambda size: search(evaluations=size)),
    Job(
        "falsify",
        "entries of P, 300 evaluations",
        180,
        lambda size: search(states=round((size / 2) ** 0.5), evaluations=300),
    ),
    Job(
        "falsify",
        "evaluations allowed, refuted and shrunk",
        5000,
        lambda size: search(0.5, evaluations=size),
        0,
    ),
]
