"""A small model drawn as a graph."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike

from .appearance import COLOURS, INK, axes_or_new, literal, plain_text

if TYPE_CHECKING:
    from ..mdp import MDP

MAX_STATES, MAX_LABELS = 16, 64
_LINE = 9.5  # points
_NODE = 0.15  # neighbouring states are 1 apart
_TEXT: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 7.5, "zorder": 4}

Arrows = dict[tuple[int, int], list[tuple[str, bool]]]


@plain_text()
def graph(
    mdp: MDP, policy: ArrayLike | None = None, values: ArrayLike | None = None, ax: Axes | None = None
) -> Axes:
    """States on a circle, with an arrow for each move, labelled "action: reward (probability)".

    The actions that ``policy`` takes are bold, and ``values`` are written inside the states. A probability
    of 1 is left out, and actions that agree in an outcome share its line. A terminal state has two rings
    and no arrow. For a witness ``w``, call ``graph(w.mdp, w.policy, w.functions["V"])``.
    """
    from ..mdp import MDP  # loads numba, which no other plot needs

    if not isinstance(mdp, MDP):
        raise ValueError(f"graph draws an MDP, not {type(mdp).__name__}; for a witness, pass its .mdp")
    S = mdp.n_states
    if S > MAX_STATES:
        raise ValueError(f"a graph is limited to {MAX_STATES} states, and this model has {S}")
    arrows = _arrows(mdp, policy)
    if (n_labels := sum(map(len, arrows.values()))) > MAX_LABELS:
        raise ValueError(f"a graph is limited to {MAX_LABELS} outcomes, and this model has {n_labels}")
    notes = [""] * S if values is None else [f"\nV = {value:z.3g}" for value in mdp.as_values(values)]
    ax = axes_or_new(ax, height=3.0 if S < 3 else 5.5)
    outward = np.exp(1j * np.pi * (1 - 2 * np.arange(S) / S))
    centres = outward / (2 * np.sin(np.pi / max(S, 2)))
    for centre, label, note, terminal in zip(centres, mdp.states, notes, mdp.terminal, strict=True):
        for radius in (_NODE, 0.88 * _NODE) if terminal else (_NODE,):
            ax.add_patch(
                Circle((centre.real, centre.imag), radius, facecolor="0.96", edgecolor=INK, zorder=3)
            )
        ax.text(centre.real, centre.imag, literal(label) + note, color=INK, **_TEXT)
    for (s, t), lines in arrows.items():
        if s == t:
            place = centres[s] + (0.47 + 0.1 * abs(outward[s].real)) * outward[s]
            _draw(ax, _loop(centres[s], outward[s]), lines, place, 1)
        else:
            curve = _arc(centres[s], centres[t])
            place = complex(np.dot([27, 54, 36, 8], curve) / 125)  # two fifths along, clear of crossings
            _draw(ax, curve, lines, place, complex(np.dot([-9, -3, 8, 4], curve)))
    ax.set_aspect("equal")
    ax.margins(0.02)
    ax.autoscale_view()
    ax.set_axis_off()
    return ax


def _arrows(mdp: MDP, policy: ArrayLike | None) -> Arrows:
    taken = np.zeros((mdp.n_states, mdp.n_actions), bool)
    if policy is not None:
        chosen = mdp.as_policy(policy)
        taken = chosen > 0 if chosen.ndim == 2 else np.eye(mdp.n_actions, dtype=bool)[chosen]
    table, sharing = mdp.outcomes, defaultdict(list)
    rewards: Any = table.reward
    for row, t, p, r in zip(table.row, table.next_state, table.probability, rewards, strict=True):
        s, a = divmod(int(row), mdp.n_actions)
        if not mdp.terminal[s]:
            sharing[s, int(t), p, r].append(a)
    arrows: Arrows = defaultdict(list)
    for (s, t, p, r), actions in sharing.items():
        names = ", ".join("a" * (mdp.actions[a] == a) + literal(mdp.actions[a]) for a in actions)
        outcome = f"{r:z.4g}" + (f" ({p:.3g})" if p < 1 else "")
        bold = bool(taken[s, actions].any())
        arrows[s, t].append((outcome, False) if mdp.actionless[s] else (f"{names}: {outcome}", bold))
    return arrows


def _arc(start: complex, end: complex) -> list[complex]:
    """A cubic curve that bends to its left, so that the way back is clear of it."""
    along, turn, reach = (end - start) / abs(end - start), np.exp(0.45j), _NODE + 0.22 * abs(end - start)
    leave, arrive = along * turn, -along / turn
    return [start + _NODE * leave, start + reach * leave, end + reach * arrive, end + _NODE * arrive]


def _loop(centre: complex, outward: complex) -> list[complex]:
    leave, arrive, reach = outward * np.exp(0.6j), outward * np.exp(-0.6j), 0.5
    return [centre + _NODE * leave, centre + reach * leave, centre + reach * arrive, centre + _NODE * arrive]


def _draw(
    ax: Axes, curve: list[complex], lines: list[tuple[str, bool]], place: complex, along: complex
) -> None:
    """The labels are written at ``place``, in the direction ``along`` or its reverse."""
    along *= (1 if along.real > -1e-9 else -1) / abs(along)
    colours, bold = {True: COLOURS[1], False: "0.35"}, any(taken for _, taken in lines)
    path = Path([(z.real, z.imag) for z in curve], [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4])
    look: dict[str, Any] = {"color": colours[bold], "linewidth": 2.0 if bold else 0.9}
    ax.add_artist(FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=11, **look))
    ax.update_datalim([(place.real + 0.2 * side, place.imag + 0.2 * side) for side in (-1, 1)])
    for rank, (label, taken) in enumerate(lines):
        offset = 1j * along * _LINE * ((len(lines) - 1) / 2 - rank)
        ax.annotate(
            label,
            (place.real, place.imag),
            (offset.real, offset.imag),
            rotation=np.angle(along, deg=True),
            rotation_mode="anchor",
            textcoords="offset points",
            color=colours[taken],
            fontweight="bold" if taken else "normal",
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5},
            **_TEXT,
        )
