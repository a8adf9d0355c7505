"""The files that would give a graded bank's answers away, if a site published them."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from grader.bank import Bank

_IMPORT = re.compile(r"\b(?:from|import)\s+([\w., ]+)")
#: A quoted name with an extension. In a notebook's JSON, a backslash stands before the closing quote.
_FILE_NAME = re.compile(r"""["']([\w ./-]{1,200}\.\w{1,8})\\?["']""")


def is_bank(path: Path) -> bool:
    """By its looks, so that a bank too broken to load is not taken for an ordinary file."""
    if path.suffix.lower() not in (".yaml", ".yml") or not path.is_file():
        return False
    text = _text(path)
    return all(re.search(rf"\b{key}[\"']?\s*:", text) for key in ("questions", "prompt", "type"))


def secret_files(bank: Bank) -> set[Path]:
    """Resolved paths of files and folders. Empty for a practice bank."""
    if bank.practice:
        return set()
    data = {name: Path(each.path) for name, each in bank.data.items() if each.path}
    handouts = {data.get(name, Path(name)) for name in bank.files}
    code = _with_local_modules(bank.reference) if bank.reference else set()
    compiled = {path.parent / "__pycache__" for path in code}
    used = {*data.values(), *_secret_images(bank), *(file for path in code for file in _named_in(path))}
    secret = {path.resolve() for path in used} - {path.resolve() for path in handouts}
    return secret | {path.resolve() for path in bank.own_files | code | compiled}


def _named_in(source: Path) -> Iterator[Path]:
    """The files that a string in the code names: it may read the truth from one, or write its answers there."""
    if not source.is_file():
        return
    for name in _FILE_NAME.findall(_text(source)):
        if (source.parent / name).is_file():
            yield source.parent / name


def _secret_images(bank: Bank) -> Iterator[Path]:
    """Those that only an explanation, feedback or a mistake shows."""
    asked = [bank.instructions]
    for facts in (question.describe() for question in bank.questions):
        asked += [facts["prompt"], *facts.get("options", ())]
    public = "".join(bank.html[text] for text in asked)
    return (bank.path.parent / unquote(source) for source, url in bank.images.items() if url not in public)


def _with_local_modules(reference: Path) -> set[Path]:
    """The reference, and the modules and packages beside it that it imports, directly or not.

    They are found by name, since the reference of a graded bank is not run for its page.
    """
    found: set[Path] = set()
    waiting = [reference]
    while waiting:
        if (path := waiting.pop()) in found:
            continue
        found.add(path)
        sources = [file for file in (path, *path.glob("**/*.py")) if file.is_file()]
        text = "\n".join(map(_text, sources))
        for name in set(re.findall(r"\w+", " ".join(_IMPORT.findall(text)))):
            module, package = reference.parent / f"{name}.py", reference.parent / name
            if module.is_file():
                waiting.append(module)
            if any(package.glob("*.py")):
                waiting.append(package)
    return found


def _text(path: Path) -> str:
    """Good enough to search for ASCII in any encoding: without its zero bytes, UTF-16 reads as ASCII too."""
    return path.read_bytes().replace(b"\0", b"").decode(errors="replace")
