"""No single change to a proof gets past the checker."""

import ast
import json
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest

from rlbounds.proofs import Analysis, Proof, theorem
from rlbounds.proofs.certificate import checker
from tests.proofs.analyses import greedy_worst_case, small_counts

KINDS = ["optimal", "function", "q_function", "value", "backup", "q", "select", "triangle", "assumption"]


def accepted(document):
    try:
        return Proof.from_json(json.dumps(document)).verify()
    except ValueError:
        return False


def changes(node):
    """Copies of a JSON value with one number, flag or kind changed, or one step left out."""
    if isinstance(node, bool):
        yield not node
    elif node is None:
        yield 0
    elif isinstance(node, int):
        yield from (node + 1, node - 1)
    elif isinstance(node, dict):
        for key, value in node.items():
            if key == "kind" and value in KINDS:
                yield from (node | {key: kind} for kind in KINDS if kind != value)
            if key == "steps":
                yield from (node | {key: value[:k] + value[k + 1 :]} for k in range(len(value)))
            yield from (node | {key: new} for new in changes(value))
    elif isinstance(node, list):
        for k, value in enumerate(node):
            yield from ([*node[:k], new, *node[k + 1 :]] for new in changes(value))


@pytest.mark.parametrize(
    ("name", "gamma"),
    [
        ("greedy_loss", None),
        ("greedy_loss", 0.9),
        ("residual_error", None),
        ("residual_span_loss", None),
        ("api_loss", None),
    ],
)
def test_every_single_change_fails(name, gamma):
    document = json.loads(theorem(name, gamma=gamma, **small_counts(name, 1)).proof.to_json())
    assert accepted(document)
    tried = 0
    for key in ("cases", "bounds", "points", "policies", "assumptions", "goal", "gamma"):
        for new in changes(document[key]):
            if key == "policies" and document[key][0]["greedy_for"] is None is not new[0]["greedy_for"]:
                continue  # only adds a hypothesis, so the theorem is still proved
            tried += 1
            assert not accepted(document | {key: new}), (key, new)
    assert tried > 150


@pytest.mark.parametrize("name", ["greedy_loss_q", "periodic_loss"])
def test_changed_weights_and_definitions_fail_for_q_functions_and_periods(name):
    document = json.loads(theorem(name, **small_counts(name, 1)).proof.to_json())
    case = document["cases"][0]
    for k, step in enumerate(case["steps"]):
        for weight in changes(step["weight"]):
            steps = [*case["steps"][:k], step | {"weight": weight}, *case["steps"][k + 1 :]]
            assert not accepted(document | {"cases": [case | {"steps": steps}]})
    assert not any(accepted(document | {"policies": new}) for new in changes(document["policies"]))


@pytest.fixture
def document():
    return json.loads(greedy_worst_case().proof.to_json())


def flaw(document):
    return Proof.from_json(json.dumps(document)).flaw()


def test_a_weight_that_is_negative_only_briefly_fails(document):
    steps = document["cases"][0]["steps"]
    idle = steps[0] | {"kind": "triangle", "points": [0, 0, 0], "policies": []}  # 0 ≤ 0
    steps.append(idle | {"weight": [[250_000, -1_000_000, 1_000_000], [1]]})  # a square
    assert accepted(document)
    steps[-1]["weight"][0][0] -= 1
    assert "negative" in flaw(document)


def test_a_rule_the_wrong_way_round_fails():
    a = Analysis()
    v, pi = a.function(), a.policy()
    document = json.loads(a.worst_case(a.excess(pi.T(v), a.T(v))).proof.to_json())
    (gap,), (step,) = document["goal"]["gaps"], document["cases"][0]["steps"]
    gap["left"], gap["right"] = step["points"][:2] = gap["right"], gap["left"]
    step["policies"].reverse()
    assert "may be below" in flaw(document)


def test_the_range_cannot_be_widened(document):
    assert not accepted(document | {"range": document["range"] | {"ends": "[]"}})
    a = Analysis()
    v = a.function()
    a.assume(a.excess(v, a.T(v)) <= a.excess(v, a.optimal) / 2 + 1)
    half = json.loads(a.worst_case(a.excess(v, a.optimal)).proof.to_json())
    assert accepted(half)
    assert not accepted(half | {"range": half["range"] | {"ends": "[]"}})
    assert not accepted(half | {"range": document["range"]})


def test_a_distance_needs_both_sides(document):
    stronger = deepcopy(document)
    stronger["goal"]["gaps"][0]["kind"] = "distance"
    assert "do not cover" in flaw(stronger)
    assert not accepted(document | {"cases": []})
    assert not accepted(document | {"bounds": []})


def test_a_policy_needs_a_name(document):
    document["policies"][0]["name"] = ""
    assert flaw(document) == "a policy has no name"


def test_a_broken_proof_does_not_print_as_one():
    proof = greedy_worst_case().proof
    broken = replace(proof, cases=(proof.cases[0]._replace(steps=proof.steps[1:]),))
    assert not broken.verify()
    assert repr(broken) == "Not a proof: the steps do not add up to the goal and its bound."
    with pytest.raises(ValueError, match="do not add up"):
        broken.latex()


def test_the_checker_imports_nothing_of_the_prover():
    nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_text(encoding="utf-8"))))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert imported == {"collections", "functools", "itertools", "typing", "sympy"}
