"""Writing a file so that an interruption leaves the old one whole."""

import os
from collections.abc import Mapping
from pathlib import Path

PathLike = str | os.PathLike[str]


def write_file(path: PathLike, content: bytes | str) -> Path:
    """Write beside `path`, then move into place. Text is UTF-8."""
    path = Path(path)
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        path.write_bytes(data)
        return path
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    return path


def write_files(folder: PathLike, contents: Mapping[str, bytes | str]) -> list[Path]:
    """Write several files into a folder, each by its name there."""
    return [write_file(Path(folder, name), content) for name, content in contents.items()]
