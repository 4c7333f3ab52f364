"""Manifests: rows of image, text and page, as editors and spreadsheets save them."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from hwr.formats.folders import IMAGE_SUFFIXES
from hwr.support.errors import InputError
from hwr.support.files import read_text
from hwr.support.text import normalize

MAX_MANIFEST_BYTES = 256 << 20

_SUFFIX = "|".join(map(re.escape, (*IMAGE_SUFFIXES, ".xml")))
_FILE_NAME = re.compile(rf"(?:{_SUFFIX})(?:#.*)?$", re.IGNORECASE)
_AFTER_FILE_NAME = re.compile(rf'(?:{_SUFFIX})(?:#[\w.-]*)?"? *([\t,;|])', re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_HEADINGS = (
    re.compile(r"(line.?)?(id|im(a?g|age)|file|path)(.?(file|path|name|id))*|line", re.IGNORECASE),
    re.compile(
        r"(line.?)?(text[eo]?|trans[ck]ri[a-z]*|content|label|gt|ground.?truth|sentence|reference)",
        re.IGNORECASE,
    ),
    re.compile(r"(page|form|group|doc(ument)?)(.?(id|name|n[or]))?", re.IGNORECASE),
)
_OTHER_HEADING = re.compile(
    rf"{_HEADINGS[2].pattern}|(writer|author|hand|scribe|folio|box|date|year|lang(uage)?|split"
    r"|width|height|notes?|comments?|id|source)(.?(id|name))?",
    re.IGNORECASE,
)
_MAX_TITLE_ROWS = 10

Cells = list[str]


@dataclass(frozen=True)
class Row:
    number: int
    name: str
    text: str | None
    page: str


def read_manifest(path: Path) -> tuple[list[Row], list[str]]:
    """Return the rows, and a problem for each that has no certain meaning."""
    lines = read_text(path, MAX_MANIFEST_BYTES).split("\n")
    numbered = [(n, line) for n, line in enumerate(lines, 1) if line.strip(' \t\xa0,;"\x1a')]
    numbered = _join_broken_cells(numbered)
    delimiter = _delimiter([line for _, line in numbered[: _MAX_TITLE_ROWS + 1]], path)
    if delimiter == "\t":
        table = _unquote_if_exported([(n, line.split("\t")) for n, line in numbered])
    else:
        table = [(n, _split_quoted(line, delimiter)) for n, line in numbered]
    start = _first_data_row([cells for _, cells in table[: _MAX_TITLE_ROWS + 1]])
    headings = table[start - 1][1] if start else []
    table = table[start:]
    named = _named_columns(headings) or _without_text(headings, path)
    image, text, page = named or _columns_by_position(table, path)
    # Only tabs cannot be part of a transcript; with other delimiters a longer row is suspect.
    widths = [len(cells) for _, cells in table if len(cells) > 1]
    width = len(headings) if named else (image or 0) + 3
    if not named and widths:
        width = max(width, min(widths)) if delimiter == "\t" else min(width, *widths)

    rows, problems = [], []
    for number, cells in table:
        name = _cell(cells, image).strip().lstrip("\ufeff")
        if name.startswith("#") and not _FILE_NAME.search(name):
            continue
        if any(cell.strip() for cell in cells[width:]):
            fix = "remove the extra tabs" if delimiter == "\t" else "put the text in quotes"
            problems.append(f"{path}: row {number} has more than {width} columns; {fix}")
        elif not name:
            problems.append(f"{path}: row {number} names no image")
        else:
            content = None if text is None or text >= len(cells) else normalize(cells[text])
            rows.append(Row(number, name, content, normalize(_cell(cells, page))))
    return rows, problems


def _cell(cells: Cells, column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _join_broken_cells(numbered: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Rejoin a row whose quoted text has a line break in it."""
    joined: list[tuple[int, str]] = []
    for number, line in numbered:
        start, previous = joined[-1] if joined else (0, "")
        is_open = previous.count('"') % 2 and _AFTER_FILE_NAME.search(previous)
        if is_open and line.count('"') % 2 and not _AFTER_FILE_NAME.search(line):
            joined[-1] = start, f"{previous}\n{line}"
        else:
            joined.append((number, line))
    return joined


def _delimiter(lines: list[str], path: Path) -> str:
    """Return the character after the first file name or, failing that, the likeliest one."""
    for line in lines:
        if match := _AFTER_FILE_NAME.search(line):
            return "\t" if "\t" in line[: match.start()] else match[1]
    sample = "".join(lines)
    if "\t" in sample or path.suffix.lower() != ".csv":
        return "\t"
    return max(",;", key=lambda candidate: sum(candidate in line for line in lines))


def _split_quoted(line: str, delimiter: str) -> Cells:
    """Split a row of CSV; quotation marks that are not valid quoting belong to the text."""
    try:
        return next(csv.reader([line], delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:
        return line.split(delimiter)


def _unquote_if_exported(table: list[tuple[int, Cells]]) -> list[tuple[int, Cells]]:
    """Undo a spreadsheet's quoting of a tab-separated file, where quotes are normally text."""
    cells = [cell for _, row in table for cell in row]
    quoted = [cell for cell in cells if '"' in cell]
    if not all(_QUOTED.fullmatch(cell) for cell in quoted):
        return table
    escaped = any('""' in cell[1:-1] or "\n" in cell for cell in quoted)
    names_quoted = any(row[0].startswith('"') for _, row in table)
    # Excel quotes exactly the cells with a comma; one or two may be quoted speech by chance.
    for_commas = len(quoted) > 2 and quoted == [cell for cell in cells if "," in cell]
    if not (escaped or names_quoted or for_commas):
        return table
    return [
        (number, [cell[1:-1].replace('""', '"') if '"' in cell else cell for cell in row])
        for number, row in table
    ]


def _first_data_row(rows: list[Cells]) -> int:
    """Count the title and header rows."""
    first = None
    for index, cells in enumerate(rows):
        if any(_FILE_NAME.search(cell.strip()) for cell in cells):
            first = index if first is None else first
            # A title may end in a file's name too, but stands alone in its row.
            if len(list(filter(None, cells))) > 1:
                break
        elif _named_columns(cells) or (
            len(cells) > 1 and _HEADINGS[0].fullmatch(cells[0].strip("# "))
        ):
            return index + 1
    return first or 0


def _named_columns(headings: Cells) -> tuple[int | None, ...] | None:
    """Return the columns of image, text and page, if a header names the first two."""
    matches = [
        [i for i, heading in enumerate(headings) if pattern.fullmatch(heading.strip("# "))]
        for pattern in _HEADINGS
    ]
    # Beside a file name, an id is only a row number.
    matches[0].sort(key=lambda column: headings[column].strip().lower().endswith(("id", "line")))
    columns = tuple(found[0] if found else None for found in matches)
    return columns if matches[0] and matches[1] else None


def _without_text(headings: Cells, path: Path) -> tuple[int | None, ...] | None:
    """For a header that names no column as the text. Only a lone, unknown one is taken for it."""
    names = [heading.strip("# ") for heading in headings if heading.strip("# ")]
    if len(names) < 2 or not _HEADINGS[0].fullmatch(names[0]):
        return None
    unknown = [name for name in names[1:] if not _OTHER_HEADING.fullmatch(name)]
    if not unknown:
        return 0, None, None
    if unknown != names[1:2]:
        raise InputError(
            f"{path}: its header ({', '.join(names)[:200]}) does not say which column is the "
            "transcript; call that column text"
        )
    return None


def _columns_by_position(table: list[tuple[int, Cells]], path: Path) -> tuple[int | None, ...]:
    first = table[0][1] if table else []
    image = next((i for i, cell in enumerate(first) if _FILE_NAME.search(cell.strip())), 0)
    # Anything but a row number before the image could be the text.
    if any(cell.strip() and not cell.strip().isdigit() for cell in first[:image]):
        raise InputError(
            f"{path}: the image is in column {image + 1}; put it first, or add a header row "
            "that names the columns image and text"
        )
    return image, image + 1, image + 2
