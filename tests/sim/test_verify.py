"""`timbrel verify` passes on what is right, and finds and names planted faults."""

import inspect
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from random_models import voice

from timbrel.frontend.definition import RATE
from timbrel_hw.engine.image import pack
from timbrel_hw.engine.narrower import Narrower
from timbrel_hw.engine.nearest import NearestCodeword
from timbrel_hw.engine.translation import translate
from timbrel_hw.export import export_verilog
from timbrel_hw.frontend.framer import Framer
from timbrel_sim.verification import verify_backend


def with_stage(model, name, **changes):
    stages = [replace(s, **changes) if s.name == name else s for s in model.network.stages]
    return replace(model, network=replace(model.network, stages=tuple(stages)))


@pytest.fixture(scope="module")
def model(toy_model):
    """Every codeword is there twice, so that every choice is a tie."""
    twice = np.tile(toy_model.network["words"].codewords[:, :8], (1, 2, 1))
    return with_stage(toy_model, "words", codewords=twice)


@pytest.fixture
def verify(cli, model, tmp_path):
    model.save(tmp_path / "m.timbrel")
    soundfile.write(tmp_path / "a&b.wav", voice()[:6400] << 8, RATE, "PCM_24")

    def run(*options, audio=(tmp_path / "a&b.wav",)):
        code, out, error = cli("verify", tmp_path / "m.timbrel", *audio, "--json", *options)
        return code, json.loads(out) if out else error

    return run


def assert_fails_in(stage, outcome):
    code, summary = outcome
    assert (code, summary["mismatches"] > 0) == (1, True)
    assert f"stage {stage}," in summary["problems"][0]


def test_built_in_stimuli_pass(verify, tmp_path):
    code, summary = verify("--sim", "cxxrtl", "--junit", tmp_path / "junit.xml", audio=())
    assert (code, summary["mismatches"], summary["simulator"]) == (0, 0, "CXXRTL")
    assert summary["labelled"] == 2
    assert summary["cycles"] > 0.9 * summary["frames"] * summary["cycles_per_frame"]
    suites = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert (suites.get("tests"), suites.get("failures")) == (str(summary["turns"] + 1), "0")


def test_it_fails_if_no_turn_reaches_the_classifier(verify, tmp_path):
    soundfile.write(tmp_path / "silence.wav", np.zeros(800), RATE)
    code, summary = verify("--sim", "cxxrtl", audio=[tmp_path / "silence.wav"])
    assert (code, summary["mismatches"]) == (1, 0)
    assert "no turn reached the classifier" in summary["problems"][0]


@pytest.mark.parametrize("simulator", ["icarus", pytest.param("cxxrtl", marks=pytest.mark.full)])
def test_waveforms(verify, tmp_path, simulator):
    soundfile.write(tmp_path / "short.wav", np.zeros(3), RATE)
    options = "--sim", simulator, "--waves", tmp_path / "new/waves"
    assert verify(*options, audio=[tmp_path / "short.wav"])[1]["mismatches"] == 0
    assert (tmp_path / "new/waves").stat().st_size > 10_000


@pytest.mark.parametrize("backend", ["c", "onnx"])
def test_other_back_ends(verify, backend):
    code, summary = verify("--backend", backend)
    assert (code, summary["labelled"], summary["mismatches"]) == (0, 1, 0)


def test_a_back_end_that_differs_fails(model):
    other = with_stage(model, "logits", biases=model.network["logits"].biases[::-1] + 99_999)
    outcome = verify_backend(model, {"voice": voice()}, other.backend("fixed"), "other")
    assert "logits" in outcome.problems[0]


@pytest.mark.parametrize("stage", ["projection", "words", "topic_sums", "logits"])
def test_a_flipped_weight_bit(verify, model, tmp_path, stage):
    field = "codewords" if stage == "words" else "weights"
    flipped = getattr(model.network[stage], field).copy()
    # The weight that matters most: that of the first output's largest input.
    inputs = model.golden(voice()[:6400]).signals[model.network[stage].inputs[0]]
    if stage == "words":
        flipped[0, np.bincount(model.golden(voice()).signals[stage][:, 0]).argmax(), 0] ^= 1 << 10
    else:
        flipped[0, np.abs(inputs).sum(axis=0).argmax()] ^= 1 << 9
    export_verilog(model, tmp_path / "design")
    damaged = pack(with_stage(model, stage, **{field: flipped})).data
    (tmp_path / "design/weights.bin").write_bytes(damaged)
    outcome = verify("--sim", "cxxrtl", "--design", tmp_path / "design", "--junit", tmp_path / "j")
    assert_fails_in(stage, outcome)
    case = ElementTree.parse(tmp_path / "j").find(".//testcase[failure]")
    assert case.get("name").endswith("a&b.wav")


def test_a_program_that_loops_is_given_up_on(verify, model, tmp_path):
    export_verilog(model, tmp_path / "design")
    image = bytearray(pack(model).data)
    # Each frame's last jump now leads back to the work on that frame, and not to the next frame.
    start, each_frame, each_speech, *_ = map(len, translate(model.program))
    jump = start + each_frame + each_speech + 2
    image[12 * jump + 10] += 2
    (tmp_path / "design/weights.bin").write_bytes(image)
    assert_fails_in("pitch", verify("--sim", "cxxrtl", "--design", tmp_path / "design"))


def test_options_that_would_be_ignored_are_refused(verify):
    for options in ("--backend", "fixed"), ("--backend", "c", "--profile", "fast"):
        assert verify(*options)[0] == 2


def test_an_altered_weight_that_no_turn_uses_still_fails(verify, model, tmp_path):
    export_verilog(model, tmp_path / "design")
    assert verify("--sim", "cxxrtl", "--design", tmp_path / "design")[0] == 0
    *rows, crc = (tmp_path / "design/weights.hex").read_text().split()
    (tmp_path / "design/weights.hex").write_text("\n".join([*rows, f"{int(crc, 16) ^ 1:02x}"]))
    assert_fails_in("weights", verify("--sim", "cxxrtl", "--design", tmp_path / "design"))


@pytest.mark.parametrize(
    ("module", "word", "stage"),
    [
        ("datapath", "coefficients[600]", "mel"),
        ("softmax", "powers[0]", "softmax"),
        pytest.param("datapath", "coefficients[800]", "cepstra", marks=pytest.mark.full),
        pytest.param("pitch_log", "fractions[0]", "pitch", marks=pytest.mark.full),
    ],
)
def test_a_flipped_bit_in_a_table(verify, model, tmp_path, module, word, stage):
    export_verilog(model, tmp_path / "design")
    path = tmp_path / "design/timbrel.v"
    entry = rf"(module timbrel_\w*{module}\(.*?{re.escape(word)} = \d+'h)(\w+)"
    flip = lambda found: f"{found[1]}{int(found[2], 16) ^ 1 << 8:x}"  # noqa: E731
    path.write_text(re.sub(entry, flip, path.read_text(), count=1, flags=re.DOTALL))
    assert_fails_in(stage, verify("--sim", "cxxrtl", "--design", tmp_path / "design", audio=()))


@pytest.mark.parametrize(
    ("unit", "right", "wrong", "stage"),
    [
        (Narrower, ".as_signed() + halves[0]", ".as_signed() + 0", "context"),
        (NearestCodeword, "closeness > greatest", "closeness >= greatest", "words"),
        (Framer, "length.eq(length + 1)", "length.eq(length + (write.data[:8] != 7))", "mel"),
    ],
    ids=["a changed rounding", "a reversed tie", "a dropped sample"],
)
def test_a_fault_in_the_logic(verify, monkeypatch, unit, right, wrong, stage):
    source, names = inspect.getsource(unit), dict(vars(inspect.getmodule(unit)))
    assert source.count(right) == 1
    exec(source.replace(right, wrong), names)
    monkeypatch.setattr(unit, "elaborate", names[unit.__name__].elaborate)
    assert_fails_in(stage, verify("--sim", "cxxrtl"))


def test_a_missing_simulator_is_named_with_its_install_command(verify, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    for options in (), ("--sim", "icarus"), ("--sim", "verilator"):
        code, error = verify(*options)
        assert (code, "install" in error) == (2, True)
