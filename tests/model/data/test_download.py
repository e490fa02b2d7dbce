import hashlib
import io
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from timbrel.data import download
from timbrel.errors import TimbrelError

NAMES = "03a01Fa.wav", "03a01Wa.wav", "08a01Na.wav"


@pytest.fixture
def serve(tmp_path_factory, monkeypatch):
    """Make `emodb` an archive of three clips on a loopback server; return the archive's path."""
    folder = tmp_path_factory.mktemp("served")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    url = f"http://127.0.0.1:{server.server_port}/emodb.zip"
    source = replace(download.SOURCES["emodb"], url=url, clips=len(NAMES))
    monkeypatch.setattr(download, "SOURCES", {})

    def publish(content, digest=None):
        download.SOURCES["emodb"] = replace(source, digest=digest)
        if content is not None:
            (folder / "emodb.zip").write_bytes(content)
        return folder / "emodb.zip"

    yield publish
    server.shutdown()
    server.server_close()


def zipped(names, content=b"audio"):
    archive = io.BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED) as file:
        for name in names:
            file.writestr(name, content)
    return archive.getvalue()


def files_in(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )


def test_get_unpacks_summarises_and_does_not_download_twice(
    serve, cli, toy_manifest, tmp_path, monkeypatch
):
    audio = (toy_manifest.parent / "0_happy_0.wav").read_bytes()
    content = zipped([*(f"emodb/wav/{name}" for name in NAMES), "emodb/db.yaml"], audio)
    archive = serve(content, f"md5:{hashlib.md5(content).hexdigest()}")
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        code, output, _ = cli("data", "get", "emodb", "--json")
        summary = json.loads(output)
        assert (code, summary["clips"], summary["speakers"]) == (0, 3, 2)
        assert summary["labels"] == {"angry": 1, "happy": 1, "neutral": 1}
        archive.unlink(missing_ok=True)
    assert files_in(tmp_path) == [f"emodb/wav/{name}" for name in NAMES]


def test_a_mirror_stands_in_for_the_usual_address(serve, tmp_path):
    archive = serve(zipped(NAMES))
    archive.rename(archive.with_name("mirror.zip"))
    mirror = download.SOURCES["emodb"].url.replace("emodb.zip", "mirror.zip")
    assert files_in(download.get("emodb", tmp_path, mirror)) == list(NAMES)


def test_paths_in_the_archive_are_not_followed(serve, tmp_path):
    names = [f"../../../{NAMES[0]}", f"{tmp_path}/{NAMES[1]}", NAMES[2], "../../../note.txt"]
    serve(zipped(names))
    download.get("emodb", tmp_path / "a" / "b")
    assert files_in(tmp_path) == [f"a/b/wav/{name}" for name in NAMES]


@pytest.mark.parametrize(
    ("content", "digest", "cause"),
    [
        (None, None, "404"),
        (b"<html>Sign in</html>", None, "not the archive"),
        (zipped(NAMES[:2]), None, "2 of the 3 clips"),
        (zipped(NAMES), "md5:" + "0" * 32, "does not match"),
        (zipped(NAMES, bytes(download.MAX_CLIP_BYTES + 1)), None, "too large"),
    ],
    ids=["missing", "not a zip", "incomplete", "checksum", "oversized"],
)
def test_a_wrong_download_leaves_nothing(serve, tmp_path, content, digest, cause):
    serve(content, digest)
    with pytest.raises(TimbrelError, match=cause):
        download.get("emodb", tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_users_files_are_never_replaced(serve, tmp_path):
    serve(zipped(NAMES))
    (tmp_path / "wav").mkdir()
    (tmp_path / "wav" / NAMES[0]).write_text("mine")
    with pytest.raises(TimbrelError, match="choose another folder"):
        download.get("emodb", tmp_path)
    assert (tmp_path / "wav" / NAMES[0]).read_text() == "mine"


def test_an_unknown_corpus_is_refused():
    with pytest.raises(TimbrelError, match="there are emodb, ravdess"):
        download.get("iemocap")
