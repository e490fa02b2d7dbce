"""`timbrel extend`."""

import timbrel
from timbrel_tools.commands.options import Data, File, ModelName


def extend(model: ModelName, data: Data, output: File) -> None:
    """Add the data's new labels to a pairs model, training only the new pairs and the table."""
    from timbrel.extension import extend

    extend(timbrel.load(model), data).save(output)
