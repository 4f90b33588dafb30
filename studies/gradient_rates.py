"""Four kinds of ascent with exact gradients, each with its theorem's step, against its rate.

The model is the weather chain with a second action that jumps at random. The log barrier's weight depends on
the number of iterations, so each of its points is a run of its own.
"""

import pandas as pd

import rlbounds as rb
from rlbounds.checks import gradient as checks

SETTINGS = {"gamma": 0.5, "decades": 7}
QUICK = {"decades": 2}
WEATHER = [[2 / 3, 1 / 3, 0], [1 / 2, 0, 1 / 2], [1 / 3, 1 / 3, 1 / 3]]
REWARDS = [[1, 0.8], [0.5, 0.6], [0, 0.1]]
IN_THE_WORST_STATE = "Natural, worst state"  # the other losses are means over the states


def along(result):
    return pd.DataFrame(
        {"iteration": result.curve.x, "loss": result.curve.measured, "bound": result.curve.bound}
    )


def measure(settings):
    mdp = rb.MDP([[row, [1 / 3] * 3] for row in WEATHER], REWARDS, gamma=settings["gamma"])
    truth, marks = rb.GroundTruth(mdp), [round(10 ** (k / 2)) for k in range(2 * settings["decades"] + 1)]
    options = {"iterations": marks[-1], "checkpoints": marks}
    barrier = [checks.check_log_barrier(truth, steps)[0] for steps in marks]
    tables = {
        IN_THE_WORST_STATE: along(checks.check_natural_gradient(truth, **options)),
        "Projected": along(checks.check_projected_gradient(truth, **options)[0]),
        "Softmax, sharp bound": along(checks.check_softmax_gradient(truth, **options)[2]),
        "Log barrier": pd.DataFrame(
            {"iteration": marks, "loss": [r.measured for r in barrier], "bound": [r.bound for r in barrier]}
        ),
    }
    gaps = truth.optimal.values - truth.worst_values
    return pd.concat(
        table.assign(method=method, worst=gaps.max() if method == IN_THE_WORST_STATE else gaps.mean())
        for method, table in tables.items()
    )


def draw(frame):
    parts = dict(list(frame.groupby("method", sort=False)))
    figure, axes = rb.study.panels(list(parts), columns=2, height=2.4)
    options = {"measured": "loss", "trivial": "worst", "labels": {"worst": "worst policy's loss"}}
    for ax, part in zip(axes, parts.values(), strict=True):
        rb.plots.bound_vs_measured(part, "iteration", ax=ax, yscale="log", floor=1e-8, **options)
    rb.plots.shared_legend(figure, columns=3)
    return figure


study = rb.study.Study(settings=SETTINGS, quick=QUICK, measure=measure, draw=draw)

if __name__ == "__main__":
    study.main()
