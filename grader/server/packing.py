"""A notebook in the form in which the database holds it, with its pictures apart from its text."""

import hashlib
import json
from typing import NamedTuple

from grader.records import Notebook, NotebookCell, Output


class Packed(NamedTuple):
    #: The same for the same cells under the same name.
    id: str
    name: str
    digest: str
    language: str
    #: These three are JSON.
    remarks: str
    cells: str
    pictures: str


def pack(notebook: Notebook, remarks: tuple[str, ...]) -> Packed:
    cells, pictures = [], []
    for cell in notebook.cells:
        pictures += [each.text for each in cell.outputs if each.kind == "picture"]
        outputs = [(each.kind, "" if each.kind == "picture" else each.text) for each in cell.outputs]
        cells.append((cell.is_code, cell.source, cell.run_order, outputs))
    return Packed(
        id=hashlib.sha256(f"{notebook.digest} {notebook.name}".encode()).hexdigest()[:32],
        name=notebook.name,
        digest=notebook.digest,
        language=notebook.language,
        remarks=json.dumps(remarks),
        cells=json.dumps(cells, ensure_ascii=False),
        pictures=json.dumps(pictures),
    )


def unpack_cells(cells: str, pictures: str = "[]") -> tuple[NotebookCell, ...]:
    """Without `pictures`, each is empty, like one that was too large to keep."""
    urls = iter(json.loads(pictures))
    return tuple(
        NotebookCell(
            number,
            is_code=is_code,
            source=source,
            run_order=run_order,
            outputs=tuple(Output(kind, next(urls, "") if kind == "picture" else text) for kind, text in outputs),
        )
        for number, (is_code, source, run_order, outputs) in enumerate(json.loads(cells), 1)
    )
