"""Each feature, through each interface that users call, on a small and a large input.

Theorems are timed from their own definitions. Arguments keep only the rows whose names contain one of them.
"""

import subprocess
import sys
from functools import partial, reduce
from pathlib import Path
from tempfile import TemporaryDirectory

import models
import numpy as np
import pandas as pd
from timing import best_time, duration, header, row

import rlbounds as rb

SCRATCH = TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
FROM_EPISODES = {"gamma": 0.8, "reward_range": (0, 1)}
TILTED = np.tile([0.31, 0.23, 0.23, 0.23], (200, 1))
CERTIFYING = {"gamma": 0.95, "reward_range": (0, 1)}


def garnet(states):
    return models.garnet(states, 4, 5, 0.95, rng=11)


def episodic(states):
    return rb.MDP(garnet(states).P, -garnet(states).R, gamma=1, terminal=[0], terminal_reward="ignore")


def on(call, build=garnet, **options):
    return lambda size: partial(call, build(size), **options)


def with_policy(call, build=garnet, **options):
    return lambda size: partial(call, mdp := build(size), policy=rb.policies.uniform(mdp), **options)


def with_features(call, **options):
    return lambda size: partial(call, mdp := garnet(size), features=rb.features.fourier(mdp, 8), **options)


def model_file(suffix, states):
    rb.save(garnet(states), path := FOLDER / f"model_{states}{suffix}")
    return path


def avi(iterations):
    return rb.proofs.theorem("avi_loss", iterations=iterations)


def weighted_avi(worst):
    return worst.weighted()(error=1, initial_error=1, gamma=0.9, concentrability=np.arange(200))


def near_optimal(a):
    a.assume(a.distance(v := a.function(), a.optimal) <= 1)
    return v


def damped_induction(backups):
    def step(a, v):
        return (v + reduce(lambda x, _: a.T(x), range(backups), v)) / 2

    return rb.proofs.induction(near_optimal, step, lambda a, v: a.loss(a.greedy(v)))


def designed_damping(steps):
    def residual(a, sizes):
        v = reduce(lambda x, size: x + size * (a.T(x) - x), sizes, near_optimal(a))
        return a.distance(a.T(v), v)

    return rb.proofs.design(residual, [0.5] * steps)


def log(rows):
    mdp, rng = garnet(200), np.random.default_rng(11)
    state, action = rng.integers(200, size=rows), rng.integers(4, size=rows)
    step = mdp.sample(state, action, rng=rng)
    return pd.DataFrame(
        {"state": state, "action": action, "reward": step.reward, "next_state": step.next_state}
    )


def log_file(suffix, rows):
    path, frame = FOLDER / f"log_{rows}{suffix}", log(rows)
    (frame.to_csv if suffix == ".csv" else frame.to_parquet)(path, index=False)
    return path


def episodes(rows):
    return rb.offline.simulate_log(garnet(200).with_gamma(0.8), rows, episode_length=25, rng=11)


def episodes_file(rows):
    episodes(rows).to_frame().to_csv(path := FOLDER / f"episodes_{rows}.csv", index=False)
    return path


def command(line, file=None):
    """In a process of its own, so that start-up counts. ``{}`` stands for the file of the row's size."""

    def prepare(size):
        words = [str(file(size)) if word == "{}" else word for word in line.format("{}", size=size).split()]
        arguments = [sys.executable, "-m", "rlbounds", *words]
        return partial(subprocess.run, arguments, cwd=FOLDER, check=True, capture_output=True)

    return prepare


def own_trace(iterations):
    mdp, iterates = garnet(200), [np.zeros(200)]
    for noise in np.random.default_rng(11).uniform(-0.1, 0.1, (iterations, 200)):
        iterates.append(mdp.bellman(iterates[-1]) + noise)
    return partial(rb.check, mdp, iterates=iterates)


def checked_and_saved(mdp):
    """A report keeps its scans and explanations, so only a first save shows their cost."""
    return rb.check(mdp, rng=0, progress=False).save(FOLDER / "page")


@rb.theorem(rb.bounds.greedy_loss)
def own_theorem(case):
    return case.loss(case.greedy(case.values)), {"error": abs(case.values - case.optimal_values).max()}


def coin(rng):
    return rng.random(), 0.99


def sized(call, name, *arguments, **options):
    return lambda size: partial(call, *arguments, **{name: size}, **options)


A, SMALL, STATES = rb.algorithms, garnet(50), (100, 100_000)
FEATURES = {
    "`rb.MDP`, states": (STATES, lambda n: partial(rb.MDP, (mdp := garnet(n)).P, mdp.R, gamma=0.9)),
    "`rb.solve`, states": (STATES, on(rb.solve)),
    "`rb.solve`, 50 steps, states": (STATES, on(rb.solve, horizon=50)),
    "`rb.solve`, γ = 1, states": ((100, 10_000), on(rb.solve, episodic)),
    "`rb.solve`, with a temperature, states": (STATES, on(rb.solve, temperature=0.01)),
    "`rb.solve`, exact, states": ((10, 200), on(rb.solve, exact=True)),
    "`rb.solve_average`, states": ((100, 10_000), on(rb.solve_average)),
    "`rb.evaluate`, states": (STATES, with_policy(rb.evaluate)),
    "`rb.occupancy`, states": (STATES, with_policy(rb.occupancy)),
    "`rb.occupancy`, γ = 1, states": ((100, 10_000), with_policy(rb.occupancy, episodic)),
    "`rb.concentrability`, states": ((30, 300), on(rb.concentrability)),
    "`rb.save`, CSV, states": (STATES, lambda n: partial(rb.save, garnet(n), FOLDER / "saved.csv")),
    "`rb.load`, CSV, states": (STATES, on(rb.load, partial(model_file, ".csv"), gamma=0.9)),
    "`rb.load`, `.npz`, states": (STATES, on(rb.load, partial(model_file, ".npz"))),
    "`rb.load_transitions`, CSV, rows": ((1000, 10**6), on(rb.load_transitions, partial(log_file, ".csv"))),
    "`rb.load_transitions`, Parquet, rows": (
        (1000, 10**6),
        on(rb.load_transitions, partial(log_file, ".parquet")),
    ),
    "`rb.certify`, rows": ((1000, 10**6), on(rb.certify, log, **CERTIFYING)),
    "`offline.evaluate`, rows": (
        (1000, 10**6),
        on(rb.offline.evaluate, episodes, policy=TILTED, **FROM_EPISODES),
    ),
    "`offline.improve`, rows": ((1000, 10**6), on(rb.offline.improve, episodes, **FROM_EPISODES)),
    "`offline.estimate`, rows": ((1000, 10**6), on(rb.offline.estimate, episodes, policy=TILTED, gamma=0.8)),
    "`avi`, states": ((100, 10_000), with_features(A.avi)),
    "`api`, states": ((100, 10_000), with_features(A.api)),
    "`alp`, states": ((100, 10_000), with_features(A.alp)),
    "`brm`, states": ((10, 100), with_features(A.brm)),
    "`fvi`, states": ((100, 10_000), with_features(A.fvi, rng=0)),
    "`fqi`, states": ((100, 10_000), with_features(A.fqi, rng=0)),
    "`lspi`, samples": ((1000, 10**6), sized(A.lspi, "n", SMALL, rb.features.fourier(SMALL, 8), rng=0)),
    "`q_learning`, steps": ((10_000, 10**7), sized(A.q_learning, "steps", SMALL, rng=0)),
    "`ucbvi`, episodes of 20 steps": ((100, 10_000), sized(A.ucbvi, "episodes", SMALL, horizon=20, rng=0)),
    "`Abstraction.within`, states": (
        (100, 10_000),
        lambda n: partial(rb.approximation.Abstraction.within, garnet(n), 0.2),
    ),
    "`gradient_ascent`, iterations": ((100, 10_000), sized(A.gradient_ascent, "iterations", SMALL)),
    "A calculator, points": (
        (1, 10**6),
        lambda n: partial(rb.bounds.greedy_loss, error=np.ones(n), gamma=0.9),
    ),
    "`solve_for`, points": (
        (1, 10_000),
        lambda n: partial(rb.bounds.hoeffding_radius.solve_for, "n", target=np.full(n, 0.01), delta=0.05),
    ),
    "`rb.check`, a promise, states": (STATES, with_policy(rb.check, max_loss=1)),
    "`rb.check`, a promise over 50 steps, states": (
        (100, 10_000),
        with_policy(rb.check, max_loss=1, horizon=50),
    ),
    "`rb.check`, a trace, iterations": ((10, 1000), own_trace),
    "`rb.check`, a theorem of your own, states": (
        STATES,
        lambda n: partial(rb.check, garnet(n), values=np.zeros(n), theorems=own_theorem),
    ),
    "`rb.check`, the built-in runs, states": ((10, 1000), on(rb.check, rng=0, progress=False)),
    "`rb.check` and `report.save`, states": ((10, 1000), on(checked_and_saved)),
    "`rb.check_claim`, trials": (
        (200, 100_000),
        sized(rb.check_claim, "trials", coin, delta=0.05, progress=False),
    ),
    "`rb.falsify`, 1,000 cases, states": (
        (3, 20),
        sized(rb.falsify, "states", own_theorem, evaluations=1000, rng=0),
    ),
    "`rb.tightest`, 1,000 cases, states": (
        (3, 20),
        sized(rb.tightest, "states", own_theorem, evaluations=1000, rng=0),
    ),
    "`rb.audit`, states": ((3, 10), sized(rb.audit, "states", own_theorem, rng=0)),
    "`rb.proofs.theorem`, iterations": ((2, 30), sized(rb.proofs.theorem, "iterations", "avi_loss_sharp")),
    "`rb.proofs.induction`, backups in a step": ((1, 8), sized(damped_induction, "backups")),
    "`rb.proofs.design`, steps": ((1, 3), sized(designed_damping, "steps")),
    "`proof.lean`, AVI's iterations": ((2, 30), lambda size: partial(avi(size).proof.lean, gamma=0.9)),
    "`worst.weighted`, with 200 coefficients, AVI's iterations": (
        (2, 30),
        lambda size: partial(weighted_avi, avi(size)),
    ),
    "`rlbounds bound`, error": ((1, 10**9), command("bound greedy_loss error={size} gamma=0.9")),
    "`rlbounds solve`, states": (STATES, command("solve {}", partial(model_file, ".npz"))),
    "`rlbounds check`, states": ((10, 1000), command("check {}", partial(model_file, ".npz"))),
    "`rlbounds audit greedy_loss`, states": ((3, 10), command("audit greedy_loss --states {size}")),
    "`rlbounds evaluate`, rows": (
        (1000, 10**6),
        command("evaluate {} --gamma 0.8 --reward-range 0 1", episodes_file),
    ),
    "`rlbounds certify`, rows": (
        (1000, 10**6),
        command("certify {} --gamma 0.95 --reward-range 0 1", partial(log_file, ".csv")),
    ),
}


def timed(run):
    return duration(best_time(run, seconds=0.1, repeats=1)[0])


def chosen(names):
    return [name for name in names if any(word in name for word in sys.argv[1:] or [""])]


if __name__ == "__main__":
    header("feature, and what the size counts", "small", "time", "large", "time")
    for name in chosen(FEATURES):
        sizes, prepare = FEATURES[name]
        row(name, *(cell for size in sizes for cell in (f"{size:,}", timed(prepare(size)))))
    print()
    header("theorem", "kind", "its example, built and judged")
    theorems = {theorem.name: theorem for theorem in rb.theorems.declared()}
    for name in chosen(theorems):
        theorem = theorems[name]
        row(
            f"`{name}`",
            theorem.bound.kind,
            timed(lambda t=theorem: rb.checks.judge_case(t, t.example(), rng=0)),
        )
