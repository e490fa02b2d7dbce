"""The inference that LDA and supervised LDA share, as a fixed number of variational steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import digamma

from timbrel.arithmetic import ONE, ONE_SHIFT, WORD_MAX, WORD_MIN, Floats, Ints, narrow, to_integers
from timbrel.draft import Signal
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector
from timbrel.stages.lookup import KNOTS, look_up, tabulate
from timbrel.topics.variational import infer

# Fraction bits. Frequencies, shares and pulls have ONE_SHIFT of them.
MIXTURE = 16
"""A mixture is below 1. It is stored less one half, so that it spans the whole of its table."""
INVERSE = 7
RATIO = 10
SUPPORT = 9

ZOOM = 32
KNEE = WORD_MAX // ZOOM
"""exp(digamma(x)) is a straight line but for small x. A table holds how it bends away from the
line, by how far a share is below this knee, magnified `ZOOM` times."""


@dataclass(frozen=True, eq=False, kw_only=True)
class TopicShares(Stage):
    """From word frequencies to each topic's share of the words. From even shares, it repeats:

    pull = exp(digamma(alpha + length * shares))
    shares = pull * (topics @ (frequencies / (pull @ topics)))

    Scaling the pulls, or one word's chance in all topics, changes nothing. So the pulls add up to
    at most 1, and each word has its greatest weight at full scale.
    """

    real_topics: Floats
    alpha: float
    length: float
    """Every turn counts as this many words."""
    rounds: int
    topics: Ints
    shift: int
    """The fraction bits of `topics`."""
    gain: int
    """What keeps the pulls' total within 1."""
    bend_values: Ints
    bend_slopes: Ints
    inverse_values: Ints
    inverse_slopes: Ints

    @classmethod
    def quantise(
        cls,
        name: str,
        frequencies: Signal,
        topics: Floats,
        *,
        alpha: float,
        length: float,
        rounds: int,
        bits: int,
    ) -> Self:
        """Round topics [topics, words] to `bits`, and tabulate the bend and the inverse."""
        weights = topics / topics.max(axis=0) * ((1 << bits - 1) - 1)
        shares = np.clip(KNEE - KNOTS / ZOOM, 0, KNEE) / ONE
        bends = np.exp(digamma(alpha + length * shares)) / length - shares
        bend_values, bend_slopes = tabulate(bends * ONE)
        mixtures = np.maximum(KNOTS - WORD_MIN, 1) / 2**MIXTURE
        inverse_values, inverse_slopes = tabulate(np.minimum(2**INVERSE / mixtures, WORD_MAX))
        return cls(
            name=name,
            inputs=(frequencies.name,),
            steps=np.full(len(topics), 1 / ONE),
            real_topics=topics.astype(np.float32),
            alpha=alpha,
            length=length,
            rounds=rounds,
            topics=to_integers(weights).astype(np.int16),
            shift=bits - 1,
            gain=int(ONE * length / (length + alpha * len(topics))),
            bend_values=bend_values,
            bend_slopes=bend_slopes,
            inverse_values=inverse_values,
            inverse_slopes=inverse_slopes,
        )

    @property
    def _shifts(self) -> tuple[int, int, int, int]:
        """The shifts that give the mixtures, the ratios, the support and the shares."""
        return (
            self.shift + ONE_SHIFT - MIXTURE,
            ONE_SHIFT + INVERSE - RATIO,
            self.shift + RATIO - SUPPORT,
            SUPPORT,
        )

    def reference(self, *inputs: Floats) -> Floats:
        counts = self.length * inputs[0]
        return infer(counts, self.real_topics, self.alpha, self.rounds).assigned / self.length

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        frequencies, topics = inputs[0].astype(np.int64), self.topics.astype(np.int64)
        to_mixture, to_ratio, to_support, to_share = self._shifts
        saturations = 0

        def counted(result: tuple[Ints, int]) -> Ints:
            nonlocal saturations
            saturations += result[1]
            return result[0].astype(np.int64)

        shares: Ints = np.full((len(frequencies), len(topics)), ONE // len(topics))
        for _ in range(self.rounds):
            below = ZOOM * np.maximum(KNEE - shares, 0)
            bends = counted(look_up(below, self.bend_values, self.bend_slopes))
            pull = counted(narrow(self.gain * (shares + bends), ONE_SHIFT, True))
            mixtures = counted(narrow(pull @ topics + (WORD_MIN << to_mixture), to_mixture, False))
            inverses = counted(look_up(mixtures, self.inverse_values, self.inverse_slopes))
            ratios = counted(narrow(frequencies * inverses, to_ratio, False))
            support = counted(narrow(ratios @ topics.T, to_support, False))
            shares = counted(narrow(pull * support, to_share, False))
        return shares.astype(np.int16), saturations

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        n_topics, n_words = self.topics.shape
        to_mixture, to_ratio, to_support, to_share = self._shifts
        by_word, knees, gains = asm.vector(n_words), asm.filled(n_topics, KNEE), (self.gain,) * 2
        pull, support, shares = (asm.vector(n_topics) for _ in range(3))
        # Every round uses the same arrays, so that a back end stores them once.
        mix = self.topics.T[None].copy(), np.full((1, n_words), WORD_MIN << to_mixture, np.int32)
        gather = self.topics[None], np.zeros((1, n_topics), np.int32)
        asm.here.append(op.Fill(*shares, ONE // n_topics))
        for _ in range(self.rounds):
            asm.here += [
                op.Mix(*pull, knees.at, (ZOOM, -ZOOM), shares.at - knees.at, relu=True),
                op.Lookup(*pull, pull.at, self.bend_values, self.bend_slopes),
                op.Mix(*pull, pull.at, gains, shares.at - pull.at, ONE_SHIFT, relu=True),
                op.Dense(*by_word, pull.at, *mix, to_mixture),
                op.Lookup(*by_word, by_word.at, self.inverse_values, self.inverse_slopes),
                op.Multiply(*by_word, by_word.at, inputs[0].at, shift=to_ratio),
                op.Dense(*support, by_word.at, *gather, to_support),
                op.Multiply(*shares, pull.at, support.at, shift=to_share),
            ]
        return shares
