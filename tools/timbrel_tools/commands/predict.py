"""`timbrel predict`."""

from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.cluster_option import with_cluster
from timbrel_tools.commands.options import Audio, Json, LongestTurn, ModelName, Pause
from timbrel_tools.terminal import complain, show


@with_cluster
def predict(
    model: ModelName,
    audio: Audio,
    backend: Annotated[str, typer.Option(help="fixed, float, rtl, c or onnx.")] = "fixed",
    segment: Annotated[
        bool, typer.Option("--segment", help="Find turns as a device with a microphone does.")
    ] = False,
    pause: Pause = None,
    longest: LongestTurn = None,
    as_json: Json = False,
) -> None:
    """Label recordings, a line for each or for each turn; exit 1 if any could not be read."""
    from timbrel.listening import TurnRule
    from timbrel_tools.labelling import label_files

    limits = {"pause": pause, "longest": longest}
    given = {name: seconds for name, seconds in limits.items() if seconds is not None}
    if given and not segment:
        raise timbrel.TimbrelError(f"--{min(given)} needs --segment")
    rule = TurnRule(**given) if segment else None
    failed = False
    for line in label_files(timbrel.load(model), audio, backend, rule):
        if line.error:
            failed = True
            complain(line.error)
        if as_json:
            show(line.summary(), as_json)
        elif not line.error:
            print(line)
    raise typer.Exit(failed)
