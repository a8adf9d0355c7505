"""Every command in the docs is run, and prints what the docs say that it prints."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
#: These pages assume a course from `grader init`. The rest assume this repository, or nothing.
IN_A_NEW_COURSE = ("tas.md", "server.md", "students.md", "bank.md", "course.md", "references.md")
RELEASED_PAGES = ("architecture", "bank", "course-sites", "instructors", "server", "students", "tas")
#: CI is itself a run of `make`, and test_install.py runs the installation.
RUN_ELSEWHERE = re.compile(r"(?m)^(make |python3 -m venv|pip install|\. \S+/activate).*")
# A server runs until it is stopped, so start it in the background, and hand in a sheet for the later steps.
SERVE = """
grader serve --port $PORT & trap "kill $!" EXIT
for _ in $(seq 300); do (echo > /dev/tcp/127.0.0.1/$PORT) 2>/dev/null && break; sleep 0.1; done
LINK=$(grader links rentals roster.csv --base-url http://127.0.0.1:$PORT | sed -n '2s/.*,//p' | tr -d '\\r')
echo 'answers: {slope: 1}' > first.yaml && grader submit first.yaml --to "$LINK" --yes
"""


@pytest.mark.parametrize(
    "page", [each for each in PAGES if re.search("```(sh|python)\n", each.read_text())], ids=lambda p: p.name
)
def test_the_commands_on_a_page(desk, page):
    run_page(desk, page)


@pytest.mark.parametrize(
    "name", ["README.md", *(f"docs/{each}.md" for each in RELEASED_PAGES)], ids=lambda name: Path(name).name
)
def test_the_commands_of_the_first_release_still_work(desk, release, name):
    run_page(desk, release.folder / name)


def run_page(desk, page):
    if page.name in IN_A_NEW_COURSE:
        desk.run("init", ".")
    else:
        for folder in ("questions", "reference", "submissions"):
            (desk.path / folder).symlink_to(ROOT / folder)
    script, python, expected = [SERVE] * (page.name == "students.md"), [], []
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            script.append(f"mkdir -p {Path(title).parent}; cat > {title} <<'END'\n{text}END")
        elif language == "sh":
            script.append(RUN_ELSEWHERE.sub("", text).replace("grader serve\n", SERVE))
        elif language == "python":
            python.append(text)
        elif language == "text":
            # A table of numbers may hold those of an unstable mistake, which differ between machines.
            expected += [line.strip() for line in text.splitlines() if not re.search(r"\d\.\d+\s+\S+", line)]
    script.append(f"python - <<'END'\n{''.join(python)}\nEND")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = str(spare.getsockname()[1])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [shutil.which("bash"), "-euo", "pipefail", "-c", "\n".join(script)]
    run = subprocess.run(
        command, env=os.environ | {"PATH": path, "PORT": port}, capture_output=True, text=True, timeout=300
    )
    assert run.returncode == 0, run.stderr
    printed = " ".join(run.stdout.split())
    assert [line for line in expected if " ".join(line.split()) not in printed] == [], run.stdout


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
