"""From whatever the user names as data to a list of clips."""

from collections.abc import Sequence
from pathlib import Path

from timbrel.audio import SUFFIXES
from timbrel.data.clip import Clip
from timbrel.data.layouts import visible
from timbrel.data.layouts.iemocap import read_iemocap
from timbrel.data.layouts.named import read_named
from timbrel.data.layouts.semaine import read_semaine
from timbrel.data.manifest import read_manifest, unify_spellings
from timbrel.errors import TimbrelError
from timbrel.files import PathLike

Data = PathLike | Sequence[Clip]


def load_clips(data: Data) -> list[Clip]:
    """The clips of a manifest or a folder: by its `manifest.csv`, its corpus, or its subfolders."""
    if isinstance(data, Sequence) and not isinstance(data, str):
        return list(data)
    path = Path(data)
    if not path.exists():
        raise TimbrelError(f"{path}: no such manifest or folder")
    if path.is_file() and path.suffix.lower() in SUFFIXES:
        raise TimbrelError(f"{path} is one recording; name a manifest, or a folder of speech")
    manifest = path / "manifest.csv" if path.is_dir() else path
    if manifest.exists():
        return read_manifest(manifest)
    files = audio_files(path)
    known = read_iemocap(path) or read_semaine(path) or read_named(path, files)
    return unify_spellings(known or _folder_per_label(path, files))


def audio_files(folder: Path) -> list[Path]:
    """The audio at any depth."""
    return [path for path in visible(folder, "*") if path.suffix.lower() in SUFFIXES]


def _folder_per_label(folder: Path, files: Sequence[Path]) -> list[Clip]:
    if not files or any(file.parent == folder for file in files):
        raise TimbrelError(
            f"{folder}: expected manifest.csv, a known corpus, or all audio in a folder per label"
        )
    return [Clip(file, file.relative_to(folder).parts[0]) for file in files]
