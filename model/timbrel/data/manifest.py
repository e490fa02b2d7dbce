"""Manifests: tables of clips, as people and spreadsheets save them."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

from timbrel.data.clip import Clip
from timbrel.errors import TimbrelError

_ALIASES = {
    **dict.fromkeys(("file", "filename", "file_name", "filepath", "file_path"), "path"),
    **dict.fromkeys(("audio_file", "audio_path", "wav_path"), "path"),
    **dict.fromkeys(("emotion", "class"), "label"),
    "speaker_id": "speaker",
}
_DELIMITERS = ",;\t"
_TEXT_COLUMNS = "label", "speaker", "fold", "split"
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+")
_PERHAPS_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_Rows = list[tuple[int, dict[str, str]]]


def read_manifest(path: Path) -> list[Clip]:
    """The clips of a manifest, whose paths are relative to it."""
    text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    if other := re.search("[\0\udc80-\udcff]", text):
        line = text.count("\n", 0, other.start()) + 1
        raise TimbrelError(f'{path}, row {line}: not UTF-8 text; save it as "CSV UTF-8"')
    try:
        clips = [_clip(path, line, cells) for line, cells in _rows(path, text)]
    except csv.Error as error:
        raise TimbrelError(f"{path}: not a CSV table: {error}") from error
    if not clips:
        raise TimbrelError(f"{path}: the manifest lists no clips")
    return unify_spellings(clips)


def parse_number(text: str, where: str) -> float:
    """A number with a decimal point or comma."""
    if _PERHAPS_THOUSANDS.fullmatch(text):
        either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise TimbrelError(f"{where} is {text!r}, which is ambiguous; write {either}")
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise TimbrelError(f"{where} is {text!r}, which is not a number")
    return number


def column_name(heading: str) -> str:
    """A heading as it is looked up: lower case, with underscores for spaces."""
    return "_".join(heading.lower().split())


def unify_spellings(clips: list[Clip]) -> list[Clip]:
    """Give names that differ only in case or spaces their commonest spelling."""

    def key(name: str) -> str:
        return name.casefold().replace(" ", "")

    for column in _TEXT_COLUMNS:
        names = [" ".join(unicodedata.normalize("NFC", getattr(c, column)).split()) for c in clips]
        usual = {key(name): name for name, _ in reversed(Counter(names).most_common())}
        clips = [
            replace(clip, **{column: usual[key(name)]})  # type: ignore[arg-type]
            for clip, name in zip(clips, names, strict=True)
        ]
    return clips


def _header(cells: list[str]) -> list[str]:
    names = [column_name(cell) for cell in cells]
    return [name if _ALIASES.get(name) in names else _ALIASES.get(name, name) for name in names]


def _rows(path: Path, text: str) -> _Rows:
    """Each row under the header, which is the first row that names a path and something else."""
    for delimiter in _DELIMITERS:
        # An empty last line stays empty unless an open quote has swallowed the rows before it.
        reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=delimiter, skipinitialspace=True)
        headers = (names for names in map(_header, reader) if "path" in names)
        header = next((names for names in headers if sum(map(bool, names)) > 1), None)
        if header:
            break
    else:
        raise TimbrelError(f"{path}: no header row; it needs the columns path, label and speaker")
    if repeated := [name for name, times in Counter(header).items() if name and times > 1]:
        raise TimbrelError(f"{path}, row {reader.line_num}: two columns give the {repeated[0]}")

    rows, cells, line, next_line = [], [], 0, reader.line_num + 1
    for row in reader:
        cells, line, next_line = [cell.strip() for cell in row], next_line, reader.line_num + 1
        if any(cells[len(header) :]):
            raise TimbrelError(
                f"{path}, row {line}: more cells than columns; "
                f"quote any value that holds {delimiter!r}"
            )
        if any(cells) and _header(cells) != header:
            rows.append((line, dict(zip(header, cells, strict=False))))
    if cells:
        raise TimbrelError(f"{path}, row {line}: a quote opens and never closes")
    _settle_commas(rows, delimiter)
    return rows


def _settle_commas(rows: _Rows, delimiter: str) -> None:
    """Read 1,250 as 1.25 where semicolons or the other numbers show that commas are decimal."""
    numbers = [
        (cells, name)
        for _, cells in rows
        for name in cells.keys() - _TEXT_COLUMNS
        if _DECIMAL_COMMA.fullmatch(cells[name])
    ]
    if delimiter == ";" or not all(_PERHAPS_THOUSANDS.fullmatch(row[n]) for row, n in numbers):
        for cells, name in numbers:
            cells[name] = cells[name].replace(",", ".")


def _clip(manifest: Path, line: int, cells: dict[str, str]) -> Clip:
    origin = f"{manifest}, row {line}"
    if not (path := cells.pop("path", "")):
        raise TimbrelError(f"{origin}: the path is empty")
    times = {name: cells.pop(name, "") for name in ("start", "end")}
    start = parse_number(times["start"] or "0", f"{origin}: start")
    end = parse_number(times["end"], f"{origin}: end") if times["end"] else None
    if start < 0 or (end is not None and end <= start):
        raise TimbrelError(f"{origin}: start must be 0 or more, and end must come after it")
    label, speaker, fold, split = (cells.pop(n, "") for n in _TEXT_COLUMNS)
    audio = _locate(manifest.parent, path.replace("\\", "/"))
    return Clip(audio, label, speaker, fold, split, start, end, cells, origin)


def _locate(folder: Path, name: str) -> Path:
    """Files from a Mac keep an accent apart from its letter, and a typed name does not."""
    forms = name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)
    paths = [folder / form for form in dict.fromkeys(forms)]
    return next(filter(Path.exists, paths), paths[0]) if len(paths) > 1 else paths[0]
