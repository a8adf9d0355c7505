"""Where a bank's data files are: on disk, downloaded, or overridden for one run."""

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from grader.bank import Bank
from grader.errors import GraderError, did_you_mean
from grader.files import digest, shown, writable_folder
from grader.runs.view import real_path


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
        may_be_written = name in self._bank.files and self._bank.reference and name not in self._overrides
        if not path.exists() and not may_be_written:
            raise GraderError(f"The data file {shown(path)} does not exist. Check the path.", where)
        if data.sha256 and name not in self._overrides and digest(path) != data.sha256.lower():
            raise GraderError(f"{shown(path)} does not have this 'sha256'. Update one of them.", where)
        return path

    def local_paths(self) -> dict[str, str]:
        """Where each data file that is no download should be, by name."""
        paths = {name: self._overrides.get(name) or data.path for name, data in self._bank.data.items()}
        return {name: real_path(path) for name, path in paths.items() if path}

    def handouts(self) -> dict[str, Path]:
        """The paths under `files:`, by file name. What a student is given is `Keys.handouts`."""
        files: dict[str, Path] = {}
        for name in self._bank.files:
            path = self.path(name) if name in self._bank.data else Path(name)
            if path in self._bank.own_files and not self._bank.practice:
                raise GraderError(f"'{path.name}' holds the answers. Take it off the list.", self._bank.where("files"))
            if path.is_dir() or files.setdefault(path.name, path) != path:
                message = f"'{path.name}' is a folder, or the name of two files. List files with different names."
                raise GraderError(message, self._bank.where("files"))
        return files

    def _download(self, name: str, where: str) -> Path:
        url, checksum = str(self._bank.data[name].url), str(self._bank.data[name].sha256).lower()
        file_name = Path(urlsplit(url).path).name or name

        def fetch(folder: Path) -> None:
            if digest(folder / file_name) != checksum:
                import pooch

                pooch.get_logger().setLevel("WARNING")
                pooch.retrieve(url, f"sha256:{checksum}", fname=file_name, path=folder)

        try:
            return writable_folder(f"downloads/{checksum}", fetch) / file_name
        except (OSError, ValueError) as error:
            reason = "its SHA-256 is not the bank's" if "hash" in str(error) else type(error).__name__
            raise GraderError(
                f"Could not download {url} ({reason}). If you have the file, pass --data {name}=PATH.", where
            ) from None
