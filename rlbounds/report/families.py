"""The built-in runs of ``rb.check``, family by family."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from mmap import mmap
from typing import Any

import numpy as np

from ..checks.case import Case
from ..checks.experiment import Experiment
from ..checks.promises import Promises
from ..checks.theorem import OBJECTIVES, Theorem
from ..checks.verdicts import Trials
from ..numerics.forks import may_fork, side_by_side
from ..numerics.progress import progress_bar
from ..theorems import FAMILIES
from .running import Findings, is_about

_Plan = list[tuple[Experiment, np.random.Generator]]
_RUN_BY_DEFAULT = ("dp", "generative", "fitted", "linear", "gradient", "objectives")


def built_in(family: str) -> Sequence[Experiment]:
    return import_module(f"..experiments.{family}", __package__).DEFAULTS  # type: ignore[no-any-return]


def _named(only: str | Iterable[str] | None) -> list[str]:
    wanted = _RUN_BY_DEFAULT if only is None else [only] if isinstance(only, str) else only
    wanted = list(wanted) if np.iterable(wanted) else []
    if not wanted or not set(wanted) <= set(_RUN_BY_DEFAULT):
        raise ValueError(f"only must name some of {', '.join(_RUN_BY_DEFAULT)}, not {only!r}")
    return [family for family in _RUN_BY_DEFAULT if family in wanted]


def run_built_in(
    bare: Case, only: Any, chosen: Sequence[Theorem] | None, promises: Promises, settings: dict[str, Any],
    running: Trials, progress: bool,
) -> dict[str, Findings]:  # fmt: skip
    """The findings under each title. Each experiment has its own random stream, whichever others run."""
    first, *others = families = _named(only)
    rngs = np.random.default_rng(running.rng).spawn(len(_RUN_BY_DEFAULT))
    begun = mmap(-1, len(families))  # forks share it: each family's runs so far, and one more at its end

    def planned(family: str) -> _Plan:
        experiments = built_in(family)
        return [
            (experiment, rng)
            for experiment, rng in zip(
                experiments, rngs[_RUN_BY_DEFAULT.index(family)].spawn(len(experiments)), strict=True
            )
            if chosen is None or any(is_about(experiment, each) for each in chosen)
            if bare.objective in experiment.objectives
        ]

    def run(family: str) -> tuple[str, Findings]:
        found, begun[families.index(family)] = Findings(promises, chosen), 0
        for experiment, rng in plans[family]:
            begun[families.index(family)] += 1
            given = settings | {"setup_rng": rng.spawn(1)[0]}
            found.run(experiment, bare, given, replace(running, rng=rng), own=False)
        begun[families.index(family)] += 1
        return family, found

    def state() -> dict[str, Any]:
        places = [(plan, count - 1) for plan, count in zip(plans.values(), begun[:], strict=True) if count]
        names = ", ".join(plan[k][0].name for plan, k in places if k < len(plan))
        return {"description": f"Checking {names}", "completed": sum(k for _, k in places)}

    plans, shared = {first: planned(first)}, [promises, chosen, *vars(bare).values(), *settings.values()]
    with side_by_side([partial(run, first)], shared) as finish_first:
        plans |= {family: planned(family) for family in others}
        for module in ("..checks.repetition", "mpmath") if may_fork() else ():  # once, for all the forks
            import_module(module, __package__)
        # The later families take longest to compile, so they start first.
        with (
            side_by_side([partial(run, x) for x in reversed(others) if plans[x]], shared) as finish_others,
            progress_bar("Checking", sum(map(len, plans.values())), show=progress, poll=state),
        ):
            done = dict(finish_others() + finish_first())
    sections = {FAMILIES[family]: done[family] for family, plan in plans.items() if plan}
    unfit = [
        family
        for family in families
        if only or family != "objectives"
        if not any(bare.objective in each.objectives for each in built_in(family))
    ]
    if chosen is None and unfit:
        names = "; ".join(FAMILIES[family].lower() for family in unfit)
        need = "another objective" if bare.objective == "discounted" else OBJECTIVES["discounted"]
        last = list(sections)[-1] if sections else FAMILIES[unfit[0]]
        found = sections.setdefault(last, Findings(promises, chosen))
        found.notes.append(f"These families were left out, as they need {need}: {names}.")
    return sections
