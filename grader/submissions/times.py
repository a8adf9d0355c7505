"""A column of submission times, in the spellings of forms and spreadsheets."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from grader.submissions.zones import zone_named

_NUMERIC = re.compile(r"\s*(\d\d?)([/.-])(\d\d?)\2\d")
_ZONE = re.compile(r"\s*(?:\b(?:GMT|UTC)(?:([+-])(\d\d?):?(\d\d)?)?|\b(?![AP]M$)([A-Z]{3,4}))$")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def day_orders(texts: Sequence[str]) -> list[bool]:
    """Whether the day comes first in dates like 3/2/2027. Both answers, if the column does not tell."""
    dates = [match for match in map(_NUMERIC.match, texts) if match]
    if any(int(date[3]) > 12 for date in dates) or all(int(date[1]) == int(date[3]) for date in dates):
        return [False]
    if any(int(date[1]) > 12 or date[2] == "." for date in dates):
        return [True]
    return [False, True]


def parse_time(text: str, day_first: bool, home: datetime | None = None) -> datetime | None:
    """None if it cannot be read. `home` is a time in the course's zone, which says what IST or CST means."""
    with suppress(ValueError, ArithmeticError):
        time = _parse(" ".join(text.split())[:80], day_first, home)
        time.utcoffset()  # Raises on an impossible one.
        return time if 1990 < time.year < 3000 else None
    return None


def _parse(text: str, day_first: bool, home: datetime | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if re.fullmatch(r"1\d{9}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    from dateutil import parser

    def offset_only(name: str | None, offset: int | None) -> int | None:
        if name and offset is None:
            raise ValueError(name)
        return offset

    # dateutil reads GMT+2 as two hours behind, so the zone is taken off first.
    zone = _ZONE.search(text)
    bare, day_first = text[: zone.start()] if zone else text, day_first and bool(_NUMERIC.match(text))
    time = parser.parse(bare, default=datetime.min, dayfirst=day_first, tzinfos=offset_only)
    return time.replace(tzinfo=_zone(zone, home)) if zone else time


def _zone(match: re.Match[str], home: datetime | None) -> tzinfo:
    sign, hours, minutes, abbreviation = match.groups()
    if abbreviation:
        return zone_named(abbreviation, home)
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    return timezone(-offset if sign == "-" else offset)
