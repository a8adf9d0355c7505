"""What the library's edits call from inside a run, as `kit.NAME`.

`grader suggest` prints such edits for instructors to keep, so these names and what they do must stay as they are.
"""

from grader.kit.columns import as_codes, jittered, scaled, without, without_first_levels
from grader.kit.memory import first, forget, is_first, keep, kept, lagging, on_top_of_earlier
from grader.kit.rows import first_split, joined, part, second_split, take

__all__ = [
    "as_codes",
    "first",
    "first_split",
    "forget",
    "is_first",
    "jittered",
    "joined",
    "keep",
    "kept",
    "lagging",
    "on_top_of_earlier",
    "part",
    "scaled",
    "second_split",
    "take",
    "without",
    "without_first_levels",
]
