"""Start one run's process, hold it to its limits, and leave none of its processes behind."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil

from grader.runs.job import Failure, Job, Run, failed

MEGABYTE = 10**6
_POLL_SECONDS = 0.1
#: Finding a run's own children means reading the machine's whole list of processes, so it is done less often.
_POLLS_PER_CENSUS = 4
#: The run's own timer starts once its interpreter is up. Should that timer never fire, this is the extra time allowed.
_GRACE_SECONDS = 10


def can_fork() -> bool:
    """On macOS, system libraries crash in a forked process, and Windows has no fork."""
    return sys.platform == "linux" and not os.environ.get("GRADER_NO_FORK")


def kill_family(pid: int) -> None:
    """A run's process, and all that it has started."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        _kill([*process.children(recursive=True), process])
    _kill_group(pid)


def kill_own_children() -> None:
    """For a run that is ending: afterwards, nothing says whose children they were."""
    if sys.platform != "win32":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return  # There are none, which is much quicker to learn this way.
    _kill(psutil.Process().children(recursive=True))


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def _kill_group(pid: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


class RunProcess:
    def __init__(self, job: Job, trace_file: Path, forked: Callable[[], NoReturn], command: list[str]) -> None:
        """It calls `forked` in a fork of this process where that is safe, and otherwise starts `command`."""
        self._job, self._trace_file = job, trace_file
        self._memory_limit = job.memory_limit or psutil.virtual_memory().total // 2 // MEGABYTE
        self._over_memory = self._over_time = False
        self._children: list[psutil.Process] = []
        self._spawned: subprocess.Popen[bytes] | None = None
        if can_fork():
            self.pid = os.fork()
            if self.pid == 0:
                os.setsid()
                forked()
        else:
            self._spawned = subprocess.Popen(command, start_new_session=True)
            self.pid = self._spawned.pid

    def wait(self) -> Run | None:
        """Wait for its end. Returns the failure if it did not end of its own accord."""
        ended = threading.Event()
        watchdog = threading.Thread(target=self._enforce_limits, args=[ended])
        watchdog.start()
        if self._spawned:
            status = self._spawned.wait()
        else:
            _, wait_status, usage = os.wait4(self.pid, 0)
            status = os.waitstatus_to_exitcode(wait_status)
            self._over_memory |= usage.ru_maxrss * 1024 > self._memory_limit * MEGABYTE
        ended.set()
        watchdog.join()
        _kill(self._children)
        _kill_group(self.pid)

        if self._over_memory:
            error = f"It took over {self._memory_limit:g} MB of memory. If it needs more, raise 'memory_limit:'."
            return failed(Failure.OVER_LIMIT, error)
        if self._over_time:
            error = f"It was still running after {self._job.time_limit:g} s. If it needs longer, raise 'time_limit:'."
            return failed(Failure.OVER_LIMIT, error, self._last_line())
        if status:
            return failed(Failure.KILLED, f"Its process ended early, with status {status}.", self._last_line())
        return None

    def _enforce_limits(self, ended: threading.Event) -> None:
        deadline = time.monotonic() + self._job.time_limit + _GRACE_SECONDS
        polls = 0
        while not ended.wait(_POLL_SECONDS):
            polls += 1
            with suppress(psutil.Error):
                process = psutil.Process(self.pid)
                if polls % _POLLS_PER_CENSUS == 0:
                    self._children = process.children(recursive=True)
                # A forked child shares most of its pages with its parent, so only its own are counted.
                used = process.memory_info().rss + sum(map(_unshared_memory, self._children))
                self._over_memory |= used > self._memory_limit * MEGABYTE
            self._over_time = self._trace().startswith("Timeout") or time.monotonic() > deadline
            if self._over_memory or self._over_time:
                kill_family(self.pid)
                return

    def _trace(self) -> str:
        """What the run's faulthandler wrote when it crashed or its time was up."""
        return self._trace_file.read_text(errors="replace") if self._trace_file.exists() else ""

    def _last_line(self) -> int | None:
        name = Path(self._job.path).name.encode("ascii", "backslashreplace").decode()
        match = re.search(rf'{re.escape(name)}", line (\d+)', self._trace())
        return int(match[1]) if match else None


def _unshared_memory(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().uss)
    except psutil.Error:
        return 0
