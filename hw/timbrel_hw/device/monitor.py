"""Watching a board that listens."""

import time
from collections.abc import Generator
from dataclasses import dataclass
from itertools import count

from timbrel.arithmetic import Ints
from timbrel.errors import TimbrelError
from timbrel.model import Model
from timbrel.prediction import Prediction
from timbrel_hw.device.link import Link, unpack_result, unpack_samples
from timbrel_hw.device.protocol import Reply, Request

_ASK_SECONDS = 0.25
_SILENT_ASKS = 40


@dataclass(frozen=True, eq=False)
class Audio:
    """The next samples that the pipeline was given."""

    samples: Ints


@dataclass(frozen=True)
class Turn:
    """A turn's outcome. Unless the board runs the `known` model, its classes are numbers."""

    prediction: Prediction
    known: bool


@dataclass(frozen=True)
class Counters:
    """Totals since watching began: of samples, and of messages that noise `damaged`.

    The board counts at most 255 samples between answers, which come four times a second.
    """

    overruns: int = 0
    clipped: int = 0
    damaged: int = 0


def _turn(model: Model, model_crc: int, payload: bytes) -> Turn:
    result, crc = unpack_result(payload)
    if crc == model_crc:
        return Turn(model.prediction([result]), True)
    return Turn(Prediction.pool([result], [f"class {n}" for n in range(len(result.logits))]), False)


def watch(link: Link, model: Model) -> Generator[Audio | Turn | Counters, None, None]:
    """What a board hears and says, without end. It sends audio only while this runs."""
    link.await_weights()
    if not link.status.microphone:
        raise TimbrelError("this design has no microphone; build it with, say, --input inmp441")
    crc = link.image_of(model).crc
    answered = overruns = clipped = 0
    try:
        for asked in count():
            if asked - answered > _SILENT_ASKS:
                raise TimbrelError("the board has stopped answering")
            link.send(Request.LISTEN)
            next_ask = time.monotonic() + _ASK_SECONDS
            while time.monotonic() < next_ask:
                for kind, payload in link.poll():
                    answered = asked
                    if kind == Reply.AUDIO:
                        yield Audio(unpack_samples(payload))
                    elif kind == Reply.RESULT:
                        yield _turn(model, crc, payload)
                    elif kind == Reply.STATUS:
                        overruns += link.status.overruns
                        clipped += link.status.clipped
            if not link.status.loaded:
                link.await_weights()
            yield Counters(overruns, clipped, link.damaged)
    finally:
        link.send(Request.HELLO)
