"""Tiny runs that compile the experiments' largest kernels. None waits for the solver to compile."""

from .. import algorithms
from ..mdp import MDP
from ..solvers.concentrability import concentrability


def compile_ahead() -> None:
    coin = MDP.from_outcomes([0, 0, 1, 1], [0] * 4, [0, 1, 0, 1], [0.5] * 4, [0.0, 1.0] * 2, gamma=0.5)
    law = algorithms.on_policy_weights(coin, [0, 0])
    algorithms.td(coin, [0, 0], [[1], [1]], steps=1, weights=law, rng=0)
    algorithms.empirical_model(coin, 1, rng=0)
    concentrability(coin)
    algorithms.fvi(coin, [[1], [1]], 1, states=1, next_states=10**6, rng=0)
    algorithms.synchronous_q_learning(coin, 1, rng=0)
