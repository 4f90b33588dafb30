"""Layouts that are often worst: a few general shapes, and the one that the proof itself draws."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from ..certificate.steps import Case
from ..deriving.rules import Pair, Rule
from .layout import Designer, Layout

_SMALL = 4


def starts(designer: Designer, case: Case) -> Iterator[Layout]:
    """Small ones first."""
    n_policies = len(designer.statement.policies)
    for n_states in range(1, _SMALL + 1):
        yield from _shapes(designer, n_states)
    if n_policies > _SMALL:
        yield next(_shapes(designer, n_policies))
    yield _from_proof(designer, case)
    for n_states in range(max(n_policies, _SMALL + 1), n_policies + 3):
        yield from _shapes(designer, n_states)


def _shapes(designer: Designer, n_states: int) -> Iterator[Layout]:
    """All actions step down a ladder, whose foot rests, swaps or leads to the top. But some policies idle."""
    top, n_policies = n_states - 1, len(designer.statement.policies)
    newest_first = range(n_policies, 0, -1)
    idling = [
        list(zip(range(top, -1, -1), newest_first, strict=False)),  # each on a rung of its own
        [(top, action) for action in newest_first[:1]],
        [(top, action) for action in newest_first],
        list(product(range(n_states), newest_first)),
    ]
    for foot, idle, other_peaks in product((0, min(1, top), top), idling, (0, top, max(top - 1, 0))):
        successors = np.repeat(np.arange(-1, top)[:, None], designer.n_actions, axis=1)
        successors[0] = foot
        for state, action in idle:
            successors[state, action] = state
        peaks = np.zeros((len(designer.peaked), 2), np.int64)
        peaks[:1, 0], peaks[1:, 0] = top, other_peaks
        yield Layout(successors, peaks)


def _from_proof(designer: Designer, case: Case) -> Layout:
    """A model in which every step can be an equality.

    A chain is tight where all its links peak in one state. A contraction is tight if the action leads from
    there to the state in which its argument peaks. So each argument gets a state of its own.
    """
    bounding: dict[Pair, Rule] = {}
    for rule, _ in case.steps:
        if rule.points:
            bounding.setdefault(rule.left_side, rule)
    state = {pair: k for k, pair in enumerate(designer.peaked or [(0, 0)])}
    moves: dict[tuple[int, int], int] = {}
    waiting, seen = [(pair, k, 0) for pair, k in state.items()], set()
    while waiting:
        pair, s, action = visit = waiting.pop()
        if visit in seen or pair not in bounding:
            continue
        seen.add(visit)
        if (rule := bounding[pair]).kind == "triangle":
            waiting += [(link, s, action) for link in pairwise(rule.points)]
            continue
        argument = rule.points[2], rule.points[3]
        action = action if rule.kind == "q" else designer.action(rule.policies[0], argument[0])
        if rule.kind == "select":
            waiting.append((argument, s, action))
        elif argument[0] != argument[1]:
            following = moves.setdefault((s, action), state.setdefault(argument, len(state)))
            waiting.append((argument, following, 0))
    successors = np.repeat(np.arange(len(state))[:, None], designer.n_actions, axis=1)
    for (s, _), following in sorted(moves.items(), reverse=True):
        successors[s] = following  # actions that the proof leaves open copy one that it uses
    for place, following in moves.items():
        successors[place] = following
    peaks = np.zeros((len(designer.peaked), 2), np.int64)
    peaks[:, 0] = range(len(peaks))
    return Layout(successors, peaks)
