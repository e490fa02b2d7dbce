"""`timbrel predict`."""

from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.options import Audio, Json, ModelName
from timbrel_tools.terminal import complain, printable, show


def predict(
    model: ModelName,
    audio: Audio,
    backend: Annotated[str, typer.Option(help="fixed, float, rtl, c or onnx.")] = "fixed",
    as_json: Json = False,
) -> None:
    """Label recordings, a line for each; exit 1 if any could not be read."""
    from timbrel.audio import read_audio, split_turns
    from timbrel.prediction import Prediction
    from timbrel_tools.backends import open_backend

    loaded = timbrel.load(model)
    run = open_backend(loaded, backend)
    failed = False
    for path in audio:
        try:
            samples = read_audio(path)
        except timbrel.TimbrelError as error:
            failed = True
            complain(error)
            if as_json:
                nothing = Prediction("error", None, {}, [], ())
                show({"path": str(path), **nothing.summary(), "error": str(error)}, as_json)
            continue
        prediction = loaded.prediction(run(split_turns(samples)))
        if as_json:
            show({"path": str(path), **prediction.summary()}, as_json)
        elif prediction.value is not None:
            print(printable(path), f"{prediction.value:.4g}", sep="\t")
        elif prediction.label is None:
            print(printable(path), f"({prediction.status})", sep="\t")
        else:
            score = f"{prediction.scores[prediction.label]:.2f}"
            print(printable(path), printable(prediction.label), score, sep="\t")
    raise typer.Exit(failed)
