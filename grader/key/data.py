"""Where a bank's data files are: on disk, downloaded, or overridden for one run."""

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from grader.bank import Bank
from grader.errors import GraderError, did_you_mean
from grader.files import cache_folder, digest, shown


class DataFiles:
    def __init__(self, bank: Bank, overrides: Mapping[str, str | Path]) -> None:
        self._bank = bank
        self._overrides = {name: Path(os.path.abspath(path)) for name, path in overrides.items()}
        for name in overrides:
            if name not in bank.data:
                raise GraderError(f"The bank has no data '{name}'. {did_you_mean(name, bank.data)}", "--data")

    def path(self, name: str) -> Path:
        data = self._bank.data[name]
        where = "--data" if name in self._overrides else self._bank.where("data", name)
        path = self._overrides.get(name) or (Path(data.path) if data.path else self._download(name, where))
        if not path.exists():
            raise GraderError(f"The data file {shown(path)} does not exist. Check the path.", where)
        if data.sha256 and name not in self._overrides and digest(path) != data.sha256.lower():
            raise GraderError(f"{shown(path)} does not have this 'sha256'. Update one of them.", where)
        return path

    def handouts(self) -> dict[str, Path]:
        """What students are given, by file name."""
        files: dict[str, Path] = {}
        for name in self._bank.files:
            path = self.path(name) if name in self._bank.data else Path(name)
            if path in self._bank.own_files and not self._bank.practice:
                raise GraderError(f"'{path.name}' holds the answers. Take it off the list.", self._bank.where("files"))
            if not path.is_file() or files.setdefault(path.name, path) != path:
                message = f"'{path.name}' is a folder, or the name of two files. List files with different names."
                raise GraderError(message, self._bank.where("files"))
        return files

    def _download(self, name: str, where: str) -> Path:
        url, checksum = str(self._bank.data[name].url), str(self._bank.data[name].sha256).lower()
        path = cache_folder(f"downloads/{checksum}") / (Path(urlsplit(url).path).name or name)
        if digest(path) != checksum:
            import pooch

            pooch.get_logger().setLevel("WARNING")
            try:
                pooch.retrieve(url, f"sha256:{checksum}", fname=path.name, path=path.parent)
            except (OSError, ValueError) as error:
                reason = "its SHA-256 is not the bank's" if "hash" in str(error) else type(error).__name__
                raise GraderError(
                    f"Could not download {url} ({reason}). If you have the file, pass --data {name}=PATH.",
                    where,
                ) from None
        return path
