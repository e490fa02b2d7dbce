"""What a model's topics stand for (Shah et al. 2015, equations 9 and 10, figures 5 and 6)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from timbrel.arithmetic import Floats, Ints
from timbrel.data.corpus import Data, load_clips
from timbrel.data.turns import Turn, read_turns
from timbrel.errors import TimbrelError
from timbrel.frontend.definition import BANDS, CONTEXT, MEL, STEPS
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.network import Network
from timbrel.stages.codebooks import Codebooks
from timbrel.stages.dense import Dense
from timbrel.stages.topic_shares import TopicShares

TOP_WORDS = 3
DECIBELS = 20 / np.log(10)
"""In one unit of a log mel band."""


@dataclass(frozen=True, eq=False)
class Interpretation:
    """A model's topics on some labelled speech."""

    labels: tuple[str, ...]
    npmi: Floats
    """[labels, topics]"""
    words: Ints
    """[labels, TOP_WORDS]: the likeliest words of each label's top topic, among those heard."""
    spectra: Floats
    """[labels, TOP_WORDS, BANDS]: the mean mel spectrum of those words' frames, in decibels."""

    def summary(self) -> dict[str, Any]:
        """Each label's top topic, with its normalised PMI and its words."""
        return {
            label: {"topic": int(npmi.argmax()), "npmi": float(npmi.max()), "words": words.tolist()}
            for label, npmi, words in zip(self.labels, self.npmi, self.words, strict=True)
        }


def interpret(model: Model, data: Data, speaker: str | None = None) -> Interpretation:
    """Relate the fixed-point topics to the labels of `data`, or of one speaker in it."""
    network = model.network
    if "topics" not in {stage.name for stage in network.stages}:
        raise TimbrelError("the model has no topics; train it with lda, slda, rsm, srsm or default")
    turns = _labelled_turns(data, speaker)
    labels, classes = np.unique([turn.clip.label for turn in turns], return_inverse=True)
    if len(labels) < 2:
        raise TimbrelError("telling topics apart needs speech with two labels or more")

    weights, codebooks = _word_weights(network), network["words"]
    assert isinstance(codebooks, Codebooks)
    topics, totals = [], np.zeros((weights.shape[1], BANDS))
    heard = np.zeros(weights.shape[1], np.int64)
    for turn in turns:
        signals, _ = network.golden(turn.frames, turn.speech)
        topics.append(signals["topics"][0] * network["topics"].steps)
        words = signals["words"] + codebooks.codewords.shape[1] * np.arange(len(codebooks.steps))
        # A word describes the middle of the frames that its deltas span.
        bands = turn.frames[np.flatnonzero(turn.speech) - CONTEXT, MEL] * STEPS[MEL]
        np.add.at(totals, words, bands[:, None])
        np.add.at(heard, words, 1)

    npmi = normalised_pmi(np.array(topics), classes)
    known = np.flatnonzero(heard)
    best = known[np.argsort(-weights[npmi.argmax(axis=1)][:, known])[:, :TOP_WORDS]]
    spectra = DECIBELS * totals[best] / heard[best, None]
    return Interpretation(tuple(labels.tolist()), npmi, best, spectra)


def normalised_pmi(topics: Floats, classes: Ints) -> Floats:
    """[classes, topics], from each turn's chance of each topic: -1 is never together, 1 always.

    >>> normalised_pmi(np.array([[1, 0.5], [0, 0.5]]), np.array([0, 1])).round(6).tolist()
    [[1.0, 0.0], [-1.0, 0.0]]
    """
    members = np.eye(classes.max() + 1)[classes]
    joint = members.T @ topics / len(topics)
    apart = np.outer(members.mean(axis=0), topics.mean(axis=0))
    met, npmi = joint > 0, np.full(joint.shape, -1.0)
    npmi[met] = np.log(joint[met] / apart[met]) / -np.log(joint[met])
    return npmi


def _labelled_turns(data: Data, speaker: str | None) -> Sequence[Turn]:
    clips = [clip for clip in load_clips(data) if speaker in (None, clip.speaker)]
    if not clips:
        raise TimbrelError(f"no clip has the speaker {speaker!r}")
    for clip in clips:
        if not clip.label:
            raise TimbrelError(f"{clip} has no label")
    return [turn for turn in read_turns(clips) if turn.status == Status.OK]


def _word_weights(network: Network) -> Floats:
    """The paper's W, [topics, words]."""
    if isinstance(topics := network["topics"], TopicShares):
        return topics.real_topics
    sums = network["topic_sums"]
    assert isinstance(sums, Dense)
    sources = np.repeat(sums.inputs, [len(network[name].steps) for name in sums.inputs])
    return sums.real_weights[:, sources == "counts"]
