"""The device's small units."""

import numpy as np
from scipy.signal import freqz
from unit_bench import exercise

from timbrel.microphones import HALF_BAND
from timbrel_hw.device.messages import Deframer, Outbox
from timbrel_hw.device.protocol import Reply, encode
from timbrel_hw.parts.buffer import Buffer

PAYLOADS = [bytes(range(256)), b"\x7e\x7d\x5e\x7e", *(bytes([n, 7]) for n in range(120))]


def test_buffer_keeps_order_when_full_and_when_empty():
    values = list(range(200))
    assert exercise(Buffer(8, 8), {"i": values}, {"o": 200}, idle=6, stall=7)["o"] == values


def test_outbox_sends_what_the_host_encodes():
    beats = [
        {"bytes": int(word), "last": 2 * n == len(payload)}
        for payload in PAYLOADS
        for n, word in enumerate(np.frombuffer(payload, "<u2"), 1)
    ]
    expected = b"".join(encode(Reply.RESULT, payload) for payload in PAYLOADS)
    out = exercise(Outbox({Reply.RESULT: 2}), {"result": beats}, {"o": len(expected)})
    assert bytes(out["o"]) == expected


def test_deframer_passes_payloads_and_judges_each_message():
    messages = [bytearray(encode(2, payload)) for payload in PAYLOADS[:20]]
    messages[5][3] ^= 0x40
    count = sum(len(payload) + 3 for payload in PAYLOADS[:20])
    beats = exercise(Deframer(), {"i": b"".join(messages)}, {"o": count})["o"]
    assert [beat.damaged for beat in beats if beat.closes] == [n == 5 for n in range(20)]
    assert bytes(beat.byte for beat in beats[:256]) == PAYLOADS[0]
    assert {beat.kind for beat in beats} == {2}


def test_half_band_passes_speech_and_stops_what_would_alias_onto_it():
    hertz, response = freqz(np.array(HALF_BAND) / sum(HALF_BAND), fs=32_000)
    assert np.abs(np.abs(response[hertz <= 6000]) - 1).max() < 0.02
    assert np.abs(response[hertz >= 10_000]).max() < 10 ** (-35 / 20)
