"""A file's text as cells, with what they showed. Of an output, only its plain text or its picture is kept."""

import hashlib
import json
import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from grader.errors import GraderError
from grader.records import Notebook, NotebookCell, Output

#: Of a longer output, only the start and the end are kept.
MOST_OUTPUT_CHARACTERS = 20_000
#: Pictures are kept until a notebook's add up to this.
MOST_PICTURE_CHARACTERS = 4_000_000
_PICTURES = ("image/png", "image/jpeg")
#: Colab keeps a picture that is pasted into Markdown in the text itself.
_PASTED_PICTURE = re.compile(r"data:image/\w{1,10};base64,[A-Za-z0-9+/=]+")
_COLOURS = re.compile(r"\x1b\[[0-9;]{0,30}[A-Za-z]")
_NOT_A_NOTEBOOK = "This is not a notebook of format 4. Save it again from Jupyter."


def read_cells(name: str, text: str) -> Notebook:
    """A name that ends in .ipynb is a notebook's, and any other a script's. Raises GraderError if it is broken."""
    file_name = _text(PurePosixPath(name.replace("\\", "/")).name)
    if not name.lower().endswith(".ipynb"):
        return _notebook(file_name, [NotebookCell(1, is_code=True, source=_source(text))], "python")
    data = _parse(name, text)
    try:
        cells = [_cell(number, each) for number, each in enumerate(data["cells"], 1)]
        about = data.get("metadata") or {}
        language = (about.get("kernelspec") or {}).get("language") or (about.get("language_info") or {}).get("name")
        return _notebook(file_name, _with_pictures_limited(cells), _text(language or "python"))
    except (KeyError, TypeError, AttributeError):
        raise GraderError(_NOT_A_NOTEBOOK, name) from None


def _parse(name: str, text: str) -> Any:
    if not text.strip():
        raise GraderError("The notebook's file is empty. Save it again from Jupyter.", name)
    if text.lstrip().startswith("<"):
        raise GraderError("This is a web page that was saved as a notebook. Download the raw .ipynb file.", name)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = "holds the marks of a merge conflict" if "\n<<<<<<< " in text else "is damaged or cut short"
        raise GraderError(f"The notebook {cause}, at line {error.lineno}. Save it again from Jupyter.", name) from None
    except RecursionError:
        raise GraderError("The notebook is nested too deeply.", name) from None
    except ValueError:
        raise GraderError(_NOT_A_NOTEBOOK, name) from None


def _notebook(name: str, cells: list[NotebookCell], language: str) -> Notebook:
    return Notebook(hashlib.sha256(json.dumps(cells).encode()).hexdigest(), tuple(cells), name, language)


def _text(lines: str | Iterable[str]) -> str:
    """The format allows one text or a list of lines. JSON can also spell half a surrogate pair, which no file holds."""
    text = lines if isinstance(lines, str) else "".join(lines)
    return text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\x00", "")


def _source(lines: str | Iterable[str]) -> str:
    """To Python a lone carriage return ends a line. In an output it rewrites one."""
    return _text(lines).replace("\r", "\n")


def _cell(number: int, cell: dict[str, Any]) -> NotebookCell:
    outputs: list[Output] = []
    for kind, pieces in groupby(filter(None, map(_output, cell.get("outputs") or ())), lambda each: each.kind):
        texts = [each.text for each in pieces]
        if kind in ("printed", "warning"):
            # Jupyter saves a stream in as many pieces as it came in, and may break it in the middle of a line.
            texts = ["".join(texts)]
        outputs += [Output(kind, text if kind == "picture" else _shortened(text)) for text in texts]
    count, is_code, source = cell.get("execution_count"), cell["cell_type"] == "code", _source(cell["source"])
    return NotebookCell(
        number,
        is_code=is_code,
        source=source if is_code else _PASTED_PICTURE.sub("", source),
        run_order=count if isinstance(count, int) else None,
        outputs=tuple(outputs),
    )


def _output(output: dict[str, Any]) -> Output | None:
    if output.get("output_type") == "stream":
        text = _COLOURS.sub("", _text(output.get("text", "")))
        return Output("warning" if output.get("name") == "stderr" else "printed", text)
    if output.get("output_type") == "error":
        return Output("error", _text([output.get("ename", ""), ": ", output.get("evalue", "")]).removeprefix(": "))
    data = output.get("data") or {}
    for kind in _PICTURES:
        if kind in data:
            encoded = _text(data[kind]).replace("\n", "")
            return Output("picture", f"data:{kind};base64,{encoded}" if _is_base64(encoded) else "")
    shown = data.get("text/markdown") or data.get("text/plain")
    return Output("result", _text(shown)) if shown else None


def _is_base64(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9+/=]+", text))


def _shortened(text: str) -> str:
    if len(text) <= MOST_OUTPUT_CHARACTERS:
        return text
    # Whole lines only, so that no number loses digits.
    part = MOST_OUTPUT_CHARACTERS // 2 - 2
    start, end = text[:part].rpartition("\n")[0], text[-part:].partition("\n")[2]
    return f"{start}\n…\n{end}"


def _with_pictures_limited(cells: list[NotebookCell]) -> list[NotebookCell]:
    """A class's notebooks are in memory all at once, and nearly all of their size is pictures."""
    room, limited = MOST_PICTURE_CHARACTERS, []
    for cell in cells:
        outputs = []
        for output in cell.outputs:
            if output.kind == "picture" and len(output.text) > room:
                output = output._replace(text="")
            elif output.kind == "picture":
                room -= len(output.text)
            outputs.append(output)
        limited.append(cell._replace(outputs=tuple(outputs)))
    return limited
