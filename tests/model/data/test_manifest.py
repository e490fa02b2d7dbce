import unicodedata
from pathlib import Path

import pytest

from timbrel import TimbrelError
from timbrel.data.manifest import read_manifest
from timbrel.data.turns import read_turns
from timbrel.target import number

CLEAN = """path,label,speaker,start,end,rating
wav/a one.wav,angry,03,0.5,1.25,2.125
wav/café.wav,NA,08,0,2.5,-1.5
wav/c.wav,None,10,1.5,3,4
wav/d.wav,angry,03,0.25,4,0
wav/e.wav,angry,3,0,1,1
"""
EXPECTED = [
    ("wav/a one.wav", "angry", "03", 0.5, 1.25, 2.125),
    ("wav/café.wav", "NA", "08", 0, 2.5, -1.5),
    ("wav/c.wav", "None", "10", 1.5, 3, 4),
    ("wav/d.wav", "angry", "03", 0.25, 4, 0),
    ("wav/e.wav", "angry", "3", 0, 1, 1),
]
HEADER, BODY = CLEAN.split("\n", 1)


def rewritten(delimiter, cell=str):
    rows = (line.split(",") for line in CLEAN.splitlines())
    return "".join(delimiter.join(map(cell, row)) + "\n" for row in rows)


def decimal_comma(cell):
    return cell if cell.endswith(".wav") else cell.replace(".", ",")


SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "semicolons": rewritten(";"),
    "tabs": rewritten("\t"),
    "spaces around cells": rewritten(" , "),
    "quoted": rewritten(";", '"{}"'.format),
    "decimal commas, semicolons": rewritten(";", decimal_comma),
    "decimal commas, tabs": rewritten("\t", decimal_comma),
    "decimal commas, quoted": rewritten(",", lambda cell: f'"{decimal_comma(cell)}"'),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "header case and spaces": f" Path ,LABEL, Speaker,Start,End ,Rating\n{BODY}",
    "usual names": f"File Name,Emotion,Speaker ID,start,end,rating\n{BODY}",
    "file and emotion": f"file,emotion,speaker,start,end,rating\n{BODY}",
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,,,\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "title row": f"My corpus, second recording,,,,\n\n{CLEAN}",
    "separator hint": "sep=;\n" + rewritten(";"),
    "repeated header": CLEAN.replace("wav/c.wav", f"{HEADER}\nwav/c.wav"),
    "backslashes": CLEAN.replace("/", "\\"),
    "label case": CLEAN.replace("one.wav,angry", "one.wav,ANGRY"),
    "label spaces": CLEAN.replace("d.wav,angry", "d.wav, an gry\N{NO-BREAK SPACE}"),
}
REFUSED = {
    "Windows-1252": (CLEAN.encode("cp1252"), 'row 3: not UTF-8 text; save it as "CSV UTF-8"'),
    "UTF-16": (CLEAN.encode("utf-16"), "not UTF-8"),
    "UTF-16 without a mark": (HEADER.encode("utf-16-le"), "not UTF-8"),
    "empty": ("", "no header row"),
    "no header": (BODY, "no header row"),
    "header alone": (HEADER, "lists no clips"),
    "two label columns": ("path,emotion,class\na.wav,x,y", "row 1: two columns give the label"),
    "bare decimal comma": (CLEAN.replace("-1.5", "-1,5"), "row 3: more cells than columns"),
    "open quote": (CLEAN.replace("-1.5", '"-1.5'), "row 3: a quote opens and never closes"),
    "no path": (CLEAN.replace("wav/c.wav", ""), "row 4: the path is empty"),
    "text for a time": (CLEAN.replace("0.25", "n/a"), "row 5: start is 'n/a', which is not a"),
    "NaN": (CLEAN.replace("2.125", "NaN"), r"row 2: .*rating is 'NaN', which is not a number"),
    "end before start": (CLEAN.replace("1.5,3", "3,1.5"), "row 4: start must be 0 or more"),
    "thousands": (CLEAN.replace("2.125", '"2,125"'), "row 2: .*ambiguous; write 2125 or 2.125"),
}


def read(folder, content):
    manifest = folder / "manifest.csv"
    manifest.write_bytes(content.encode() if isinstance(content, str) else content)
    rows = []
    for clip in read_manifest(manifest):
        path, rating = clip.path.relative_to(folder).as_posix(), number(clip, "rating")
        rows.append((path, clip.label, clip.speaker, clip.start, clip.end, rating))
    return rows


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_usual_form_reads_as_the_clean_file(tmp_path, form):
    assert read(tmp_path, SAVED_AS[form]) == EXPECTED


@pytest.mark.parametrize("form", REFUSED)
def test_what_is_ambiguous_is_refused_in_one_line_that_names_the_file(tmp_path, form):
    content, cause = REFUSED[form]
    with pytest.raises(TimbrelError, match=cause) as refusal:
        read(tmp_path, content)
    assert str(refusal.value).startswith(str(tmp_path / "manifest.csv"))
    assert "\n" not in str(refusal.value)


def test_semicolons_alone_make_a_comma_decimal(tmp_path):
    assert read(tmp_path, "path;rating\na.wav;2,125")[0][-1] == 2.125


def test_a_label_that_looks_like_a_number_stays_text(tmp_path):
    assert read(tmp_path, "path;label;speaker;rating\na.wav;1,5;007;1")[0][1:3] == ("1,5", "007")


@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_an_accent_finds_its_file_in_either_unicode_form(tmp_path, on_disk, typed):
    (tmp_path / unicodedata.normalize(on_disk, "café.wav")).write_text("found")
    name = read(tmp_path, unicodedata.normalize(typed, "path,rating\ncafé.wav,1"))[0][0]
    assert (tmp_path / name).read_text() == "found"


def test_a_relative_path_is_read_from_where_it_was_listed(toy_manifest, tmp_path, monkeypatch):
    """Worker processes outlive a change of folder, and stay in the old one."""
    monkeypatch.chdir(toy_manifest.parent)
    clip, other, *_ = read_manifest(Path("manifest.csv"))
    expected = clip.samples().tolist()
    (tmp_path / clip.path).write_bytes(other.path.read_bytes())
    monkeypatch.chdir(tmp_path)
    assert clip.samples().tolist() == expected
    assert read_turns([clip])[0].samples().tolist() == expected
