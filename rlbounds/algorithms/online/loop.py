"""The one loop of every learner. It can stop after any step and go on as if it had not."""

from typing import Any

from ...numerics.arrays import Floats, Ints
from ...numerics.compile import kernel
from .acting import decide
from .draws import ACTION, MOVE, NEXT_ACTION, PER_STEP, RESTART, random_bits
from .estimates import settle_traces, snapshot
from .schedules import Rate
from .state import (
    AGE,
    CHOSEN,
    DIVERGED,
    EARNED,
    EARNED_BEFORE,
    EPISODE,
    OVERFLOWED,
    Q_LEARNING,
    RATIO,
    RUNNING,
    SAVED,
    STATE,
    STATUS,
    TIME,
    Features,
    Field,
    Memory,
    Rule,
    Table,
    Traces,
    Window,
)
from .updates import hold, release, update, update_traces
from .worlds import begin, move


@kernel(inline=True)
def _log_episode(memory: Memory, age: int, earned: float, ended: bool) -> None:
    episode = memory.counts[EPISODE]
    if episode < len(memory.episodes):
        memory.episodes[episode, 0] = age
        memory.episodes[episode, 1] = earned - memory.totals[EARNED_BEFORE]
        memory.episodes[episode, 2] = not ended


@kernel(inline=True)
def _learn(
    last_step: int, last_episode: int, seed: Any, rule: Rule, exploration: Rate | None, memory: Memory,
    table: Table | None, field: Field | None, features: Features | None, window: Window | None,
    traces: Traces | None,
) -> None:  # fmt: skip
    counts, totals, weights, A = memory.counts, memory.totals, memory.weights, rule.n_actions
    time, age, state, action = counts[TIME], counts[AGE], counts[STATE], counts[CHOSEN]
    ratio, earned, status = totals[RATIO], totals[EARNED], counts[STATUS]
    while status == RUNNING:
        position = PER_STEP * time
        if action < 0:
            if state < 0:
                if counts[EPISODE] >= last_episode:
                    break
                state = begin(table, field, A, random_bits(seed, position + RESTART))
            bits = random_bits(seed, position + ACTION)
            action, ratio, _ = decide(rule, exploration, table, weights, features, traces, state, time, bits)
        if time >= last_step:
            break

        key = state if exploration is None else state * A + action
        following, reward, ended, cut = move(
            table, field, A, state, action, random_bits(seed, position + MOVE)
        )
        next_action, next_ratio, ahead = -1, 1.0, 0.0
        if not ended:
            # SARSA's target depends on this action, so it cannot share its bits with one after a restart.
            purpose = ACTION if rule.method == Q_LEARNING else NEXT_ACTION
            bits = random_bits(seed, position + PER_STEP + purpose)
            next_action, next_ratio, ahead = decide(
                rule, exploration, table, weights, features, traces, following, time + 1, bits
            )
        over, target, bounded = ended | cut | (age + 1 >= rule.max_steps), reward + rule.gamma * ahead, True

        if window is None and traces is None:
            bounded = update(rule, memory, features, key, target, ratio, time)
        if traces is not None:
            credited = age < rule.credited
            bounded = update_traces(rule, memory, features, traces, key, target, ratio, time, credited)
            if over:
                settle_traces(memory, traces, 0.0)
        if window is not None:
            full = hold(memory, window, key if age < rule.credited else -1, reward, ratio)
            if full and not ended and window.batch == 0:
                status = OVERFLOWED
            elif full or over:
                bounded = release(rule, memory, features, window, ahead, time, over)
        if not bounded:
            status = DIVERGED

        # Q-learning acts on the updated values. In a table, those differ only if the state stays the same.
        if rule.method == Q_LEARNING and (features is not None or following == state):
            next_action = -1
        time, age, earned = time + 1, age + 1, earned + reward
        state, action, ratio = following, next_action, next_ratio
        if (window is not None or traces is not None) and age == rule.credited:
            _log_episode(memory, age, earned, ended)  # later steps only complete the targets
        if over:
            if age <= rule.credited:
                _log_episode(memory, age, earned, ended)
            counts[EPISODE], totals[EARNED_BEFORE] = counts[EPISODE] + 1, earned
            age, state, action = 0, -1, -1
    counts[TIME], counts[AGE], counts[STATE], counts[CHOSEN] = time, age, state, action
    totals[RATIO], totals[EARNED], counts[STATUS] = ratio, earned, status


@kernel(inline=True)
def advance(
    last_step: int, last_episode: int, checkpoints: Ints, saved: Floats, progress: Floats, seed: Any,
    rule: Rule, exploration: Rate | None, memory: Memory, table: Table | None, field: Field | None,
    features: Features | None, window: Window | None, traces: Traces | None,
) -> None:  # fmt: skip
    """Learn up to a step or an episode, saving each checkpoint. A run that has stopped fills all the rest."""
    counts, in_episodes = memory.counts, len(memory.episodes) > 0
    while counts[SAVED] < len(checkpoints):
        k = counts[SAVED]
        steps = last_step if in_episodes else min(last_step, checkpoints[k])
        episodes = min(last_episode, checkpoints[k]) if in_episodes else last_episode
        _learn(steps, episodes, seed, rule, exploration, memory, table, field, features, window, traces)
        if counts[STATUS] == RUNNING and counts[EPISODE if in_episodes else TIME] < checkpoints[k]:
            break
        snapshot(memory, traces, counts[TIME], saved[k])
        progress[k, 0], progress[k, 1], progress[k, 2] = counts[TIME], counts[EPISODE], memory.totals[EARNED]
        counts[SAVED] = k + 1


@kernel(inline=True)
def advance_plainly(
    last_step: int, last_episode: int, checkpoints: Ints, saved: Floats, progress: Floats, seed: Any,
    rule: Rule, exploration: Rate, memory: Memory, table: Table,
) -> None:  # fmt: skip
    """``advance`` for ``Run.is_plain``, spelt with constants, so that it is compiled without the options."""
    plain = Rule(
        Q_LEARNING, rule.n_actions, rule.gamma, (rule.step_size[0], 1.0, 0.0), False, False, rule.credited,
        rule.max_steps, rule.ceiling,
    )  # fmt: skip
    unaveraged = Memory(
        memory.weights, memory.lag[:0], memory.visits, memory.counts, memory.totals, memory.episodes
    )
    advance(
        last_step, last_episode, checkpoints, saved, progress, seed, plain, (exploration[0], 1.0, 0.0),
        unaveraged, table, None, None, None, None,
    )  # fmt: skip
