"""Test vectors from the golden model, and the Verilog bench that plays them through the core."""

from timbrel.arithmetic import WORD_BITS
from timbrel.frontend import definition as d
from timbrel.model import Model
from timbrel.synthetic import babble
from timbrel_hw.bus.axi import DATA_BITS
from timbrel_hw.engine.image import Image
from timbrel_hw.engine.report import result_words
from timbrel_hw.export.text import hex_lines, render

BENCH = "timbrel_bench"


def _beats(packets: list[list[int]], bits: int) -> list[int]:
    """Each value with `tlast` above it."""
    return [
        value % (1 << bits) | (place == len(packet)) << bits
        for packet in packets
        for place, value in enumerate(packet, 1)
    ]


def bench_files(model: Model, image: Image) -> dict[str, str]:
    """The bench and its vectors by name: a turn that is too short, then one that gets a label."""
    voice = babble(0.32)  # Little more than a label takes, since some simulators are slow.
    turns = voice[-d.FRAME :], voice
    results = [model.golden(samples).result for samples in turns]
    samples = _beats([samples.tolist() for samples in turns], DATA_BITS)
    words = _beats([result_words(result, image.crc) for result in results], WORD_BITS)
    counts = {
        "image_taken": len(image.data),
        "samples": len(samples),
        "clipped": 0,
        "frames": sum(d.count_frames(len(samples)) for samples in turns),
        "speech_frames": sum(result.speech_frames for result in results),
        "results": len(results),
    }
    return {
        f"{BENCH}.v": render(f"{BENCH}.v", shape=image.shape, counts=counts, words=len(words)),
        "samples.hex": hex_lines(samples, DATA_BITS + 1),
        "results.hex": hex_lines(words, WORD_BITS + 1),
    }
