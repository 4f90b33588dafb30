"""Calling bounds, and defining one's own."""

import inspect
import math
import pydoc
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy
from matplotlib.mathtext import MathTextParser

from rlbounds import Bound
from rlbounds.bounds import Condition, Parameter, avi_loss, greedy_loss, maths, vi_error


def test_scalars_give_floats_and_arrays_broadcast():
    assert type(greedy_loss(error=np.float32(1), gamma=0)) is float
    assert greedy_loss(error=Fraction(1, 10), gamma=Fraction(9, 10)) == 1.8
    assert greedy_loss(error=[[1], [Fraction(2)]], gamma=[0.5, 0.75]).tolist() == [[2, 6], [4, 12]]
    assert greedy_loss(error=[], gamma=0.5).shape == (0,)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gamma": 1}, r"gamma is 1; it must be in \[0, 1\)"),
        ({"gamma": [0.5, math.nan]}, r"gamma\[1\] is nan"),
        ({"gamma": 2**50000}, "gamma is 3.16"),
        ({"gamma": "0.9"}, "gamma must be a real number"),
        ({"gamma": None}, "gamma must be a real number"),
        ({"gamma": 0.5j}, "gamma must be a real number"),
        ({"iterations": True}, "iterations must be a real number"),
        ({"iterations": 2.5}, "iterations is 2.5; it must be a whole number ≥ 0"),
        ({"iterations": math.inf}, "iterations is inf"),
        ({"initial_error": -1}, "initial_error is -1"),
        ({"gama": 0.9}, "no argument gama"),
        ({"gamma": [0.1, 0.2], "iterations": [1, 2, 3]}, r"gamma \(2,\), iterations \(3,\)"),
    ],
)
def test_a_bad_argument_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        vi_error(**{"initial_error": 1, "gamma": 0.9, "iterations": 3, **change})


def test_arguments_are_required_and_by_keyword():
    with pytest.raises(TypeError, match="missing gamma"):
        greedy_loss(error=1)
    with pytest.raises(TypeError, match="by keyword: error, gamma"):
        greedy_loss(1, 0.9)


def test_introspection_sees_the_real_function():
    assert list(inspect.signature(avi_loss).parameters) == ["error", "gamma", "iterations", "initial_error"]
    text = pydoc.render_doc(greedy_loss, renderer=pydoc.plaintext)
    assert "greedy_loss(*, error" in text
    assert greedy_loss.statement in text


def test_expression_uses_plain_symbols_and_latex_conventional_ones():
    error, gamma = sympy.symbols("error gamma")
    assert greedy_loss.expr == 2 * gamma * error / (1 - gamma)
    assert greedy_loss.latex() == r"\frac{2 \gamma \varepsilon}{1 - \gamma}"
    assert rf"\text{{greedy loss}} = {greedy_loss.latex()}" in greedy_loss._repr_latex_()


@pytest.mark.parametrize("log", [maths.log, np.log, math.log])
def test_any_logarithm_gives_numbers(log):
    @Bound
    def consistent(n, hypotheses, delta=0.05):
        return (log(hypotheses) + log(1 / delta)) / n

    assert consistent(n=[1, 2], hypotheses=5) == pytest.approx([math.log(100), math.log(10)])
    for bits in (1000, 5000):
        assert consistent(n=1, hypotheses=2**bits) == pytest.approx(bits * math.log(2) + math.log(20))
    assert consistent.solve_for("n", target=0.1, hypotheses=1000) == 100
    if log is maths.log:
        assert consistent.expr.has(sympy.log)
    else:
        assert consistent._repr_latex_() is None
        with pytest.raises(ValueError, match=r"rlbounds\.bounds\.maths"):
            consistent.latex()


def test_huge_integers_survive_arithmetic_before_the_logarithm():
    bound = Bound(lambda hypotheses, delta: maths.log(2 * hypotheses / delta))
    assert bound(hypotheses=[1, 2**5000], delta=0.5) == pytest.approx(np.array([2, 5002]) * math.log(2))
    with pytest.raises(ValueError, match="overflows a float"):
        Bound(lambda hypotheses, delta: math.log(hypotheses / delta))(hypotheses=2**5000, delta=0.5)


@pytest.mark.parametrize("formula", [lambda x: x if x > 1 else 1, lambda x: np.max(np.append(x, 1))])
def test_a_formula_written_for_scalars_broadcasts(formula):
    assert Bound(formula)(x=[0, 2, 3]).tolist() == [1, 2, 3]


@pytest.mark.parametrize("sqrt", [maths.sqrt, math.sqrt])
@pytest.mark.parametrize("x", [-1, Fraction(-1)])
def test_no_real_value_is_an_error(sqrt, x):
    with pytest.raises(ValueError, match="no real value at x=-1"):
        Bound(lambda x: sqrt(x))(x=x)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (lambda x: maths.sqrt(2) * maths.exp(x), math.sqrt(2) * math.exp(2.5)),
        (lambda x: maths.log1p(x) + maths.expm1(x), math.log(3.5) + math.exp(2.5) - 1),
        (lambda x: 10 * maths.ceil(x) + maths.floor(x), 32),
        (lambda x: maths.log(maths.minimum(x, 2, 3)) + maths.maximum(x, 1), math.log(2) + 2.5),
        (lambda x: maths.where(x <= 3, 1 / x, x) + maths.where(x >= 3, 7, 1), 1.4),
        (lambda x: maths.numerical(np.arctan)(x), math.atan(2.5)),
    ],
)
def test_helpers_agree_on_floats_fractions_and_symbols(formula, expected):
    bound = Bound(formula)
    values = [*bound(x=[2.5, 2.5]), bound(x=Fraction(5, 2)), float(bound.expr.subs("x", 2.5))]
    assert values == pytest.approx([expected] * 4, rel=1e-14)
    assert not bound.expr.has(sympy.Float)
    assert MathTextParser("path").parse(f"${bound.latex()}$").width > 0


def test_vector_arguments():
    @Bound
    def tail(*, deviation, differences):
        return 2 * maths.exp(-2 * deviation**2 / maths.total(differences**2))

    expected = 2 * math.exp(-2)
    assert tail(deviation=[5, 0], differences=[3, 4]) == pytest.approx([expected, 2])
    assert tail(deviation=[5, 10], differences=[[3, 4], [6, Fraction(8)]]) == pytest.approx([expected] * 2)
    assert tail.solve_for("deviation", target=expected, differences=[3, 4]) == pytest.approx(5)
    point = {tail.symbols["differences"]: sympy.Array([3, 4]), "deviation": 5}
    assert tail.expr.subs("length", 2).doit().subs(point).doit() == 2 * sympy.exp(-2)
    assert r"\sum_i {c}_{i}^{2}" in tail.latex()
    assert MathTextParser("path").parse(f"${tail.latex()}$").width > 0
    with pytest.raises(ValueError, match="differences must be a sequence"):
        tail(deviation=1, differences=1)


def test_a_rate_has_no_value_without_its_constant():
    rate = Bound(lambda n, constant: constant / maths.sqrt(n), kind="rate")
    assert rate(n=4, constant=3) == 1.5
    with pytest.raises(ValueError, match="is a rate: it has no value unless you pass constant="):
        rate(n=4)


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"kind": "likely"}, "kind must be"),
        ({"side": "left"}, "side must be"),
        ({"kind": "rate"}, "must take an argument constant"),
        ({"titel": "x"}, "takes no titel"),
        ({"parameters": {"m": Parameter()}}, "no argument m"),
        ({"conditions": [Condition("d > 0", lambda d: d > 0)]}, "no argument d"),
    ],
)
def test_a_bad_definition_is_refused(metadata, message):
    with pytest.raises(ValueError, match=message):
        Bound(lambda n: 1 / n, **metadata)


def test_bounds_from_a_script_reach_joblib_workers():
    script = """
import pickle, joblib, rlbounds as rb
@rb.Bound(label="mine")
def double(*, error):
    return 2 * error
assert pickle.loads(pickle.dumps(double)).label == "mine"
bounds = [double, rb.Bound(lambda error: 3 * error)]
assert joblib.Parallel(2)(joblib.delayed(bound)(error=1) for bound in bounds) == [2, 3]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
