"""Installed outside the checkout, the package has all that it needs."""

import os
import shutil
import subprocess
import sys

import pytest
from support.paths import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet"]


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_grader_runs_a_course(desk, route):
    source, site = desk.path / "source", desk.path / "site"
    for name in ("grader", "templates"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", "dist", source], check=True)
        (package,) = (desk.path / "dist").glob("*.whl")
    else:
        git = ["git", "-C", source, "-c", "user.name=Sample", "-c", "user.email=sample@example.edu"]
        for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
            subprocess.run([*git, *step], check=True, capture_output=True)
        package = f"git+{source.as_uri()}"
    subprocess.run([*PIP, "install", "--no-deps", "--target", site, package], check=True)
    shutil.rmtree(source)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)

    places = run("-c", "import grader, grader_templates; print(grader.__file__, grader_templates.__file__)").split()
    assert all(place.startswith(str(site)) for place in places)
    command, bank = site / "bin" / "grader", "questions/rentals.yaml"
    run(command, "init", ".")
    assert "Graded 8 students" in run(command, "grade", bank, "submissions/rentals")
    assert "sample-1,http://" in run(command, "links", bank, "roster.csv", "--base-url", "http://127.0.0.1")
    for output in (["render"], ["export", "--to", "qti"], ["export", "--to", "gradescope"]):
        run(command, *output, bank, "--out", output[-1])
