"""course.yaml, and the policy that each bank takes from it."""

from dataclasses import fields, replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from grader.bank.model import CourseSettings
from grader.bank.schema import CourseFile, PolicyKeys
from grader.bank.times import written_time
from grader.bank.validation import validate
from grader.errors import GraderError, did_you_mean
from grader.files import read_text, shown
from grader.yamltext import Document

_NO_VALUE = ("", "null", "~")


def course_file_for(bank: Path) -> Path | None:
    """Where the bank's course.yaml would be. A bank outside questions/ belongs to no course."""
    questions = next((folder for folder in bank.parents if folder.name == "questions"), None)
    return questions.with_name("course.yaml") if questions else None


def clear_empty_policy_keys(policy: object) -> None:
    """Make `attempts: null` mean no limit, so that a bank can set a default of its course aside."""
    if isinstance(policy, dict):
        for name in ("opens", "due", "late", "attempts"):
            if policy.get(name) in _NO_VALUE:
                policy[name] = None


class CourseReader:
    def __init__(self, path: Path | None) -> None:
        """With no such file, the course has no settings."""
        self.settings, self._defaults = CourseSettings(), PolicyKeys()
        self.document = Document("", "course.yaml")
        if path is None:
            return
        if not path.exists():
            if path.with_suffix(".yml").exists():
                raise GraderError(
                    "A course's file must be named course.yaml. Rename it.", shown(path.with_suffix(".yml"))
                )
            return
        self.document = Document(read_text(path), shown(path))
        if not self.document.data:
            return
        # A heading with nothing under it yet is not a fault.
        if isinstance(self.document.data, dict):
            self.document.data = {name: given for name, given in self.document.data.items() if given not in _NO_VALUE}
            clear_empty_policy_keys(self.document.data.get("defaults"))
        file: CourseFile = validate(CourseFile, self.document)
        self.settings = CourseSettings(
            title=file.title,
            time_zone=self._zone(file.time_zone) if file.time_zone else None,
            roster=path.parent / file.roster.replace("\\", "/") if file.roster else None,
            groups=file.groups,
        )
        self._defaults = self._with_offsets(file.defaults, self.document, "defaults")

    def policy(self, own: PolicyKeys, bank: Document) -> PolicyKeys:
        """The policy keys that a bank has, and the course's defaults for the rest."""
        own = self._with_offsets(own, bank)
        stated = {each.name: getattr(own, each.name) for each in fields(PolicyKeys) if each.name in bank.data}
        policy = replace(self._defaults, **stated)
        if policy.due is None:
            if own.late:
                raise GraderError("'late' needs a deadline. Add 'due:'.", bank.where("late"))
            policy.late = None
        elif policy.opens and policy.opens >= policy.due:
            raise GraderError("The bank would open after it is due. Correct one of the times.", bank.where("opens"))
        return policy

    def _zone(self, name: str) -> ZoneInfo:
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            hint = did_you_mean(name, sorted(available_timezones()))
            raise GraderError(f"There is no time zone '{name}'. {hint}", self.document.where("time_zone")) from None

    def _with_offsets(self, keys: PolicyKeys, document: Document, *parents: str) -> PolicyKeys:
        def fixed(time: datetime | None, *names: str) -> datetime | None:
            if time is None:
                return None
            location = (*parents, *names)
            return written_time(time, document.at(*location), self.settings.time_zone, document.where(*location))

        late = replace(keys.late, until=fixed(keys.late.until, "late", "until")) if keys.late else None
        return replace(keys, opens=fixed(keys.opens, "opens"), due=fixed(keys.due, "due"), late=late)
