"""What a finished run turns out to have depended on, and whether its values can be trusted."""

import os
import re

from grader.files import digest
from grader.runs.digests import Stamp, stamp
from grader.runs.job import Failure, Job, Run, failed
from grader.runs.journal import Event, Journal
from grader.runs.workspace import Workspace

#: Code with one of these may open a file without Python's file functions.
_BYPASSES_PYTHON = re.compile(
    r"\b(?:import|from)\s[\w\s,.]{0,80}?\b(?:cv2|duckdb|fiona|geopandas|h5py|netCDF4|polars|pyarrow|rasterio|subprocess"
    r"|xarray)\b|\bos\.(?:system|popen)\b"
)


def stamps_in_view(job: Job, workspace: Workspace) -> dict[str, Stamp | None]:
    """Of the real files. Those that came with the job are another machine's to look after."""
    delivered = set(os.listdir(workspace.delivered)) if workspace.delivered.exists() else set()
    return {path: stamp(path) for path, content in job.view.files.items() if content.sha256 not in delivered}


def conclude(run: Run, job: Job, workspace: Workspace, stamps_before: dict[str, Stamp | None]) -> Run:
    journal = Journal(workspace.journal_file)
    journal.catch_up()
    noted = journal.paths
    inputs = {path: was for path, was in noted[Event.READ].items() if path not in noted[Event.PASSED]}
    moved = [path for path, was in inputs.items() if stamp(path) != was]

    changed = [path for path in moved if inputs[path] and not os.path.isdir(path) and _differs(path, inputs[path])]
    changed += [
        path
        for path, was in stamps_before.items()
        if stamp(path) != was and digest(path) != job.view.files[path].sha256
    ]
    if changed:
        return failed(
            Failure.CHANGED_INPUT,
            f"{changed[0]} changed while the reference ran, so nothing was marked. If you saved it just then, run this "
            "again. If not, the reference or a mistake wrote to it through a compiled library or another program: "
            "restore it, and reach it by a relative path or through 'data:'.",
        )
    if refused := next(iter(noted[Event.REFUSED]), None):
        error = f"It reads {refused}, which changes as the course is run. Give it a copy that lies elsewhere."
        run = run._replace(failure=Failure.ERROR, error=error)
    elif not run.error and (diverted := _read_in_two_places(job, workspace, journal)):
        error = (
            f"It writes {diverted} by a path that is put together as it runs, so a compiled library or another program "
            "would read the old file. Use a path that is relative to the reference."
        )
        run = run._replace(failure=Failure.ERROR, error=error)
    return run._replace(
        outside_inputs=run.outside_inputs | {path: digest(path) for path in inputs},
        matches_view=run.matches_view and not moved,
    )


def _differs(path: str, was: Stamp | None) -> bool:
    """Syncing and backup programs change the third part of a stamp, without writing the file."""
    now = stamp(path)
    return not (now and was and (now.size, now.modified) == (was.size, was.modified))


def _read_in_two_places(job: Job, workspace: Workspace, journal: Journal) -> str | None:
    """A real file of which Python now sees the run's own version, while other readers would see the original."""
    for path in journal.paths[Event.DIVERTED]:
        if os.path.isfile(path) and _BYPASSES_PYTHON.search(f"{job.texts[0]}\n{job.view.local_code}"):
            private = workspace.private(path)
            if digest(path) != digest(private):
                return path
    return None
