"""Episodes, their order and their propensities, as people keep them."""

import numpy as np
import pandas as pd
import pytest

import rlbounds as rb

LAKE = rb.from_gymnasium("FrozenLake-v1", gamma=0.9)
WHOLE = rb.offline.simulate_log(LAKE, 300, episode_length=7, rng=0).to_frame()
WHOLE = WHOLE.assign(
    state=WHOLE.state.astype(int),
    next_state=WHOLE.next_state.astype(str).replace("terminated", "16").astype(int),
)
WHOLE["step"] = WHOLE.groupby("episode").cumcount()
WHOLE["time"] = pd.Timestamp("2024-01-31 23:58") + pd.to_timedelta(WHOLE.index, "s")
SHORT = pd.DataFrame({"episode": list("ppqq"), "state": list("abba"), "action": "x", "reward": [1, 2, 3, 4]})
ROW_2 = r"(line 4|row 2 \(counting from 0\)): "
RANGES = {"gamma": 0.9, "reward_range": (0, 4)}


def episodes(frame):
    """Each as a list of rows, with None for a next state that does not matter or is not known."""
    following = frame.next_state.astype(object).where(~frame.terminated & frame.next_state.notna(), None)
    rows = frame.assign(next_state=following)[["state", "action", "reward", "next_state", "terminated"]]
    return sorted((part.to_numpy().tolist() for _, part in rows.groupby(frame.episode)), key=str)


def loaded(source, **options):
    return rb.load_transitions(source, **options).to_frame()


def test_a_simulated_log_survives_a_file(stored):
    frame = WHOLE.drop(columns=["step", "time"])
    assert loaded(stored(frame)).to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize("linked", [True, False])
@pytest.mark.parametrize(
    ("layout", "dropped"),
    [
        (WHOLE.sample(frac=1, random_state=0), ["time"]),
        (
            WHOLE.sample(frac=1, random_state=0).assign(episode=lambda x: "id " + x.episode.astype(str)),
            ["step"],
        ),
        (WHOLE.sort_values("step", kind="stable"), ["step", "time"]),
        (WHOLE.assign(step=WHOLE.step + 1), ["episode", "time", "truncated"]),
        (WHOLE[::-1], ["episode", "step"]),
        (WHOLE.assign(step=WHOLE.index)[::-1], ["episode", "time"]),
        (WHOLE.assign(time=WHOLE.step / 4), ["episode", "step"]),
        (WHOLE, ["episode", "step", "time"]),
    ],
)
def test_every_layout_gives_the_same_episodes(stored, layout, dropped, linked):
    frame = loaded(stored(layout.drop(columns=dropped + ["next_state"] * (not linked))))
    if "episode" not in frame:
        frame["episode"] = (frame.terminated | frame.truncated).shift(fill_value=False).cumsum()
    expected = (
        WHOLE if linked else WHOLE.assign(next_state=WHOLE.next_state.astype(object).mask(WHOLE.truncated))
    )
    assert WHOLE.truncated.sum() > 5 < WHOLE.terminated.sum()
    assert episodes(frame) == episodes(expected)


def test_rows_that_are_in_order_stay_in_their_places():
    mixed = WHOLE.sort_values("step", kind="stable")
    assert loaded(mixed).state.tolist() == mixed.state.tolist()


@pytest.mark.parametrize("dropped", [[], ["episode", "step"], ["step", "truncated"]])
@pytest.mark.parametrize("flagged", ["step", "final state"])
def test_a_last_row_may_hold_only_the_final_state(stored, dropped, flagged):
    steps, last = WHOLE.drop(columns="time"), WHOLE.terminated | WHOLE.truncated
    finals = pd.DataFrame({"episode": steps.episode, "step": steps.step + 1, "state": steps.next_state})[last]
    if flagged == "final state":
        finals, steps = finals.join(steps[["terminated", "truncated"]]), steps.assign(terminated=False)
    table = pd.concat([steps, finals]).sort_index(kind="stable").drop(columns=["next_state", *dropped])
    assert loaded(stored(table)).to_dict("list") == WHOLE.drop(columns=["step", "time"]).to_dict("list")


def test_a_final_row_may_stop_after_its_state(tmp_path):
    (path := tmp_path / "log.csv").write_text("episode,state,action,reward,propensity\n0,a,x,1,0.5\n0,b\n")
    assert loaded(path).next_state.tolist() == ["b"]


def test_an_unknown_next_state_is_blank_in_a_frame_and_its_reward_counts(stored):
    data = rb.load_transitions(stored(SHORT.assign(terminated=[0, 1, 0, 0])))
    assert repr(data).endswith("unknown_next_states=1)")
    assert data.to_frame().next_state.fillna("").tolist() == ["b", "terminated", "a", ""]
    again = rb.load_transitions(stored(data.to_frame()))
    assert again.unknown.tolist() == again.truncated.tolist() == [False, False, False, True]


def test_a_state_named_unknown_is_not_the_added_one():
    data = rb.load_transitions(SHORT.replace({"b": "unknown"}))
    assert data.unknown.tolist() == [False, True, False, True]


def test_evaluate_and_improve_need_no_next_state_of_a_cut_episode():
    mdp = rb.MDP(np.ones((1, 2, 1)), np.array([[0.0, 1.0]]), gamma=0.3)
    whole = rb.offline.simulate_log(mdp, 6000, episode_length=3, rng=0)
    bare, options = (
        whole.to_frame().drop(columns=["next_state", "truncated"]),
        {"gamma": 0.3, "reward_range": (0, 1)},
    )
    one, other = (rb.offline.evaluate(log, **options) for log in (whole, bare))
    assert (one.lower, one.upper) == (other.lower, other.upper)
    assert rb.offline.improve(bare, **options).gain > 0.8 * rb.offline.improve(whole, **options).gain > 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"episode": 0, "step": [0, 1, 1, 2]}, "step is '?1'?, as in another row"),
        ({"episode": 0, "step": [0, 1, 3, 4]}, "step is '?3'?, but the step before is missing"),
        ({"episode": 0, "time": [0.5, 1.5, 1.5, 2]}, "time is '?1.5'?, as in another row"),
        ({"episode": 0, "terminated": [0, 0, 1, 0]}, "terminated is .*its episode has a later row"),
        ({"episode": 0, "truncated": [0, 0, 1, 0]}, "truncated is .*its episode has a later row"),
        ({"episode": ["p", "p", None, "q"]}, "episode is blank"),
        ({"step": [0, 1, None, 1]}, "step is blank"),
        (
            {"time": ["2024-01-31", "2024-02-01", "02/03/2024", "2024-03-03"]},
            "time is '02/03/2024'.*2024-01-31",
        ),
        ({"action": ["x", "x", None, "x"]}, "reward is .*its action is blank"),
        ({"action": ["x", "x", None, "x"], "reward": [1, 2, None, 4]}, "action is blank"),
        ({"action": ["x", "x", None, "x"], "reward": [1, 2, None, 4], "episode": list("ppqr")}, ".*no step"),
        ({"reward": [1, 2, None, 4]}, "reward is blank"),
    ],
)
def test_a_fault_in_the_episodes_names_its_row(stored, change, message):
    with pytest.raises(ValueError, match=ROW_2 + message):
        rb.load_transitions(stored(SHORT.assign(**change)))


def test_an_episode_is_one_however_its_number_is_written(stored):
    assert loaded(stored(SHORT.assign(episode=["7", "7.0", "\u00e9", "e\u0301"]))).episode.tolist() == [
        0,
        0,
        1,
        1,
    ]


def test_times_in_several_zones_are_ordered(stored):
    times = ["2024-01-31T12:00:00Z", "2024-01-31T12:30:00+01:00"] * 2
    assert loaded(stored(SHORT.assign(time=times))).reward.tolist() == [2, 1, 4, 3]


def test_episodes_that_could_run_together_are_refused(stored):
    rows = SHORT.drop(columns="episode")
    with pytest.raises(ValueError, match=r"bandit=True.*named episode.*continuing=True"):
        rb.load_transitions(stored(rows))
    assert rb.load_transitions(stored(rows), continuing=True).unknown.tolist() == [False] * 3 + [True]
    assert len(rb.load_transitions(stored(rows.assign(terminated=[0, 1, 0, 1], truncated=0)))) == 4
    with pytest.raises(ValueError, match="no column says whether its return ends"):
        rb.load_transitions(stored(rows.assign(action=["x", None] * 2, reward=[1, None] * 2)))


@pytest.mark.parametrize(
    ("columns", "continuing", "message"),
    [
        ({"terminated": [0, 0, 0, 1]}, False, "whether an episode starts here.*named truncated"),
        (
            {"terminated": [0, 0, 1, 0], "action": [0, 0, 0, None], "reward": [1, 1, 1, None]},
            False,
            "whether an episode starts here",
        ),
        (
            {"terminated": 0, "truncated": 0, "action": [0, None, 0, 0], "reward": [1, None, 1, 1]},
            False,
            "action is blank",
        ),
        ({"episode": [0, 1, 0, 1], "terminated": 0}, False, ROW_2 + ".*two with one name"),
        ({"episode": [0, 1, 0, 1]}, True, ROW_2 + ".*two with one name"),
        ({"time": [0.1, 1.2, 0.2, 1.1]}, True, ROW_2 + ".*before that of the row above"),
    ],
    ids=["an unmarked cut", "final states for ends only", "a blank step", "names", "names again", "clocks"],
)
def test_a_boundary_is_never_guessed(stored, columns, continuing, message):
    table = pd.DataFrame({"state": list("abcd"), "action": 0, "reward": 1} | columns)
    with pytest.raises(ValueError, match=message):
        rb.load_transitions(stored(table), continuing=continuing)


@pytest.mark.parametrize("columns", [{"step": [0, 0, 1, 1]}, {"truncated": 0}, {"terminated": [0, 0, 1, 1]}])
def test_interleaved_episodes_need_only_a_clock_or_marked_stops(columns):
    assert loaded(SHORT.assign(episode=list("pqpq"), **columns)).reward.tolist() == [1, 3, 2, 4]


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("propensity", 0, "above 0 and at most 1"),
        ("propensity", 1.01, "above 0 and at most 1"),
        ("propensity", -0.5, "above 0 and at most 1"),
        ("propensity", None, "blank"),
        ("propensity", "high", "not a finite number"),
        ("episode", None, "blank"),
        ("time", "noon", "2024-01-31"),
    ],
)
def test_certify_reads_a_log_whose_optional_column_is_at_fault(stored, column, cell, message):
    cells = pd.Series([1, 1, cell, 1], dtype=str if isinstance(cell, str) else float)
    table = SHORT.assign(next_state=list("baab"), terminated=[0, 1, 0, 1])
    data = rb.load_transitions(stored(table.assign(**{column: cells})))
    assert rb.certify(data, **RANGES).interval == rb.certify(table, **RANGES).interval
    with pytest.raises(ValueError, match=f"{ROW_2}{column} is .*{message}"):
        rb.offline.evaluate(data, {"a": "x", "b": "x"}, **RANGES)
    with pytest.raises(ValueError, match=f"{ROW_2}{column} is .*{message}"):
        rb.load_transitions(stored(table.assign(**{column: cells}).drop(columns="next_state")))


CLICKS = pd.DataFrame({"action": ["ad", "none"] * 500, "reward": [1, 0, 0, 0] * 250, "propensity": 0.5})


@pytest.mark.parametrize("extra", [{}, {"state": "young"}, {"state": "young", "episode": range(1000)}])
def test_a_bandit_is_declared(stored, extra):
    source = stored(CLICKS.assign(**extra))
    with pytest.raises(ValueError, match="bandit=True"):
        rb.load_transitions(source)
    data = rb.load_transitions(source, bandit=True)
    found = rb.offline.evaluate(data, {data.states[0]: "ad"}, gamma=1, return_range=(0, 1))
    assert 0.4 < found.lower < 0.5 < found.upper < 0.6


def test_a_bandit_is_ordered_by_time_and_has_only_whole_episodes(stored):
    data = rb.load_transitions(stored(CLICKS.head(3).assign(time=[9, 2, 2])), bandit=True)
    assert data.to_frame().reward.tolist() == [0, 0, 1]
    for change in ({"terminated": [1, 1, 0]}, {"truncated": [0, 0, 1]}, {"episode": [4, 5, 4]}):
        with pytest.raises(ValueError, match=f"{ROW_2}.*each row is a whole episode"):
            rb.load_transitions(stored(CLICKS.head(3).assign(**change)), bandit=True)
