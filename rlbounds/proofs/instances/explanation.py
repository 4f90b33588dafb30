"""Why a bound is loose on one model: bound − measurement is the weighted sum of the slack in each step."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

MAX_PARTS = 8
_NUMBERED = re.compile(r"(?<=_)\d+")

Slack = tuple[str, Any]


class Part(NamedTuple):
    inequality: str
    share: Any
    """Of the gap. It is 0 if there is no gap."""
    slack: Any
    """What this inequality adds to the bound: its right side minus its left, times its weight."""


@dataclass(frozen=True, repr=False)
class Explanation:
    """The slacks of ``parts`` add up to ``gap``: exactly in Fractions, and to rounding in floats."""

    bound: Any
    measured: Any
    steps: tuple[Slack, ...]
    """Every step with its slack, in the order of the proof."""
    error: float = 0.0
    """A gap up to this size is rounding, and has no shares."""

    @property
    def gap(self) -> Any:
        return self.bound - self.measured

    @property
    def parts(self) -> list[Part]:
        """At most eight, largest first. Like steps of a loop count as one. The smallest are pooled last."""
        rows = sorted(_grouped(self.steps), key=lambda row: -row[1])
        if len(rows) > MAX_PARTS:
            rest = rows[MAX_PARTS - 1 :]
            rows[MAX_PARTS - 1 :] = [(f"{len(rest)} other inequalities", sum(slack for _, slack in rest))]
        return [Part(text, slack / self.gap if self.gap > self.error else 0, slack) for text, slack in rows]

    def _headline(self) -> str:
        return f"Bound {float(self.bound):.6g} − measured {float(self.measured):.6g} = {float(self.gap):.6g}"

    def _rows(self) -> list[list[str]]:
        return [[f"{float(share):z.1%}", f"{float(slack):z.4g}", text] for text, share, slack in self.parts]

    def __repr__(self) -> str:
        return "\n".join([self._headline(), *("{:>7} {:>10}  {}".format(*row) for row in self._rows())])

    def _repr_html_(self) -> str:
        from ..certificate import writing  # loads SymPy, which a report's page does without

        return writing.paragraphs(self._headline()) + writing.table(
            ["share", "slack", "inequality"], self._rows()
        )


def _grouped(steps: Iterable[Slack]) -> list[Slack]:
    groups: dict[str, list[Slack]] = defaultdict(list)
    patterns: dict[str, str] = {}
    for text, slack in steps:
        groups[patterns.get(text) or patterns.setdefault(text, _pattern(text))].append((text, slack))
    return [
        group[0] if len(group) == 1 else (f"{pattern}, {len(group)} times", sum(slack for _, slack in group))
        for pattern, group in groups.items()
    ]


def _pattern(text: str) -> str:
    """V_4 − TV_3 becomes V_{k+1} − TV_k."""
    first = min(map(int, _NUMBERED.findall(text)), default=0)
    return _NUMBERED.sub(lambda match: f"{{k+{n}}}" if (n := int(match[0]) - first) else "k", text)
