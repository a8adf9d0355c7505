"""A spreadsheet's tabs, as rows of text."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from grader.errors import GraderError
from grader.submissions.limits import MAX_CELLS, ZIP_ERRORS, check_unpacked_size


def tabs(name: str, content: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    try:
        content = _vetted(name, content) if content.startswith(b"PK") else content
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for tab in workbook.sheets_metadata:
            if tab.visible == SheetVisibleEnum.Visible:
                rows = workbook.get_sheet_by_name(tab.name, load_merged_cells=False).to_python(skip_empty_area=False)
                yield tab.name, [list(map(_text, row)) for row in rows]
    except (CalamineError, ElementTree.ParseError, *ZIP_ERRORS) as error:
        raise GraderError(f"This workbook cannot be opened ({error}). Save it again, with no password.", name) from None


def _vetted(name: str, content: bytes) -> bytes:
    """The workbook, if it is of a size to open, with two kinds of cell turned into the text that they show.

    The reader would give an error as empty, and 73% as 0.73, which is wrong where the unit is %.
    """
    archive, copy = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    check_unpacked_size(name, archive)
    percent = _percent_styles(archive)

    def as_shown(cell: re.Match[bytes]) -> bytes:
        style = re.search(rb' s="(\d+)"', cell[1])
        if not style or int(style[1]) not in percent or re.search(rb' t="[^n]', cell[1]):
            return cell[0]
        return b'<c%s t="str"><v>%.15g%%</v>' % (cell[1].replace(b' t="n"', b""), float(cell[2]) * 100)

    with zipfile.ZipFile(copy, "w") as vetted:
        for member in dict.fromkeys(archive.namelist()):
            part = archive.read(member)
            if "worksheets/" in member and member.endswith(".xml"):
                _check_extent(name, part)
                part = part.replace(b' t="e"', b' t="str"')
                part = re.sub(rb"<c( [^<>]*)><v>([-+.\deE]+)</v>", as_shown, part) if percent else part
            vetted.writestr(member, part)
    return copy.getvalue()


def _percent_styles(archive: zipfile.ZipFile) -> set[int]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    # A % in quotes or after a backslash is only printed, and does not scale.
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    formats = {"9", "10", *(name for name, code in codes.items() if "%" in re.sub(r'"[^"]*"|\\.', "", code))}
    return {index for index, style in enumerate(styles.iterfind("{*}cellXfs/*")) if style.get("numFmtId") in formats}


def _check_extent(name: str, xml: bytes) -> None:
    """The reader allocates the whole rectangle, so one stray cell far out could take all memory."""
    cells = re.findall(rb'<(?:\w+:)?c\s[^<>]{0,200}?\br="([A-Z]{1,9})([0-9]{1,20})"[^<>/]*>', xml)
    letters = max({column for column, _ in cells}, key=lambda column: (len(column), column), default=b"")
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    if width * max((int(row) for _, row in cells), default=0) > MAX_CELLS:
        raise GraderError(f"A sheet spans more than {MAX_CELLS:,} cells. Delete the stray ones.", name)


def _text(cell: object) -> str:
    # A spreadsheet shows 15 digits, and holds the id 812 as 812.0.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
