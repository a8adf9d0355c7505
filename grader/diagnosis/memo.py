"""A class's diagnoses, cached, since staff grade the same sheets again after each decision."""

import pickle
from collections.abc import Collection, Mapping
from contextlib import suppress

import orjson
import xxhash

from grader.bank import code_version
from grader.diagnosis.diagnoser import Diagnoser, Work
from grader.diagnosis.marker import DiagnosingMarker
from grader.diagnosis.search import Search
from grader.files import cache_folder, write_to_cache
from grader.runs.digests import text_digest


def for_class(search: Search, marker: DiagnosingMarker, students: Mapping[Work, Collection[str]]) -> Diagnoser:
    """What `Search.for_class` gives, with the account of each sheet already known."""
    bank, key = marker.bank, marker.key
    # Each key has one file, which the next class replaces.
    file = cache_folder("classes") / f"{text_digest([str(bank.path), key.variant])}.pickle"
    settings = [search.plan.name, code_version(), repr(bank.questions), repr(bank.mistakes), sorted(bank.left_out)]
    sheets = [
        ([(each.text, each.read_as, each.found) for each in marks], notebook and notebook.digest, sorted(names))
        for (marks, notebook), names in students.items()
    ]
    of_sheets = xxhash.xxh3_128_hexdigest(orjson.dumps(sheets))
    digest = text_digest([settings, bank.search_runs, bank.time_limit, key.accepted, key.causes, of_sheets])
    with suppress(OSError, EOFError, pickle.UnpicklingError), open(file, "rb") as stored:
        # The rest can be read only by the code that wrote it.
        if pickle.load(stored) == digest:
            catalogue, accounts = pickle.load(stored)
            diagnoser = Diagnoser(marker, catalogue)
            diagnoser.known = dict(zip(students, accounts, strict=True))
            return diagnoser

    diagnoser = search.for_class(marker, students)
    diagnoser.known = {work: diagnoser(work) for work in students}
    if not search.killed:
        write_to_cache(file, pickle.dumps(digest) + pickle.dumps((diagnoser.catalogue, [*diagnoser.known.values()])))
    return diagnoser
