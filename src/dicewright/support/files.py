"""Reading files however they were saved, and writing them without risk to what was there."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from dicewright.errors import DicewrightError, LimitError, StorageError

MAX_FILE_BYTES = 1_000_000

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_text(path: str | Path, limit: int = MAX_FILE_BYTES) -> str:
    """The file's text with plain newlines, in whichever encoding an editor left it."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise DicewrightError(f"Cannot read it: {_reason(error)}.", file=str(path)) from None
    return decode(data, str(path), limit)


def decode(data: bytes, file: str | None = None, limit: int = MAX_FILE_BYTES) -> str:
    # Unlike charset-normalizer, chardet never takes valid UTF-8 for something else, however short.
    from chardet import detect

    check_size(len(data), file, limit)
    found = detect(data, max_bytes=limit, include_encodings=_ENCODINGS, no_match_encoding=None)
    with suppress(UnicodeError):
        if found["encoding"] and "\x00" not in (text := data.decode(found["encoding"])):
            return clean_text(text)
    raise DicewrightError("This is not a text file. Save it as UTF-8 text.", file=file)


def check_size(size: int, file: str | None = None, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise LimitError(f"The file is over the limit of {limit / 1e6:g} MB.", file=file)


def clean_text(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def write_file(path: str | Path, content: str | bytes, *, overwrite: bool = True) -> None:
    """Write all of it or none of it."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    try:
        target = Path(os.path.realpath(path))
        if target.exists() and not overwrite:
            raise DicewrightError("It already exists. Choose another name.", file=str(path))
        if target.exists() and not target.is_file():
            Path(path).write_bytes(data)  # A device or a pipe must not be replaced.
        else:
            _replace(target, data)
    except (OSError, ValueError) as error:
        raise write_failure(str(path), error) from None


def write_failure(file: str, error: Exception) -> StorageError:
    return StorageError(f"Cannot write it: {_reason(error)}.", file=file)


def _replace(target: Path, data: bytes) -> None:
    # Replacing a file needs only the folder's permission, so the file's own is checked here.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise PermissionError("it is read-only")
    draft = target.with_name(f".dicewright-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).lower()


def path_from(folder: Path, file: Path) -> str:
    """How a file that is saved in `folder` names another."""
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # Windows has no relative path between two drives.
        return file.resolve().as_posix()
