"""Fetching the corpora that anyone may download."""

import logging
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

import pooch

from timbrel.data.corpus import audio_files
from timbrel.data.layouts import named
from timbrel.errors import TimbrelError
from timbrel.files import PathLike

log = logging.getLogger(__name__)

MAX_CLIP_BYTES = 8 << 20
"""Several times any clip of these corpora, so that a wrong archive cannot fill the disk."""


@dataclass(frozen=True)
class Source:
    """A zip archive, and how to tell that it is the right one."""

    url: str
    digest: str | None
    reader: named.NameReader
    clips: int
    credit: str


SOURCES = {
    "emodb": Source(
        "https://zenodo.org/record/7447302/files/emodb.zip",
        None,
        named.emodb,
        535,
        "Burkhardt, Paeschke, Rolfes, Sendlmeier and Weiss, 2005; CC0 or CC BY 4.0, by distributor",
    ),
    "ravdess": Source(
        "https://zenodo.org/record/1188976/files/Audio_Speech_Actors_01-24.zip",
        "md5:bc696df654c87fed845eb13823edef8a",
        named.ravdess,
        1440,
        "Livingstone and Russo, 2018; CC BY-NC-SA 4.0, so not for commercial use",
    ),
}


def get(name: str, folder: PathLike | None = None, url: str | None = None) -> Path:
    """Download a corpus into `wav` in a folder, by default one of its name, and return `wav`.

    `url` names a mirror of the same archive. `wav` appears whole or not at all.
    """
    if (source := SOURCES.get(name.lower())) is None:
        raise TimbrelError(f"no download for {name!r}; there are {', '.join(SOURCES)}")
    audio = Path(folder or name.lower(), "wav")
    log.info("%s: %s", name, source.credit)
    if audio.exists():
        if sum(bool(source.reader(file)) for file in audio_files(audio)) != source.clips:
            raise TimbrelError(f"{audio} is there, but is not all of {name}; choose another folder")
        return audio
    audio.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".download-", dir=audio.parent) as scratch:
        url = url or source.url
        archive, unpacked = _fetch(url, source, Path(scratch)), Path(scratch, "wav")
        try:
            _unpack(archive, source, unpacked)
        except (BadZipFile, zlib.error, RuntimeError, TimbrelError) as error:
            raise TimbrelError(f"{url} is not the archive of {name}: {error}") from error
        unpacked.rename(audio)
    return audio


def _fetch(url: str, source: Source, folder: Path) -> Path:
    log.info("Downloading %s", url)
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        return Path(pooch.retrieve(url, source.digest, "archive.zip", folder))
    except (OSError, ValueError) as error:  # ValueError is pooch's word for a wrong checksum.
        raise TimbrelError(f"could not download {url}: {error}") from error


def _unpack(archive: Path, source: Source, folder: Path) -> None:
    """Write the clips alone, by their bare names, so that no path in the archive is followed."""
    with ZipFile(archive) as zipped:
        paths = ((Path(PurePosixPath(member.filename).name), member) for member in zipped.filelist)
        clips = {path: m for path, m in paths if path.suffix == ".wav" and source.reader(path)}
        if len(clips) != source.clips:
            raise TimbrelError(f"it holds {len(clips)} of the {source.clips} clips")
        folder.mkdir()
        for path, member in clips.items():
            if member.file_size > MAX_CLIP_BYTES:
                raise TimbrelError(f"{path} is too large")
            (folder / path).write_bytes(zipped.read(member))
