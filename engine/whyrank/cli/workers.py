"""Where long work runs: in this process, on several cores, or on a Dask cluster."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import contextmanager

from whyrank.errors import WhyrankError


@contextmanager
def workers(jobs: int, scheduler: str | None, work: object) -> Iterator[Executor | None]:
    if scheduler:
        with _cluster(scheduler) as executor:
            yield executor
    elif jobs > 1:
        with _cores(jobs, work) as executor:
            yield executor
    else:
        yield None


@contextmanager
def _cores(jobs: int, work: object) -> Iterator[Executor]:
    import pickle
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    try:
        pickle.dumps(work)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise WhyrankError(
            f"the predictor cannot go to other processes: {error}. Define it with `def`."
        ) from None
    pool = ProcessPoolExecutor(min(jobs, os.cpu_count() or 1), get_context("spawn"), _start_worker)
    try:
        yield pool
    except BrokenExecutor:
        raise WhyrankError("a worker process died, perhaps for want of memory. Try fewer --jobs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    import numpy  # noqa: F401  (only libraries that are loaded can be limited)
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threadpool_limits(1)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise WhyrankError("--scheduler needs Dask. Install whyrank with its dask extra.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise WhyrankError(
            f"no Dask scheduler answers at {address}. Expected an address such as tcp://host:8786."
        ) from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError, ImportError, RuntimeError) as error:
            advice = "Each worker needs this version of whyrank, and whatever the predictor imports."
            raise WhyrankError(f"the cluster could not finish the work: {error!r}. {advice}") from None
