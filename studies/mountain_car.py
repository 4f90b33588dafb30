"""Tile-coded SARSA on mountain car: the cost-to-go, learning curves, and early speed by step size and n.

There are 8 tilings of 8 × 8 tiles and no discount. Values start at 0, which is optimistic, and the policy is
greedy. A step size is given as a multiple of 1/8. The last surface is that of a solved discretisation.
The last panel leaves out runs that diverged, and the table counts them.
"""

import numpy as np
import pandas as pd

import rlbounds as rb

SETTINGS = {
    "surface_episodes": [1, 12, 104, 1000, 9000],
    "surface_points": 24,
    "solved_bins": 200,
    "curve_steps": [0.1, 0.2, 0.5],
    "curve_episodes": 500,
    "early_steps": {
        "1": [0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.7],
        "2": [0.3, 0.5, 0.7, 0.9, 1.1, 1.3, 1.5, 1.7],
        "4": [0.2, 0.3, 0.5, 0.7, 0.9, 1.1, 1.3, 1.5],
        "8": [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9],
        "16": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6],
    },
    "early_episodes": 50,
    "runs": 100,
    "seed": 0,
}
QUICK = {
    "surface_episodes": [1, 2, 3, 4, 5],
    "surface_points": 5,
    "solved_bins": 30,
    "curve_episodes": 5,
    "early_steps": {"1": [0.4, 0.8], "4": [0.4, 0.8]},
    "early_episodes": 3,
    "runs": 3,
}
CAR, TILES = rb.problems.mountain_car(gamma=1), rb.features.TileCoding(bins=8, tilings=8)


def learn(settings, step, **options):
    step_size = step / TILES.tilings
    return rb.algorithms.sarsa(
        CAR, TILES, step_size=step_size, exploration=0, rng=settings["seed"], **options
    )


def mean_of(samples):
    """The mean over the runs, and its standard error."""
    return {"value": samples.mean(axis=0), "error": samples.std(axis=0, ddof=1) / np.sqrt(len(samples))}


def surfaces(settings):
    axes = np.linspace(CAR.low, [0.5, CAR.high[1]], settings["surface_points"]).T
    states, times = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2), settings["surface_episodes"]
    run = learn(settings, 0.3, episodes=times[-1], checkpoints=times)
    # 0 − x, because −x would write a value of 0 as "-0".
    costs = {f"Episode {time:,}": 0 - run.q_values(states, i)[0].max(axis=1) for i, time in enumerate(times)}
    grid = rb.problems.discretise(CAR, settings["solved_bins"], rng=settings["seed"])
    costs["Solved on a grid"] = 0 - rb.solve(grid.mdp).values[grid.cell(states)]
    for name, cost in costs.items():
        place = {"position": states[:, 0], "velocity": states[:, 1]}
        yield pd.DataFrame({"part": "surface", "name": name, **place, "value": cost})


def measure(settings):
    frames, runs = list(surfaces(settings)), settings["runs"]
    for step in settings["curve_steps"]:
        lengths = learn(settings, step, episodes=settings["curve_episodes"], runs=runs).lengths
        episodes = 1 + np.arange(lengths.shape[1])
        frames.append(pd.DataFrame({"part": "curve", "step": step, "episode": episodes, **mean_of(lengths)}))
    for n, steps in settings["early_steps"].items():
        for step in steps:
            run = learn(settings, step, n=int(n), episodes=settings["early_episodes"], runs=runs)
            lengths = run.lengths[~run.diverged].mean(axis=1, keepdims=True)
            failures = {"diverged": run.diverged.sum(), "truncated": run.truncated.sum()}
            frames.append(
                pd.DataFrame({"part": "early", "step": step, "n": int(n), **mean_of(lengths), **failures})
            )
    return pd.concat(frames, ignore_index=True)


def lines(ax, rows, x, by, label, **style):
    for i, (key, group) in enumerate(rows.groupby(by)):
        look, margin = rb.plots.look(i) | style, 1.96 * group.error
        ax.plot(group[x], group.value, label=label.format(key), **look)
        ax.fill_between(
            group[x], group.value - margin, group.value + margin, color=look["color"], alpha=0.25, lw=0
        )
    ax.legend()


def draw(frame):
    parts = dict(list(frame.groupby("part")))
    costs = list(parts["surface"].groupby("name", sort=False))
    titles = [name for name, _ in costs] + ["Learning curves", "The first episodes"]
    figure, axes = rb.study.panels(titles, height=8.0)
    layout = figure.add_gridspec(3, 6, height_ratios=[1, 1, 1.25])
    for i, (_, rows) in enumerate(costs):
        title = axes[i].get_title(loc="left")
        axes[i].remove()
        ax = figure.add_subplot(layout[i // 3, 2 * (i % 3) : 2 * (i % 3) + 2], projection="3d")
        table = rows.pivot(index="velocity", columns="position", values="value")
        ax.plot_surface(
            *np.meshgrid(table.columns, table.index), table.to_numpy(), cmap="viridis", antialiased=False
        )
        ax.set_title(title, loc="left")
        ax.set(xticks=[-1.2, 0.5], yticks=[-0.07, 0.07], zticks=[0, round(rows.value.max())])
        ax.set_xlabel("position", labelpad=-10)
        ax.set_ylabel("velocity", labelpad=-10)
        ax.tick_params(pad=-2, labelsize="x-small")
        ax.view_init(42, -60)
        ax.set_box_aspect(None, zoom=0.92)

    figure.suptitle("Cost-to-go, −max Q(s, ·)", x=0.08, ha="left", fontsize="medium")

    curve, early = axes[-2:]
    curve.set_subplotspec(layout[2, :3])
    early.set_subplotspec(layout[2, 3:])
    lines(curve, parts["curve"], "episode", "step", "α = {:g}/8", marker="", lw=1)
    ticks = [100, 200, 400, 1000]
    curve.set(xlabel="episode", ylabel="steps per episode", yscale="log", yticks=ticks, yticklabels=ticks)
    curve.minorticks_off()
    lines(early, parts["early"], "step", "n", "n = {:g}")
    early.set(xlabel="α × 8", ylabel="mean steps per episode")
    return figure


study = rb.study.Study(settings=SETTINGS, quick=QUICK, measure=measure, draw=draw)

if __name__ == "__main__":
    study.main()
