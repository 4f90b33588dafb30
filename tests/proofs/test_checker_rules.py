"""The weights and rules that the checker accepts are right, on random ones that no prover wrote."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import product

import numpy as np

from rlbounds.proofs.algebra.ratio import ONE, Ratio
from rlbounds.proofs.certificate.checker import Flaw, _Checker

S, A, GAMMA = 3, 2, 0.75
OPERATORS = ("backup", "q", "select")


def random_definitions(rng):
    """Random ones are offered, and the checker alone says which are well formed."""
    points = [{"kind": "optimal", "name": "", "policies": [], "of": None}]
    policies = [{"name": f"p{k}", "greedy_for": x} for k, x in enumerate([None, *rng.integers(5, size=2)])]
    point_range = {"low": [3, 4], "high": [3, 4], "ends": "[]"}
    checker = _Checker({"points": points, "policies": policies, "gamma": [3, 4], "range": point_range})
    while len(points) < 14:
        kind = str(rng.choice(["function", "q_function", "value", "value", *OPERATORS * 3]))
        name = f"x{len(points)}" * kind.endswith("function")
        of = int(rng.integers(min(len(points) + 1, 7))) if kind in OPERATORS else None
        cycle = rng.integers(3, size=rng.integers(4)).tolist()
        for turn in [cycle, cycle[1:] + cycle[:1]][: 1 + (kind == "value")]:
            points.append({"kind": kind, "name": name, "policies": turn, "of": of})
            try:
                checker.check_definitions()
            except Flaw:
                points.pop()
    return checker


def played_out(checker, rng):
    """An array for each point, from the definitions and NumPy alone."""
    P, R = rng.dirichlet(np.full(S, 0.2), (S, A)), rng.normal(size=(S, A))
    free, arrays = rng.dirichlet(np.ones(A), S), []

    def q(x):
        return x if x.ndim == 2 else R + GAMMA * P @ x

    def choose(k, x):
        if k is None:
            return q(x).max(axis=1)
        source = checker.policies[k]["greedy_for"]
        return (q(x) * (free if source is None else np.eye(A)[q(arrays[source]).argmax(axis=1)])).sum(axis=1)

    for point in checker.points:
        kind, cycle, x = point["kind"], point["policies"] or [None], np.zeros(S)
        if kind in ("optimal", "value"):
            for k in cycle[::-1] * (100 // len(cycle)):
                x = choose(k, x)
        elif point["of"] is None:
            x = rng.normal(3 * rng.normal(), 1, (S, A) if kind == "q_function" else S)
        else:
            x = q(arrays[point["of"]]) if kind == "q" else choose(cycle[0], arrays[point["of"]])
        arrays.append(x)
    return arrays


def test_a_weight_is_accepted_exactly_when_it_is_finite_and_never_negative():
    """Roots are at quarters, so the sign at the eighths is the whole story."""
    rng, accepted = np.random.default_rng(0), 0
    for _ in range(300):
        low, high = sorted(rng.choice(5, 2, replace=False).tolist())
        ends, weight = str(rng.choice(["[]", "[)", "(]", "()"])), Ratio([int(rng.integers(-2, 4))])
        for root in rng.integers(-1, 6, size=rng.integers(6)).tolist():
            factor = Ratio([-root, 4])
            weight *= (factor, factor * factor, ONE / factor)[rng.integers(3)]
        within = {"low": [low, 4], "high": [high, 4], "ends": ends}
        checker = _Checker({"points": [], "policies": [], "gamma": None, "range": within})
        eighths = range(2 * low + (ends[0] == "("), 2 * high + (ends[1] == "]"))
        expected = found = False
        with suppress(ValueError):  # a pole
            expected = all(weight(Fraction(k, 8)) >= 0 for k in eighths)
        with suppress(Flaw):
            found = checker.never_negative(checker.ratio(weight.integers()))
        assert found == expected, (weight, within)
        accepted += found
    assert 75 < accepted < 225


def test_accepted_rules_hold():
    tried = Counter()
    for rng in np.random.default_rng(0).spawn(50):
        checker = random_definitions(rng)
        arrays, found = played_out(checker, rng), {kind: [] for kind in OPERATORS}
        for kind, policy, x, y in product(OPERATORS, (None, 0, 1, 2), *[range(len(arrays))] * 2):
            if checker.is_image(kind, policy, x, y):
                found[kind].append((policy, x, y))
        for kind, images in found.items():
            for (f, x, fx), (g, y, gy) in product(images, repeat=2):
                step = {"kind": kind, "points": [fx, gy, x, y], "policies": [f, g]}
                with suppress(Flaw):
                    terms = checker.inequality(step | {"assumption": None, "flipped": []}).items()
                    total = sum(float(c.as_expr()) * (arrays[i] - arrays[j]).max() for (_, i, j), c in terms)
                    assert total <= 1e-9, (checker.points, checker.policies, step)
                    tried[kind] += 1
    assert min(tried[kind] for kind in OPERATORS) > 100
