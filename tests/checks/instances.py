"""Small models on which the sharp bounds are met, each with the arguments for ``rb.check``."""

import numpy as np

import rlbounds as rb


def deterministic(successors, rewards, gamma):
    return rb.MDP(np.eye(len(successors))[np.array(successors)], rewards, gamma=gamma)


def ladder(gamma, initial_error, error, K):
    """V* = 0. One overestimate climbs a rung each step, among underestimates, until idling on top ties."""
    reached = gamma**K * initial_error + error * (1 - gamma**K) / (1 - gamma)
    successors = [[0, 0]] + [[rung, rung] for rung in range(K)] + [[K, K + 1]]
    rewards = np.zeros((K + 2, 2))
    rewards[-1, 1] = -2 * gamma * reached
    mdp, signs = deterministic(successors, rewards, gamma), 2 * np.eye(K + 2)[1:] - 1
    iterates = [initial_error * signs[0]]
    for sign in signs[1:]:
        iterates.append(mdp.bellman(iterates[-1]) + error * sign)
    return mdp, iterates, [0] * (K + 1) + [1]


def greedy(gamma):
    mdp, iterates, policy = ladder(gamma, 0.3, 0, 0)
    return mdp, {"values": iterates[0], "policy": policy}


def lookahead(gamma):
    mdp, iterates, policy = ladder(gamma, 0.3, 0, 2)
    return mdp, {"values": iterates[0], "policy": policy, "depth": 3}


def avi(gamma):
    mdp, iterates, policy = ladder(gamma, 0.3, 0.7, 4)
    return mdp, {"iterates": iterates, "policy": policy}


def greedy_q(gamma):
    mdp = deterministic([[0, 0]], [[-2, 0]], gamma)
    return mdp, {"q": [[-1, -1]], "policy": [0]}


def avi_q(gamma):
    """Two rungs, and on top a choice between the overestimated one and the underestimated one."""
    gap = 2 * (gamma * 0.3 + 0.7)
    mdp = deterministic([[0, 0], [1, 0]], [[0, 0], [-gap, 0]], gamma)
    first = rb.solve(mdp).q + np.array([[-0.3, -0.3], [0.3, 0.3]])
    second = mdp.q_values(first.max(axis=1)) + np.array([[0, 0], [0.7, -0.7]])
    return mdp, {"q_iterates": [first, second], "policy": [0, 0]}


def residual(gamma):
    """TV − V is (−1, 1), and in state 0 idling ties with joining state 1."""
    prize = 2 * gamma
    mdp = deterministic([[0, 1], [1, 1]], [[0, prize], [prize, prize]], gamma)
    return mdp, {"values": np.array([1, prize - 1]) / (1 - gamma), "policy": [0, 0]}


def api(gamma, initial_loss=0.3, error=0.7, K=4):
    """V* = 0. Policy k idles in state k, and the error of its estimate makes idling in state k + 1 tie."""
    losses = [initial_loss]
    for _ in range(K):
        losses.append(gamma * losses[-1] + 2 * gamma * error / (1 - gamma))
    successors = [[max(s - 1, 0), s] for s in range(K + 1)]
    mdp = deterministic(successors, [[0, -(1 - gamma) * loss] for loss in losses], gamma)
    policies = np.eye(K + 1, dtype=int)
    iterates = [
        rb.evaluate(mdp, policies[k]).values + error * (policies[k + 1] - policies[k]) for k in range(K)
    ]
    return mdp, {"iterates": iterates, "policies": policies}


def pi(gamma):
    """With no error, each policy of `api` is greedy for the value of the one before."""
    mdp, work = api(gamma, error=0)
    return mdp, {"policies": work["policies"]}


def ampi(gamma, initial_error=0.3, error=0.7):
    """V* = 0, from swapping states. Idling ties in state 0 for V_0, and then in state 1 for V_1."""
    reached = gamma * initial_error + error
    rewards = [[0, -2 * gamma * initial_error], [0, -2 * gamma * reached]]
    mdp, policies = deterministic([[1, 0], [0, 1]], rewards, gamma), [[1, 0], [0, 1]]
    first = initial_error * np.array([1, -1])
    second = mdp.bellman(mdp.bellman(first, policies[0]), policies[0]) + error * np.array([-1, 1])
    return mdp, {"iterates": [first, second], "policies": policies, "algorithm": "avi", "steps": 2}


def periodic(gamma, initial_error=0.3, error=0.7):
    """V* = 0. State 1 leads to state 2, where V_1 makes paying to go back tie. So every other step pays."""
    toll = 2 * gamma * (gamma * initial_error + error)
    mdp = deterministic([[0, 1], [2, 2], [0, 1]], [[0, -toll], [0, 0], [0, -toll]], gamma)
    first = initial_error * np.array([-1, -1, 1])
    iterates = [first, mdp.bellman(first) + error * np.array([-1, 1, -1])]
    return mdp, {"iterates": iterates, "policies": [[0, 0, 0], [1, 0, 1]], "algorithm": "avi", "period": 2}


def one_state(gamma):
    return deterministic([[0]], [[-2]], gamma), {"iterations": 5}


ATTAINING = {
    "vi_error": one_state,
    "truncation_error": one_state,
    "greedy_loss": greedy,
    "greedy_loss_q": greedy_q,
    "lookahead_loss": lookahead,
    "residual_error": residual,
    "residual_loss_sharp": residual,
    "residual_span_loss": residual,
    "avi_loss_sharp": avi,
    "avi_loss_q": avi_q,
    "api_loss": api,
    "pi_loss": pi,
    "ampi_loss": ampi,
    "periodic_loss": periodic,
}
