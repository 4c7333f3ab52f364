"""A real Dask scheduler with worker processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[1]


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list


@contextmanager
def start_cluster(folder, workers=2):
    """The workers have no nanny to restart them, and `folder` as their working folder."""
    if not os.environ.get("CI"):
        pytest.importorskip("distributed", reason="the cluster extra is not installed")
    from distributed import Client

    processes = []

    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{program}", *arguments]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command += ["--scheduler-file", "scheduler.json"]
        with (folder / f"{len(processes)}.log").open("wb") as log:
            environment = os.environ | {"PYTHONPATH": str(ROOT)}
            processes.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=log))

    try:
        start("dask_scheduler", "--port", "0")
        for _ in range(workers):
            start("dask_worker", "--nthreads", "1", "--no-nanny", "--local-directory", ".")
        address = _address(folder, processes[0])
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield Cluster(address, processes[0], processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


def _address(folder, scheduler):
    while scheduler.poll() is None:
        try:
            return json.loads((folder / "scheduler.json").read_text())["address"]
        except (OSError, ValueError):
            time.sleep(0.05)
    raise RuntimeError((folder / "0.log").read_text())
