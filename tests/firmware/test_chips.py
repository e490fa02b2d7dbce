import pytest
from random_models import extreme_signals, voice
from random_programs import (
    frame_checksums,
    machine_result,
    model_of,
    random_program,
    showing_every_word,
)

import timbrel
from timbrel import TimbrelError
from timbrel.audio import read_audio
from timbrel.frontend.gate import Status
from timbrel_firmware.benchmark.__main__ import main
from timbrel_firmware.chips import CHIPS, CORTEX_M4
from timbrel_firmware.emulated import EmulatedFirmware
from timbrel_firmware.emulator import Emulator

each_chip = pytest.mark.parametrize("chip", CHIPS, ids=lambda chip: chip.name)


@each_chip
def test_real_speech_gives_the_golden_result_with_no_global_state(chip, corpora):
    model = timbrel.load("emodb")
    turns = [read_audio(path) for path in sorted(corpora.glob("emodb/wav/*"))[::250]]
    firmware, expected = EmulatedFirmware(model, chip), model.backend("fixed")(turns)
    assert {result.status for result in expected} == {Status.OK}
    assert firmware(turns) == expected
    assert firmware.emulator.global_bytes == 0


@each_chip
@pytest.mark.parametrize("seed", [None, 20, 21])
def test_the_front_end_and_every_operation(chip, seed):
    program = frame_checksums() if seed is None else showing_every_word(random_program(seed))
    model, signals = model_of(program), extreme_signals()
    turns = [signals[name] for name in ("clipped voice", "one frame", "voice on an offset")]
    assert EmulatedFirmware(model, chip)(turns) == [machine_result(model, x) for x in turns]


def test_the_shipped_model_fits_its_budget_on_cortex_m4():
    firmware = EmulatedFirmware(timbrel.load("emodb"), CORTEX_M4, counting=True)
    assert firmware([voice()])[0].status == Status.OK
    assert firmware.frame_instructions <= 150_000
    assert firmware.ram_bytes <= 24 * 1024
    assert firmware.emulator.flash_bytes <= 128 * 1024


@each_chip
def test_instructions_are_counted_exactly(chip, toy_model, tmp_path):
    counting = {
        "Cortex-M4": "1: nop; nop.w; subs r0, 1; bne 1b; bx lr",
        "RV32IMC": "1: c.nop; lui a1, 0x12345; addi a0, a0, -1; bnez a0, 1b; ret",
    }
    source = tmp_path / "spin.c"
    body = f'__asm__("{counting[chip.name]}");'
    source.write_text(f"__attribute__((naked, used, retain)) void spin(void) {{ {body} }}")
    assert Emulator(chip, chip.image(toy_model, source), counting=True).call("spin", 25) == 101


def test_floating_point_would_not_link(toy_model, tmp_path):
    source = tmp_path / "half.c"
    source.write_text("__attribute__((used, retain)) double third(double x) { return x / 3; }")
    with pytest.raises(TimbrelError, match="undefined symbol"):
        CORTEX_M4.image(toy_model, source)


def test_the_benchmark_reports_each_chip_and_names_a_wrong_folder(toy_manifest, tmp_path, capsys):
    audio = toy_manifest.parent / "0_happy_0.wav"
    error = main(["emodb", str(audio), "--cmsis", str(tmp_path)])
    assert error == f"error: {tmp_path} does not hold CMSIS-DSP's source"
    assert capsys.readouterr().out.count("| 0 of 1 turns |") == len(CHIPS)
