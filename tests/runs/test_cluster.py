"""A cluster that fails gives one clear message."""

import os
import re
import subprocess
import sys

import pytest
from support.references import answers, one_question

from grader import GraderError, Runner
from grader.runs import dispatch


@pytest.fixture
def dask(tmp_path):
    """A scheduler and one worker, each in a process that a test may kill."""
    command = [sys.executable, "-m", "dask"]
    scheduler = subprocess.Popen(
        [*command, "scheduler", "--host", "127.0.0.1", "--port", "0", "--dashboard-address", "127.0.0.1:0"],
        stderr=subprocess.PIPE,
        text=True,
    )
    with scheduler:
        address = next(match[1] for line in scheduler.stderr if (match := re.search(r"Scheduler at:\s+(\S+)", line)))
        options = ["--no-nanny", "--nthreads", "1", "--no-dashboard", "--host", "127.0.0.1"]
        with subprocess.Popen([*command, "worker", address, *options], stderr=subprocess.DEVNULL) as worker:
            yield {"address": address, "scheduler": scheduler, "worker": worker}
            worker.kill()
            scheduler.kill()


def test_a_killed_scheduler(desk, dask):
    script = f"import os, time\nn = 0\nif n == 3: os.kill({dask['scheduler'].pid}, 9); time.sleep(5)\nx = n"
    one_question(desk, script, top="vary: {n: [1, 2, 3, 4]}")
    command = [sys.executable, "-m", "grader", "key", "bank.yaml", "--cluster", dask["address"]]
    run = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert run.returncode == 1
    assert re.fullmatch(r"Error: The connection to the Dask scheduler was lost\..*\n", run.stderr)


def test_the_loss_of_the_only_worker(desk, dask, monkeypatch):
    from distributed import Client

    monkeypatch.setattr(dispatch, "NO_WORKER_SECONDS", 2)
    script = f"import os, time\nn = 0\nif n == 3: os.kill({dask['worker'].pid}, 9); time.sleep(5)\nx = n"
    one_question(desk, script, top="vary: {n: [1, 2, 3, 4]}")
    with Client(dask["address"]) as client, pytest.raises(GraderError, match="has had no worker"):
        client.wait_for_workers(1)
        answers(runner=Runner(client.get_executor(pure=False)))


def test_a_large_file_reaches_a_worker_that_has_no_copy(desk, dask):
    from distributed import Client

    data = desk.write("big.bin", os.urandom(300_000))
    one_question(desk, "n = 0\nx = n + len(open('big.bin', 'rb').read())", top="vary: {n: [1, 2, 3]}")
    with Client(dask["address"]) as client:
        client.wait_for_workers(1)
        runner = Runner(client.get_executor(pure=False), progress=lambda done, total: done == 2 and data.unlink())
        assert answers(runner=runner) == [300_001, 300_002, 300_003]
