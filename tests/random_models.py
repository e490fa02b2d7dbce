"""Seeded networks and hard signals, on which every back end must equal the golden model."""

from dataclasses import replace
from functools import cache

import numpy as np

import timbrel
from timbrel.audio import FULL_SCALE
from timbrel.data.turns import make_turn
from timbrel.draft import Draft
from timbrel.frontend.definition import (
    COLUMNS,
    CONTEXT,
    FRAME,
    HOP,
    MAX_TURN,
    MIN_SPEECH,
    RATE,
)
from timbrel.model import Model
from timbrel.settings import WORD_RECIPES
from timbrel.softmax import LOGIT_STEP
from timbrel.stages.codebooks import Codebooks
from timbrel.stages.context import SPAN, Context
from timbrel.stages.counts import Counts
from timbrel.stages.dense import Dense
from timbrel.stages.sigmoid import SIGMOID_INPUT_STEP, Sigmoid
from timbrel.synthetic import babble


def clipped(signal):
    return np.clip(signal, -FULL_SCALE, FULL_SCALE - 1).astype(np.int32)


@cache
def voice(seed=0):
    """A short turn that gets a label."""
    return babble(0.6, 100 + 37 * (seed % 6), seed)


@cache
def extreme_signals():
    """Turns by name, of every status, and none longer than 0.7 s."""
    rng, n = np.random.default_rng(0), np.arange(RATE * 2 // 5)
    enough = FRAME + (MIN_SPEECH + 2 * CONTEXT - 1) * HOP
    signals = {
        "empty": n[:0],
        "one sample": n[:1],
        "under a frame": voice()[: FRAME - 1],
        "one frame": voice()[:FRAME],
        "too little silence to tell": np.zeros(enough - 1),
        "silence": np.zeros(enough),
        "too little speech": voice()[: enough - HOP],
        "voice": voice(),
        "quiet voice": voice(1) >> 9,
        "voice in the last bits": voice(2) >> 18,
        "clipped voice": voice(3) * 40,
        "voice on an offset": voice(4) // 4 - FULL_SCALE * 7 // 8,
        "voice between silences": np.pad(voice(5), 777),
        "lowest level": np.full(len(n), -FULL_SCALE),
        "highest frequency": FULL_SCALE * (-1) ** n,
        "square wave": FULL_SCALE * (-1) ** (n // 40),
        "quarter rate": FULL_SCALE * (-1) ** (n // 2),
        "tone": FULL_SCALE * np.sin(n * 2 * np.pi * 200 / RATE),
        "clicks": np.where(n % 397, -FULL_SCALE, FULL_SCALE),
        "full-scale noise": rng.choice([-FULL_SCALE, FULL_SCALE], len(n)),
        "one-bit noise": rng.integers(-1, 1, len(n)),
    }
    return {name: clipped(signal) for name, signal in signals.items()}


def longest_turn():
    """60 s of a voice driven into both rails, nearly all of which passes the gate."""
    return clipped(np.resize(voice(), MAX_TURN) * 12)


@cache
def small_model(manifest, recipe, **options):
    """A recipe trained once for all tests, with few words and topics if it takes those."""
    if recipe in WORD_RECIPES:
        options |= {"words": 16, "topics": None if recipe == "vq" else 8}
    return timbrel.train(manifest, recipe=recipe, **options)


@cache
def _training_turns():
    return [make_turn(None, voice(seed)) for seed in range(6)]


class _Builder:
    def __init__(self, seed, extreme):
        self.rng, self.extreme = np.random.default_rng(seed), extreme
        self.bits = 4 + seed % 12
        self.draft = Draft(_training_turns(), self.bits)

    def between(self, least, most):
        return int(self.rng.integers(least, most + 1))

    def context(self):
        orders = self.between(1, 3)
        filters = self.rng.uniform(-1, 1, (orders, SPAN)) * (3.9 if self.extreme else 0.2)
        filters[:, : self.between(0, 3)] = 0
        return self.draft.add(Context.design(self.between(1, COLUMNS), filters, (1,) * orders))

    def dense(self, name, inputs, outputs, step=None, relu=False):
        real = np.hstack([signal.real for signal in inputs])
        steps = np.concatenate([signal.steps for signal in inputs])
        weights = self.rng.standard_normal((outputs, len(steps))) / steps
        weights /= np.abs(real @ weights.T).max(initial=1)
        biases = self.rng.normal(-weights @ real.mean(axis=0), 0.25)
        stage = Dense.quantise(name, inputs, weights, biases, bits=self.bits, relu=relu)
        if step is not None:
            stage = _with_step(stage, step)
        if self.extreme:
            top = 1 << self.bits - 1
            ends = np.where(stage.weights < 0, -top, top - 1).astype(np.int16)
            stage = replace(stage, weights=ends, shift=max(stage.shift - self.between(0, 2), 0))
        return self.draft.add(stage)

    def counts(self, source, scale):
        groups, words, dimensions = self.between(1, 4), self.between(2, 19), self.between(1, 7)
        projection = self.dense(f"projection for {scale}", [source], groups * dimensions)
        points = self.rng.choice(projection.real, words).reshape(words, groups, dimensions)
        points[-1] = points[0]  # A tie.
        name = f"words for {scale}"
        stage = Codebooks.quantise(name, projection, points.transpose(1, 0, 2), bits=self.bits)
        return self.draft.add(Counts.design(scale, self.draft.add(stage), words, scale))

    def topics(self, inputs):
        sums = self.dense("sums", inputs, self.between(1, 13), step=SIGMOID_INPUT_STEP)
        return self.draft.add(Sigmoid.quantise("topics", sums, 2.0**-14))


def _with_step(stage, step):
    """Scale a layer's real weights, so that the same integers mean `step` each."""
    gain = step / stage.steps[0]
    return replace(
        stage,
        steps=np.full_like(stage.steps, step),
        real_weights=stage.real_weights * np.float32(gain),
        real_biases=stage.real_biases * np.float32(gain),
    )


def random_model(seed, extreme=None):
    """Seeds 0 to 11 give weights of 4 to 15 bits. By default, every third model is extreme.

    An extreme model has every weight at an end of its range, saturates, and has no float meaning.
    """
    b = _Builder(seed, seed % 3 == 2 if extreme is None else extreme)
    signal = b.context()
    for layer in range(b.between(0, 2)):
        signal = b.dense(f"hidden{layer}", [signal], b.between(3, 21), relu=bool(b.between(0, 1)))
    scales = b.rng.permutation(["count", "frequency", "root"])[: b.between(1, 3)].tolist()
    pooled = [b.counts(signal, scale) for scale in scales]
    if b.between(0, 2):
        pooled = [b.topics(pooled), *pooled[1:]]
    classes = b.between(2, 11)
    logits = b.dense("logits", pooled, classes, step=LOGIT_STEP)
    network = b.draft.network()
    if not b.extreme:  # Logits close together, so that the scores are not all 0 or 1.
        last = network[logits.name]
        last = _with_step(replace(last, shift=last.shift + 4, steps=last.steps * 16), LOGIT_STEP)
        network = replace(network, stages=(*network.stages[:-1], last))
    return Model(network, tuple(f"class{n}" for n in range(classes)))
