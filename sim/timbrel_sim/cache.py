"""Compiled simulations, kept by what they were compiled from. Weights are no part of that."""

import hashlib
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from timbrel.files import write_files

log = logging.getLogger(__name__)


def built(sources: Mapping[str, str], recipe: object, build: Callable[[Path], None]) -> Path:
    """The folder in which `build` ran beside the sources. `recipe` is all else that it rests on."""
    key = hashlib.sha256(repr((sorted(sources.items()), recipe)).encode()).hexdigest()
    folder = user_cache_path("timbrel", ensure_exists=True) / f"simulation-{key[:24]}"
    if not folder.exists():
        log.info("compiling the simulation, once for this design")
        with TemporaryDirectory(dir=folder.parent) as scratch:
            work = Path(scratch, "work")
            write_files(work, sources)
            build(work)
            with suppress(OSError):  # Another process got there first.
                work.rename(folder)
    return folder
