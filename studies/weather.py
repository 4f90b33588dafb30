"""The weather chain forgets its start: forecasts, simulated frequencies, and the distance to stationarity."""

import numpy as np
import pandas as pd

import rlbounds as rb
from rlbounds.checks.claims import failure_limits

SETTINGS = {
    "states": ["sunny", "cloudy", "rainy"],
    "sixths": [[4, 2, 0], [3, 0, 3], [2, 2, 2]],
    "days": 10,
    "paths": 2000,
    "level": 0.025,
    "seed": 0,
}
QUICK = {"days": 4, "paths": 200}


def measure(settings):
    chain = rb.MarkovChain(np.array(settings["sixths"]) / 6, settings["states"])
    days, paths, stationary = settings["days"], settings["paths"], chain.stationary[0]
    rng, rows = np.random.default_rng(settings["seed"]), []
    for start in chain.states:
        simulated = chain.simulate(days, start, paths=paths, rng=rng)
        for day, law in enumerate(chain.laws(days, start)):
            for position, state in enumerate(chain.states):
                seen = int(np.sum(simulated[:, day] == position))
                lower, upper = failure_limits(seen, paths, settings["level"])
                rows.append(
                    {
                        "start": start,
                        "day": day,
                        "state": state,
                        "probability": law[position],
                        "frequency": seen / paths,
                        "lower": lower,
                        "upper": upper,
                        "stationary": stationary[position],
                        "distance": np.abs(law - stationary).sum() / 2,
                        # An eigenfunction's mean decays as λⁿ, so the worst start is at least this far.
                        "spectral_floor": (1 - chain.spectral_gap) ** day / 2,
                    }
                )
    return pd.DataFrame(rows)


def draw(frame):
    first = frame.start.iloc[0]
    figure, (forecast, mixing) = rb.study.panels(
        [f"Forecast after a {first} day", "Distance from stationarity"]
    )
    for index, state in enumerate(frame.state.unique()):
        look = rb.plots.look(index)
        rows = frame[(frame.start == first) & (frame.state == state)]
        forecast.axhline(rows.stationary.iloc[0], color=look["color"], linestyle=":", linewidth=0.9)
        forecast.plot(rows.day, rows.probability, color=look["color"])
        reach = [rows.frequency - rows.lower, rows.upper - rows.frequency]
        forecast.errorbar(rows.day, rows.frequency, reach, linestyle="", markersize=3, label=state, **look)
        rows = frame[(frame.start == state) & (frame.state == state)]
        mixing.semilogy(rows.day, rows.distance, label=f"from {state}", **look)
    mixing.semilogy(rows.day, rows.spectral_floor, "k--", label=r"$|\lambda_2|^n/2$, floor on the worst")
    forecast.plot([], [], "k-", label="exact")
    forecast.plot([], [], "k:", label="stationary")
    forecast.errorbar([], [], [], fmt="k.", label="simulated, 95%")
    forecast.set(xlabel="day $n$", ylabel="probability")
    mixing.set(xlabel="day $n$", ylabel="total variation")
    forecast.legend(ncols=2, frameon=False, columnspacing=1)
    mixing.legend(frameon=False)
    return figure


study = rb.study.Study(settings=SETTINGS, quick=QUICK, measure=measure, draw=draw)

if __name__ == "__main__":
    study.main()
