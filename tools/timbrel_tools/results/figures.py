"""The measured figures, as they are kept in `results.json`."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from timbrel.files import write_file

CORPORA = {"emodb": "EmoDB", "ravdess": "RAVDESS", "nemo": "nEMO"}


class NotMeasuredError(KeyError):
    """An experiment has not been run."""


@dataclass(frozen=True)
class Figures:
    """An evaluation's summary for each experiment, corpus and seed."""

    runs: dict[str, dict[str, dict[str, dict[str, Any]]]]

    @classmethod
    def read(cls, path: Path) -> Self:
        """A file that is not there holds no figures."""
        return cls(json.loads(path.read_text("utf-8")) if path.exists() else {})

    def write(self, path: Path) -> None:
        """A line for each run, in order, so that a change shows which runs moved."""

        def nested(level: dict[str, Any], depth: int) -> str:
            if depth == 3:
                return json.dumps(json.loads(json.dumps(level), parse_float=_rounded))
            indent = " " * depth
            lines = (f'{indent} "{k}": {nested(v, depth + 1)}' for k, v in sorted(level.items()))
            return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

        write_file(path, nested(self.runs, 0) + "\n")

    def without(self, experiments: Collection[str]) -> "Figures":
        """The figures of the other experiments."""
        return Figures({name: run for name, run in self.runs.items() if name not in experiments})

    def seeds(self, experiment: str, corpus: str) -> dict[str, dict[str, Any]]:
        """The summaries that there are, by seed."""
        return self.runs.get(experiment, {}).get(corpus, {})

    def mean(self, experiment: str, corpus: str, *keys: str | int) -> float:
        """A figure over the seeds, such as `mean("srsm", "emodb", "float_ua")`."""
        if not (seeds := self.seeds(experiment, corpus)):
            raise NotMeasuredError(f"{experiment} on {corpus}")
        summaries: list[Any] = list(seeds.values())
        return fmean(reduce(getitem, keys, summary) for summary in summaries)

    def overall(self, experiment: str, *keys: str | int) -> float:
        """The same, over the corpora too."""
        return fmean(self.mean(experiment, corpus, *keys) for corpus in CORPORA)


def _rounded(text: str) -> float:
    return round(float(text), 4)
