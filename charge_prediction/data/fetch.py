"""Downloads the public corpora. A file or folder gets its name only when it is whole and checked."""

import errno
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

import pooch
import requests

from charge_prediction.data.writers import atomic_file, atomic_folder
from charge_prediction.errors import InputError

# What is being done, the bytes done, and their total where that is known.
OnProgress = Callable[[str, int, int | None], None]

_TIMEOUT_SECONDS = 30
_CHUNK = 1 << 16


@dataclass(frozen=True)
class Dataset:
    file: str
    url: str
    sha256: str | None = None


DATASETS = {
    "cail": Dataset("CAIL2018_ALL_DATA.zip", "https://cail.oss-cn-qingdao.aliyuncs.com/CAIL2018_ALL_DATA.zip"),
    "nccp": Dataset(
        "train.json",
        "https://raw.githubusercontent.com/jiezhao6/DLCCP/cde356c29382ede415da2f6971f38cc6d28ff4fe/data/NCCP/train.json",
        "9ea1f4b9e722dcb43f5e5fadde9660b4f1637bb43da66498d653a4212f0f8001",
    ),
}


class DownloadError(OSError):
    """The network or the server failed, or sent another file. The message is fit to show a user."""


@dataclass(frozen=True)
class Fetched:
    """`sha256` is that of the download; None where only its unpacked folder is left. `checked`: it was as expected."""

    files: list[Path]
    sha256: str | None
    checked: bool


def fetch(
    name: str, folder: Path, url: str | None = None, sha256: str | None = None, on_progress: OnProgress | None = None
) -> Fetched:
    """Downloads and unpacks what `folder` lacks, and replaces nothing. `url` and `sha256` override the corpus's own."""
    if name not in DATASETS:
        raise InputError(f"the corpus {name!r} is unknown; choose from {', '.join(DATASETS)}")
    if sha256 is not None and not re.fullmatch("[0-9a-fA-F]{64}", sha256):
        raise InputError("--sha256 takes 64 hexadecimal digits")
    if url is not None and not url.lower().startswith(("http://", "https://")):
        raise InputError("--url takes an address that starts with https:// or http://")
    dataset, show = DATASETS[name], on_progress or (lambda *_: None)
    expected = sha256.lower() if sha256 else dataset.sha256
    path = folder / dataset.file
    unpacked = path.with_suffix("") if path.suffix == ".zip" else None
    digest = None
    if path.is_file():
        digest = pooch.file_hash(str(path))
        if expected and digest != expected:
            raise InputError(f"its SHA-256 is {digest}, not {expected}; move it away or name another folder", path)
    elif not (unpacked and _files_in(unpacked)):
        digest = _download(url or dataset.url, path, expected, show)
    if unpacked and not _files_in(unpacked):
        _unpack(path, unpacked, show)
    return Fetched(_files_in(unpacked) if unpacked else [path], digest, bool(expected and digest))


@dataclass
class _Meter:
    """The progress bar that pooch expects. It counts in whole chunks, so the file is asked instead."""

    file: BinaryIO
    show: OnProgress
    total: int = 0

    def update(self, _: int) -> None:
        self.show("downloading", self.file.tell(), self.total or None)

    def reset(self) -> None: ...

    def close(self) -> None: ...


def _download(url: str, path: Path, expected: str | None, show: OnProgress) -> str:
    advice = f"try again, name a mirror with --url, or save the file as {path} yourself and run this again"
    with atomic_file(path) as temporary:
        try:
            with temporary.open("wb") as file:
                pooch.HTTPDownloader(_Meter(file, show), _CHUNK, timeout=_TIMEOUT_SECONDS)(url, file, None)
        except requests.RequestException as error:
            raise DownloadError(f"{url}: {_cause(error)}; {advice}") from error
        except ValueError as error:  # urllib3 and int() reject an address or a header that requests let through
            raise DownloadError(f"{url}: {error}; {advice}") from error
        digest: str = pooch.file_hash(str(temporary))
        if expected and digest != expected:
            raise DownloadError(f"{url}: the download's SHA-256 is {digest}, not {expected}, so it was not kept")
        # With no checksum, a network's sign-in page would be kept as the archive.
        if path.suffix == ".zip" and not zipfile.is_zipfile(temporary):
            raise DownloadError(f"{url}: the server sent no whole ZIP archive; {advice}")
    return digest


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.SSLError):
        return "no secure connection could be made (check the proxy and its certificate)"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the server does not answer (is this machine offline?)"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the download broke off"
    return str(error)


def _unpack(path: Path, folder: Path, show: OnProgress) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            _check_members(members, path)
            # zipfile reads no more than a member declares, so this bounds what is written.
            total, done = sum(member.file_size for member in members), 0
            if total > shutil.disk_usage(path.parent).free:
                raise OSError(errno.ENOSPC, f"unpacking needs {total:,} bytes, more than the disk has free", str(path))
            with atomic_folder(folder) as temporary:
                for member in members:
                    show("unpacking", done, total)
                    archive.extract(member, temporary)
                    done += member.file_size
                show("unpacking", done, total)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"cannot be unpacked ({error}); delete it and fetch again", path) from error


def _check_members(members: list[zipfile.ZipInfo], path: Path) -> None:
    """zipfile would rename a member that leads outside, and let a repeated name overwrite, without a word."""
    if not members:
        raise InputError("the archive holds no file; delete it and fetch again", path)
    seen = set()
    for member in members:
        # A Windows path knows both slashes, and drives.
        name = PureWindowsPath(member.filename)
        if name.anchor or ".." in name.parts or stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"{member.filename!r} is a link or leads outside the folder; nothing was unpacked", path)
        if name.parts in seen:
            raise InputError(f"the archive holds {member.filename!r} twice; nothing was unpacked", path)
        seen.add(name.parts)


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())
