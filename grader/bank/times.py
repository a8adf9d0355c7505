"""The times that staff write, and the same times spelled out for students."""

from datetime import datetime, timezone, tzinfo
from zoneinfo import ZoneInfo

from grader.errors import GraderError

LAST_YEAR = 9800


def with_offset(time: datetime, zone: tzinfo | None) -> datetime:
    """The time with a fixed offset from UTC. A local one is read in `zone`.

    Python compares two times of one named zone by the wall clock, which is wrong when the clocks change.
    """
    if time.tzinfo is None:
        time = time.replace(tzinfo=zone)
    offset = time.utcoffset()
    assert offset is not None
    return time.replace(tzinfo=timezone(offset))


def written_time(time: datetime, text: str, zone: ZoneInfo | None, where: str) -> datetime:
    """A time from a bank or a decisions file. `text` is how it is written there, and `zone` is the course's."""
    if time.tzinfo is None:
        if zone is None:
            raise GraderError(
                f"'{text}' needs a time zone, as in {time.isoformat()}+01:00. Or set 'time_zone:' in course.yaml.",
                where,
            )
        if ":" not in text:
            raise GraderError(f"'{text}' could mean the start or the end of that day. Add a time, as in 23:59.", where)
        if zone.utcoffset(time) != zone.utcoffset(time.replace(fold=1)):
            raise GraderError(f"The clocks change around '{text}'. Add its offset from UTC, as in +01:00.", where)
    return with_offset(time, zone)


def in_zone(time: datetime, zone: tzinfo) -> datetime:
    # Some write the year 9999 for 'never', which has no room to move to another zone.
    return time.astimezone(zone) if time.year < LAST_YEAR else time


def spelled_time(time: datetime, zone: tzinfo) -> str:
    """As in '1 March 2027 at 23:59 UTC+0100', or with the abbreviation of a named zone."""
    local = in_zone(time, zone)
    name = local.tzname() or ""
    if not name.isalpha():
        name = f"UTC{local:%z}"
    return f"{local.day} {local:%B %Y at %H:%M} {name}"
