"""The paths that a text may mean.

It reads text and not syntax, so that it serves scripts, edits and settings files alike. It errs towards finding too
much: a path that does not exist costs nothing, and one that is not needed costs at most a rerun.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

#: Whatever stands between two quotes on a line, and whether it is added to something on either side.
_QUOTED = re.compile(r"""(?P<before>\+\s*[rf]?)?["'](?P<body>[^"'\n]{1,260})(?=["'](?P<after>\s*\+)?)""")
_WITH_APOSTROPHE = re.compile(r""""([^"'\n]{0,130}'[^"\n]{0,130})\"""")
#: A part of a string that is filled in at run time: {year}, %s or %03d.
_HOLE = re.compile(r"\{[^{}\n]*\}|%[\d.]*[sdif]")
#: What stands between two strings that are added up.
_JOINT = re.compile(r"""["']\s*\+\s*[rf]?["']""")
#: A word with a dot or a slash in it, as in a comment, a query, a URI or a shell command.
_WORD = re.compile(r"(?<![\w./*~-])[\w*~-]*[./][\w./*~-]*")
_IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from|import)[ \t]+([\w., \t]+)")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,9}$")
#: A log or a result is no input, though it may be there from the last time.
_OPENED_TO_WRITE = re.compile(r"""\bopen\(\s*r?["'](?:/|\w:)[^"'\n]*["']\s*,\s*(?:mode\s*=\s*)?["'][wa]b?["']""")

_LISTS = re.compile(r"\b(?:listdir|scandir|iterdir|rglob)\b|\.walk\(|\bos import .*\bwalk\b")
_GLOBS = re.compile(r"\b[ir]?glob\b")
#: A call such as dataset(".") may read the whole folder. String methods, and calls that only make a path, do not.
_CALL_WITH_DOT = re.compile(r"""(\w+)\(\s*["']\./?["']""")
_READ_NO_FOLDER = {*dir(str), "Path", "abspath", "append", "chdir", "listdir", "print", "realpath", "write"}
_UP = re.compile(r"""["']\.\./?["']|\b(?:pardir|parents)\b""")


@dataclass
class Mentions:
    #: Relative or absolute, with `/` between the parts, and `*` for whatever is filled in at run time.
    paths: set[str] = field(default_factory=set)
    #: Those of the paths that are a whole string, and so are surely meant.
    literals: set[str] = field(default_factory=set)
    #: Those of the paths of which only the extension is known, as in `name + ".csv"`.
    vague: set[str] = field(default_factory=set)
    lists_a_folder: bool = False
    #: Whether it may hand its own folder to a library.
    reads_own_folder: bool = False
    #: Whether it may work its way up from its own folder, or start from the home folder.
    climbs: bool = False
    uses_home: bool = False


def with_slashes(path: str) -> str:
    return re.sub(r"\\+", "/", path)


@lru_cache(maxsize=16)
def find_mentions(text: str) -> Mentions:
    text = _OPENED_TO_WRITE.sub("", text)
    found = Mentions()
    with_wildcards = _HOLE.sub("*", _JOINT.sub("", text))
    for match in (*_QUOTED.finditer(text), *_QUOTED.finditer(with_wildcards)):
        body = with_slashes(match["body"])
        found.literals.add(body)
        if match["before"] or _EXTENSION.fullmatch(body):
            found.paths.add(f"*{body}")
        if match["after"]:
            found.paths.add(f"{body}*")
    found.literals.update(map(with_slashes, _WITH_APOSTROPHE.findall(text)))
    found.paths |= found.literals
    found.paths.update(word.rstrip(".") for word in _WORD.findall(with_wildcards))
    for names in _IMPORT.findall(text):
        found.paths.update(re.findall(r"\w+", names))
    found.paths = {path for path in map(_without_unknown_start, found.paths) if _says_enough(path)}
    if _GLOBS.search(text):
        # A pattern that is written as one counts however little it says.
        patterns = [match["body"] for match in _QUOTED.finditer(text) if re.search("[*?]", match["body"])]
        found.paths.update(_HOLE.sub("*", with_slashes(each)) for each in patterns if not each.startswith(("{", "/")))
        found.paths.update(_without_unknown_start(_HOLE.sub("*", each)) for each in patterns if each.startswith("{"))
    found.vague = {path for path in found.paths if re.fullmatch(r"\*+\.\w+", path) and path not in text}

    found.lists_a_folder = bool(_LISTS.search(text))
    found.reads_own_folder = not _READ_NO_FOLDER.issuperset(_CALL_WITH_DOT.findall(text))
    steps_up = len(re.findall(r"\b(?:parent|dirname)\b", text))
    if "__file__" in text:
        steps_up -= 1  # The first step leads from the script to its own folder.
    found.climbs = steps_up > 0 or bool(_UP.search(text))
    found.uses_home = bool(re.search(r"""\bhome\(|["'](?:~|HOME|USERPROFILE)["']""", text))
    return found


def _without_unknown_start(path: str) -> str:
    """In f"{folder}/scores.csv", the folder is either named elsewhere or one that is searched anyway."""
    return re.sub(r"^(\*+/)+", "", path)


def _says_enough(path: str) -> bool:
    """Labels such as f"q{number}" and separators such as "/" would match far more than they mean."""
    if "\0" in path or not re.search(r"[^\W_]|\.\./\*", path):
        return False
    if "*" not in path:
        return True
    return "/" in path or bool(_EXTENSION.search(path)) or path.index("*") >= 3
