"""REINFORCE on whole sequences: against a fixed reward such as BLEU, or against a discriminator (SeqGAN)."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ...numerics.arrays import Floats, Seed, count
from ..gradient.baselines import BatchBaseline, subtract_baseline
from .ascent import SequenceRun, ascend
from .discriminator import NgramDiscriminator
from .model import as_sequences, require_model
from .network import SequenceNetwork
from .rollouts import Reward, prefix_values


@dataclass(frozen=True, eq=False)
class AdversarialRun(SequenceRun):
    discriminator: NgramDiscriminator = field(repr=False)
    """As it was for the last update."""


def reward_gradient(
    generator: SequenceNetwork, reward: Reward, *, batch: int, rollouts: int | None, baseline: BatchBaseline,
    rng: np.random.Generator,
) -> Floats:  # fmt: skip
    """An estimate of ∇E reward. It is unbiased, except that the baseline "mean" scales it by 1 − 1/batch."""
    sequences = generator.sample(count(batch, "batch"), rng=rng)
    values = prefix_values(generator, reward, sequences, rollouts=rollouts, rng=rng)
    return generator.score(generator.cells(sequences), subtract_baseline(values, baseline))


def sequence_reinforce(
    generator: SequenceNetwork,
    reward: Reward,
    iterations: int = 300,
    *,
    batch: int = 32,
    rollouts: int | None = 4,
    baseline: BatchBaseline = "leave_one_out",
    step_size: float = 0.002,
    checkpoints: ArrayLike | None = None,
    rng: Seed = None,
) -> SequenceRun:
    """Adam on the mean reward, crediting tokens by ``prefix_values``. ``Bleu(data)`` makes it PG-BLEU.

    >>> run = sequence_reinforce(SequenceNetwork(2, 3, rng=0), lambda y: y.sum(axis=1), step_size=0.1, rng=0)
    >>> run.generator.sample(1, rng=0)
    array([[1, 1, 1]])
    """
    require_model(generator, "generator", SequenceNetwork)
    random = np.random.default_rng(rng)

    def gradient(model: SequenceNetwork, _: float) -> Floats:
        return reward_gradient(model, reward, batch=batch, rollouts=rollouts, baseline=baseline, rng=random)

    return ascend(generator, gradient, iterations, step_size, checkpoints)


def seqgan(
    generator: SequenceNetwork,
    data: ArrayLike,
    iterations: int = 300,
    *,
    batch: int = 32,
    rollouts: int | None = 4,
    baseline: BatchBaseline = "leave_one_out",
    step_size: float = 0.002,
    discriminator_steps: int = 3,
    discriminator_warmup: int = 100,
    discriminator_step_size: float = 0.01,
    checkpoints: ArrayLike | None = None,
    rng: Seed = None,
) -> AdversarialRun:
    """``sequence_reinforce`` whose reward is a discriminator's probability that a sequence is from ``data``.

    The discriminator has the generator's memory. It takes ``discriminator_warmup`` steps at the start and
    ``discriminator_steps`` before each update, each on ``batch`` real and as many fresh, generated sequences.
    """
    require_model(generator, "generator", SequenceNetwork)
    real = as_sequences(data, generator.vocabulary, "data", generator.length)
    random = np.random.default_rng(rng)
    size, steps = count(batch, "batch"), count(discriminator_steps, "discriminator_steps", 0)
    judge = NgramDiscriminator(generator.vocabulary, generator.memory, step_size=discriminator_step_size)

    def teach(model: SequenceNetwork, lessons: int) -> None:
        for _ in range(lessons):
            generated = model.sample(size, rng=random)
            judge.update(real[random.integers(len(real), size=size)], generated)

    def gradient(model: SequenceNetwork, _: float) -> Floats:
        teach(model, steps)
        return reward_gradient(model, judge, batch=size, rollouts=rollouts, baseline=baseline, rng=random)

    teach(generator, count(discriminator_warmup, "discriminator_warmup", 0))
    run = ascend(generator, gradient, iterations, step_size, checkpoints)
    return AdversarialRun(run.checkpoints, run.generators, judge)
