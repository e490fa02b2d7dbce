"""`timbrel train`."""

from typing import Any

import timbrel
from timbrel_tools.commands.options import Data
from timbrel_tools.commands.outputs import ModelFile
from timbrel_tools.commands.training_options import with_training_options


@with_training_options
def train(data: Data, output: ModelFile, **options: Any) -> None:
    """Train and quantise a model."""
    timbrel.train(data, **options).save(output)
