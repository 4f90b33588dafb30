"""A job, and the inputs that several parts share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryDirectory

import models

import rlbounds as rb

SCRATCH = TemporaryDirectory()


@dataclass(frozen=True)
class Job:
    call: str
    """The public name below ``rb``, such as ``algorithms.avi`` or ``MDP.sample``."""
    scaled: str
    """What the size counts, and any setting that tells this job from another of the same call."""
    size: int | None
    """A usual size. The job also runs at a tenth of it and at ten times it. None if it has no size."""
    prepare: Callable[[int], Callable[[], object]]
    """From a size to the call that is timed."""
    power: float = 1
    """The work that the job needs grows as size to this power."""


def fixed(call, run, setting=""):
    return Job(call, setting, None, lambda _: run)


def garnet(states, gamma=0.95):
    return models.garnet(max(states, 5), 4, 5, gamma, rng=11)


def grid(states, gamma=0.99):
    return models.grid(round(states**0.5), gamma, rng=11)


def on(build, call):
    return lambda size: partial(call, build(size))


def with_policy(build, call):
    return on(lambda size: (mdp := build(size), rb.policies.uniform(mdp)), lambda given: call(*given))


def with_features(build, call):
    return on(lambda size: (mdp := build(size), rb.features.fourier(mdp, 8)), lambda given: call(*given))
