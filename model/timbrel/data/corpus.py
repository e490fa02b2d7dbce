"""From whatever the user names as data to a list of clips."""

from collections.abc import Sequence
from pathlib import Path

from timbrel.audio import SUFFIXES
from timbrel.data.clip import Clip
from timbrel.data.manifest import read_manifest, unify_spellings
from timbrel.errors import TimbrelError
from timbrel.files import PathLike

Data = PathLike | Sequence[Clip]


def load_clips(data: Data) -> list[Clip]:
    """The clips of a manifest, of a folder that holds `manifest.csv`, or of a folder per label."""
    if isinstance(data, Sequence) and not isinstance(data, str):
        return list(data)
    path = Path(data)
    if not path.exists():
        raise TimbrelError(f"{path}: no such manifest or folder")
    manifest = path / "manifest.csv" if path.is_dir() else path
    if manifest.exists():
        return read_manifest(manifest)
    files = audio_files(path)
    if not files or any(file.parent == path for file in files):
        raise TimbrelError(f"{path}: expected manifest.csv, or all audio in a folder per label")
    return unify_spellings([Clip(file, file.relative_to(path).parts[0]) for file in files])


def audio_files(folder: Path) -> list[Path]:
    """The audio at any depth, without hidden files such as macOS's `._` ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
