"""The commands that need no FPGA tool, and the main functions, on one clip and on EmoDB."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import timbrel
from timbrel.audio import FULL_SCALE, read_audio
from timbrel.data.clip import Clip
from timbrel.data.corpus import load_clips
from timbrel.frontend.definition import RATE
from timbrel.listening import TurnRule, listen
from timbrel.recipes import RECIPES
from timbrel_tools.bench.costs import command_cost, cpu_seconds
from timbrel_tools.bench.tables import table

ON_AUDIO = (
    *(f"predict emodb AUDIO --backend {name}" for name in ("fixed", "float", "c", "onnx")),
    "predict emodb AUDIO --segment",
    "features AUDIO --set frames -o f.csv",
    "features AUDIO --set frames -o f.npz",
    "features AUDIO --set is09 -o f.csv",
    "calibrate emodb AUDIO -o calibrated",
)
ON_A_CORPUS = (
    "data check DATA",
    *(f"train DATA --recipe {name} -o {name}" for name in RECIPES),
    "evaluate DATA --recipe is09",
    "compare emodb DATA -o compared",
    "adapt emodb --source DATA --to DATA -o adapted",
    "topics srsm DATA -o topics",
    "pairs DATA",
)
ON_A_MODEL = tuple(
    f"export emodb --to {name} -o out" for name in ("weights", "c", "onnx", "verilog")
)


def cost(command: str, folder: Path, data: Path, audio: Sequence[Path]) -> str:
    """Run one of the commands above in a folder, which keeps what it writes."""
    given = {"DATA": [data], "AUDIO": audio}
    arguments = [value for word in shlex.split(command) for value in given.get(word, [word])]
    return str(command_cost(*arguments, folder=folder))


def _commands(data: Path, clips: Sequence[Clip]) -> Iterator[tuple[str, ...]]:
    audio = [clip.path for clip in clips]
    with TemporaryDirectory() as folder:
        run = partial(cost, folder=Path(folder), data=data)
        for command in ON_AUDIO:
            yield f"`{command}`", run(command, audio=audio[:1]), run(command, audio=audio)
        for command in ON_A_CORPUS:
            yield f"`{command}`", "", run(command, audio=[])
        for command in ON_A_MODEL:
            yield f"`{command}`", run(command, audio=[]), ""


def _functions(clip: Clip) -> Iterator[tuple[str, str]]:
    model, samples = timbrel.load("emodb"), clip.samples()
    audio = samples / FULL_SCALE
    calls: dict[str, Callable[[], object]] = {
        "load": partial(timbrel.load, "emodb"),
        "audio.read_audio": partial(read_audio, clip.path),
        "Model.predict": partial(model.predict, audio, RATE),
        "Model.predict, float": partial(model.predict, audio, RATE, "float"),
        "listening.listen": lambda: list(listen(model, [samples], TurnRule())),
        "features.mfcc": partial(timbrel.features.mfcc, audio, RATE),
        "features.frames": partial(timbrel.features.frames, audio, RATE),
        "features.is09": partial(timbrel.features.is09, audio, RATE),
    }
    for name, call in calls.items():
        yield f"`{name}`", f"{1000 * cpu_seconds(call):.2f} ms"


def measure(corpora: Path) -> str:
    """CPU time and peak memory of the commands, and the time of the functions."""
    data = corpora / "emodb"
    clips = load_clips(data)
    seconds = len(clips[0].samples()) / RATE
    header = "command", "one clip, or no audio", f"{len(clips)} clips"
    functions = table(["function", f"a clip of {seconds:.1f} s"], _functions(clips[0]))
    return f"{table(header, _commands(data, clips))}\n\n{functions}"
