"""What is installed on this machine."""

import os
import re
import site
import sys
import sysconfig
from functools import cache

_DISTRIBUTION = re.compile(r"(.+?)-([^-]+?)(?:-py.*)?\.(?:dist|egg)-info")


def library_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def installed() -> dict[str, str]:
    """Library versions, from folder names: importlib.metadata takes longer than grading a sheet."""
    versions = {"python": "{}.{}".format(*sys.version_info)}
    for folder in sys.path:
        if os.path.basename(folder).endswith("-packages") and os.path.isdir(folder):
            for match in filter(None, map(_DISTRIBUTION.fullmatch, os.listdir(folder))):
                versions.setdefault(library_name(match[1]), match[2])
    return versions


def is_library(path: str) -> bool:
    """Whether a file belongs to Python itself or to an installed library."""
    return path.startswith(_library_folders())


@cache
def _library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [*site.getsitepackages(), site.getusersitepackages()]
    return tuple(os.path.join(folder, "") for folder in folders)
