"""A campaign as a SQLite file: opening it, putting it in place, and saying why that failed.

The journal is SQLite's rollback journal, so that between commands the one file is the whole
campaign, and can be copied or sent as it is.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from dicewright.errors import DicewrightError, StorageError
from dicewright.support.files import write_failure

APPLICATION_ID = int.from_bytes(b"DICE")
_WAIT_SECONDS = 30


def damaged(path: Path, how: str) -> StorageError:
    return StorageError(
        f"This campaign is damaged: {how}. It was left as it is. Use a backup or an export.",
        file=str(path),
    )


def _uri(path: PurePath) -> str:
    """SQLite refuses `file://nas/games`: a network drive's host goes in the path."""
    text = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{text}" if text.startswith("/") else f"file:///{text}"


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{_uri(path.resolve())}?mode=rw",
        uri=True,
        timeout=_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        connection.execute("PRAGMA synchronous = EXTRA")
        # On macOS a plain sync leaves the data in the drive's cache.
        connection.execute("PRAGMA fullfsync = ON")
        connection.execute("PRAGMA trusted_schema = OFF")
    except BaseException:
        connection.close()
        raise
    return connection


def is_campaign(path: Path) -> bool:
    """Whether the file's header says so.

    SQLite reads it, not Python: on POSIX, closing any other handle on the file would drop the
    locks of every connection that this process has to it.
    """
    try:
        if not path.is_file():
            return False
        uri = f"{_uri(path.resolve())}?mode=ro&immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as probe:
            # This lets a file that is cut short, or is being written, still give its header.
            probe.execute("PRAGMA writable_schema = ON")
            return bool(probe.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)
    except (OSError, ValueError, sqlite3.Error):
        return False


def publish(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except FileExistsError:
        raise
    except (OSError, AttributeError):  # The system has no links: claim the name, then fill it.
        path.touch(exist_ok=False)
        draft.replace(path)


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise DicewrightError("It already exists. Choose another name.", file=str(path)) from None
    except OSError as error:
        raise write_failure(str(path), error) from None
    except UnicodeDecodeError:
        raise damaged(path, "it holds text that cannot be read") from None
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith("SQLITE_BUSY"):
            message = f"Another program has held it for {_WAIT_SECONDS} seconds. Try again."
        elif code == "SQLITE_READONLY_DBMOVED":
            message = "It was moved or replaced while open. Nothing was changed. Open it again."
        elif code == "SQLITE_IOERR_DIR_FSYNC":  # This sync comes after the commit.
            message = "The disk failed as the move was saved. See the log before you make it again."
        elif isinstance(error, sqlite3.ProgrammingError) or code.startswith(
            ("SQLITE_READONLY", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_PERM")
        ):
            message = f"Cannot use it: {str(error).lower().rstrip('.')}. Nothing was changed."
        else:
            raise damaged(path, str(error)[:200]) from None
        raise StorageError(message, file=str(path)) from None
