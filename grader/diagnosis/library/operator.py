"""What an operator is: one way to go wrong, with its words for the student and the edits that imitate it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from grader.runs.edits import Splice

if TYPE_CHECKING:
    from grader.diagnosis.library.script import Script


class Rate(IntEnum):
    """How often students do it, where a homework gives them the chance. Only the ratios matter."""

    COMMON = 48
    USUAL = 8
    RARE = 1


class Change(NamedTuple):
    """One edit of the reference."""

    splices: Sequence[Splice]
    #: Markdown that says what was changed. It may quote the reference, so it shows only once the answers do.
    detail: str = ""
    #: How probable it is beside the operator's other changes.
    share: float = 1.0


Finder = Callable[["Script"], Iterable[Change]]


class Operator(NamedTuple):
    #: `KIND.name`
    id: str
    title: str
    #: Markdown for the student. It is the same for every homework, so that it can give no answer away.
    say: str
    rate: Rate
    find: Finder
    #: Not an error unless the task said otherwise.
    defensible: bool = False
    #: Its values may differ between machines, so they are run several times with jitter.
    unstable: bool = False


#: By id.
OPERATORS: dict[str, Operator] = {}
#: An edit is also made at each site alone when there are at most this many.
_FEW_SITES = 4


def operator(
    id: str, title: str, say: str, rate: Rate = Rate.USUAL, *, defensible: bool = False, unstable: bool = False
) -> Callable[[Finder], Finder]:
    """Add the decorated function to the library. It yields the changes that it can make to a script."""

    def add(find: Finder) -> Finder:
        OPERATORS[id] = Operator(id, title, say, rate, find, defensible, unstable)
        return find

    return add


def everywhere_and_alone(sites: Sequence[Sequence[Splice]], detail: str = "", share: float = 1) -> Iterator[Change]:
    """The same edit at all of its sites, and then at each by itself."""
    sites = [site for site in sites if site]
    yield Change([splice for site in sites for splice in site], detail, share)
    if 1 < len(sites) <= _FEW_SITES:
        for site in sites:
            yield Change(
                site, f"{detail}, in one place only" if detail else "in one place only", share / len(sites) / 2
            )
