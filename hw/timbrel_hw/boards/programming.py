"""Writing a build, or new weights for it, to a board's flash."""

import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from timbrel.errors import TimbrelError
from timbrel.files import PathLike, write_file
from timbrel.model import Model
from timbrel_hw.boards.build import WEIGHTS, Build
from timbrel_hw.engine.image import pack
from timbrel_hw.tools import run_tool

log = logging.getLogger(__name__)


def _write(made: Build, file: Path, offset: int = 0, *options: str) -> None:
    command: list[str | Path]
    if shutil.which("openFPGALoader"):
        place = ["--offset", str(offset)] * bool(offset)
        command = ["openFPGALoader", "--board", made.programmer, "--write-flash", *place, *options]
    elif made.programmer == "ice40_generic" and shutil.which("iceprog"):
        command = ["iceprog", "-o", str(offset)]
    else:
        raise TimbrelError(
            "flashing needs openFPGALoader; run `apt install openfpgaloader` "
            "or `brew install openfpgaloader`"
        )
    log.info("writing %s with %s", file.name, command[0])
    run_tool([*command, file.resolve()], Path())


def _write_weights(made: Build, file: Path) -> None:
    _write(made, file, made.weights_at, *["--external-flash"] * (not made.shares_flash))


def flash(folder: PathLike) -> None:
    """Write the bitstream and the weights that a build left in a folder."""
    made = Build.read(folder)
    if not made.shares_flash:
        _write_weights(made, Path(folder, WEIGHTS))
    _write(made, Path(made.bitstream))


def flash_weights(folder: PathLike, model: Model) -> None:
    """Write only a model's weights, for the build in a folder."""
    made = Build.read(folder)
    image = pack(model, made.profile)
    if image.shape.fingerprint != made.fingerprint:
        raise TimbrelError(f"the design in {folder} is for another shape; run `timbrel build`")
    with TemporaryDirectory() as scratch:
        _write_weights(made, write_file(Path(scratch, WEIGHTS), image.data))
