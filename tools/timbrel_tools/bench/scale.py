"""Commands on inputs far larger than a research corpus: many clips, and one long recording."""

import csv
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from timbrel.data.clip import Clip
from timbrel.data.corpus import load_clips
from timbrel.frontend.definition import RATE
from timbrel_tools.bench.tables import table
from timbrel_tools.bench.width import cost

CLIPS, HOURS = 15_000, 2
ON_MANY = (
    "predict emodb AUDIO",
    "features AUDIO --set is09 -o f.csv",
    *(f"train DATA --recipe {name} -o {name}" for name in ("default", "srsm", "is09")),
)
ON_LONG = (
    "predict emodb AUDIO",
    "predict emodb AUDIO --segment",
    "features AUDIO --set frames -o f.npz",
    "features AUDIO --set is09 -o f.csv",
    "calibrate emodb AUDIO -o calibrated",
)


def write_many(clips: Sequence[Clip], count: int, manifest: Path) -> list[Path]:
    """List the clips again and again, each time a little later, so that no two turns are equal."""
    many = list(islice(cycle(clips), count))
    with manifest.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["path", "label", "speaker", "start"])
        for n, clip in enumerate(many):
            rows.writerow([clip.path, clip.label, clip.speaker, n // len(clips) / 1000])
    return [clip.path for clip in many]


def write_long(clips: Sequence[Clip], seconds: float, path: Path) -> None:
    """The clips again and again, with pauses."""
    pause = np.zeros(3 * RATE // 2, np.int32)
    with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16") as sound:
        for clip in cycle(clips):
            if (wanted := round(seconds * RATE) - sound.frames) <= 0:
                return
            sound.write(np.r_[clip.samples() << 8, pause][:wanted])


def measure(corpora: Path) -> str:
    """CPU time and peak memory."""
    clips = load_clips(corpora / "emodb")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        manifest, recording = folder / "many.csv", folder / "long.wav"
        many = write_many(clips, CLIPS, manifest)
        write_long(clips, HOURS * 3600, recording)
        inputs = {f"{CLIPS:,} clips": (ON_MANY, many), f"{HOURS} hours": (ON_LONG, [recording])}
        rows = [
            (name, f"`{command}`", cost(command, folder, manifest, audio))
            for name, (commands, audio) in inputs.items()
            for command in commands
        ]
    return table(["input", "command", "CPU time, peak memory"], rows)
