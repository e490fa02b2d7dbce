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

# Fraction bits. Frequencies and shares have ONE_SHIFT of them.
PULL = ONE_SHIFT
MIXTURE = 16
"""A mixture is below 1. It is stored less one half, so that it spans the whole of its table."""
INVERSE = 7
RATIO = 11
SUPPORT = 9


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
    pull_values: Ints
    pull_slopes: Ints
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
        """Round topics [topics, words] to `bits`, and tabulate the pull and the inverse."""
        weights = topics / topics.max(axis=0) * ((1 << bits - 1) - 1)
        pulls = np.exp(digamma(alpha + length * np.maximum(KNOTS, 0) / ONE))
        pull_values, pull_slopes = tabulate(pulls / (length + alpha * len(topics)) * 2**PULL)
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
            pull_values=pull_values,
            pull_slopes=pull_slopes,
            inverse_values=inverse_values,
            inverse_slopes=inverse_slopes,
        )

    @property
    def _shifts(self) -> tuple[int, int, int, int]:
        """The shifts that give the mixtures, the ratios, the support and the shares."""
        return (
            self.shift + PULL - MIXTURE,
            ONE_SHIFT + INVERSE - RATIO,
            self.shift + RATIO - SUPPORT,
            PULL + SUPPORT - ONE_SHIFT,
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
            pull = counted(look_up(shares, self.pull_values, self.pull_slopes))
            mixtures = counted(narrow(pull @ topics + (WORD_MIN << to_mixture), to_mixture, False))
            inverses = counted(look_up(mixtures, self.inverse_values, self.inverse_slopes))
            ratios = counted(narrow(frequencies * inverses, to_ratio, False))
            support = counted(narrow(ratios @ topics.T, to_support, False))
            shares = counted(narrow(pull * support, to_share, False))
        return shares.astype(np.int16), saturations

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        n_topics, n_words = self.topics.shape
        to_mixture, to_ratio, to_support, to_share = self._shifts
        by_word = asm.vector(n_words)
        pull, support, shares = (asm.vector(n_topics) for _ in range(3))
        # Every round uses the same arrays, so that a back end stores them once.
        mix = self.topics.T[None].copy(), np.full((1, n_words), WORD_MIN << to_mixture, np.int32)
        gather = self.topics[None], np.zeros((1, n_topics), np.int32)
        asm.here.append(op.Fill(*shares, ONE // n_topics))
        for _ in range(self.rounds):
            asm.here += [
                op.Lookup(*pull, shares.at, self.pull_values, self.pull_slopes),
                op.Dense(*by_word, pull.at, *mix, to_mixture),
                op.Lookup(*by_word, by_word.at, self.inverse_values, self.inverse_slopes),
                op.Multiply(*by_word, by_word.at, inputs[0].at, shift=to_ratio),
                op.Dense(*support, by_word.at, *gather, to_support),
                op.Multiply(*shares, pull.at, support.at, shift=to_share),
            ]
        return shares
