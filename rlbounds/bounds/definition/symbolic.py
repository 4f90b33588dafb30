"""A formula as a SymPy expression and as LaTeX. Only this module loads SymPy on import."""

from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter

from .constants import constants_as
from .formula import HELPERS, Formula

INDEX, LENGTH = sympy.symbols("i length")
"""A vector argument has the entries ``name[i]``, for i from 0 to length − 1."""


def symbols(formula: Formula) -> dict[str, Any]:
    # No assumptions, so that these equal any other Symbol of the same name.
    return {
        name: sympy.IndexedBase(name) if parameter.vector else sympy.Symbol(name)
        for name, parameter in formula.parameters.items()
    }


def expression(formula: Formula) -> Any:
    arguments = {
        name: symbol[INDEX] if formula.parameters[name].vector else symbol
        for name, symbol in symbols(formula).items()
    }
    try:
        with constants_as(sympy.Integer):
            return sympy.sympify(formula.function(**arguments), strict=True)
    except (TypeError, AttributeError, ValueError) as error:
        raise ValueError(
            f"{formula.name} gives numbers but no expression. In place of NumPy, math and `if`, "
            f"write it with {HELPERS}"
        ) from error


def latex(formula: Formula, expr: Any) -> str:
    names = {sympy.Symbol(name): each.latex for name, each in formula.parameters.items() if each.latex}
    # A symbol such as \sigma^2 needs braces before it takes a power.
    names = {symbol: f"{{{text}}}" if "^" in text else text for symbol, text in names.items()}
    gamma, leading = sympy.symbols("gamma _gamma")
    if gamma in names:  # Factors print in the order of their names, and convention puts γ first.
        expr, names[leading] = expr.xreplace({gamma: leading}), names[gamma]
    return str(_Printer({"symbol_names": names, "ln_notation": True}).doprint(expr))


class _Printer(LatexPrinter):  # type: ignore[misc]
    """Keeps to the LaTeX that Matplotlib's mathtext can draw."""

    def _print_Piecewise(self, expr: Any) -> str:
        cases = [
            self._print(value)
            + (r"\ \mathrm{otherwise}" if test is sympy.true else rf"\ \mathrm{{if}}\ {self._print(test)}")
            for value, test in expr.args
        ]
        return r"\left\{" + r";\ ".join(cases) + r"\right\}"

    def _hprint_Function(self, func: str) -> str:
        """SymPy would make a subscript of the second word of a name."""
        words = func.replace("_", r"\ ")
        return rf"\operatorname{{{words}}}" if "_" in func else str(super()._hprint_Function(func))

    def _print_Sum(self, expr: Any) -> str:
        if expr.limits != ((INDEX, 0, LENGTH - 1),):
            return str(super()._print_Sum(expr))
        term = self._print(expr.function)
        return rf"\sum_i \left({term}\right)" if expr.function.is_Add else rf"\sum_i {term}"
