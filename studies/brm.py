"""Bellman residual minimisation: a local search can stop above the global minimum that the bound needs.

The first panel is the residual of a two-state model along its one feature. The others use Garnet models with
random features. The local search starts from V = 0. The global one is limited by nodes and not by time, so
that it is reproducible, and any gap that it leaves is added to the bound.
"""

import numpy as np
import pandas as pd

import rlbounds as rb

SETTINGS = {
    "seed": 0,
    "models": 30,
    "garnet": {"states": 10, "actions": 3, "branching": 2, "gamma": 0.9},
    "features": [2, 4, 6, 8],
    "node_limit": 5000,
    "thetas": [-3, 6, 181],
}
QUICK = {"models": 2, "features": [2, 4], "thetas": [-3, 6, 19]}
LABELS = {"textbook": "textbook bound", "sharp": "sharp bound", "worst": "worst policy's loss"}


def fits(mdp, features, settings):
    limits = {"time_limit": None, "node_limit": settings["node_limit"]}
    for method in ("global", "local"):
        yield method, rb.algorithms.brm(mdp, features, method=method, **limits)


def example_rows(settings):
    mdp = rb.MDP([[[0, 1], [1, 0]], [[1, 0], [0, 1]]], [[-3, -2], [2, 0]], gamma=0.9)
    feature = np.array([1.0, 2.0])
    for theta in np.linspace(*settings["thetas"]):
        values = theta * feature
        yield {"part": "landscape", "theta": theta, "residual": rb.norm(mdp.bellman(values) - values)}
    for method, fit in fits(mdp, feature, settings):
        yield {"part": "minima", "theta": fit.parameters[0], "residual": fit.residual, "method": method}


def random_rows(settings):
    for model, rng in enumerate(np.random.default_rng(settings["seed"]).spawn(settings["models"])):
        mdp = rb.problems.garnet(**settings["garnet"], rng=rng)
        truth, columns = rb.GroundTruth(mdp), rb.features.random(mdp, max(settings["features"]), rng=rng)
        for size in settings["features"]:
            features = columns[:, :size]
            distance = rb.approximation.Projection(features, "sup").distance(truth.optimal.values)
            for method, fit in fits(mdp, features, settings):
                loss = truth.loss(fit.policy)
                row = {"part": "random", "model": model, "features": size, "method": method}
                row |= {"residual": fit.residual, "loss": loss.value, "worst": loss.known}
                if method == "global":  # the theorem says nothing of a local minimum
                    gap = fit.residual - fit.lower_bound
                    inputs = {"best_error": distance, "gamma": mdp.gamma, "gap": gap}
                    row |= {"lower_bound": fit.lower_bound, "textbook": rb.bounds.brm_loss(**inputs)}
                    row |= {"sharp": rb.bounds.brm_loss_sharp(**inputs)}
                yield row


def measure(settings):
    return pd.DataFrame([*example_rows(settings), *random_rows(settings)])


def draw(frame):
    parts = dict(list(frame.groupby("part")))
    figure, (left, middle, right) = rb.study.panels(["Two states", "Random models", "The global fit"])
    left.plot(parts["landscape"].theta, parts["landscape"].residual, color="0.15")
    for index, minimum in enumerate(parts["minima"].itertuples()):
        point = (minimum.theta, minimum.residual)
        left.plot(*point, markersize=6, **rb.plots.look(index))
        left.annotate(minimum.method, point, (0, -13), textcoords="offset points", ha="center")
    left.set(xlabel="parameter θ", ylabel="residual ‖TV − V‖", ylim=(-0.1, None))

    residuals = parts["random"].pivot(index=["model", "features"], columns="method", values="residual")
    middle.axline((0, 0), slope=1, color="0.15", linewidth=0.8)
    middle.plot(
        residuals["global"],
        residuals["local"],
        linestyle="none",
        markersize=2.5,
        alpha=0.6,
        **rb.plots.look(1),
    )
    stuck = (residuals["local"] > (1 + 1e-6) * residuals["global"]).sum()
    middle.text(
        0.97, 0.04, f"local is higher\nin {stuck} of {len(residuals)}", transform=middle.transAxes, ha="right"
    )
    middle.set(xlabel="global residual", ylabel="local residual")

    best = parts["random"][parts["random"].method == "global"]
    options = {"measured": "loss", "bound": ["sharp", "textbook"], "trivial": "worst", "labels": LABELS}
    rb.plots.bound_vs_measured(
        best, "features", ax=right, xlabel="number of features", ylabel="loss", **options
    )
    rb.plots.shared_legend(figure, columns=3)
    return figure


study = rb.study.Study(settings=SETTINGS, quick=QUICK, measure=measure, draw=draw)

if __name__ == "__main__":
    study.main()
