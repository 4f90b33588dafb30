"""Approximate value iteration against its bound, by iteration and by γ, and a run that diverges.

Both bounded runs fit in the sup norm from V = 0: cosines on the chain walk, and a polynomial on the queue.
The bound at step k uses the largest fitting error up to that step. In the two-state example of Tsitsiklis and
Van Roy, V* lies in the span and least squares still diverges once γ > 5/6.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

import rlbounds as rb

SETTINGS = {
    "iterations": 60,
    "chain_walk": {"states": 50, "gamma": 0.9},
    "cosines": 32,
    "queue": {"states": 30},
    "degree": 4,
    "gammas": [0.5, 0.7, 0.8, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99, 0.995],
    "horizons": 15,
    "two_state_gammas": [0.7, 0.8, 0.9, 0.99],
}
QUICK = {"iterations": 10, "cosines": 8, "gammas": [0.5, 0.8, 0.9], "horizons": 2}
LABELS = {
    "textbook": "textbook bound",
    "sharp": "sharp bound",
    "worst": "worst policy's loss",
    "horizon": "horizon 1/(1−γ)",
    "gamma": "γ",
}


def bounded_rows(part, mdp, features, iterations, first):
    """The steps from ``first`` on. A run that was cut short still gives its last."""
    truth, gamma = rb.GroundTruth(mdp), mdp.gamma
    run = rb.algorithms.avi(mdp, features, iterations, norm="sup")
    fitting = [rb.norm(new - mdp.bellman(old)) for old, new in pairwise(run.values)]
    so_far, initial = np.maximum.accumulate([0, *fitting]), truth.error(run.values[0]).value
    for k in range(min(first, len(fitting)), len(run.values)):
        loss = truth.loss(run.policies[k])
        inputs = {"error": so_far[k], "gamma": gamma, "iterations": k, "initial_error": initial}
        yield {
            "part": part,
            "gamma": gamma,
            "iteration": k,
            "diverged": run.diverged,
            "error": truth.error(run.values[k]).value,
            "step_error": so_far[k],
            "loss": loss.value,
            "worst": loss.known,
            "textbook": rb.bounds.avi_loss(**inputs),
            "sharp": rb.bounds.avi_loss_sharp(**inputs),
        }


def two_state_rows(gamma, iterations):
    mdp, example = rb.problems.two_state(gamma=gamma), rb.problems.two_state_setting()
    truth, start = rb.GroundTruth(mdp), example.features @ example.theta
    run = rb.algorithms.avi(mdp, example.features, iterations, "l2", example.weights, start)
    for k, values in enumerate(run.values):
        error = truth.error(values).value
        yield {"part": "two states", "gamma": gamma, "iteration": k, "diverged": run.diverged, "error": error}


def measure(settings):
    chain = rb.problems.chain_walk(**settings["chain_walk"])
    cosines = rb.features.fourier(chain, settings["cosines"])
    rows = list(bounded_rows("chain walk", chain, cosines, settings["iterations"], first=0))
    for gamma in settings["gammas"]:
        queue = rb.problems.queue(**settings["queue"], gamma=gamma)
        polynomial = rb.features.polynomial(queue, settings["degree"])
        steps = round(settings["horizons"] / (1 - gamma))
        rows += bounded_rows("queue", queue, polynomial, steps, first=steps)
    for gamma in settings["two_state_gammas"]:
        rows += two_state_rows(gamma, settings["iterations"])
    return pd.DataFrame(rows)


def draw(frame):
    parts = dict(list(frame.assign(horizon=1 / (1 - frame.gamma)).groupby("part")))
    chain = f"Chain walk, γ = {parts['chain walk'].gamma.iloc[0]:g}"
    figure, (left, middle, right) = rb.study.panels([chain, "Queue, last policy", "Two states"])
    options = {"measured": "loss", "trivial": "worst", "labels": LABELS, "ylabel": "loss", "yscale": "log"}
    rb.plots.bound_vs_measured(
        parts["chain walk"], "iteration", ax=left, bound=["sharp", "textbook"], **options
    )
    rb.plots.bound_vs_measured(parts["queue"], "horizon", ax=middle, bound="sharp", **options)
    options = {"by": "gamma", "labels": LABELS, "ylabel": "error ‖V − V*‖", "first_look": 1}
    rb.plots.measurements(parts["two states"], "iteration", "error", ax=right, **options)
    rb.plots.shared_legend(figure, columns=4)
    return figure


study = rb.study.Study(settings=SETTINGS, quick=QUICK, measure=measure, draw=draw)

if __name__ == "__main__":
    study.main()
