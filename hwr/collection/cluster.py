"""Pages on an existing Dask cluster, whose workers see the same files as we do."""

import logging
import pickle
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, Future, KilledWorker, Worker, WorkerPlugin, get_worker

from hwr.document.page import Page
from hwr.support.errors import InputError
from hwr.support.threads import single_threaded_libraries
from hwr.support.version import VERSION

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_WAITING_PER_THREAD = 4
_CONNECT_SECONDS = 15
_RECOUNT_SECONDS = 5


def cluster_map(
    work: Callable[[Page], Result],
    pages: Iterable[Page],
    address: str,
    lost: Callable[[str], Result],
) -> Iterator[Result]:
    """Yield each page's result. `lost` makes the result of a page that kills workers."""
    with _connected(address) as client, _installed(work, client, address) as name:

        def submit(page: Page) -> Future:
            return client.submit(_run, name, _located(page), key=f"page-{uuid.uuid4().hex}")

        def collect(page: Page, future: Future) -> Result:
            with suppress(KilledWorker):
                return future.result()
            # Dask blames every page that waited on a dying worker, so ours gets a second chance.
            with suppress(KilledWorker):
                return submit(page).result()
            return lost(f"{page.id}: every worker that tried it died; out of memory?")

        pending: deque[tuple[Page, Future]] = deque()
        threads, recount_at = 0, 0.0
        for page in pages:
            # Workers come and go, as a batch system starts and ends their jobs.
            if time.monotonic() >= recount_at or not threads:
                threads, recount_at = _threads(client, address), time.monotonic() + _RECOUNT_SECONDS
            pending.append((page, submit(page)))
            while len(pending) >= _WAITING_PER_THREAD * threads:
                yield collect(*pending.popleft())
        while pending:
            yield collect(*pending.popleft())


@contextmanager
def _connected(address: str) -> Iterator[Client]:
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there ({error})") from error
    try:
        yield client
    except Exception as error:
        # Dask has no one exception for this: some calls raise a bare Exception.
        if isinstance(error, CancelledError | OSError) or client.status != "running":
            raise InputError(f"{address}: the connection to the scheduler was lost") from error
        raise
    finally:
        # A client that is trying to reconnect logs a traceback when it is closed.
        client_log = logging.getLogger("distributed.client")
        client_log.disabled = True
        client.close()
        client_log.disabled = False


def _threads(client: Client, address: str) -> int:
    while not (threads := sum(client.nthreads().values())):
        log.info("%s: waiting for a worker", address)
        client.wait_for_workers(1)
    return threads


@contextmanager
def _installed(work: Callable[[Page], Any], client: Client, address: str) -> Iterator[str]:
    """Give `work` to every worker, and to those that join later, under the name yielded."""
    name = f"hwr-{uuid.uuid4().hex}"
    try:
        try:
            client.register_plugin(_Work(work), name)
        except ImportError as error:
            raise InputError(f"{address}: every worker needs hwr {VERSION} ({error})") from error
        yield name
    finally:
        # Whatever went wrong with the cluster has been raised already.
        with suppress(Exception):
            if client.status == "running":
                client.unregister_worker_plugin(name)


class _Work(WorkerPlugin):
    """Unpacked by the first task, since `setup` runs on the loop that keeps a worker in touch."""

    def __init__(self, work: Callable[[Page], Any]) -> None:
        self._packed = pickle.dumps(work, pickle.HIGHEST_PROTOCOL)
        self._work: Callable[[Page], Any] | None = None
        self._version = VERSION

    def setup(self, worker: Worker) -> None:
        self._lock = threading.Lock()
        self._limits = ExitStack()
        self._limits.enter_context(single_threaded_libraries())

    def teardown(self, worker: Worker) -> None:
        self._limits.close()

    def __call__(self, page: Page) -> Any:
        if self._version != VERSION:
            raise InputError(f"a worker has hwr {VERSION}, but this machine has {self._version}")
        with self._lock:
            if self._work is None:
                self._work, self._packed = pickle.loads(self._packed), b""
        return self._work(page)


def _run(name: str, page: Page) -> Any:
    work: Any = get_worker().plugins[name]
    return work(page)


def _located(page: Page) -> Page:
    """A worker has a working folder of its own."""

    def absolute(path: Path | None) -> Path | None:
        return path and path.absolute()

    lines = tuple(replace(line, image=absolute(line.image)) for line in page.lines)
    page = replace(page, lines=lines, neighbours=tuple(map(_located, page.neighbours)))
    return replace(page, image=absolute(page.image), layout=absolute(page.layout))
