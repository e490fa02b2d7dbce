"""One labelled recording."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from timbrel.arithmetic import Ints
from timbrel.audio import read_audio


@dataclass(frozen=True)
class Clip:
    """A file, or a part of one, and what is known of it. Unknown text is empty."""

    path: Path
    label: str = ""
    speaker: str = ""
    fold: str = ""
    split: str = ""
    start: float = 0
    end: float | None = None
    columns: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Any other columns of its manifest, by lower-case name."""
    origin: str = field(default="", compare=False)
    """The manifest and row that list it, for messages."""
    listed_in: Path = field(default_factory=Path.cwd, compare=False, repr=False)
    """The working folder when it was made. A worker process may have another."""

    @property
    def file(self) -> Path:
        """The path that opens it from this process."""
        return self.path if self.listed_in == Path.cwd() else self.listed_in / self.path

    def __str__(self) -> str:
        return f"{self.origin}: {self.path}" if self.origin else str(self.path)

    def samples(self) -> Ints:
        """Read its audio."""
        return read_audio(self.file, self.start, self.end)
