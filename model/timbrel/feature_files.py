"""Writing rows of features as CSV or .npz, a table at a time."""

import csv
import io
from collections.abc import Iterable, Sequence
from functools import partial
from tempfile import TemporaryFile
from typing import BinaryIO
from zipfile import ZipFile

import numpy as np
from numpy.typing import DTypeLike

from timbrel.arithmetic import Floats

Rows = Iterable[tuple[str, Floats]]
"""Tables [rows, columns], each with the path that its rows describe."""
_PIECE = 1 << 20


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell, which a spreadsheet will not take for a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _csv_line(cells: Sequence[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().encode(errors="backslashreplace")


def _write_csv(file: BinaryIO, names: Sequence[str], tables: Rows) -> None:
    file.write(_csv_line(["path", *names]))
    for path, table in tables:
        line = _csv_line([spreadsheet_text(path).replace("%", "%%"), *["%.7g"] * len(names)])
        file.writelines(line % tuple(row.tolist()) for row in table)


def _write_npz(file: BinaryIO, names: Sequence[str], tables: Rows) -> None:
    """An array's header gives its length, so the rows wait on disk until the last is known."""
    with TemporaryFile() as spool, ZipFile(file, "w") as archive:
        paths, counts = [], []
        for path, table in tables:
            spool.write(table.astype(np.float64, copy=False).tobytes())
            paths.append(path)
            counts.append(len(table))
        spool.seek(0)
        owners, header, rows = np.array(paths, str), np.array(names), sum(counts)
        repeated = (owners[[n]].tobytes() * count for n, count in enumerate(counts))
        pieces = iter(partial(spool.read, _PIECE), b"")
        _store(archive, "names", header.dtype, header.shape, [header.tobytes()])
        _store(archive, "path", owners.dtype, (rows,), repeated)
        _store(archive, "features", np.float64, (rows, len(names)), pieces)


def _store(
    archive: ZipFile, name: str, dtype: DTypeLike, shape: tuple[int, ...], data: Iterable[bytes]
) -> None:
    header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        np.lib.format.write_array_header_1_0(member, header)
        member.writelines(data)


WRITERS = {".csv": _write_csv, ".npz": _write_npz}
