"""A turn's result as 16-bit words: the unit that sends them, and the reading of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from amaranth.hdl import Array, Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel.arithmetic import WORD_BITS
from timbrel.frontend.gate import Status
from timbrel.prediction import Result
from timbrel_hw.engine.softmax import class_layout
from timbrel_hw.frontend.streams import TURN
from timbrel_hw.parts.streams import moves

RESULT = stream.Signature(data.StructLayout({"word": WORD_BITS, "last": 1}))
SUMMARY = data.StructLayout({"turn": TURN, "saturations": WORD_BITS, "image_crc": 2 * WORD_BITS})
HEADER_WORDS = 5


def result_words(result: Result, image_crc: int) -> list[int]:
    """The words in which the gateware reports a result."""
    crc_high, crc_low = divmod(image_crc, 1 << WORD_BITS)
    verdict = result.best << 8 | result.status
    classes = zip(result.logits, result.scores, strict=True)
    outputs = [int(value) % (1 << WORD_BITS) for pair in classes for value in pair]
    return [verdict, result.speech_frames, result.saturations, crc_low, crc_high, *outputs]


def read_result(words: Sequence[int]) -> tuple[Result, int]:
    """What a `Reporter`'s words say, and the CRC of the image that gave them."""
    verdict, speech_frames, saturations, crc_low, crc_high = words[:HEADER_WORDS]
    best, status = divmod(verdict, 1 << 8)
    classes = np.array(words[HEADER_WORDS:], np.uint16).view(np.int16).tolist()
    outputs = tuple(classes[::2]), tuple(classes[1::2])
    result = Result(Status(status), speech_frames, saturations, best, *outputs)
    return result, crc_high << WORD_BITS | crc_low


class Reporter(wiring.Component):
    """Sends a result, and then takes the summary that asked for it.

    The words are: status + 256 * best, speech frames, saturations, the image's CRC with its low
    half first, and then, if the status is OK, each class's logit and score.
    """

    def __init__(self, classes: int) -> None:
        scores = stream.Signature(class_layout(classes))
        super().__init__(
            {"i": In(stream.Signature(SUMMARY)), "scores": In(scores), "o": Out(RESULT)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        summary, scores, o = self.i.payload, self.scores.payload, self.o.payload
        labelled = summary.turn.status == Status.OK
        words = [
            Cat(summary.turn.status, *[0] * 6, Mux(labelled, scores.best, 0)),
            summary.turn.speech_frames,
            summary.saturations,
            summary.image_crc[:WORD_BITS],
            summary.image_crc[WORD_BITS:],
            scores.logit.as_unsigned(),
            scores.score,
        ]
        index = Signal(range(len(words)))
        at_score = index == len(words) - 1
        shows_scores = labelled | (index >= HEADER_WORDS)
        m.d.comb += [
            self.o.valid.eq(self.i.valid & (~shows_scores | self.scores.valid)),
            o.word.eq(Array(words)[index]),
            o.last.eq(Mux(labelled, at_score & scores.last, index == HEADER_WORDS - 1)),
            self.scores.ready.eq(moves(self.o) & at_score),
            self.i.ready.eq(moves(self.o) & o.last),
        ]
        with m.If(self.i.ready):
            m.d.sync += index.eq(0)
        with m.Elif(moves(self.o)):
            m.d.sync += index.eq(Mux(at_score, HEADER_WORDS, index + 1))
        return m
