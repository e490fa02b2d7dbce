import zlib

import numpy as np
import pytest
from random_models import clipped

from timbrel.frontend.definition import FRAME, HOP, count_frames
from timbrel.frontend.gate import Status
from timbrel.synthetic import babble
from timbrel_hw.bus.register_map import COUNTERS
from timbrel_hw.engine.image import CRC_BYTES, pack
from timbrel_hw.engine.report import result_words
from timbrel_sim.core.runners import run_axi_bench, run_driver

OK, NOT_FOUND, BUSY, WRONG_SIZE, REFUSED, BAD_PACKET, OTHER_IMAGE = range(7)
OVERDRIVEN = babble(0.32) * 8
EDGES = np.array([2**23 - 1, 2**23, -(2**23), -(2**23) - 1, 2**31 - 1, -(2**31)])


@pytest.fixture(autouse=True)
def verilator(needs):
    needs("verilator")


def golden(model, samples):
    return model.golden(clipped(samples)).result


def counts(model, turns):
    return {
        "image_taken": len(pack(model).data),
        "samples": sum(map(len, turns)),
        "clipped": sum(int(np.sum(clipped(turn) != turn)) for turn in turns),
        "frames": sum(count_frames(len(turn)) for turn in turns),
        "speech_frames": sum(golden(model, turn).speech_frames for turn in turns),
        "results": len(turns),
    }


def job(model, turns):
    image = pack(model)
    shape, body = image.shape, image.data[:-CRC_BYTES]
    foreign = body + zlib.crc32(body, shape.fingerprint ^ 1).to_bytes(CRC_BYTES, "little")
    return {
        "image": image.data.hex(),
        "foreign_image": foreign.hex(),
        "constants": {
            name: getattr(shape, name) for name in ("fingerprint", "classes", "image_bytes")
        },
        "counts": counts(model, turns),
        "turns": [turn.tolist() for turn in turns],
        "results": [result_words(golden(model, turn), image.crc) for turn in turns],
        "tiny": result_words(golden(model, np.ones(1)), image.crc),
    }


def test_the_buses_with_short_turns_and_every_fault(core_model, exported, tmp_path):
    turns = [EDGES, OVERDRIVEN[: FRAME + HOP - 1], EDGES[:1], OVERDRIVEN[: FRAME - 1]]
    assert run_axi_bench(exported, job(core_model, turns), ".", tmp_path) == (11, 0)


@pytest.mark.full
def test_a_labelled_turn_under_idle_and_back_pressure(core_model, exported, tmp_path):
    tests = "idle=True/back_pressure=True"
    assert golden(core_model, OVERDRIVEN).status == Status.OK
    assert run_axi_bench(exported, job(core_model, [OVERDRIVEN, EDGES]), tests, tmp_path) == (1, 0)


def send(samples, last=True):
    return " ".join(map(str, ["send", int(last), len(samples), *samples]))


def decoded(result):
    header = result.status, result.speech_frames, result.saturations, result.best
    return [OK, *header, *result.logits, *result.scores]


@pytest.mark.parametrize("tlast", [True, False])
def test_the_driver_reads_the_golden_models_results(core_model, exported, tlast):
    turns = [OVERDRIVEN, EDGES]
    ending = [] if tlast else ["end"]
    script = [step for turn in turns for step in (send(turn, tlast), *ending, "receive 0 0")]
    loaded, *results, counted = filter(None, run_driver(exported, ["load 0 0", *script, "counts"]))
    expected = [golden(core_model, turn) for turn in turns]
    assert expected[0].status == Status.OK and min(expected[0].logits) < 0
    assert (loaded, results) == ([OK], [decoded(result) for result in expected])
    found = {counter.name: count for counter, count in zip(COUNTERS, counted, strict=True)}
    assert found.pop("stalls") > 0
    assert found == counts(core_model, turns) and found["clipped"] > 4


def test_the_driver_names_each_fault_and_recovers(core_model, exported):
    tiny, heard = (send([1]), []), ("receive 0 0", decoded(golden(core_model, np.ones(1))))
    script = [
        *[("load 0 1", [REFUSED]), ("load 0 0", [OK]), ("load 1 0", [WRONG_SIZE]), tiny, heard],
        *[tiny, ("receive 1 0", [BAD_PACKET]), tiny, ("receive 0 1", [OTHER_IMAGE])],
        *[tiny, ("wait", []), ("load 0 0", [BUSY]), heard, ("load 0 0", [OK]), tiny, heard],
    ]
    commands, answers = zip(*script, strict=True)
    assert run_driver(exported, commands) == list(answers)
