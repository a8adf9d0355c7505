"""The data that a solution reads: files beside it, and downloads."""

import ast
import hashlib
import os
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from grader.authoring.draft.solution import Solution
from grader.bank.model import Data
from grader.errors import GraderError
from grader.files import shown, writable_folder, write_whole
from grader.syntax import assigned, called_name

_URL = re.compile(r"https?://[^\s'\"]+")
_READING_CALL = re.compile(r"read_\w+|loadtxt|genfromtxt|load|imread|open|ExcelFile")
_WRITING_CALL = re.compile(r"to_\w+|save\w*|dump|write\w*|imwrite|imsave")
_SHELL_DOWNLOAD = re.compile(r"\b(?:wget|curl)\b")
_SHELL_TARGET = re.compile(r"(?:\s-[a-zA-Z]*[Oo]\s+|--output(?:-document)?[= ]|>\s*)['\"]?(?!https?:|-)([^\s'\"]+)")
_SHELL_VARIABLE = re.compile(r"\$?\{(\w+)\}|\$(\w+)")
_SECONDS_TO_ANSWER = 20


class Inputs(NamedTuple):
    #: The bank's `data:`, by name.
    data: dict[str, Data]
    #: The files that the solution finds by itself.
    files: list[Path]


def find_inputs(solution: Solution) -> Inputs:
    """Raises GraderError for a download that is neither beside the solution nor to be had."""
    folder, inputs = solution.path.parent, Inputs({}, [])
    strings: dict[str, list[ast.Call]] = {}
    for node in ast.walk(solution.tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and _file_name(node.value):
            strings.setdefault(node.value, []).extend(_calls_given(node, solution))
    downloads = _shell_downloads(solution)
    for text, calls in strings.items():
        # What the solution writes may hold its answers, so it is no handout.
        if any(map(_writes, calls)):
            continue
        is_read = any(_READING_CALL.fullmatch(called_name(call)) for call in calls)
        is_url = bool(_URL.fullmatch(text))
        url = text if is_url else downloads.get(_file_name(text), "")
        if os.path.isfile(folder / text) and not url:
            if calls and not text.endswith((".py", ".ipynb")):
                inputs.files.append(Path(os.path.normpath(folder / text)))
        elif is_read or (url and not is_url):
            names = [text, _file_name(text), _file_name(url), f"data/{_file_name(text)}"]
            beside = next((folder / name for name in names if os.path.isfile(folder / name)), None)
            if beside:
                _add(inputs.data, Data(path=os.path.normpath(beside), replaces=text))
            elif url:
                _add(inputs.data, Data(url=url, sha256=_download(url, solution), replaces=text))
    return inputs


def _file_name(text: str) -> str:
    """The last part of a path or a URL."""
    if "\n" in text or "\0" in text:
        return ""
    path = re.split("[?#]", text)[0] if _URL.fullmatch(text) else text.replace("\\", "/")
    return unquote(PurePosixPath(path).name)


def _add(data: dict[str, Data], source: Data) -> None:
    name = re.sub(r"\W+", "_", _file_name(source.path or source.url or "").partition(".")[0]) or "data"
    while name in data:
        name += "_2"
    data[name] = source


def _calls_given(string: ast.Constant, solution: Solution) -> list[ast.Call]:
    """The calls that are handed this string, directly or in a variable."""
    names = assigned(solution.parents[string])
    uses: list[ast.AST] = [node for node in solution.parents if isinstance(node, ast.Name) and node.id in names]
    users = (solution.parents[node] for node in (string, *uses))
    calls = (solution.parents[node] if isinstance(node, ast.keyword) else node for node in users)
    return [call for call in calls if isinstance(call, ast.Call)]


def _writes(call: ast.Call) -> bool:
    if called_name(call) != "open":
        return bool(_WRITING_CALL.fullmatch(called_name(call)))
    modes = [*call.args[1:2], *(each.value for each in call.keywords if each.arg == "mode")]
    return any(isinstance(mode, ast.Constant) and set(str(mode.value)) & set("wax") for mode in modes)


def _shell_downloads(solution: Solution) -> dict[str, str]:
    """The URL of each file that a `!wget` or `!curl` fetches, by the file's name. A run skips those lines."""
    variables = {
        name: str(node.value.value)
        for node in reversed(solution.tree.body)
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        for name in assigned(node)
    }
    lines = [*solution.reference.skipped, *"\n".join(solution.foreign_cells).split("\n")]
    downloads = {}
    for line in filter(_SHELL_DOWNLOAD.search, lines):
        command = _SHELL_VARIABLE.sub(lambda match: variables.get(match[1] or match[2], ""), line)
        if url := _URL.search(command):
            target = _SHELL_TARGET.search(command)
            downloads[_file_name(target[1] if target else url[0])] = url[0]
    return downloads


def _download(url: str, solution: Solution) -> str:
    """Its SHA-256. The file is put where the bank will look for it, so it is fetched only once."""
    import httpx

    try:
        content = httpx.get(url, follow_redirects=True, timeout=_SECONDS_TO_ANSWER).raise_for_status().content
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        is_refused = isinstance(error, httpx.HTTPStatusError)
        reason = f"HTTP {error.response.status_code}" if is_refused else type(error).__name__  # type: ignore[union-attr]
        raise GraderError(
            f"Could not download {url} ({reason}). Save it as '{_file_name(url)}' beside the solution, and try again.",
            shown(solution.path),
        ) from None
    checksum, name = hashlib.sha256(content).hexdigest(), Path(urlsplit(url).path).name or "data"
    writable_folder(f"downloads/{checksum}", lambda folder: write_whole(folder / name, content))
    return checksum
