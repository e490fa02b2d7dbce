import logging
import os
from pathlib import Path

import pytest
import soundfile

import timbrel
from timbrel.frontend.definition import RATE
from timbrel.synthetic import babble
from timbrel_sim.simulators import find_simulator
from timbrel_tools.cli import main
from timbrel_tools.terminal import PACKAGES

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def corpora():
    """The folder of real speech. CI with `../shared` beside it may not skip for want of it."""
    folder = Path(os.environ.get("TIMBREL_CORPORA", SHARED / "corpora"))
    if not (folder / "emodb" / "manifest.csv").exists():
        required = os.environ.get("CI") == "true" and SHARED.exists()
        (pytest.fail if required else pytest.skip)(f"no speech in {folder}; set TIMBREL_CORPORA")
    return folder


@pytest.fixture(scope="session")
def verilator():
    """Debian's is too old for cocotb. CI may not skip for want of it."""
    try:
        return find_simulator("verilator")
    except timbrel.TimbrelError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def toy_manifest(tmp_path_factory):
    """Synthetic voices whose label is their pitch: four speakers, three labels, 36 clips."""
    folder = tmp_path_factory.mktemp("toy")
    rows = ["path,label,speaker,pitch"]
    for speaker in range(4):
        for label, pitch in {"neutral": 110, "happy": 180, "angry": 290}.items():
            for take in range(3):
                name = f"{speaker}_{label}_{take}.wav"
                samples = babble(0.9, pitch + 3 * speaker, seed=len(rows))
                soundfile.write(folder / name, samples << 8, RATE, "PCM_24")
                rows.append(f"{name},{label},0{speaker},{pitch}")
    (folder / "manifest.csv").write_text("\n".join(rows) + "\n")
    return folder / "manifest.csv"


@pytest.fixture(scope="session")
def toy_model(toy_manifest):
    return timbrel.train(toy_manifest, recipe="srsm", words=16, topics=8)


@pytest.fixture
def cli(capsys):
    """Run the command line; return its exit code, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        for package in PACKAGES:  # Their log went to a stream that is about to close.
            logging.getLogger(package).handlers = []
        return stopped.value.code, *capsys.readouterr()

    return run
