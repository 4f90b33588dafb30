"""The checker. To trust a proof, you need to read only this file.

It imports nothing of the prover, and computes in SymPy's exact arithmetic. It reads the proof's JSON
document, whose types, words and positions ``document.read`` has found to be in range.
With d(i, j) = max(x_i − x_j), it rebuilds each step from the definitions as "sum of c·d(i, j) ≤ amount", and
confirms that the steps, with weights that are never negative, add up to the goal and to the bound.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise, product
from typing import Any

import sympy

FIELD, SYMBOL = sympy.field("gamma", sympy.ZZ)
Sum = dict[tuple[Any, ...], Any]
"""Coefficients of ("d", i, j) and of ("amount", parameter, …). As an inequality, it is at most 0."""


class Flaw(Exception):
    pass


def find_flaw(document: dict[str, Any]) -> str | None:
    """The first thing that is wrong, or None."""
    try:
        _Checker(document).check()
    except Flaw as flaw:
        return str(flaw)
    return None


def _require(condition: object, flaw: str) -> None:
    if not condition:
        raise Flaw(flaw)


def _total(*parts: tuple[Any, Sum]) -> Sum:
    total: Sum = defaultdict(lambda: FIELD.zero)
    for weight, part in parts:
        for key, c in part.items():
            total[key] += weight * c
    return {key: c for key, c in total.items() if c}


class _Checker:
    def __init__(self, document: dict[str, Any]) -> None:
        self.document, self.points, self.policies = document, document["points"], document["policies"]
        self.low, self.high = (sympy.Rational(*document["range"][end]) for end in ("low", "high"))
        ends = document["range"]["ends"]
        self.left_out = [x for x, end in zip((self.low, self.high), ends, strict=True) if end in "()"]
        self.gamma = SYMBOL if document["gamma"] is None else FIELD(sympy.Rational(*document["gamma"]))

    def check(self) -> None:
        document, low, high = self.document, self.low, self.high
        _require(0 <= low <= high <= 1 and (high < 1 or 1 in self.left_out), "gamma must stay in [0, 1)")
        _require(low < high or not self.left_out, "the range of gamma is empty")
        _require(
            self.gamma in (SYMBOL, FIELD(low)) and (low < high) == (self.gamma == SYMBOL),
            "the range does not fit gamma",
        )
        self.check_definitions()
        goal, cases = document["goal"], document["cases"]
        sides = product((False, True), repeat=sum(gap["kind"] == "distance" for gap in goal["gaps"]))
        _require([tuple(case["flipped"]) for case in cases] == list(sides), "the cases do not cover the goal")
        bounds, proved = [self.amount(bound) for bound in document["bounds"]], []
        for case in cases:
            parts = []
            for number, step in enumerate(case["steps"], 1):
                try:
                    weight = self.ratio(step["weight"])
                    _require(
                        self.never_negative(weight), "its weight is negative for some gamma in the range"
                    )
                    parts.append((weight, self.inequality(step)))
                except Flaw as flaw:
                    raise Flaw(f"step {number}: {flaw}") from None
            proved.append(self.amount(case["bound"]))
            claim = _total((1, self.form(goal, case["flipped"])), (-1, proved[-1]))
            _require(_total(*parts) == claim, "the steps do not add up to the goal and its bound")
            margins = (_total((1, bound), (-1, proved[-1])).values() for bound in bounds)
            _require(
                any(all(map(self.never_negative, m)) for m in margins), "a case exceeds the stated bound"
            )
        _require(all(bound in proved for bound in bounds), "the stated bound is not the one that is proved")

    def check_definitions(self) -> None:
        """Each is well typed and rests on earlier ones, so that it means something in every MDP."""
        for i, point in enumerate(self.points):
            kind, of, policies = point["kind"], point["of"], point["policies"]
            named = kind in ("function", "q_function")
            fits = (kind == "optimal") == (i == 0) and named == bool(point["name"])
            if kind in ("backup", "q", "select"):
                fits &= of is not None and of < i and self.is_q(of) == (kind == "select")
                fits &= len(policies) <= (kind != "q")
            else:
                fits &= of is None and bool(policies) == (kind == "value")
            fits &= all((self.policies[k]["greedy_for"] or 0) < i for k in policies)
            _require(fits and point not in self.points[:i], f"definition {i} is not well formed")
        _require(all(policy["name"] for policy in self.policies), "a policy has no name")
        names = [item["name"] for item in self.points + self.policies if item["name"]]
        _require(len(set(names)) == len(names), "two definitions share a name")

    def is_q(self, i: int) -> bool:
        return self.points[i]["kind"] in ("q_function", "q")

    def is_image(self, kind: str, policy: int | None, x: int, y: int) -> bool:
        """Whether the definitions make y this operator's result on x."""
        source, result, own = self.points[x], self.points[y], [] if policy is None else [policy]
        if (result["kind"], result["policies"], result["of"]) == (kind, own, x):
            return True
        if kind == "backup" and policy is None:
            return x == y == 0  # TV* = V*
        if kind == "backup" and source["kind"] == result["kind"] == "value":
            first, *rest = result["policies"]
            if first == policy and source["policies"] == [*rest, first]:  # T^π V^π = V^π
                return True
        if kind == "select" and source["kind"] == "q" and self.is_image("backup", policy, source["of"], y):
            return True
        greedy = kind != "q" and policy is not None and self.policies[policy]["greedy_for"] == x
        return greedy and self.is_image(kind, None, x, y)

    def inequality(self, step: dict[str, Any]) -> Sum:
        kind, points, policies = step["kind"], step["points"], step["policies"]
        if kind == "assumption":
            _require(step["assumption"] is not None and not points and not policies, "it names no assumption")
            return self.form(self.document["assumptions"][step["assumption"]], step["flipped"])
        _require(step["assumption"] is None and not step["flipped"], "it mixes a rule with an assumption")
        if kind == "triangle":
            _require(len(points) > 2 and not policies, "a triangle rule takes three or more points")
            return _total(
                (1, self.d(points[0], points[-1])), *((-1, self.d(*link)) for link in pairwise(points))
            )
        _require(len(points) == 4 and len(policies) == 2, "a contraction takes four points and two operators")
        (fx, gy, x, y), (f, g) = points, policies
        _require(g is None or g == f, "the second operator may be below the first")
        _require(
            self.is_image(kind, f, x, fx) and self.is_image(kind, g, y, gy),
            "it does not follow from the definitions",
        )
        return _total((1, self.d(fx, gy)), (-1 if kind == "select" else -self.gamma, self.d(x, y)))

    def d(self, i: int, j: int) -> Sum:
        _require(self.is_q(i) == self.is_q(j), "it compares a Q-function with a function of states")
        return {} if i == j else {("d", i, j): FIELD.one}

    def form(self, form: dict[str, Any], flipped: list[bool]) -> Sum:
        """One linear reading. The form is the largest of these, since no distance has a negative weight."""
        _require(
            len(flipped) == sum(gap["kind"] == "distance" for gap in form["gaps"]), "a distance has no side"
        )
        flips, parts = iter(flipped), [(-FIELD.one, self.amount(form["limit"]))]
        for gap in form["gaps"]:
            c, i, j = self.ratio(gap["coefficient"]), gap["left"], gap["right"]
            if gap["kind"] == "distance":
                _require(self.never_negative(c), "a distance has a negative coefficient")
                i, j = (j, i) if next(flips) else (i, j)
            parts += [(c, self.d(i, j)), (c * int(gap["kind"] == "span"), self.d(j, i))]
        return _total(*parts)

    def amount(self, terms: list[dict[str, Any]]) -> Sum:
        return _total(
            *((self.ratio(t["coefficient"]), {("amount", *sorted(t["of"])): FIELD.one}) for t in terms)
        )

    def ratio(self, coefficients: list[list[int]]) -> Any:
        top, bottom = (FIELD.ring.from_list(part[::-1]) for part in coefficients)
        _require(self.gamma == SYMBOL or (top.is_ground and bottom.is_ground), "gamma is a number here")
        _require(
            self.roots(bottom, self.left_out) == 0, "a coefficient is infinite for some gamma in the range"
        )
        return FIELD(top) / FIELD(bottom)

    def never_negative(self, ratio: Any) -> bool:
        return not ratio or bool(self.sign(ratio.numer) * self.sign(ratio.denom) > 0)

    def sign(self, polynomial: Any) -> Any:
        """The sign that it keeps between the ends, or 0. It changes sign at a root of odd multiplicity."""
        power_of_gamma = SYMBOL.numer ** polynomial.tail_degree()  # which is never negative
        constant, factors = polynomial.exquo(power_of_gamma).sqf_list()
        odd, middle = [factor for factor, power in factors if power % 2], (self.low + self.high) / 2
        if any(self.roots(factor, [self.low, self.high]) for factor in odd):
            return 0
        return sympy.sign(sympy.prod([_poly(factor).eval(middle) for factor in odd], int(constant)))

    def roots(self, polynomial: Any, ignored: list[Any]) -> int:
        return 0 if polynomial.is_ground else _count_roots(polynomial, self.low, self.high, *ignored)


def _poly(polynomial: Any) -> Any:
    return sympy.Poly.from_list(polynomial.to_dense(), FIELD.symbols[0], domain=sympy.QQ)


@lru_cache(maxsize=256)  # most weights share a few denominators
def _count_roots(polynomial: Any, low: Any, high: Any, *ignored: Any) -> int:
    """The number of distinct real roots in the closed range, by Sturm's theorem."""
    poly = _poly(polynomial)
    return int(poly.count_roots(low, high)) - sum(poly.eval(x) == 0 for x in set(ignored))
