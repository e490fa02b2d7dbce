import os
import resource
from contextlib import contextmanager

import pytest

from timbrel import TimbrelError
from timbrel.files import write_file, write_files, writing

OLD = {"a": b"old a", "b": b"old b"}


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path, OLD)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@contextmanager
def room_for(size):
    """The system fails a longer write part of the way through, as a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_leaves_every_old_file_and_names_the_one_that_failed(folder):
    with pytest.raises(TimbrelError, match=r"cannot write .*b: File too large"), room_for(100):
        write_files(folder, {"a": b"new", "b": bytes(1000)})
    assert contents(folder) == OLD


def test_a_full_disk_leaves_the_old_model(folder, toy_model):
    with pytest.raises(TimbrelError), room_for(100):
        toy_model.save(folder / "a")
    assert contents(folder) == OLD


def test_ctrl_c_leaves_the_old_file(folder):
    with pytest.raises(KeyboardInterrupt), writing(folder / "a") as file:
        file.write(b"half")
        file.flush()
        raise KeyboardInterrupt
    assert contents(folder) == OLD


def test_a_link_and_a_files_permissions_survive(folder):
    (folder / "a").chmod(0o600)
    (folder / "link").symlink_to("a")
    write_file(folder / "link", "né")
    assert (folder / "link").is_symlink()
    assert (folder / "a").read_bytes() == "né".encode()
    assert (folder / "a").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_into(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_file(tmp_path / "pipe", "through")
    assert os.read(reader, 99) == b"through"
    os.close(reader)


def test_the_longest_name_and_text_from_a_misencoded_path_can_be_written(tmp_path):
    assert write_file(tmp_path / "new" / ("n" * 255), "caf\udce9").read_text() == r"caf\udce9"


@pytest.mark.parametrize(("name", "cause"), [(".", "directory"), ("a/inside", "a is not a folder")])
def test_a_folder_for_a_file_or_the_reverse_is_refused(folder, name, cause):
    with pytest.raises(TimbrelError, match=f"cannot write .*{cause}"):
        write_file(folder / name, "new")
    assert contents(folder) == OLD
