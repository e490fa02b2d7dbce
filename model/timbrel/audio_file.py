"""An audio file as blocks of floats, and what can be wrong with one."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import soundfile

from timbrel.arithmetic import Floats
from timbrel.errors import TimbrelError
from timbrel.files import PathLike

BLOCK = 1 << 20
"""Values that are read at a time, over all channels."""
_HEAD = 1 << 16
_IMPOSTORS = {
    b"version https://git-lfs": "this is a Git LFS pointer, not audio; run `git lfs pull`",
    b"\0\5\x16\7": "this holds macOS's notes on another file, not audio; leave out `._` files",
}
_DATA_LENGTH = re.compile(r"^ *(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)", re.MULTILINE)
_STREAMED_LENGTH = 0x7F000000  # A program that writes to a pipe declares at least this.
_CUT_SHORT = "Last page lacks an end-of-stream bit", "does not match value from 'ds64' chunk"
_MP3_LENGTH = re.compile(rb"(Xing|Info)\0\0\0")


class _Sound(soundfile.SoundFile):
    def seekable(self) -> bool:
        """Keeps `read` from seeking after each block, which makes an MP3 decoder lose its state."""
        return False


class AudioFile:
    """A file from `start` to `end` seconds. Each iteration reads it again, as [time, channels]."""

    def __init__(self, path: PathLike, start: float = 0, end: float | None = None) -> None:
        self._path = Path(path)
        head = _head(self._path)
        self._unread: _Sound | None = self._open()
        sound = self._unread
        self.rate: int = sound.samplerate
        self.channels: int = sound.channels
        self._first = round(start * self.rate)
        self._last = sound.frames if end is None else min(round(end * self.rate), sound.frames)
        # An MP3 without such a header, and a FLAC written to a pipe, do not state their length.
        guessed = sound.format == "MP3" and not _MP3_LENGTH.search(head)
        self._exact = not guessed and sound.frames < 1 << 62
        _check_whole(sound)
        if self._first >= sound.frames:
            raise TimbrelError(f"the audio ends before its start at {start:g} s")
        if not 0 <= self._first < self._last:
            raise TimbrelError(f"no samples lie between {start:g} s and its end")

    @property
    def is_short(self) -> bool:
        """Whether it comes as one block."""
        return bool((self._last - self._first) * self.channels <= BLOCK)

    def __iter__(self) -> Iterator[Floats]:
        sound, self._unread = self._unread or self._open(), None
        with sound:
            at = sound.seek(self._first) if self._first else 0
            while wanted := min(BLOCK // self.channels, self._last - at):
                try:
                    block = sound.read(wanted, "float32", always_2d=True)
                except soundfile.LibsndfileError as error:
                    raise TimbrelError("the audio is damaged or truncated") from error
                if not len(block):
                    break
                at += len(block)
                yield block
        if at < self._last and self._exact:
            raise TimbrelError(f"truncated: the audio stops at {at / self.rate:.2f} s")

    def _open(self) -> _Sound:
        # soundfile cannot encode a POSIX name that is not UTF-8, and Windows needs text.
        return _Sound(str(self._path) if os.name == "nt" else bytes(self._path))


def _head(path: Path) -> bytes:
    """The first bytes of a file that may be audio."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise TimbrelError("this is a folder, a pipe or a device; name an audio file")
    with path.open("rb") as file:
        head = file.read(_HEAD)
    if not head:
        raise TimbrelError("the file is empty")
    for magic, cause in _IMPOSTORS.items():
        if head.startswith(magic):
            raise TimbrelError(cause)
    if path.suffix.lower() == ".raw":
        raise TimbrelError("raw samples do not state their rate or format; save them as WAV")
    return head


def _check_whole(sound: _Sound) -> None:
    """libsndfile reads what there is of a truncated file, and says so only in its log."""
    log = sound.extra_info
    lengths = _DATA_LENGTH.search(log)
    if lengths and int(lengths[2]) + 1 < int(lengths[1]) < _STREAMED_LENGTH:
        raise TimbrelError(f"truncated: {lengths[2]} of {lengths[1]} bytes of audio are there")
    if any(sign in log for sign in _CUT_SHORT):
        raise TimbrelError("truncated: the end of the audio is missing")
    if not sound.frames:
        raise TimbrelError("the file holds no samples")


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Turn what goes wrong with a file into one line that names it."""
    try:
        yield
    except OSError as error:
        raise TimbrelError(f"{path}: {error.strerror}") from error
    except soundfile.LibsndfileError as error:
        cause = error.error_string or "it is damaged or truncated"
        raise TimbrelError(f"{path}: not readable as audio: {cause}") from error
    except TimbrelError as error:
        raise TimbrelError(f"{path}: {error}") from error
