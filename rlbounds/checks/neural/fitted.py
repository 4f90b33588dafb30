"""Fitted Q-iteration with ReLU networks, against N1 with the errors that it made."""

from dataclasses import replace
from typing import Any

from ... import bounds
from ...algorithms import ReluRegressor, fqi
from ...approximation import Regressor
from ...mdp import MDP
from ...numerics.arrays import count
from ..fitted.weighted import check_weighted
from ..judging import not_applicable
from ..result import Result
from ..truth import GroundTruth
from ..work import Work


def check_neural_fqi(
    mdp: MDP,
    features: Any = None,
    iterations: int = 20,
    *,
    regressor: Regressor | None = None,
    **options: Any,
) -> Result:
    """Run ``fqi`` with ``options``, and judge its loss by ``fqi_loss``. The default is a ``ReluRegressor()``.

    Each step's error is computed from the exact backup. N1 then holds for any iterates, so the verdict says
    whether the bound is of use, and does not test the network.
    """
    truth, network = GroundTruth(mdp), ReluRegressor() if regressor is None else regressor
    run = fqi(mdp, features, count(iterations, "iterations"), regressor=network, **options)
    if run.diverged:
        return not_applicable(bounds.fqi_loss, f"The iterates diverged in step {len(run.iterates)}.")
    work = Work("neural FQI", run.policy, iterates=list(run.iterates), algorithm="avi", sampling=run.sampling)
    (result,) = check_weighted(truth, work)
    return replace(result, subject=work.subject)
