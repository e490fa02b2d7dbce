"""`timbrel features`."""

from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.cluster_option import with_cluster
from timbrel_tools.commands.options import Audio
from timbrel_tools.commands.outputs import FeatureFile


@with_cluster
def features(
    audio: Audio,
    output: FeatureFile,
    feature_set: Annotated[str, typer.Option("--set", help="frames or is09.")] = "frames",
) -> None:
    """Write float features as CSV or .npz."""
    timbrel.features.write_features(audio, feature_set, output)
