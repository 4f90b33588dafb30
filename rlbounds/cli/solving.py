"""``rlbounds solve``."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import rlbounds as rb

from ..numerics.arrays import Array, denoised
from . import output
from .options import (
    MODEL_HELP,
    Gamma,
    Json,
    Seed,
    Terminal,
    announcing_compilation,
    named_model,
    require_folder,
)

_MOST_ROWS = 100


@announcing_compilation
def solve(
    model: Annotated[str, typer.Argument(help=MODEL_HELP)],
    gamma: Gamma = None,
    horizon: Annotated[int | None, typer.Option(help="Plan for this many steps.")] = None,
    average: Annotated[
        bool, typer.Option("--average", help="Maximise the long-run reward per step.")
    ] = False,
    exact: Annotated[bool, typer.Option("--exact", help="Solve in rational numbers.")] = False,
    tol: Annotated[
        float | None, typer.Option(help="Stop at this certified error, short of rounding level.")
    ] = None,
    method: Annotated[str, typer.Option(help="auto, vi, pi, lp or dual_lp.")] = "auto",
    terminal: Terminal = None,
    seed: Seed = 0,
    out: Annotated[Path | None, typer.Option(help="A folder for solution.csv, with every state.")] = None,
    as_json: Json = False,
) -> None:
    """Print a model's optimal values and policy. With --gamma 1 the objective is total reward."""
    if average and (gamma is not None or horizon is not None or method != "auto"):
        raise ValueError("--average takes none of --gamma, --horizon and --method")
    if out is not None:
        require_folder(out)
    mdp = named_model(model, "1" if average else gamma, terminal, seed)
    solution: Any
    if average:
        solution, objective = rb.solve_average(mdp, tol=tol, exact=exact), "average reward"
        numbers = {"gain": solution.gain, "bias": solution.bias}
        errors = {"gain": solution.error, "bias": solution.bias_error}
    else:
        solution = rb.solve(mdp, tol=tol, method=method, exact=exact, horizon=horizon)
        objective = f"γ = {mdp.given_gamma}" + ("" if horizon is None else f", {horizon} steps")
        numbers, errors = {"value": solution.values}, {"value": solution.error}
    sys.set_int_max_str_digits(0)  # exact values have thousands of digits
    own = mdp.n_states - mdp.added_terminal
    if out is not None:
        import pandas as pd

        from ..numerics.files import write_csv

        write_csv(pd.DataFrame(_columns(mdp, numbers, solution.policy, own)), out / "solution.csv")
    if as_json:
        facts = {"model": model, "objective": objective, "error": float(solution.error)}
        if average:
            facts["bias_error"] = float(errors["bias"])
        output.emit_json(facts | _columns(mdp, numbers, solution.policy, own))
        return
    certified = ", ".join(f"{name} certified to {float(error):.1e}" for name, error in errors.items())
    output.say(f"{model}: {objective}; {'exact' if exact else certified}")
    shown = {name: denoised(array[:_MOST_ROWS], errors[name]) for name, array in numbers.items()}
    columns = _columns(mdp, shown, solution.policy, min(own, _MOST_ROWS))
    output.table(list(columns), zip(*columns.values(), strict=True), digits=12)
    if own > _MOST_ROWS:
        output.say(f"These are the first {_MOST_ROWS} of {own:,} states; --out and --json give them all.")


def _columns(mdp: "rb.MDP", numbers: dict[str, Array], policy: Array, rows: int) -> dict[str, list[Any]]:
    return {
        "state": list(mdp.states[:rows]),
        **{name: array[:rows].tolist() for name, array in numbers.items()},
        "action": [mdp.actions[action] for action in policy[:rows].tolist()],
    }
