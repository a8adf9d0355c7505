import json
import os
import textwrap

import pytest
from click.testing import CliRunner
from hypothesis import settings

from grader.cli import main

pytest_plugins = ["support.browser", "support.released", "support.server"]
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """One empty cache for the whole run, shared by its workers."""
    base = tmp_path_factory.getbasetemp()
    os.environ["GRADER_CACHE"] = str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")
    os.environ.pop("GRADER_DATABASE_URL", None)


class Desk:
    """An empty working folder, and the grader's commands run in it."""

    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return path

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text
        (self.path / name).write_text(text.replace(old, new))

    def append(self, name, text):
        (self.path / name).write_text(self.read(name) + text)

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8-sig")

    def run(self, *arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def key(self, *arguments, bank="bank.yaml"):
        return json.loads(self.run("key", bank, "--json", *arguments).stdout)["answers"]

    def grade(self, *arguments, bank="bank.yaml", status=0):
        """The results by student. What was printed is in `output`."""
        self.output = self.run("grade", bank, *arguments, "--out", "out", status=status).output
        return {each["student"]: each for each in map(json.loads, self.read("out/results.jsonl").splitlines())}


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path)


@pytest.fixture
def springs(desk):
    """A small physics homework. Its key: mean 12.875, spread 4.219, stiffest `steel`."""
    desk.write("stretches.txt", "7.5 11 14 19")
    desk.write(
        "springs.py",
        """
        import statistics

        stretches = "stretches.txt"
        load = 1
        values = [load * float(word) for word in open(stretches).read().split()]
        mean = statistics.mean(values)
        spread = statistics.pstdev(values)
        stiffness = {"steel": 80, "brass": 40, "bronze": 45}
        stiffest = max(stiffness, key=stiffness.get)
        """,
    )
    desk.write(
        "bank.yaml",
        """
        title: Springs
        id: springs
        reference: springs.py
        data: {stretches: stretches.txt}
        files: [stretches]
        mistakes:
          - {id: sample, title: Sample spread, replace: pstdev, with: stdev, say: Divide by n., common: true}
          - {id: header, title: First row skipped, replace: split(), with: "split()[1:]", common: true}
          - {id: softest, title: Softest taken, replace: max(, with: min(}
        questions:
          - {id: mean, type: number, prompt: What is the mean stretch?, value: mean, decimals: 3}
          - id: spread
            type: number
            prompt: What is the spread of the stretches?
            value: spread
            decimals: 3
            explanation: The root of the mean squared deviation.
          - {id: stiffest, type: choice, prompt: Which is stiffest?, options: [steel, brass, bronze], value: stiffest}
        """,
    )
    return desk
