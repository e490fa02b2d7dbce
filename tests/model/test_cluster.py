"""A real Dask cluster of two processes, which start in another folder than the command's."""

import socket

import distributed
import pytest
from joblib import parallel_config

SMALL = "--recipe", "srsm", "--words", 16, "--topics", 8


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=2, **local) as started:
        yield started


@pytest.fixture
def both(cli, cluster, toy_manifest, monkeypatch, tmp_path):
    """What a command prints and writes, first in one process and then on the cluster."""
    monkeypatch.chdir(toy_manifest.parent)

    def run(*command, output=None):
        outcomes = []
        for options in [], ["--cluster", cluster.scheduler_address]:
            done = cluster.scheduler.n_tasks
            with parallel_config("sequential"):
                code, out, _ = cli(*command, *options)
            outcomes.append((code, out, output and output.read_bytes()))
            assert (cluster.scheduler.n_tasks > done) == bool(options)
        return outcomes

    return run


def test_folds_give_the_serial_results(both, tmp_path):
    said = tmp_path / "said.csv"
    serial, spread = both("evaluate", ".", *SMALL, "--json", "--predictions", said, output=said)
    assert serial == spread and serial[0] == 0


@pytest.mark.full
def test_a_sweep_gives_the_serial_results(both, tmp_path):
    tiny = "--recipe", "vq", "--words", 4
    serial, spread = both("tune", ".", *tiny, "-o", tmp_path, "--json")
    assert serial == spread and serial[0] == 0


def test_training_gives_the_serial_model(both, tmp_path):
    serial, spread = both("train", ".", "-o", tmp_path / "m", output=tmp_path / "m")
    assert serial == spread and serial[0] == 0


def test_files_give_the_serial_results(both, toy_manifest, toy_model, tmp_path):
    toy_model.save(tmp_path / "m")
    files, table = [path.name for path in toy_manifest.parent.glob("0*.wav")], tmp_path / "f.csv"
    serial, spread = both("predict", tmp_path / "m", *files, "absent.wav", "--json")
    assert serial == spread and serial[1].count('"ok"') == 9
    serial, spread = both("features", *files, "--set", "is09", "-o", table, output=table)
    assert serial == spread and serial[0] == 0


def test_a_workers_error_is_one_line(cli, cluster, tmp_path):
    options = "--set", "is09", "-o", tmp_path / "f.csv", "--cluster", cluster.scheduler_address
    code, _, err = cli("features", tmp_path / "absent.wav", *options)
    assert code == 2 and "absent.wav: No such file" in err and err.count("\n") == 1


def test_a_scheduler_that_does_not_answer_is_named(cli, monkeypatch):
    monkeypatch.setattr("timbrel.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*deaf.getsockname())
        code, _, err = cli("predict", "emodb", "a.wav", "--cluster", address)
    assert (code, err) == (2, f"error: no Dask scheduler answers at {address}\n")
