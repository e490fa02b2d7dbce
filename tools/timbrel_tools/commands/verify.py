"""`timbrel verify`."""

from pathlib import Path
from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.options import Json, ModelName, Port, Profile, Recordings, Simulator
from timbrel_tools.commands.outputs import Junit, Waves
from timbrel_tools.terminal import show


def verify(
    model: ModelName,
    audio: Recordings = None,
    sim: Simulator = None,
    profile: Profile = "small",
    design: Annotated[Path | None, typer.Option(help="Check an earlier Verilog export.")] = None,
    backend: Annotated[str, typer.Option(help="rtl, c or onnx.")] = "rtl",
    port: Port = None,
    junit: Junit = None,
    waves: Waves = None,
    as_json: Json = False,
) -> None:
    """Compare the RTL, a board or another back end with the golden model; exit 1 on a mismatch."""
    from timbrel.files import write_file
    from timbrel_sim import verification
    from timbrel_sim.stimuli import turns_to_verify
    from timbrel_tools.backends import open_backend
    from timbrel_tools.junit import junit_xml

    if backend not in ("rtl", "c", "onnx"):
        raise timbrel.TimbrelError(f"cannot verify {backend!r}; there are rtl, c and onnx")
    simulates = sim or design or waves or profile != "small"
    if sum(map(bool, (port, backend != "rtl", simulates))) > 1:
        raise timbrel.TimbrelError("give only one of --port, --backend and the simulator's options")
    loaded, turns = timbrel.load(model), turns_to_verify(audio or [])
    if port:
        outcome = verification.verify_board(loaded, turns, port)
    elif backend != "rtl":
        outcome = verification.verify_backend(loaded, turns, open_backend(loaded, backend), backend)
    else:
        outcome = verification.verify(loaded, turns, sim, design, waves, profile)
    if junit:
        write_file(junit, junit_xml(outcome))
    show(outcome.summary(), as_json)
    raise typer.Exit(bool(outcome.problems))
