"""Clips after the golden front end, as training and evaluation use them."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

from joblib import Parallel, delayed

from timbrel.arithmetic import Flags, Ints
from timbrel.audio import gather_turns, read_audio, read_blocks
from timbrel.data.clip import Clip
from timbrel.errors import TimbrelError
from timbrel.frontend.definition import MAX_TURN, RATE
from timbrel.frontend.fixed import fixed_frames
from timbrel.frontend.gate import Status, gate, turn_status
from timbrel.frontend.tables import standard_tables


@dataclass(frozen=True, eq=False)
class Turn:
    """Up to 60 s of a clip."""

    clip: Clip
    index: int
    """Which of the clip's turns it is."""
    frames: Ints
    speech: Flags
    length: int
    """In samples."""
    digest: bytes
    """The same for turns with the same samples."""

    @property
    def status(self) -> Status:
        """Whether it gets a label."""
        return turn_status(self.speech)

    def samples(self) -> Ints:
        """Read its audio again: a corpus's samples take eight times the memory of its frames."""
        start = self.clip.start + self.index * MAX_TURN / RATE
        end = min(start + MAX_TURN / RATE, self.clip.end or math.inf)
        return read_audio(self.clip.file, start, end)[:MAX_TURN]


def make_turn(clip: Clip, samples: Ints, index: int = 0) -> Turn:
    """Run the front end and the gate on one turn's samples."""
    frames = fixed_frames(samples, standard_tables())
    digest = hashlib.sha256(samples.tobytes()).digest()
    return Turn(clip, index, frames, gate(frames), len(samples), digest)


def try_turns(clips: Sequence[Clip]) -> tuple[list[Turn], list[str]]:
    """The turns of the clips that can be read, and what is wrong with each of the others."""
    results = Parallel(-1, prefer="threads")(delayed(_turns_or_problem)(clip) for clip in clips)
    turns = [turn for result in results if isinstance(result, list) for turn in result]
    return turns, [result for result in results if isinstance(result, str)]


def read_turns(clips: Sequence[Clip]) -> list[Turn]:
    """The turns of all the clips. A clip that cannot be read is an error."""
    turns, problems = try_turns(clips)
    if problems:
        others = f" (and {len(problems) - 1} more; see `timbrel data check`)" * (len(problems) > 1)
        raise TimbrelError(problems[0] + others)
    return turns


def _turns_or_problem(clip: Clip) -> list[Turn] | str:
    try:
        parts = gather_turns(read_blocks(clip.file, clip.start, clip.end))
        return [make_turn(clip, samples, index) for index, samples in enumerate(parts)]
    except TimbrelError as error:
        return f"{clip.origin}: {error}" if clip.origin else str(error)
