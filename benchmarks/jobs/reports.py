"""`rb.check`, pages, plots and the harness of a study. A plot's time includes saving it as PNG."""

from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import rlbounds as rb

from .job import SCRATCH, Job, fixed, garnet, grid, on

FOLDER = Path(SCRATCH.name, "reports")


def own_work(mdp):
    return rb.check(mdp, q=mdp.q_values(np.zeros(mdp.n_states)), max_loss=1)


def own_trace(iterations):
    mdp, iterates = garnet(200), [np.zeros(200)]
    for noise in np.random.default_rng(11).uniform(-0.1, 0.1, (iterations, 200)):
        iterates.append(mdp.bellman(iterates[-1]) + noise)
    return partial(rb.check, mdp, iterates=iterates)


def built_in(states):
    return rb.check(garnet(states), rng=0)


def certificate(states):
    mdp = garnet(states)
    return rb.certify(rb.offline.sample_log(mdp, 50, rng=0), gamma=0.9, delta=0.05, reward_range=(0, 1))


def trials(rows):
    generator = np.random.default_rng(11)
    n, gamma = 10.0 ** generator.integers(1, 7, rows), generator.choice([0.5, 0.9, 0.99], rows)
    bound = n**-0.5 / (1 - gamma)
    return pd.DataFrame({"n": n, "gamma": gamma, "measured": bound * generator.random(rows), "bound": bound})


def verdicts(rows):
    return pd.DataFrame({"name": range(rows), "ratio": np.geomspace(1e-4, 1, rows), "verdict": "holds"})


def drawn(plot, **options):
    def draw(content):
        figure = Figure(layout="constrained")
        plot(content, ax=figure.subplots(), **options)
        figure.savefig(BytesIO())

    return draw


def panel(table):
    figure, (ax,) = rb.study.panels(["Trials"])
    rb.plots.bound_vs_measured(table, "n", "gamma", ax=ax)
    rb.plots.shared_legend(figure)
    return figure


def study(rows):
    made = rb.study.Study(settings={}, quick={}, measure=lambda _: trials(rows), draw=panel)
    return partial(made.run, out=FOLDER)


def after_study(call):
    return on(lambda rows: study(rows)(), lambda _: call())


def styled():
    with rb.plots.style():
        pass


CONSTANT = {
    "plots.literal": partial(rb.plots.literal, "$5"),
    "plots.look": partial(rb.plots.look, 3),
    "plots.style": styled,
    "plots.set_scale": lambda: rb.plots.set_scale(Figure().subplots().plot([0, 1, 100])[0].axes, "y"),
    "plots.shared_legend": lambda: panel(trials(100)),
    "study.panels": partial(rb.study.panels, ["a", "b", "c"]),
}
JOBS = [
    Job("check", "states, own work", 10_000, on(garnet, own_work)),
    Job("check", "iterates of your own", 1_000, own_trace),
    Job("check", "states, Garnet", 500, on(garnet, partial(rb.check, rng=0))),
    Job("check", "states, grid", 500, on(grid, partial(rb.check, rng=0))),
    Job("Report.to_html", "states", 500, on(built_in, rb.Report.to_html)),
    Job("report.certificate_html", "states", 200, on(certificate, rb.report.certificate_html)),
    Job(
        "report.save_certificate",
        "states",
        200,
        on(certificate, lambda c: rb.report.save_certificate(c, FOLDER)),
    ),
    Job(
        "plots.bound_vs_measured",
        "rows",
        100_000,
        on(trials, drawn(rb.plots.bound_vs_measured, x="n", by="gamma")),
    ),
    Job("plots.measurements", "rows", 100_000, on(trials, drawn(rb.plots.measurements, x="n"))),
    Job("plots.tightness", "rows", 20, on(verdicts, drawn(rb.plots.tightness))),
    fixed("plots.graph", partial(drawn(rb.plots.graph), rb.problems.riverswim())),
    Job("study.Study", "rows", 10_000, study),
    Job("study.read_table", "rows", 10_000, after_study(lambda: rb.study.read_table(FOLDER / "reports.csv"))),
    Job("study.gallery", "rows", 100, after_study(partial(rb.study.gallery, FOLDER)), 0),
    Job("study.save_gallery", "rows", 100, after_study(partial(rb.study.save_gallery, FOLDER)), 0),
    *(fixed(call, run) for call, run in CONSTANT.items()),
]
