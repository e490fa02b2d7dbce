"""`timbrel extend`."""

import timbrel
from timbrel_tools.commands.options import Data, ModelName
from timbrel_tools.commands.outputs import ModelFile


def extend(model: ModelName, data: Data, output: ModelFile) -> None:
    """Add the data's new labels to a pairs model, training only the new pairs and the table."""
    from timbrel.extension import extend

    extend(timbrel.load(model), data).save(output)
