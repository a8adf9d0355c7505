"""What a time zone's abbreviation means. Several mean different things in different parts of the world."""

from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

#: Google Forms writes EST in summer too, so these name a place, not an offset.
_USUAL_PLACES = {
    "America/New_York": ("EST", "EDT"),
    "America/Chicago": ("CST", "CDT"),
    "America/Denver": ("MST", "MDT"),
    "America/Los_Angeles": ("PST", "PDT"),
    "Europe/Paris": ("CET", "CEST"),
    "Europe/Athens": ("EET", "EEST"),
    "Europe/London": ("BST",),
}
#: A zone within this much of the course's own is in its part of the world.
_NEARBY = timedelta(hours=3)


def zone_named(abbreviation: str, home: datetime | None) -> tzinfo:
    """`home` is a time in the course's zone. Raises ValueError if the abbreviation is unknown or ambiguous."""
    if home and isinstance(home.tzinfo, ZoneInfo) and abbreviation in _offsets_in(home.tzinfo):
        return home.tzinfo
    usual = next((ZoneInfo(place) for place, names in _USUAL_PLACES.items() if abbreviation in names), None)
    home_offset = home.utcoffset() if home else None

    def is_nearby(offset: timedelta | None) -> bool:
        return offset is not None and home_offset is not None and abs(offset - home_offset) <= _NEARBY

    if usual and (home is None or is_nearby(usual.utcoffset(home))):
        return usual
    meanings = _meanings().get(abbreviation, set())
    if home_offset is not None and home_offset in meanings:
        return timezone(home_offset)
    if usual and not any(map(is_nearby, meanings)):
        return usual
    if len(meanings) == 1:
        return timezone(min(meanings))
    raise ValueError(abbreviation)


@lru_cache(maxsize=8)
def _offsets_in(zone: ZoneInfo) -> dict[str | None, timedelta]:
    """The abbreviations that a place uses in winter and in summer."""
    times = (datetime.now(zone) + timedelta(days=days) for days in (0, 182))
    return {time.tzname(): time.utcoffset() or timedelta() for time in times}


@cache
def _meanings() -> dict[str | None, set[timedelta]]:
    """What each abbreviation stands for, anywhere in the world."""
    # The database has no abbreviation for Bangladesh, but its forms write one.
    meanings: dict[str | None, set[timedelta]] = {"BST": {timedelta(hours=6)}}
    for name in available_timezones():
        for abbreviation, offset in _offsets_in(ZoneInfo(name)).items():
            meanings.setdefault(abbreviation, set()).add(offset)
    return meanings
