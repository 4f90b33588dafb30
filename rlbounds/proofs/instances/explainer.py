"""Measuring the slack in each step of a proof, on one model."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from ..algebra.amounts import Amount, value_of
from ..certificate import reasons
from ..certificate.formula import stretches
from ..certificate.notation import Text
from ..certificate.proof import Proof
from ..deriving.rules import Direction, Row, inequality, reading, readings
from .explanation import Explanation
from .instance import Instance


class Explainer:
    """A proof's steps with numbers for their weights, ready for any number of instances with this γ."""

    def __init__(self, proof: Proof, gamma: Fraction, exact: bool) -> None:
        self.pieces = [piece for piece in proof.pieces if piece.gamma_range.includes(gamma)]
        if not self.pieces:
            ranges = " and ".join(str(within) for within, _ in stretches(proof.pieces))
            raise ValueError(f"this proof holds for {ranges}, and the model has γ = {gamma}")
        self.gamma, statement = gamma, proof.statement
        self._number: Any = Fraction if exact else float
        write = Text(statement)
        self._sides = [
            self._row(reading(statement.goal, flipped, statement)) for flipped in readings(statement.goal)
        ]
        self._steps = [
            [
                [
                    (
                        f"{reasons.formula(rule, write)} ({reasons.reason(rule, write)})",
                        self._number(weight(gamma)),
                        self._row(inequality(rule, statement)),
                    )
                    for rule, weight in case.steps
                ]
                for case in piece.cases
            ]
            for piece in self.pieces
        ]

    def __call__(self, instance: Instance, parameters: Mapping[str, Any]) -> Explanation:
        """By the piece whose bound is least for these parameters."""

        def value(amount: Amount) -> Any:
            return self._number(value_of(amount, self.gamma, parameters) if amount else 0)

        def surplus(terms: dict[Direction, Any], limit: Amount) -> Any:
            return sum(c * instance.largest(u) for u, c in terms.items()) - value(limit)

        bound, piece = min((max(map(value, piece.bounds)), k) for k, piece in enumerate(self.pieces))
        measured, side = max((surplus(*row), -k) for k, row in enumerate(self._sides))
        steps = [(text, 0 - weight * surplus(*row)) for text, weight, row in self._steps[piece][-side]]
        if spare := bound - value(self.pieces[piece].cases[-side].bound):
            steps.append(("the other side of the distance has a larger bound", spare))
        error = 0 if self._number is Fraction else 1e-12 * abs(bound)
        return Explanation(bound, measured, tuple(steps), error)

    def _row(self, row: Row) -> tuple[dict[Direction, Any], Amount]:
        return {u: self._number(c(self.gamma)) for u, c in row.terms.items()}, row.limit
