"""The first release, taken from this repository's history."""

import io
import os
import subprocess
import sys
import tarfile

import pytest

from support.browser import unavailable
from support.paths import ROOT

COMMIT = "9cf25bc"


class Release:
    def __init__(self, folder):
        self.folder = folder
        self.command = [sys.executable, "-m", "grader"]
        self.environment = {"PYTHONPATH": str(folder), "GRADER_CACHE": str(folder / "cache")}

    def run(self, *arguments):
        return subprocess.check_output([*self.command, *arguments], env=os.environ | self.environment, text=True)


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT], capture_output=True)
    if archive.returncode:
        unavailable(f"Needs a clone with the commit {COMMIT} in its history.")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    (folder / "grader_templates").symlink_to(folder / "templates")
    return Release(folder)
