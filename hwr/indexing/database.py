"""The index file: opening it, and writing pages to it. The manual describes its format."""

import json
import os
import sqlite3
import struct
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from hwr.document.page import Page
from hwr.document.shapes import Box
from hwr.indexing.records import LETTER, Spot, SpottedLine
from hwr.support.errors import InputError
from hwr.support.files import check_writable, relative_path, sampled_digest
from hwr.support.version import VERSION

APPLICATION_ID = int.from_bytes(b"hwrx")
FORMAT_VERSION = 2
LIKELY = 0.01
"""Only terms that reach this probability somewhere stand in for a query that is spelled alike."""

_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY, source BLOB NOT NULL UNIQUE, name BLOB NOT NULL, digest TEXT NOT NULL,
    start INTEGER NOT NULL, stop INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS lines (
    id INTEGER PRIMARY KEY, page INTEGER NOT NULL, name BLOB NOT NULL, image BLOB NOT NULL,
    image_index INTEGER NOT NULL, transcript TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS spots (
    start INTEGER, term TEXT, stop INTEGER, probability REAL NOT NULL, forms TEXT,
    line INTEGER NOT NULL, boxes BLOB NOT NULL, PRIMARY KEY (start, term, stop)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS terms (
    term TEXT PRIMARY KEY, count INTEGER NOT NULL, best REAL NOT NULL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS images (image BLOB PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS waiting (source BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS pages_by_stop ON pages (stop);
CREATE INDEX IF NOT EXISTS lines_by_page ON lines (page);
CREATE INDEX IF NOT EXISTS spots_by_term ON spots (term, probability DESC);
CREATE INDEX IF NOT EXISTS likely_terms ON terms (length(term), term, best) WHERE best >= {LIKELY};
COMMIT;
"""
_BOX = struct.Struct("<4i")
_BETWEEN_PAGES = 10 * LETTER
_WAIT_SECONDS = 60


@contextmanager
def opened(
    path: Path, *, create: bool = False, is_cache: bool = False
) -> Iterator[sqlite3.Connection]:
    """Open an index, and turn whatever SQLite objects to into an InputError.

    One that `is_cache` has a single user, who makes it anew if it is damaged. It is not locked,
    which some network drives refuse, and no write waits for the disk.
    """
    if not path.is_file():
        if not create:
            raise InputError(f"{path}: no such file; `hwr index` makes an index")
        check_writable(path)
    # Even a search opens it for writing if it may, to undo the half page of a killed run.
    # It is named by its path, since SQLite takes no URI of a network share.
    try:
        with closing(_connected(path.absolute(), is_cache)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            if create and not _pragma(connection, "page_count") and not path.stat().st_size:
                connection.executescript(_SCHEMA)
            if _pragma(connection, "application_id") != APPLICATION_ID:
                raise InputError(f"{path}: is not an hwr index")
            if (version := _pragma(connection, "user_version")) > FORMAT_VERSION:
                raise InputError(
                    f"{path}: has index format {version}; this is hwr {VERSION}, which reads "
                    f"formats up to {FORMAT_VERSION}. Upgrade hwr."
                )
            if create and version < FORMAT_VERSION:
                connection.executescript(_SCHEMA)
            yield connection
    except sqlite3.Error as error:
        raise InputError(f"{path}: cannot be used as an index: {error}") from error


def _connected(path: Path, is_cache: bool) -> sqlite3.Connection:
    if not is_cache:
        return sqlite3.connect(path, timeout=_WAIT_SECONDS)
    # With an empty host, a share's two slashes stay part of the path.
    spelled = quote(os.fsencode(path.as_posix()), safe="/:")
    connection = sqlite3.connect(f"file://{'/' * (spelled[0] != '/')}{spelled}?nolock=1", uri=True)
    with suppress(sqlite3.Error):  # The next statement reports the damage.
        connection.execute("PRAGMA synchronous = OFF")
    return connection


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])


class StoredPage(NamedTuple):
    digest: str
    images: list[tuple[str, int]]
    """Each one's path, and the page's index in it."""


def stored_pages(connection: sqlite3.Connection) -> dict[str, StoredPage]:
    """By key. Format 1 knew a page by its first image, with `#` and the index."""
    pages: dict[str, StoredPage] = {}
    for source, digest, image, index in connection.execute(
        "SELECT DISTINCT source, digest, image, image_index "
        "FROM pages LEFT JOIN lines ON page = pages.id"
    ):
        images = pages.setdefault(os.fsdecode(source), StoredPage(digest, [])).images
        images += [] if image is None else [(os.fsdecode(image), index)]
    return pages


def waiting_keys(connection: sqlite3.Connection) -> list[str]:
    """Of the pages that a run meant to add, and did not."""
    if _pragma(connection, "user_version") < 2:
        return []
    return [os.fsdecode(source) for (source,) in connection.execute("SELECT source FROM waiting")]


def image_digest(connection: sqlite3.Connection, image: bytes) -> str:
    if _pragma(connection, "user_version") < 2:
        return ""
    row = connection.execute("SELECT digest FROM images WHERE image = ?", (image,)).fetchone()
    return str(row[0]) if row else ""


def prepare(connection: sqlite3.Connection, removed: Sequence[str], waiting: Sequence[str]) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for source in map(os.fsencode, removed):
            _remove_page(connection, source)
            connection.execute("DELETE FROM waiting WHERE source = ?", (source,))
        rows = ((os.fsencode(key),) for key in waiting)
        connection.executemany("INSERT OR IGNORE INTO waiting VALUES (?)", rows)


def store_page(
    connection: sqlite3.Connection,
    folder: Path,
    key: str,
    page: Page,
    digest: str,
    lines: Sequence[SpottedLine],
    replaced: Sequence[str] = (),
) -> None:
    """Write a page, in place of earlier readings of it, in one transaction."""
    source = os.fsencode(key)
    images = {line.id: line.image for line in page.lines}
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for old in (key, *replaced):
            _remove_page(connection, os.fsencode(old))
        connection.execute("DELETE FROM waiting WHERE source = ?", (source,))
        states = [(os.fsencode(relative_path(i, folder)), sampled_digest(i)) for i in page.images]
        connection.executemany("INSERT OR REPLACE INTO images VALUES (?, ?)", states)
        [last] = connection.execute("SELECT max(stop) FROM pages").fetchone()
        start = (last or 0) + _BETWEEN_PAGES
        stop = start + sum(line.length for line in lines)
        # As bytes, since a file's name need not be valid Unicode.
        page_id = connection.execute(
            "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)",
            (source, os.fsencode(page.id), digest, start, stop),
        ).lastrowid
        for line in lines:
            image = page.image or images[line.id]
            assert image is not None
            names = os.fsencode(line.id), os.fsencode(relative_path(image, folder))
            line_id = connection.execute(
                "INSERT INTO lines VALUES (NULL, ?, ?, ?, ?, ?)",
                (page_id, *names, page.image_index, line.transcript),
            ).lastrowid
            _store_spots(connection, line_id, start, line.spots)
            start += line.length


def _remove_page(connection: sqlite3.Connection, source: bytes) -> None:
    # `terms` only guides the search, which figures that are too high do not mislead.
    removed = connection.execute("SELECT id, start, stop FROM pages WHERE source = ?", (source,))
    for page_id, start, stop in removed.fetchall():
        connection.execute("DELETE FROM spots WHERE start BETWEEN ? AND ?", (start, stop))
        connection.execute("DELETE FROM lines WHERE page = ?", (page_id,))
        connection.execute("DELETE FROM pages WHERE id = ?", (page_id,))


def _store_spots(
    connection: sqlite3.Connection, line_id: int | None, offset: int, spots: Sequence[Spot]
) -> None:
    rows = []
    for term, start, stop, forms, box, rest in spots:
        total = sum(forms.values())
        shares = {form: _rounded(probability / total) for form, probability in forms.items()}
        listed = None if set(forms) == {term} else json.dumps(shares, separators=(",", ":"))
        boxes = _BOX.pack(*box) + (_BOX.pack(*rest) if rest else b"")
        rows.append((offset + start, term, offset + stop, _rounded(total), listed, line_id, boxes))
    # Of two spots that positions cannot tell apart, the likelier stays.
    rows.sort(key=lambda row: -row[3])
    connection.executemany("INSERT OR IGNORE INTO spots VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    connection.executemany(
        "INSERT INTO terms VALUES (?, 1, ?) "
        "ON CONFLICT (term) DO UPDATE SET count = count + 1, best = max(best, excluded.best)",
        [(row[1], row[3]) for row in rows],
    )


def _rounded(probability: float) -> float:
    """More digits would mean nothing, and ties at 1 let a search for a common word stop early."""
    return min(float(f"{probability:.3g}"), 1.0)


def unpack_boxes(boxes: bytes) -> list[Box]:
    return list(_BOX.iter_unpack(boxes))


def unpack_forms(term: str, forms: str | None) -> dict[str, float]:
    """Return each way of writing a spot's term, with its share of the spot's probability."""
    return {term: 1.0} if forms is None else dict(json.loads(forms))
