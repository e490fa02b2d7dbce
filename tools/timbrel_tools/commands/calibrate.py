"""`timbrel calibrate`."""

import timbrel
from timbrel_tools.commands.options import Audio, ModelName
from timbrel_tools.commands.outputs import ModelFile


def calibrate(model: ModelName, audio: Audio, output: ModelFile) -> None:
    """Adapt a model to one speaker or room, from unlabelled recordings of a sentence or so each."""
    from timbrel.calibration import calibrate_on_files

    calibrate_on_files(timbrel.load(model), audio).save(output)
