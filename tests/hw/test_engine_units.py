"""Each unit of the engine against the golden model's arithmetic."""

import math
from dataclasses import replace

import numpy as np
import pytest
from random_programs import model_of, random_program, signed
from unit_bench import exercise

from timbrel.arithmetic import narrow, round_shift
from timbrel.program.operations import COUNT_UNIT
from timbrel.softmax import softmax, standard_powers
from timbrel_hw.engine.image import pack
from timbrel_hw.engine.mac_array import MacArray, Source
from timbrel_hw.engine.microcode import Call
from timbrel_hw.engine.narrower import Narrower
from timbrel_hw.engine.nearest import NearestCodeword
from timbrel_hw.engine.softmax import Softmax
from timbrel_hw.engine.statistics import Statistics
from timbrel_hw.profiles import FAST, SMALL

SHAPE = replace(pack(model_of(random_program(0))).shape, weight_bits=12, most_terms=40)


def test_mac_array_sums_a_topic_exactly():
    rng, beats, expected = np.random.default_rng(0), [], []
    layers = [(signed(rng, 12, (n, 4)), signed(rng, 16, (n, 4))) for n in (1, 2, 7, 40)]
    layers += [(np.full((40, 4), -2048), np.full((40, 4), word)) for word in (-32768, 32767)]
    for weights, words in layers:
        bias = 2**31 - 1 if (weights * words).sum() > 0 else -(2**31)
        for term, (row, lanes) in enumerate(zip(weights.tolist(), words.tolist(), strict=True)):
            packed = sum(weight % 4096 << 12 * lane for lane, weight in enumerate(row))
            source = {"source": Source.LANES, "first": term == 0}
            beats.append({"term": source, "row": packed, "word": lanes[0], "others": lanes[1:]})
        beats.append({"term": {"source": Source.BIAS, "last": 1}, "row": bias % 2**32 << 16})
        expected.append((weights * words).sum() + bias)
    out = exercise(MacArray(SHAPE), {"i": beats}, {"o": len(expected)})
    assert [beat.total for beat in out["o"]] == expected


@pytest.mark.parametrize("stages", [1, 2])
def test_narrower_rounds_halves_up_and_saturates(stages):
    rng, cases = np.random.default_rng(0), []
    for shift in range(32):
        half = 1 << shift >> 1
        edges = [(word << shift) + half + off for word in (-32769, -1, 0, 32767) for off in (-1, 0)]
        totals = [*edges, *signed(rng, 40, 6), *signed(rng, min(shift + 17, 40), 6)]
        cases += [(int(t), shift, bool(rng.integers(2))) for t in totals if -(2**39) <= t < 2**39]
    beats = [{"total": total, "shift": shift, "relu": relu} for total, shift, relu in cases]
    out = exercise(Narrower(40, stages), {"i": beats}, {"o": len(beats)})
    expected = [narrow(np.array([[total]]), shift, relu) for total, shift, relu in cases]
    assert [(b.word, b.saturated) for b in out["o"]] == [(w.item(), n) for w, n in expected]


@pytest.mark.parametrize("profile", [SMALL, FAST], ids=lambda profile: profile.name)
def test_nearest_codeword_gives_a_tie_to_the_lowest_index(profile):
    rng, slices = np.random.default_rng(0), profile.slices
    books = [np.repeat(book, slices) for book in ([5, 5, 5], [-9, 7, 7], [-3])]
    books += [*signed(rng, SHAPE.total_bits, (20, 8 * slices)), *rng.integers(-40, 9, (20, 32))]
    beats = [
        {"totals": totals, "final": n * slices == len(book)}
        for book in books
        for n, totals in enumerate(book.reshape(-1, slices).tolist(), 1)
    ]
    unit = NearestCodeword(replace(SHAPE, most_codewords=128, profile=profile))
    assert exercise(unit, {"i": beats}, {"o": len(books)})["o"] == [np.argmax(b) for b in books]


@pytest.mark.parametrize("classes", [1, 7, 64])
def test_softmax_and_argmax(classes):
    rng, powers = np.random.default_rng(classes), standard_powers()
    turns = [np.zeros(classes, int), signed(rng, 16, classes), *signed(rng, 11, (2, classes))]
    out = exercise(Softmax(classes, powers), {"i": np.concatenate(turns)}, {"o": 4 * classes})
    expected = [
        (logit, score, logits.argmax(), n == classes)
        for logits in turns
        for n, (logit, score) in enumerate(zip(logits, softmax(logits, powers), strict=True), 1)
    ]
    assert [(b.logit, b.score, b.best, b.last) for b in out["o"]] == expected


def test_statistics():
    rng, beats, expected = np.random.default_rng(0), [], []
    for divisor in (-5, 0, 1, 3, 32767):
        terms = signed(rng, 29 if divisor < 9 else 37, 3).tolist()
        total, scale, shift = (
            sum(terms) + COUNT_UNIT,
            int(signed(rng, 16)),
            int(rng.integers(16, 32)),
        )
        beats += [{"call": Call.CLEAR, "to": 2}, {"call": Call.COUNT, "to": 2}]
        beats += [{"call": Call.ADD, "to": 2, "total": term} for term in terms]
        beats += [{"call": c, "a": 2, "held": divisor} for c in (Call.DIVIDE, Call.DIVIDE_INVERTED)]
        quotient = total // max(divisor, 1)
        beats += [{"call": Call.SCALE, "a": 2, "held": scale}]
        beats += [{"call": Call.ADD_SCALED, "to": 2, "shift": shift}]
        beats += [{"call": Call.DIVIDE, "a": 2, "held": 32767}]
        expected += [
            quotient,
            ~quotient,
            None,
            (total + round_shift(total * scale, shift)) // 32767,
        ]
    for radicand in (-7, 0, 1, 3, 4, 46340**2 - 1, 46340**2, 2**31 - 1):
        beats.append({"call": Call.ROOT, "total": ~radicand})
        expected.append(math.isqrt(max(radicand, 0)))
    out = exercise(Statistics(SHAPE), {"i": beats}, {"o": len(expected)})["o"]
    assert [None if e is None else q for q, e in zip(out, expected, strict=True)] == expected
