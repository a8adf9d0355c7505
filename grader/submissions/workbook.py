"""A spreadsheet's tabs, as rows of text."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from grader.errors import GraderError
from grader.submissions.limits import MAX_CELLS, ZIP_ERRORS, check_unpacked_size

# In a sheet's XML, a cell is <c r="B7" s="3" t="n"><v>0.73</v></c>: its address, style, type and value.
_NUMBER_CELL = re.compile(rb"<c(?P<attributes> [^<>]*)><v>(?P<value>[-+.\deE]+)</v>")
_FILLED_CELL_ADDRESS = re.compile(rb'<(?:\w+:)?c\s[^<>]{0,200}?\br="([A-Z]{1,9})([0-9]{1,20})"[^<>/]*>')
#: The ids of Excel's own formats 0% and 0.00%.
_BUILT_IN_PERCENT_FORMATS = ("9", "10")


def tabs(name: str, content: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """The name and the rows of each tab that is not hidden."""
    try:
        if content.startswith(b"PK"):
            content = _vetted(name, content)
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
    percent_styles = _percent_styles(archive)

    def as_shown(cell: re.Match[bytes]) -> bytes:
        attributes = cell["attributes"]
        style = re.search(rb' s="(\d+)"', attributes)
        is_number = not re.search(rb' t="[^n]', attributes)
        if not (is_number and style and int(style[1]) in percent_styles):
            return cell[0]
        return b'<c%s t="str"><v>%.15g%%</v>' % (attributes.replace(b' t="n"', b""), float(cell["value"]) * 100)

    with zipfile.ZipFile(copy, "w") as vetted:
        for member in dict.fromkeys(archive.namelist()):
            part = archive.read(member)
            if "worksheets/" in member and member.endswith(".xml"):
                _check_extent(name, part)
                part = part.replace(b' t="e"', b' t="str"')
                if percent_styles:
                    part = _NUMBER_CELL.sub(as_shown, part)
            vetted.writestr(member, part)
    return copy.getvalue()


def _percent_styles(archive: zipfile.ZipFile) -> set[int]:
    """The indexes of the cell styles that show a number as a percentage."""
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats: set[str | None] = set(_BUILT_IN_PERCENT_FORMATS)
    for custom in styles.iterfind("{*}numFmts/*"):
        # A % in quotes or after a backslash is only printed, and does not scale.
        if "%" in re.sub(r'"[^"]*"|\\.', "", custom.get("formatCode", "")):
            formats.add(custom.get("numFmtId"))
    return {index for index, style in enumerate(styles.iterfind("{*}cellXfs/*")) if style.get("numFmtId") in formats}


def _check_extent(name: str, xml: bytes) -> None:
    """The reader allocates the whole rectangle, so one stray cell far out could take all memory."""
    addresses = _FILLED_CELL_ADDRESS.findall(xml)
    width = max(map(_column_number, {column for column, _ in addresses}), default=0)
    height = max((int(row) for _, row in addresses), default=0)
    if width * height > MAX_CELLS:
        raise GraderError(f"A sheet spans more than {MAX_CELLS:,} cells. Delete the stray ones.", name)


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _text(cell: object) -> str:
    # A spreadsheet shows 15 digits, and holds the id 812 as 812.0.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
