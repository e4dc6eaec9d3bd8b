"""Bringing a printed book from couyun's repository into the user's cache."""

import hashlib
import io
import os
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path

from ...state.errors import InputError, RunError
from .cipu import MAX_CIPU_BYTES, PRINTED_BOOKS, book_path
from .cipu_notation import parse_templates
from .cipu_printed import INDEX, transcribe

REPOSITORY, COMMIT = "hulbji/couyun", "1744e87f850c"
ARCHIVE_URL = f"https://github.com/{REPOSITORY}/archive/{COMMIT}.zip"
# Of the files that each book is read from, in order. GitHub does not promise the same archive twice.
SHA256 = {
    "qinding": "6a7101feb98a17af370b2e7e00ac24ab9ea3a765017203c890f03d355a9c5f34",
    "long": "4465228ba4e3d3deaa55a4b1f2cb5bea697fd8ab3c3ddcd695b6f4da0896c24c",
}
MAX_ARCHIVE_BYTES = 256 << 20
TIMEOUT_SECONDS = 30


def _download(url: str) -> io.BytesIO:
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            archive = response.read(MAX_ARCHIVE_BYTES + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise RunError(
            f"cannot download {url}: {error}; or give a copy of {REPOSITORY} with --from"
        ) from error
    if len(archive) > MAX_ARCHIVE_BYTES:
        raise RunError(f"{url} is over the limit of {MAX_ARCHIVE_BYTES >> 20} MB")
    return io.BytesIO(archive)


def _folder(source: str, is_url: bool) -> Path | zipfile.Path:
    """The folder that holds the index, wherever it lies in a checkout or an archive."""
    if not is_url and (path := Path(source).expanduser()).is_dir():
        found = (
            folder
            for folder in (path, path / "ci_pu", path / "couyun" / "ci_pu")
            if (folder / INDEX).exists()
        )
    else:
        archive = zipfile.ZipFile(_download(source) if is_url else Path(source).expanduser())
        names = (name for name in archive.namelist() if name.rpartition("/")[2] == INDEX)
        found = (zipfile.Path(archive, name.removesuffix(INDEX)) for name in names)
    if folder := next(found, None):
        return folder
    raise FileNotFoundError(f"it has no {INDEX}")


def fetch_book(book: str, source: str = ARCHIVE_URL) -> Path:
    """`source` is a folder, a zip file or its URL. A download must hold the pinned commit's files."""
    is_url, digest = source.startswith(("https://", "http://")), hashlib.sha256()

    def read(name: str) -> bytes:
        with (folder / name).open("rb") as file:
            raw = file.read(MAX_CIPU_BYTES)
        digest.update(raw.replace(b"\r\n", b"\n"))
        return raw

    try:
        folder = _folder(source, is_url)
        text = transcribe(book, read)
        parse_templates(text, book)
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile) as error:
        raise (RunError if is_url else InputError)(
            f"{source} is not a copy of {REPOSITORY}: {error}"
        ) from error
    if is_url and digest.hexdigest() != SHA256[book]:
        raise RunError(f"{source} does not hold the files of {REPOSITORY} at {COMMIT}")
    path = book_path(book)
    partial = path.with_suffix(f".{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(
            f"# {PRINTED_BOOKS[book]}, from github.com/{REPOSITORY} (MIT licence)\n\n{text}", "utf-8"
        )
        partial.replace(path)
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}") from error
    return path
