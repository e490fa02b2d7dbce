"""Running Timbrel's parallel work on a Dask cluster in place of this computer's cores."""

import threading
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from joblib import ParallelBackendBase, parallel_config

from timbrel.errors import TimbrelError

CONNECT_SECONDS = 5
_ONE_JOB = threading.Lock()


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Send files, folds and sweeps to the scheduler at `address`. The results do not change.

    The workers need this version of Timbrel, and the audio under the same paths.
    """
    try:
        from distributed import Client
    except ImportError as error:
        raise TimbrelError("a cluster needs Dask: pip install 'timbrel[cluster]'") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise TimbrelError(f"no Dask scheduler answers at {address}") from error
    with client, parallel_config(_Cluster(client)):
        yield


def _run(batch: Callable[[], list[Any]], folder: Path) -> list[Any]:
    """A directory, BLAS's threads and our caches are the process's, so it runs one job at once."""
    with _ONE_JOB, chdir(folder):
        return batch()


class _Cluster(ParallelBackendBase):
    """joblib's own Dask back end would look for relative paths in each worker's directory."""

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__()
        self._client = client

    def effective_n_jobs(self, n_jobs: int) -> int:
        # joblib keeps the work at home if there is only one worker.
        return 1 if n_jobs == 1 else max(2, len(self._client.nthreads()))

    def get_nested_backend(self) -> tuple[str, None]:
        return "sequential", None

    def submit(self, func: Callable[[], list[Any]], callback: Callable[[Any], None]) -> Any:
        [batch] = self._client.scatter([func], hash=False)
        future = self._client.submit(_run, batch, Path.cwd(), pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        return out.result()
