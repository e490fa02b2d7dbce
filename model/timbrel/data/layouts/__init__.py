"""Readers for public corpora as they are distributed. Each finds nothing in another's folder."""

import logging
from collections.abc import Iterator
from pathlib import Path

from timbrel.errors import TimbrelError

log = logging.getLogger(__name__)


def visible(folder: Path, pattern: str) -> list[Path]:
    """What matches at any depth, without hidden files such as macOS's `._` ones."""
    return sorted(
        path
        for path in folder.rglob(pattern)
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank: where it is, for messages, and its text."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise TimbrelError(f"{path}: not UTF-8 text")
    if not text.strip():
        log.warning("%s is empty", path)
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip():
            yield f"{path}, line {number}", line.strip()
