"""The inequalities that hold in every MDP, in terms of d(i, j) = max(x_i − x_j)."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple

from ..algebra.amounts import Amount, collected
from ..algebra.ratio import ONE, Ratio
from ..language.statement import Form, Point, PolicyDefinition, Statement

Pair = tuple[int, int]


class Rule(NamedTuple):
    """One inequality.

    ==================  ===========================================================================
    triangle            d(first, last) is at most the sum along ``points``
    backup, q, select   ``points`` are (Fx, Gy, x, y) for operators F and G of this kind, with these
                        two ``policies`` (None takes the best action): d(Fx, Gy) ≤ γ·d(x, y).
                        There is no γ for select. G is F, or takes the best action
    assumption          number ``assumption``, with each distance read one way or ``flipped``
    ==================  ===========================================================================
    """

    kind: str
    points: tuple[int, ...] = ()
    policies: tuple[int | None, ...] = ()
    assumption: int | None = None
    flipped: tuple[bool, ...] = ()

    @property
    def left_side(self) -> Pair:
        """The pair that it bounds, unless it is an assumption."""
        return self.points[0], self.points[-1 if self.kind == "triangle" else 1]


class Image(NamedTuple):
    """An operator takes one point to another."""

    kind: str
    policy: int | None
    argument: int
    result: int


def images(points: Sequence[Point], policies: Sequence[PolicyDefinition]) -> list[Image]:
    """Every way in which a point is an operator's result, fixed points and greediness included."""
    place, found = {point: i for i, point in enumerate(points)}, [Image("backup", None, 0, 0)]
    for i, (kind, _, cycle, of) in enumerate(points):
        if kind == "value":
            found.append(Image("backup", cycle[0], place[Point(kind, "", cycle[1:] + cycle[:1])], i))
        elif of is not None:
            found.append(Image(kind, cycle[0] if cycle else None, of, i))
    best = {image.argument: image for image in found if image.policy is None and image.kind != "q"}
    found += [best[x]._replace(policy=k) for k, (_, x) in enumerate(policies) if x is not None]
    return found + [
        Image("select", image.policy, place[Point("q", of=image.argument)], image.result)
        for image in found
        if image.kind == "backup" and Point("q", of=image.argument) in place
    ]


def readings(form: Form) -> list[tuple[bool, ...]]:
    """A form is the largest of its linear readings: each distance is one excess or the other."""
    return list(product((False, True), repeat=sum(gap.kind == "distance" for gap in form.gaps)))


def linear(form: Form, flipped: tuple[bool, ...]) -> dict[Pair, Ratio]:
    flips, entries = iter(flipped), []
    for (kind, left, right), c in form.gaps.items():
        entries.append(((right, left) if kind == "distance" and next(flips) else (left, right), c))
        if kind == "span":
            entries.append(((right, left), c))
    return _off_diagonal(entries)


def assumed(statement: Statement) -> list[Rule]:
    forms = enumerate(statement.assumptions)
    return [Rule("assumption", assumption=k, flipped=flips) for k, form in forms for flips in readings(form)]


def inequality(rule: Rule, statement: Statement) -> tuple[dict[Pair, Ratio], Amount]:
    """The rule as Σ coefficient·d(pair) ≤ amount."""
    if rule.assumption is not None:
        form = statement.assumptions[rule.assumption]
        return linear(form, rule.flipped), form.limit
    if rule.kind == "triangle":
        links = [(link, -ONE) for link in pairwise(rule.points)]
        return _off_diagonal([(rule.left_side, ONE), *links]), {}
    left, right, x, y = rule.points
    factor = ONE if rule.kind == "select" else statement.discount
    return _off_diagonal([((left, right), ONE), ((x, y), -factor)]), {}


def wanted_high_and_low(
    goal: Mapping[Pair, Any], assumptions: Iterable[Mapping[Pair, Any]]
) -> tuple[list[Pair], list[Pair]]:
    """The pairs whose rise, and those whose fall, raises the goal or eases an assumption."""
    costs = [(pair, -c) for pair, c in goal.items()] + [entry for row in assumptions for entry in row.items()]
    high, low = [pair for pair, c in costs if c < 0], [pair for pair, c in costs if c > 0]
    return list(dict.fromkeys(high)), list(dict.fromkeys(low))


def _off_diagonal(entries: list[tuple[Pair, Ratio]]) -> dict[Pair, Ratio]:
    return collected((pair, c) for pair, c in entries if pair[0] != pair[1])
