"""Reading files however they were saved, and writing them without risk to what was there."""

import codecs
import os
import shutil
from pathlib import Path

from dicewright.errors import DicewrightError, LimitError

MAX_FILE_BYTES = 1_000_000

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: str | Path, limit: int = MAX_FILE_BYTES) -> str:
    """The file's text with plain newlines, in whichever encoding an editor left it."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise DicewrightError(f"Cannot read it: {_reason(error)}.", file=str(path)) from None
    return decode(data, str(path), limit)


def decode(data: bytes, file: str | None = None, limit: int = MAX_FILE_BYTES) -> str:
    if len(data) > limit:
        raise LimitError(f"The file is over the limit of {limit / 1e6:g} MB.", file=file)
    for encoding in _encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeError:
            continue
        if "\x00" not in text:
            return clean_text(text)
    raise DicewrightError("This is not a text file. Save it as UTF-8 text.", file=file)


def clean_text(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    if 0 in data[:2] and data[:2].strip(b"\x00"):
        return ("utf-16-be" if data[0] == 0 else "utf-16-le",)
    return ("utf-8", "cp1252")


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
        raise DicewrightError(f"Cannot write it: {_reason(error)}.", file=str(path)) from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".dicewright-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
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
