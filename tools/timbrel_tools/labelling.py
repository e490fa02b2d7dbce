"""Labelling files of any length, through any back end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from timbrel.audio import gather_turns, read_blocks
from timbrel.errors import TimbrelError
from timbrel.frontend.gate import Status
from timbrel.listening import TurnRule, listen
from timbrel.model import Backend, Model
from timbrel.prediction import Prediction
from timbrel_tools.backends import open_backend
from timbrel_tools.terminal import printable


@dataclass(frozen=True)
class Labelled:
    """A file or one of its turns, or why the file could not be read."""

    path: Path
    prediction: Prediction
    times: tuple[float, float] | tuple[None, None] | None = None
    """In seconds, if turns were looked for. A file without any has one entry, with no times."""
    error: str = ""

    def summary(self) -> dict[str, Any]:
        """As JSON values."""
        times = {"start": self.times[0], "end": self.times[1]} if self.times else {}
        error = {"error": self.error} if self.error else {}
        return {"path": str(self.path), **times, **self.prediction.summary(), **error}

    def __str__(self) -> str:
        prediction = self.prediction
        times = ["-" if time is None else f"{time:.2f}" for time in self.times or ()]
        if prediction.value is not None:
            said = [f"{prediction.value:.4g}"]
        elif prediction.label is None:
            said = [f"({prediction.status})"]
        else:
            said = [prediction.label, f"{prediction.scores[prediction.label]:.2f}"]
        return "\t".join(map(printable, [self.path, *times, *said]))


def label_files(
    model: Model, paths: Sequence[Path], backend: str = "fixed", rule: TurnRule | None = None
) -> Iterator[Labelled]:
    """Each file in order, or with a `rule` each of its turns that gets a label."""
    if rule and backend != "fixed":
        raise TimbrelError(f"turns are found by the fixed back end, not by {backend!r}")
    run = open_backend(model, backend)
    label = partial(_by_turn, model, rule) if rule else partial(_whole, model, run)
    # The other back ends hold a simulator, a library or a session, which stays in this thread.
    jobs = -1 if backend in ("fixed", "float") and len(paths) > 1 else 1
    parallel = Parallel(jobs, prefer="threads", return_as="generator")
    for labelled in parallel(delayed(label)(path) for path in paths):
        yield from labelled


def _whole(model: Model, run: Backend, path: Path) -> list[Labelled]:
    try:
        results = [run([turn])[0] for turn in gather_turns(read_blocks(path))]
    except TimbrelError as error:
        return [_failed(path, error)]
    return [Labelled(path, model.prediction(results))]


def _by_turn(model: Model, rule: TurnRule, path: Path) -> list[Labelled]:
    try:
        segments = list(listen(model, read_blocks(path), rule))
    except TimbrelError as error:
        return [_failed(path, error, (None, None))]
    labelled = [
        Labelled(path, prediction, (start, end))
        for start, end, prediction in segments
        if prediction.status == str(Status.OK)
    ]
    status = Status.TOO_SHORT if segments else Status.NO_SPEECH
    return labelled or [Labelled(path, _unlabelled(str(status)), (None, None))]


def _failed(path: Path, error: TimbrelError, times: tuple[None, None] | None = None) -> Labelled:
    return Labelled(path, _unlabelled("error"), times, str(error))


def _unlabelled(status: str) -> Prediction:
    return Prediction(status, None, {}, [], ())
