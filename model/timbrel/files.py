"""Writing files so that an interruption or a full disk leaves the old ones whole."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from timbrel.errors import TimbrelError

PathLike = str | os.PathLike[str]


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A new file beside `path`, which takes its place if the block ends without an error."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # A pipe or a device must stay.
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{secrets.token_hex(8)}.partial")
        try:
            with partial.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except FileExistsError as error:
        raise TimbrelError(f"cannot write {path}: {error.filename} is not a folder") from error
    except OSError as error:
        raise TimbrelError(f"cannot write {path}: {error.strerror}") from error


def write_files(folder: PathLike, contents: Mapping[str, bytes | str]) -> list[Path]:
    """Write files into a folder by name, text as UTF-8. None moves in until all are whole."""
    with ExitStack() as pending:
        for name, data in contents.items():
            file = pending.enter_context(writing(Path(folder, name)))
            file.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)
            file.flush()
    return [Path(folder, name) for name in contents]


def write_file(path: PathLike, content: bytes | str) -> Path:
    """Write one file."""
    return write_files(Path(path).parent, {Path(path).name: content})[0]
